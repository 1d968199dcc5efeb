cmake_minimum_required(VERSION 3.21)
project(scree VERSION 1.0.0 LANGUAGES C
        DESCRIPTION "Rigid-body physics for very many bodies")

include(CMakeDependentOption)
cmake_dependent_option(SCREE_OPENMP "Use OpenMP's threads where the host gives none" ON
                       "NOT EMSCRIPTEN" OFF)

# The benchmark and the samples use glibc's argp, and the benchmark uses OpenMP too.
set(scree_with_programs OFF)
if(PROJECT_IS_TOP_LEVEL AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
    set(scree_with_programs ON)
endif()

option(SCREE_BUILD_TESTS "Build the tests (needs cmocka)" ${PROJECT_IS_TOP_LEVEL})
cmake_dependent_option(SCREE_BUILD_BENCH "Build the benchmark program" ${scree_with_programs}
                       SCREE_OPENMP OFF)
option(SCREE_BUILD_SAMPLES "Build the samples" ${scree_with_programs})
option(SCREE_INSTALL "Install the library, its headers and its package files"
       ${PROJECT_IS_TOP_LEVEL})
option(SCREE_AVX512 "On x86-64, but for Windows, add the 16-lane kernels" ON)
option(SCREE_MPI "Build scree::mpi, for one world across MPI ranks (needs MPI and Zoltan)" OFF)
option(SCREE_WERROR "Treat warnings as errors" OFF)
cmake_dependent_option(SCREE_CHECKED "Stop at a broken invariant; for work on Scree itself" OFF
                       PROJECT_IS_TOP_LEVEL OFF)

if(PROJECT_IS_TOP_LEVEL)
    set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
    if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
        set(CMAKE_BUILD_TYPE Release CACHE STRING "Debug, Release or RelWithDebInfo" FORCE)
    endif()
endif()

# These settings hold for this folder and those below it, never for a parent project.
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
add_compile_definitions(_GNU_SOURCE)

# clang-cl takes GCC's options behind a prefix.
set(scree_gnu "")
if(MSVC AND CMAKE_C_COMPILER_ID STREQUAL "Clang")
    set(scree_gnu /clang:)
    add_compile_definitions(_CRT_SECURE_NO_WARNINGS)
elseif(MSVC)
    message(FATAL_ERROR "Scree needs GNU vector types, which cl lacks. Use clang-cl (-T ClangCL).")
endif()

set(scree_c_warnings -Wstrict-prototypes -Wmissing-prototypes)
set(scree_warnings -Wall -Wextra -Wconversion -Wshadow -Wvla ${scree_c_warnings})
list(TRANSFORM scree_warnings PREPEND "${scree_gnu}")
add_compile_options("$<$<COMPILE_LANGUAGE:C>:${scree_warnings}>" -Wno-psabi)
if(SCREE_WERROR)
    add_compile_options(-Werror)
endif()

add_subdirectory(engine)
if(SCREE_INSTALL AND PROJECT_IS_TOP_LEVEL)
    include(engine/cmake/packages.cmake)
endif()

if(SCREE_BUILD_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
if(SCREE_BUILD_BENCH)
    add_subdirectory(bench)
endif()
if(SCREE_BUILD_SAMPLES)
    add_subdirectory(samples)
endif()
