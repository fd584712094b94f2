/* The specification's "common functions" on floats. */
#include "builtins/library.h"

#define COMMON(T, U, bits)                                                                    \
    BROADCAST(ARG(1)) T min(T x, T y) { return __ir_fmin(x, y); }                             \
    BROADCAST(ARG(1)) T max(T x, T y) { return __ir_fmax(x, y); }                             \
    BROADCAST(ARG(1) | ARG(2)) T clamp(T x, T low, T high) { return min(max(x, low), high); } \
    ELEMENTWISE T degrees(T radians) { return radians * (T)(180 / M_PI); }                    \
    ELEMENTWISE T radians(T degrees) { return degrees * (T)(M_PI / 180); }                    \
    BROADCAST(ARG(2)) T mix(T x, T y, T a) { return __ir_fmad((T)(y - x), a, x); }            \
    BROADCAST(ARG(0)) T step(T edge, T x) { return x < edge ? (T)0 : (T)1; }                  \
    BROADCAST(ARG(0) | ARG(1)) T smoothstep(T edge0, T edge1, T x)                            \
    {                                                                                         \
        T t = clamp((T)((x - edge0) / (edge1 - edge0)), (T)0, (T)1);                          \
        return t * t * __ir_fmad(t, -2, 3);                                                   \
    }                                                                                         \
    ELEMENTWISE T sign(T x) { return x > 0 ? (T)1 : x < 0 ? (T)-1 : x == 0 ? x : (T)0; }
EACH_FLOAT(COMMON)
