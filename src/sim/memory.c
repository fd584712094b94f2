#include "sim/memory.h"

#include <stdlib.h>

#include "base/job.h"

enum { NARROW_GAP = 1 << 16, PAGE_BYTES = 4096 };

MemoryMap memory_map_copy(Arena *arena, const MemoryMap *map)
{
    MemoryMap copy = *map;
    copy.regions.data = arena_copy(arena, map->regions.data, map->regions.len * sizeof(Region));
    copy.regions.cap = map->regions.len;
    return copy;
}

uint64_t memory_map_reserve(Arena *arena, MemoryMap *map, size_t size)
{
    /* Nothing else can have the address of a live allocation. */
    if (!map->is_narrow)
        return align_up((uintptr_t)arena_alloc(arena, size + PAGE_BYTES), PAGE_BYTES);
    uint64_t address = FIRST_NARROW_ADDRESS + map->narrow_bytes;
    if (address + size > UINT32_MAX)
        diag_fatal(arena->job, 0, "the buffers do not fit this device's 32-bit addresses");
    map->narrow_bytes += align_up(size, NARROW_GAP) + NARROW_GAP;
    return address;
}

static uint64_t place(Arena *arena, MemoryMap *map, const Region *region)
{
    uintptr_t host = (uintptr_t)region->data;
    if (!map->is_narrow)
        return host;
    VEC_EACH (other, map->regions) {
        uint64_t address = other->address + (host - (uintptr_t)other->data);
        if (region_holds(other, address, region->size))
            return address;
    }
    return memory_map_reserve(arena, map, region->size + PAGE_BYTES) + host % PAGE_BYTES;
}

uint64_t memory_map_add(Arena *arena, MemoryMap *map, Region region)
{
    if (!region.data)
        return 0;
    region.address = place(arena, map, &region);
    VEC_PUSH(arena, map->regions, region);
    return region.address;
}

static int compare_regions(const void *left, const void *right)
{
    const Region *a = left, *b = right;
    if (a->address != b->address)
        return a->address < b->address ? -1 : 1;
    return (a->size < b->size) - (a->size > b->size);
}

/* Regions that overlap, as a buffer and its sub-buffer do, become one. */
void memory_map_seal(MemoryMap *map)
{
    if (!map->regions.len)
        return;
    qsort(map->regions.data, map->regions.len, sizeof(Region), compare_regions);
    Region *last = map->regions.data;
    for (uint32_t i = 1; i < map->regions.len; i++) {
        const Region *next = &map->regions.data[i];
        if (next->address >= last->address + last->size) {
            *++last = *next;
        } else if (next->address + next->size > last->address + last->size) {
            last->size = next->address + next->size - last->address;
            last->padding = next->padding;
        }
    }
    map->regions.len = (uint32_t)(last + 1 - map->regions.data);
}

const Region *memory_map_nearest(const MemoryMap *map, uint64_t address)
{
    if (!map->regions.len)
        return NULL;
    const Region *below = map->regions.data;
    for (uint32_t count = map->regions.len; count > 1; count -= count / 2)
        below += below[count / 2].address <= address ? count / 2 : 0;
    uint64_t end = below->address + below->size + below->padding;
    bool is_last = below == &VEC_LAST(map->regions);
    return address < end || is_last || address - end < below[1].address - address ? below
                                                                                  : below + 1;
}
