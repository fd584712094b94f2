/* Encodings, messages and devices. IGC's binaries test the common cases; these cover the rest of
 * the bit patterns, and the cores for which Debian has no compiler. */
#include "isa/gen/parse.h"
#include "support/in_job.h"

#include <stdio.h>

#include "gen_asm.h"

typedef struct Known {
    GenCore core;
    uint64_t high, low; /* `high` is 0 in a compact instruction */
    const char *text;
} Known;

/* Assembled from the text by iga64; Xe2 by its version 2.40. */
/* clang-format off */
static const Known known[] = {
    {GEN75, 0x3fc0000006006044, 0x21207fbd84781240,
     "(W&~f1.1.any8h) add (8|M8) (ge)f1.1 (sat)r9.0<1>:f -(abs)r2.1<0;1,0>:f 1.5:f"},
    {GEN75, 0x02072005792061c8, 0x041e00800080015b,
     "mad (16|M0) r4.0<1>:f r6.0<2;1>:f -r2.5<0;0>:f r8.0<1>:f"},
    {GEN75, 0x0000000001e083dc, 0x206000a500600001,
     "mov (8|M0) r3.0<1>:d r[a0.0,-36]<1,0>:d"},
    {GEN75, 0, 0xf90403ff2001cb40,
     "add (8|M0) r3.0<1>:d r4.0<8;8,1>:d -7:d {Compacted}"},
    {GEN9, 0x0207700e110069dc, 0x0518dc040020015b,
     "(W) mad (1|M0) r5.1<1>:df r6.3<0;0>:df r7.0<0;0>:df -r8.1<0>:df"},
    {GEN9, 0x006000c83a6000a8, 0x00803ae90e600138,
     "math.invm (8|M0) (eo)f0.1 r4.mme0:f r5.nomme:f r6.nomme:f"},
    {GEN9, 0x01c0000c00405010, 0x0404d9000040095d,
     "madm (4|M4) r4.mme2:df r5.nomme:df -r6.mme1:df r7.mme0:df"},
    {GEN9, 0x02072204792061c8, 0x041e00180060015b,
     "mad (8|M0) r4.0<1>:f r6.0<2;1>:f r2.3<0;0>:hf r8.0<1>:hf"},
    {GEN9, 0xfff8000000000005, 0x204056c800400001,
     "mov (4|M0) r2.0<1>:df -qnan(0x5):df"},
    {GEN9, 0x7654321000000000, 0xc200a64800600001,
     "mov (8|M0) r[a0.1,-512]<2>:uw 0x76543210:uv"},
    {GEN9, 0x00000000000220c0, 0x2080801800600033,
     "sends (8|M0) r4:ud r6 r8 a0.2 a0.0"},
    {GEN9, 0x0000000000001200, 0x3200000400000030,
     "(W) wait n0.0<0;1,0>:ud"},
    {GEN11, 0x02058c0c0b27ffeb, 0x044248000040005b,
     "mad (4|M0) r4.2<2>:d -3:w r6.0<8;2>:d r8.1<4>:w"},
    {GEN11, 0x00050005168d00c0, 0x208002080080200f,
     "rol (16|M16) r4.0<1>:ud r6.0<8;8,1>:ud 0x5:uw"},
    {XE_LP, 0x00000007d6460505, 0x040586600003bf38,
     "math.irem (8|M0) r4.0<1>:d r5.0<8;8,1>:d 7:d {@3,$15}"},
    {XE_LP, 0x0000100a20000000, 0x0001420000000001,
     "sync.allrd ($1,$3,$12)"},
    {XE_LP, 0, 0x40000600e0043240,
     "add (16|M0) r4.0<1>:f r6.0<8;8,1>:f 2.0:f {Compacted,$2.src}"},
    {XE_HPG, 0x00070604d2890504, 0x0404a2280083526b,
     "bfn.(s0&s1|~s0&s2) (8|M0) (gt)f1.0 r4.0<1>:ud r5.0<1;0>:ud r6.0<1;0>:ud 0x7:uw {L@2}"},
    {XE_HPC, 0x00000000008007fc, 0xc886000208d75f61,
     "(f3.0.any) mov (32|M0) r200.33<2>:ub r7.63<0;1,0>:ub {A@2,$31.dst}"},
    {XE_HPC, 0x8e04fb35fffffee0, 0x02e5477080000061,
     "(W) mov (1|M0) r2.7<1>:q -1234567890123:q"},
    {XE2, 0, 0x0010020a2c201961,
     "mov (32|M0) r10.0<1>:ud r2.0<1;1,0>:ud {Compacted,I@1}"},
    {XE2, 0, 0x3f800c0a30201240,
     "add (32|M0) r10.0<1>:f r12.0<1;1,0>:f 1.0:f {Compacted,F@2}"},
    {XE2, 0, 0x0e100c0a201c005b,
     "mad (32|M0) r10.0<1>:f r12.0<1;0>:f r14.0<1;0>:f r16.0<1>:f {Compacted}"},
    {XE2, 0xf4000003fa000417, 0x0a16fa0000172331,
     "send.ugm (32|M0) r10 r4 null:0 0xFFF80000:a0.2 0x44200500 {I@1,$3}"},
    {XE2, 0x00000814ea080414, 0x000004000014d131,
     "send.slm (32|M0) null r4 r8:2 0x40000 0x04000504 {$17}"},
};
/* clang-format on */

