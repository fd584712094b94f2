# The x86-64 encoder and printer against Zydis.
find_library(ZYDIS Zydis REQUIRED)
add_executable(test_zydis x86/zydis.c)
target_link_libraries(test_zydis cruller_core PkgConfig::CMOCKA ${ZYDIS})
add_test(NAME x86/zydis COMMAND test_zydis)
