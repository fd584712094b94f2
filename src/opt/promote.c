/* Builds SSA in one copy. The variables are the slots' pieces, then the function's own.
 *
 * A scan first finds each variable's life. If it starts with an assignment whose arm holds all
 * other accesses, nothing outside that arm needs a phi for it; nor does anything after its last
 * use. The copy then keeps each variable's current value, and undoes an IF's first arm at ELSE. */
#include "opt/slots.h"

typedef struct Life {
    Value first, last; /* first is NO_VALUE if the variable may be live from the function's start */
    Value first_arm, last_arm;
    Value last_write;
} Life;

typedef struct VarList {
    uint32_t var;
    struct VarList *next;
} VarList;

typedef struct PhiVars {
    VarList *at_top, *at_end;
    uint32_t num_at_top, num_at_end;
    uint32_t undo_mark;
    Value outer_arm; /* the opener or ELSE around the construct */
} PhiVars;

/* An instruction's access to a run of variables. */
typedef struct Touch {
    Value at, arm;
    uint32_t first, last;
    bool writes, replaces;
} Touch;

typedef struct Undo {
    uint32_t var;
    Value value;
} Undo;

typedef struct Promoter {
    Rewrite w;
    IrModule *module;
    Arena *arena;
    SlotPlan plan;
    uint8_t *types;
    Life *lives;
    PhiVars **phi_vars; /* for each opener */
    VEC(Touch) touches;
    Value *current;
    VEC(Undo) undo;
    VEC(Value) values;
} Promoter;

static void touch_slot(Promoter *p, Value at, Value arm, Value pointer, bool writes)
{
    const SlotLayout *layout = slots_promoted(&p->plan, pointer);
    if (!layout)
        return;
    int64_t start = p->plan.places[pointer].offset, end = layout->size;
    bool is_exact = start != UNKNOWN_OFFSET;
    if (is_exact)
        end = MIN(end, start + slots_access_size(p->module, &p->w.old, &p->w.old.insts[at]));
    start = MAX(start, 0);
    if (start >= end)
        return;
    uint32_t first = layout->piece_at[start], last = layout->piece_at[end - 1];
    const Piece *pieces = p->plan.pieces.data;
    is_exact &= pieces[first].offset == start && pieces[last].offset + pieces[last].size == end;
    VEC_PUSH(p->arena, p->touches, (Touch){at, arm, first, last, writes, writes && is_exact});
}

static void find_touches(Promoter *p)
{
    const IrFunc *fn = &p->w.old;
    for (Value v = 1, arm = NO_VALUE; v < fn->num_insts; v++) {
        const IrInst *inst = &fn->insts[v];
        uint32_t var = p->plan.pieces.len + inst->imm;
        bool is_set = inst->op == IR_SET;
        switch (inst->op) {
        case IR_BLOCK:
        case IR_LOOP:
        case IR_IF:
            p->phi_vars[v] = NEW(p->arena, PhiVars);
            p->phi_vars[v]->outer_arm = arm; /* fall through */
        case IR_ELSE: arm = v; break;
        case IR_END: arm = p->phi_vars[inst->imm]->outer_arm; break;
        case IR_GET:
        case IR_SET:
            p->types[var] = fn->insts[is_set ? inst->args[0] : v].type;
            VEC_PUSH(p->arena, p->touches, (Touch){v, arm, var, var, is_set, is_set});
            break;
        case IR_COPY: touch_slot(p, v, arm, inst->args[1], false); /* fall through */
        case IR_LOAD:
        case IR_STORE:
        case IR_FILL:
        case IR_FORGET: touch_slot(p, v, arm, ir_args(fn, inst)[0], inst->op != IR_LOAD); break;
        }
    }
}

