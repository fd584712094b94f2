/* Numbers a program's objects, and prepares each function that a kernel reaches. */
#include "check/program.h"

#include "ir/library.h"
#include "ir/structure.h"

typedef struct Loader {
    CheckProgram *program;
    IrModule *module;
    Job *job;
    uint32_t num_own_globals;
    VEC(uint32_t) global_objects;
} Loader;

void place_object(Object *object, uint32_t number, uint64_t *flat_end)
{
    object->address = object_address(number);
    object->flat_address = align_up(*flat_end, FLAT_MARGIN) + 2 * FLAT_MARGIN;
    *flat_end = object->flat_address + object->size;
}

/* What follows a dot in a name is not the source's. */
static uint32_t add_object(Loader *l, Object object)
{
    CheckProgram *program = l->program;
    if (program->objects.len == MAX_OBJECTS / 2)
        diag_fatal(l->job, 0, "the program has too many objects to be checked");
    object.name = object.name ? object.name : "";
    object.name = arena_strndup(&l->job->arena, object.name, strcspn(object.name, "."));
    place_object(&object, program->objects.len, &program->flat_end);
    VEC_PUSH(&l->job->arena, program->objects, object);
    return program->objects.len - 1;
}

static uint32_t global_object(Loader *l, uint32_t index)
{
    static const char *const kinds[] = {[SPACE_GLOBAL] = "global variable",
                                        [SPACE_CONSTANT] = "constant",
                                        [SPACE_LOCAL] = "local variable"};
    Arena *arena = &l->job->arena;
    while (l->global_objects.len <= index) {
        const IrGlobal *global = &l->module->globals.data[l->global_objects.len];
        Object object = {kinds[global->space], global->name, global->space, global->size};
        object.is_internal = l->global_objects.len >= l->num_own_globals;
        object.tracks_reads = object.tracks_writes =
            global->space != SPACE_CONSTANT && !object.is_internal;
        if (global->space != SPACE_LOCAL)
            object.data = global->bytes ? arena_copy(arena, global->bytes, global->size)
                                        : arena_zalloc(arena, global->size);
        VEC_PUSH(arena, l->global_objects, add_object(l, object));
    }
    return l->global_objects.data[index];
}

static void relocate(Loader *l, uint32_t index)
{
    unsigned size = l->module->pointer_bytes;
    const Object *objects = l->program->objects.data;
    VEC_EACH (relocation, l->module->globals.data[index].relocations) {
        const Object *target = &objects[l->global_objects.data[relocation->global]];
        uint8_t *at = objects[l->global_objects.data[index]].data + relocation->offset;
        uint64_t pointer = 0;
        memcpy(&pointer, at, size);
        pointer += size == sizeof pointer ? target->address : target->flat_address;
        memcpy(at, &pointer, size);
    }
}

static void add_slots(Loader *l, Code *code)
{
    code->first_slot = l->program->objects.len;
    VEC_EACH (slot, code->fn.slots) {
        add_object(l, (Object){"private variable", slot->name, SPACE_PRIVATE, slot->size,
                               .is_internal = code->is_builtin});
        code->own.slot_bytes += slot->size;
    }
}

static void make_room_for(Code *caller, const Code *callee)
{
    FrameSize *whole = &caller->whole;
    whole->registers = MAX(whole->registers, caller->own.registers + callee->whole.registers);
    whole->depth = MAX(whole->depth, caller->own.depth + callee->whole.depth);
    whole->slot_bytes = MAX(whole->slot_bytes, caller->own.slot_bytes + callee->whole.slot_bytes);
    caller->uses_printf |= callee->uses_printf;
    caller->cooperates |= callee->cooperates;
}

static bool cooperates(const IrInst *inst)
{
    return ir_has(inst, OP_CONVERGENT) || inst->op == IR_ATOMIC || inst->op == IR_FENCE ||
           inst->type == IR_PTR_LOCAL || (inst->op == IR_LOAD && inst->flags & IR_VOLATILE);
}

/* Calls nest no deeper than opt_check_calls allows. */
static const Code *prepare(Loader *l, uint32_t index)
{
    IrModule *module = l->module;
    uint32_t num_funcs = module->funcs.len;
    while (l->program->codes.len <= index)
        VEC_PUSH(&l->job->arena, l->program->codes, NULL);
    if (l->program->codes.data[index])
        return l->program->codes.data[index];
    Code *code = l->program->codes.data[index] = NEW(&l->job->arena, Code);
    code->is_builtin = index >= num_funcs;
    if (!code->is_builtin && module->funcs.data[index]->num_labels)
        ir_structure(module, module->funcs.data[index], STRUCTURE_BY_BARRIERS);
    code->fn = code->is_builtin ? library_func(module->library, index - num_funcs)
                                : *module->funcs.data[index];
    code->reads_pixel = code->is_builtin && !strcmp(code->fn.name, "__image_read");
    code->writes_pixel = code->is_builtin && !strcmp(code->fn.name, "__image_write");
    assign_registers(l->job, code);
    add_slots(l, code);
    code->whole = code->own;
    for (Value v = 1; v < code->fn.num_insts; v++) {
        const IrInst *inst = &code->fn.insts[v];
        uint32_t *detail = &code->steps[v].detail;
        if (inst->op == IR_CALL || inst->op == IR_BUILTIN) {
            *detail = inst->op == IR_CALL ? inst->imm : num_funcs + inst->imm;
            make_room_for(code, prepare(l, *detail));
        } else if (inst->op == IR_GLOBAL) {
            *detail = global_object(l, code->is_builtin ? library_import_global(module, inst->imm)
                                                        : inst->imm);
        } else if (inst->op == IR_SLOT) {
            *detail = code->first_slot + inst->imm;
        }
        code->uses_printf |= inst->op == IR_SYSVAL && inst->imm == SYSVAL_PRINTF_BUFFER;
        code->cooperates |= cooperates(inst);
    }
    return code;
}

CheckProgram *check_load(IrModule *module, const BuildOptions *options, const char *const *texts)
{
    Arena *arena = &module->job->arena;
    CheckProgram *program = NEW(arena, CheckProgram);
    *program = (CheckProgram){module, options, texts};
    Loader l = {program, module, module->job, module->globals.len};
    while (program->objects.len < FIRST_OBJECT)
        VEC_PUSH(arena, program->objects, (Object){0});
    if (l.num_own_globals)
        global_object(&l, l.num_own_globals - 1);
    for (uint32_t i = 0; i < l.num_own_globals; i++)
        relocate(&l, i);
    for (uint32_t i = 0; i < module->funcs.len; i++)
        if (module->funcs.data[i]->kernel && module->funcs.data[i]->insts)
            prepare(&l, i);
    return program;
}

const Code *find_kernel_code(const CheckProgram *program, const char *name)
{
    for (uint32_t i = 0;; i++) {
        const KernelInfo *kernel = program->module->funcs.data[i]->kernel;
        if (kernel && !strcmp(kernel->name, name))
            return program->codes.data[i];
    }
}

bool check_uses_printf(const CheckProgram *program, const char *kernel)
{
    return find_kernel_code(program, kernel)->uses_printf;
}
