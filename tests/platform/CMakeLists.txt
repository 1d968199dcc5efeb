# Checks that need the library alone, so that cross builds run them too.

add_executable(platform_saves saves.c)
target_link_libraries(platform_saves PRIVATE scree::scree)

# The first ends its process in the middle of a save, and the second looks at what is left.
add_test(NAME platform_save_is_cut_short COMMAND platform_saves begin)
add_test(NAME platform_saves_are_atomic COMMAND platform_saves end)
set_tests_properties(platform_save_is_cut_short PROPERTIES FIXTURES_SETUP cut_save)
set_tests_properties(platform_saves_are_atomic PROPERTIES FIXTURES_REQUIRED cut_save)
