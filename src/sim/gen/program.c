#include "sim/gen/program.h"

#include "sim/gen/dispatch.h"

enum { SECTION_ALIGNMENT = 128, MAX_SECTION_BYTES = 1 << 30 };

/* Places a section with the zeroes that follow it, if it has any. */
static void place_section(Job *job, GenProgram *program, ZebinSectionKind kind,
                          ZebinSectionKind zeroes, const char *name)
{
    const ZebinSection *section = &program->zebin->sections[kind];
    uint64_t zero_bytes = zeroes == kind ? 0 : program->zebin->sections[zeroes].size;
    uint64_t zeroes_start = zero_bytes ? align_up(section->size, SECTION_ALIGNMENT) : section->size;
    size_t size = align_up(zeroes_start + zero_bytes, 4);
    if (!size)
        return;
    if (size > MAX_SECTION_BYTES)
        diag_fatal(job, 0, "%s takes %zu bytes, and the limit is %d", name, size,
                   MAX_SECTION_BYTES);
    uint8_t *data = arena_zalloc(&job->arena, size + SECTION_ALIGNMENT);
    data += -(uintptr_t)data % SECTION_ALIGNMENT;
    if (section->data)
        memcpy(data, section->data, section->size);
    Region region = {0, size, data, name, .read_only = kind != ZEBIN_GLOBALS};
    region.address = memory_map_add(&job->arena, &program->memory, region);
    program->sections[zeroes] = (Region){region.address + zeroes_start};
    program->sections[kind] = region;
}

/* The kernel is NULL for relocations in data and in shared functions. */
static uint64_t symbol_address(Job *job, const GenProgram *program, const ZebinKernel *kernel,
                               const ZebinSymbol *symbol)
{
    if (symbol->section < ZEBIN_NUM_SECTIONS)
        return program->sections[symbol->section].address + symbol->offset;
    if (symbol->section == ZEBIN_KERNEL_CODE)
        return KERNEL_ADDRESS + symbol->offset;
    if (!strcmp(symbol->name, IMPLICIT_ARGS_SYMBOL))
        return kernel && kernel->has_stack_calls ? IMPLICIT_ARGS_BYTES : 0;
    if (kernel && !strcmp(symbol->name, "__INTEL_PER_THREAD_OFF"))
        return cross_thread_bytes(kernel) - inline_bytes(kernel);
    diag_fatal(job, 0, "the binary does not define the symbol '%s'", symbol->name);
}

static void relocate(Job *job, const GenProgram *program, const ZebinKernel *kernel,
                     const ZebinSection *section, uint8_t *bytes)
{
    const Zebin *zebin = program->zebin;
    VEC_EACH (relocation, section->relocations) {
        size_t width = zebin_relocation_bytes(relocation->type);
        if (!bytes || relocation->offset + width > section->size)
            diag_fatal(job, 0, "a relocation lies outside its section");
        uint64_t value;
        if (relocation->type == ZEBIN_PER_THREAD_OFFSET && kernel)
            value = cross_thread_bytes(kernel) - inline_bytes(kernel);
        else if (relocation->symbol < zebin->symbols.len)
            value = symbol_address(job, program, kernel, &zebin->symbols.data[relocation->symbol]) +
                    (uint64_t)relocation->addend;
        else
            diag_fatal(job, 0, "a relocation has no symbol");
        if (relocation->type == ZEBIN_ADDRESS_HIGH)
            value >>= 32;
        memcpy(bytes + relocation->offset, &value, width);
    }
}

