/* Lowers initialisers: to stores for automatic objects, and to bytes for static ones. */
#include "clc/irgen.h"

/* From this many values on, a constant initialiser is copied from a global. */
enum { LEAST_COPIED_ITEMS = 65 };

static uint32_t add_global(IrGen *g, const Ident *name, const Type *type, AddressSpace space,
                           bool is_exported)
{
    Arena *arena = &g->c->job->arena;
    const char *text = is_exported ? arena_strdup(arena, name->name)
                                   : arena_printf(arena, "%s.%u", name ? name->name : "literal",
                                                  g->module->globals.len);
    return ir_add_global(g->module, (IrGlobal){text, space, MAX(type->size, 1), type->align,
                                               .is_exported = is_exported});
}

uint32_t irgen_global_index(IrGen *g, Variable *variable)
{
    if (!variable->place) {
        uint32_t index = add_global(g, variable->name, variable->type, variable->type->space,
                                    variable->is_exported);
        g->module->globals.data[index].is_declaration = !variable->is_defined;
        variable->place = 1 + index;
        VEC_PUSH(g->c->arena, g->pending_globals, variable);
    }
    return variable->place - 1;
}

/* Follows an address back to its global, and adds up the offsets. False if it is not constant. */
static bool resolve_constant(const IrFunc *fn, Value value, uint64_t *bits, uint32_t *global)
{
    for (*bits = 0, *global = UINT32_MAX;; value = fn->insts[value].args[0]) {
        const IrInst *inst = &fn->insts[value];
        uint64_t step;
        switch (inst->op) {
        case IR_CONST: *bits += ir_const_bits(inst); return true;
        case IR_UNDEF: return true;
        case IR_GLOBAL: *global = inst->imm; return true;
        case IR_PTR_CAST:
        case IR_PTR_TO_INT:
        case IR_INT_TO_PTR: break;
        case IR_PTR_ADD:
        case IR_IADD:
            if (!ir_get_const(fn, inst->args[1], &step))
                return false;
            *bits += step;
            break;
        default: return false;
        }
    }
}

static void drop_relocations(IrGlobal *global, const InitItem *item)
{
    uint32_t kept = 0;
    VEC_EACH (relocation, global->relocations)
        if (relocation->offset - item->offset >= item->size)
            global->relocations.data[kept++] = *relocation;
    global->relocations.len = kept;
}

/* A value that is no plain number is lowered as code is, and read from what the builder folds. */
static void write_computed(IrGen *g, uint32_t index, uint8_t *bytes, const InitItem *item)
{
    Value values[MAX_LANES];
    const Type *type = item->value->type;
    uint32_t lane_size = type->kind == TYPE_VECTOR ? type->base->size : type->size;
    irgen_expr(g, item->value, values);
    for (uint32_t i = 0, offset = item->offset; i < type->lanes; i++, offset += lane_size) {
        uint64_t bits;
        uint32_t target;
        if (!resolve_constant(g->b->fn, values[i], &bits, &target))
            clc_fatal(g->c, item->value->loc, "initializer element is not a compile-time constant");
        memcpy(bytes + offset, &bits, lane_size);
        if (target != UINT32_MAX)
            VEC_PUSH(&g->c->job->arena, g->module->globals.data[index].relocations,
                     (IrRelocation){offset, target});
    }
}

static void fill_global(IrGen *g, uint32_t index, const Initializer *init)
{
    Job *job = g->c->job;
    uint8_t *bytes = arena_zalloc(&job->arena, g->module->globals.data[index].size);
    g->module->globals.data[index].bytes = bytes;
    Builder *outer = g->b, folder;
    IrFunc folded = {.name = "initializer"};
    ir_begin_raw(g->b = &folder, g->module, &folded);
    for (const InitItem *item = init->items; item < init->items + init->count; item++) {
        const Expr *e = item->value;
        if (init->may_overlap)
            drop_relocations(&g->module->globals.data[index], item);
        if (!e)
            memset(bytes + item->offset, 0, item->size);
        else if (e->kind == EXPR_CONST)
            memcpy(bytes + item->offset, &e->bits, item->size);
        else if (e->type->kind == TYPE_ARRAY)
            memcpy(bytes + item->offset, e->variable->string, item->size);
        else
            write_computed(g, index, bytes, item);
    }
    ir_finish(&folder);
    job_release(job, folded.insts);
    job_release(job, folded.extra_args);
    g->b = outer;
}

void irgen_define_global(IrGen *g, const Variable *variable)
{
    if (variable->is_string)
        g->module->globals.data[variable->place - 1].bytes =
            arena_copy(&g->c->job->arena, variable->string, variable->type->size);
    else if (variable->init)
        fill_global(g, variable->place - 1, variable->init);
}

static void store_item(IrGen *g, Value base, const Type *whole, const InitItem *item)
{
    Builder *b = g->b;
    Value values[MAX_LANES], address = irgen_offset(g, base, item->offset);
    uint32_t known_bits = whole->align | item->offset, align = known_bits & -known_bits;
    const Expr *e = item->value;
    if (!e) {
        if (item->size)
            ir_emit(b, (IrInst){IR_FILL, .imm = ir_access(1, align)},
                    (Value[]){address, ir_const(b, IR_I8, 0), ir_const(b, IR_I32, item->size)}, 3);
    } else if (type_is_aggregate(e->type)) {
        irgen_copy(g, address, irgen_address(g, e), item->size, MIN(align, e->type->align), 0);
    } else {
        irgen_expr(g, e, values);
        irgen_store(g, type_aligned(g->c, e->type->plain, MIN(align, e->type->plain->align)),
                    address, values);
    }
}

static void initialize_aggregate(IrGen *g, const Variable *variable, Value address)
{
    const Initializer *init = variable->init;
    const Type *type = variable->type;
    if (init->is_constant && init->count >= LEAST_COPIED_ITEMS) {
        uint32_t index = add_global(g, variable->name, type, SPACE_CONSTANT, false);
        fill_global(g, index, init);
        irgen_copy(g, address, ir_leaf(g->b, IR_GLOBAL, IR_PTR_CONSTANT, index), type->size,
                   type->align, 0);
        return;
    }
    uint64_t covered = 0;
    for (uint32_t i = 0; i < init->count; i++)
        covered += init->items[i].size;
    if (covered < type->size || init->may_overlap)
        store_item(g, address, type, &(InitItem){NULL, 0, type->size});
    for (uint32_t i = 0; i < init->count; i++)
        store_item(g, address, type, &init->items[i]);
}

void irgen_declare(IrGen *g, Variable *variable)
{
    Place place = irgen_variable_place(g, variable);
    /* Reaching a declaration again by goto must not lose what the program stored. */
    bool forgets = !g->function->has_goto;
    Value values[MAX_LANES];
    if (place.address && forgets)
        ir_emit(g->b, (IrInst){IR_FORGET}, &place.address, 1);
    if (!variable->init) {
        for (unsigned i = 0; forgets && !place.address && i < place.count; i++)
            ir_set(g->b, place.first_var + i, ir_undef(g->b, variable->type->ir));
    } else if (type_is_aggregate(variable->type)) {
        initialize_aggregate(g, variable, place.address);
    } else {
        irgen_expr(g, variable->init->items[0].value, values);
        irgen_write(g, &place, values);
    }
}
