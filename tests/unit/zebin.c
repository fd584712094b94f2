/* Writing and reading zebins. Intel's tools judge the same writer in the igc-binaries suite. */
#include "support/in_job.h"

#include "object/zebin.h"

static const uint8_t code[48] = {1, 2, 3}, constants[16] = {9, 8, 7};

static KernelArg args[] = {
    {"out", "float4*", ARG_POINTER, SPACE_GLOBAL,
     .qualifiers = QUALIFIER_RESTRICT | QUALIFIER_VOLATILE},
    {"null", "struct a: b", ARG_VALUE, .size = 24, .align = 8},
    {"it's \"é\"\n", "int*", ARG_POINTER, SPACE_LOCAL, .align = 16},
    {"y", "picture", ARG_IMAGE, SPACE_GLOBAL, ACCESS_WRITE, IMAGE_2D_ARRAY},
    {"", "sampler_t", ARG_SAMPLER},
};

static ZebinArg payload[] = {
    {ZEBIN_ARG_GLOBAL_OFFSET, 0, 12},
    {ZEBIN_ARG_BY_POINTER, 0, 0, 0, ZEBIN_MODE_STATEFUL},
    {ZEBIN_ARG_BUFFER_OFFSET, 12, 4, 0},
    {ZEBIN_ARG_BY_VALUE, 16, 8, 1, .source_offset = 16},
    {ZEBIN_ARG_BY_POINTER, 24, 4, 2, ZEBIN_MODE_LOCAL},
    {ZEBIN_ARG_BY_POINTER, 0, 0, 3, ZEBIN_MODE_STATEFUL},
    {ZEBIN_ARG_BY_POINTER, 0, 0, 4, ZEBIN_MODE_STATEFUL, .sampler_index = 1},
    {ZEBIN_ARG_PRINTF_BUFFER, 32, 8},
};

static Zebin example(Arena *arena)
{
    ZebinKernel kernel = {
        .info = {"true",
                 "reqd_work_group_size(8,2,1) vec_type_hint(float4)",
                 args,
                 COUNT_OF(args),
                 {8, 2, 1},
                 .required_lanes = 16,
                 .lanes = 16,
                 .local_bytes = 64},
        .code = {code, sizeof code},
        .num_regs = 128,
        .num_barriers = 1,
        .has_global_atomics = true,
        .payload = {payload, COUNT_OF(payload)},
        .scratch_bytes = {1024, 2048},
        .private_bytes = 512,
    };
    VEC_PUSH(arena, kernel.per_thread, {ZEBIN_ARG_LOCAL_ID, 0, 96});
    VEC_PUSH(arena, kernel.bindings, {2, 3});
    VEC_PUSH(arena, kernel.samplers,
             {0, SAMPLER_NORMALIZED | SAMPLER_ADDRESS_REPEAT | SAMPLER_FILTER_LINEAR});
    VEC_PUSH(arena, kernel.code.relocations, {ZEBIN_ADDRESS_HIGH, 12, 0, 4});
    Zebin zebin = {
        18, .sections = {{constants, sizeof constants}, [ZEBIN_ZERO_GLOBALS].size = 1 << 20}};
    VEC_PUSH(arena, zebin.kernels, kernel);
    VEC_PUSH(arena, zebin.symbols, {"table", ZEBIN_CONSTANTS, 0, 16});
    VEC_PUSH(arena, zebin.symbols, {"counts", ZEBIN_ZERO_GLOBALS, 64, 4});
    VEC_PUSH(arena, zebin.sections[ZEBIN_CONSTANTS].relocations, {ZEBIN_ADDRESS_64, 8, 1, -3});
    return zebin;
}

static Buffer file_of(Job *job, const Zebin *zebin)
{
    Buffer file = {.arena = &job->arena};
    zebin_write(&file, zebin);
    return file;
}

#define SAME_ITEMS(a, b)                 \
    (assert_int_equal((a).len, (b).len), \
     assert_memory_equal((a).data, (b).data, (a).len * sizeof *(a).data))

static void expect_same_info(const KernelInfo *read, const KernelInfo *written)
{
    assert_string_equal(read->name, written->name);
    assert_string_equal(read->attributes, written->attributes);
    assert_memory_equal(read->required_group_size, written->required_group_size, 12);
    assert_int_equal(read->required_lanes, written->required_lanes);
    assert_int_equal(read->needs_uniform_groups, written->needs_uniform_groups);
    assert_int_equal(read->lanes, written->lanes);
    assert_int_equal(read->local_bytes, written->local_bytes);
    assert_int_equal(read->num_args, written->num_args);
    for (uint32_t i = 0; i < read->num_args; i++) {
        const KernelArg *a = &read->args[i], *b = &written->args[i];
        assert_string_equal(a->name, b->name);
        assert_string_equal(a->type_name, b->type_name);
        assert_memory_equal(&a->kind, &b->kind, sizeof *a - offsetof(KernelArg, kind));
    }
}

