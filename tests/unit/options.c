/* Build options, as applications write them. */
#include "base/options.h"

#include "unit.h"

typedef struct Parse {
    const char *text;
    Buffer summary;
} Parse;

static void summarise(Job *job, void *context)
{
    Parse *parse = context;
    BuildOptions options = {0};
    options_parse(job, &options, parse->text);
    parse->summary.arena = &job->arena;
    VEC_EACH (macro, options.macros)
        buffer_printf(&parse->summary, "%c[%s] ", macro->undefine ? 'U' : 'D', macro->text);
    VEC_EACH (dir, options.include_dirs)
        buffer_printf(&parse->summary, "I[%s] ", *dir);
    options_print(&options, &parse->summary);
}

static void expect(const char *text, Status status, const char *expected)
{
    Job job;
    job_init(&job);
    Parse parse = {text};
    assert_int_equal(job_run(&job, summarise, &parse), status);
    assert_string_equal(buffer_text(status == STATUS_OK ? &parse.summary : &job.log), expected);
    job_free(&job);
}

static void words_are_split_as_clients_expect(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {NULL, ""},
        {" \t\r\n", ""},
        {"-DA -D B=1\n-UA", "D[A] D[B=1] U[A] "},
        {"-I \"a  b\" -I\"c d\" -I 'e f' -I'g h' -I i\\ j", "I[a  b] I[c d] I[e f] I[g h] I[i j] "},
        {"-I \"\" -I absent-g-w -I C:\\dir -I o'neil", "I[] I[absent-g-w] I[C:\\dir] I[o'neil] "},
        {"-D PATH=\"/a b/c\" -D XM2S(x)=#x", "D[PATH=/a b/c] D[XM2S(x)=#x] "},
        {"-DS=\\\"x\\\" -DT=\"\\\"y z\\\"\"", "D[S=\"x\"] D[T=\"y z\"] "},
        {"-DA='a' -DB=' ' -DC='\\n' -DD='\"'", "D[A='a'] D[B=' '] D[C='\\n'] D[D='\"'] "},
        {"-cl-std=CL2.0 -w -cl-strict-aliasing -Wno-unused", "-cl-std=CL2.0 -w "},
        {"-cl-no-signed-zeroes -O0", "-cl-opt-disable -cl-no-signed-zeros "},
        {"-cl-fast-relaxed-math", "-cl-mad-enable -cl-no-signed-zeros -cl-finite-math-only "
                                  "-cl-unsafe-math-optimizations -cl-fast-relaxed-math "},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect(cases[i][0], STATUS_OK, cases[i][1]);
}

static void bad_options_are_named(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"-w -nonsense", "error: unknown build option '-nonsense'\n"},
        {"-", "error: unknown build option '-'\n"},
        {"-w -D", "error: argument to '-D' is missing\n"},
        {"-D -w", "error: '-D -w' does not start with a macro name\n"},
        {"-I \"open", "error: the build options lack a closing \"\n"},
        {"-cl-std=CL5.0",
         "error: invalid value 'CL5.0' in '-cl-std=': use CL1.0, CL1.1, CL1.2, CL2.0 or CL3.0\n"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect(cases[i][0], STATUS_BAD_INPUT, cases[i][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(words_are_split_as_clients_expect),
        cmocka_unit_test(bad_options_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
