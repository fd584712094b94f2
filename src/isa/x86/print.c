/* Prints an instruction in Intel's syntax. */
#include "isa/x86/inst.h"

static void print_general(Buffer *out, unsigned reg, unsigned size)
{
    static const char names[8][3] = {"ax", "cx", "dx", "bx", "sp", "bp", "si", "di"};
    if (reg >= 8)
        buffer_printf(out, "r%u%s", reg, size == 8 ? "" : size == 4 ? "d" : size == 2 ? "w" : "b");
    else if (size == 1)
        buffer_printf(out, "%.*sl", reg < X86_RSP ? 1 : 2, names[reg]);
    else
        buffer_printf(out, "%s%s", size == 8 ? "r" : size == 4 ? "e" : "", names[reg]);
}

static void print_vector(Buffer *out, unsigned reg, unsigned size)
{
    buffer_printf(out, "%cmm%u", size == 64 ? 'z' : size == 32 ? 'y' : 'x', reg);
}

static void print_memory(Buffer *out, const X86Inst *inst, char letter, uint32_t end)
{
    if (inst->base == X86_RIP) {
        buffer_printf(out, "[0x%x]", end + (uint32_t)inst->displacement);
        return;
    }
    buffer_putc(out, '[');
    if (inst->base != X86_NO_REG)
        print_general(out, inst->base, 8);
    if (inst->index != X86_NO_REG) {
        buffer_puts(out, inst->base == X86_NO_REG ? "" : "+");
        if (letter == 'M' || letter == 'H')
            print_vector(out, inst->index, inst->size >> (letter == 'H'));
        else
            print_general(out, inst->index, 8);
        buffer_printf(out, "*%u", 1u << inst->scale_log2);
    }
    int64_t displacement = inst->displacement;
    if (displacement)
        buffer_printf(out, "%c0x%x", displacement < 0 ? '-' : '+',
                      (unsigned)(displacement < 0 ? -displacement : displacement));
    buffer_putc(out, ']');
}

static void print_operand(Buffer *out, const X86Inst *inst, unsigned index, uint32_t end)
{
    const X86OpInfo *info = &x86_ops[inst->op];
    char letter = info->operands[index];
    unsigned reg = inst->regs[index];
    unsigned general = info->w == X86_SIZED                 ? inst->size
                       : info->w == X86_W1 || letter == 'o' ? 8
                                                            : 4;
    if (reg == X86_IN_MEMORY) {
        print_memory(out, inst, letter, end);
        return;
    }
    switch (letter) {
    case 'i': buffer_printf(out, "0x%x", (unsigned)inst->imm & 0xff); break;
    case 'I':
        buffer_printf(out, "0x%llx", (unsigned long long)inst->imm & low_mask(8 * general));
        break;
    case 'j': buffer_printf(out, "0x%x", end + (uint32_t)inst->imm); break;
    case 'k':
    case 'l':
    case 'n': buffer_printf(out, "k%u", reg); break;
    case 'x':
    case 'v':
    case 'm':
    case '4': print_vector(out, reg, inst->size); break;
    case 'y':
    case 'h': print_vector(out, reg, inst->size / 2); break;
    case 'z':
    case 'u':
    case 'q': print_vector(out, reg, 16); break;
    default:
        print_general(out, reg,
                      letter == 'b'   ? 1
                      : letter == 's' ? 2
                      : letter == 'd' ? 4
                                      : general);
    }
}

void x86_print(Buffer *out, const X86Inst *inst, uint32_t end)
{
    static const char conditions[16][4] = {"", "", "b", "nb", "z", "nz", "be", "nbe",
                                           "", "", "",  "",   "l", "nl", "le", "nle"};
    const X86OpInfo *info = &x86_ops[inst->op];
    buffer_printf(out, "%s%s", info->mnemonic, conditions[inst->condition]);
    for (unsigned i = 0; info->operands[i]; i++) {
        buffer_puts(out, i ? ", " : " ");
        print_operand(out, inst, i, end);
        if (!i && inst->mask)
            buffer_printf(out, " {k%u}%s", inst->mask, inst->zeroes ? " {z}" : "");
    }
}
