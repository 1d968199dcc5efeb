# One test for each way in which a user's project can take an installed Scree. The ways that compile
# the engine again are too slow for this suite: `.ci/run subproject` checks them.

add_executable(packaging_drop outside/drop.c)
target_link_libraries(packaging_drop PRIVATE scree::scree)

# `.ci/run runtimes` builds this one from outside, with each compiler.
if(SCREE_OPENMP)
    add_executable(packaging_host host/host.c)
    target_link_libraries(packaging_host PRIVATE scree::scree OpenMP::OpenMP_C)
endif()

if(NOT SCREE_INSTALL)
    return()
endif()
foreach(way find_package pkg_config)
    add_test(NAME packaging_${way}
             COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check ${way} ${PROJECT_BINARY_DIR})
    set_tests_properties(packaging_${way} PROPERTIES LABELS packaging SKIP_RETURN_CODE 77
        ENVIRONMENT "CC=${CMAKE_C_COMPILER};CMAKE_GENERATOR=${CMAKE_GENERATOR}")
endforeach()
