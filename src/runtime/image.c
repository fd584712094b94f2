/* Images: their shapes, formats and layout. Rows lie one after another, with no tiling. */
#include "base/pixel.h"
#include "runtime/memory.h"

typedef struct Shape {
    cl_mem_object_type type;
    ImageShape shape;
    unsigned dimensions;
    bool is_array;
    size_t max_size;
} Shape;

static const Shape shapes[] = {
    {CL_MEM_OBJECT_IMAGE1D, IMAGE_1D, 1, false, MAX_IMAGE_2D_SIZE},
    {CL_MEM_OBJECT_IMAGE1D_BUFFER, IMAGE_1D_BUFFER, 1, false, MAX_IMAGE_BUFFER_PIXELS},
    {CL_MEM_OBJECT_IMAGE1D_ARRAY, IMAGE_1D_ARRAY, 1, true, MAX_IMAGE_2D_SIZE},
    {CL_MEM_OBJECT_IMAGE2D, IMAGE_2D, 2, false, MAX_IMAGE_2D_SIZE},
    {CL_MEM_OBJECT_IMAGE2D_ARRAY, IMAGE_2D_ARRAY, 2, true, MAX_IMAGE_2D_SIZE},
    {CL_MEM_OBJECT_IMAGE3D, IMAGE_3D, 3, false, MAX_IMAGE_3D_SIZE},
};

static const Shape *find_shape(cl_mem_object_type type)
{
    for (const Shape *shape = shapes; shape < shapes + COUNT_OF(shapes); shape++)
        if (shape->type == type)
            return shape;
    return NULL;
}

static bool has_slices(const Shape *shape)
{
    return shape->is_array || shape->dimensions == 3;
}

/* ---- Formats ---- */

/* Each order comes in every type that OpenCL allows with it. */
static const cl_channel_order channel_orders[] = {
    CL_R, CL_RG,        CL_RGBA,      CL_BGRA, CL_ARGB,  CL_ABGR,  CL_RA,
    CL_A, CL_LUMINANCE, CL_INTENSITY, CL_RGB,  CL_sRGBA, CL_sBGRA,
};

static bool is_supported(cl_image_format format)
{
    for (size_t i = 0; i < COUNT_OF(channel_orders); i++)
        if (channel_orders[i] == format.image_channel_order)
            return pixel_size(format.image_channel_order, format.image_channel_data_type);
    return false;
}

/* Returns how many there are. It takes an extension for kernels to write sRGB. */
static cl_uint list_formats(cl_mem_flags flags, cl_uint capacity, cl_image_format *formats)
{
    bool may_write = !(flags & CL_MEM_READ_ONLY) || flags & CL_MEM_KERNEL_READ_AND_WRITE;
    cl_uint count = 0;
    for (size_t i = 0; i < COUNT_OF(channel_orders); i++) {
        cl_channel_order order = channel_orders[i];
        if (may_write && (order == CL_sRGBA || order == CL_sBGRA))
            continue;
        for (cl_channel_type type = CL_SNORM_INT8; type <= CL_UNORM_INT_101010_2; type++)
            if (pixel_size(order, type) && count++ < capacity)
                formats[count - 1] = (cl_image_format){order, type};
    }
    return count;
}

cl_int clGetSupportedImageFormats(cl_context context, cl_mem_flags flags, cl_mem_object_type type,
                                  cl_uint capacity, cl_image_format *formats, cl_uint *count_ret)
{
    TRY(object_check(context, OBJECT_CONTEXT, NULL));
    TRY(memory_check_flags(flags & ~(cl_mem_flags)CL_MEM_KERNEL_READ_AND_WRITE));
    REQUIRE(find_shape(type) && (capacity || !formats), CL_INVALID_VALUE);
    const char *feature =
        flags & CL_MEM_KERNEL_READ_AND_WRITE ? "__opencl_c_read_write_images" : "__opencl_c_images";
    cl_uint count = device_list_has(&context->devices, feature)
                        ? list_formats(flags, formats ? capacity : 0, formats)
                        : 0;
    if (count_ret)
        *count_ret = count;
    return CL_SUCCESS;
}

/* ---- Layout ---- */

size_t image_pixel_size(cl_mem image)
{
    return pixel_size(image->image.channel_order, image->image.channel_type);
}

cl_int image_check(cl_mem image, cl_context context)
{
    TRY(object_check(image, OBJECT_MEMORY, context));
    return image->type != CL_MEM_OBJECT_BUFFER ? CL_SUCCESS : CL_INVALID_MEM_OBJECT;
}

/* The size along each coordinate that the API gives. */
static void view_region(const ImageView *view, size_t region[3])
{
    bool layers_are_rows = view->shape == IMAGE_1D_ARRAY;
    region[0] = view->width;
    region[1] = layers_are_rows ? view->layers : view->height;
    region[2] = layers_are_rows ? 1 : view->depth * view->layers;
}

