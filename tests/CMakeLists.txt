# Each FOLDER/NAME_test.c is one cmocka program, whose target and CTest test are FOLDER_NAME_test.

if(EMSCRIPTEN)
    add_link_options(-sNODERAWFS -sALLOW_MEMORY_GROWTH -sEXIT_RUNTIME)
endif()
add_subdirectory(tour)
add_subdirectory(platform)
if(CMAKE_CROSSCOMPILING OR WIN32)
    return()
endif()

find_path(CMOCKA_INCLUDE_DIR cmocka.h)
find_library(CMOCKA_LIBRARY cmocka)
if(NOT CMOCKA_INCLUDE_DIR OR NOT CMOCKA_LIBRARY)
    message(WARNING "The tests are left out: they need cmocka (Debian: libcmocka-dev).")
    return()
endif()

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(scree_test_support STATIC ${support_sources})
target_include_directories(scree_test_support PUBLIC .)
target_include_directories(scree_test_support SYSTEM PUBLIC ${CMOCKA_INCLUDE_DIR})
target_link_libraries(scree_test_support PUBLIC scree_tour scree_whole scree_internal
                      ${CMOCKA_LIBRARY} m)
# Tests spend their time in the engine, so -O3 would only lengthen the build.
target_compile_options(scree_test_support PUBLIC $<$<CONFIG:Release>:-O1>)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.c)
if(NOT SCREE_BUILD_BENCH)
    list(FILTER test_sources EXCLUDE REGEX "^bench/")
endif()
if(NOT SCREE_OPENMP)
    list(FILTER test_sources EXCLUDE REGEX "^(faults/threads|world/environment)_test")
endif()
foreach(source IN LISTS test_sources)
    string(REGEX REPLACE "\\.c$" "" name ${source})
    string(REPLACE "/" "_" name ${name})
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE scree_test_support)
    target_compile_definitions(${name} PRIVATE SCREE_TESTS_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
    add_test(NAME ${name} COMMAND ${name})
endforeach()

add_subdirectory(laws)

if(SCREE_OPENMP)
    find_package(OpenMP REQUIRED COMPONENTS C)
    target_link_libraries(faults_threads_test PRIVATE OpenMP::OpenMP_C)
    target_link_libraries(world_environment_test PRIVATE OpenMP::OpenMP_C)
    foreach(setting OMP_THREAD_LIMIT=2 OMP_DYNAMIC=true)
        add_test(NAME faults_threads_test_with_${setting} COMMAND faults_threads_test)
        set_tests_properties(faults_threads_test_with_${setting} PROPERTIES
                             ENVIRONMENT "${setting};SCREE_TEST=worlds_step_*")
    endforeach()
endif()

add_subdirectory(fuzz)
add_subdirectory(packaging)
