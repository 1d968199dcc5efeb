# Builds scree::mpi from the C files of this folder.

if(BUILD_SHARED_LIBS)
    message(FATAL_ERROR "SCREE_MPI needs BUILD_SHARED_LIBS=OFF: it calls functions of the engine "
            "that a shared library does not export.")
endif()
find_package(MPI COMPONENTS C)
find_path(ZOLTAN_INCLUDE_DIR zoltan.h PATH_SUFFIXES trilinos)
find_library(ZOLTAN_LIBRARY NAMES trilinos_zoltan zoltan)
if(NOT MPI_C_FOUND OR NOT ZOLTAN_INCLUDE_DIR OR NOT ZOLTAN_LIBRARY)
    message(FATAL_ERROR "SCREE_MPI needs MPI and Zoltan "
            "(Debian: libopenmpi-dev and libtrilinos-zoltan-dev).")
endif()

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(scree_mpi STATIC ${sources})
add_library(scree::mpi ALIAS scree_mpi)
scree_compile_as_engine(scree_mpi)
target_include_directories(scree_mpi SYSTEM PRIVATE ${ZOLTAN_INCLUDE_DIR})
set_target_properties(scree_mpi PROPERTIES
    OUTPUT_NAME scree-mpi EXPORT_NAME mpi ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# As with OpenMP, plain paths, which also serve a project that enables only C++. Such a project
# needs none of MPI's old C++ classes.
target_include_directories(scree_mpi SYSTEM PUBLIC ${MPI_C_INCLUDE_DIRS})
target_compile_definitions(scree_mpi PUBLIC OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
target_link_libraries(scree_mpi PUBLIC scree ${MPI_C_LIBRARIES} PRIVATE ${ZOLTAN_LIBRARY})

if(SCREE_INSTALL)
    install(TARGETS scree_mpi EXPORT scree)
    list(TRANSFORM MPI_C_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE pc_mpi_flags)
    list(JOIN pc_mpi_flags " " pc_mpi_flags)
    list(JOIN MPI_C_LIBRARIES " " pc_mpi_libraries)
    configure_file(scree-mpi.pc.in scree-mpi.pc @ONLY)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/scree-mpi.pc
            DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endif()