static void known_bytes_have_known_text(void **state)
{
    (void)state;
    for (const Known *k = known; k < known + COUNT_OF(known); k++) {
        const GenCaps *caps = &gen_caps[k->core];
        uint64_t bytes[2] = {k->low, k->high}, again[2] = {0};
        GenInst inst;
        unsigned size = gen_decode(caps, bytes, sizeof bytes, &inst);
        assert_string_equal(listing_of(k->core, &inst, 1).text, k->text);
        if (gen_check(caps, &inst))
            fail_msg("%s: %s", k->text, gen_check(caps, &inst));
        assert_int_equal(gen_encode(caps, &inst, size == GEN_COMPACT_BYTES, again), size);
        assert_memory_equal(again, bytes, sizeof bytes);
        assert_int_equal(gen_decode(caps, bytes, size - 1, &inst), 0);
    }
}

static void expect_survival(GenCore core, const GenInst *inst, bool may_compact)
{
    const GenCaps *caps = &gen_caps[core];
    uint8_t bytes[GEN_INST_BYTES];
    GenInst again;
    unsigned size = gen_encode(caps, inst, may_compact, bytes);
    if (gen_decode(caps, bytes, size, &again) != size)
        fail_msg("core %d: %s", core, listing_of(core, inst, 1).text);
    again.options &= (uint16_t)~GEN_OPT_COMPACTED;
    assert_string_equal(listing_of(core, &again, 1).text, listing_of(core, inst, 1).text);
}

typedef struct Reading {
    GenCore core;
    const char *text;
    GenInst inst;
} Reading;

static void parse_text(Job *job, void *context)
{
    Reading *reading = context;
    GenAssembly assembly = {&gen_caps[reading->core], .code.arena = &job->arena};
    Scanner s = scanner_start(job, "text", reading->text, strlen(reading->text));
    while (scan_next_line(&s))
        gen_parse_line(&assembly, &s);
    gen_decode(assembly.caps, assembly.code.data, assembly.code.len, &reading->inst);
}

/* The parser refuses a few oddities, such as units with no name. It must misread none. */
static bool parses(GenCore core, const GenInst *inst)
{
    Listing listing = listing_of(core, inst, 1);
    Reading reading = {core, listing.text};
    Job job;
    job_init(&job);
    Status status = job_run(&job, parse_text, &reading);
    job_free(&job);
    if (status == STATUS_OK)
        assert_string_equal(listing_of(core, &reading.inst, 1).text, listing.text);
    return status == STATUS_OK;
}

/* Sparse random bits are often an instruction. Whatever decodes can be printed and checked, and
 * whatever is legal encodes, and its text parses, to something that means the same. */
static void random_bits_decode_consistently(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (GenCore core = 0; core < GEN_NUM_CORES; core++) {
        unsigned legal = 0, compact = 0, refused = 0;
        for (unsigned trial = 0; trial < 60000; trial++) {
            uint32_t words[4];
            for (unsigned i = 0; i < COUNT_OF(words); i++) {
                words[i] = next_random(&seed, UINT32_MAX);
                words[i] &= next_random(&seed, UINT32_MAX);
            }
            words[0] = (words[0] & ~127u) |
                       gen_ops[next_random(&seed, GEN_NUM_OPCODES)].code[core >= XE_LP];
            GenInst inst;
            unsigned size = gen_decode(&gen_caps[core], words, sizeof words, &inst);
            if (!size)
                continue;
            inst.options &= (uint16_t)~GEN_OPT_COMPACTED;
            assert_true(listing_of(core, &inst, 1).text[0]);
            if (gen_check(&gen_caps[core], &inst))
                continue;
            expect_survival(core, &inst, false);
            expect_survival(core, &inst, true);
            if (!gen_has_trait(&inst, GEN_TRAIT_NO_DST | GEN_TRAIT_JIP))
                refused += !parses(core, &inst);
            legal++;
            compact += size == GEN_COMPACT_BYTES;
        }
        assert_true(legal > 1000 && compact > 100 && refused < legal / 20);
    }
}

