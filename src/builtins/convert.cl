/* Explicit conversions. convert_int4_sat_rte(x) is __convert_int(x, true, ROUND_RTE) on each
 * component, so there is one function for each pair of types, and its modes fold away. */
#include "builtins/library.h"

#define CONVERSION(To, From) \
    BROADCAST(ARG(1) | ARG(2)) To __convert_##To(From x, int saturate, int rounding)

/* The first float above an integer type's range. */
#define LIMIT_OF(T, Float) ((Float)(MAX_OF(T) / 2 + 1) * 2)

#define INTEGER_FROM_INTEGER(To, From)                           \
    CONVERSION(To, From)                                         \
    {                                                            \
        if (saturate && (long)MIN_OF(To) > (long)MIN_OF(From))   \
            x = max(x, (From)MIN_OF(To));                        \
        if (saturate && (ulong)MAX_OF(To) < (ulong)MAX_OF(From)) \
            x = min(x, (From)MAX_OF(To));                        \
        return x;                                                \
    }

#define INTEGER_FROM_FLOAT(To, From)                                    \
    CONVERSION(To, From)                                                \
    {                                                                   \
        if (rounding != ROUND_RTZ)                                      \
            x = rounding == ROUND_RTE   ? __ir_frint(x)                 \
                : rounding == ROUND_RTP ? __ir_fceil(x)                 \
                                        : __ir_ffloor(x);               \
        if (!saturate)                                                  \
            return x;                                                   \
        if (__ir_query(QUERY_F2I_SATURATES))                            \
            return sizeof(To) < 4 ? convert_##To##_sat((int)x) : (To)x; \
        if (IS_SIGNED(To))                                              \
            x = x == x ? x : 0;                                         \
        x = __ir_fmax(x, MIN_OF(To));                                   \
        if (sizeof(To) < sizeof(From))                                  \
            return __ir_fmin(x, MAX_OF(To));                            \
        return x >= LIMIT_OF(To, From) ? MAX_OF(To) : (To)x;            \
    }

#define FROM_EACH_INTEGER(X, To)                        \
    X(To, char) X(To, uchar) X(To, short) X(To, ushort) \
    X(To, int) X(To, uint) X(To, long) X(To, ulong)

#define TO_INTEGER(To, U, bits)                 \
    FROM_EACH_INTEGER(INTEGER_FROM_INTEGER, To) \
    INTEGER_FROM_FLOAT(To, float)               \
    INTEGER_FROM_FLOAT(To, double)              \
    CONVERSION(To, half) { return __convert_##To((float)x, saturate, rounding); }
EACH_INTEGER(TO_INTEGER)

/* Turns the nearest float into the one that a directed rounding wants, given on which side of the
 * exact value it lies. Neighbouring floats have neighbouring encodings. */
#define REDIRECT(T, U, bits)                                                   \
    HELPER T redirect(T nearest, bool is_above, bool is_below, int rounding)   \
    {                                                                          \
        U encoding = AS(U, nearest);                                           \
        bool is_negative = __ir_slt(encoding, 0);                              \
        if (rounding == ROUND_RTZ)                                             \
            return AS(T, (U)(encoding - (is_negative ? is_below : is_above))); \
        U up = is_negative ? -1 : 1;                                           \
        if (rounding == ROUND_RTP)                                             \
            return AS(T, (U)(is_below ? encoding + up : encoding));            \
        return AS(T, (U)(is_above ? encoding - up : encoding));                \
    }
EACH_FLOAT(REDIRECT)

#define FLOAT_FROM_INTEGER(To, From)                                                         \
    CONVERSION(To, From)                                                                     \
    {                                                                                        \
        To nearest = x;                                                                      \
        if (sizeof(From) < sizeof(To) || rounding == ROUND_RTE)                              \
            return nearest;                                                                  \
        bool is_beyond = nearest >= LIMIT_OF(From, To);                                      \
        From back = nearest;                                                                 \
        return redirect(nearest, is_beyond | (back > x), !is_beyond & (back < x), rounding); \
    }
FROM_EACH_INTEGER(FLOAT_FROM_INTEGER, float)
FROM_EACH_INTEGER(FLOAT_FROM_INTEGER, double)

/* Rounding twice is harmless: an integer that a float cannot hold overflows a half. */
#define HALF_FROM_INTEGER(To, From) \
    CONVERSION(To, From) { return __convert_half((float)x, false, rounding); }
FROM_EACH_INTEGER(HALF_FROM_INTEGER, half)

#define FLOAT_FROM_FLOAT(To, From)                                                \
    CONVERSION(To, From)                                                          \
    {                                                                             \
        To nearest = x;                                                           \
        if (sizeof(From) <= sizeof(To) || rounding == ROUND_RTE)                  \
            return nearest;                                                       \
        return redirect(nearest, (From)nearest > x, (From)nearest < x, rounding); \
    }
#define TO_FLOAT(To, U, bits) \
    FLOAT_FROM_FLOAT(To, half) FLOAT_FROM_FLOAT(To, float) FLOAT_FROM_FLOAT(To, double)
EACH_FLOAT(TO_FLOAT)
