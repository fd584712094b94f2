/* A program that is ready to be interpreted: its objects, and the registers of its functions. */
#pragma once

#include "check/check.h"

/* A pointer is an object's number above an offset from the middle of that object's span, so no
 * index leads from one object into another. Numbers below the first are the host's addresses, as
 * shared virtual memory needs. */
enum { SPAN_BITS = 44, FIRST_OBJECT = 8, MAX_OBJECTS = 1 << (64 - SPAN_BITS) };

static inline uint64_t object_address(uint32_t object)
{
    return (uint64_t)(2 * object + 1) << (SPAN_BITS - 1);
}

/* Where pointers have 32 bits, objects also have flat addresses, with this much around each. */
enum { FLAT_MARGIN = 4096 };

typedef struct Region Region;

typedef struct Object {
    const char *kind, *name; /* as in "local array 'tile'" */
    AddressSpace space;
    uint64_t size;
    uint64_t address, flat_address;
    /* In private memory, both hold each work-item's bytes in turn. */
    uint8_t *data;
    uint8_t *written;  /* a set bit for each bit of the data that was; NULL if all were */
    bool is_internal;  /* the library's own */
    BufferRules rules; /* what the application allows */
    const ImageView *image;

    /* For finding races. */
    bool tracks_reads, tracks_writes;
    Region *region;
    uint32_t last_group; /* one more than the work-group that used it last */
} Object;

/* What the interpreter knows of an instruction. */
typedef struct Step {
    uint32_t reg; /* of its result; of the variable for a SET */
    /* An opener's depth; a phi's incoming register; a GET's variable's register; whether a SET
     * declares its variable; a callee's index in `codes`; a SLOT's or GLOBAL's object. */
    uint32_t detail;
    Value closer; /* the ELSE or END of its arm, or the function's length */
} Step;

typedef struct FrameSize {
    size_t registers, depth;
    size_t slot_bytes; /* of a work-item */
} FrameSize;

/* A function. Its registers are the parameters, the results, the variables that no SET declares,
 * and then those that values and other variables share. */
typedef struct Code {
    IrFunc fn;
    Step *steps; /* NULL until it is prepared */
    uint32_t num_undeclared;
    uint32_t first_slot;  /* an object */
    FrameSize own, whole; /* without and with its callees */
    bool is_builtin, reads_pixel, writes_pixel;
    bool uses_printf, cooperates; /* or its callees do; the second, with other work-items */
} Code;

struct CheckProgram {
    IrModule *module;
    const BuildOptions *options;
    const char *const *texts;
    VEC(Code *) codes;   /* the module's functions, and then the library's */
    VEC(Object) objects; /* by number */
    uint64_t flat_end;
};

const Code *find_kernel_code(const CheckProgram *program, const char *name);

/* Gives the object its two addresses. */
void place_object(Object *object, uint32_t number, uint64_t *flat_end);

/* registers.c: fills in all that the steps say of registers and nesting. */
void assign_registers(Job *job, Code *code);
