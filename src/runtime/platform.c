/* The one platform, and the devices that CRULLER_DEVICES makes it show. */
#include <pthread.h>
#include <stdio.h>

#include "check/check.h"
#include "runtime/misuse.h"

static struct _cl_platform_id the_platform = {{&dispatch_table, OBJECT_PLATFORM}};
static struct _cl_device_id the_devices[MAX_DEVICES];

static void show_device(const Target *target)
{
    DeviceList *shown = &the_platform.devices;
    if (target && the_platform.is_checked)
        target = target_checked(target);
    for (cl_uint i = 0; i < shown->count; i++)
        if (shown->items[i]->target == target)
            return;
    if (!target || shown->count == MAX_DEVICES)
        return;
    cl_device_id device = &the_devices[shown->count];
    *device = (struct _cl_device_id){{&dispatch_table, OBJECT_DEVICE}, target};
    shown->items[shown->count++] = device;
}

static void find_common_extensions(void)
{
    const DeviceList *shown = &the_platform.devices;
    char candidates[sizeof the_platform.extensions], *rest = candidates;
    snprintf(candidates, sizeof candidates, "%s",
             shown->count ? shown->items[0]->target->desc->extensions : "cl_khr_icd");
    char *end = the_platform.extensions;
    for (const char *name; (name = strsep(&rest, " "));) {
        bool is_common = true;
        for (cl_uint i = 1; i < shown->count; i++)
            is_common &= device_has(shown->items[i], name);
        if (is_common)
            end = stpcpy(stpcpy(end, *the_platform.extensions ? " " : ""), name);
    }
}

static void find_devices(void)
{
    const char *check = getenv(CHECK_VARIABLE), *wanted = getenv("CRULLER_DEVICES");
    the_platform.is_checked = check && *check;
    if (the_platform.is_checked)
        misuse_watch_calls(&dispatch_table);
    if (!wanted || !*wanted)
        wanted = target_default() ? target_default()->name : "";
    char list[512], *rest = list;
    snprintf(list, sizeof list, "%s", wanted);
    for (const char *name; (name = strsep(&rest, ", "));)
        show_device(target_find(name));
    find_common_extensions();
}

cl_platform_id platform_get(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_devices);
    return &the_platform;
}

/* A NULL platform means ours. */
static cl_int check_platform(cl_platform_id platform)
{
    return platform ? object_check(platform, OBJECT_PLATFORM, NULL) : CL_SUCCESS;
}

cl_int clGetPlatformIDs(cl_uint capacity, cl_platform_id *platforms, cl_uint *count)
{
    REQUIRE(platforms ? capacity > 0 : count != NULL, CL_INVALID_VALUE);
    if (platforms)
        platforms[0] = platform_get();
    if (count)
        *count = 1;
    return CL_SUCCESS;
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t size, void *value,
                         size_t *size_ret)
{
    TRY(check_platform(platform));
    Reply reply = {size, value, size_ret};
    switch (name) {
    case CL_PLATFORM_PROFILE: return reply_string(reply, "FULL_PROFILE");
    case CL_PLATFORM_VERSION: return reply_string(reply, PLATFORM_VERSION);
    case CL_PLATFORM_NUMERIC_VERSION: return REPLY(reply, cl_version, CL_MAKE_VERSION(3, 0, 0));
    case CL_PLATFORM_NAME:
    case CL_PLATFORM_VENDOR: return reply_string(reply, PLATFORM_NAME);
    case CL_PLATFORM_EXTENSIONS: return reply_string(reply, platform_get()->extensions);
    case CL_PLATFORM_EXTENSIONS_WITH_VERSION:
        return reply_versioned_words(reply, platform_get()->extensions, CL_MAKE_VERSION(1, 0, 0));
    case CL_PLATFORM_HOST_TIMER_RESOLUTION: return REPLY(reply, cl_ulong, 1);
    case CL_PLATFORM_ICD_SUFFIX_KHR: return reply_string(reply, "CRULLER");
    default: return CL_INVALID_VALUE;
    }
}

cl_int platform_select_devices(cl_device_type type, DeviceList *selected)
{
    const cl_device_type known = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU |
                                 CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM;
    REQUIRE(type == CL_DEVICE_TYPE_ALL || (type && !(type & ~known)), CL_INVALID_DEVICE_TYPE);
    const DeviceList *shown = &platform_get()->devices;
    selected->count = 0;
    for (cl_uint i = 0; i < shown->count; i++)
        if (type & (device_type(shown->items[i]) | (i == 0 ? CL_DEVICE_TYPE_DEFAULT : 0)))
            selected->items[selected->count++] = shown->items[i];
    return selected->count ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint capacity,
                      cl_device_id *devices, cl_uint *count)
{
    TRY(check_platform(platform));
    REQUIRE(devices ? capacity > 0 : count != NULL, CL_INVALID_VALUE);
    DeviceList selected = {0};
    cl_int error = platform_select_devices(type, &selected);
    if (devices)
        memcpy(devices, selected.items, MIN(capacity, selected.count) * sizeof *devices);
    if (count)
        *count = selected.count;
    return error;
}

cl_int clUnloadPlatformCompiler(cl_platform_id platform)
{
    return object_check(platform, OBJECT_PLATFORM, NULL);
}

cl_int clUnloadCompiler(void)
{
    return CL_SUCCESS;
}

void *cruller_opencl_function(const char *name)
{
    static const struct {
        const char *name;
        void *address;
    } functions[] = {
        {"clIcdGetPlatformIDsKHR", clGetPlatformIDs},
        {"clGetPlatformInfo", clGetPlatformInfo},
        {"clCreateProgramWithILKHR", clCreateProgramWithIL},
        {"clCreateCommandQueueWithPropertiesKHR", clCreateCommandQueueWithProperties},
        {"clGetKernelSubGroupInfoKHR", clGetKernelSubGroupInfo},
    };
    for (size_t i = 0; name && i < COUNT_OF(functions); i++)
        if (!strcmp(name, functions[i].name))
            return functions[i].address;
    return NULL;
}

void *clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char *name)
{
    return object_is(platform, OBJECT_PLATFORM) ? cruller_opencl_function(name) : NULL;
}
