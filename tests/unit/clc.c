/* The front end: preprocessed text, diagnostics, limits and what it tells of kernels. */
#include <stdio.h>

#include "support/in_job.h"

#include "clc/clc.h"
#include "ir/library.h"
#include "ir/verify.h"

typedef struct Run {
    const char *source, *options;
    bool preprocesses;
    Job job;
    Buffer text;
    IrModule *module;
} Run;

static const char header[] = "#pragma once\nint from_header = BAD;\n";

static void compile(Job *job, void *context)
{
    Run *run = context;
    BuildOptions options = {0};
    options_parse(job, &options, run->options ? run->options : "");
    TargetDesc target = {8, 0, "cl_khr_fp64", "__opencl_c_images", .has_images = true};
    SourceText headers[] = {{"dir/once.h", header, strlen(header)},
                            {"self.h", "#include \"self.h\"", strlen("#include \"self.h\"")}};
    ClcInput input = {{"a.cl", run->source, strlen(run->source)},
                      headers,
                      COUNT_OF(headers),
                      &options,
                      &target,
                      &builtin_library};
    run->text.arena = &job->arena;
    if (run->preprocesses) {
        clc_preprocess(job, &input, &run->text);
        return;
    }
    run->module = clc_compile(job, &input);
    VEC_EACH (fn, run->module->funcs)
        ir_verify(run->module, *fn);
}

static Status start(Run *run)
{
    job_init(&run->job);
    return job_run(&run->job, compile, run);
}

/* The log must hold `message`, or be empty if that is NULL. */
static void expect_message(const char *source, const char *options, const char *message)
{
    Run run = {source, options};
    Status status = start(&run);
    const char *log = buffer_text(&run.job.log);
    Status expected = message && !strstr(message, "warning") ? STATUS_BAD_INPUT : STATUS_OK;
    if (status != expected || (message ? !strstr(log, message) : *log))
        fail_msg("%.400s\ngave: %.2000s", source, log);
    job_free(&run.job);
}

/* Drops the line markers, and leaves one space between words. */
static void squeeze(char *text)
{
    char *to = text;
    bool wants_space = false;
    for (const char *at = text; *at; at++) {
        if ((at == text || at[-1] == '\n') && starts_with(at, "# "))
            at = strchr(at, '\n');
        if (*at != ' ' && *at != '\n' && wants_space && to > text)
            *to++ = ' ';
        if (!(wants_space = *at == ' ' || *at == '\n'))
            *to++ = *at;
    }
    *to = 0;
}

