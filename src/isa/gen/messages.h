/* What a send instruction asks of a shared unit, to and from its descriptors.
 *
 * A payload is an optional header register, then addresses, then data. The older messages take
 * src[0] and src[1] as one run of registers, cut anywhere; LSC has the data in src[1]. Each
 * address, coordinate and data component is a row with one element for each lane, padded to
 * min_lanes. Data narrower than a dword takes a dword in its row. */
#pragma once

#include "isa/gen/inst.h"

typedef enum GenSfid {
    GEN_SFID_NULL = 0,
    GEN_SFID_SAMPLER = 2,
    GEN_SFID_GATEWAY = 3,
    GEN_SFID_RENDER = 5,
    GEN_SFID_SPAWNER = 7,
    GEN_SFID_CONSTANT = 9,
    GEN_SFID_DATA0 = 10,
    GEN_SFID_DATA1 = 12,
    GEN_SFID_TGM = 13,
    GEN_SFID_SLM = 14,
    GEN_SFID_UGM = 15,
} GenSfid;

typedef enum GenMessageKind {
    /* Dwords at a byte address for each lane: those of `channels`, or an atomic of data_bytes. */
    GEN_MSG_UNTYPED,
    /* data_bytes (1, 2, 4, or with a64 8) at any byte address for each lane. */
    GEN_MSG_BYTE_SCATTERED,
    /* `count` elements of data_bytes for each lane. With a64 they are dwords or qwords at a byte
     * address; without, one dword at an address that counts dwords. */
    GEN_MSG_SCATTERED,
    /* block_bytes (16 to 128) at the address in the header: dword 2, counting 16-byte units, or
     * with a64 qword 0, counting bytes. */
    GEN_MSG_BLOCK,
    /* The same, read from a byte address that is a multiple of 4. */
    GEN_MSG_UNALIGNED_BLOCK,
    /* block_bytes (32 to 256) at scratch_offset in the thread's scratch space. The header is r0.
     * Dwords are masked by channel unless the send is NoMask. */
    GEN_MSG_SCRATCH,
    /* The `channels` of a pixel at `count` coordinates (u, v, r, lod), for 8 lanes. Before Gen9 it
     * needs a header. */
    GEN_MSG_TYPED,
    /* `count` parameters in, `channels` out. Channels are left out by a mask in the header, so
     * the decoder can tell only how many there are. */
    GEN_MSG_SAMPLER,
    GEN_MSG_FENCE,
    GEN_MSG_BARRIER,
    GEN_MSG_END_OF_THREAD,
    /* `count` elements of data_bytes at a byte address for each lane, or an atomic. */
    GEN_MSG_LSC,
    /* The same, with the dwords of `channels`. */
    GEN_MSG_LSC_QUAD,
    /* block_bytes at one address, as elements of data_bytes. */
    GEN_MSG_LSC_BLOCK,
    GEN_MSG_LSC_TYPED,
    GEN_MSG_LSC_FENCE,
} GenMessageKind;

typedef enum GenAccess { GEN_READ, GEN_WRITE, GEN_ATOMIC } GenAccess;

/* The data of a compare-exchange is the value to compare with, then the value to store. */
typedef enum GenAtomic {
    GEN_ATOMIC_AND = 1,
    GEN_ATOMIC_OR,
    GEN_ATOMIC_XOR,
    GEN_ATOMIC_XCHG,
    GEN_ATOMIC_INC,
    GEN_ATOMIC_DEC,
    GEN_ATOMIC_ADD,
    GEN_ATOMIC_SUB,
    GEN_ATOMIC_REVSUB,
    GEN_ATOMIC_IMAX,
    GEN_ATOMIC_IMIN,
    GEN_ATOMIC_UMAX,
    GEN_ATOMIC_UMIN,
    GEN_ATOMIC_CMPXCHG,
    GEN_ATOMIC_PREDEC,
    GEN_ATOMIC_LOAD,
    GEN_ATOMIC_FMAX,
    GEN_ATOMIC_FMIN,
    GEN_ATOMIC_FCMPXCHG,
    GEN_ATOMIC_FADD,
    GEN_ATOMIC_FSUB,
} GenAtomic;

