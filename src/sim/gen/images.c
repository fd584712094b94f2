/* The sampler, and typed reads and writes. */
#include "sim/gen/send.h"

static const Texture *image_of(const Request *r)
{
    const Surface *surface = request_surface(r);
    if (!surface || surface->kind != SURFACE_IMAGE)
        thread_fault(r->thread, r->inst, WHOLE_THREAD, "uses surface %u, where no image is bound",
                     r->message->surface);
    return surface->image;
}

/* Parameters that the message leaves out are 0. */
static void read_coordinates(const Request *r, const uint8_t rows[3], unsigned lane, void *out)
{
    size_t row_bytes = request_row_bytes(r, 4);
    for (unsigned i = 0; i < 3; i++)
        store32((uint8_t *)out + 4 * i, rows[i] < r->message->count
                                            ? load32(r->addresses + rows[i] * row_bytes + 4 * lane)
                                            : 0);
}

static void respond(const Request *r, uint32_t mask, unsigned channels, const Color *colors)
{
    uint8_t *row = r->response;
    EACH_LANE (channel, channels) {
        EACH_LANE (lane, mask)
            store32(row + 4 * lane, colors[lane].u[channel]);
        row += request_row_bytes(r, 4);
    }
}

static void write_pixel(const Request *r, const Texture *image, unsigned lane, const int32_t at[3])
{
    void *pixel = texture_pixel(image, at);
    if (!pixel) {
        const uint32_t *extent = image->extent;
        thread_fault(r->thread, r->inst, (int)lane,
                     "writes pixel (%d, %d, %d) of an image of %u x %u x %u", at[0], at[1], at[2],
                     extent[0], extent[1], extent[2]);
    }
    Color color = {0};
    const uint8_t *row = r->data;
    EACH_LANE (channel, r->message->channels) {
        color.u[channel] = load32(row + 4 * lane);
        row += request_row_bytes(r, 4);
    }
    pixel_write(image->order, image->type, pixel, color);
}

void serve_typed(const Request *r)
{
    const GenMessage *m = r->message;
    const Texture *image = image_of(r);
    uint32_t mask = r->mask & (uint32_t)low_mask(m->lanes);
    if (m->access == GEN_ATOMIC)
        thread_fault(r->thread, r->inst, WHOLE_THREAD,
                     "needs atomics on images, which the simulator lacks");
    if (r->header)
        mask &= load32(r->header + 28) >> (m->high_lanes ? 8 : 0);
    Color colors[MAX_LANES];
    EACH_LANE (lane, mask) {
        int32_t at[3];
        read_coordinates(r, (const uint8_t[]){0, 1, 2}, lane, at);
        if (m->access == GEN_WRITE)
            write_pixel(r, image, lane, at);
        else
            colors[lane] = texture_fetch(image, at);
    }
    if (m->access == GEN_READ)
        respond(r, mask, m->channels, colors);
}

static uint32_t sampler_of(const Request *r)
{
    const Dispatch *dispatch = r->thread->group->dispatch;
    /* The header moves the table's start, to reach beyond the first sixteen. */
    uint32_t index = r->message->sampler;
    if (r->header)
        index += load32(r->header + 12) / SAMPLER_STATE_BYTES;
    if (index >= MAX_SAMPLERS || !(dispatch->samplers[index] & SAMPLER_IS_BOUND))
        thread_fault(r->thread, r->inst, WHOLE_THREAD, "uses sampler %u, which is not bound",
                     index);
    return dispatch->samplers[index];
}

/* A header says which channels to leave out; without one, a short response lacks the last. */
static unsigned sampled_channels(const Request *r)
{
    if (!r->header)
        return r->message->channels;
    uint32_t control = load32(r->header + 8);
    unsigned channels = ~control >> 12 & 15;
    unsigned bytes = (unsigned)__builtin_popcount(channels) * request_row_bytes(r, 4);
    if (bytes != r->size->response * r->thread->group->code->caps->reg_bytes)
        thread_fault(r->thread, r->inst, WHOLE_THREAD,
                     "asks the sampler for channels 0x%x, which do not match the response's length",
                     channels);
    if (control & 0xfff)
        thread_fault(r->thread, r->inst, WHOLE_THREAD,
                     "needs texel offsets, which the simulator lacks");
    return channels;
}

/* Which of the message's parameters are the three coordinates. */
static const uint8_t *coordinate_rows(const Request *r)
{
    static const uint8_t rows[][3] = {{0, 1, 2}, {1, 2, 3}, {0, 1, 3}, {0, 2, 3}};
    switch (r->message->op) {
    case GEN_SAMPLE:
    case GEN_SAMPLE_LZ:
    case GEN_SAMPLE_LD_LZ:
    case GEN_SAMPLE_RESINFO: return rows[0];
    case GEN_SAMPLE_L: return rows[1];
    case GEN_SAMPLE_LD: return rows[2 + r->thread->group->code->model.load_has_lod_second];
    default:
        thread_fault(r->thread, r->inst, WHOLE_THREAD,
                     "needs sampler operation %u, which the simulator lacks", r->message->op);
    }
}

void serve_sampler(const Request *r)
{
    const GenMessage *m = r->message;
    const Texture *image = image_of(r);
    uint32_t mask = r->mask & (uint32_t)low_mask(m->lanes);
    bool loads = m->op == GEN_SAMPLE_LD || m->op == GEN_SAMPLE_LD_LZ;
    const uint8_t *rows = coordinate_rows(r);
    uint32_t sampler = loads || m->op == GEN_SAMPLE_RESINFO ? 0 : sampler_of(r);

    Color colors[MAX_LANES];
    EACH_LANE (lane, mask) {
        Color at;
        read_coordinates(r, rows, lane, &at);
        if (m->op == GEN_SAMPLE_RESINFO) {
            /* The last is the number of mipmap levels. */
            colors[lane] = (Color){.u = {image->extent[0], image->extent[1], image->extent[2], 1}};
        } else {
            colors[lane] =
                loads ? texture_fetch(image, at.i) : texture_sample(image, sampler, at.f);
        }
    }
    respond(r, mask, sampled_channels(r), colors);
}
