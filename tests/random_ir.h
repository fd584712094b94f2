/* Makes random raw functions whose behaviour is fully defined. Each takes a ptr.global to
 * RANDOM_MEMORY_BYTES and two i32, returns an i64, and ends after a bounded number of steps. */
#pragma once

#include "ir/builder.h"

enum { RANDOM_MEMORY_BYTES = 128, VARS_PER_TYPE = 3, NUM_SLOTS = 3, MAX_LABELS = 6, MAX_NEST = 5 };
enum { POINTER_VAR = IR_PTR_GENERIC * VARS_PER_TYPE }; /* into the first 64 bytes of memory */

typedef struct Generator {
    Builder b;
    uint64_t state;
    uint32_t num_callees, fuel_var;
    Value exits[MAX_NEST + 1];
    unsigned depth;
    bool is_placed[MAX_LABELS];
    Value recent[IR_NUM_TYPES]; /* in the statement being made */
} Generator;

static const IrType value_types[] = {IR_I32, IR_I64, IR_I8, IR_I16, IR_I1, IR_F32};

static uint32_t below(Generator *g, size_t limit)
{
    g->state = g->state * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)((g->state >> 33) % limit);
}

#define PICK(g, ...) ((const int[]){__VA_ARGS__}[below(g, COUNT_OF(((const int[]){__VA_ARGS__})))])

static IrType random_int_type(Generator *g)
{
    return PICK(g, IR_I32, IR_I32, IR_I32, IR_I64, IR_I64, IR_I16, IR_I8);
}

static Value random_constant(Generator *g, IrType type)
{
    if (type == IR_F32)
        return ir_const_float(&g->b, type, PICK(g, 0, 2, -2, 1, 4, 6, -7) / 2.0);
    uint64_t power = UINT64_C(1) << below(g, ir_type_bits(type));
    uint64_t choices[] = {0, 1, -1, below(g, 40), below(g, 9), power, power - 1, -power, g->state};
    return ir_const(&g->b, type, choices[below(g, COUNT_OF(choices))]);
}

static uint32_t random_var(Generator *g, IrType type)
{
    return type * VARS_PER_TYPE + below(g, VARS_PER_TYPE);
}

static Value random_value(Generator *g, IrType type, unsigned depth);

/* Of `size` aligned bytes, in the first 32 of some object or the 32 after those. */
static Value random_address(Generator *g, uint32_t size, uint32_t align, unsigned object)
{
    Builder *b = &g->b;
    Value base = object < NUM_SLOTS ? ir_leaf(b, IR_SLOT, IR_PTR_PRIVATE, object)
                                    : ir_leaf(b, IR_PARAM, IR_PTR_GLOBAL, 0);
    if (object > NUM_SLOTS && !below(g, 3))
        base = ir_leaf(b, IR_GET, IR_PTR_GENERIC, POINTER_VAR);
    if (!below(g, 6))
        base = ir_convert(b, IR_PTR_CAST, IR_PTR_GENERIC, base);
    if (object >= NUM_SLOTS - 1 && size <= 16 && !below(g, 3)) {
        Value index = random_value(g, PICK(g, IR_I32, IR_I64), below(g, 2));
        uint32_t step = below(g, 17 - size) & -align;
        index = ir_binary_imm(b, IR_AND, index, 15 & -align);
        index = ir_binary_imm(b, PICK(g, IR_IADD, IR_IADD, IR_OR), index, step);
        base = ir_binary(b, IR_PTR_ADD, base,
                         ir_resize(b, PICK(g, IR_I32, IR_I64), index, below(g, 2)));
        size += 16 + step;
    }
    return ir_binary_imm(b, IR_PTR_ADD, base, below(g, 33 - size) & -align);
}

static Value random_load(Generator *g, IrType type)
{
    uint32_t size = ir_type_bits(type) / 8, count = PICK(g, 1, 1, 2),
             align = below(g, 8) ? size : 1;
    Value loaded[2], address = random_address(g, size * count, align, below(g, NUM_SLOTS + 2));
    ir_load(&g->b, type, address, ir_access(count, align), 0, loaded);
    return loaded[below(g, count)];
}

