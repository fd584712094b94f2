/* Builtins as programs call them: overload resolution, vector rules, and printf. */
#include <stdlib.h>

#include "base/printf_buffer.h"
#include "builtin_runner.h"

static const char *in_function(const char *statement)
{
    static char source[2048];
    snprintf(source, sizeof source,
             "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
             "int f(int i, uint u, short s, float x, double d, float4 x4, double2 d2, uchar8 b8,\n"
             "      global float *p, constant int *c, local int *l, global atomic_int *a,\n"
             "      read_only image2d_t in, write_only image2d_t out, read_write image2d_t both,\n"
             "      sampler_t sampler) { %s; return 0; }",
             statement);
    return source;
}

static void results_have_their_types(void **state)
{
    (void)state;
    static const char *const rows[][2] = {
        {"max(i, 1)", "int"},
        {"max(s, s)", "short"},
        {"max(s, 1)", NULL},
        {"max(i, u)", NULL},
        {"max(x, 0)", NULL},
        {"max(x, 0.0)", NULL},
        {"max(x4, 0)", "float4"},
        {"sqrt(i)", NULL},
        {"pow(x, 2)", "float"},
        {"fmin(x4, 1.0)", "float4"},
        {"clamp(b8, (uchar)1, (uchar)9)", "uchar8"},
        {"step(0.5f, x4)", "float4"},
        {"abs(s)", "ushort"},
        {"isnan(d)", "int"},
        {"isnan(d2)", "long2"},
        {"isless(x4, x4)", "int4"},
        {"upsample(b8, b8)", "ushort8"},
        {"vload3(0, c)", "int3"},
        {"vload_half4(0, (global half *)p)", "float4"},
        {"convert_uchar4_sat_rtp(x4)", "uchar4"},
        {"shuffle2(x4, x4, (uint2)0)", "float2"},
        {"atomic_add(l, u)", "int"},
        {"atomic_fetch_add(a, 1)", "int"},
        {"read_imageui(in, sampler, (int2)0)", "uint4"},
        {"read_imagef(both, (int2)0)", "float4"},
        {"get_image_dim(out)", "int2"},
        {"get_global_id(0)", "size_t"},
        {"to_local(l)", "local int *"},
    };
    for (size_t i = 0; i < 2 * COUNT_OF(rows); i++) {
        const char *call = rows[i / 2][0], *type = rows[i / 2][1];
        char statement[256];
        snprintf(statement, sizeof statement,
                 "%s; _Static_assert(__builtin_types_compatible_p(typeof(%s), %s), \"\")", call,
                 call, type);
        expect_log((BuiltinRun){in_function(type ? statement : call), i % 2 ? 4 : 8},
                   type ? NULL : "is ambiguous");
    }
}

static void bad_calls_are_refused(void **state)
{
    (void)state;
    static const char *const calls[] = {
        "max(x4, d2)",
        "max(x)",
        "convert_int2(x4)",
        "vstore2((int2)0, 0, c)",
        "read_imagef(out, (int2)0)",
        "read_imagef(both, sampler, (int2)0)",
        "write_imagef(in, (int2)0, x4)",
        "shuffle(x4, (int4)0)",
        "async_work_group_copy(p, p, 1, 0)",
    };
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        expect_log((BuiltinRun){in_function(calls[i]), 8}, "no matching function");
    expect_log((BuiltinRun){in_function("convert_float_sat(i)"), 8}, "convert_float_sat");
    expect_log((BuiltinRun){in_function("__udiv32(u, u)"), 8}, "__udiv32");
}

static void check_facts(Interp *interp)
{
    uint64_t line;
    run_function(interp, "first_false_line", NULL, &line);
    assert_int_equal(line, 0);
}

