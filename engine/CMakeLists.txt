# Builds the library from every C file below this folder, but for those of mpi/.

include(GNUInstallDirs)
include(cmake/openmp.cmake)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/engine/mpi/[^/]*$")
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
if(SCREE_CHECKED)
    target_compile_definitions(scree_internal INTERFACE SCREE_CHECKED)
endif()
set(flags -fno-fast-math -fno-math-errno -fno-trapping-math -ffp-contract=off)
if(SCREE_TARGET_IS_X86_64)
    target_compile_definitions(scree_internal INTERFACE SCREE_HAS_AVX2=1)
    # GCC's vectoriser fuses some operations even under -ffp-contract=off.
    list(APPEND flags -mno-fma -mno-fma4 -mno-avx512f)
    if(SCREE_AVX512 AND NOT WIN32)
        set(scree_has_avx512 ON)
        target_compile_definitions(scree_internal INTERFACE SCREE_HAS_AVX512=1)
    endif()
elseif(EMSCRIPTEN)
    list(APPEND flags -msimd128)
endif()
list(TRANSFORM flags PREPEND "${scree_gnu}")
target_compile_options(scree_internal INTERFACE ${flags})

# Compiles a target as part of the engine. It is optimised even if a parent sets no build type. The
# settings are copied, not linked, so that the installed target does not depend on scree_internal.
function(scree_compile_as_engine target)
    foreach(property INCLUDE_DIRECTORIES COMPILE_DEFINITIONS COMPILE_OPTIONS)
        set_property(TARGET ${target} APPEND PROPERTY ${property}
                     $<TARGET_PROPERTY:scree_internal,INTERFACE_${property}>)
    endforeach()
    target_compile_options(${target} PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O2>)
    # Link-time optimisation would inline the engine into code that has a parent's flags.
    target_compile_options(${target} PRIVATE ${scree_gnu}-fno-lto)
    set_target_properties(${target} PROPERTIES
        POSITION_INDEPENDENT_CODE ON UNITY_BUILD OFF INTERPROCEDURAL_OPTIMIZATION OFF)
endfunction()

add_library(scree ${sources})
add_library(scree::scree ALIAS scree)
scree_compile_as_engine(scree)
target_include_directories(scree INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set(dependencies ${SCREE_OPENMP_LIBRARIES})
if(NOT MSVC)
    list(APPEND dependencies -lm)
endif()
target_link_libraries(scree PRIVATE ${dependencies})
set_target_properties(scree PROPERTIES
    ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
    DEFINE_SYMBOL "" VERSION ${PROJECT_VERSION}
    # Structs grow from one minor version to the next.
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
if(SCREE_OPENMP)
    set_source_files_properties(platform/openmp.c PROPERTIES COMPILE_DEFINITIONS SCREE_OPENMP
        COMPILE_OPTIONS "${SCREE_OPENMP_FLAGS}" INCLUDE_DIRECTORIES "${OpenMP_C_INCLUDE_DIRS}")
endif()

# A *.wide.c file holds kernels. It is compiled a second time for AVX2, into the same archive.
if(SCREE_TARGET_IS_X86_64 AND wide_sources)
    add_library(scree_avx2 OBJECT ${wide_sources})
    scree_compile_as_engine(scree_avx2)
    target_compile_definitions(scree_avx2 PRIVATE SCREE_WIDE_AVX2)
    target_compile_options(scree_avx2 PRIVATE -mavx2 -mbmi -mbmi2 -mpopcnt)
    if(MINGW AND CMAKE_C_COMPILER_ID STREQUAL "GNU")
        # On Windows GCC spills 32-byte vectors to a stack that it aligns to 16.
        target_compile_options(scree_avx2 PRIVATE -Wa,-muse-unaligned-vector-move)
    endif()
    set(wide_objects $<TARGET_OBJECTS:scree_avx2>)
endif()

# The solver's kernels, what they call, and the kernel for two boxes are compiled a third time, over
# 16 lanes. AVX-512 has a fused multiply-add of its own, so the vectoriser is turned off.
if(scree_has_avx512)
    set(batch_sources ${wide_sources})
    list(FILTER batch_sources INCLUDE REGEX
         "/(solver/(joints/[a-z_]+|manifold[a-z_]+|materials|spheres)|boxes|cell_offset)\\.wide\\.c$")
    add_library(scree_avx512 OBJECT ${batch_sources})
    scree_compile_as_engine(scree_avx512)
    target_compile_definitions(scree_avx512 PRIVATE SCREE_WIDE_AVX512)
    target_compile_options(scree_avx512 PRIVATE -mavx512f -mavx512dq -mavx512vl -mavx512bw
        -mbmi -mbmi2 -mpopcnt -fno-tree-vectorize -fno-tree-slp-vectorize)
    list(APPEND wide_objects $<TARGET_OBJECTS:scree_avx512>)
endif()
target_sources(scree PRIVATE ${wide_objects})

# scree_whole is the library with its inner functions in sight, for the tests.
if(BUILD_SHARED_LIBS)
    include(cmake/exports.cmake)
    add_library(scree_whole STATIC EXCLUDE_FROM_ALL $<TARGET_OBJECTS:scree> ${wide_objects})
    set_target_properties(scree_whole PROPERTIES LINKER_LANGUAGE C)
    target_link_libraries(scree_whole PRIVATE ${dependencies})
else()
    add_library(scree_whole ALIAS scree)
endif()

if(SCREE_INSTALL)
    include(cmake/install.cmake)
endif()
if(SCREE_MPI)
    add_subdirectory(mpi)
endif()
