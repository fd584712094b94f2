/* The same handlers, which the build compiles for AVX2 on x86-64. */
#define LANES_HANDLER lanes_handler_avx2
#include "sim/gen/lanes.c"