static void vectors_follow_the_rules(void **state)
{
    (void)state;
    with_program(
        "#define FACT(x) if (!(x)) return __LINE__;\n"
        "int first_false_line(void) {\n"
        "FACT(all(isnan((float2)(NAN, 1)) == (int2)(-1, 0)) && isnan(NAN) == 1)\n"
        "FACT(select(1, 2, 1) == 2 && all(select((int2)1, (int2)2, (int2)(1, -1)) == (int2)(1, "
        "2)))\n"
        "FACT(any((char3)(0, 1, -1)) && !any((long16)1) && !all((short3)(-1, -1, 1)))\n"
        "FACT(bitselect(-2.0f, 3.0f, -0.0f) == 2.0f)\n"
        "float3 whole, part = fract((float3)(1.5f, -0.25f, 7), &whole);\n"
        "FACT(all(whole == (float3)(1, -1, 7)) && all(part == (float3)(0.5f, 0.75f, 0)))\n"
        "uint4 mask = (uint4)(3, 8, 0, 1); mask.z += 5;\n"
        "FACT(all(shuffle2((int2)(1, 2), (int2)(3, 4), mask) == (int4)(4, 1, 2, 2)))\n"
        "FACT(all(cross((float4)(1, 2, 3, 9), (float4)(4, 5, 6, 9)) == (float4)(-3, 6, -3, 0)))\n"
        "FACT(length((float2)(0x3p100f, 0x4p100f)) == 0x5p100f)\n"
        "FACT(length((float3)(0x3p-140f, 0, 0x4p-140f)) == 0x5p-140f)\n"
        "FACT(distance((double2)(0x3p900, 0), (double2)(0, 0x4p900)) == 0x5p900)\n"
        "FACT(all(normalize((float2)(0x1p-149f, 0)) == (float2)(1, 0)))\n"
        "FACT(all(normalize((float3)(-INFINITY, 5, 0)) == (float3)(-1, 0, 0)))\n"
        "FACT(all(normalize((float4)0) == 0) && all(isnan(normalize((float2)(NAN, 1)))))\n"
        "FACT(sign(NAN) == 0 && signbit(sign(-0.0f)) && smoothstep(0.0f, 2.0f, 1.0f) == 0.5f)\n"
        "ushort4 halves[2] = {0, 0};\n"
        "vstorea_half3_rtp((float3)(1.0001f, 1e9f, -1e9f), 1, (half *)halves);\n"
        "FACT(all(halves[1] == (ushort4)(0x3c01, 0x7c00, 0xfbff, 0)))\n"
        "FACT(vload_half3(1, (half *)halves).y == 0x1.004p0f)\n"
        "return 0; }",
        check_facts);
}

static void expect_printed(Interp *interp, size_t size, int result, const char *wanted)
{
    void *buffer = calloc(size, 1);
    interp->sysvals[SYSVAL_PRINTF_BUFFER] = (uintptr_t)buffer;
    printf_buffer_reset(buffer, size);
    for (int launch = 0; launch < 2; launch++) {
        uint64_t returned;
        run_function(interp, "print", (uint64_t[]){1}, &returned);
        assert_int_equal((int32_t)returned, result);
        char *text;
        FILE *out = open_memstream(&text, &(size_t){0});
        printf_buffer_print(buffer, size, out);
        fclose(out);
        assert_string_equal(text, wanted);
        free(text);
    }
    free(buffer);
}

static void check_printf(Interp *interp)
{
    expect_printed(interp, 4096, 0,
                   "plain 100%\n"
                   "-1 ffffffff 255 -5000000000 |+0007|x  |\n"
                   "1.00,2.50,-3.00 0xfa,0xfb 1.5e+300 0.5\n"
                   "[yes] [   ab] %n 3 %d\n");
    expect_printed(interp, 48, -1, "plain 100%\n");
}

static void printf_formats_on_the_host(void **state)
{
    (void)state;
    with_program(
        "int print(int one) {\n"
        "printf(\"plain 100%%\\n\");\n"
        "printf(\"%d %x %hhu %ld |%+05d|%-3c|\\n\", (char)-1, -one, -1, -5000000000, 7, 'x');\n"
        "printf(\"%.2v3hlf %#v2hhx %g %g\\n\", (float3)(1, 2.5f, -3), (uchar2)(250, 251),\n"
        "       1.5e300, 0.5f);\n"
        "return printf(\"[%s] [%5.2s] %n %d %d\\n\", one ? \"yes\" : \"no\", \"abc\", 2, 3); }",
        check_printf);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(results_have_their_types), cmocka_unit_test(bad_calls_are_refused),
        cmocka_unit_test(vectors_follow_the_rules), cmocka_unit_test(printf_formats_on_the_host)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