static void disassemble_loop(Job *job, void *context)
{
    (void)context;
    const GenCaps *caps = &gen_caps[GEN7];
    const GenInst insts[] = {
        {.op = GEN_JMPI, .exec_size = 1, .no_mask = true, .jip = 40},
        INST(MOV, 8, OUT(10, F), SRCS(REGION(20, 0, 8, 8, 1, F))),
        {.op = GEN_WHILE, .exec_size = 8, .jip = -8},
    };
    uint8_t code[64];
    unsigned size = 0;
    for (unsigned i = 0; i < COUNT_OF(insts); i++)
        size += gen_encode(caps, &insts[i], true, code + size);
    /* Ivy Bridge counts jmpi in 8-byte units from the next instruction. */
    assert_int_equal(code[12], 3);
    Buffer text = {.arena = &job->arena};
    assert_true(gen_disassemble(&text, caps, code, size));
    assert_string_equal(text.data, "L0:\n(W)     jmpi                                 L40\n"
                                   "L16:\n        mov (8|M0)               r10.0<1>:f    "
                                   "r20.0<8;8,1>:f                   {Compacted}\n"
                                   "        while (8|M0)                         L16\nL40:\n");
    assert_false(gen_disassemble(&text, caps, code, size - 8));
}

static void a_listing_has_labels(void **state)
{
    (void)state;
    in_job(disassemble_loop, NULL);
}

typedef struct KnownMessage {
    GenCore core;
    GenMessage message;
    bool is_split;
    GenSend send; /* all zeroes if the hardware has no such message */
} KnownMessage;

/* clang-format off */
#define MESSAGE(k, a, n, ...) {.kind = GEN_MSG_##k, .access = GEN_##a, .lanes = n, __VA_ARGS__}
#define SEND(unit, descriptor, ...) {descriptor, .sfid = GEN_SFID_##unit, __VA_ARGS__}
static const KnownMessage known_messages[] = {
    {GEN9, MESSAGE(UNTYPED, READ, 16, .surface = 3, .channels = 1), false, SEND(DATA1, 0x04205e03)},
    {GEN7, MESSAGE(UNTYPED, READ, 16, .surface = 3, .channels = 1), false, SEND(DATA0, 0x04215e03)},
    {GEN9, MESSAGE(UNTYPED, WRITE, 16, .surface = 1, .channels = 15), true,
     SEND(DATA1, 0x04025001, .src1_regs = 8)},
    {GEN8, MESSAGE(UNTYPED, WRITE, 16, .surface = 1, .channels = 15), false,
     SEND(DATA1, 0x14025001)},
    {GEN9, MESSAGE(UNTYPED, ATOMIC, 8, .a64 = true, .op = GEN_ATOMIC_ADD, .returns = true), true,
     SEND(DATA1, 0x0414a7ff, .src1_regs = 1)},
    {GEN9, MESSAGE(BYTE_SCATTERED, READ, 1, .surface = 254, .data_bytes = 4), false,
     SEND(DATA0, 0x021108fe)},
    {GEN9, MESSAGE(UNALIGNED_BLOCK, READ, 8, .a64 = true, .block_bytes = 32), false,
     SEND(DATA1, 0x021d0aff)},
    {GEN7, MESSAGE(SCRATCH, READ, 8, .block_bytes = 128, .scratch_offset = 64), false,
     SEND(DATA0, 0x024c3002)},
    {GEN9, MESSAGE(SCRATCH, READ, 8, .block_bytes = 128, .scratch_offset = 64), false,
     SEND(DATA0, 0x024c2002)},
    {GEN9, MESSAGE(TYPED, WRITE, 8, .surface = 5, .channels = 15, .count = 1, .high_lanes = true),
     true,
     SEND(DATA1, 0x02036005, .src1_regs = 4)},
    {GEN9, MESSAGE(SAMPLER, READ, 16, .sampler = 1, .op = GEN_SAMPLE_LZ, .channels = 15, .count = 2,
                   .has_header = true), true, SEND(SAMPLER, 0x028d8100, .src1_regs = 4)},
    {GEN9, MESSAGE(BARRIER, READ, 1), false, SEND(GATEWAY, 0x02000004)},
    {GEN9, MESSAGE(END_OF_THREAD, READ, 8), false, SEND(SPAWNER, 0x02000010, .eot = true)},
    {XE_HPG, MESSAGE(LSC, WRITE, 16, .surface = 1, .data_bytes = 4, .count = 4, .control = 14),
     true,
     SEND(UGM, 0x640e3504, .ex_desc = 0x1000000, .src1_regs = 8)},
    {XE_HPC, MESSAGE(LSC_BLOCK, READ, 1, .a64 = true, .data_bytes = 4, .block_bytes = 128,
          .control = 8),
     false, SEND(UGM, 0x0228e580)},
    {XE2, MESSAGE(LSC, READ, 32, .surface = 254, .data_bytes = 4, .offset = -8), false,
     SEND(SLM, 0x04200500, .ex_desc = 0xffff8000)},

    {GEN75, MESSAGE(UNTYPED, READ, 8, .a64 = true, .channels = 1)},
    {GEN8, MESSAGE(UNTYPED, READ, 16, .a64 = true, .channels = 1)},
    {GEN8, MESSAGE(SAMPLER, READ, 8, .op = GEN_SAMPLE_LZ, .channels = 15, .count = 2)},
    {GEN9, MESSAGE(UNTYPED, READ, 32, .channels = 1)},
    {GEN9, MESSAGE(UNTYPED, ATOMIC, 8, .op = GEN_ATOMIC_ADD, .data_bytes = 8)},
    {GEN9, MESSAGE(SCRATCH, READ, 8, .block_bytes = 32, .scratch_offset = 128 << 10)},
    {XE_LP, MESSAGE(LSC, READ, 16, .data_bytes = 4)},
    {XE_HPC, MESSAGE(LSC, READ, 16, .data_bytes = 4, .offset = 4)},
    {XE_HPC, MESSAGE(SAMPLER, READ, 16, .channels = 15, .count = 2)},
    {XE2, MESSAGE(UNTYPED, READ, 16, .channels = 1)},
};
/* clang-format on */

