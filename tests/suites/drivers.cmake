# The suites that Python drives. Debian's own Python comes first, as the package list installs it.
find_program(PYTHON python3 HINTS /usr/bin REQUIRED)
set(CRULLER_TEST_DEVICES skl CACHE STRING "The devices of every suite, as a list")

function(add_driver_test name)
    add_test(NAME ${name} COMMAND ${PYTHON} -B -m ${ARGN} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT CRULLER_BUILD=${CMAKE_BINARY_DIR})
endfunction()

add_driver_test(corpus/fetch scripts.corpus piglit)
set_tests_properties(corpus/fetch PROPERTIES FIXTURES_SETUP corpus)

foreach(device ${CRULLER_TEST_DEVICES})
    set(programs tests.drivers.programs -d ${device})
    foreach(mode plain spill simd=8 simd=16 simd=32 block-ips calls)
        add_driver_test(programs/${device}/${mode} ${programs} -m ${mode})
    endforeach()
    add_driver_test(programs/${device}/build ${programs} -s build)
    foreach(suite api generated)
        add_driver_test(programs/${device}/${suite} ${programs} -s ${suite})
        set_tests_properties(programs/${device}/${suite} PROPERTIES LABELS full TIMEOUT 3600)
    endforeach()

    add_driver_test(corpus/${device} tests.drivers.corpus -d ${device})
    set_tests_properties(corpus/${device} PROPERTIES FIXTURES_REQUIRED corpus COST 100)
endforeach()

file(GLOB command_tests CONFIGURE_DEPENDS command/test_*.py)
foreach(file ${command_tests})
    get_filename_component(module ${file} NAME_WE)
    string(REPLACE test_ "" name ${module})
    add_driver_test(command/${name} unittest tests.command.${module})
endforeach()
