# The C library, through its shared object alone.
add_executable(test_c_library library/api.c)
target_link_libraries(test_c_library cruller_library PkgConfig::CMOCKA Threads::Threads)
add_test(NAME library COMMAND test_c_library)
