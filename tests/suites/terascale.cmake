# The TeraScale chips: cypress always, the others' own cases always, and the rest with the full
# suites. The file name puts this after drivers.cmake and random.cmake.
add_executable(r600_roundtrip tools/r600_roundtrip.c)
target_link_libraries(r600_roundtrip cruller_core)

set(chips r600,r630,rs880,rv670,rv710,rv730,rv770,cedar,redwood,juniper,cypress,sumo,caicos,turks)
string(APPEND chips ,barts,cayman)
set(programs tests.drivers.programs)
set(corpus darktable/ silx/ pyfai/ piglit/ m00000_a3-optimized)

add_driver_test(programs/cypress/plain ${programs} -d cypress)
add_driver_test(programs/terascale/cases
    ${programs} -d r600,rv770,cedar,cayman -s cases -m plain,spill)
add_driver_test(programs/terascale/flow ${programs} -d ${chips} -m plain,block-ips nested-loops)
add_driver_test(llvm/cypress ${programs} -d cypress -m llvm local-memory for-loop stack-objects
    scalar-arithmetic-int program-scope-arrays)
add_driver_test(llvm-binaries/terascale
    tests.drivers.llvm_binaries -d r600,rv670,rv710,rv770,cedar,cypress,cayman execute/local-memory)
add_driver_test(corpus/cypress tests.drivers.corpus -d cypress ${corpus})
add_driver_test(darktable/terascale tests.drivers.darktable -d cypress,cayman)
set_tests_properties(corpus/cypress darktable/terascale PROPERTIES FIXTURES_REQUIRED corpus)
set(random random_kernels -d rv770,cedar,cypress,cayman -m plain,spill,O0,block-ips -s)
add_test(NAME random/terascale/quick COMMAND ${random} -n 100)

add_test(NAME random/terascale/long COMMAND ${random} -f 100 -n 5000)
set(long_tests random/terascale/long)
foreach(chip r600 rv770 cedar cypress cayman)
    add_driver_test(programs/${chip}/all ${programs} -d ${chip} -m plain,spill,block-ips)
    list(APPEND long_tests programs/${chip}/all)
endforeach()
foreach(chip cedar cypress cayman)
    add_driver_test(programs/${chip}/generated ${programs} -d ${chip} -s generated)
    add_driver_test(llvm/${chip}/all ${programs} -d ${chip} -m llvm)
    add_driver_test(llvm-binaries/${chip}/all tests.drivers.llvm_binaries -d ${chip} execute/ builtin/)
    add_driver_test(corpus/${chip}/all tests.drivers.corpus -d ${chip} ${corpus})
    add_test(NAME kernels/${chip} COMMAND cruller exec -d ${chip} -- $<TARGET_FILE:measure> -s8 -r0)
    set_tests_properties(corpus/${chip}/all PROPERTIES FIXTURES_REQUIRED corpus)
    list(APPEND long_tests programs/${chip}/generated llvm/${chip}/all llvm-binaries/${chip}/all
        corpus/${chip}/all kernels/${chip})
endforeach()
set_tests_properties(${long_tests} PROPERTIES LABELS full TIMEOUT 3600)