static Value random_pair(Generator *g, IrOp op, IrType first, IrType second, unsigned depth)
{
    Value x = random_value(g, first, depth);
    return ir_binary(&g->b, op, x, random_value(g, second, below(g, 2) ? depth : 0));
}

/* Evaluates its right side only if needed, as && and || do. */
static Value random_logical(Generator *g, unsigned depth)
{
    Builder *b = &g->b;
    uint32_t result = b->fn->num_vars++;
    bool is_or = below(g, 2);
    ir_set(b, result, ir_const(b, IR_I1, is_or));
    Value left = random_value(g, IR_I1, depth);
    ir_if(b, is_or ? ir_unary(b, IR_NOT, left) : left);
    ir_set(b, result, ir_binary_imm(b, IR_SLT, random_load(g, IR_I8), below(g, 9)));
    ir_end(b, NULL);
    memset(g->recent, 0, sizeof g->recent);
    return ir_leaf(b, IR_GET, IR_I1, result);
}

static Value random_condition(Generator *g, unsigned depth)
{
    IrType type = random_int_type(g);
    switch (below(g, 7)) {
    case 3: return random_logical(g, depth);
    case 0:
        return random_pair(g, PICK(g, IR_AND, IR_OR, IR_XOR, IR_IEQ, IR_INE), IR_I1, IR_I1, depth);
    case 1: return ir_unary(&g->b, IR_NOT, random_value(g, IR_I1, depth));
    case 2: return random_pair(g, PICK(g, IR_FEQ, IR_FNE, IR_FLT, IR_FLE), IR_F32, IR_F32, depth);
    default:
        return random_pair(g, PICK(g, IR_IEQ, IR_INE, IR_ULT, IR_ULE, IR_SLT, IR_SLE), type, type,
                           depth);
    }
}

static Value random_float(Generator *g, unsigned depth)
{
    switch (below(g, 4)) {
    case 0:
        return ir_convert(&g->b, PICK(g, IR_S2F, IR_U2F), IR_F32, random_value(g, IR_I32, depth));
    case 1:
        return ir_unary(&g->b, PICK(g, IR_FNEG, IR_FABS, IR_FFLOOR),
                        random_value(g, IR_F32, depth));
    default:
        return random_pair(g, PICK(g, IR_FADD, IR_FSUB, IR_FMUL, IR_FDIV, IR_FMIN), IR_F32, IR_F32,
                           depth);
    }
}

static Value random_integer(Generator *g, IrType type, unsigned depth)
{
    Builder *b = &g->b;
    switch (below(g, 12)) {
    case 0: return random_load(g, type);
    case 1:
        return ir_unary(b, PICK(g, IR_NOT, IR_INEG, IR_IABS, IR_CLZ, IR_POPCOUNT),
                        random_value(g, type, depth));
    case 2:
    case 3: {
        Value other = random_value(g, below(g, 4) ? random_int_type(g) : IR_I1, depth);
        return ir_resize(b, type, other, below(g, 2));
    }
    case 4:
    case 5: return random_pair(g, PICK(g, IR_SHL, IR_LSHR, IR_ASHR, IR_ROTL), type, IR_I32, depth);
    case 6:
        if (type == IR_I64)
            return random_pair(g, IR_PACK, IR_I32, IR_I32, depth);
        if (type == IR_I32 && below(g, 2))
            return ir_unary(b, IR_HIGH, random_value(g, IR_I64, depth));
        return ir_convert(b, IR_F2S, type, random_value(g, IR_F32, depth));
    case 7:
        return random_pair(g,
                           PICK(g, IR_UDIV, IR_SDIV, IR_UREM, IR_SREM, IR_UMIN, IR_UMAX, IR_SMIN,
                                IR_SMAX, IR_UMULHI),
                           type, type, depth);
    default:
        return random_pair(g, PICK(g, IR_IADD, IR_IADD, IR_ISUB, IR_IMUL, IR_AND, IR_OR, IR_XOR),
                           type, type, depth);
    }
}

