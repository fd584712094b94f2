/* Prints the IR. Constants stand where they are used, and exits and arms that the parser would
 * supply are left out. */
#include <inttypes.h>

#include "ir/eval.h"
#include "ir/text.h"

enum { MAX_INDENT = 40 };

const char *ir_type_name(IrType type)
{
    static const char names[IR_NUM_TYPES][13] = {
        "void", "i1",  "i8",          "i16",        "i32",          "i64",       "f16",
        "f32",  "f64", "ptr.private", "ptr.global", "ptr.constant", "ptr.local", "ptr.generic"};
    return names[type];
}

static void print_operand(Buffer *out, const IrFunc *fn, Value value)
{
    uint64_t bits;
    if (value >= fn->num_insts || !ir_get_const(fn, value, &bits)) {
        buffer_printf(out, "%%%u", value);
        return;
    }
    IrType type = ir_type_of(fn, value);
    double real = ir_is_float(type) ? ir_float_value(type, bits) : 0;
    int64_t whole = type == IR_I1 ? (int64_t)bits : sign_extend(bits, ir_type_bits(type));
    if (ir_is_float(type) && real - real == 0)
        buffer_printf(out, "%.*g", type == IR_F64 ? 17 : 9, real);
    else if (!ir_is_float(type) && whole > -0x10000 && whole < 0x10000)
        buffer_printf(out, "%" PRId64, whole);
    else
        buffer_printf(out, "0x%" PRIx64, bits);
    buffer_printf(out, ":%s", ir_type_name(type));
}

static void print_immediate(Buffer *out, const IrModule *module, const IrInst *inst)
{
    switch (inst->op) {
    case IR_BLOCK:
    case IR_LOOP:
    case IR_IF:
    case IR_ELSE:
    case IR_END:
    case IR_PHI: break;
    case IR_EXIT:
    case IR_CONTINUE: buffer_printf(out, " ^%u", inst->imm); break;
    case IR_CALL: buffer_printf(out, " @%s", module->funcs.data[inst->imm]->name); break;
    case IR_GLOBAL: buffer_printf(out, " @%s", module->globals.data[inst->imm].name); break;
    case IR_LOAD:
    case IR_STORE:
    case IR_COPY:
    case IR_FILL:
        buffer_printf(out, " #%u align %u", ir_access_components(inst), ir_access_align(inst));
        if (inst->imm >> 16)
            buffer_printf(out, " surface %u", inst->imm >> 16);
        break;
    default:
        if (inst->imm || inst->op == IR_EXTRACT || inst->op == IR_SET ||
            (!inst->num_args && inst->op != IR_UNDEF && inst->op != IR_RETURN &&
             inst->op != IR_UNREACHABLE))
            buffer_printf(out, " #%u", inst->imm);
    }
    if (inst->flags)
        buffer_printf(out, " !%u", inst->flags);
}

static bool is_implied_exit(const IrFunc *fn, Value v)
{
    const IrInst *inst = &fn->insts[v];
    return inst->op == IR_EXIT && !inst->num_args && fn->insts[inst->imm].op != IR_LOOP &&
           (fn->insts[inst->imm].imm == v + 1 || ir_end_of(fn, inst->imm) == v + 1);
}

static bool is_implied(const IrFunc *fn, Value v)
{
    const IrInst *inst = &fn->insts[v];
    return inst->op == IR_NOP || inst->op == IR_CONST || is_implied_exit(fn, v) ||
           (inst->op == IR_ELSE && inst->imm == v + 2 && is_implied_exit(fn, v + 1));
}

static void print_types(Buffer *out, const uint8_t *types, uint32_t count, const KernelInfo *kernel)
{
    buffer_putc(out, '(');
    for (uint32_t i = 0; i < count; i++) {
        buffer_printf(out, "%s%s", i ? ", " : "", ir_type_name(types[i]));
        if (kernel && kernel->args[i].kind == ARG_VALUE)
            buffer_printf(out, " value %u", kernel->args[i].size);
        if (kernel && kernel->args[i].qualifiers & QUALIFIER_RESTRICT)
            buffer_puts(out, " restrict");
    }
    buffer_putc(out, ')');
}

static void print_inst(Buffer *out, const IrModule *module, const IrFunc *fn, Value v)
{
    const IrInst *inst = &fn->insts[v];
    if (inst->type || ir_has(inst, OP_OPENS) || ir_ops[inst->op].signature == SIG_TUPLE)
        buffer_printf(out, "%%%u = ", v);
    buffer_puts(out, ir_ops[inst->op].text);
    if (inst->type)
        buffer_printf(out, " %s", ir_type_name(inst->type));
    print_immediate(out, module, inst);
    for (uint32_t i = 0; i < inst->num_args; i++) {
        buffer_puts(out, i ? ", " : " ");
        print_operand(out, fn, ir_args(fn, inst)[i]);
    }
    buffer_putc(out, '\n');
}

void ir_print_func(Buffer *out, const IrModule *module, const IrFunc *fn)
{
    buffer_printf(out, "%s @%s", fn->kernel ? "kernel" : "func", fn->name);
    print_types(out, fn->param_types, fn->num_params, fn->kernel);
    buffer_putc(out, ' ');
    print_types(out, fn->result_types, fn->num_results, NULL);
    buffer_printf(out, "%s%s%s%s\n", fn->is_exported ? " exported" : "",
                  fn->inlining == INLINE_NEVER    ? " noinline"
                  : fn->inlining == INLINE_ALWAYS ? " inline"
                                                  : "",
                  fn->is_raw ? " raw" : "", fn->insts ? " {" : "");
    if (!fn->insts)
        return;
    VEC_EACH (slot, fn->slots)
        buffer_printf(out, "  private %u align %u\n", slot->size, slot->align);
    int depth = 1;
    for (Value v = 1; v < fn->num_insts; v++) {
        const IrInst *inst = &fn->insts[v];
        if (is_implied(fn, v))
            continue;
        depth -= inst->op == IR_ELSE || inst->op == IR_END;
        buffer_printf(out, "%*s", 2 * MIN(depth, MAX_INDENT), "");
        depth += inst->op == IR_ELSE || ir_has(inst, OP_OPENS);
        print_inst(out, module, fn, v);
    }
    buffer_puts(out, "}\n");
}

void ir_print_module(Buffer *out, const IrModule *module)
{
    VEC_EACH (global, module->globals) {
        buffer_printf(out, "data @%s %s %u align %u", global->name,
                      ir_type_name(ir_pointer_type(global->space)), global->size, global->align);
        for (uint32_t i = 0; global->bytes && i < global->size; i++)
            buffer_printf(out, "%s%02x", i ? "" : " = ", global->bytes[i]);
        VEC_EACH (relocation, global->relocations)
            buffer_printf(out, " at %u @%s", relocation->offset,
                          module->globals.data[relocation->global].name);
        buffer_putc(out, '\n');
    }
    VEC_EACH (fn, module->funcs)
        ir_print_func(out, module, *fn);
}