static void find_lives(Promoter *p, uint32_t num_vars)
{
    const IrFunc *fn = &p->w.old;
    VEC_EACH (touch, p->touches) {
        for (Life *life = &p->lives[touch->first]; life <= &p->lives[touch->last]; life++) {
            if (!life->last && touch->replaces)
                *life = (Life){.first = touch->at, .first_arm = touch->arm};
            life->last = touch->at;
            life->last_arm = touch->arm;
        }
    }
    for (Life *life = p->lives; life < p->lives + num_vars; life++) {
        if (life->first_arm && life->last > fn->insts[life->first_arm].imm)
            life->first = NO_VALUE;
        for (Value opener = opener_of_arm(fn, life->last_arm); opener > life->first;
             opener = opener_of_arm(fn, p->phi_vars[opener]->outer_arm))
            if (fn->insts[opener].op == IR_LOOP)
                life->last = fn->insts[opener].imm;
    }
}

static void add_var(Promoter *p, VarList **list, uint32_t *count, uint32_t var)
{
    VarList *link = NEW_UNINIT(p->arena, VarList, 1);
    *link = (VarList){var, *list};
    *list = link;
    ++*count;
}

/* A construct that also holds the variable's previous write has been dealt with. */
static void place_phis(Promoter *p, const Touch *touch, uint32_t var)
{
    const IrFunc *fn = &p->w.old;
    Life *life = &p->lives[var];
    for (Value opener = opener_of_arm(fn, touch->arm);
         opener > MAX(life->first, life->last_write);) {
        PhiVars *phis = p->phi_vars[opener];
        if (fn->insts[opener].op == IR_LOOP)
            add_var(p, &phis->at_top, &phis->num_at_top, var);
        if (ir_end_of(fn, opener) >= life->last)
            break;
        add_var(p, &phis->at_end, &phis->num_at_end, var);
        opener = opener_of_arm(fn, phis->outer_arm);
    }
    life->last_write = touch->at;
}

static Value get(Promoter *p, uint32_t var)
{
    return p->current[var] ? p->current[var] : ir_undef(&p->w.b, p->types[var]);
}

static void set(Promoter *p, uint32_t var, Value value)
{
    VEC_PUSH(p->arena, p->undo, (Undo){var, p->current[var]});
    p->current[var] = value;
}

/* Between two types of one size. */
static Value reinterpret(Builder *b, IrType to, Value value)
{
    IrType from = ir_type_of(b->fn, value), bits = ir_int_type(ir_type_bytes(b->module, to));
    if (from == to)
        return value;
    value = ir_convert(b, ir_is_pointer(from) ? IR_PTR_TO_INT : IR_BITCAST, bits, value);
    return ir_convert(b, ir_is_pointer(to) ? IR_INT_TO_PTR : IR_BITCAST, to, value);
}

/* Moves the bytes of a value up or down into an integer of `size` bytes, filling with zeroes. */
static Value shift_bytes(Builder *b, Value value, int32_t up, uint32_t size)
{
    IrType from = ir_int_type(ir_type_bytes(b->module, ir_type_of(b->fn, value)));
    value = reinterpret(b, from, value);
    if (up < 0)
        value = ir_binary_imm(b, IR_LSHR, ir_resize(b, MAX(from, IR_I32), value, false), -8 * up);
    value = ir_resize(b, ir_int_type(size), value, false);
    return up > 0 ? ir_binary_imm(b, IR_SHL, value, 8 * up) : value;
}

/* Bytes outside the slot are undefined. */
static Value read_bytes(Promoter *p, const SlotLayout *layout, int32_t offset, IrType type)
{
    Builder *b = &p->w.b;
    int32_t size = (int32_t)ir_type_bytes(p->module, type);
    Value sum = NO_VALUE;
    for (int32_t at = MAX(offset, 0); at < MIN(offset + size, (int32_t)layout->size);) {
        uint32_t var = layout->piece_at[at];
        Piece piece = p->plan.pieces.data[var];
        if (piece.offset == offset && piece.size == size)
            return reinterpret(b, type, get(p, var));
        if (size == 8) {
            Value low = read_bytes(p, layout, offset, IR_I32);
            return reinterpret(
                b, type, ir_binary(b, IR_PACK, low, read_bytes(p, layout, offset + 4, IR_I32)));
        }
        Value part = shift_bytes(b, get(p, var), piece.offset - offset, (uint32_t)size);
        sum = sum ? ir_binary(b, IR_OR, sum, part) : part;
        at = piece.offset + piece.size;
    }
    return sum ? reinterpret(b, type, sum) : ir_undef(b, type);
}

