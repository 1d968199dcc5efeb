# Builds libscree.a from every C file below this folder.

include(GNUInstallDirs)
include(cmake/openmp.cmake)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
set(wide_sources ${sources})
list(FILTER wide_sources INCLUDE REGEX "\\.wide\\.c$")

include(CheckSymbolExists)
check_symbol_exists(__x86_64__ "" SCREE_TARGET_IS_X86_64)

# What code needs that includes the engine's own headers: the engine, and its tests.
#
# A target's options follow a parent project's flags on the command line, so these undo -ffast-math,
# -Ofast and the fused multiply-add of -march=native, all of which would change results. Their order
# matters: -fno-fast-math resets the three after it.
add_library(scree_internal INTERFACE)
target_include_directories(scree_internal INTERFACE . ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(scree_internal INTERFACE SCREE_VERSION_STRING="${PROJECT_VERSION}")
target_compile_options(scree_internal INTERFACE
    -fno-fast-math -fno-math-errno -fno-trapping-math -ffp-contract=off ${SCREE_OPENMP_FLAGS})
target_include_directories(scree_internal SYSTEM INTERFACE ${OpenMP_C_INCLUDE_DIRS})
if(SCREE_TARGET_IS_X86_64)
    target_compile_definitions(scree_internal INTERFACE SCREE_HAS_AVX2=1)
    # GCC's vectoriser fuses some operations even under -ffp-contract=off.
    target_compile_options(scree_internal INTERFACE -mno-fma -mno-fma4 -mno-avx512f)
endif()

# Compiles a target as part of the engine. It is optimised even if a parent sets no build type. The
# settings are copied, not linked, so that the installed target does not depend on scree_internal.
function(scree_compile_as_engine target)
    foreach(property INCLUDE_DIRECTORIES COMPILE_DEFINITIONS COMPILE_OPTIONS)
        set_property(TARGET ${target} APPEND PROPERTY ${property}
                     $<TARGET_PROPERTY:scree_internal,INTERFACE_${property}>)
    endforeach()
    target_compile_options(${target} PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O2>)
    # Link-time optimisation would inline the engine into code that has a parent's flags.
    target_compile_options(${target} PRIVATE -fno-lto)
    set_target_properties(${target} PROPERTIES
        POSITION_INDEPENDENT_CODE ON UNITY_BUILD OFF INTERPROCEDURAL_OPTIMIZATION OFF)
endfunction()

add_library(scree STATIC ${sources})
add_library(scree::scree ALIAS scree)
scree_compile_as_engine(scree)
target_include_directories(scree INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(scree PRIVATE ${SCREE_OPENMP_LIBRARIES} m)
set_target_properties(scree PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# A *.wide.c file holds 8-lane kernels. It is compiled a second time for AVX2, into the same archive.
if(SCREE_TARGET_IS_X86_64 AND wide_sources)
    add_library(scree_avx2 OBJECT ${wide_sources})
    scree_compile_as_engine(scree_avx2)
    target_compile_definitions(scree_avx2 PRIVATE SCREE_WIDE_AVX2)
    target_compile_options(scree_avx2 PRIVATE -mavx2 -mbmi -mbmi2 -mpopcnt -mlzcnt)
    target_sources(scree PRIVATE $<TARGET_OBJECTS:scree_avx2>)
endif()

if(SCREE_INSTALL)
    include(cmake/install.cmake)
endif()
