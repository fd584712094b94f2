# The OpenCL driver, and the file by which an ICD loader finds it: OCL_ICD_VENDORS=build/icd.
cruller_sources(icd_sources icd)
set(icd_exports ${PROJECT_SOURCE_DIR}/src/icd/exports.map)
add_library(cruller_icd SHARED ${icd_sources})
target_link_libraries(cruller_icd PRIVATE cruller_core)
# The worker threads outlive dlclose, so the library stays mapped.
target_link_options(cruller_icd PRIVATE LINKER:--version-script=${icd_exports} LINKER:-z,nodelete)
set_target_properties(cruller_icd PROPERTIES OUTPUT_NAME cruller-icd
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/icd LINK_DEPENDS ${icd_exports})
file(GENERATE OUTPUT ${CMAKE_BINARY_DIR}/icd/cruller.icd CONTENT "$<TARGET_FILE:cruller_icd>\n")