static Value random_value(Generator *g, IrType type, unsigned depth)
{
    if (g->recent[type] && !below(g, 5))
        return g->recent[type];
    if (!depth || !below(g, 6))
        return below(g, 2) ? random_constant(g, type)
                           : (g->recent[type] = ir_leaf(&g->b, IR_GET, type, random_var(g, type)));
    Value value;
    if (!below(g, 10)) {
        Value condition = random_value(g, IR_I1, depth - 1),
              first = random_value(g, type, depth - 1);
        value = ir_ternary(&g->b, IR_SELECT, condition, first, random_value(g, type, 0));
    } else {
        value = type == IR_I1    ? random_condition(g, depth - 1)
                : type == IR_F32 ? random_float(g, depth - 1)
                                 : random_integer(g, type, depth - 1);
    }
    return below(g, 2) ? g->recent[type] = value : value;
}

static void return_state(Generator *g)
{
    Builder *b = &g->b;
    Value sum = ir_const(b, IR_I64, 0);
    for (size_t i = 0; i < COUNT_OF(value_types); i++) {
        Value value = ir_leaf(b, IR_GET, value_types[i], random_var(g, value_types[i]));
        value = value_types[i] == IR_F32 ? ir_convert(b, IR_F2S, IR_I64, value)
                                         : ir_resize(b, IR_I64, value, false);
        sum = ir_binary(b, IR_IADD, ir_binary_imm(b, IR_IMUL, sum, 31), value);
    }
    ir_return(b, &sum, 1);
}

/* Opens an IF that is taken only so many times in all. */
static void open_if_fuelled(Generator *g)
{
    Builder *b = &g->b;
    Value fuel = ir_binary_imm(b, IR_ISUB, ir_leaf(b, IR_GET, IR_I32, g->fuel_var), 1);
    ir_set(b, g->fuel_var, fuel);
    Value has_fuel = ir_binary(b, IR_SLT, ir_const(b, IR_I32, 0), fuel);
    ir_if(b, ir_binary(b, IR_AND, has_fuel, random_value(g, IR_I1, 2)));
}

static void random_statements(Generator *g, Value label);

static Value add_without_wrap(Builder *b, Value x, uint32_t k)
{
    return ir_arith(b, IR_IADD, IR_NO_SIGNED_WRAP, x, ir_const(b, IR_I32, k), NO_VALUE);
}

static void random_loop(Generator *g)
{
    Builder *b = &g->b;
    bool is_counted = below(g, 2) && !b->fn->num_labels;
    uint32_t counter = b->fn->num_vars++;
    Value some = ir_binary_imm(b, IR_AND, ir_leaf(b, IR_PARAM, IR_I32, 1), 3);
    Value origin = below(g, 3) ? ir_const(b, IR_I32, 0) : some;
    ir_set(b, counter, add_without_wrap(b, origin, below(g, 3) - 1));
    Value limit = below(g, 2) ? add_without_wrap(b, origin, below(g, 6)) : some;
    Value loop = ir_loop(b, PICK(g, 0, 0, 0, 2, 3, IR_UNROLL_NEVER), NULL, 0, NULL);
    if (is_counted) {
        Value index = ir_leaf(b, IR_GET, IR_I32, counter);
        ir_if(b, ir_binary(b, IR_SLE, limit, index));
        ir_exit(b, loop, NULL, 0);
        ir_end(b, NULL);
        ir_set(b, random_var(g, IR_I32), index);
        ir_set(b, counter, add_without_wrap(b, index, 1));
    }
    random_statements(g, loop);
    if (!is_counted)
        open_if_fuelled(g);
    ir_continue(b, loop, NULL, 0);
    if (!is_counted)
        ir_end(b, NULL);
    ir_end(b, NULL);
}

