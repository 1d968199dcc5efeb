# The generator of random scenes needs the public API alone. laws_sample_test takes a quick sample of
# it, and the program `laws`, which ./run builds, takes any number.

file(GLOB laws_sources CONFIGURE_DEPENDS *.c)
list(FILTER laws_sources EXCLUDE REGEX "(/main|/command|/costs|_test)\\.c$")
add_library(scree_laws STATIC ${laws_sources})
target_include_directories(scree_laws PUBLIC ..)
target_link_libraries(scree_laws PUBLIC scree::scree)
target_compile_options(scree_laws PRIVATE $<$<CONFIG:Release>:-O1>)

find_package(OpenMP REQUIRED COMPONENTS C)
add_library(scree_laws_command STATIC command.c costs.c)
target_link_libraries(scree_laws_command PUBLIC scree_laws PRIVATE OpenMP::OpenMP_C)
add_executable(laws main.c)
target_link_libraries(laws PRIVATE scree_laws_command)

target_link_libraries(laws_sample_test PRIVATE scree_laws)