static void macros_expand(void **state)
{
    (void)state;
    static const char *const rows[][2] = {
        {"#define x 3\n#define f(a) f(x * (a))\n#undef x\n#define x 2\n#define g f\n#define z "
         "z[0]\n"
         "#define t(a) a\nf(f(z)) % t(t(g)(0) + t)(1)",
         "f(2 * (f(2 * (z[0])))) % f(2 * (0)) + t(1)"},
        {"#define f(a) a*g\n#define g(a) f(a)\nf(2)(9)", "2*9*g"},
        {"#define s(x) #x\n#define e(x) s(x)\n#define N 4\ns( a  \"b\\n\" 'c' ) s(N) e(N/x.h) s()",
         "\"a \\\"b\\\\n\\\" 'c'\" \"N\" \"4/x.h\" \"\""},
        {"#define j(a, b, c) a ## b ## c\nj(1,2,3) j(,4,5) j(6,,7) j(,,) j(<,<,=)",
         "123 45 67 <<="},
        {"#define h # ## #\n#define s(a) #a\n#define e(a) s(a)\ne(x h y)", "\"x ## y\""},
        {"#define p(f, ...) q(f, ## __VA_ARGS__)\n#define n(r...) [r]\np(1) p(1, 2, 3) n(4, 5)",
         "q(1) q(1, 2, 3) [4, 5]"},
        {"#define E\n#define o(a, ...) a __VA_OPT__(+ a ## 1) #__VA_OPT__(a)\no(x) o(x, E) o(x, 1)",
         "x \"\" x \"\" x + x1 \"x\""},
        {"#define m -\n#define i(x) x\n-m i(a)i(b) i(1)i(.)", "- - a b 1 ."},
        {"#define f(x) [x]\nf\n(\n#ifdef f\n1\n#else\n2\n#endif\n) f;", "[1] f;"},
        {"\xef\xbb\xbf#def\\\r\nine A 1 /* \xff\n */ + 2 // x \\\n y\r\nA +\\\n= \"a\\\nb\"",
         "1 + 2 += \"ab\""},
        {"#if 0\ndon't /* \n/*\n#else\n*/\n\"/*\"\n#if 1\n#else\n#endif\n /**/ # elif "
         "1\nyes\n#elif 1/0\n#endif",
         "yes"},
        {"#if -1 > 0u && (2 || 1/0) && 'a' == 97 && (1 ? -1 : 0u) > 0 && !unknown && 7 % -4 == "
         "3\ny\n#endif",
         "y"},
        {"#if defined cl_khr_fp64 && !defined(cl_khr_fp16) && "
         "__IMAGE_SUPPORT__\n__OPENCL_C_VERSION__\n#endif",
         "120"},
        {"#define H <dir/once.h>\n#if __has_include(H) && !__has_include(\"no.h\")\n#include "
         "H\n#include H\n#endif",
         "int from_header = BAD;"},
        {"__has_attribute(packed) __has_builtin(__builtin_expect) __has_attribute(no) __COUNTER__ "
         "__COUNTER__",
         "1 1 0 0 1"},
        {"__LINE__\n#line 40 \"b.cl\"\n__LINE__ __FILE__", "1 40 \"b.cl\""},
        {"#define N 4\n#define U(n) _Pragma(\"unroll N\") for\nU(1)\n#pragma other N",
         "#pragma unroll 4 for #pragma other N"},
        {"#define A 1\n#pragma push_macro(\"A\")\n#undef A\nA\n#pragma pop_macro(\"A\")\nA", "A 1"},
        {"#undef M_PI\nM_PI", "#undef M_PI M_PI"},
        {"ONE TWO(3) GONE", "1 3+3 GONE"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        Run run = {rows[i][0], "-DONE -D TWO(x)=x+x -DGONE -UGONE", true};
        if (start(&run) != STATUS_OK)
            fail_msg("%s\ngave: %s", rows[i][0], buffer_text(&run.job.log));
        squeeze(run.text.data);
        assert_string_equal(run.text.data, rows[i][1]);
        job_free(&run.job);
    }
}

/* They are found by halving, so one that is out of order goes missing. */
static void predefined_names_are_sorted(void **state)
{
    (void)state;
    static const char *const names[] = {
#define KEYWORD(name, ...) name,
#define BUILTIN KEYWORD
#define CONSTANT KEYWORD
#define MACRO KEYWORD
#include "clc/names.def"
    };
    for (size_t i = 1; i < COUNT_OF(names); i++)
        assert_true(strcmp(names[i - 1], names[i]) < 0);
}

static void messages_show_their_trails(void **state)
{
    (void)state;
    expect_message(
        "#define INNER(x) x.y\n#define BAD INNER(1)\n#define int constant int\n#include "
        "\"dir/once.h\"\n"
        "kernel void k() {\n\tfloat a = 1\n\ta = b;\n\tif (a { a = 1; }\n\treturn 1;\n}\n",
        NULL,
        "In file included from a.cl:4:\n"
        "dir/once.h:2:19: error: member reference base type 'int' is not a structure or union\n"
        "int from_header = BAD;\n"
        "                  ^\n"
        "a.cl:2:13: note: expanded from macro 'BAD'\n"
        "#define BAD INNER(1)\n"
        "            ^\n"
        "a.cl:1:20: note: expanded from macro 'INNER'\n"
        "#define INNER(x) x.y\n"
        "                   ^\n"
        "a.cl:6:13: error: expected ';' after declaration\n"
        "        float a = 1\n"
        "                   ^\n"
        "a.cl:7:6: error: use of undeclared identifier 'b'\n"
        "        a = b;\n"
        "            ^\n"
        "a.cl:8:8: error: expected ')'\n"
        "        if (a { a = 1; }\n"
        "              ^\n"
        "a.cl:9:2: error: void function 'k' should not return a value\n"
        "        return 1;\n"
        "        ^\n"
        "5 errors generated.\n");
}

static void declarations_are_checked(void **state)
{
    (void)state;
    static const char *const rows[][3] = {
        {"#if 1", "unterminated conditional"},
        {"#else", "#else without #if"},
        {"#if 1 +\n#endif", "expected value"},
        {"#error no good", "error: no good"},
        {"#include \"absent.h\"", "'absent.h' file not found"},
        {"#define f(a) a\nf(1, 2)", "too many arguments"},
        {"#define f(a) a\nf(1", "unterminated function-like"},
        {"#define f(a) a ## +\nf(x)", "pasting formed 'x+'"},
        {"#define A 1\n#define A 2", "warning: 'A' macro redefined"},
        {"#define A 1\n#define A 2", "error: 'A' macro redefined", "-Werror"},
        {"#define A 1\n#define A 2", NULL, "-w"},
        {"\xff\xfek", "is UTF-16"},
        {"constant\xc2\xa0int caf\xc3\xa9\xc2\xa0= 1\xc2\xa0+ 2;"},
        {"typedef struct { int a[2]; } S; int f(int *);\n"
         "kernel void k(global S *s) { f((0, *s).a); }"},
        {"/* open", "unterminated /* comment"},
        {"int x = 1;", "must reside in constant address space"},
        {"int x = 1; kernel void k() { static int y; y = x++; }", NULL, "-cl-std=CL2.0"},
        {"constant int x;", "must be initialized"},
        {"int f(); constant int x = f();", "not a compile-time constant"},
        {"constant int x = 09;", "invalid digit"},
        {"constant long x = 99999999999999999999;", "too large"},
        {"kernel int k() { return 0; }", "must have void return type"},
        {"kernel void k(int *p) {}", "must reside in '__global'"},
        {"kernel void k(size_t n) {}", "'size_t' cannot be used"},
        {"kernel void k(read_write image2d_t i) {}", "requires OpenCL C 2.0"},
        {"kernel void k(read_only pipe int p) {}", "pipes are not supported", "-cl-std=CL2.0"},
        {"void f() { int (^b)(void); }", "blocks are not supported", "-cl-std=CL2.0"},
        {"void f(int n, ...);", "variadic"},
        {"void (*f)(void);", "pointers to functions"},
        {"void f(int); void f(float);", "conflicting types"},
        {"void f() {} void f() {}", "redefinition of 'f'"},
        {"void f() { local int x; }", "non-kernel function"},
        {"struct S { int a : 3; };", "bit-fields"},
        {"struct S { int a, a; };", "duplicate member"},
        {"struct S { struct S s; };", "incomplete type"},
        {"flaot f();", "unknown type name 'flaot'"},
        {"_Static_assert(sizeof(long) == 4, \"narrow\");", "failed: narrow"},
        {"typedef unsigned int uint; int generic(int pipe) { int uint = pipe; return uint; }"},
        {"constant uchar4 v = as_uchar4(1).wzyx * 2; kernel void k(global uchar4 *p) { *p = v; }"},
        {"int min(int a, int b, int c) { return min(min(a, b), c); }"},
        {"int printf(constant char *format, ...); kernel void k() { printf(\"%d\", 1); }"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        expect_message(rows[i][0], rows[i][2], rows[i][1]);
}

static void statements_are_checked(void **state)
{
    (void)state;
    static const char *const rows[][2] = {
        {"int a[i]", "variable length arrays"},
        {"local int x = 0", "cannot have an initializer"},
        {"{ local int x; }", "outermost scope"},
        {"half h", "requires cl_khr_fp16"},
        {"int a[2] = {1, 2, 3}", "warning: excess elements"},
        {"int a[2] = {[2] = 1}", "outside the bounds"},
        {"*c = 1", "read-only location"},
        {"const int n = 1; n++", "cannot assign to variable 'n'"},
        {"(int)i = 1", "not assignable"},
        {"g = c", "changes address space"},
        {"(local int *)g", "changes address space"},
        {"global float *f = g", "warning: incompatible pointer types"},
        {"g = NULL; c = 0; i = g != NULL && !c"},
        {"v.xx = 1", "duplicate components"},
        {"v.s4", "exceeds type 'float4'"},
        {"v.xyzwx", "invalid length"},
        {"&v.x", "address of vector element"},
        {"v = (float4)(1, 2, 3)", "too few elements"},
        {"v + (int4)1", "invalid operands"},
        {"v * (double)i", "invalid operands"},
        {"v % v", "invalid operands"},
        {"(int4)v", "invalid conversion"},
        {"as_int2(v)", "sizes of 'int2' and 'float4' must match"},
        {"if (v) ;", "scalar type"},
        {"switch (i) { case 1: case 0 ... 2: ; }", "duplicate case"},
        {"break", "not in loop or switch"},
        {"goto nowhere", "undeclared label"},
        {"absent(1)", "undeclared function 'absent'"},
        {"k(1)", "too few arguments"},
        {"i = 'a", "missing terminating ' character"},
        {"i / 0", "warning: division by zero"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        char source[256];
        snprintf(source, sizeof source,
                 "kernel void k(int i, float4 v, global int *g, constant int *c) { %s; }",
                 rows[i][0]);
        expect_message(source, NULL, rows[i][1]);
    }
}

static void repeat(Buffer *out, const char *text, unsigned count)
{
    while (count--)
        buffer_puts(out, text);
}

static void check_sizes(Job *job, void *context)
{
    (void)context;
    static const struct {
        const char *start, *opener, *middle, *closer, *message;
    } rows[] = {
        {"i = ", "(", "1", ")", "nested"},
        {"i = ", "-~", "i", "", "nested"},
        {"i = ", "abs(", "1", ")", "nested"},
        {"i = ", "F(", "1", ")", "nested"},
        {"", "i = ", "1", "", "nested"},
        {"", "{", "", "}", "nested"},
        {"", "while (i) ", "", "", "nested"},
        {"int ", "*", "p", "", "nested"},
        {"int a", "[1]", "", "", "nested"},
        {"int a = ", "{", "1", "}", "nested"},
        {"", "struct {", "int a;", "} s;", "nested"},
        {"\n#if ", "!", "1\n#endif\n", "", "nested"},
        {"i = ", "i ? 1 : ", "2", "", "nested"},
        {"i = ", "i * 3 + ", "1", ""},
        {"", "if (i) i++; else ", "", ""},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        enum { COUNT = 3000 };
        Buffer source = {.arena = &job->arena};
        buffer_printf(&source, "#define F(x) x\nkernel void k(int i) { %s", rows[i].start);
        repeat(&source, rows[i].opener, COUNT);
        buffer_puts(&source, rows[i].middle);
        repeat(&source, rows[i].closer, COUNT);
        buffer_puts(&source, "; }");
        expect_message(source.data, NULL, rows[i].message);
    }
    Buffer doubling = {.arena = &job->arena};
    for (unsigned i = 0; i < 40; i++)
        buffer_printf(&doubling, "#define M%u M%u M%u\n", i + 1, i, i);
    buffer_puts(&doubling, "#define M0\nM40");
    expect_message(doubling.data, NULL, "macro expansion makes more than");
    expect_message("#include \"self.h\"", NULL, "#include nested more than");
    expect_message("constant int a[1L << 40] = {0};", NULL, "array is too large");
}

static void limits_are_kept(void **state)
{
    (void)state;
    in_job(check_sizes, NULL);
}

static void kernels_are_described(void **state)
{
    (void)state;
    Run run = {"typedef struct { char c; long l; } S; void unreached() {}\n"
               "kernel __attribute__((reqd_work_group_size(8, 2, 1), vec_type_hint(uint4)))\n"
               "void k(global const unsigned *restrict a, local float4 b[], S s, write_only "
               "image3d_t i, sampler_t t) {}"};
    assert_int_equal(start(&run), STATUS_OK);
    assert_int_equal(run.module->funcs.len, 1);
    const KernelInfo *info = run.module->funcs.data[0]->kernel;
    assert_string_equal(info->attributes, "reqd_work_group_size(8,2,1) vec_type_hint(uint4)");
    assert_int_equal(info->required_group_size[1], 2);
    static const KernelArg expected[] = {
        {"a", "uint*", ARG_POINTER, SPACE_GLOBAL,
         .qualifiers = QUALIFIER_CONST | QUALIFIER_RESTRICT, .align = 4},
        {"b", "float4*", ARG_POINTER, SPACE_LOCAL, .align = 16},
        {"s", "S", ARG_VALUE, .size = 16, .align = 8},
        {"i", "image3d_t", ARG_IMAGE, SPACE_GLOBAL, ACCESS_WRITE, IMAGE_3D},
        {"t", "sampler_t", ARG_SAMPLER, .size = 4, .align = 4},
    };
    assert_int_equal(info->num_args, COUNT_OF(expected));
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        assert_string_equal(info->args[i].name, expected[i].name);
        assert_string_equal(info->args[i].type_name, expected[i].type_name);
        assert_memory_equal(&info->args[i].kind, &expected[i].kind,
                            offsetof(KernelArg, align) + sizeof(uint32_t) -
                                offsetof(KernelArg, kind));
    }
    job_free(&run.job);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(macros_expand),
        cmocka_unit_test(predefined_names_are_sorted),
        cmocka_unit_test(messages_show_their_trails),
        cmocka_unit_test(declarations_are_checked),
        cmocka_unit_test(statements_are_checked),
        cmocka_unit_test(limits_are_kept),
        cmocka_unit_test(kernels_are_described),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
