# The suites that Python drives. Debian's own Python comes first, as the package list installs it.
find_program(PYTHON python3 HINTS /usr/bin REQUIRED)
if(NOT DEFINED CRULLER_TEST_DEVICES)
    set(CRULLER_TEST_DEVICES cpu skl)
endif()

function(add_driver_test name)
    add_test(NAME ${name} COMMAND ${PYTHON} -B -m ${ARGN} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT CRULLER_BUILD=${CMAKE_BINARY_DIR})
endfunction()

add_driver_test(corpus/fetch scripts.corpus piglit)
set_tests_properties(corpus/fetch PROPERTIES FIXTURES_SETUP corpus)

foreach(device ${CRULLER_TEST_DEVICES})
    set(programs tests.drivers.programs -d ${device})
    set(modes plain spill simd=8 simd=16 simd=32 block-ips calls)
    if(device STREQUAL cpu)
        set(modes plain spill simd=8 simd=16 simd=32 simd=64 block-ips avx2 avx2+spill)
    endif()
    foreach(mode ${modes} check)
        add_driver_test(programs/${device}/${mode} ${programs} -m ${mode})
    endforeach()
    add_driver_test(programs/${device}/build ${programs} -s build)
    foreach(suite api generated)
        add_driver_test(programs/${device}/${suite} ${programs} -s ${suite})
        set_tests_properties(programs/${device}/${suite} PROPERTIES LABELS full TIMEOUT 3600)
    endforeach()

    add_driver_test(corpus/${device} tests.drivers.corpus -d ${device})
    set_tests_properties(corpus/${device} PROPERTIES FIXTURES_REQUIRED corpus COST 100)

    add_test(NAME kernels/${device} COMMAND cruller exec -d ${device} -- $<TARGET_FILE:measure> -s8 -r0)
    set_tests_properties(kernels/${device} PROPERTIES ENVIRONMENT CRULLER_DEBUG=verify)
    add_test(NAME kernels/${device}/check
        COMMAND cruller exec -d ${device} --check -- $<TARGET_FILE:measure> -s8 -r0)
endforeach()

# One device of each other core: a quick run always, and the rest with the full suites.
foreach(device ivb hsw bdw icllp tgllp dg2 pvc bmg)
    if(device IN_LIST CRULLER_TEST_DEVICES)
        continue()
    endif()
    set(programs tests.drivers.programs -d ${device})
    set(modes plain,spill)
    if(device MATCHES "tgllp|dg2")
        string(APPEND modes ,fused)
    endif()
    add_driver_test(programs/${device}/cases ${programs} -s cases -m ${modes})
    add_driver_test(corpus/${device}/some tests.drivers.corpus -d ${device} piglit/tail-calls)
    add_driver_test(programs/${device}/all ${programs} -m ${modes},simd=16,simd=32,block-ips,calls)
    add_driver_test(corpus/${device}/all tests.drivers.corpus -d ${device})
    set_tests_properties(programs/${device}/all corpus/${device}/all PROPERTIES
        LABELS full TIMEOUT 3600)
    set_tests_properties(corpus/${device}/some corpus/${device}/all PROPERTIES
        FIXTURES_REQUIRED corpus)
endforeach()

file(GLOB command_tests CONFIGURE_DEPENDS command/test_*.py)
foreach(file ${command_tests})
    get_filename_component(module ${file} NAME_WE)
    string(REPLACE test_ "" name ${module})
    add_driver_test(command/${name} unittest tests.command.${module})
endforeach()
