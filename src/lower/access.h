/* Emits memory operations on integer addresses, in the pieces that pointers.h promises. */
#pragma once

#include "lower/pointers.h"

enum { SURFACE_BY_TAG = 0xffff }; /* a generic address */

typedef struct Address {
    Value value;
    unsigned surface;
    uint32_t align;
    unsigned flags; /* IR_VOLATILE */
} Address;

typedef struct Accessor {
    Builder *b;
    const LowerCaps *caps;
} Accessor;

void access_load(const Accessor *a, Address from, IrType type, unsigned count, Value *out);
void access_store(const Accessor *a, Address to, const Value *values, unsigned count);
void access_copy(const Accessor *a, Address to, Address from, Value size);
void access_fill(const Accessor *a, Address to, Value byte, Value size);
/* `operands` are those of ATOMIC after the address. */
Value access_atomic(const Accessor *a, Address at, IrAtomic op, const Value *operands);

/* Between a generic address and one of a named space. Neither treats NULL specially. */
Value generic_from(Builder *b, AddressSpace space, Value address);
Value generic_to(Builder *b, AddressSpace space, Value generic);
Value generic_is_in(Builder *b, AddressSpace space, Value generic);
