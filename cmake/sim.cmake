# The simulator's loops over lanes are written for the C compiler to vectorise.
set(lane_flags -fwrapv -fno-math-errno -fno-trapping-math)
set_source_files_properties(src/sim/gen/lanes.c src/sim/r600/alu.c
    PROPERTIES COMPILE_OPTIONS "${lane_flags}")
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    list(APPEND lane_flags -mavx2 -mfma -mbmi2 -mtune=skylake)
endif()
set_source_files_properties(src/sim/gen/lanes_avx2.c PROPERTIES COMPILE_OPTIONS "${lane_flags}")