static void write_bytes(Promoter *p, const SlotLayout *layout, int32_t offset, Value value)
{
    Builder *b = &p->w.b;
    int32_t end = offset + (int32_t)ir_type_bytes(p->module, ir_type_of(b->fn, value));
    for (int32_t at = MAX(offset, 0); at < MIN(end, (int32_t)layout->size);) {
        uint32_t var = layout->piece_at[at];
        Piece piece = p->plan.pieces.data[var];
        int32_t piece_end = piece.offset + piece.size;
        Value part = value;
        if (piece.offset != offset || piece_end != end)
            part = shift_bytes(b, value, offset - piece.offset, piece.size);
        if (at > piece.offset || end < piece_end) {
            uint64_t written = low_mask(8 * (MIN(end, piece_end) - at)) << 8 * (at - piece.offset);
            Value old = reinterpret(b, ir_int_type(piece.size), get(p, var));
            if (b->fn->insts[old].op != IR_UNDEF)
                part = ir_binary(b, IR_OR, ir_binary_imm(b, IR_AND, old, ~written), part);
        }
        set(p, var, reinterpret(b, piece.type, part));
        at = piece_end;
    }
}

static Value offset_in_slot(Promoter *p, Value pointer)
{
    int32_t offset = p->plan.places[pointer].offset;
    return offset == UNKNOWN_OFFSET ? p->w.r.map[pointer]
                                    : ir_const(&p->w.b, IR_I32, (uint32_t)offset);
}

/* An access at an unknown offset tries each one that it could have. */
static void promote_access(Promoter *p, Value v, const SlotLayout *layout)
{
    Builder *b = &p->w.b;
    const IrInst *inst = &p->w.old.insts[v];
    const Value *args = ir_args(&p->w.old, inst);
    IrType type = ir_access_type(&p->w.old, inst);
    int32_t size = (int32_t)ir_type_bytes(p->module, type),
            count = (int32_t)ir_access_components(inst);
    int32_t known = p->plan.places[args[0]].offset;
    bool is_known = known != UNKNOWN_OFFSET;
    int32_t last = is_known ? known : (int32_t)layout->size - size * count;
    Value loaded[IR_MAX_COMPONENTS] = {0};
    for (int32_t at = is_known ? known : 0; at <= last; at += slots_index_step(layout, inst)) {
        Value is_here = is_known ? NO_VALUE : ir_binary_imm(b, IR_IEQ, p->w.r.map[args[0]], at);
        for (int32_t i = 0; i < count; i++) {
            Value old =
                inst->op == IR_LOAD || is_here ? read_bytes(p, layout, at + i * size, type) : 0;
            if (inst->op == IR_LOAD) {
                loaded[i] = loaded[i] ? ir_ternary(b, IR_SELECT, is_here, old, loaded[i]) : old;
                continue;
            }
            Value value = rewrite_value(&p->w.r, args[1 + i]);
            write_bytes(p, layout, at + i * size,
                        is_here ? ir_ternary(b, IR_SELECT, is_here, value, old) : value);
        }
    }
    rewrite_define_tuple(&p->w.r, v, loaded);
}

/* The type of the piece that starts here and fits in `room`, or else of a smaller part of it. */
static IrType chunk_type(const Promoter *p, const SlotLayout *layout, int32_t at, uint32_t room)
{
    if ((uint32_t)at >= layout->size)
        return IR_I8;
    Piece piece = p->plan.pieces.data[layout->piece_at[at]];
    if (piece.offset == at && piece.size <= room)
        return piece.type;
    return ir_int_type(1u << log2_u64(MIN(room, (uint32_t)(piece.offset + piece.size - at))));
}

