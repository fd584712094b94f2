/* The image functions of devices with no sampler: formats against base/pixel.h, and addressing
 * against the specification's formulas. */
#include <CL/cl.h>
#include <math.h>

#include "base/launch.h"
#include "base/pixel.h"
#include "builtin_runner.h"
#include "opt/opt.h"

static const char source[] =
    "#define ACCESS(kind, suffix, T)\\\n"
    "T read##kind(read_only image2d_t image, sampler_t s, int2 c)\\\n"
    "{ return read_image##suffix(image, s, c); }\\\n"
    "void write##kind(write_only image2d_t image, int2 c, T color)\\\n"
    "{ write_image##suffix(image, c, color); }\n"
    "ACCESS(0, f, float4) ACCESS(1, i, int4) ACCESS(2, ui, uint4)\n"
    "#define SAMPLE(shape, lanes) float sample_##shape(image##shape##_t image, sampler_t s, float4 "
    "c)\\\n"
    "{ return read_imagef(image, s, c.lanes).x; }\n"
    "SAMPLE(1d, x) SAMPLE(1d_array, xw) SAMPLE(2d, xy) SAMPLE(2d_array, xyww) SAMPLE(3d, xyzz)";

static void expect_color(const ImageView *image, int x, Color wanted, Interp *interp)
{
    ColorKind kind = pixel_color_kind(image->channel_type);
    uint64_t got[4], sampler = SAMPLER_ADDRESS_CLAMP | SAMPLER_FILTER_NEAREST;
    run_function(interp, (char[]){'r', 'e', 'a', 'd', (char)('0' + kind), 0},
                 (uint64_t[]){(uintptr_t)image, sampler, (uint32_t)x, 1}, got);
    for (unsigned i = 0; i < 4; i++) {
        bool may_differ = kind == COLOR_FLOAT && fabsf(wanted.f[i]) != 1;
        if (got[i] != wanted.u[i] && !(may_differ && isnan(wanted.f[i])) &&
            !(may_differ && fabsf(float_from_bits((uint32_t)got[i]) / wanted.f[i] - 1) < 1e-6f))
            fail_msg("order %x, type %x, component %u: %lx, not %x", image->channel_order,
                     image->channel_type, i, got[i], wanted.u[i]);
    }
}

static void check_format(Interp *interp, uint32_t order, uint32_t type, uint64_t *state)
{
    size_t size = pixel_size(order, type), middle = 64 + size;
    uint32_t memory[32], wanted[32];
    ImageView image = {memory, IMAGE_2D, 3, 2, 1, 1, 64, 128, order, type};
    ColorKind kind = pixel_color_kind(type);
    for (unsigned i = 0; i < COUNT_OF(memory); i++)
        memory[i] = wanted[i] = (uint32_t)awkward_bits(state, 32);
    expect_color(&image, 1, pixel_read(order, type, (char *)memory + middle), interp);
    expect_color(&image, 3, pixel_border(order, type), interp);

    Color color;
    for (unsigned i = 0; i < 4; i++) {
        color.u[i] = (uint32_t)awkward_bits(state, 32);
        if (kind == COLOR_FLOAT)
            color.f[i] = (float)(random_bits(state) % 1000) / 400 - 1.25f;
    }
    pixel_write(order, type, (char *)wanted + middle, color);
    for (uint32_t x = 1; x <= 3; x += 2)
        run_function(
            interp, (char[]){'w', 'r', 'i', 't', 'e', (char)('0' + kind), 0},
            (uint64_t[]){(uintptr_t)&image, x, 1, color.u[0], color.u[1], color.u[2], color.u[3]},
            NULL);
    if (memcmp(memory, wanted, sizeof memory))
        fail_msg("order %x, type %x: wrote the wrong bytes", order, type);
}

static void check_formats(Interp *interp)
{
    uint64_t state = 1;
    for (uint32_t order = CL_R; order <= CL_ABGR; order++)
        for (uint32_t type = CL_SNORM_INT8; type <= CL_UNORM_INT_101010_2; type++)
            for (int round = 0; round < 100 && pixel_size(order, type); round++)
                check_format(interp, order, type, &state);
}

/* The two texels along one axis, and the weight of the second. */
typedef struct Taps {
    int index[2];
    double weight;
} Taps;

static Taps taps_of(double s, int size, unsigned sampler)
{
    unsigned mode = sampler & SAMPLER_ADDRESS_MASK;
    if (mode == SAMPLER_ADDRESS_REPEAT)
        s -= floor(s);
    if (mode == SAMPLER_ADDRESS_MIRRORED_REPEAT)
        s = fabs(s - 2 * rint(s / 2));
    bool is_linear = sampler & SAMPLER_FILTER_LINEAR;
    double u = (sampler & SAMPLER_NORMALIZED ? s * size : s) - (is_linear ? 0.5 : 0);
    Taps taps = {{(int)floor(u), (int)floor(u) + 1}, is_linear ? u - floor(u) : 0};
    for (int *i = taps.index; i < taps.index + 2 && mode != SAMPLER_ADDRESS_CLAMP; i++)
        *i = mode == SAMPLER_ADDRESS_REPEAT ? (*i + size) % size : MIN(MAX(*i, 0), size - 1);
    return taps;
}

