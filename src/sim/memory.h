/* The memory that a launch may touch, by device address. */
#pragma once

#include "base/arena.h"
#include "base/launch.h"

typedef struct Region {
    uint64_t address, size;
    uint8_t *data;
    const char *name; /* for messages */
    bool read_only;
    uint32_t padding; /* bytes past the end that may be used, with a warning */
} Region;

/* A device with 64-bit addresses uses the host's. A narrow one gets addresses below 4 GiB, with a
 * gap after each region so that an overrun does not reach the next. */
typedef struct MemoryMap {
    VEC(Region) regions;
    bool is_narrow;
    uint64_t narrow_bytes; /* given out so far */
} MemoryMap;

/* A narrow device may use the addresses below this for its own purposes. */
enum { FIRST_NARROW_ADDRESS = 1 << 28 };

MemoryMap memory_map_copy(Arena *arena, const MemoryMap *map);

/* Gives the region its address and returns that, or 0 if the region has no data. */
uint64_t memory_map_add(Arena *arena, MemoryMap *map, Region region);

/* Returns addresses that belong to no region. */
uint64_t memory_map_reserve(Arena *arena, MemoryMap *map, size_t size);

/* Call between the last addition and the first search. */
void memory_map_seal(MemoryMap *map);

/* The region that holds the address, or else the nearest; NULL if the map is empty. */
const Region *memory_map_nearest(const MemoryMap *map, uint64_t address);

static inline bool region_holds(const Region *region, uint64_t address, uint64_t size)
{
    return size <= region->size && address - region->address <= region->size - size;
}

/* Fills what has not been written yet: a wild address, and a huge number in any float format. */
enum { POISON_BYTE = 0xfd };