GenProgram *gen_sim_load(Job *job, const GenDevice *device, const Zebin *zebin)
{
    const GenCaps *caps = &gen_caps[device->core];
    GenProgram *program = NEW(&job->arena, GenProgram);
    *program = (GenProgram){
        .device = device,
        .zebin = zebin,
        .settings = sim_read_settings(job),
        .imitates_fusion = job->debug.fused && caps->runs_idle_blocks,
        .is_pedantic = job->debug.verify,
        .memory.is_narrow = !caps->has_a64,
        .sections[ZEBIN_FUNCTIONS].address = FUNCTIONS_ADDRESS,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .codes = NEW_ARRAY(&job->arena, LazyCode, zebin->kernels.len),
    };
    place_section(job, program, ZEBIN_CONSTANTS, ZEBIN_ZERO_CONSTANTS, "the program's constants");
    place_section(job, program, ZEBIN_GLOBALS, ZEBIN_ZERO_GLOBALS, "the program's variables");
    place_section(job, program, ZEBIN_STRINGS, ZEBIN_STRINGS, "the program's strings");
    relocate(job, program, NULL, &zebin->sections[ZEBIN_CONSTANTS],
             program->sections[ZEBIN_CONSTANTS].data);
    relocate(job, program, NULL, &zebin->sections[ZEBIN_GLOBALS],
             program->sections[ZEBIN_GLOBALS].data);
    return program;
}

void gen_sim_unload(GenProgram *program)
{
    for (uint32_t i = 0; i < program->zebin->kernels.len; i++) {
        if (!program->codes[i].was_tried)
            continue;
        job_free(&program->codes[i].job);
        scoreboard_clear_shelf(&program->codes[i].shelf);
    }
    pthread_mutex_destroy(&program->lock);
}

typedef struct Preparation {
    const GenProgram *program;
    const ZebinKernel *kernel;
    Code *code;
} Preparation;

static void add_section(Job *job, const Preparation *p, const ZebinSection *section,
                        uint32_t address)
{
    if (section->size >= FUNCTIONS_ADDRESS || !section->data)
        diag_fatal(job, 0, "%s has no code, or too much", p->code->name);
    uint8_t *bytes = arena_copy(&job->scratch, section->data, section->size);
    relocate(job, p->program, p->kernel, section, bytes);
    code_decode(job, p->code, bytes, section->size, address);
}

static bool calls_shared_functions(const Zebin *zebin, const ZebinKernel *kernel)
{
    VEC_EACH (relocation, kernel->code.relocations)
        if (relocation->symbol < zebin->symbols.len &&
            zebin->symbols.data[relocation->symbol].section == ZEBIN_FUNCTIONS)
            return true;
    return kernel->has_stack_calls && zebin->sections[ZEBIN_FUNCTIONS].size;
}

static void prepare(Job *job, void *context)
{
    const Preparation *p = context;
    const Zebin *zebin = p->program->zebin;
    GenCore core = p->program->device->core;
    const GenCaps *caps = &gen_caps[core];
    check_kernel_description(job, caps, p->kernel);
    *p->code =
        (Code){caps, model_of(core), p->kernel->info.name, p->kernel->num_regs * caps->reg_bytes,
               .is_pedantic = p->program->is_pedantic};
    add_section(job, p, &p->kernel->code, KERNEL_ADDRESS);
    if (calls_shared_functions(zebin, p->kernel))
        add_section(job, p, &zebin->sections[ZEBIN_FUNCTIONS], FUNCTIONS_ADDRESS);
    code_bind(job, p->code);
    if (caps->has_swsb || p->program->settings.profile)
        pipes_prepare(job, p->code);
    if (p->program->settings.profile)
        cycles_prepare(job, p->code);
}

const Code *program_code(Job *job, GenProgram *program, uint32_t kernel)
{
    LazyCode *lazy = &program->codes[kernel];
    pthread_mutex_lock(&program->lock);
    if (!lazy->was_tried) {
        lazy->was_tried = true;
        job_init(&lazy->job);
        Preparation preparation = {program, &program->zebin->kernels.data[kernel], &lazy->code};
        lazy->job.status = job_run(&lazy->job, prepare, &preparation);
    }
    pthread_mutex_unlock(&program->lock);
    if (lazy->job.status != STATUS_OK) {
        buffer_puts(&job->log, buffer_text(&lazy->job.log));
        job_fail(job, lazy->job.status);
    }
    return &lazy->code;
}