cl_int image_box(cl_mem image, const size_t *origin, const size_t *region, Box *box,
                 size_t extent[3])
{
    REQUIRE(origin && region, CL_INVALID_VALUE);
    const ImageView *view = &image->image;
    size_t limit[3], pixel = image_pixel_size(image);
    view_region(view, limit);
    for (int i = 0; i < 3; i++) {
        REQUIRE(region[i] && range_fits(origin[i], region[i], limit[i]), CL_INVALID_VALUE);
        extent[i] = region[i] * (i ? 1 : pixel);
    }
    box->row_pitch = view->shape == IMAGE_1D_ARRAY ? view->slice_pitch : view->row_pitch;
    box->slice_pitch = view->slice_pitch;
    box->data =
        image->data + origin[0] * pixel + origin[1] * box->row_pitch + origin[2] * box->slice_pitch;
    return CL_SUCCESS;
}

bool image_host_box(cl_mem_object_type type, const size_t extent[3], Box *box)
{
    bool layers_are_rows = type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
    size_t row_pitch = box->row_pitch ?: extent[0], least_slice;
    if (row_pitch < extent[0] ||
        __builtin_mul_overflow(row_pitch, layers_are_rows ? 1 : extent[1], &least_slice))
        return false;
    if (!box->slice_pitch || !has_slices(find_shape(type)))
        box->slice_pitch = least_slice;
    box->row_pitch = layers_are_rows ? box->slice_pitch : row_pitch;
    return box->slice_pitch >= least_slice;
}

/* ---- Creation ---- */

typedef struct NewImage {
    MemorySource source;
    ImageView view;
    size_t size, extent[3];
    Box host;
} NewImage;

static cl_int read_dimensions(ImageView *view, const Shape *shape, const cl_image_desc *desc)
{
    size_t size[] = {desc->image_width, desc->image_height, desc->image_depth};
    for (unsigned i = 0; i < 3; i++) {
        if (i >= shape->dimensions)
            size[i] = 1;
        REQUIRE(size[i] && size[i] <= shape->max_size, CL_INVALID_IMAGE_SIZE);
    }
    size_t layers = shape->is_array ? desc->image_array_size : 1;
    REQUIRE(layers && layers <= MAX_IMAGE_LAYERS, CL_INVALID_IMAGE_SIZE);
    *view = (ImageView){NULL,
                        shape->shape,
                        (uint32_t)size[0],
                        (uint32_t)size[1],
                        (uint32_t)size[2],
                        (uint32_t)layers};
    return CL_SUCCESS;
}

static cl_int check_parent(cl_context context, const cl_image_desc *desc)
{
    bool needs_buffer = desc->image_type == CL_MEM_OBJECT_IMAGE1D_BUFFER;
    if (!desc->buffer && !needs_buffer)
        return CL_SUCCESS;
    REQUIRE(!buffer_check(desc->buffer, context), CL_INVALID_IMAGE_DESCRIPTOR);
    if (needs_buffer)
        return CL_SUCCESS;
    REQUIRE(desc->image_type == CL_MEM_OBJECT_IMAGE2D, CL_INVALID_IMAGE_DESCRIPTOR);
    REQUIRE(device_list_has(&context->devices, "cl_khr_image2d_from_buffer"), CL_INVALID_OPERATION);
    return CL_SUCCESS;
}

