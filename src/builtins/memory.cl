/* Vector loads and stores, and copies between global and local memory. */
#include "builtins/library.h"

#define LOAD_AND_STORE(T, n)                                  \
    BUILTIN T##n vload##n(size_t offset, const T *p)          \
    {                                                         \
        return __ir_load(sizeof(T), (T##n)0, p + offset * n); \
    }                                                         \
    BUILTIN void vstore##n(T##n data, size_t offset, T *p)    \
    {                                                         \
        __ir_store(sizeof(T), p + offset * n, data);          \
    }
#define LOADS_AND_STORES(T, U, bits) EACH_VECTOR(LOAD_AND_STORE, T)
EACH_SCALAR(LOADS_AND_STORES)

#define STORE_HALVES(name, From, n, stride, align, rounding)                       \
    BUILTIN void name##rounding(From##n data, size_t offset, half *p)              \
    {                                                                              \
        __ir_store(align, p + offset * (stride), convert_half##n##rounding(data)); \
    }
#define STORES_OF_HALVES(...)                                                                   \
    STORE_HALVES(__VA_ARGS__, ) STORE_HALVES(__VA_ARGS__, _rte) STORE_HALVES(__VA_ARGS__, _rtz) \
    STORE_HALVES(__VA_ARGS__, _rtp) STORE_HALVES(__VA_ARGS__, _rtn)
#define HALVES(load, store, n, stride, align)                                         \
    BUILTIN float##n load(size_t offset, const half *p)                               \
    {                                                                                 \
        return convert_float##n(__ir_load(align, (half##n)0, p + offset * (stride))); \
    }                                                                                 \
    STORES_OF_HALVES(store, float, n, stride, align)                                  \
    STORES_OF_HALVES(store, double, n, stride, align)

/* The aligned forms give three components the room of four. */
#define HALF_VECTORS(T, n)                         \
    HALVES(vload_half##n, vstore_half##n, n, n, 2) \
    HALVES(vloada_half##n, vstorea_half##n, n, sizeof(T##n) / 2, sizeof(T##n))
HALVES(vload_half, vstore_half, , 1, 2)
HALVES(vloada_half, vstorea_half, , 1, 2)
EACH_VECTOR(HALF_VECTORS, half)

/* The work-items share the elements out among themselves. Strides count elements. */
ROUTINE void __copy_elements(uint bytes, char *to, size_t to_stride, const char *from,
                             size_t from_stride, uint count)
{
    for (uint i = get_local_linear_id(); i < count; i += __work_group_size()) {
#define COPY_AS(T) \
    case sizeof(T): ((T *)to)[i * to_stride] = ((const T *)from)[i * from_stride]; break;
        switch (bytes) {
            COPY_AS(uchar)
            COPY_AS(ushort)
            COPY_AS(uint)
            COPY_AS(uint2)
            COPY_AS(uint4)
            COPY_AS(uint8)
            COPY_AS(uint16)
            COPY_AS(ulong16)
        }
    }
}

#define COPIES(V, To, From, to_stride, from_stride)                                           \
    BUILTIN event_t async_work_group_strided_copy(To V *to, const From V *from, size_t count, \
                                                  size_t stride, event_t event)               \
    {                                                                                         \
        __copy_elements(sizeof(V), (To char *)to, to_stride, (const From char *)from,         \
                        from_stride, count);                                                  \
        return event;                                                                         \
    }                                                                                         \
    BUILTIN event_t async_work_group_copy(To V *to, const From V *from, size_t count,         \
                                          event_t event)                                      \
    {                                                                                         \
        __copy_elements(sizeof(V), (To char *)to, 1, (const From char *)from, 1, count);      \
        return event;                                                                         \
    }
#define COPIES_OF_WIDTH(T, n)              \
    COPIES(T##n, local, global, 1, stride) \
    COPIES(T##n, global, local, stride, 1) \
    BUILTIN void prefetch(const global T##n *p, size_t count) {}
#define COPIES_OF_TYPE(T, U, bits) EACH_WIDTH(COPIES_OF_WIDTH, T)
EACH_SCALAR(COPIES_OF_TYPE)

/* Each work-item's share of a copy is done by the time that it gets here. */
BUILTIN void wait_group_events(int count, event_t *events)
{
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
}
