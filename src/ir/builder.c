/* The builder's values: appending, constant folding and value numbering.
 *
 * A pure instruction is entered beside its newest operand, which is nearly always in the cache. A
 * hash table takes those with no operand or no room there. The entries serve all scopes, since one
 * whose arm has ended is marked hidden and later overwritten. */
#include "ir/builder_state.h"
#include "ir/eval.h"
#include "ir/library.h"

enum { MAX_INSTS = 1 << 22, MAX_FOLD_DEPTH = 12, FIRST_TABLE_SIZE = 4096 };

static _Noreturn void fail_as_too_large(const Builder *b)
{
    diag_fatal(b->module->job, b->fn->line,
               "function '%s' is too large: the limit is %d operations after inlining", b->fn->name,
               MAX_INSTS);
}

static void reserve_insts(Builder *b, uint32_t capacity)
{
    Job *job = b->module->job;
    if (b->fn->num_insts >= MAX_INSTS)
        fail_as_too_large(b);
    b->fn->insts = job_realloc(job, b->fn->insts, capacity * sizeof(IrInst));
    b->state->marks = job_realloc(job, b->state->marks, capacity);
    b->state->users = job_realloc(job, b->state->users, capacity * sizeof(Users));
    b->state->inst_capacity = capacity;
}

static void resize_table(Builder *b, uint32_t size)
{
    BuilderState *s = b->state;
    NumberedValue *table = job_realloc(b->module->job, NULL, size * sizeof *table);
    memset(table, 0, size * sizeof *table);
    for (uint32_t i = 0; i < s->table_size; i++) {
        if (!s->table[i].value)
            continue;
        uint32_t at = s->table[i].hash & (size - 1);
        while (table[at].value)
            at = (at + 1) & (size - 1);
        table[at] = s->table[i];
    }
    job_release(b->module->job, s->table);
    s->table = table;
    s->table_size = size;
}

void ir_begin(Builder *b, IrModule *module, IrFunc *fn, const IrEnv *env)
{
    uint32_t expected = fn->num_insts + 64;
    *b = (Builder){module, fn, env, .is_reachable = true};
    b->state = NEW(&module->job->scratch, BuilderState);
    fn->insts = NULL;
    fn->extra_args = NULL;
    fn->num_insts = fn->num_extra_args = 0;
    fn->is_raw = false;
    reserve_insts(b, expected + expected / 4);
    resize_table(b, 1u << log2_u64(MIN(expected, FIRST_TABLE_SIZE)));
    builder_append(b, (IrInst){.op = IR_NOP}, NULL, 0);
}

void ir_begin_raw(Builder *b, IrModule *module, IrFunc *fn)
{
    ir_begin(b, module, fn, NULL);
    fn->is_raw = true;
}

void ir_finish(Builder *b)
{
    Job *job = b->module->job;
    BuilderState *s = b->state;
    CHECK(job, !s->open.len);
    ir_unreachable(b);
    void *blocks[] = {s->marks, s->users, s->table, s->open.data, s->jumps.data, s->facts.data};
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        job_release(job, blocks[i]);
    b->fn->insts = job_realloc(job, b->fn->insts, b->fn->num_insts * sizeof(IrInst));
}

static inline void make_room(Builder *b)
{
    if (UNLIKELY(b->fn->num_insts == b->state->inst_capacity))
        reserve_insts(b, b->fn->num_insts * 2);
}

static inline Value append(Builder *b, const IrInst *inst)
{
    IrFunc *fn = b->fn;
    make_room(b);
    Value value = fn->num_insts++;
    fn->insts[value] = *inst;
    fn->insts[value].line = b->line;
    b->state->marks[value] = MARK_NONE;
    b->state->users[value] = (Users){0};
    return value;
}

static uint32_t append_extra_args(Builder *b, const Value *args, uint32_t count)
{
    IrFunc *fn = b->fn;
    uint32_t offset = fn->num_extra_args;
    if (offset + count > 8 * MAX_INSTS)
        fail_as_too_large(b);
    if (offset + count > b->state->extra_capacity) {
        b->state->extra_capacity = 2 * (offset + count) + 32;
        fn->extra_args =
            job_realloc(b->module->job, fn->extra_args, b->state->extra_capacity * sizeof(Value));
    }
    memcpy(fn->extra_args + offset, args, count * sizeof(Value));
    fn->num_extra_args += count;
    return offset;
}

static inline void set_inline_args(IrInst *inst, const Value *args, uint32_t count)
{
    inst->num_args = count;
    for (uint32_t i = 0; i < 3; i++)
        inst->args[i] = i < count ? args[i] : NO_VALUE;
}

