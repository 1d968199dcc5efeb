# The tour needs the library alone, so cross builds and the packaging tests use this folder too.

add_library(scree_tour STATIC stage.c tour.c)
target_include_directories(scree_tour PRIVATE
    $<TARGET_PROPERTY:scree::scree,INTERFACE_INCLUDE_DIRECTORIES>)

add_executable(tour main.c)
target_link_libraries(tour PRIVATE scree_tour scree::scree)
target_compile_definitions(tour PRIVATE TOUR_HASH_FILE="${CMAKE_CURRENT_SOURCE_DIR}/hash.txt")
add_custom_target(record_hash COMMAND tour --record)

add_test(NAME tour_hash COMMAND tour)
add_test(NAME tour_hash_on_baseline COMMAND tour)
set_tests_properties(tour_hash_on_baseline PROPERTIES ENVIRONMENT SCREE_SIMD=baseline)
