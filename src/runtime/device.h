/* The platform and its devices. A device is a row of the compiler's list of targets. */
#pragma once

#include "compiler/compiler.h"
#include "runtime/object.h"

#define PLATFORM_NAME "Cruller"
#define PLATFORM_VERSION "OpenCL 3.0 Cruller " CRULLER_VERSION

/* Limits that all devices share. */
enum {
    MAX_DEVICES = 32,
    MEMORY_ALIGNMENT = 128, /* the size of a long16 */
    PREFERRED_GROUP_MULTIPLE = 32,
    MAX_IMAGE_2D_SIZE = 16384,
    MAX_IMAGE_3D_SIZE = 2048,
    MAX_IMAGE_LAYERS = 2048,
    MAX_IMAGE_BUFFER_PIXELS = 1 << 27,
    IMAGE_PITCH_ALIGNMENT = 4, /* in pixels, for a 2D image made from a buffer */
};

struct _cl_device_id {
    Object object;
    const Target *target;
};

typedef struct DeviceList {
    cl_uint count;
    cl_device_id items[MAX_DEVICES];
} DeviceList;

struct _cl_platform_id {
    Object object;
    DeviceList devices;
    char extensions[1024]; /* those that all the devices have */
    bool is_checked;
};

cl_platform_id platform_get(void);
cl_int platform_select_devices(cl_device_type type, DeviceList *selected);
/* An extension function by name. It is the ICD's one way into the library. */
CRULLER_API void *cruller_opencl_function(const char *name);

/* Whether the device lists the extension or the OpenCL C feature. */
bool device_has(cl_device_id device, const char *name);
cl_device_type device_type(cl_device_id device);
size_t device_max_allocation(cl_device_id device);
/* Whether it has shared virtual memory. */
bool device_shares_pointers(cl_device_id device);
/* In nanoseconds, on the host and on every device. */
cl_ulong device_clock(void);

/* The device's position, or -1. */
int device_list_find(const DeviceList *list, cl_device_id device);
bool device_list_has(const DeviceList *list, const char *name);
/* Takes the application's list, whose devices must be among `all`. An absent list means all. */
cl_int device_list_choose(DeviceList *chosen, const DeviceList *all, cl_uint count,
                          const cl_device_id *devices);
cl_int reply_devices(Reply reply, const DeviceList *list);