static void round_trip(Job *job, void *context)
{
    Zebin written = example(&job->arena);
    const ZebinKernel *original = written.kernels.data;
    written.kernels.data->info.needs_uniform_groups = *(bool *)context;
    Buffer file = file_of(job, &written);
    assert_true(file.len < 8192);

    const Zebin *read = zebin_read(job, file.data, file.len);
    const ZebinKernel *kernel = read->kernels.data;
    assert_int_equal(read->product_family, 18);
    assert_int_equal(read->kernels.len, 1);
    expect_same_info(&kernel->info, &original->info);
    assert_true(kernel->info.uses_printf && kernel->has_global_atomics &&
                kernel->num_barriers == 1);
    assert_true(kernel->scratch_bytes[0] == 1024 && kernel->scratch_bytes[1] == 2048 &&
                kernel->private_bytes == 512);
    assert_int_equal(kernel->code.size, sizeof code);
    assert_memory_equal(kernel->code.data, code, sizeof code);
    assert_int_equal(kernel->payload.len, COUNT_OF(payload));
    for (uint32_t i = 0; i < COUNT_OF(payload); i++)
        assert_memory_equal(&kernel->payload.data[i], &payload[i], offsetof(ZebinArg, has_surface));
    SAME_ITEMS(kernel->bindings, original->bindings);
    SAME_ITEMS(kernel->samplers, original->samplers);
    assert_int_equal(read->sections[ZEBIN_ZERO_GLOBALS].size, 1 << 20);

    const ZebinRelocation *in_code = kernel->code.relocations.data,
                          *in_data = read->sections[ZEBIN_CONSTANTS].relocations.data;
    assert_true(in_code->type == ZEBIN_ADDRESS_HIGH && in_code->offset == 12 &&
                in_code->addend == 4);
    assert_string_equal(read->symbols.data[in_code->symbol].name, "table");
    const ZebinSymbol *target = &read->symbols.data[in_data->symbol];
    assert_true(in_data->addend == -3 && target->section == ZEBIN_ZERO_GLOBALS &&
                target->offset == 64);
}

static void a_description_survives_its_file(void **state)
{
    (void)state;
    in_job(round_trip, &(bool){false});
    in_job(round_trip, &(bool){true});
}

static void read_file(Job *job, void *context)
{
    const Buffer *file = context;
    zebin_read(job, file->data, file->len);
}

/* Returns whether the file was refused, which must then come with a message. */
static bool is_refused(Buffer file, const char *message)
{
    Job job;
    job_init(&job);
    Status status = job_run(&job, read_file, &file);
    assert_true(status == STATUS_OK || status == STATUS_BAD_INPUT);
    assert_true(!status || strstr(buffer_text(&job.log), message));
    job_free(&job);
    return status;
}

static void damage(Job *job, void *context)
{
    (void)context;
    Zebin zebin = example(&job->arena);
    Buffer file = file_of(job, &zebin);
    for (uint32_t size = 0; size < file.len; size += 7)
        assert_true(is_refused((Buffer){.data = file.data, .len = size}, "zebin"));
    for (uint32_t i = 0; i < file.len; i++) {
        char flip = (char)(1 << i % 8);
        file.data[i] ^= flip;
        is_refused(file, "error");
        file.data[i] ^= flip;
    }

    static const char *const edits[][3] = {
        {"simd_size: 16", "simd_size: 17", "SIMD size of 17"},
        {"buffer_offset", "buffer_orbits", "arg_type 'buffer_orbits' is not supported"},
        {"size: 96", "size: -6", "'size' has the value '-6'"},
        {"version: '1", "version: '2", "version 2.20"},
        {"kernels:\n", "kernels:[", ".ze_info"},
        {".text.true", ".text.tree", "kernel 'true' has no code"},
    };
    for (unsigned i = 0; i < COUNT_OF(edits); i++) {
        file = file_of(job, &zebin);
        memcpy(memmem(file.data, file.len, edits[i][0], strlen(edits[i][0])), edits[i][1],
               strlen(edits[i][1]));
        assert_true(is_refused(file, edits[i][2]));
    }
}

static void a_damaged_file_gets_a_message(void **state)
{
    (void)state;
    in_job(damage, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_description_survives_its_file),
        cmocka_unit_test(a_damaged_file_gets_a_message),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
