/* Devices and lists of them. */
#include "runtime/device.h"

#include "base/clock.h"

bool device_has(cl_device_id device, const char *name)
{
    const TargetDesc *desc = device->target->desc;
    return has_word(desc->extensions, name) || has_word(desc->features, name);
}

cl_device_type device_type(cl_device_id device)
{
    return device->target->is_simulated ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU;
}

bool device_shares_pointers(cl_device_id device)
{
    return device->target->desc->pointer_bytes == sizeof(void *);
}

cl_ulong device_clock(void)
{
    return clock_nanoseconds(CLOCK_MONOTONIC);
}

int device_list_find(const DeviceList *list, cl_device_id device)
{
    for (cl_uint i = 0; i < list->count; i++)
        if (list->items[i] == device)
            return (int)i;
    return -1;
}

bool device_list_has(const DeviceList *list, const char *name)
{
    for (cl_uint i = 0; i < list->count; i++)
        if (device_has(list->items[i], name))
            return true;
    return false;
}

cl_int device_list_choose(DeviceList *chosen, const DeviceList *all, cl_uint count,
                          const cl_device_id *devices)
{
    REQUIRE(list_is_consistent(devices, count), CL_INVALID_VALUE);
    *chosen = devices ? (DeviceList){0} : *all;
    for (cl_uint i = 0; i < count; i++) {
        REQUIRE(device_list_find(all, devices[i]) >= 0, CL_INVALID_DEVICE);
        if (device_list_find(chosen, devices[i]) < 0)
            chosen->items[chosen->count++] = devices[i];
    }
    return CL_SUCCESS;
}

cl_int reply_devices(Reply reply, const DeviceList *list)
{
    return reply_bytes(reply, list->items, list->count * sizeof *list->items);
}

/* Root devices are not counted. */
cl_int clRetainDevice(cl_device_id device)
{
    return object_check(device, OBJECT_DEVICE, NULL);
}

cl_int clReleaseDevice(cl_device_id device)
{
    return object_check(device, OBJECT_DEVICE, NULL);
}

cl_int clGetHostTimer(cl_device_id device, cl_ulong *host_time)
{
    TRY(object_check(device, OBJECT_DEVICE, NULL));
    REQUIRE(host_time, CL_INVALID_VALUE);
    *host_time = device_clock();
    return CL_SUCCESS;
}

cl_int clGetDeviceAndHostTimer(cl_device_id device, cl_ulong *device_time, cl_ulong *host_time)
{
    TRY(clGetHostTimer(device, host_time));
    REQUIRE(device_time, CL_INVALID_VALUE);
    *device_time = *host_time;
    return CL_SUCCESS;
}
