# The OpenCL API, as an application meets it: through the system's ICD loader.
pkg_check_modules(OPENCL REQUIRED IMPORTED_TARGET OpenCL)
file(GLOB opencl_tests CONFIGURE_DEPENDS opencl/*.c)
foreach(source ${opencl_tests})
    get_filename_component(name ${source} NAME_WE)
    add_executable(test_opencl_${name} ${source})
    target_link_libraries(test_opencl_${name} PkgConfig::OPENCL PkgConfig::CMOCKA Threads::Threads m)
    add_dependencies(test_opencl_${name} cruller_icd)
    foreach(device ${CRULLER_TEST_DEVICES})
        add_test(NAME opencl/${device}/${name} COMMAND test_opencl_${name})
        set_tests_properties(opencl/${device}/${name} PROPERTIES TIMEOUT 120
            ENVIRONMENT "OCL_ICD_VENDORS=${CMAKE_BINARY_DIR}/icd;CRULLER_DEVICES=${device}")
    endforeach()
endforeach()
