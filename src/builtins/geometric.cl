/* Geometric functions. Half goes through float, whose range needs no care. */
#include "builtins/library.h"

#define PRODUCTS(T, U, bits)                                                           \
    BUILTIN T dot(T p, T q) { return p * q; }                                          \
    BUILTIN T dot(T##2 p, T##2 q) { return __ir_fmad(p.y, q.y, p.x * q.x); }           \
    BUILTIN T dot(T##3 p, T##3 q) { return __ir_fmad(p.z, q.z, dot(p.xy, q.xy)); }     \
    BUILTIN T dot(T##4 p, T##4 q) { return __ir_fmad(p.w, q.w, dot(p.xyz, q.xyz)); }   \
    BUILTIN T##3 cross(T##3 p, T##3 q) { return mad(p.yzx, q.zxy, -(p.zxy * q.yzx)); } \
    BUILTIN T##4 cross(T##4 p, T##4 q) { return (T##4)(cross(p.xyz, q.xyz), (T)0); }   \
    BUILTIN T length(T p) { return __ir_fabs(p); }                                     \
    BUILTIN T distance(T p, T q) { return __ir_fabs((T)(p - q)); }                     \
    BUILTIN T normalize(T p) { return p > 0 ? (T)1 : p < 0 ? (T)-1 : p; }
EACH_FLOAT(PRODUCTS)

/* A sum of squares that overflowed, or lost terms to underflow, is made again from a vector scaled
 * by a power of two. */
#define RESCALING(T, tiny, up, down)                                                     \
    HELPER bool is_out_of_range(T square)                                                \
    {                                                                                    \
        return !__ir_query(QUERY_UNSAFE_MATH) && (square < tiny) | (square == INFINITY); \
    }                                                                                    \
    HELPER T scale_for(T square) { return square < tiny ? up : down; }                   \
    HELPER T unscale_for(T square) { return square < tiny ? 1 / up : 1 / down; }
RESCALING(float, 0x1p-100f, 0x1p100f, 0x1p-66f)
RESCALING(double, 0x1p-900, 0x1p600, 0x1p-514)

#define LENGTHS(T, n)                                            \
    BUILTIN T length(T##n p)                                     \
    {                                                            \
        T square = dot(p, p), unscale = 1;                       \
        if (is_out_of_range(square)) {                           \
            unscale = unscale_for(square);                       \
            p *= scale_for(square);                              \
            square = dot(p, p);                                  \
        }                                                        \
        return sqrt(square) * unscale;                           \
    }                                                            \
    BUILTIN T distance(T##n p, T##n q) { return length(p - q); } \
    BUILTIN T##n normalize(T##n p)                               \
    {                                                            \
        T square = dot(p, p);                                    \
        if (is_out_of_range(square)) {                           \
            p *= scale_for(square);                              \
            square = dot(p, p);                                  \
            if (square == INFINITY) {                            \
                p = isinf(p) ? clamp(p, (T)-1, (T)1) : p * 0;    \
                square = dot(p, p);                              \
            }                                                    \
        }                                                        \
        return p * rsqrt(square == 0 ? (T)1 : square);           \
    }

#define HALF_LENGTHS(n)                                                         \
    BUILTIN half length(half##n p) { return fast_length(convert_float##n(p)); } \
    BUILTIN half distance(half##n p, half##n q)                                 \
    {                                                                           \
        return fast_distance(convert_float##n(p), convert_float##n(q));         \
    }                                                                           \
    BUILTIN half##n normalize(half##n p) { return convert_half##n(normalize(convert_float##n(p))); }

#define FAST_LENGTHS(n)                                                                \
    BUILTIN float fast_length(float##n p) { return half_sqrt(dot(p, p)); }             \
    BUILTIN float fast_distance(float##n p, float##n q) { return fast_length(p - q); } \
    BUILTIN float##n fast_normalize(float##n p)                                        \
    {                                                                                  \
        float square = dot(p, p);                                                      \
        return p * half_rsqrt(square == 0 ? 1.0f : square);                            \
    }

#define OF_WIDTH(n) LENGTHS(float, n) LENGTHS(double, n) HALF_LENGTHS(n) FAST_LENGTHS(n)
OF_WIDTH(2)
OF_WIDTH(3)
OF_WIDTH(4)
FAST_LENGTHS()
