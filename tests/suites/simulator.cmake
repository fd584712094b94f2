# The simulator, on binaries from Intel's compiler.
pkg_check_modules(OPENCL REQUIRED IMPORTED_TARGET OpenCL)
add_library(igc_preload MODULE igc/preload.c)
target_link_libraries(igc_preload PkgConfig::OPENCL ${CMAKE_DL_LIBS})
set_target_properties(igc_preload PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_driver_test(igc/skl tests.drivers.programs -d skl -m igc)
