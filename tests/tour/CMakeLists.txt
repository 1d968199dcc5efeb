# The tour needs the library alone, so cross builds and the packaging tests use this folder too.

add_library(scree_tour STATIC stage.c tour.c)
target_include_directories(scree_tour PRIVATE
    $<TARGET_PROPERTY:scree::scree,INTERFACE_INCLUDE_DIRECTORIES>)

add_executable(tour main.c)
target_link_libraries(tour PRIVATE scree_tour scree::scree)
target_compile_definitions(tour PRIVATE TOUR_HASH_FILE="${CMAKE_CURRENT_SOURCE_DIR}/hash.txt")
add_custom_target(record_hash COMMAND tour --record)

add_test(NAME tour_hash COMMAND tour)
foreach(path baseline avx2 avx512)
    add_test(NAME tour_hash_on_${path} COMMAND tour)
    set_tests_properties(tour_hash_on_${path} PROPERTIES ENVIRONMENT SCREE_SIMD=${path}
                         SKIP_REGULAR_EXPRESSION "on this CPU it must be")
endforeach()
