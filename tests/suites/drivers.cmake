# The suites that Python drives. Debian's own Python comes first, as the package list installs it.
find_program(PYTHON python3 HINTS /usr/bin REQUIRED)
if(NOT DEFINED CRULLER_TEST_DEVICES)
    set(CRULLER_TEST_DEVICES cpu skl)
endif()

set(driver_environment CRULLER_BUILD=${CMAKE_BINARY_DIR})
if(CRULLER_SANITIZE MATCHES address)
    # An application that was built without ASan must load its runtime before the driver, and that
    # runtime looks for C++'s when it starts.
    execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=libasan.so
        OUTPUT_VARIABLE asan OUTPUT_STRIP_TRAILING_WHITESPACE)
    list(APPEND driver_environment CRULLER_TEST_PRELOAD=${asan}:libstdc++.so.6)
endif()

function(add_driver_test name)
    add_test(NAME ${name} COMMAND ${PYTHON} -B -m ${ARGN} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "${driver_environment}")
endfunction()

function(add_full_driver_test name)
    add_driver_test(${name} ${ARGN})
    set_tests_properties(${name} PROPERTIES LABELS full TIMEOUT 3600)
endfunction()

add_driver_test(corpus/fetch scripts.corpus piglit)
set_tests_properties(corpus/fetch PROPERTIES FIXTURES_SETUP corpus)

foreach(device ${CRULLER_TEST_DEVICES})
    set(programs tests.drivers.programs -d ${device})
    set(forced simd=8 simd=16 simd=32 block-ips calls)
    if(device STREQUAL cpu)
        set(forced simd=8 simd=16 simd=32 simd=64 block-ips calls avx2 avx2+spill)
    endif()
    foreach(mode plain spill check)
        add_driver_test(programs/${device}/${mode} ${programs} -m ${mode})
    endforeach()
    foreach(mode ${forced})
        add_driver_test(programs/${device}/${mode} ${programs} -m ${mode} -s cases)
        add_full_driver_test(programs/${device}/${mode}/piglit ${programs} -m ${mode} -s execute)
    endforeach()
    add_driver_test(programs/${device}/build ${programs} -s build)
    foreach(suite api generated)
        add_full_driver_test(programs/${device}/${suite} ${programs} -s ${suite})
    endforeach()

    add_driver_test(corpus/${device} tests.drivers.corpus -d ${device})
    set_tests_properties(corpus/${device} PROPERTIES FIXTURES_REQUIRED corpus COST 100)

    add_test(NAME kernels/${device} COMMAND cruller exec -d ${device} -- $<TARGET_FILE:measure> -s8 -r0)
    add_test(NAME kernels/${device}/check
        COMMAND cruller exec -d ${device} --check -- $<TARGET_FILE:measure> -s8 -r0)
    # The benchmark keeps its programs, to measure their memory.
    set_tests_properties(kernels/${device} kernels/${device}/check PROPERTIES
        ENVIRONMENT "CRULLER_DEBUG=verify;LSAN_OPTIONS=detect_leaks=0")
endforeach()

# One device of each other core: a quick run always, and the rest with the full suites.
foreach(device ivb hsw bdw apl icllp tgllp dg2 pvc bmg)
    if(device IN_LIST CRULLER_TEST_DEVICES)
        continue()
    endif()
    set(programs tests.drivers.programs -d ${device})
    set(modes plain,spill)
    if(device STREQUAL tgllp)
        string(APPEND modes ,fused)
    endif()
    add_driver_test(programs/${device}/cases ${programs} -s cases -m ${modes})
    add_driver_test(corpus/${device}/some tests.drivers.corpus -d ${device} piglit/tail-calls)
    add_full_driver_test(programs/${device}/all
        ${programs} -m ${modes},simd=16,simd=32,block-ips,calls)
    add_full_driver_test(corpus/${device}/all tests.drivers.corpus -d ${device})
    set_tests_properties(corpus/${device}/some corpus/${device}/all PROPERTIES
        FIXTURES_REQUIRED corpus)
endforeach()

file(GLOB command_tests CONFIGURE_DEPENDS command/test_*.py)
foreach(file ${command_tests})
    get_filename_component(module ${file} NAME_WE)
    string(REPLACE test_ "" name ${module})
    add_driver_test(command/${name} unittest tests.command.${module})
endforeach()
