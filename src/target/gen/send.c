/* Emits a message for each part of the kernel, or for each 8 lanes where no wider one exists. */
#include "target/gen/select.h"

typedef struct Piece {
    unsigned part, first_lane, lanes; /* first_lane counts within the part */
    MachOperand operands[3 * MAX_ROWS];
    unsigned num_operands;
} Piece;

static bool is_narrowed(const Selector *s, const Piece *piece, Arg row)
{
    return row.stride && piece->lanes < s->f->part_lanes;
}

/* The piece's lanes of a row, as a single register. */
static Arg lanes_of(const Piece *piece, Arg row)
{
    row.vreg += row.stride ? piece->part : 0;
    row.offset += piece->first_lane * row.stride;
    return retype(row, unsigned_type(MAX(row.stride, 4)));
}

static void move_lanes(Selector *s, const Piece *piece, Arg to, Arg from, bool updates)
{
    unsigned channel = piece->part * s->f->part_lanes + piece->first_lane;
    MachRef ref = gen_emit(s, (Op){.op = GEN_MOV,
                                   .dst = to,
                                   .src = {from},
                                   .lanes = piece->lanes,
                                   .channel = channel,
                                   .updates = updates});
    mach_operands(&s->f->mach, ref)->flags |= updates ? 0 : MACH_EARLY;
}

static Arg new_piece_row(Selector *s, const Piece *piece, Arg row)
{
    unsigned stride = MAX(row.stride, 4);
    return gen_new_block(s, unsigned_type(stride), piece->lanes * stride);
}

static Arg copy_of(Selector *s, const Piece *piece, Arg row)
{
    Arg copy = new_piece_row(s, piece, row);
    if (row.stride)
        move_lanes(s, piece, copy, row, false);
    else
        gen_emit(s, (Op){.op = GEN_MOV, .dst = copy = as_scalar(copy), .src = {row}});
    return copy;
}

static bool is_read_by(const Piece *piece, Vreg vreg)
{
    for (unsigned i = 0; i < piece->num_operands; i++)
        if (piece->operands[i].vreg == vreg)
            return true;
    return false;
}

/* Adds a run of rows that lie side by side. A lone row is read where it is; the two payloads of a
 * message may not overlap. */
static GenOperand add_rows(Selector *s, Piece *piece, const Arg *rows, unsigned count, Role role)
{
    Arg first = {0};
    for (unsigned i = 0; i < count; i++) {
        Arg row = rows[i];
        if (row.file == ARG_VIRTUAL) {
            bool needs_copy = count > 1 && is_narrowed(s, piece, row);
            row = lanes_of(piece, row);
            if (needs_copy || (role == ROLE_SRC1 && is_read_by(piece, row.vreg)))
                row = copy_of(s, piece, row);
            piece->operands[piece->num_operands++] = (MachOperand){
                row.vreg, MACH_USE | (i ? MACH_ADJACENT : 0), (uint8_t)(i ? ROLE_NONE : role)};
        }
        if (!i)
            first = row;
    }
    return gen_operand(retype(as_scalar(first), GEN_UD), false);
}

static GenOperand add_results(Selector *s, Piece *piece, const Send *send, Arg *targets)
{
    for (unsigned i = 0; i < send->num_results; i++) {
        Arg row = send->results[i];
        bool is_detour = !row.file || (send->num_results > 1 && is_narrowed(s, piece, row));
        targets[i] = is_detour ? new_piece_row(s, piece, row) : lanes_of(piece, row);
        unsigned flags = MACH_DEF | (i ? MACH_ADJACENT : 0) | (targets[i].offset ? MACH_USE : 0);
        piece->operands[piece->num_operands++] =
            (MachOperand){targets[i].vreg, (uint8_t)flags, i ? ROLE_NONE : ROLE_DST};
        s->f->mach.vregs.data[targets[i].vreg].never_merged = send->num_results > 1;
    }
    return gen_operand(send->num_results ? retype(as_scalar(targets[0]), GEN_UD)
                                         : arf_arg(GEN_ARF_NULL, GEN_UD, 0),
                       true);
}

