# Installs the library, its headers, and the files for find_package and pkg-config.

include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/scree)
install(TARGETS scree EXPORT scree)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/scree TYPE INCLUDE)
install(EXPORT scree NAMESPACE scree:: FILE screeConfig.cmake DESTINATION ${package_folder})
write_basic_package_version_file(screeConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/screeConfigVersion.cmake DESTINATION ${package_folder})

# scree.pc gives paths relative to itself, so `cmake --install --prefix` and moving the tree work.
file(RELATIVE_PATH pc_include_folder ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
if(NOT BUILD_SHARED_LIBS)
    list(JOIN dependencies " " pc_dependencies)
endif()
configure_file(cmake/scree.pc.in scree.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/scree.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
