/* Links IR modules: lays their functions and globals end to end, sorts the symbols by name to find
 * what each declaration stands for, and renumbers every reference. */
#include "compiler/link.h"

#include <stdlib.h>

typedef struct Symbol {
    const char *name;
    uint32_t index;
    bool is_global, is_defined;
} Symbol;

typedef struct Linker {
    IrModule *linked;
    VEC(Symbol) symbols;
    uint32_t *func_targets, *global_targets; /* the definition of each, or itself */
} Linker;

static void add_module(Linker *linker, const IrModule *module)
{
    IrModule *linked = linker->linked;
    Arena *arena = &linked->job->arena;
    VEC_EACH (each, module->funcs) {
        IrFunc *fn = *each;
        if (fn->is_exported || !fn->insts)
            VEC_PUSH(arena, linker->symbols,
                     (Symbol){fn->name, linked->funcs.len, false, fn->insts});
        else if (fn->kernel) /* kernels have names of their own, apart from their callable bodies */
            VEC_PUSH(arena, linker->symbols,
                     (Symbol){arena_printf(arena, "%s.kernel", fn->name), linked->funcs.len, false,
                              true});
        VEC_PUSH(arena, linked->funcs, fn);
    }
    VEC_EACH (global, module->globals) {
        if (global->is_exported || global->is_declaration)
            VEC_PUSH(arena, linker->symbols,
                     (Symbol){global->name, linked->globals.len, true, !global->is_declaration});
        VEC_PUSH(arena, linked->globals, *global);
    }
}

/* By name, with definitions first. */
static int compare_symbols(const void *first, const void *second)
{
    const Symbol *a = first, *b = second;
    int order = strcmp(a->name, b->name);
    order = order ? order : b->is_defined - a->is_defined;
    order = order ? order : b->is_global - a->is_global;
    return order ? order : (a->index > b->index) - (a->index < b->index);
}

static bool same_types(const uint8_t *a, uint32_t a_count, const uint8_t *b, uint32_t b_count)
{
    return a_count == b_count && (!a_count || !memcmp(a, b, a_count));
}

static bool symbols_agree(const IrModule *module, const Symbol *a, const Symbol *b)
{
    if (a->is_global || b->is_global)
        return a->is_global == b->is_global &&
               module->globals.data[a->index].space == module->globals.data[b->index].space;
    const IrFunc *f = module->funcs.data[a->index], *g = module->funcs.data[b->index];
    return same_types(f->param_types, f->num_params, g->param_types, g->num_params) &&
           same_types(f->result_types, f->num_results, g->result_types, g->num_results);
}

static uint32_t *identity(Arena *arena, uint32_t count)
{
    uint32_t *map = NEW_UNINIT(arena, uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        map[i] = i;
    return map;
}

static void resolve(Linker *linker)
{
    IrModule *linked = linker->linked;
    linker->func_targets = identity(&linked->job->arena, linked->funcs.len);
    linker->global_targets = identity(&linked->job->arena, linked->globals.len);
    if (linker->symbols.len)
        qsort(linker->symbols.data, linker->symbols.len, sizeof(Symbol), compare_symbols);
    const Symbol *first = NULL;
    VEC_EACH (symbol, linker->symbols) {
        if (!first || strcmp(first->name, symbol->name) != 0) {
            first = symbol;
            continue;
        }
        SourceLine where = symbol->is_global ? 0 : linked->funcs.data[symbol->index]->line;
        int shown = (int)strcspn(symbol->name, "."); /* the rest is not the source's */
        if (symbol->is_defined)
            diag_fatal(linked->job, where, "'%.*s' is defined more than once", shown, symbol->name);
        if (!symbols_agree(linked, first, symbol))
            diag_fatal(linked->job, where, "conflicting types for '%.*s'", shown, symbol->name);
        (symbol->is_global ? linker->global_targets : linker->func_targets)[symbol->index] =
            first->index;
    }
}

/* The maps start at the module's first function and first global. */
static void renumber(IrModule *module, const uint32_t *funcs, const uint32_t *globals)
{
    VEC_EACH (fn, module->funcs)
        for (uint32_t i = 0; i < (*fn)->num_insts; i++) {
            IrInst *inst = &(*fn)->insts[i];
            if (inst->op == IR_CALL || inst->op == IR_GLOBAL)
                inst->imm = (inst->op == IR_CALL ? funcs : globals)[inst->imm];
        }
    VEC_EACH (global, module->globals)
        VEC_EACH (relocation, global->relocations)
            relocation->global = globals[relocation->global];
}

IrModule *link_modules(IrModule *const *modules, uint32_t count)
{
    Linker linker = {
        ir_new_module(modules[0]->job, modules[0]->library, modules[0]->pointer_bytes)};
    for (uint32_t i = 0; i < count; i++)
        add_module(&linker, modules[i]);
    resolve(&linker);
    const uint32_t *funcs = linker.func_targets, *globals = linker.global_targets;
    for (uint32_t i = 0; i < count; i++) {
        renumber(modules[i], funcs, globals);
        funcs += modules[i]->funcs.len;
        globals += modules[i]->globals.len;
    }
    /* The program is whole now, so only its kernels need keep anything alive. */
    VEC_EACH (fn, linker.linked->funcs)
        (*fn)->is_exported = false;
    return linker.linked;
}
