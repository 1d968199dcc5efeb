# Finds OpenMP, and sets SCREE_OPENMP_FLAGS (to compile) and SCREE_OPENMP_LIBRARIES (to link).
#
# The libraries are plain linker flags rather than OpenMP::OpenMP_C. That target does not exist in a
# project that enables only C++, and the program's compiler may not be the one that built Scree.

set(SCREE_OPENMP_FLAGS "")
set(SCREE_OPENMP_LIBRARIES "")
if(NOT SCREE_OPENMP)
    return()
endif()

find_package(OpenMP COMPONENTS C)
if(NOT OpenMP_C_FOUND)
    message(FATAL_ERROR "${CMAKE_C_COMPILER} has no OpenMP. Install it (for Clang on Debian: "
            "libomp-dev), or configure with -DSCREE_OPENMP=OFF and give runtime.run_workers.")
endif()
separate_arguments(SCREE_OPENMP_FLAGS NATIVE_COMMAND "${OpenMP_C_FLAGS}")

# GCC's code runs on either runtime, so the program's compiler chooses. Naming libgomp would put it
# ahead of a Clang program's own, and answer that program's omp_get_thread_num() from the wrong one.
if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
    set(SCREE_OPENMP_LIBRARIES -fopenmp)
    return()
endif()

# Clang's code needs Clang's runtime, which can also serve a GCC program.
if(MSVC)
    set(SCREE_OPENMP_LIBRARIES ${OpenMP_C_LIBRARIES})
    return()
endif()
foreach(name IN LISTS OpenMP_C_LIB_NAMES)
    if(name MATCHES "omp")
        cmake_path(GET OpenMP_${name}_LIBRARY PARENT_PATH folder)
        list(APPEND SCREE_OPENMP_LIBRARIES -L${folder})
    endif()
    string(REGEX REPLACE "^lib" "" name ${name})
    list(APPEND SCREE_OPENMP_LIBRARIES -l${name})
endforeach()
