cmake_minimum_required(VERSION 3.21)
project(scree VERSION 1.0.0 LANGUAGES C
        DESCRIPTION "Rigid-body physics for very many bodies")

option(SCREE_BUILD_TESTS "Build the tests (needs cmocka)" ${PROJECT_IS_TOP_LEVEL})
option(SCREE_BUILD_BENCH "Build the benchmark program" ${PROJECT_IS_TOP_LEVEL})
option(SCREE_BUILD_SAMPLES "Build the samples" ${PROJECT_IS_TOP_LEVEL})
option(SCREE_INSTALL "Install the library, its headers and its package files"
       ${PROJECT_IS_TOP_LEVEL})
option(SCREE_WERROR "Treat warnings as errors" OFF)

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
set(scree_c_warnings -Wstrict-prototypes -Wmissing-prototypes)
set(scree_warnings -Wall -Wextra -Wconversion -Wshadow -Wvla ${scree_c_warnings})
add_compile_options("$<$<COMPILE_LANGUAGE:C>:${scree_warnings}>" -Wno-psabi)
if(SCREE_WERROR)
    add_compile_options(-Werror)
endif()

add_subdirectory(engine)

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
