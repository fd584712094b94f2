/* Comparisons, classification and selection. */
#include "builtins/library.h"

#define COMPARISONS(T, U, bits)                                           \
    RELATIONAL int isequal(T x, T y) { return x == y; }                   \
    RELATIONAL int isnotequal(T x, T y) { return x != y; }                \
    RELATIONAL int isgreater(T x, T y) { return x > y; }                  \
    RELATIONAL int isgreaterequal(T x, T y) { return x >= y; }            \
    RELATIONAL int isless(T x, T y) { return x < y; }                     \
    RELATIONAL int islessequal(T x, T y) { return x <= y; }               \
    RELATIONAL int islessgreater(T x, T y) { return (x < y) | (x > y); }  \
    RELATIONAL int isordered(T x, T y) { return (x == x) & (y == y); }    \
    RELATIONAL int isunordered(T x, T y) { return (x != x) | (y != y); }  \
    RELATIONAL int isnan(T x) { return x != x; }                          \
    RELATIONAL int isinf(T x) { return __ir_fabs(x) == (T)INFINITY; }     \
    RELATIONAL int isfinite(T x) { return __ir_fabs(x) < (T)INFINITY; }   \
    RELATIONAL int isnormal(T x)                                          \
    {                                                                     \
        T least = bits == 16 ? HALF_MIN : bits == 32 ? FLT_MIN : DBL_MIN; \
        return (__ir_fabs(x) >= least) & (__ir_fabs(x) < (T)INFINITY);    \
    }                                                                     \
    RELATIONAL int signbit(T x) { return SIGN_IS_SET(AS(U, x)); }

#define SIGN_IS_SET(x) __ir_slt(x, 0)
EACH_FLOAT(COMPARISONS)

/* A scalar condition is true if it is not 0, and a vector's component if its top bit is set. */
#define SELECT_BY(T, Condition)                                   \
    BUILTIN T select(T x, T y, Condition c) { return c ? y : x; } \
    EXPORT(RULE_ONLY_VECTORS) T select(T x, T y, Condition c) { return SIGN_IS_SET(c) ? y : x; }

#define SIGNED_8 char
#define SIGNED_16 short
#define SIGNED_32 int
#define SIGNED_64 long

#define SELECTIONS(T, U, bits)                                   \
    SELECT_BY(T, U)                                              \
    SELECT_BY(T, SIGNED_##bits)                                  \
    ELEMENTWISE T bitselect(T x, T y, T mask)                    \
    {                                                            \
        U differing = AS(U, x) ^ AS(U, y);                       \
        return AS(T, (U)(AS(U, x) ^ (differing & AS(U, mask)))); \
    }
EACH_SCALAR(SELECTIONS)

#define FOLD(x, op) x
#define FOLD2(x, op) (x.s0 op x.s1)
#define FOLD3(x, op) (x.s0 op x.s1 op x.s2)
#define FOLD4(x, op) FOLD2((x.lo op x.hi), op)
#define FOLD8(x, op) FOLD4((x.lo op x.hi), op)
#define FOLD16(x, op) FOLD8((x.lo op x.hi), op)

#define ANY_AND_ALL(T, n)                                 \
    BUILTIN int any(T##n x) { return FOLD##n(x, |) < 0; } \
    BUILTIN int all(T##n x) { return FOLD##n(x, &) < 0; }
#define REDUCTIONS(T, U, bits) EACH_WIDTH(ANY_AND_ALL, T)
EACH_SIGNED(REDUCTIONS)
