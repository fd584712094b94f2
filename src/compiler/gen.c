/* Intel GPUs: target/gen writes zebins, and sim/gen runs them, whoever wrote them. */
#include "target/gen/gen.h"
#include "compiler/backend.h"
#include "isa/gen/messages.h"
#include "object/zebin_text.h"
#include "sim/gen/sim.h"

static const GenCaps *caps_of(const GenDevice *device)
{
    return &gen_caps[device->core];
}

static size_t describe(Target *targets, size_t room)
{
    unsigned count = 0;
    for (const GenDevice *device; count < room && (device = gen_device_at(count)); count++)
        targets[count] = (Target){.name = device->name,
                                  .description = device->title,
                                  .aliases = device->aliases,
                                  .is_simulated = true,
                                  .max_group_size = GEN_MAX_GROUP_SIZE,
                                  .local_memory_bytes = caps_of(device)->local_bytes,
                                  .desc = gen_target_desc(caps_of(device)),
                                  .backend = &gen_backend,
                                  .model = device};
    return count;
}

static const void *find_model(const char *name)
{
    return gen_find_device(name);
}

static void compile(IrModule *module, const IrEnv *env, const Target *target, Buffer *binary)
{
    gen_compile(module, env, target->model, binary);
}

static bool recognises(Bytes binary)
{
    return zebin_matches(binary.data, binary.size);
}

static const Zebin *read_zebin(Job *job, Bytes binary, const GenDevice **device)
{
    const Zebin *zebin = zebin_read(job, binary.data, binary.size);
    *device = gen_device_of_family(zebin->product_family);
    if (!*device)
        diag_fatal(job, 0,
                   "the binary is for Intel's product family %u, which Cruller does not know",
                   zebin->product_family);
    return zebin;
}

static const void *binary_model(Job *job, Bytes binary)
{
    const GenDevice *device;
    read_zebin(job, binary, &device);
    return device;
}

static void disassemble(Job *job, Bytes binary, const char *name, Buffer *out)
{
    const GenDevice *device;
    const Zebin *zebin = read_zebin(job, binary, &device);
    zebin_list(job, zebin, device, name, out);
}

static void assemble(Scanner *listing, const Target *target, Buffer *binary)
{
    zebin_write(binary, zebin_assemble(listing, target->model));
}

/* Marks the registers that an operand is known to cover. */
static void mark_registers(uint64_t *used, const GenOperand *operand, unsigned count)
{
    for (unsigned i = 0; operand->file == GEN_GRF && i < count; i++)
        bitset_set(used, (uint8_t)(operand->reg + i));
}

static KernelStats kernel_stats(const GenCaps *caps, const ZebinKernel *kernel)
{
    KernelStats stats = {.name = kernel->info.name,
                         .lanes = kernel->info.lanes,
                         .code_bytes = kernel->code.size,
                         .spill_bytes = kernel->scratch_bytes[0],
                         .private_bytes = kernel->info.private_bytes,
                         .local_bytes = kernel->info.local_bytes};
    uint64_t used[(UINT8_MAX + 1) / 64] = {0};
    GenInst inst;
    for (uint32_t offset = 0, size;
         (size = gen_decode(caps, kernel->code.data + offset, kernel->code.size - offset, &inst));
         offset += size) {
        stats.instructions++;
        stats.sends += inst.op == GEN_SEND;
        unsigned bytes = inst.exec_size * inst.dst.hstride * gen_type_bytes(inst.dst.type);
        mark_registers(used, &inst.dst,
                       inst.op == GEN_SEND ? gen_send_dst_regs(&inst.send)
                                           : (bytes + caps->reg_bytes - 1) / caps->reg_bytes);
        for (size_t i = 0; i < COUNT_OF(inst.src); i++)
            mark_registers(used, &inst.src[i], 1);
    }
    for (size_t i = 0; i < COUNT_OF(used); i++)
        stats.registers += (uint32_t)__builtin_popcountll(used[i]);
    return stats;
}

static KernelStatsList stats(Job *job, Bytes binary)
{
    const GenDevice *device;
    const Zebin *zebin = read_zebin(job, binary, &device);
    KernelStatsList list = {0};
    VEC_EACH (kernel, zebin->kernels)
        VEC_PUSH(&job->arena, list, kernel_stats(caps_of(device), kernel));
    return list;
}

static KernelCode *list_kernels(Job *job, Bytes binary)
{
    const GenDevice *device;
    const Zebin *zebin = read_zebin(job, binary, &device);
    KernelCode *codes = NEW_ARRAY(&job->arena, KernelCode, zebin->kernels.len);
    for (uint32_t i = 0; i < zebin->kernels.len; i++) {
        const ZebinSection *code = &zebin->kernels.data[i].code;
        gen_list(&job->arena, caps_of(device), code->data, code->size, &codes[i].rows);
        codes[i].identity = code_identity(code->data, code->size);
    }
    return codes;
}

static void load(Job *job, Bytes binary, Executable *executable)
{
    const GenDevice *device;
    const Zebin *zebin = read_zebin(job, binary, &device);
    KernelInfo *kernels = NEW_ARRAY(&job->arena, KernelInfo, zebin->kernels.len);
    for (uint32_t i = 0; i < zebin->kernels.len; i++) {
        kernels[i] = zebin->kernels.data[i].info;
        kernels[i].max_group_size = GEN_MAX_GROUP_SIZE;
    }
    executable->kernels = kernels;
    executable->num_kernels = zebin->kernels.len;
    executable->global_variable_bytes =
        (size_t)zebin->sections[ZEBIN_GLOBALS].size + zebin->sections[ZEBIN_ZERO_GLOBALS].size;
    executable->state = gen_sim_load(job, device, zebin);
}

static void unload(Executable *executable)
{
    gen_sim_unload(executable->state);
}

static Status launch(Executable *executable, uint32_t kernel, Launch *request)
{
    return gen_sim_launch(executable->state, kernel, request, NULL);
}

const Backend gen_backend = {
    .describe = describe,
    .find_model = find_model,
    .compile = compile,
    .recognises = recognises,
    .binary_model = binary_model,
    .disassemble = disassemble,
    .assemble = assemble,
    .stats = stats,
    .list = list_kernels,
    .load = load,
    .unload = unload,
    .launch = launch,
};
