# Each NAME_test.c here is a cmocka program that runs under mpirun, as the tests mpi_NAME_on_RANKS.

add_library(mpi_test_support STATIC cluster.c)
target_link_libraries(mpi_test_support PUBLIC scree_test_support scree::mpi)
add_custom_target(mpi_tests)

function(add_test_on_ranks name program)
    foreach(ranks 1 2 3 8)
        add_test(NAME mpi_${name}_on_${ranks} COMMAND ${PROJECT_SOURCE_DIR}/.ci/mpirun.sh ${ranks}
                 $<TARGET_FILE:${program}> ${ARGN})
        set_tests_properties(mpi_${name}_on_${ranks} PROPERTIES
                             PROCESSORS ${ranks} TIMEOUT 300 LABELS mpi)
    endforeach()
endfunction()

file(GLOB programs CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.c)
list(TRANSFORM programs REPLACE "_test\\.c$" "")
foreach(name IN LISTS programs)
    add_executable(mpi_${name}_test ${name}_test.c)
    target_link_libraries(mpi_${name}_test PRIVATE mpi_test_support)
    target_compile_definitions(mpi_${name}_test PRIVATE
                               SCREE_TESTS_FOLDER="${PROJECT_SOURCE_DIR}/tests")
    add_dependencies(mpi_tests mpi_${name}_test)
    add_test_on_ranks(${name} mpi_${name}_test)
endforeach()

# The program of tests/laws, and a sample of it: a family, a count of seeds and the first.
add_executable(laws_on_ranks laws_main.c host.c)
target_link_libraries(laws_on_ranks PRIVATE scree_laws_command scree::mpi)
add_dependencies(mpi_tests laws_on_ranks)
add_test_on_ranks(linkages laws_on_ranks linkages 1 8) # one of its bodies has three joints
add_test_on_ranks(heaps laws_on_ranks heaps 2 1)
add_test_on_ranks(masonry laws_on_ranks masonry 3 1)
add_test_on_ranks(tumblers laws_on_ranks tumblers 1 1)
add_test_on_ranks(elastic laws_on_ranks elastic 2 7) # the second is stepped again
