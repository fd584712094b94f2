# The cruller command.
include(CheckCSourceRuns)
pkg_check_modules(COMMAND_LIBS REQUIRED jansson libpng libelf yaml-0.1)

cruller_sources(cli_sources cli)
add_executable(cruller ${cli_sources})
target_include_directories(cruller SYSTEM PRIVATE ${COMMAND_LIBS_INCLUDE_DIRS})
target_link_libraries(cruller cruller_core)
file(RELATIVE_PATH installed_libs ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_property(SOURCE src/cli/exec.c PROPERTY COMPILE_DEFINITIONS
    CRULLER_ICD_NAME="libcruller-icd.so" CRULLER_BUILT_LIBS="../icd"
    CRULLER_INSTALLED_LIBS="${installed_libs}")
file(GLOB page_parts CONFIGURE_DEPENDS src/cli/report/*.html src/cli/report/*.css src/cli/report/*.js)
set_source_files_properties(src/cli/report/page.c PROPERTIES OBJECT_DEPENDS "${page_parts}"
    COMPILE_DEFINITIONS CRULLER_PAGE_FOLDER="${PROJECT_SOURCE_DIR}/src/cli/report")

# Loading shared libraries takes longer than compiling a small program, so the command is static
# wherever the system has the archives.
set(CMAKE_REQUIRED_LINK_OPTIONS -static)
set(CMAKE_REQUIRED_LIBRARIES ${COMMAND_LIBS_STATIC_LDFLAGS})
check_c_source_runs("int main(void) { return 0; }" CRULLER_CAN_LINK_STATIC)
unset(CMAKE_REQUIRED_LINK_OPTIONS)
unset(CMAKE_REQUIRED_LIBRARIES)
option(CRULLER_STATIC "Link the command statically" ${CRULLER_CAN_LINK_STATIC})
if(CRULLER_STATIC AND NOT CRULLER_SANITIZE)
    target_link_libraries(cruller -static ${COMMAND_LIBS_STATIC_LDFLAGS})
else()
    target_link_libraries(cruller ${COMMAND_LIBS_LDFLAGS})
endif()