Value builder_append(Builder *b, IrInst head, const Value *args, uint32_t num_args)
{
    set_inline_args(&head, args, num_args <= 3 ? num_args : 0);
    head.num_args = num_args;
    if (num_args > 3)
        head.args[0] = append_extra_args(b, args, num_args);
    return append(b, &head);
}

/* A floating value may be asked for where code is unreachable, and goes before the terminator. */
static Value append_before_terminator(Builder *b, const IrInst *inst)
{
    Value last = b->fn->num_insts - 1;
    IrInst terminator = b->fn->insts[last];
    Value value = append(b, inst);
    if (!ir_has(&terminator, OP_TERMINATES))
        return value;
    b->fn->insts[last] = b->fn->insts[value];
    b->fn->insts[value] = terminator;
    if (b->state->jumps.len && VEC_LAST(b->state->jumps).at == last)
        VEC_LAST(b->state->jumps).at = value;
    return last;
}

/* Integer operations that differ only in IR_NO_SIGNED_WRAP are one value. */
static inline uint16_t identifying_flags(const IrInst *inst)
{
    IrSignature signature = ir_ops[inst->op].signature;
    return signature == SIG_INT || signature == SIG_SHIFT ? 0 : inst->flags;
}

static inline bool are_equal(const IrInst *x, const IrInst *y)
{
    return x->op == y->op && x->type == y->type && identifying_flags(x) == identifying_flags(y) &&
           x->imm == y->imm && !memcmp(x->args, y->args, sizeof x->args);
}

static inline uint32_t hash_inst(const IrInst *inst)
{
    uint64_t kind = inst->op | (uint32_t)inst->type << 8 | (uint32_t)identifying_flags(inst) << 16;
    uint64_t first = inst->args[0] | (uint64_t)inst->args[1] << 32;
    uint64_t rest = kind << 32 | (inst->args[2] + inst->imm);
    uint64_t mixed = first * 0x9e3779b97f4a7c15u + rest * 0xc2b2ae3d27d4eb4fu;
    return (uint32_t)((mixed ^ mixed >> 32) * 0x9e3779b97f4a7c15u >> 32);
}

/* These give the entry of an equal instruction, visible or not, or else an empty one. */

static inline Value *find_user(const Builder *b, const IrInst *inst)
{
    if (!inst->num_args)
        return NULL;
    Users *users = &b->state->users[MAX(MAX(inst->args[0], inst->args[1]), inst->args[2])];
    for (Value *user = users->first; user < users->first + COUNT_OF(users->first); user++)
        if (!*user || are_equal(&b->fn->insts[*user], inst))
            return user;
    return NULL;
}

static inline NumberedValue *find_entry(const Builder *b, const IrInst *inst, uint32_t hash)
{
    const BuilderState *s = b->state;
    for (uint32_t at = hash;; at++) {
        NumberedValue *entry = &s->table[at & (s->table_size - 1)];
        if (!entry->value || (entry->hash == hash && are_equal(&b->fn->insts[entry->value], inst)))
            return entry;
    }
}

/* Whether what is appended next may use the value. */
static bool ir_is_visible(const Builder *b, Value value)
{
    return b->state->marks[value] != MARK_HIDDEN || ir_has(&b->fn->insts[value], OP_FLOATS);
}

Value builder_find(const Builder *b, const IrInst *inst)
{
    const Value *user = find_user(b, inst);
    Value found = user ? *user : find_entry(b, inst, hash_inst(inst))->value;
    return ir_is_visible(b, found) ? found : NO_VALUE;
}

static Value *enter_in_table(Builder *b, const IrInst *inst)
{
    BuilderState *s = b->state;
    if (UNLIKELY(s->num_numbered > s->table_size / 2))
        resize_table(b, s->table_size * 4);
    uint32_t hash = hash_inst(inst);
    NumberedValue *entry = find_entry(b, inst, hash);
    s->num_numbered += !entry->value;
    entry->hash = hash;
    return &entry->value;
}

static Value number(Builder *b, const IrInst *inst)
{
    make_room(b); /* before the entry is found, since that moves it */
    Value *entry = find_user(b, inst) ?: enter_in_table(b, inst);
    if (*entry && ir_is_visible(b, *entry)) {
        b->fn->insts[*entry].flags &= inst->flags;
        return *entry;
    }
    return *entry = b->is_reachable ? append(b, inst) : append_before_terminator(b, inst);
}

