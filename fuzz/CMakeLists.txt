# With GPK_FUZZ, libFuzzer drives each target. Otherwise replay.c does, for the tests.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/bin)

add_library(fuzz_support STATIC support.c)
target_sources(fuzz_support PRIVATE $<$<NOT:$<BOOL:${GPK_FUZZ}>>:replay.c>)
target_link_options(fuzz_support INTERFACE $<$<BOOL:${GPK_FUZZ}>:-fsanitize=fuzzer>)

add_library(fuzz_arrays STATIC arrays.c)
target_link_libraries(fuzz_arrays PUBLIC gpk_formats fuzz_support)

add_custom_target(fuzzers)
function(gpk_fuzzer name)
    add_executable(fuzz-${name} ${name}.c)
    target_link_libraries(fuzz-${name} PRIVATE ${ARGN} fuzz_support)
    add_dependencies(fuzzers fuzz-${name})
endfunction()

gpk_fuzzer(literal fuzz_arrays)
gpk_fuzzer(npy fuzz_arrays)
gpk_fuzzer(table fuzz_arrays)
gpk_fuzzer(module gpk_container)
gpk_fuzzer(source gpkc_tools)
gpk_fuzzer(ir gpkc_ir)
