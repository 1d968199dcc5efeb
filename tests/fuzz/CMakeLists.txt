# Each NAME_fuzzer.c is one libFuzzer program, which starts from the inputs in NAME_corpus/ if there
# are any. Without SCREE_BUILD_FUZZERS they are compiled, so that they are checked, but not linked.

option(SCREE_BUILD_FUZZERS "Link the fuzzers (needs Clang and a sanitizer)" OFF)

file(GLOB sources CONFIGURE_DEPENDS *_fuzzer.c)
if(NOT SCREE_BUILD_FUZZERS)
    add_library(fuzzers OBJECT ${sources})
    target_link_libraries(fuzzers PRIVATE scree_test_support)
    return()
endif()

# Only the code that reads outside data guides the search. The step's kernels stay quick, so the
# tests can share this build.
set(engine ${PROJECT_SOURCE_DIR}/engine)
file(GLOB guides CONFIGURE_DEPENDS
     ${engine}/shapes/*.c ${engine}/snapshot/*.c ${engine}/world/snapshot*.c ${engine}/world/checks.c)
list(FILTER guides EXCLUDE REGEX "\\.wide\\.c$")
set_source_files_properties(${guides} TARGET_DIRECTORY scree
                            PROPERTIES COMPILE_OPTIONS -fsanitize=fuzzer-no-link)

add_custom_target(fuzzers)
foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE scree_test_support)
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
    add_dependencies(fuzzers ${name})
endforeach()