static void random_construct(Generator *g)
{
    Builder *b = &g->b;
    unsigned kind = below(g, 5);
    if (kind == 0) {
        random_loop(g);
        return;
    }
    Value label = kind == 1 ? ir_block(b) : ir_if(b, random_value(g, IR_I1, 2));
    random_statements(g, label);
    if (kind == 2) {
        ir_else(b);
        random_statements(g, label);
    }
    ir_end(b, NULL);
}

static void random_write(Generator *g)
{
    Builder *b = &g->b;
    IrType type = random_int_type(g);
    uint32_t size = ir_type_bits(type) / 8, count = PICK(g, 1, 1, 2),
             object = below(g, NUM_SLOTS + 2);
    Value args[3] = {random_address(g, size * count, size, object)};
    if (below(g, 4)) {
        args[1] = random_value(g, type, 3);
        args[2] = random_value(g, type, 1);
        ir_store(b, args[0], args + 1, ir_access(count, size), 0);
        return;
    }
    uint32_t source = below(g, NUM_SLOTS + 1);
    bool is_copy = source != MIN(object, NUM_SLOTS);
    args[1] = is_copy ? random_address(g, size * count, size, source) : random_value(g, IR_I8, 1);
    args[2] = ir_const(b, IR_I64, size * count);
    ir_emit(b, (IrInst){is_copy ? IR_COPY : IR_FILL, .imm = ir_access(1, size)}, args, 3);
}

/* Updates one word, perhaps differently in the arms of an IF. */
static void random_update(Generator *g)
{
    Builder *b = &g->b;
    Value value, address = ir_binary_imm(b, IR_PTR_ADD, ir_leaf(b, IR_PARAM, IR_PTR_GLOBAL, 0),
                                         4 * below(g, 4));
    ir_load(b, IR_I32, address, ir_access(1, 4), 0, &value);
    bool branches = below(g, 2);
    ir_if(b, branches ? random_value(g, IR_I1, 1) : ir_const(b, IR_I1, 1));
    for (int arm = 0; arm <= branches; arm++) {
        if (arm)
            ir_else(b);
        memset(g->recent, 0, sizeof g->recent);
        Value sum = ir_binary(b, IR_IADD, value, random_value(g, IR_I32, 2));
        ir_store(b, address, &sum, ir_access(1, 4), 0);
    }
    ir_end(b, NULL);
}

static void random_jump(Generator *g)
{
    Builder *b = &g->b;
    uint32_t label = b->fn->num_labels ? below(g, b->fn->num_labels) : 0;
    if (b->fn->num_labels && !g->is_placed[label] && below(g, 2)) {
        g->is_placed[label] = true;
        ir_label(b, label);
        return;
    }
    open_if_fuelled(g);
    if (b->fn->num_labels && below(g, 4))
        ir_goto(b, label);
    else if (g->depth && below(g, 6))
        ir_exit(b, g->exits[below(g, g->depth)], NULL, 0);
    else
        return_state(g);
    ir_end(b, NULL);
}

static void move_pointer(Generator *g)
{
    Builder *b = &g->b;
    Value memory =
        ir_convert(b, IR_PTR_CAST, IR_PTR_GENERIC, ir_leaf(b, IR_PARAM, IR_PTR_GLOBAL, 0));
    ir_set(b, POINTER_VAR, ir_binary_imm(b, IR_PTR_ADD, memory, 8 * below(g, 4)));
}

