/* `__ir_NAME(...)`: how the builtin library spells an IR operation. docs/builtins.md lists them. */
#include "clc/builtin_call.h"

static Type *field_type(Clc *c, bool is_pointer, bool is_wide)
{
    if (is_pointer)
        return type_pointer(c, type_in_space(c, type_basic(c, TYPE_VOID), SPACE_GLOBAL));
    return type_basic(c, is_wide ? TYPE_ULONG : TYPE_UINT);
}

static Expr *take_first(CallSite *site)
{
    if (!site->count)
        clc_fatal(site->c, site->loc, "too few arguments for '%s'", site->name);
    site->count--;
    return *site->args++;
}

static uint32_t take_constant(CallSite *site)
{
    int64_t value;
    if (!expr_integer(take_first(site), &value))
        clc_fatal(site->c, site->loc, "the first argument of '%s' is not a constant", site->name);
    return (uint32_t)value;
}

static void convert_operands(const CallSite *site, uint32_t first, Type *type)
{
    for (uint32_t i = first; i < site->count; i++)
        site->args[i] = expr_pass(site->c, site->args[i], type);
}

static void describe_texel(IrInst *head, const Type *image, const Type *texel)
{
    head->imm = image->shape;
    head->flags = texel->element == TYPE_INT ? IR_SIGNED : 0;
}

/* Takes the arguments that are not operands, and gives the result's type; NULL for arithmetic. */
static Type *check_special(CallSite *site, IrInst *head)
{
    Clc *c = site->c;
    Type *none = type_basic(c, TYPE_VOID), *example;
    uint32_t align;
    switch (head->op) {
    case IR_NOP: return take_first(site)->type->plain;
    case IR_QUERY: head->imm = take_constant(site); return type_basic(c, TYPE_BOOL);
    case IR_FENCE:
    case IR_BARRIER: head->imm = take_constant(site); return none;
    case IR_SYSVAL:
        head->imm = take_constant(site);
        return field_type(c, head->imm == SYSVAL_PRINTF_BUFFER, head->imm < SYSVAL_LOCAL_ID);
    case IR_IMAGE_INFO:
        head->imm = take_constant(site);
        return field_type(c, head->imm == IMAGE_FIELD_DATA, head->imm >= IMAGE_FIELD_ROW_PITCH);
    case IR_ATOMIC: head->flags = (uint16_t)take_constant(site); return site->args[1]->type->plain;
    case IR_LOAD:
        align = take_constant(site);
        example = take_first(site)->type->plain;
        head->imm = ir_access(example->lanes, align);
        return example;
    case IR_STORE:
        align = take_constant(site);
        head->imm = ir_access(site->args[1]->type->lanes, align);
        return none;
    case IR_IMAGE_SAMPLE:
    case IR_IMAGE_READ:
        example = take_first(site)->type->plain;
        describe_texel(head, site->args[0]->type, example);
        return example;
    case IR_IMAGE_WRITE:
        describe_texel(head, site->args[0]->type, site->args[2]->type);
        return none;
    case IR_BALLOT:
        convert_operands(site, 0, type_basic(c, TYPE_BOOL));
        return type_basic(c, TYPE_ULONG);
    case IR_PACK:
        convert_operands(site, 0, type_basic(c, TYPE_UINT));
        return type_basic(c, TYPE_ULONG);
    case IR_HIGH:
        convert_operands(site, 0, type_basic(c, TYPE_ULONG));
        return type_basic(c, TYPE_UINT);
    case IR_SHUFFLE: return site->args[0]->type->plain;
    default: return NULL;
    }
}

static Type *check_arithmetic(const CallSite *site, IrOp op)
{
    Clc *c = site->c;
    IrSignature signature = ir_ops[op].signature;
    if (signature < SIG_INT || signature > SIG_FLOAT_COMPARE ||
        site->count != (uint32_t)ir_ops[op].num_args)
        return NULL;
    Type *first = site->args[0]->type->plain;
    bool wants_float = signature == SIG_FLOAT || signature == SIG_FLOAT_COMPARE;
    if (!(wants_float ? kind_is_float : kind_is_integer)(first->kind))
        return NULL;
    convert_operands(site, 1, signature == SIG_SHIFT ? type_basic(c, TYPE_INT) : first);
    return signature >= SIG_INT_COMPARE ? type_basic(c, TYPE_BOOL) : first;
}

Expr *builtin_check_operation(CallSite site, const char *text)
{
    const char *loose = strstr(text, "_loose"), *suffix = loose ?: strstr(text, "_approximate");
    size_t length = suffix ? (size_t)(suffix - text) : strlen(text);
    IrInst head = {.flags = loose ? IR_LOOSE : suffix ? IR_APPROXIMATE : 0};
    while (strncmp(ir_ops[head.op].text, text, length) || ir_ops[head.op].text[length])
        if (++head.op == IR_NUM_OPS)
            return NULL;
    Type *type = check_special(&site, &head);
    if (!type && !(type = check_arithmetic(&site, head.op)))
        return NULL;
    head.type = type->ir;
    return builtin_expr(&site, type, (BuiltinCall){BUILTIN_OPERATION, .head = head});
}

void builtin_generate_operation(IrGen *g, const Expr *call, const Value *args, uint32_t count,
                                Value *out)
{
    IrInst head = call->builtin->head;
    if (head.op == IR_NOP)
        *out = *args;
    else if (ir_ops[head.op].signature == SIG_TUPLE)
        ir_emit_tuple(g->b, head, args, count, call->type->lanes, out);
    else if (call->type->lanes)
        *out = ir_emit(g->b, head, args, count);
    else
        ir_emit(g->b, head, args, count);
}
