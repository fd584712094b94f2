/* Samplers. */
#include "runtime/memory.h"

static const uint32_t addressing_bits[] = {
    [CL_ADDRESS_NONE - CL_ADDRESS_NONE] = SAMPLER_ADDRESS_NONE,
    [CL_ADDRESS_CLAMP_TO_EDGE - CL_ADDRESS_NONE] = SAMPLER_ADDRESS_CLAMP_TO_EDGE,
    [CL_ADDRESS_CLAMP - CL_ADDRESS_NONE] = SAMPLER_ADDRESS_CLAMP,
    [CL_ADDRESS_REPEAT - CL_ADDRESS_NONE] = SAMPLER_ADDRESS_REPEAT,
    [CL_ADDRESS_MIRRORED_REPEAT - CL_ADDRESS_NONE] = SAMPLER_ADDRESS_MIRRORED_REPEAT,
};

typedef struct Settings {
    cl_properties normalized, addressing, filter;
    Properties properties;
} Settings;

static cl_int check_sampler(cl_context context, const Settings *settings)
{
    TRY(object_check(context, OBJECT_CONTEXT, NULL));
    REQUIRE(device_list_has(&context->devices, "__opencl_c_images"), CL_INVALID_OPERATION);
    REQUIRE(settings->normalized <= CL_TRUE &&
                settings->addressing - CL_ADDRESS_NONE < COUNT_OF(addressing_bits) &&
                (settings->filter == CL_FILTER_NEAREST || settings->filter == CL_FILTER_LINEAR),
            CL_INVALID_VALUE);
    return CL_SUCCESS;
}

static cl_sampler new_sampler(cl_context context, const Settings *settings)
{
    cl_sampler sampler = object_new(sizeof *sampler, OBJECT_SAMPLER, context, NULL);
    if (!sampler)
        return NULL;
    sampler->normalized = (cl_bool)settings->normalized;
    sampler->addressing = (cl_addressing_mode)settings->addressing;
    sampler->filter = (cl_filter_mode)settings->filter;
    sampler->properties = settings->properties;
    sampler->bits =
        (sampler->normalized ? SAMPLER_NORMALIZED : 0) |
        addressing_bits[sampler->addressing - CL_ADDRESS_NONE] |
        (sampler->filter == CL_FILTER_LINEAR ? SAMPLER_FILTER_LINEAR : SAMPLER_FILTER_NEAREST);
    return sampler;
}

cl_sampler clCreateSampler(cl_context context, cl_bool normalized, cl_addressing_mode addressing,
                           cl_filter_mode filter, cl_int *errcode_ret)
{
    Settings settings = {normalized, addressing, filter};
    return CREATE(errcode_ret, check_sampler(context, &settings), new_sampler(context, &settings));
}

static cl_int read_settings(cl_context context, const cl_sampler_properties *list,
                            Settings *settings)
{
    static const cl_properties known[] = {CL_SAMPLER_NORMALIZED_COORDS, CL_SAMPLER_ADDRESSING_MODE,
                                          CL_SAMPLER_FILTER_MODE, 0};
    Properties *given = &settings->properties;
    bool is_readable = properties_read(given, list, known);
    settings->normalized = properties_get(given, CL_SAMPLER_NORMALIZED_COORDS, CL_TRUE);
    settings->addressing = properties_get(given, CL_SAMPLER_ADDRESSING_MODE, CL_ADDRESS_CLAMP);
    settings->filter = properties_get(given, CL_SAMPLER_FILTER_MODE, CL_FILTER_NEAREST);
    TRY(check_sampler(context, settings));
    return is_readable ? CL_SUCCESS : CL_INVALID_VALUE;
}

cl_sampler clCreateSamplerWithProperties(cl_context context, const cl_sampler_properties *list,
                                         cl_int *errcode_ret)
{
    Settings settings;
    return CREATE(errcode_ret, read_settings(context, list, &settings),
                  new_sampler(context, &settings));
}

cl_int clGetSamplerInfo(cl_sampler sampler, cl_sampler_info name, size_t size, void *value,
                        size_t *size_ret)
{
    TRY(object_check(sampler, OBJECT_SAMPLER, NULL));
    Reply reply = {size, value, size_ret};
    switch (name) {
    case CL_SAMPLER_REFERENCE_COUNT: return REPLY(reply, cl_uint, sampler->object.references);
    case CL_SAMPLER_CONTEXT: return REPLY(reply, cl_context, sampler->object.context);
    case CL_SAMPLER_NORMALIZED_COORDS: return REPLY(reply, cl_bool, sampler->normalized);
    case CL_SAMPLER_ADDRESSING_MODE: return REPLY(reply, cl_addressing_mode, sampler->addressing);
    case CL_SAMPLER_FILTER_MODE: return REPLY(reply, cl_filter_mode, sampler->filter);
    case CL_SAMPLER_PROPERTIES:
        return reply_bytes(reply, sampler->properties.words, sampler->properties.bytes);
    default: return CL_INVALID_VALUE;
    }
}