static void random_statement(Generator *g)
{
    Builder *b = &g->b;
    memset(g->recent, 0, sizeof g->recent);
    unsigned kind = below(g, 14);
    IrType type = below(g, 2) ? IR_I32 : value_types[below(g, COUNT_OF(value_types))];
    if (kind < 3 && g->depth < MAX_NEST) {
        random_construct(g);
    } else if (kind == 3 || kind == 4) {
        random_write(g);
    } else if (kind == 5 || (kind == 6 && b->fn->num_labels)) {
        random_jump(g);
    } else if (kind == 9) {
        random_update(g);
    } else if (kind == 8) {
        move_pointer(g);
    } else if (kind == 7 && g->num_callees && !below(g, 3)) {
        Value result, args[] = {ir_leaf(b, IR_PARAM, IR_PTR_GLOBAL, 0), 0, 0};
        args[1] = random_value(g, IR_I32, 1);
        args[2] = random_value(g, IR_I32, 0);
        ir_call(b, below(g, g->num_callees), args, &result);
        ir_set(b, random_var(g, IR_I64), result);
    } else {
        Value value = random_value(g, type, below(g, 5));
        ir_set(b, random_var(g, type), value);
    }
}

static void random_statements(Generator *g, Value label)
{
    g->exits[g->depth++] = label;
    for (unsigned count = below(g, 5); count--;)
        random_statement(g);
    if (!below(g, 8))
        ir_exit(&g->b, g->exits[below(g, g->depth)], NULL, 0);
    g->depth--;
    memset(g->recent, 0, sizeof g->recent);
}

static void set_first_state(Generator *g)
{
    Builder *b = &g->b;
    Value memory = ir_leaf(b, IR_PARAM, IR_PTR_GLOBAL, 0);
    for (uint32_t i = 0; i < NUM_SLOTS; i++) {
        Value slot =
            ir_leaf(b, IR_SLOT, IR_PTR_PRIVATE, ir_add_slot(b->module, b->fn, (IrSlot){32, 8, ""}));
        Value args[] = {slot, ir_binary_imm(b, IR_PTR_ADD, memory, 32 * i + 32),
                        ir_const(b, IR_I64, 32)};
        ir_emit(b, (IrInst){IR_COPY, .imm = ir_access(1, 8)}, args, 3);
    }
    for (size_t t = 0; t < COUNT_OF(value_types); t++) {
        for (uint32_t i = 0; i < VARS_PER_TYPE; i++) {
            IrType type = value_types[t];
            Value value =
                ir_binary_imm(b, IR_IMUL, ir_leaf(b, IR_PARAM, IR_I32, 1 + i % 2), 1 + 77 * i);
            value = type == IR_F32  ? ir_convert(b, IR_S2F, type, value)
                    : type == IR_I1 ? ir_binary_imm(b, IR_SLT, value, 5)
                                    : ir_resize(b, type, value, true);
            ir_set(b, type * VARS_PER_TYPE + i, value);
        }
    }
    ir_set(b, g->fuel_var, ir_const(b, IR_I32, 40));
    move_pointer(g);
}

/* It may call the functions that the module already has. */
static IrFunc *add_random_func(IrModule *module, uint64_t number, bool has_gotos)
{
    static const uint8_t params[] = {IR_PTR_GLOBAL, IR_I32, IR_I32}, results[] = {IR_I64};
    Generator g = {.state = number * 0x9e3779b97f4a7c15u, .num_callees = module->funcs.len};
    uint32_t index = ir_add_func(module, arena_printf(&module->job->arena, "f%u", g.num_callees));
    IrFunc *fn = module->funcs.data[index];
    *fn = (IrFunc){fn->name, .param_types = params, .result_types = results, .num_params = 3,
                   .num_results = 1};
    ir_begin_raw(&g.b, module, fn);
    g.fuel_var = IR_NUM_TYPES * VARS_PER_TYPE;
    fn->num_vars = g.fuel_var + 1;
    fn->num_labels = has_gotos ? 1 + below(&g, MAX_LABELS) : 0;
    set_first_state(&g);
    for (unsigned count = 2 + below(&g, 14); count--;)
        random_statement(&g);
    for (uint32_t label = 0; label < fn->num_labels; label++)
        if (!g.is_placed[label])
            ir_label(&g.b, label);
    return_state(&g);
    ir_finish(&g.b);
    return fn;
}
