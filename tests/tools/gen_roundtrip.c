/* Puts another compiler's zebin through Cruller's reader, decoder, rule checker and encoder.
 *
 *     gen_roundtrip ZEBIN CODE COPY
 *
 * Writes the code of all kernels to CODE, its disassembly to standard output, and the zebin as
 * Cruller would write it to COPY. Each disagreement is a line on standard error. */
#include <stdio.h>
#include <stdlib.h>

#include "isa/gen/messages.h"
#include "object/zebin.h"

typedef struct Test {
    char **paths;
    Job *job;
    const GenCaps *caps;
    unsigned num_faults;
} Test;

static void report(Test *test, const GenInst *inst, uint32_t offset, const char *fault)
{
    Buffer text = {.arena = &test->job->arena};
    gen_print(&text, test->caps, inst, offset);
    fprintf(stderr, "%s: at %u: %s\n", fault, offset, text.data);
    test->num_faults++;
}

static void test_message(Test *test, const GenInst *inst, uint32_t offset)
{
    if (inst->send.desc_in_a0 || !gen_send_has_src1_regs(test->caps, inst))
        return;
    GenMessage message;
    GenInst again = *inst;
    const char *fault = gen_decode_message(test->caps, inst, &message);
    /* Some descriptors say the same in two ways, so only the meaning must survive. */
    GenMessage second;
    if (!fault && (!gen_encode_message(test->caps, &message, &again) ||
                   gen_decode_message(test->caps, &again, &second) ||
                   memcmp(&message, &second, sizeof message) || again.send.sfid != inst->send.sfid))
        fault = "the message encodes differently";
    if (fault)
        report(test, inst, offset, fault);
}

static void test_code(Test *test, const uint8_t *code, uint32_t size)
{
    for (uint32_t offset = 0, length; offset < size; offset += length) {
        GenInst inst;
        length = gen_decode(test->caps, code + offset, size - offset, &inst);
        if (!length) {
            report(test, &(GenInst){0}, offset, "the bytes do not decode");
            return;
        }
        const char *rule = gen_check(test->caps, &inst);
        if (rule)
            report(test, &inst, offset, rule);
        uint64_t theirs[2] = {0}, ours[2] = {0};
        memcpy(theirs, code + offset, length);
        gen_encode(test->caps, &inst, length == GEN_COMPACT_BYTES, ours);
        if (memcmp(ours, theirs, sizeof ours))
            report(test, &inst, offset,
                   arena_printf(
                       &test->job->arena,
                       "the instruction encodes differently: %016lx %016lx, not %016lx %016lx",
                       ours[1], ours[0], theirs[1], theirs[0]));
        if (gen_has_trait(&inst, GEN_TRAIT_SEND))
            test_message(test, &inst, offset);
    }
}

static Buffer load(Job *job, const char *path)
{
    Buffer bytes = {.arena = &job->arena};
    FILE *file = fopen(path, "rb");
    if (!file)
        diag_fatal(job, 0, "cannot read %s", path);
    char block[4096];
    for (size_t size; (size = fread(block, 1, sizeof block, file));)
        buffer_append(&bytes, block, size);
    fclose(file);
    return bytes;
}

static void save(Job *job, const char *path, const Buffer *bytes)
{
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(buffer_text(bytes), 1, bytes->len, file) != bytes->len || fclose(file))
        diag_fatal(job, 0, "cannot write %s", path);
}

static void run(Job *job, void *context)
{
    Test *test = context;
    Buffer file = load(job, test->paths[0]);
    const Zebin *zebin = zebin_read(job, file.data, file.len);
    const GenDevice *device = gen_device_of_family(zebin->product_family);
    if (!device)
        diag_fatal(job, 0, "no device has the product family %u", zebin->product_family);
    test->caps = &gen_caps[device->core];

    Buffer code = {.arena = &job->arena}, text = code, copy = code;
    VEC_EACH (kernel, zebin->kernels)
        buffer_append(&code, kernel->code.data, kernel->code.size);
    test_code(test, (const uint8_t *)code.data, code.len);
    gen_disassemble(&text, test->caps, buffer_text(&code), code.len);
    fputs(buffer_text(&text), stdout);
    save(job, test->paths[1], &code);
    zebin_write(&copy, zebin);
    save(job, test->paths[2], &copy);
}

int main(int argc, char **argv)
{
    if (argc != 4) {
        fputs("usage: gen_roundtrip ZEBIN CODE COPY\n", stderr);
        return 2;
    }
    Job job;
    job_init(&job);
    Test test = {argv + 1, &job};
    Status status = job_run(&job, run, &test);
    fputs(buffer_text(&job.log), stderr);
    job_free(&job);
    return status || test.num_faults;
}
