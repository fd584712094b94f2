# Programs that other compilers build: Intel's binaries test the simulator, and clang's SPIR-V the
# front end for that.
pkg_check_modules(OPENCL REQUIRED IMPORTED_TARGET OpenCL)
add_library(outside_preload MODULE outside/preload.c)
target_link_libraries(outside_preload PkgConfig::OPENCL ${CMAKE_DL_LIBS})
set_target_properties(outside_preload PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_driver_test(igc/skl/cases tests.drivers.programs -d skl -m igc -s cases)
foreach(device skl bdw icllp tgllp dg2 pvc)
    add_full_driver_test(igc/${device} tests.drivers.programs -d ${device} -m igc)
endforeach()
foreach(mode spirv-O0 spirv-O2)
    foreach(device ${CRULLER_TEST_DEVICES})
        set(programs tests.drivers.programs -d ${device} -m ${mode})
        add_driver_test(${mode}/${device} ${programs} -s cases)
        add_full_driver_test(${mode}/${device}/piglit ${programs} -s execute)
    endforeach()
endforeach()