/* A COPY or FILL, of which at least one side is promoted. */
static void promote_block_move(Promoter *p, Value v)
{
    Rewriter *r = &p->w.r;
    Builder *b = r->b;
    const IrInst *inst = &r->old->insts[v];
    const SlotLayout *to = slots_promoted(&p->plan, inst->args[0]);
    const SlotLayout *from = slots_promoted(&p->plan, inst->args[1]);
    int32_t to_offset = p->plan.places[inst->args[0]].offset;
    int32_t from_offset = p->plan.places[inst->args[1]].offset;
    uint32_t size = slots_access_size(p->module, r->old, inst);
    for (uint32_t done = 0, step; done < size; done += step) {
        IrType type =
            chunk_type(p, to ? to : from, (to ? to_offset : from_offset) + done, size - done);
        uint32_t common = done | ir_access_align(inst), access = ir_access(1, common & -common);
        step = ir_type_bytes(p->module, type);
        Value value;
        if (inst->op == IR_FILL)
            value = ir_binary_imm(b, IR_IMUL,
                                  ir_resize(b, ir_int_type(step), rewrite_arg(r, v, 1), false),
                                  UINT64_MAX / 0xff);
        else if (from)
            value = read_bytes(p, from, from_offset + done, type);
        else
            ir_load(b, type, ir_binary_imm(b, IR_PTR_ADD, rewrite_arg(r, v, 1), done), access, 0,
                    &value);
        if (to)
            write_bytes(p, to, to_offset + done, value);
        else
            ir_store(b, ir_binary_imm(b, IR_PTR_ADD, rewrite_arg(r, v, 0), done), &value, access,
                     0);
    }
}

static bool promote_memory(Promoter *p, Value v)
{
    Builder *b = &p->w.b;
    const IrInst *inst = &p->w.old.insts[v];
    const SlotLayout *layout = slots_promoted(&p->plan, ir_args(&p->w.old, inst)[0]);
    if (!layout && !(inst->op == IR_COPY && slots_promoted(&p->plan, inst->args[1])))
        return false;
    switch (inst->op) {
    case IR_LOAD:
    case IR_STORE: promote_access(p, v, layout); break;
    case IR_COPY:
    case IR_FILL: promote_block_move(p, v); break;
    case IR_FORGET:
        for (uint32_t at = 0; at < layout->size;
             at += p->plan.pieces.data[layout->piece_at[at]].size)
            set(p, layout->piece_at[at], NO_VALUE);
        break;
    default:
        if (p->plan.places[v].offset != UNKNOWN_OFFSET)
            break;
        /* A pointer into a promoted slot is mapped to its offset. */
        Value offset = offset_in_slot(p, inst->args[0]);
        if (inst->op == IR_PTR_ADD)
            offset = ir_binary(b, IR_IADD, offset,
                               ir_resize(b, IR_I32, rewrite_arg(&p->w.r, v, 1), true));
        p->w.r.map[v] = offset;
    }
    return true;
}

/* The instruction's own operands, then the variables' values. */
static const Value *phi_inputs(Promoter *p, Value v, const VarList *vars)
{
    p->values.len = 0;
    for (uint32_t i = 0; i < p->w.old.insts[v].num_args; i++)
        VEC_PUSH(p->arena, p->values, rewrite_arg(&p->w.r, v, i));
    for (; vars; vars = vars->next)
        VEC_PUSH(p->arena, p->values, get(p, vars->var));
    return p->values.data;
}

static void take_phis(Promoter *p, Value owner, const VarList *vars, const Value *phis)
{
    for (Value phi = owner + 1; p->w.old.insts[phi].op == IR_PHI; phi++)
        p->w.r.map[phi] = *phis++;
    for (; vars; vars = vars->next)
        set(p, vars->var, *phis++);
}

static void copy_jump_or_loop(Promoter *p, Value v)
{
    Builder *b = &p->w.b;
    const IrInst *inst = &p->w.old.insts[v];
    const PhiVars *vars = p->phi_vars[inst->op == IR_LOOP ? v : inst->imm];
    const Value *values = phi_inputs(p, v, inst->op == IR_EXIT ? vars->at_end : vars->at_top);
    if (inst->op == IR_EXIT) {
        ir_exit(b, p->w.r.map[inst->imm], values, p->values.len);
    } else if (inst->op == IR_CONTINUE) {
        ir_continue(b, p->w.r.map[inst->imm], values, p->values.len);
    } else {
        Value *phis = NEW_UNINIT(p->arena, Value, p->values.len);
        p->w.r.map[v] = ir_loop(b, inst->flags, values, p->values.len, phis);
        take_phis(p, v, vars->at_top, phis);
    }
}

