# libcruller holds the compiler and the runtime. Only what is marked CRULLER_API is visible, and as
# the worker threads outlive dlclose, it stays mapped.
add_library(cruller_library SHARED src/compiler/api.c)
target_link_libraries(cruller_library PRIVATE cruller_core)
target_link_options(cruller_library PRIVATE
    LINKER:-u,cruller_opencl_function LINKER:-z,nodelete)
set_target_properties(cruller_library PROPERTIES OUTPUT_NAME cruller EXPORT_NAME cruller
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/lib)

# The OpenCL driver, and the file by which an ICD loader finds it: OCL_ICD_VENDORS=build/icd.
add_library(cruller_icd SHARED src/icd/entry.c)
target_link_libraries(cruller_icd PRIVATE cruller_library)
set_target_properties(cruller_icd PROPERTIES OUTPUT_NAME cruller-icd INSTALL_RPATH $ORIGIN
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/icd)
file(GENERATE OUTPUT ${CMAKE_BINARY_DIR}/icd/cruller.icd CONTENT "$<TARGET_FILE:cruller_icd>\n")