static void messages_have_known_descriptors(void **state)
{
    (void)state;
    for (const KnownMessage *k = known_messages; k < known_messages + COUNT_OF(known_messages);
         k++) {
        const GenCaps *caps = &gen_caps[k->core];
        GenInst inst = {.op = GEN_SEND,
                        .exec_size = k->message.lanes,
                        .src[1].file = k->is_split ? GEN_GRF : GEN_ARF};
        assert_int_equal(gen_encode_message(caps, &k->message, &inst), k->send.desc != 0);
        if (!k->send.desc)
            continue;
        assert_int_equal(inst.send.desc, k->send.desc);
        assert_memory_equal(&inst.send, &k->send, sizeof inst.send);

        GenMessage decoded;
        assert_null(gen_decode_message(caps, &inst, &decoded));
        assert_int_equal(decoded.kind, k->message.kind);
        assert_int_equal(decoded.offset, k->message.offset);
        inst.send.desc += 1 << 20;
        assert_non_null(gen_decode_message(caps, &inst, &decoded));
    }
}

static void devices_have_many_names(void **state)
{
    (void)state;
    assert_string_equal(gen_find_device("acm-g10")->name, "dg2");
    assert_string_equal(gen_find_device("0x9A49")->name, "tgllp");
    assert_int_equal(gen_find_device("KBL")->core, GEN9);
    assert_null(gen_find_device("acm"));
    assert_null(gen_find_device(""));
    assert_null(gen_find_device("0x0"));
    assert_null(gen_find_device("0x1912z"));
    const GenDevice *device;
    for (unsigned i = 0; (device = gen_device_at(i)); i++) {
        char id[8];
        snprintf(id, sizeof id, "0x%x", device->pci_id);
        assert_ptr_equal(gen_find_device(id), device);
        assert_ptr_equal(gen_find_device(device->name), device);
        assert_ptr_equal(gen_device_of_family(device->product_family), device);
        assert_int_equal(gen_caps[device->core].core, device->core);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(known_bytes_have_known_text),
        cmocka_unit_test(random_bits_decode_consistently),
        cmocka_unit_test(a_listing_has_labels),
        cmocka_unit_test(messages_have_known_descriptors),
        cmocka_unit_test(devices_have_many_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
