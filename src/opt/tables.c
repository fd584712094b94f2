/* A private array that is only ever given constants, and never two different ones for one byte, is
 * a constant table that all work-items can share. */
#include "opt/alias.h"

/* Smaller ones are better off as selects. */
enum { MIN_TABLE_BYTES = 20, MAX_TABLE_BYTES = 1 << 16 };

typedef struct Table {
    bool is_possible;
    uint8_t *bytes;
    bool *is_written;
    uint32_t global;
} Table;

typedef struct Tables {
    IrModule *module;
    const IrFunc *fn;
    Table **table_of; /* for each pointer into a slot */
} Tables;

static bool write_bytes(Tables *t, Value address, uint64_t skip, const void *bytes, uint64_t size)
{
    Table *table = t->table_of[address];
    int64_t offset;
    const IrInst *base = &t->fn->insts[ir_split_address(t->fn, address, &offset)];
    if (base->op != IR_SLOT)
        return false;
    uint64_t slot_size = t->fn->slots.data[base->imm].size, start = (uint64_t)offset + skip;
    if (start > slot_size || size > slot_size - start)
        return false;
    if (!table->bytes) {
        table->bytes = arena_zalloc(&t->module->job->scratch, slot_size);
        table->is_written = NEW_ARRAY(&t->module->job->scratch, bool, slot_size);
    }
    for (uint64_t i = 0; i < size; i++) {
        uint8_t byte = bytes ? ((const uint8_t *)bytes)[i] : 0;
        if (table->is_written[start + i] && table->bytes[start + i] != byte)
            return false;
        table->is_written[start + i] = true;
        table->bytes[start + i] = byte;
    }
    return true;
}

static bool copies_constants(Tables *t, const IrInst *copy)
{
    int64_t offset;
    uint64_t size;
    const IrInst *source = &t->fn->insts[ir_split_address(t->fn, copy->args[1], &offset)];
    if (source->op != IR_GLOBAL || source->type != IR_PTR_CONSTANT ||
        !ir_get_const(t->fn, copy->args[2], &size))
        return false;
    const IrGlobal *global = &t->module->globals.data[source->imm];
    return !global->is_declaration && !global->relocations.len &&
           (uint64_t)offset <= global->size && size <= global->size - (uint64_t)offset &&
           write_bytes(t, copy->args[0], 0, global->bytes ? global->bytes + offset : NULL, size);
}

static bool stores_constants(Tables *t, const IrInst *store)
{
    const Value *args = ir_args(t->fn, store);
    unsigned size = ir_type_bytes(t->module, ir_access_type(t->fn, store));
    uint64_t bits;
    for (uint32_t i = 1; i < store->num_args; i++)
        if (!ir_get_const(t->fn, args[i], &bits) ||
            !write_bytes(t, args[0], (i - 1) * size, &bits, size))
            return false;
    return true;
}

static bool allows_table(Tables *t, Value user, uint32_t position)
{
    const IrInst *inst = &t->fn->insts[user];
    switch (inst->op) {
    case IR_PTR_ADD: t->table_of[user] = t->table_of[inst->args[0]]; return true;
    case IR_FORGET: return true;
    case IR_LOAD: return is_plain_access(inst);
    case IR_STORE: return is_plain_access(inst) && position == 0 && stores_constants(t, inst);
    case IR_COPY: return !inst->flags && (position == 1 || copies_constants(t, inst));
    default: return false;
    }
}

static bool is_table(const Table *table)
{
    return table && table->is_possible && table->bytes;
}

static bool table_hook(Rewriter *r, Value old)
{
    const Tables *t = r->context;
    const IrInst *inst = &r->old->insts[old];
    if (inst->op == IR_STORE || inst->op == IR_COPY || inst->op == IR_FORGET)
        return is_table(t->table_of[ir_args(r->old, inst)[0]]);
    return opt_retype_pointer(r, old);
}

static Value table_address(Rewriter *r, Value old)
{
    const Table *table = ((const Tables *)r->context)->table_of[old];
    return is_table(table) ? ir_leaf(r->b, IR_GLOBAL, IR_PTR_CONSTANT, table->global) : NO_VALUE;
}

bool opt_share_tables(IrModule *module, IrFunc *fn, const IrEnv *env)
{
    if (!fn->slots.len || env->has_fixed_globals)
        return false;
    Job *job = module->job;
    ArenaMark mark = arena_mark(&job->scratch);
    Table *tables = NEW_ARRAY(&job->scratch, Table, fn->slots.len);
    Tables t = {module, fn, NEW_ARRAY(&job->scratch, Table *, fn->num_insts)};
    for (Value v = 1; v < fn->num_insts; v++) {
        const IrInst *inst = &fn->insts[v];
        if (inst->op == IR_SLOT) {
            uint32_t size = fn->slots.data[inst->imm].size;
            t.table_of[v] = &tables[inst->imm];
            tables[inst->imm].is_possible = size >= MIN_TABLE_BYTES && size <= MAX_TABLE_BYTES;
        }
        for (uint32_t i = 0; i < inst->num_args; i++) {
            Table *table = t.table_of[ir_args(fn, inst)[i]];
            if (table && table->is_possible)
                table->is_possible = allows_table(&t, v, i);
        }
    }
    bool has_work = false;
    for (uint32_t i = 0; i < fn->slots.len; i++) {
        const IrSlot *slot = &fn->slots.data[i];
        if (!is_table(&tables[i]))
            continue;
        IrGlobal global = {arena_printf(&job->arena, "table.%u", module->globals.len),
                           SPACE_CONSTANT, slot->size, slot->align,
                           arena_copy(&job->arena, tables[i].bytes, slot->size)};
        tables[i].global = ir_add_global(module, global);
        has_work = true;
    }
    if (has_work)
        rewrite_func(module, fn, env, table_hook, table_address, &t);
    arena_release(&job->scratch, mark);
    return has_work;
}
