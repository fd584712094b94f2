# Each file in fuzz/ is a libFuzzer target, which tests/fuzz/run seeds and runs.
if(CRULLER_SANITIZE)
    foreach(name program binary listing options npy)
        add_executable(fuzz_${name} fuzz/${name}.c)
        target_link_libraries(fuzz_${name} cruller_core -fsanitize=fuzzer)
    endforeach()
    target_sources(fuzz_npy PRIVATE ../src/cli/npy.c ../src/cli/array.c)
    add_custom_target(sanitized DEPENDS random_kernels fuzz_program fuzz_binary fuzz_listing
        fuzz_options fuzz_npy)
endif()
