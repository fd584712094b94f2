# The OpenCL API, as an application meets it: through the system's ICD loader.
pkg_check_modules(OPENCL REQUIRED IMPORTED_TARGET OpenCL)
add_custom_target(threaded_tests DEPENDS test_c_library test_pool) # and those below

set(locales ${CMAKE_CURRENT_BINARY_DIR}/locales)
file(MAKE_DIRECTORY ${locales})
add_test(NAME opencl/locale COMMAND localedef -i tr_TR -f ISO-8859-9 ${locales}/tr_TR)
set_tests_properties(opencl/locale PROPERTIES FIXTURES_SETUP locale)

# Any further arguments are for the environment.
function(add_opencl_test name program device)
    set(environment OCL_ICD_VENDORS=${CMAKE_BINARY_DIR}/icd CRULLER_DEVICES=${device}
        LOCPATH=${locales} ${ARGN})
    add_test(NAME opencl/${device}/${name} COMMAND test_opencl_${program})
    set_tests_properties(opencl/${device}/${name} PROPERTIES
        TIMEOUT 300 FIXTURES_REQUIRED locale ENVIRONMENT "${environment}")
endfunction()

file(GLOB opencl_tests CONFIGURE_DEPENDS opencl/*.c)
foreach(source ${opencl_tests})
    get_filename_component(name ${source} NAME_WE)
    add_executable(test_opencl_${name} ${source})
    target_link_libraries(test_opencl_${name} PkgConfig::OPENCL PkgConfig::CMOCKA Threads::Threads m)
    add_dependencies(test_opencl_${name} cruller_icd)
    add_dependencies(threaded_tests test_opencl_${name})
    foreach(device ${CRULLER_TEST_DEVICES})
        add_opencl_test(${name} ${name} ${device})
    endforeach()
endforeach()

add_opencl_test(guest guest cypress)
add_opencl_test(threads threads cypress)
# The checker keeps released objects, to catch their use.
add_opencl_test(threads/check threads skl CRULLER_CHECK=1 LSAN_OPTIONS=detect_leaks=0)
foreach(device ${CRULLER_TEST_DEVICES})
    # Ten thousand builds and a million launches.
    add_opencl_test(guest/long guest ${device} CRULLER_TEST_ROUNDS=10000)
    set_tests_properties(opencl/${device}/guest/long PROPERTIES LABELS full)
endforeach()
