#include "builtins/tool/tables.h"

/* Appends elements unless the array already holds that run, and gives their index. */
#define INTERN(t, vec, elements, count)                                                      \
    __extension__({                                                                          \
        uint32_t at_ = find_run((vec).data, (vec).len, elements, count, sizeof *(vec).data); \
        for (uint32_t i_ = 0, n_ = at_ == (vec).len ? (count) : 0; i_ < n_; i_++)            \
            VEC_PUSH(&(t)->job->arena, vec, (elements)[i_]);                                 \
        at_;                                                                                 \
    })

/* Gives `length` if the run is not there. */
static uint32_t find_run(const void *array, uint32_t length, const void *run, size_t count,
                         size_t element_size)
{
    const char *start = array, *end = start + length * element_size, *found = start;
    while (length && (found = memmem(found, (size_t)(end - found), run, count * element_size))) {
        if ((size_t)(found - start) % element_size == 0)
            return (uint32_t)((size_t)(found - start) / element_size);
        found++;
    }
    return length;
}

static uint32_t intern_bytes(Tables *t, const void *data, size_t size)
{
    uint32_t at = find_run(t->bytes.data, t->bytes.len, data, size, 1);
    if (at == t->bytes.len)
        buffer_append(&t->bytes, data, size);
    return at;
}

static uint32_t intern_text(Tables *t, const char *text)
{
    return intern_bytes(t, text, strlen(text) + 1);
}

/* Equal objects of different files become one. */
static uint32_t intern_global(Tables *t, const IrGlobal *g)
{
    if (g->relocations.len)
        diag_fatal(t->job, 0, "'%s' holds a pointer, which the library cannot store", g->name);
    LibGlobal stored = {intern_text(t, g->name ? g->name : ""),
                        g->bytes ? intern_bytes(t, g->bytes, g->size) : 0, g->size, g->align,
                        g->space};
    return INTERN(t, t->globals, &stored, 1);
}

static unsigned append_ir_types(uint8_t *out, LibType type)
{
    unsigned count = type.is_pointer ? 1 : type.lanes;
    memset(out, library_ir_type(type), count);
    return count;
}

static void add_signature(Tables *t, LibFunc *f, const Entry *e)
{
    uint8_t types[UINT8_MAX];
    unsigned params = 0, results;
    if (e->is_exported) {
        for (unsigned i = 1; i <= e->arity; i++)
            params += append_ir_types(types + params, e->types[i]);
        results = append_ir_types(types + params, e->types[0]);
        f->first_type = (uint16_t)INTERN(t, t->types, e->types, 1 + e->arity);
    } else {
        params = e->fn->num_params, results = e->fn->num_results;
        CHECK(t->job, params + results <= sizeof types);
        for (unsigned i = 0; i < params + results; i++)
            types[i] = i < params ? e->fn->param_types[i] : e->fn->result_types[i - params];
    }
    f->ir_types = intern_bytes(t, types, params + results);
    f->num_params = (uint8_t)params;
    f->num_results = (uint8_t)results;
}

/* Many functions, such as those for a signed type and its unsigned twin, share one body. */
static uint32_t intern_insts(Tables *t, const IrInst *insts, uint32_t count)
{
    VEC_EACH (f, t->funcs)
        if (f->num_insts == count &&
            !memcmp(t->insts.data + f->first_inst, insts, count * sizeof *insts))
            return f->first_inst;
    for (uint32_t i = 0; i < count; i++)
        VEC_PUSH(&t->job->arena, t->insts, insts[i]);
    return t->insts.len - count;
}

static void add_body(Tables *t, LibFunc *f, const Entry *e)
{
    const IrFunc *fn = e->fn;
    CHECK(t->job, !fn->is_raw && fn->num_params == f->num_params);
    IrInst *insts = arena_copy(&t->job->arena, fn->insts, fn->num_insts * sizeof *insts);
    for (IrInst *inst = insts; inst < insts + fn->num_insts; inst++) {
        inst->line = 0;
        if (inst->op == IR_GLOBAL)
            inst->imm = intern_global(t, &e->module->globals.data[inst->imm]);
    }
    f->num_insts = fn->num_insts;
    f->first_inst = intern_insts(t, insts, fn->num_insts);
    f->num_extra_args = fn->num_extra_args;
    if (fn->num_extra_args)
        f->first_extra_arg = INTERN(t, t->extra_args, fn->extra_args, fn->num_extra_args);
    f->first_slot = (uint16_t)t->slots.len;
    f->num_slots = (uint16_t)fn->slots.len;
    VEC_EACH (slot, fn->slots)
        VEC_PUSH(&t->job->arena, t->slots, (IrSlot){slot->size, slot->align});
    f->inlining = (uint8_t)(e->rules & RULE_INLINE_IF_CONSTANT ? INLINE_IF_CONSTANT : fn->inlining);
}

