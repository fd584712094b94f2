/* Images, through the sampler and the typed data port. */
#include "target/gen/select.h"

enum { SAMPLER_MASK_OFFSET = 8, SAMPLER_MASK_SHIFT = 12, ALL_CHANNELS = 15, LANE_MASK_OFFSET = 28 };

static uint32_t image_arg(const Selector *s, const IrInst *inst)
{
    const IrInst *handle = inst_of(s, ir_args(s->fn, inst)[0]);
    if (handle->op != IR_PARAM || !s->f->kernel)
        diag_fatal(s->f->job, inst->line,
                   "this device needs to know at compile time which image is meant");
    return handle->imm;
}

/* Without a sampler an image is read as memory. The driver passes its sizes less one. */
static Arg flat_image_field(Selector *s, uint32_t arg, IrImageField field)
{
    if (field == IMAGE_FIELD_DATA)
        return payload_address(s, ZEBIN_ARG_FLAT_IMAGE_BASE, arg);
    Arg one = imm_arg(GEN_UD, 1);
    Arg pitch =
        gen_emit_new(s, GEN_ADD, GEN_UD, payload_of_arg(s, ZEBIN_ARG_FLAT_IMAGE_PITCH, arg), one);
    if (field == IMAGE_FIELD_ROW_PITCH)
        return pitch;
    Arg height =
        gen_emit_new(s, GEN_ADD, GEN_UD, payload_of_arg(s, ZEBIN_ARG_FLAT_IMAGE_HEIGHT, arg), one);
    return gen_multiply(s, GEN_UQ, pitch, height);
}

static void select_info(Selector *s, Value v)
{
    static const ZebinArgType fields[] = {
        [IMAGE_FIELD_WIDTH] = ZEBIN_ARG_IMAGE_WIDTH,
        [IMAGE_FIELD_HEIGHT] = ZEBIN_ARG_IMAGE_HEIGHT,
        [IMAGE_FIELD_DEPTH] = ZEBIN_ARG_IMAGE_DEPTH,
        [IMAGE_FIELD_LAYERS] = ZEBIN_ARG_IMAGE_ARRAY_SIZE,
        [IMAGE_FIELD_CHANNEL_ORDER] = ZEBIN_ARG_IMAGE_CHANNEL_ORDER,
        [IMAGE_FIELD_CHANNEL_TYPE] = ZEBIN_ARG_IMAGE_CHANNEL_TYPE,
    };
    const IrInst *inst = inst_of(s, v);
    uint32_t arg = image_arg(s, inst);
    s->values[v].arg = inst->imm < COUNT_OF(fields) ? payload_of_arg(s, fields[inst->imm], arg)
                                                    : flat_image_field(s, arg, inst->imm);
}

/* The thread's header with one dword changed. It is made once, and kept in `cached`. */
static Arg header_with(Selector *s, uint32_t *cached, unsigned offset, uint32_t value)
{
    Arg header;
    if (!gen_recall(s, *cached, &header)) {
        MachRef resume = s->before;
        s->before = s->prologue_end;
        header = gen_new_block(s, GEN_UD, 4);
        gen_emit(s, (Op){.op = GEN_MOV,
                         .dst = header,
                         .src = {whole_header()},
                         .lanes = 8,
                         .no_mask = true});
        gen_emit(s, (Op){.op = GEN_MOV,
                         .dst = as_scalar(field_of(header, GEN_UD, offset)),
                         .src = {imm_arg(GEN_UD, value)},
                         .updates = true});
        s->before = resume;
        *cached = gen_remember_at(s, header, 0);
    }
    return header;
}

/* The sampler leaves out the channels that its header names. */
static Arg sampler_header(Selector *s, unsigned channels)
{
    return header_with(s, &s->sampler_headers[channels], SAMPLER_MASK_OFFSET,
                       (ALL_CHANNELS & ~channels) << SAMPLER_MASK_SHIFT);
}

static Arg typed_header(Selector *s)
{
    return s->f->caps->has_lod_zero
               ? (Arg){0}
               : header_with(s, &s->typed_header, LANE_MASK_OFFSET, UINT16_MAX);
}

/* Puts a level of detail of 0 among the parameters, where there is no message that implies it. */
static void add_level_of_detail(Selector *s, Send *send)
{
    bool is_load = send->message.op == GEN_SAMPLE_LD_LZ;
    Arg *lod = send->address + is_load;
    memmove(lod + 1, lod, (send->num_address++ - is_load) * sizeof *lod);
    *lod = gen_new_reg(s, GEN_UD, true);
    gen_move(s, *lod, imm_arg(GEN_UD, 0));
    send->message.op = is_load ? GEN_SAMPLE_LD : GEN_SAMPLE_L;
}

