# Installation and the Debian package. Installed files find each other by relative paths, so any
# prefix will do.
include(CMakePackageConfigHelpers)
add_custom_target(products DEPENDS cruller cruller_icd cruller_library)

install(TARGETS cruller cruller_icd LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
install(TARGETS cruller_library EXPORT Cruller INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES include/cruller.h TYPE INCLUDE)
install(FILES packaging/cruller.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES packaging/cruller.bash RENAME cruller
    DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
set(documents ${CMAKE_INSTALL_DATADIR}/doc/cruller)
install(FILES README.md CHANGELOG.md LICENSE DESTINATION ${documents})
install(DIRECTORY docs examples DESTINATION ${documents})

set(cmake_package ${CMAKE_INSTALL_LIBDIR}/cmake/Cruller)
install(EXPORT Cruller NAMESPACE Cruller:: FILE CrullerConfig.cmake DESTINATION ${cmake_package})
write_basic_package_version_file(CrullerConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${CMAKE_BINARY_DIR}/CrullerConfigVersion.cmake DESTINATION ${cmake_package})

file(RELATIVE_PATH headers_from_libs ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(packaging/cruller.pc.in cruller.pc @ONLY)
install(FILES ${CMAKE_BINARY_DIR}/cruller.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# The loader reads /etc/OpenCL/vendors, so only an installation in /usr registers the driver. Any
# other has a folder that OCL_ICD_VENDORS can name.
install(CODE "set(driver \"${CMAKE_INSTALL_LIBDIR}/$<TARGET_FILE_NAME:cruller_icd>\")")
install(CODE [[
    get_filename_component(prefix "${CMAKE_INSTALL_PREFIX}" ABSOLUTE)
    get_filename_component(driver "${driver}" ABSOLUTE BASE_DIR "${prefix}")
    string(REGEX REPLACE "^/usr$" "" root "${prefix}")
    file(WRITE "$ENV{DESTDIR}${root}/etc/OpenCL/vendors/cruller.icd" "${driver}\n")
    list(APPEND CMAKE_INSTALL_MANIFEST_FILES "${root}/etc/OpenCL/vendors/cruller.icd")
]])

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME cruller)
set(CPACK_PACKAGE_CONTACT "The Cruller authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "small, fast OpenCL compiler and driver")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Compiles OpenCL C and SPIR-V without LLVM, and runs them on the CPU or on GPU simulators.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "ocl-icd-libopencl1 | libopencl1")
set(CPACK_DEBIAN_PACKAGE_PROVIDES opencl-icd)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_SET_DESTDIR ON)
set(CPACK_INSTALL_PREFIX /usr)
include(CPack)