/* With their parameters, in order. */
typedef enum GenSamplerOp {
    GEN_SAMPLE = 0,          /* u v r index */
    GEN_SAMPLE_L = 2,        /* lod u v r index */
    GEN_SAMPLE_LD = 7,       /* u v lod r; before Gen9, u lod v r */
    GEN_SAMPLE_RESINFO = 10, /* lod */
    GEN_SAMPLE_LZ = 24,      /* u v r index; from Gen9 on */
    GEN_SAMPLE_LD_LZ = 26,   /* u v r; from Gen9 on */
} GenSamplerOp;

/* Surfaces that are not in the binding table. LSC messages use the same numbers. */
enum {
    GEN_SURFACE_STATE = 251,    /* LSC: a0 holds the offset of a surface state, such as scratch */
    GEN_SURFACE_BINDLESS = 252, /* the extended descriptor holds a surface state's offset */
    GEN_SURFACE_STATELESS_INCOHERENT = 253,
    GEN_SURFACE_LOCAL = 254,
    GEN_SURFACE_STATELESS = 255,
};

typedef struct GenMessage {
    uint8_t kind;   /* GenMessageKind */
    uint8_t access; /* GenAccess */
    uint8_t lanes;
    uint8_t surface;  /* a binding table index, or GEN_SURFACE_ */
    uint8_t channels; /* bit 0 is x or red */
    uint8_t data_bytes;
    uint8_t count;
    uint8_t op;      /* GenAtomic or GenSamplerOp */
    uint8_t sampler; /* its index */
    uint8_t control; /* the descriptor's cache control, or what a fence flushes; 0 will do */
    bool a64;
    bool has_header; /* implied where the message always has one */
    bool returns;    /* an atomic gives the old value; a fence writes a register when it is done */
    bool high_lanes; /* a typed message is for channels 8-15 of each 16 */
    bool constant_cache; /* a block or dword-scattered read goes through the read-only port */
    uint16_t block_bytes;
    int32_t offset; /* bytes added to the addresses of an LSC message; 0 without has_lsc_offsets */
    uint32_t scratch_offset; /* a multiple of 32, below 128 KiB */
} GenMessage;

/* In registers. */
typedef struct GenMessageSize {
    uint8_t header, address, data, response;
} GenMessageSize;

GenMessageSize gen_message_size(const GenCaps *caps, const GenMessage *message);

/* Fills inst->send. If inst->src[1] is a register it holds the end of the payload: as many
 * registers as inst->send.src1_regs says, or if that is 0 the data, or if there is none the
 * addresses. Returns false if this hardware has no such message. */
bool gen_encode_message(const GenCaps *caps, const GenMessage *message, GenInst *inst);

/* Reads inst->send, into which the caller has copied any descriptor that is in a0. Returns NULL, or
 * why the message is unknown or its lengths are wrong. */
const char *gen_decode_message(const GenCaps *caps, const GenInst *inst, GenMessage *message);

static inline unsigned gen_send_src0_regs(const GenSend *send)
{
    return send->desc >> 25 & 15;
}

static inline unsigned gen_send_dst_regs(const GenSend *send)
{
    return send->desc >> 20 & 31;
}

/* Whether src1_regs is part of the instruction. If not, it is bits 6-10 of the register that holds
 * the extended descriptor. */
static inline bool gen_send_has_src1_regs(const GenCaps *caps, const GenInst *inst)
{
    return !inst->send.ex_desc_in_a0 || inst->options & GEN_OPT_EX_BSO ||
           (caps->has_lsc_offsets && inst->send.sfid == GEN_SFID_UGM);
}
