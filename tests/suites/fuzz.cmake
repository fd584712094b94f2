# Each file in fuzz/ is a libFuzzer target, which tests/fuzz/run seeds and runs.
set(fuzzers program binary listing options npy)
foreach(name ${fuzzers})
    if(CRULLER_SANITIZE)
        add_executable(fuzz_${name} fuzz/${name}.c)
        target_link_libraries(fuzz_${name} -fsanitize=fuzzer)
    else()
        # Compiled only, so that the warnings and clang-tidy cover it.
        add_library(fuzz_${name} OBJECT fuzz/${name}.c)
    endif()
    target_link_libraries(fuzz_${name} cruller_core)
endforeach()

if(CRULLER_SANITIZE)
    target_sources(fuzz_npy PRIVATE ../src/cli/npy.c ../src/cli/array.c)
    list(TRANSFORM fuzzers PREPEND fuzz_)
    add_custom_target(sanitized DEPENDS random_kernels ${fuzzers})
endif()