static Value evaluate(Builder *b, const IrInst *inst)
{
    IrConst args[3] = {0};
    /* Arithmetic takes UNDEF as 0, so that a back end never meets two immediates. */
    IrSignature signature = ir_ops[inst->op].signature;
    bool is_arithmetic = signature >= SIG_INT && signature <= SIG_FLOAT_COMPARE;
    for (uint32_t i = 0; i < inst->num_args; i++) {
        if (!ir_get_const(b->fn, inst->args[i], &args[i].bits) &&
            !(is_arithmetic && b->fn->insts[inst->args[i]].op == IR_UNDEF))
            return NO_VALUE;
        args[i].type = ir_type_of(b->fn, inst->args[i]);
    }
    /* What a pointer's bits mean in another space is the target's business. */
    if (inst->op == IR_IMAGE_INFO || (inst->op == IR_PTR_CAST && args[0].bits))
        return NO_VALUE;
    return ir_const(b, inst->type, ir_eval(inst->op, inst->type, args));
}

static void use_known_conditions(Builder *b, IrInst *inst)
{
    for (uint32_t i = 0; i < inst->num_args; i++) {
        Mark mark = b->state->marks[inst->args[i]];
        if (mark == MARK_TRUE || mark == MARK_FALSE)
            inst->args[i] = ir_const(b, IR_I1, mark == MARK_TRUE);
    }
}

/* A constant goes to the right, and otherwise the older operand to the left. */
static void order_operands(const IrFunc *fn, IrInst *inst)
{
    Value x = inst->args[0], y = inst->args[1];
    if (fn->insts[y].op != IR_CONST && (x > y || fn->insts[x].op == IR_CONST)) {
        inst->args[0] = y;
        inst->args[1] = x;
    }
}

static Value emit_operation(Builder *b, IrInst *inst)
{
    BuilderState *s = b->state;
    Value simpler;
    if (s->facts.len)
        use_known_conditions(b, inst);
    IrOp first = b->fn->insts[inst->args[0]].op;
    if ((first == IR_CONST || first == IR_UNDEF) && (simpler = evaluate(b, inst)))
        return simpler;
    if (b->fn->is_raw)
        return append(b, inst);
    if (!b->is_reachable)
        return ir_undef(b, inst->type);
    if (ir_has(inst, OP_COMMUTES))
        order_operands(b->fn, inst);
    simpler = ++s->fold_depth <= MAX_FOLD_DEPTH ? fold_pure(b, inst) : NO_VALUE;
    s->fold_depth--;
    return simpler ? simpler : number(b, inst);
}

/* The pointer that a generic one was made from, if that is known. */
static Value specific_pointer(const IrFunc *fn, Value pointer)
{
    const IrInst *inst = &fn->insts[pointer];
    return inst->op == IR_PTR_CAST && inst->type == IR_PTR_GENERIC ? inst->args[0] : pointer;
}

static Value emit_effect(Builder *b, IrInst head, const Value *args, uint32_t num_args)
{
    IrFunc *fn = b->fn;
    if (!b->is_reachable && !fn->is_raw)
        return head.type ? ir_undef(b, head.type) : NO_VALUE;
    Value value = builder_append(b, head, args, num_args);
    if (head.op == IR_LOAD || head.op == IR_STORE || head.op == IR_COPY || head.op == IR_FILL ||
        head.op == IR_ATOMIC) {
        Value *addresses = ir_mutable_args(fn, &fn->insts[value]);
        addresses[0] = specific_pointer(fn, addresses[0]);
        if (head.op == IR_COPY)
            addresses[1] = specific_pointer(fn, addresses[1]);
    }
    return value;
}

Value ir_emit(Builder *b, IrInst head, const Value *args, uint32_t num_args)
{
    if (!ir_has(&head, OP_PURE))
        return emit_effect(b, head, args, num_args);
    if (head.op == IR_CONST)
        return ir_const(b, head.type, ir_const_bits(&head));
    set_inline_args(&head, args, num_args);
    if (num_args)
        return emit_operation(b, &head);
    Value simpler = b->env ? fold_leaf(b, &head) : NO_VALUE;
    return simpler ? simpler : number(b, &head);
}

Value ir_arith(Builder *b, IrOp op, unsigned flags, Value x, Value y, Value z)
{
    IrSignature signature = ir_ops[op].signature;
    IrType type = ir_type_of(b->fn, signature == SIG_SELECT ? y : x);
    if (signature == SIG_INT_COMPARE || signature == SIG_FLOAT_COMPARE)
        type = IR_I1;
    else if (op == IR_PACK || op == IR_HIGH)
        type = op == IR_PACK ? IR_I64 : IR_I32;
    IrInst head = {(uint8_t)op, (uint8_t)type, (uint16_t)flags};
    return ir_emit(b, head, (Value[]){x, y, z}, (uint32_t)ir_ops[op].num_args);
}

