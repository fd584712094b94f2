# Applications from Debian's packages, which only `make test-full` installs.
function(add_client_test name)
    add_driver_test(clients/${name} ${ARGN})
    set_tests_properties(clients/${name} PROPERTIES
        LABELS full TIMEOUT 3600 SKIP_REGULAR_EXPRESSION "OK \\(skipped=")
endfunction()

if(cpu IN_LIST CRULLER_TEST_DEVICES)
    foreach(class Clinfo Clpeak Clblast Hashcat Darktable Ffmpeg Opencv Pyopencl)
        string(TOLOWER ${class} name)
        add_client_test(${name} unittest -v tests.clients.test_clients.${class})
    endforeach()
    add_client_test(piglit tests.clients.piglit cpu)
endif()
