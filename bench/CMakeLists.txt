# The benchmark program. Each rival engine that is installed gets an adapter.

add_library(bench_support STATIC support/support.c)
target_include_directories(bench_support PUBLIC . ${PROJECT_SOURCE_DIR}/include)
set_target_properties(bench_support PROPERTIES POSITION_INDEPENDENT_CODE ON)

find_package(OpenMP REQUIRED COMPONENTS C)
file(GLOB sources CONFIGURE_DEPENDS
     broadphase/*.c measure/*.c modes/*.c report/*.c scenes/*.c)
add_library(bench_parts STATIC ${sources} engines/engine.c engines/lammps.c engines/scree.c
            ${PROJECT_SOURCE_DIR}/samples/support/count.c
            ${PROJECT_SOURCE_DIR}/samples/support/gnuplot.c)
target_link_libraries(bench_parts PUBLIC bench_support scree::scree OpenMP::OpenMP_C m
                      ${CMAKE_DL_LIBS})
set_property(SOURCE modes/options.c report/plot.c PROPERTY INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR})
# The replay deals out jobs by the engine's own rules.
set_property(SOURCE measure/replay.c PROPERTY INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/engine)

set(commit_header ${CMAKE_CURRENT_BINARY_DIR}/commit.h)
set(write_commit ${CMAKE_COMMAND} -DOUTPUT=${commit_header}
    -P ${CMAKE_CURRENT_SOURCE_DIR}/commit.cmake)
execute_process(COMMAND ${write_commit})
add_custom_target(bench_commit COMMAND ${write_commit} BYPRODUCTS ${commit_header} VERBATIM)

function(add_program name source)
    add_executable(${name} ${source})
    add_dependencies(${name} bench_commit)
    target_include_directories(${name} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
    target_compile_definitions(${name} PRIVATE BENCH_BUILD_TYPE="$<CONFIG>")
    target_link_libraries(${name} PRIVATE bench_parts ${ARGN})
endfunction()

add_program(scree_bench main.c)
if(SCREE_MPI)
    add_program(scree_bench_ranks ranks.c scree::mpi)
endif()

find_path(JANSSON_INCLUDE_DIR jansson.h)
find_library(JANSSON_LIBRARY jansson)
if(JANSSON_INCLUDE_DIR AND JANSSON_LIBRARY)
    set_property(SOURCE report/json.c PROPERTY COMPILE_DEFINITIONS BENCH_HAS_JANSSON)
    target_include_directories(bench_parts SYSTEM PRIVATE ${JANSSON_INCLUDE_DIR})
    target_link_libraries(bench_parts PRIVATE ${JANSSON_LIBRARY})
endif()

# A rival in C++ is a module, which only its own trials load.
function(add_rival name)
    add_library(bench_${name} MODULE engines/${name}.cpp)
    set_target_properties(bench_${name} PROPERTIES CXX_STANDARD 17 CXX_EXTENSIONS OFF)
    target_compile_options(bench_${name} PRIVATE -Wall -Wextra -Wconversion)
    target_link_libraries(bench_${name} PRIVATE bench_support ${ARGN})
    add_dependencies(scree_bench bench_${name})
    string(TOUPPER BENCH_${name}_MODULE macro)
    set_property(SOURCE engines/engine.c APPEND PROPERTY COMPILE_DEFINITIONS
                 ${macro}="$<TARGET_FILE:bench_${name}>")
endfunction()

option(SCREE_BENCH_RIVALS "Build the benchmark's adapters for the engines that are installed" ON)
if(SCREE_BENCH_RIVALS)
    find_package(Jolt CONFIG QUIET)
    find_package(box3d CONFIG QUIET)
    find_package(Bullet MODULE QUIET)
endif()
if(box3d_FOUND)
    # Its default build is a static library that no module could hold.
    target_sources(bench_parts PRIVATE engines/box3d.c)
    target_link_libraries(bench_parts PRIVATE box3d::box3d)
    set_property(SOURCE engines/engine.c APPEND PROPERTY COMPILE_DEFINITIONS BENCH_HAS_BOX3D)
endif()
if(Jolt_FOUND OR BULLET_FOUND)
    include(CheckLanguage)
    check_language(CXX)
    if(CMAKE_CXX_COMPILER)
        enable_language(CXX)
    else()
        unset(CMAKE_CXX_COMPILER CACHE) # so that one installed later is found
    endif()
endif()

if(Jolt_FOUND AND CMAKE_CXX_COMPILER_LOADED)
    # The library is a Distribution build, but its package picks the definitions that set its ABI
    # by our build type. Keep those that do not depend on one.
    get_target_property(definitions Jolt::Jolt INTERFACE_COMPILE_DEFINITIONS)
    list(FILTER definitions EXCLUDE REGEX "[<>]")
    set_property(TARGET Jolt::Jolt PROPERTY INTERFACE_COMPILE_DEFINITIONS ${definitions} NDEBUG)
    add_rival(jolt Jolt::Jolt)
    target_compile_options(bench_jolt PRIVATE -fno-rtti)
endif()
if(BULLET_FOUND AND CMAKE_CXX_COMPILER_LOADED)
    add_rival(bullet ${BULLET_LIBRARIES})
    target_include_directories(bench_bullet SYSTEM PRIVATE ${BULLET_INCLUDE_DIRS})
endif()

file(GLOB tests CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/bench/*_test.c)
foreach(source IN LISTS tests)
    get_filename_component(name ${source} NAME_WE)
    if(TARGET bench_${name})
        target_link_libraries(bench_${name} PRIVATE bench_parts)
    endif()
endforeach()

# Each kind of study runs small. The last also fails if Scree's pairs differ from the classic ones.
if(SCREE_BUILD_TESTS)
    set(small --bodies 1200 --steps 3 --warmup 1 --threads 2)
    add_test(NAME bench_all_scenes COMMAND scree_bench all ${small})
    add_test(NAME bench_scaling COMMAND scree_bench --scaling ${small})
    add_test(NAME bench_sizes COMMAND scree_bench --sizes ${small})
    add_test(NAME bench_projection COMMAND scree_bench --replay ${small})
    add_test(NAME bench_rebuild COMMAND scree_bench broadphase ${small})
    add_test(NAME bench_rollback COMMAND scree_bench rollback --bodies 100 --warmup 1 --steps 1)
    add_test(NAME bench_pour COMMAND scree_bench pour --bodies 200 --steps 100 --check)
endif()
