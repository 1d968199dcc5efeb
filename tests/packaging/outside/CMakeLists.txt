# A user's project, which enables one LANGUAGE (C or CXX) and takes Scree from SCREE_FROM in one WAY.
cmake_minimum_required(VERSION 3.21)
project(outside LANGUAGES ${LANGUAGE})

if(WAY STREQUAL "find_package")
    find_package(scree 1.0 REQUIRED PATHS ${SCREE_FROM} NO_DEFAULT_PATH)
elseif(WAY STREQUAL "add_subdirectory")
    add_subdirectory(${SCREE_FROM} scree)
else()
    include(FetchContent)
    FetchContent_Declare(scree GIT_REPOSITORY file://${SCREE_FROM} GIT_TAG release)
    FetchContent_MakeAvailable(scree)
endif()

if(SCREE_BUILD_TESTS OR SCREE_BUILD_BENCH OR SCREE_BUILD_SAMPLES)
    message(FATAL_ERROR "As a subproject, Scree must build its library alone.")
endif()

add_executable(drop drop.c)
set_source_files_properties(drop.c PROPERTIES LANGUAGE ${LANGUAGE})
target_compile_options(drop PRIVATE -Wall -Wextra -Wpedantic -Werror)
target_link_libraries(drop PRIVATE scree::scree)

# Where the engine is compiled with this project's flags, the tour checks that no bit changes.
if(LANGUAGE STREQUAL "C" AND NOT WAY STREQUAL "find_package")
    add_subdirectory(../../tour tour)
endif()
