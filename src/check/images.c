/* Reports the coordinates outside an image that the specification leaves undefined. The library
 * keeps them from memory, so they are found at the calls of its two routines:
 *
 *     __image_read(image, axes, kind, sampler, x, y, z, layer)
 *     __image_write(image, axes, kind, x, y, z, layer, colour...) */
#include "check/group.h"

enum { PARAM_IMAGE = 0, PARAM_SAMPLER = 3, PARAM_WRITTEN_X = 3, PARAM_READ_X = 4 };

void check_coordinates(Group *g, const Code *callee, const Register *params)
{
    const Register *coordinates = params + (callee->reads_pixel ? PARAM_READ_X : PARAM_WRITTEN_X);
    EACH_LANE (lane, g) {
        /* A filter may give a pixel beyond the edge no weight. */
        if (callee->reads_pixel && column_at(&params[PARAM_SAMPLER].bits, lane) &
                                       (SAMPLER_ADDRESS_MASK | SAMPLER_FILTER_LINEAR))
            continue;
        const Object *object = find_object(g, column_at(&params[PARAM_IMAGE].bits, lane));
        if (!object || !object->image)
            continue;
        const uint32_t size[] = {object->image->width, object->image->height, object->image->depth};
        int32_t at[COUNT_OF(size)];
        bool is_outside = false;
        for (unsigned axis = 0; axis < COUNT_OF(size); axis++) {
            at[axis] = (int32_t)column_at(&coordinates[axis].bits, lane);
            is_outside |= (uint32_t)at[axis] >= size[axis];
        }
        if (is_outside)
            faults_add(&g->faults,
                       &(Fault){FAULT_PIXEL,
                                access_now(g, lane, callee->reads_pixel ? READS : WRITES),
                                .object = (uint32_t)(object - g->objects),
                                .pixel = {at[0], at[1], at[2]}, .count = 1});
    }
}
