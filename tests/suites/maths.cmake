# The maths functions' errors against MPFR.
pkg_check_modules(MPFR REQUIRED IMPORTED_TARGET mpfr)
add_executable(test_accuracy maths/accuracy.c maths/call.c maths/functions.c)
target_link_libraries(test_accuracy test_support PkgConfig::MPFR)
add_test(NAME maths/quick COMMAND test_accuracy 1000)
add_test(NAME maths/dense COMMAND test_accuracy 50000)
set_tests_properties(maths/dense PROPERTIES LABELS full TIMEOUT 3600)