static void add_names(Tables *t, const Entry *entries, uint32_t count)
{
    uint32_t num_names = 0;
    for (uint32_t first = 0, end; first < count && entries[first].is_exported; first = end) {
        for (end = first; end < count && entries[end].is_exported; end++)
            if (strcmp(entries[end].name, entries[first].name))
                break;
        t->funcs.data[first].num_overloads = (uint16_t)(end - first);
        CHECK(t->job, ++num_names < LIB_NAME_SLOTS / 2);
        uint32_t at = library_hash(entries[first].name);
        while (t->names[at])
            at = (at + 1) % LIB_NAME_SLOTS;
        t->names[at] = (uint16_t)(first + 1);
    }
}

Tables *tables_build(Job *job, const Entry *entries, uint32_t count)
{
    Tables *t = NEW(&job->arena, Tables);
    t->job = job;
    t->bytes.arena = &job->arena;
    buffer_putc(&t->bytes, (char)0xff); /* so that no object's data is at offset 0 */
    for (const Entry *e = entries; e < entries + count; e++) {
        LibFunc f = {intern_text(t, e->name), .rules = (uint16_t)e->rules,
                     .arity = (uint8_t)e->arity};
        add_signature(t, &f, e);
        if (e->fn)
            add_body(t, &f, e);
        VEC_PUSH(&job->arena, t->funcs, f);
    }
    CHECK(job, MAX(t->funcs.len, MAX(t->types.len, t->slots.len)) < UINT16_MAX);
    add_names(t, entries, count);
    t->library = (IrLibrary){
        t->names,      t->funcs.data,      t->types.data, t->globals.data,
        t->insts.data, t->extra_args.data, t->slots.data, (const uint8_t *)t->bytes.data,
        t->globals.len};
    return t;
}

/* Ends with a spare element, since C has no empty arrays. */
#define WRITE_ARRAY(out, declaration, array, count, format, ...)                   \
    do {                                                                           \
        fputs("static const " declaration "[] = {\n", out);                        \
        for (const __typeof__(*(array)) *x = (array); x != (array) + (count); x++) \
            fprintf(out, format ",\n", __VA_ARGS__);                               \
        fputs(*(format) == '{' ? "{0}};\n" : "0};\n", out);                        \
    } while (0)

void tables_write(const Tables *t, FILE *out)
{
    fputs("/* Generated from src/builtins. */\n#include \"ir/library_tables.h\"\n", out);
    WRITE_ARRAY(out, "uint16_t names", t->names, LIB_NAME_SLOTS, "%u", *x);
    WRITE_ARRAY(out, "LibFunc funcs", t->funcs.data, t->funcs.len,
                "{%u,%u,%u,%u,%u,%u,%u,%u,%u,%u,%u,%u,%u,%u,%u}", x->name, x->ir_types,
                x->first_inst, x->num_insts, x->first_extra_arg, x->num_extra_args, x->first_slot,
                x->num_slots, x->first_type, x->rules, x->num_overloads, x->arity, x->num_params,
                x->num_results, x->inlining);
    WRITE_ARRAY(out, "LibType types", t->types.data, t->types.len, "{%u,%u,%u,%u,%u,%u,%u}",
                x->kind, x->lanes, x->is_pointer, x->is_atomic, x->space, x->qualifiers, x->access);
    WRITE_ARRAY(out, "LibGlobal globals", t->globals.data, t->globals.len, "{%u,%u,%u,%u,%u}",
                x->name, x->data, x->size, x->align, x->space);
    WRITE_ARRAY(out, "IrInst insts", t->insts.data, t->insts.len, "{%u,%u,%u,%u,{%u,%u,%u},%u}",
                x->op, x->type, x->flags, x->num_args, x->args[0], x->args[1], x->args[2], x->imm);
    WRITE_ARRAY(out, "Value extra_args", t->extra_args.data, t->extra_args.len, "%u", *x);
    WRITE_ARRAY(out, "IrSlot slots", t->slots.data, t->slots.len, "{%u,%u}", x->size, x->align);
    WRITE_ARRAY(out, "uint8_t bytes", t->bytes.data, t->bytes.len, "%u", (uint8_t)*x);
    fprintf(out,
            "const IrLibrary builtin_library = {names, funcs, types, globals, insts, extra_args,"
            " slots, bytes, %u};\n",
            t->globals.len);
}
