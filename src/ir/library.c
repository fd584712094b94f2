/* Finds functions in the builtin library, derives their vector overloads, and emits calls. */
#include "ir/library_tables.h"

static const char *text_at(const IrLibrary *library, uint32_t offset)
{
    return (const char *)library->bytes + offset;
}

LibOverloads library_overloads(const IrLibrary *library, const char *name)
{
    for (uint32_t at = library_hash(name); library->names[at]; at = (at + 1) % LIB_NAME_SLOTS) {
        uint32_t first = library->names[at] - 1u;
        if (!strcmp(text_at(library, library->funcs[first].name), name))
            return (LibOverloads){first, library->funcs[first].num_overloads};
    }
    return (LibOverloads){0};
}

int32_t library_find(const IrLibrary *library, const char *name)
{
    LibOverloads found = library_overloads(library, name);
    return found.count ? (int32_t)found.first : NO_BUILTIN;
}

IrFunc library_func(const IrLibrary *library, uint32_t index)
{
    const LibFunc *f = &library->funcs[index];
    return (IrFunc){
        .name = text_at(library, f->name),
        .insts = f->num_insts ? (IrInst *)library->insts + f->first_inst : NULL,
        .extra_args = (Value *)library->extra_args + f->first_extra_arg,
        .num_insts = f->num_insts,
        .num_extra_args = f->num_extra_args,
        .param_types = library->bytes + f->ir_types,
        .result_types = library->bytes + f->ir_types + f->num_params,
        .num_params = f->num_params,
        .num_results = f->num_results,
        .slots = {(IrSlot *)library->slots + f->first_slot, f->num_slots, f->num_slots},
        .inlining = (IrInlining)f->inlining,
    };
}

uint32_t library_import_global(IrModule *module, uint32_t index)
{
    const IrLibrary *library = module->library;
    if (!module->library_globals)
        module->library_globals = NEW_ARRAY(&module->job->arena, uint32_t, library->num_globals);
    if (!module->library_globals[index]) {
        const LibGlobal *g = &library->globals[index];
        IrGlobal global = {text_at(library, g->name), g->space, g->size, g->align,
                           g->data ? library->bytes + g->data : NULL};
        module->library_globals[index] = 1 + ir_add_global(module, global);
    }
    return module->library_globals[index] - 1;
}

static IrType component_type(LibType type)
{
    static const uint8_t types[LIB_IMAGE] = {IR_VOID, IR_I1,  IR_I8,  IR_I8,  IR_I16,
                                             IR_I16,  IR_I32, IR_I32, IR_I64, IR_I64,
                                             IR_F16,  IR_F32, IR_F64, IR_I32, IR_I32};
    return type.kind >= LIB_IMAGE ? IR_PTR_GLOBAL : (IrType)types[type.kind];
}

IrType library_ir_type(LibType type)
{
    return type.is_pointer ? ir_pointer_type(type.space) : component_type(type);
}

static unsigned component_bytes(LibType type)
{
    return ir_type_bits(component_type(type)) / 8;
}

/* The one rule for vector overloads: every type gains lanes, but for the parameters in `scalars`.
 */
static LibSignature widened(LibSignature s, unsigned rules, unsigned lanes, unsigned scalars)
{
    s.repeats = s.result.lanes = (uint8_t)lanes;
    if (rules & RULE_RELATIONAL)
        s.result.kind = (uint8_t)(LIB_CHAR + 2 * log2_u64(component_bytes(s.params[0])));
    for (unsigned i = 0; i < s.num_params; i++)
        s.params[i].lanes = scalars >> i & 1 ? 1 : s.repeats;
    return s;
}

unsigned library_signatures(const IrLibrary *library, uint32_t func, unsigned lanes,
                            LibSignature out[2])
{
    const LibFunc *f = &library->funcs[func];
    const LibType *types = library->types + f->first_type;
    LibSignature written = {func, 1, f->arity, f->rules & RULE_RETURNS_SIZE, types[0]};
    memcpy(written.params, types + 1, f->arity * sizeof *types);
    if (lanes == 1 || !(f->rules & (RULE_SCALAR_AND_VECTORS | RULE_ONLY_VECTORS))) {
        out[0] = written;
        return !(f->rules & RULE_ONLY_VECTORS);
    }
    unsigned scalars = f->rules & RULE_BROADCAST_MASK, count = 0;
    if (scalars)
        out[count++] = widened(written, f->rules, lanes, scalars);
    out[count++] = widened(written, f->rules, lanes, 0);
    return count;
}

static Value pointer_for(Builder *b, LibType param, Value pointer, unsigned repeat)
{
    if (repeat)
        pointer = ir_binary_imm(b, IR_PTR_ADD, pointer, repeat * component_bytes(param));
    IrType wanted = library_ir_type(param);
    return ir_type_of(b->fn, pointer) == wanted ? pointer
                                                : ir_convert(b, IR_PTR_CAST, wanted, pointer);
}

void library_call(Builder *b, const LibSignature *s, const Value *args, Value *results)
{
    const LibFunc *f = &b->module->library->funcs[s->func];
    for (unsigned repeat = 0; repeat < s->repeats; repeat++) {
        Value passed[MAX_LIB_PARAMS * MAX_LIB_LANES], *next = passed;
        const Value *arg = args;
        for (const LibType *param = s->params; param < s->params + s->num_params; param++) {
            unsigned lanes = param->is_pointer ? 1 : param->lanes;
            if (param->is_pointer)
                *next++ = pointer_for(b, *param, *arg, repeat);
            else if (s->repeats > 1)
                *next++ = arg[lanes > 1 ? repeat : 0];
            else
                next = mempcpy(next, arg, lanes * sizeof *arg);
            arg += lanes;
        }
        Value *result = results + repeat;
        ir_emit_tuple(b, (IrInst){.op = IR_BUILTIN, .imm = s->func}, passed, f->num_params,
                      f->num_results, result);
        if (s->returns_size)
            *result = ir_resize(b, ir_int_type(b->module->pointer_bytes), *result, false);
        if (s->repeats > 1 && f->rules & RULE_RELATIONAL)
            *result = ir_convert(b, IR_SEXT, library_ir_type(s->result),
                                 ir_binary_imm(b, IR_INE, *result, 0));
    }
}

Value library_pick(Builder *b, const Value *choices, unsigned count, Value index)
{
    uint64_t known;
    if (ir_get_const(b->fn, index, &known))
        return choices[known % count];
    Value left[2 * MAX_LIB_LANES];
    memcpy(left, choices, count * sizeof *left);
    index = ir_resize(b, IR_I32, index, false);
    for (unsigned bit = 1; count /= 2; bit *= 2) {
        Value is_odd = ir_binary_imm(b, IR_INE, ir_binary_imm(b, IR_AND, index, bit), 0);
        for (unsigned i = 0; i < count; i++)
            left[i] = ir_ternary(b, IR_SELECT, is_odd, left[2 * i + 1], left[2 * i]);
    }
    return left[0];
}
