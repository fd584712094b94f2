pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
include_directories(.)

add_library(test_support STATIC support/interp.c support/ir_parser.c)
target_link_libraries(test_support cruller_core)

# Each file in unit/ is one cmocka program.
file(GLOB unit_tests CONFIGURE_DEPENDS unit/*.c)
foreach(source ${unit_tests})
    get_filename_component(name ${source} NAME_WE)
    add_executable(test_${name} ${source})
    target_link_libraries(test_${name} test_support PkgConfig::CMOCKA)
    add_test(NAME unit/${name} COMMAND test_${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
endforeach()

# Each file in suites/ adds one suite. Tests labelled "full" run only in `make test-full`.
file(GLOB suites CONFIGURE_DEPENDS suites/*.cmake)
foreach(suite ${suites})
    include(${suite})
endforeach()
