# IGC's binaries, through Cruller's reader, decoder, rule checker, encoder and printer. The file
# name puts this after drivers.cmake, which defines add_driver_test.
add_executable(gen_roundtrip tools/gen_roundtrip.c)
target_link_libraries(gen_roundtrip cruller_core)

foreach(device bdw skl icllp tgllp dg2 pvc)
    set(driver tests.drivers.igc_binaries -d ${device})
    add_driver_test(igc-binaries/${device} ${driver} convert-modes switch-fallthrough atomics)
    add_full_driver_test(igc-binaries/${device}/all ${driver} -s cases,execute,corpus)
    set_tests_properties(igc-binaries/${device}/all PROPERTIES FIXTURES_REQUIRED corpus)
endforeach()
