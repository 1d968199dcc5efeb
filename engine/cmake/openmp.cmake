# Finds OpenMP, and sets SCREE_OPENMP_FLAGS (to compile) and SCREE_OPENMP_LIBRARIES (to link).
#
# The libraries are plain linker flags rather than OpenMP::OpenMP_C. That target does not exist in a
# project that enables only C++, and a program needs the runtime of the compiler that built Scree,
# which may not be its own.

find_package(OpenMP REQUIRED COMPONENTS C)
separate_arguments(SCREE_OPENMP_FLAGS NATIVE_COMMAND "${OpenMP_C_FLAGS}")

set(SCREE_OPENMP_LIBRARIES "")
foreach(name IN LISTS OpenMP_C_LIB_NAMES)
    if(name MATCHES "omp")
        cmake_path(GET OpenMP_${name}_LIBRARY PARENT_PATH folder)
        list(APPEND SCREE_OPENMP_LIBRARIES -L${folder})
    endif()
    string(REGEX REPLACE "^lib" "" name ${name})
    list(APPEND SCREE_OPENMP_LIBRARIES -l${name})
endforeach()