/* With nearest filtering and a border, the sampler rounds a coordinate just below 0 into the image.
 */
static Arg sampler_coordinate(Selector *s, Value sampler, Value coordinate)
{
    uint64_t bits;
    bool is_known = ir_get_const(s->fn, sampler, &bits);
    bool snaps = !is_known || ((bits & SAMPLER_ADDRESS_MASK) == SAMPLER_ADDRESS_CLAMP &&
                               !(bits & SAMPLER_FILTER_LINEAR));
    if (!snaps || inst_of(s, coordinate)->op == IR_S2F || inst_of(s, coordinate)->op == IR_U2F)
        return gen_read_packed(s, coordinate);
    Arg x = gen_read(s, coordinate, GEN_F, TAKES_STRIDE | TAKES_MODIFIERS),
        result = gen_new_reg(s, GEN_F, true);
    Op test = {.op = GEN_CMP,
               .dst = arf_arg(GEN_ARF_NULL, GEN_F, 4),
               .src = {x, imm_arg(GEN_F, 0)},
               .condition = GEN_COND_LT,
               .flag = gen_new_flag(s)};
    if (!is_known) {
        /* The driver passes all ones if it applies. Comparing with a NaN is never true. */
        Arg applies = payload_of_arg(s, ZEBIN_ARG_SAMPLER_SNAP, inst_of(s, sampler)->imm);
        test.src[1] = retype(gen_emit_new(s, GEN_NOT, GEN_D, applies, (Arg){0}), GEN_F);
    }
    gen_emit(s, test);
    gen_emit(s, (Op){.op = GEN_SEL,
                     .dst = result,
                     .src = {x, imm_arg(GEN_F, float_bits(-1))},
                     .predicate = negated(test.flag)});
    return result;
}

static void select_read(Selector *s, Value v)
{
    const IrInst *inst = inst_of(s, v);
    const Value *args = ir_args(s->fn, inst);
    uint32_t arg = image_arg(s, inst);
    bool is_sampled = inst->op == IR_IMAGE_SAMPLE;
    /* The sampler's cache would not see the kernel's own writes. */
    bool is_typed = s->fn->kernel->args[arg].access == ACCESS_READ_WRITE && !is_sampled;
    Send send = {.message = {.kind = is_typed ? GEN_MSG_TYPED : GEN_MSG_SAMPLER,
                             .surface = (uint8_t)payload_surface(s, arg)}};
    Value components[16];
    gen_find_components(s, v, components);
    for (unsigned i = 0; i < 4; i++) {
        if (components[i]) {
            send.message.channels |= (uint8_t)(1 << i);
            send.results[send.num_results++] =
                gen_result(s, components[i], natural_type(inst->type));
        }
    }
    if (!send.num_results)
        return;
    if (!is_typed) {
        send.message.op = is_sampled ? GEN_SAMPLE_LZ : GEN_SAMPLE_LD_LZ;
        send.message.sampler = (uint8_t)(is_sampled ? payload_sampler(s, args[1]) : 0);
        if (send.message.channels != ALL_CHANNELS)
            send.header = sampler_header(s, send.message.channels);
    }
    for (uint32_t i = 1 + is_sampled; i < inst->num_args; i++)
        send.address[send.num_address++] =
            is_sampled ? sampler_coordinate(s, args[1], args[i]) : gen_read_packed(s, args[i]);
    if (is_typed)
        send.header = typed_header(s);
    else if (!s->f->caps->has_lod_zero)
        add_level_of_detail(s, &send);
    send.message.count = (uint8_t)send.num_address;
    gen_send(s, &send);
}

static void select_write(Selector *s, Value v)
{
    const IrInst *inst = inst_of(s, v);
    const Value *args = ir_args(s->fn, inst);
    Send send = {.header = typed_header(s), .num_address = inst->num_args - 5, .num_data = 4};
    send.message = (GenMessage){.kind = GEN_MSG_TYPED,
                                .access = GEN_WRITE,
                                .channels = ALL_CHANNELS,
                                .count = (uint8_t)send.num_address,
                                .surface = (uint8_t)payload_surface(s, image_arg(s, inst))};
    for (unsigned i = 0; i < send.num_address; i++)
        send.address[i] = gen_read_packed(s, args[1 + i]);
    for (unsigned i = 0; i < send.num_data; i++)
        send.data[i] = gen_read_packed(s, args[1 + send.num_address + i]);
    gen_send(s, &send);
}

void gen_select_image(Selector *s, Value v)
{
    IrOp op = inst_of(s, v)->op;
    (op == IR_IMAGE_INFO ? select_info : op == IR_IMAGE_WRITE ? select_write : select_read)(s, v);
}