static void send_piece(Selector *s, Send *send, Piece *piece)
{
    GenFunc *f = s->f;
    GenMessage *message = &send->message;
    unsigned channel = piece->part * f->part_lanes + piece->first_lane;
    GenInst inst = {
        .op = GEN_SEND,
        .exec_size = (uint8_t)(send->is_scalar ? 1 : piece->lanes),
        .channel = (uint8_t)channel,
        .no_mask = send->is_scalar,
    };
    Arg rows[2 * MAX_ROWS + 1] = {as_scalar(send->header)};
    unsigned num_rows = send->header.file != ARG_UNSET;
    for (unsigned i = 0; i < send->num_address + send->num_data; i++)
        rows[num_rows++] =
            i < send->num_address ? send->address[i] : send->data[i - send->num_address];
    /* LSC has its addresses in the first payload. The older messages have as little there as they
     * can, since each payload's rows must lie side by side. */
    unsigned num_first = !f->caps->has_split_send       ? num_rows
                         : message->kind >= GEN_MSG_LSC ? num_rows - send->num_data
                                                        : 1;
    inst.src[0] = add_rows(s, piece, rows, num_first, ROLE_SRC0);
    if (num_rows > num_first)
        inst.src[1] = add_rows(s, piece, rows + num_first, num_rows - num_first, ROLE_SRC1);
    Arg targets[MAX_ROWS];
    inst.dst = add_results(s, piece, send, targets);

    message->high_lanes = message->kind == GEN_MSG_TYPED && (channel & 8);
    GenMessageSize size = gen_message_size(f->caps, message);
    unsigned first_regs = size.header ? size.header : size.address / MAX(send->num_address, 1);
    if (message->kind < GEN_MSG_LSC)
        inst.send.src1_regs = (uint8_t)(size.header + size.address + size.data - first_regs);
    CHECK(f->job, gen_encode_message(f->caps, message, &inst));
    gen_address_scratch(f->caps, message, &inst);
    bool only_reads = message->access == GEN_READ && send->num_results && !send->is_volatile;
    MachInst head = {.flags = only_reads ? MACH_PURE | MACH_READS_MEMORY : MACH_ORDERED,
                     .data = gen_add_template(s, (Template){inst}),
                     .line = s->line};
    mach_insert(&f->mach, s->before, head, piece->operands, piece->num_operands);

    for (unsigned i = 0; send->num_results > 1 && i < send->num_results; i++)
        if (send->results[i].file && is_narrowed(s, piece, send->results[i]))
            move_lanes(s, piece, lanes_of(piece, send->results[i]), targets[i], piece->first_lane);
}

/* The selector speaks of the older messages. */
static void use_lsc(const GenCaps *caps, Send *send)
{
    GenMessage *message = &send->message;
    switch (message->kind) {
    case GEN_MSG_UNTYPED:
    case GEN_MSG_BYTE_SCATTERED:
        message->kind = is_pow2(message->channels + 1u) ? GEN_MSG_LSC : GEN_MSG_LSC_QUAD;
        message->count = (uint8_t)__builtin_popcount(message->channels);
        break;
    case GEN_MSG_UNALIGNED_BLOCK:
        message->kind = GEN_MSG_LSC_BLOCK;
        send->address[send->num_address++] = send->header;
        send->header = (Arg){0};
        break;
    case GEN_MSG_TYPED:
        message->kind = caps->has_dataport ? GEN_MSG_TYPED : GEN_MSG_LSC_TYPED;
        break;
    }
}

void gen_send(Selector *s, Send *send)
{
    GenFunc *f = s->f;
    GenInst trial = {.op = GEN_SEND,
                     .src[1].file = f->caps->has_split_send && send->num_data ? GEN_GRF : GEN_ARF};
    if (f->caps->has_lsc)
        use_lsc(f->caps, send);
    send->message.has_header = send->header.file;
    send->message.lanes = (uint8_t)(send->is_scalar ? f->caps->min_lanes : f->part_lanes);
    if (!gen_encode_message(f->caps, &send->message, &trial))
        send->message.lanes = f->caps->min_lanes;
    for (unsigned lane = 0; lane < (send->is_scalar ? 1 : f->lanes); lane += send->message.lanes) {
        Piece piece;
        piece.part = lane / f->part_lanes;
        piece.first_lane = lane % f->part_lanes;
        piece.lanes = send->message.lanes;
        piece.num_operands = 0;
        send_piece(s, send, &piece);
    }
}
