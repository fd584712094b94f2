# The run-time benchmark. Its kernels are also C files, which hold their own host code.
pkg_check_modules(OPENCL REQUIRED IMPORTED_TARGET OpenCL)
file(GLOB_RECURSE kernels CONFIGURE_DEPENDS kernels/*.cl)
set_source_files_properties(${kernels} PROPERTIES LANGUAGE C COMPILE_OPTIONS
    "-include;${CMAKE_CURRENT_SOURCE_DIR}/harness/host.h;-Wno-conversion;-Wno-float-conversion;-Wno-sign-compare;-Wno-shadow;-Wno-unknown-pragmas")
add_executable(measure harness/measure.c harness/plan.c ${kernels})
target_link_libraries(measure PkgConfig::OPENCL m)
set_target_properties(measure PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
