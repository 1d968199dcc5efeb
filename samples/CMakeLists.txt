# Each NAME.c here is the program samples/NAME in the build folder, and the target sample_NAME.

file(GLOB sources CONFIGURE_DEPENDS support/*.c)
list(FILTER sources EXCLUDE REGEX "/(png|mesh)_file\\.c$")
add_library(sample_support STATIC ${sources})
target_include_directories(sample_support PUBLIC .)
target_link_libraries(sample_support PUBLIC scree::scree m)
# With no fused multiply-add, a sample builds the same scene on every machine.
target_compile_options(sample_support PUBLIC -ffp-contract=off $<$<CONFIG:Release>:-O2>)

# Builds an option in if its package was found. Otherwise support/absent.c takes its place.
function(add_sample_option name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "HEADER" "LIBRARIES;SOURCES")
    find_path(SAMPLES_${name}_INCLUDE_DIR ${arg_HEADER})
    set(found ${SAMPLES_${name}_INCLUDE_DIR})
    foreach(library IN LISTS arg_LIBRARIES)
        find_library(SAMPLES_${library}_LIBRARY ${library})
        list(APPEND libraries ${SAMPLES_${library}_LIBRARY})
    endforeach()
    if("${found};${libraries}" MATCHES NOTFOUND)
        return()
    endif()
    target_sources(sample_support PRIVATE ${arg_SOURCES})
    target_compile_definitions(sample_support PRIVATE SAMPLES_HAVE_${name})
    target_include_directories(sample_support SYSTEM PRIVATE ${found})
    target_link_libraries(sample_support PRIVATE ${libraries})
endfunction()

file(GLOB viewer_sources CONFIGURE_DEPENDS support/viewer/*.c)
add_sample_option(PNG HEADER png.h LIBRARIES png SOURCES support/png_file.c)
add_sample_option(ASSIMP HEADER assimp/cimport.h LIBRARIES assimp SOURCES support/mesh_file.c)
add_sample_option(VIEWER HEADER GLFW/glfw3.h LIBRARIES glfw GL SOURCES ${viewer_sources})
add_sample_option(FONT HEADER stb/stb_easy_font.h)

file(GLOB samples CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
list(TRANSFORM samples REPLACE "\\.c$" "")
foreach(name IN LISTS samples)
    add_executable(sample_${name} ${name}.c)
    set_target_properties(sample_${name} PROPERTIES OUTPUT_NAME ${name})
    if(name STREQUAL hello)
        target_link_libraries(sample_${name} PRIVATE scree::scree)
    else()
        target_link_libraries(sample_${name} PRIVATE sample_support)
    endif()
endforeach()

if(SCREE_BUILD_TESTS AND NOT CMAKE_CROSSCOMPILING)
    foreach(name IN LISTS samples ITEMS readme options)
        add_test(NAME samples_${name}
                 COMMAND ${PROJECT_SOURCE_DIR}/tests/samples/check ${name} ${PROJECT_BINARY_DIR})
    endforeach()
    set_tests_properties(samples_readme PROPERTIES
        ENVIRONMENT "CC=${CMAKE_C_COMPILER};CFLAGS=${CMAKE_C_FLAGS}")
endif()