/* An image in memory that already exists takes its pitches. Any other is packed. */
static cl_int lay_out(NewImage *image, const cl_image_desc *desc, size_t pixel)
{
    const MemorySource *source = &image->source;
    ImageView *view = &image->view;
    view_region(view, image->extent);
    image->extent[0] *= pixel;
    image->host = (Box){source->host_ptr, desc->image_row_pitch, desc->image_slice_pitch};
    size_t given_row = desc->image_row_pitch ?: image->extent[0];
    if (!source->host_ptr && !source->parent)
        REQUIRE(!desc->image_row_pitch && !desc->image_slice_pitch, CL_INVALID_IMAGE_DESCRIPTOR);
    REQUIRE(image_host_box(desc->image_type, image->extent, &image->host) &&
                given_row % pixel == 0 && image->host.slice_pitch % given_row == 0,
            CL_INVALID_IMAGE_DESCRIPTOR);

    bool is_borrowed = source->parent || source->flags & CL_MEM_USE_HOST_PTR;
    view->row_pitch = is_borrowed ? given_row : image->extent[0];
    view->slice_pitch = is_borrowed ? image->host.slice_pitch : view->row_pitch * view->height;
    REQUIRE(!__builtin_mul_overflow(view->slice_pitch, view->depth * view->layers, &image->size) &&
                image->size <=
                    (source->parent ? source->parent->size : source->context->max_allocation),
            CL_INVALID_IMAGE_SIZE);
    if (source->parent && view->shape == IMAGE_2D)
        REQUIRE((desc->image_row_pitch | (uintptr_t)source->parent->data) %
                        (IMAGE_PITCH_ALIGNMENT * pixel) ==
                    0,
                CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
    return CL_SUCCESS;
}

static cl_int check_new_image(NewImage *image, const cl_image_format *format,
                              const cl_image_desc *desc)
{
    cl_context context = image->source.context;
    TRY(object_check(context, OBJECT_CONTEXT, NULL));
    REQUIRE(device_list_has(&context->devices, "__opencl_c_images"), CL_INVALID_OPERATION);
    size_t pixel =
        format ? pixel_size(format->image_channel_order, format->image_channel_data_type) : 0;
    REQUIRE(pixel, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
    const Shape *shape = desc ? find_shape(desc->image_type) : NULL;
    REQUIRE(shape && !desc->num_mip_levels && !desc->num_samples, CL_INVALID_IMAGE_DESCRIPTOR);
    TRY(check_parent(context, desc));
    image->source.parent = desc->buffer;
    TRY(memory_check_source(&image->source));
    TRY(read_dimensions(&image->view, shape, desc));
    image->view.channel_order = format->image_channel_order;
    image->view.channel_type = format->image_channel_data_type;
    TRY(lay_out(image, desc, pixel));
    return is_supported(*format) ? CL_SUCCESS : CL_IMAGE_FORMAT_NOT_SUPPORTED;
}

cl_mem clCreateImageWithProperties(cl_context context, const cl_mem_properties *properties,
                                   cl_mem_flags flags, const cl_image_format *format,
                                   const cl_image_desc *desc, void *host_ptr, cl_int *errcode_ret)
{
    NewImage plan = {{context, properties, flags, host_ptr}};
    cl_mem image = CREATE(errcode_ret, check_new_image(&plan, format, desc),
                          memory_new(&plan.source, desc->image_type, plan.size));
    if (!image)
        return NULL;
    image->image = plan.view;
    image->image.data = image->data;
    if (flags & CL_MEM_COPY_HOST_PTR)
        box_copy((Box){image->data, plan.view.row_pitch, plan.view.slice_pitch}, plan.host,
                 plan.extent);
    return image;
}

cl_mem clCreateImage(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                     const cl_image_desc *desc, void *host_ptr, cl_int *errcode_ret)
{
    return clCreateImageWithProperties(context, NULL, flags, format, desc, host_ptr, errcode_ret);
}

/* The calls of OpenCL 1.1 have no descriptor to blame. */
static cl_mem create_old_image(cl_context context, cl_mem_flags flags,
                               const cl_image_format *format, cl_image_desc desc, void *host_ptr,
                               cl_int *errcode_ret)
{
    cl_int error;
    cl_mem image = clCreateImage(context, flags, format, &desc, host_ptr, &error);
    set_error(errcode_ret, error == CL_INVALID_IMAGE_DESCRIPTOR ? CL_INVALID_IMAGE_SIZE : error);
    return image;
}

cl_mem clCreateImage2D(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                       size_t width, size_t height, size_t row_pitch, void *host_ptr,
                       cl_int *errcode_ret)
{
    cl_image_desc desc = {CL_MEM_OBJECT_IMAGE2D, width, height, .image_row_pitch = row_pitch};
    return create_old_image(context, flags, format, desc, host_ptr, errcode_ret);
}

cl_mem clCreateImage3D(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                       size_t width, size_t height, size_t depth, size_t row_pitch,
                       size_t slice_pitch, void *host_ptr, cl_int *errcode_ret)
{
    /* This call refuses a depth of 1. */
    cl_image_desc desc = {
        CL_MEM_OBJECT_IMAGE3D, width, height, depth > 1 ? depth : 0, 0, row_pitch, slice_pitch};
    return create_old_image(context, flags, format, desc, host_ptr, errcode_ret);
}

cl_int clGetImageInfo(cl_mem image, cl_image_info name, size_t size, void *value, size_t *size_ret)
{
    TRY(image_check(image, NULL));
    Reply reply = {size, value, size_ret};
    const ImageView *view = &image->image;
    const Shape *shape = find_shape(image->type);
    switch (name) {
    case CL_IMAGE_FORMAT: return REPLY(reply, cl_uint, view->channel_order, view->channel_type);
    case CL_IMAGE_ELEMENT_SIZE: return REPLY(reply, size_t, image_pixel_size(image));
    case CL_IMAGE_ROW_PITCH: return REPLY(reply, size_t, view->row_pitch);
    case CL_IMAGE_SLICE_PITCH:
        return REPLY(reply, size_t, has_slices(shape) ? view->slice_pitch : 0);
    case CL_IMAGE_WIDTH: return REPLY(reply, size_t, view->width);
    case CL_IMAGE_HEIGHT: return REPLY(reply, size_t, shape->dimensions > 1 ? view->height : 0);
    case CL_IMAGE_DEPTH: return REPLY(reply, size_t, shape->dimensions > 2 ? view->depth : 0);
    case CL_IMAGE_ARRAY_SIZE: return REPLY(reply, size_t, shape->is_array ? view->layers : 0);
    case CL_IMAGE_BUFFER: return REPLY(reply, cl_mem, image->parent);
    case CL_IMAGE_NUM_MIP_LEVELS:
    case CL_IMAGE_NUM_SAMPLES: return REPLY(reply, cl_uint, 0);
    default: return CL_INVALID_VALUE;
    }
}