static double reference_sample(const ImageView *image, unsigned axes, unsigned sampler,
                               const float *c)
{
    int sizes[] = {(int)image->width, (int)image->height, (int)image->depth};
    size_t pitches[] = {sizeof(float), image->row_pitch, image->slice_pitch};
    size_t layer = (size_t)fmin(fmax(rint(c[3]), 0), image->layers - 1);
    double sum = 0;
    for (unsigned corner = 0; corner < 1u << axes; corner++) {
        const char *texel = (const char *)image->data + layer * image->slice_pitch;
        double weight = 1;
        for (unsigned axis = 0; axis < axes && weight; axis++) {
            Taps taps = taps_of(c[axis], sizes[axis], sampler);
            int index = taps.index[corner >> axis & 1];
            weight *= index < 0 || index >= sizes[axis] ? 0
                      : corner >> axis & 1              ? taps.weight
                                                        : 1 - taps.weight;
            texel += weight ? index * pitches[axis] : 0;
        }
        sum += weight * *(const float *)texel;
    }
    return sum;
}

static void check_sampling(Interp *interp)
{
    static const struct {
        const char *function;
        unsigned axes, layers;
    } shapes[] = {{"sample_1d", 1, 1},
                  {"sample_1d_array", 1, 3},
                  {"sample_2d", 2, 1},
                  {"sample_2d_array", 2, 3},
                  {"sample_3d", 3, 1}};
    uint64_t state = 1;
    float texels[3 * 32];
    for (unsigned i = 0; i < COUNT_OF(texels); i++)
        texels[i] = (float)(random_bits(&state) % 100 + 1);
    for (unsigned round = 0; round < 20000; round++) {
        unsigned shape = round % 5, axes = shapes[shape].axes, mode = 2 + 2 * (round / 5 % 4);
        unsigned sampler = mode | (mode >= SAMPLER_ADDRESS_REPEAT || round / 20 % 2) |
                           (round / 40 % 2 ? SAMPLER_FILTER_LINEAR : SAMPLER_FILTER_NEAREST);
        ImageView image = {
            texels, 0,   5,    axes > 1 ? 4 : 1, axes > 2 ? 3 : 1, shapes[shape].layers,
            32,     128, CL_R, CL_FLOAT};
        float c[4];
        uint64_t args[6] = {(uintptr_t)&image, sampler}, got;
        for (unsigned i = 0; i < 4; i++) {
            c[i] = (float)(random_bits(&state) % 128) / 16 - 2;
            c[i] /= i < 3 && sampler & SAMPLER_NORMALIZED ? 2 : 1;
            args[2 + i] = float_bits(c[i]);
        }
        run_function(interp, shapes[shape].function, args, &got);
        double wanted = reference_sample(&image, axes, sampler, c);
        if (!(fabs(float_from_bits((uint32_t)got) - wanted) < 1e-4))
            fail_msg("%s, sampler %x, at %g %g %g %g: %g, not %g", shapes[shape].function, sampler,
                     c[0], c[1], c[2], c[3], float_from_bits((uint32_t)got), wanted);
    }
}

static unsigned count_of(const IrFunc *fn, IrOp op)
{
    unsigned count = 0;
    for (Value v = 1; v < fn->num_insts; v++)
        count += fn->insts[v].op == op;
    return count;
}

static void check_folding(Interp *interp)
{
    TargetDesc target = {8, .has_calls = true};
    BuildOptions options = {0};
    IrEnv env = {&target, &options};
    opt_module(interp->module, &env);
    const IrFunc *known = function_named(interp, "known");
    const IrFunc *unknown = function_named(interp, "unknown");
    assert_int_equal(count_of(known, IR_LOAD), 1);
    assert_int_equal(count_of(known, IR_STORE), 1);
    assert_int_equal(count_of(known, IR_IF) + count_of(known, IR_SELECT) + count_of(known, IR_CALL),
                     0);
    assert_int_equal(count_of(unknown, IR_CALL), 2);
}

static void a_constant_format_folds_away(void **state)
{
    (void)state;
    const char *copies =
        "#define COPY(from, to) __pixel_write(to, 0, row, 1, __pixel_read(from, 0, row, 0))\n"
        "kernel void known(global uchar *row)\n"
        "{ COPY(CLK_BGRA << 16 | CLK_UNORM_INT8, CLK_RG << 16 | CLK_UNORM_INT16); }\n"
        "kernel void unknown(global uchar *row, uint format) { COPY(format, format); }";
    expect_log((BuiltinRun){copies, 8, check_folding, .is_library = true}, NULL);
}

static void every_format_is_read_and_written(void **state)
{
    (void)state;
    with_program(source, check_formats);
}

static void every_sampler_finds_its_texels(void **state)
{
    (void)state;
    with_program(source, check_sampling);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_format_is_read_and_written),
                                       cmocka_unit_test(every_sampler_finds_its_texels),
                                       cmocka_unit_test(a_constant_format_folds_away)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
