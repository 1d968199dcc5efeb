# `cpack` in the build folder packs what `cmake --install` installs, as a .tar.gz and a .deb.

set(CPACK_GENERATOR TGZ)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND EXISTS /etc/debian_version AND NOT CMAKE_CROSSCOMPILING)
    list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_PACKAGE_VENDOR Scree)
set(CPACK_PACKAGE_CONTACT "The Scree developers" CACHE STRING "The .deb's maintainer")
set(CPACK_PACKAGE_FILE_NAME
    scree-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_NAME libscree-dev)
set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "The library, its headers, and the files for CMake and pkg-config.")
set(CPACK_DEBIAN_PACKAGE_DEPENDS libc6-dev)
if(BUILD_SHARED_LIBS)
    set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
elseif(SCREE_OPENMP AND CMAKE_C_COMPILER_ID STREQUAL "Clang")
    string(REGEX MATCH "^[0-9]+" major ${CMAKE_C_COMPILER_VERSION})
    string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libomp-${major}-dev")
elseif(SCREE_OPENMP)
    string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", gcc | libomp-dev")
endif()
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_IGNORE_FILES "/\\\\.git" "${PROJECT_SOURCE_DIR}/build[^/]*/")
include(CPack)
