/* Encodes an instruction from its row of ops.def: legacy, VEX or EVEX. */
#include "isa/x86/inst.h"

const X86OpInfo x86_ops[X86_NUM_OPS] = {
#define X86_OP(name, text, encodings, prefix, map, opcode, w, extension, operands) \
    {text,          operands, X86_##encodings, X86_PREFIX_##prefix,                \
     X86_MAP_##map, opcode,   X86_##w,         extension},
#include "isa/x86/ops.def"
#undef X86_OP
};

enum { SIGN_EXTENDED_BYTE_OPCODE = 2, MOV_SIGN_EXTENDED = 0xc7, SIB_FOLLOWS = 4 };

typedef struct Fields {
    unsigned reg, vvvv, rm;
    unsigned index, base; /* the numbers whose high bits go in the prefix */
    unsigned opcode, imm_bytes, displacement_unit;
    uint64_t imm;
    bool has_modrm, has_vector_index, needs_rex, is_vector, w;
} Fields;

static void take_immediate(const X86Inst *inst, Fields *f)
{
    f->imm_bytes = 4;
    if (inst->op != X86_MOV_IMM) {
        if (inst->imm == (int8_t)inst->imm) {
            f->opcode |= SIGN_EXTENDED_BYTE_OPCODE;
            f->imm_bytes = 1;
        }
    } else if (inst->size == 8 && inst->imm == (int32_t)inst->imm) {
        f->opcode = MOV_SIGN_EXTENDED;
        f->has_modrm = true;
    } else {
        f->imm_bytes = inst->size;
    }
}

static Fields gather_fields(const X86Inst *inst, const X86OpInfo *info, bool evex)
{
    Fields f = {.reg = info->extension,
                .opcode = info->opcode + inst->condition,
                .imm = (uint64_t)inst->imm,
                .has_modrm = inst->op == X86_MFENCE};
    f.w = info->w == X86_W1 || (info->w == X86_EVEX_W1 && evex) ||
          (info->w == X86_SIZED && inst->size == 8);
    f.displacement_unit = !evex;
    for (unsigned i = 0; info->operands[i]; i++) {
        char letter = info->operands[i];
        unsigned reg = inst->regs[i];
        f.is_vector |= letter == 'x' || letter == 'm' || letter == 'M';
        f.needs_rex |=
            (letter == 'b' || (letter == 'g' && inst->size == 1)) && reg >= X86_RSP && reg < 8;
        switch (letter) {
        case 'g':
        case 'x':
        case 'y':
        case 'z':
        case 'k': f.reg = reg; break;
        case 'w':
        case 'v':
        case 'u':
        case 'l': f.vvvv = reg; break;
        case 'i': f.imm_bytes = 1; break;
        case 'j': f.imm_bytes = 4; break;
        case 'I': take_immediate(inst, &f); break;
        case '4': f.imm_bytes = 1, f.imm = reg << 4; break;
        case 'o': f.opcode += reg & 7, f.rm = reg; break;
        default:
            f.rm = reg;
            f.has_modrm = true;
            f.has_vector_index = letter == 'M' || letter == 'H';
            /* EVEX scales a short displacement by the operand's size, which only these rows show.
             */
            if (evex && (letter == 'm' || letter == 'h'))
                f.displacement_unit = inst->size >> (letter == 'h');
        }
    }
    bool in_memory = f.rm == X86_IN_MEMORY;
    f.base = !in_memory ? f.rm : inst->base < X86_IN_MEMORY ? inst->base : 0;
    f.index = in_memory && inst->index != X86_NO_REG ? inst->index : 0;
    return f;
}

static uint8_t *put(uint8_t *out, uint64_t value, unsigned bytes)
{
    memcpy(out, &value, bytes);
    return out + bytes;
}

static unsigned bit(unsigned number, unsigned position)
{
    return number >> position & 1;
}

static uint8_t *put_legacy_prefixes(uint8_t *out, const X86Inst *inst, const X86OpInfo *info,
                                    const Fields *f)
{
    static const uint8_t prefixes[] = {0, 0x66, 0xf3, 0xf2, 0xf0};
    if (info->w == X86_SIZED && inst->size == 2)
        *out++ = 0x66;
    if (info->prefix)
        *out++ = prefixes[info->prefix];
    unsigned rex =
        (unsigned)f->w << 3 | bit(f->reg, 3) << 2 | bit(f->index, 3) << 1 | bit(f->base, 3);
    if (rex || f->needs_rex)
        *out++ = (uint8_t)(0x40 | rex);
    if (info->map == X86_MAP_0F)
        *out++ = 0x0f;
    return out;
}

static uint8_t *put_vex(uint8_t *out, const X86Inst *inst, const X86OpInfo *info, const Fields *f)
{
    unsigned is_long = f->is_vector ? inst->size == 32 : info->operands[1] == 'l';
    unsigned tail = (~f->vvvv & 15) << 3 | is_long << 2 | info->prefix;
    unsigned rxb = bit(f->reg, 3) << 2 | bit(f->index, 3) << 1 | bit(f->base, 3);
    if (!(rxb & 3) && !f->w && info->map == X86_MAP_0F)
        return put(out, 0xc5 | ((~rxb & 4) << 5 | tail) << 8, 2);
    return put(out, 0xc4 | ((~rxb & 7) << 5 | info->map) << 8 | ((unsigned)f->w << 7 | tail) << 16,
               3);
}

static uint8_t *put_evex(uint8_t *out, const X86Inst *inst, const X86OpInfo *info, const Fields *f)
{
    unsigned x = f->rm == X86_IN_MEMORY ? bit(f->index, 3) : bit(f->rm, 4);
    unsigned rxbr = bit(f->reg, 3) << 3 | x << 2 | bit(f->base, 3) << 1 | bit(f->reg, 4);
    unsigned high_v = bit(f->has_vector_index ? f->index : f->vvvv, 4);
    unsigned length = f->is_vector ? inst->size / 32u : 0;
    *out++ = 0x62;
    *out++ = (uint8_t)((~rxbr & 15) << 4 | info->map);
    *out++ = (uint8_t)((unsigned)f->w << 7 | (~f->vvvv & 15) << 3 | 4 | info->prefix);
    *out++ = (uint8_t)((unsigned)inst->zeroes << 7 | length << 5 | (high_v ^ 1) << 3 | inst->mask);
    return out;
}

static uint8_t *put_memory(uint8_t *out, const X86Inst *inst, const Fields *f)
{
    unsigned reg = (f->reg & 7) << 3;
    int32_t displacement = inst->displacement, unit = (int32_t)f->displacement_unit;
    if (inst->base == X86_RIP)
        return put(put(out, reg | X86_RBP, 1), (uint32_t)displacement, 4);
    bool has_base = inst->base != X86_NO_REG;
    bool is_short =
        unit && displacement % unit == 0 && displacement / unit == (int8_t)(displacement / unit);
    unsigned mod = !has_base || (!displacement && (inst->base & 7) != X86_RBP) ? 0
                   : is_short                                                  ? 1
                                                                               : 2;
    if (has_base && inst->index == X86_NO_REG && (inst->base & 7) != X86_RSP) {
        *out++ = (uint8_t)(mod << 6 | reg | (inst->base & 7));
    } else {
        unsigned index = inst->index == X86_NO_REG ? X86_RSP : inst->index & 7;
        *out++ = (uint8_t)(mod << 6 | reg | SIB_FOLLOWS);
        *out++ = (uint8_t)((unsigned)inst->scale_log2 << 6 | index << 3 |
                           (has_base ? inst->base & 7 : X86_RBP));
    }
    if (mod == 1)
        return put(out, (uint32_t)(displacement / unit), 1);
    return mod == 2 || !has_base ? put(out, (uint32_t)displacement, 4) : out;
}

unsigned x86_encode(const X86Inst *inst, uint8_t *out)
{
    const X86OpInfo *info = &x86_ops[inst->op];
    bool evex = info->encodings == X86_EVEX || (info->encodings == X86_BOTH && inst->evex);
    Fields f = gather_fields(inst, info, evex);
    uint8_t *at = (evex                            ? put_evex
                   : info->encodings == X86_LEGACY ? put_legacy_prefixes
                                                   : put_vex)(out, inst, info, &f);
    *at++ = (uint8_t)f.opcode;
    if (f.has_modrm && f.rm == X86_IN_MEMORY)
        at = put_memory(at, inst, &f);
    else if (f.has_modrm)
        *at++ = (uint8_t)(0xc0 | (f.reg & 7) << 3 | (f.rm & 7));
    return (unsigned)(put(at, f.imm, f.imm_bytes) - out);
}
