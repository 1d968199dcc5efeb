# A user's OpenMP program, with its libraries in either order.
cmake_minimum_required(VERSION 3.21)
project(host LANGUAGES C)

find_package(OpenMP REQUIRED)
find_package(scree REQUIRED)
add_executable(openmp_first host.c)
target_link_libraries(openmp_first PRIVATE OpenMP::OpenMP_C scree::scree)
add_executable(scree_first host.c)
target_link_libraries(scree_first PRIVATE scree::scree OpenMP::OpenMP_C)