Value ir_unary(Builder *b, IrOp op, Value x)
{
    return ir_arith(b, op, 0, x, NO_VALUE, NO_VALUE);
}

Value ir_binary(Builder *b, IrOp op, Value x, Value y)
{
    return ir_arith(b, op, 0, x, y, NO_VALUE);
}

Value ir_ternary(Builder *b, IrOp op, Value x, Value y, Value z)
{
    return ir_arith(b, op, 0, x, y, z);
}

Value ir_binary_imm(Builder *b, IrOp op, Value x, uint64_t y)
{
    IrType type = ir_ops[op].signature == SIG_SHIFT ? IR_I32
                  : op == IR_PTR_ADD                ? IR_I64
                                                    : ir_type_of(b->fn, x);
    return ir_binary(b, op, x, ir_const(b, type, y));
}

Value ir_convert(Builder *b, IrOp op, IrType to, Value x)
{
    if (ir_type_of(b->fn, x) == to)
        return x;
    return ir_emit(b, (IrInst){(uint8_t)op, (uint8_t)to}, &x, 1);
}

Value ir_resize(Builder *b, IrType to, Value x, bool is_signed)
{
    IrOp extend = is_signed ? IR_SEXT : IR_ZEXT;
    return ir_convert(b, to < ir_type_of(b->fn, x) ? IR_TRUNC : extend, to, x);
}

Value ir_const(Builder *b, IrType type, uint64_t bits)
{
    bits &= low_mask(ir_type_bits(type));
    return number(
        b, &(IrInst){IR_CONST, (uint8_t)type, .args = {(uint32_t)bits, (uint32_t)(bits >> 32)}});
}

Value ir_const_float(Builder *b, IrType type, double value)
{
    return ir_const(b, type, ir_float_bits(type, value));
}

Value ir_undef(Builder *b, IrType type)
{
    return number(b, &(IrInst){IR_UNDEF, (uint8_t)type});
}

Value ir_leaf(Builder *b, IrOp op, IrType type, uint32_t imm)
{
    return ir_emit(b, (IrInst){(uint8_t)op, (uint8_t)type, .imm = imm}, NULL, 0);
}

void ir_emit_tuple(Builder *b, IrInst head, const Value *args, uint32_t num_args,
                   uint32_t num_results, Value *out)
{
    if (head.op == IR_LOAD && ir_fold_load(b, &head, args[0], out))
        return;
    const uint8_t *types = NULL;
    if (head.op == IR_CALL)
        types = b->module->funcs.data[head.imm]->result_types;
    else if (head.op == IR_BUILTIN)
        types = library_func(b->module->library, head.imm).result_types;
    Value tuple = ir_emit(b, head, args, num_args);
    for (uint32_t i = 0; i < num_results; i++)
        out[i] =
            ir_emit(b, (IrInst){IR_EXTRACT, types ? types[i] : head.type, .imm = i}, &tuple, 1);
}

void ir_load(Builder *b, IrType type, Value address, uint32_t access, unsigned flags, Value *out)
{
    IrInst head = {IR_LOAD, (uint8_t)type, (uint16_t)flags, .imm = access};
    ir_emit_tuple(b, head, &address, 1, ir_access_components(&head), out);
}

void ir_store(Builder *b, Value address, const Value *values, uint32_t access, unsigned flags)
{
    IrInst head = {IR_STORE, IR_VOID, (uint16_t)flags, .imm = access};
    unsigned count = ir_access_components(&head);
    CHECK(b->module->job, count <= IR_MAX_COMPONENTS);
    Value args[1 + IR_MAX_COMPONENTS] = {address};
    memcpy(args + 1, values, count * sizeof(Value));
    ir_emit(b, head, args, 1 + count);
}

void ir_call(Builder *b, uint32_t func, const Value *args, Value *results)
{
    const IrFunc *callee = b->module->funcs.data[func];
    IrInst head = {IR_CALL, .flags = callee->only_computes ? IR_ONLY_COMPUTES : 0, .imm = func};
    ir_emit_tuple(b, head, args, callee->num_params, callee->num_results, results);
}

void ir_set(Builder *b, uint32_t var, Value value)
{
    emit_effect(b, (IrInst){IR_SET, .imm = var}, &value, 1);
}

unsigned ir_float_flags(const BuildOptions *options)
{
    return (options->mad_enable ? IR_CONTRACT : 0) |
           (options->no_signed_zeros ? IR_NO_SIGNED_ZEROS : 0) |
           (options->finite_math ? IR_FINITE : 0) | (options->unsafe_math ? IR_APPROXIMATE : 0);
}