static void copy_arm_end(Promoter *p, Value v)
{
    Builder *b = &p->w.b;
    const IrFunc *old = &p->w.old;
    if (old->insts[v].op == IR_ELSE) {
        ir_else(b);
        for (uint32_t mark = p->phi_vars[opener_of_arm(old, v)]->undo_mark; p->undo.len > mark;) {
            Undo undo = VEC_POP(p->undo);
            p->current[undo.var] = undo.value;
        }
        return;
    }
    const PhiVars *vars = p->phi_vars[old->insts[v].imm];
    VEC_RESERVE(p->arena, p->values, ir_count_phis(old, v) + vars->num_at_end + 1);
    ir_end(b, p->values.data);
    if (b->is_reachable)
        take_phis(p, v, vars->at_end, p->values.data);
}

/* Returns false to have the instruction copied as it is. */
static bool promote_inst(Promoter *p, Value v)
{
    const IrInst *inst = &p->w.old.insts[v];
    uint32_t var = p->plan.pieces.len + inst->imm;
    switch (inst->op) {
    case IR_NOP:
    case IR_PHI:
    case IR_EXTRACT: return true;
    case IR_GET: p->w.r.map[v] = get(p, var); return true;
    case IR_SET: set(p, var, rewrite_arg(&p->w.r, v, 0)); return true;
    case IR_IF: p->phi_vars[v]->undo_mark = p->undo.len; return false;
    case IR_LOOP:
    case IR_EXIT:
    case IR_CONTINUE: copy_jump_or_loop(p, v); return true;
    case IR_BUILTIN: return opt_expand_builtin(&p->w.r, v);
    case IR_PTR_ADD:
    case IR_PTR_CAST:
    case IR_LOAD:
    case IR_STORE:
    case IR_COPY:
    case IR_FILL:
    case IR_FORGET: return promote_memory(p, v);
    default: return ir_has(inst, OP_FLOATS);
    }
}

static void copy_function(Promoter *p)
{
    Builder *b = &p->w.b;
    const IrFunc *old = &p->w.old;
    for (Value v = 1; v < old->num_insts; v++) {
        const IrInst *inst = &old->insts[v];
        if (inst->op == IR_ELSE || inst->op == IR_END) {
            copy_arm_end(p, v);
        } else if (b->is_reachable) {
            b->line = inst->line;
            if (!promote_inst(p, v))
                rewrite_copy(&p->w.r, v);
        } else if (ir_has(inst, OP_OPENS)) {
            v = ir_end_of(old, v);
        }
    }
}

static bool promote(IrModule *module, IrFunc *fn, const IrEnv *env, bool allow_indexing)
{
    Promoter p = {.module = module, .arena = &module->job->scratch};
    ArenaMark mark = arena_mark(p.arena);
    p.plan = slots_plan(module, fn, allow_indexing);
    bool has_work = fn->is_raw || p.plan.places;
    if (has_work) {
        uint32_t num_vars = p.plan.pieces.len + fn->num_vars;
        rewrite_start(&p.w, module, fn, env);
        fn->num_vars = 0;
        p.types = NEW_UNINIT(p.arena, uint8_t, num_vars);
        p.lives = NEW_ARRAY(p.arena, Life, num_vars);
        p.current = NEW_ARRAY(p.arena, Value, num_vars);
        p.phi_vars = NEW_UNINIT(p.arena, PhiVars *, p.w.old.num_insts);
        for (uint32_t i = 0; i < p.plan.pieces.len; i++)
            p.types[i] = p.plan.pieces.data[i].type;
        find_touches(&p);
        find_lives(&p, num_vars);
        VEC_EACH (touch, p.touches)
            for (uint32_t var = touch->first; touch->writes && var <= touch->last; var++)
                place_phis(&p, touch, var);
        copy_function(&p);
        rewrite_finish(&p.w);
    }
    arena_release(p.arena, mark);
    return has_work;
}

bool opt_promote(IrModule *module, IrFunc *fn, const IrEnv *env)
{
    return promote(module, fn, env, false);
}

bool opt_promote_indexed(IrModule *module, IrFunc *fn, const IrEnv *env)
{
    return promote(module, fn, env, true);
}
