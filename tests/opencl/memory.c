/* Buffers, images and shared virtual memory. */
#include "fixture.h"

TEST(buffers_check_their_arguments)
{
    char host[16];
    EXPECT(CL_INVALID_BUFFER_SIZE, clCreateBuffer, context, 0, 0, NULL);
    EXPECT(CL_INVALID_BUFFER_SIZE, clCreateBuffer, context, 0, SIZE_MAX, NULL);
    EXPECT(CL_INVALID_HOST_PTR, clCreateBuffer, context, 0, 16, host);
    EXPECT(CL_INVALID_VALUE, clCreateBuffer, context, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 16,
           NULL);
    EXPECT(CL_INVALID_CONTEXT, clCreateBuffer, (cl_context)queue, 0, 16, NULL);
    cl_mem buffer = MAKE(clCreateBuffer, context, CL_MEM_HOST_READ_ONLY, 16, NULL);
    assert_int_equal(clEnqueueWriteBuffer(queue, buffer, true, 0, 4, host, NO_EVENTS),
                     CL_INVALID_OPERATION);
    assert_int_equal(clEnqueueReadBuffer(queue, buffer, true, 13, 4, host, NO_EVENTS),
                     CL_INVALID_VALUE);
    assert_int_equal(clEnqueueReadBuffer(queue, buffer, true, SIZE_MAX, 2, host, NO_EVENTS),
                     CL_INVALID_VALUE);
    assert_int_equal(clEnqueueReadBufferRect(queue, buffer, true, SIZES(0, 1ul << 62, 0),
                                             SIZES(0, 0, 0), SIZES(4, 1, 1), 4, 0, 0, 0, host,
                                             NO_EVENTS),
                     CL_INVALID_VALUE);
    OK(clReleaseMemObject(buffer));
}

TEST(sub_buffers_share_and_keep_their_parent)
{
    cl_int numbers[64] = {[33] = 7};
    cl_mem parent = new_buffer(sizeof numbers, numbers);
    EXPECT(CL_MISALIGNED_SUB_BUFFER_OFFSET, clCreateSubBuffer, parent, 0,
           CL_BUFFER_CREATE_TYPE_REGION, SIZES(4, 8));
    cl_mem part = MAKE(clCreateSubBuffer, parent, 0, CL_BUFFER_CREATE_TYPE_REGION, SIZES(128, 8));
    assert_int_equal(clEnqueueCopyBuffer(queue, parent, part, 132, 0, 8, NO_EVENTS),
                     CL_MEM_COPY_OVERLAP);
    OK(clReleaseMemObject(parent));
    assert_int_equal(QUERY(size_t, clGetMemObjectInfo, part, CL_MEM_OFFSET), 128);
    assert_int_equal(read_int(queue, part, 1), 7);
    OK(clReleaseMemObject(part));
}

TEST(large_fills_and_copies_cover_every_byte)
{
    enum { COUNT = (3 << 20) / 4 + 5 };
    cl_mem from = new_buffer(COUNT * 4, NULL), to = new_buffer(COUNT * 4, NULL);
    OK(clEnqueueFillBuffer(queue, to, &(cl_char){0}, 1, 0, COUNT * 4, NO_EVENTS));
    OK(clEnqueueFillBuffer(queue, from, (cl_int[]){1, 2}, 8, 0, (COUNT - 1) * 4, NO_EVENTS));
    OK(clEnqueueCopyBuffer(queue, from, to, 0, 4, (COUNT - 2) * 4, NO_EVENTS));
    cl_int *mapped =
        MAKE(clEnqueueMapBuffer, queue, to, true, CL_MAP_READ, 0, COUNT * 4, NO_EVENTS);
    assert_int_equal((uintptr_t)mapped % 128, 0);
    for (int i = 0; i < COUNT; i++)
        assert_int_equal(mapped[i], i == 0 || i == COUNT - 1 ? 0 : 2 - i % 2);
    OK(clEnqueueUnmapMemObject(queue, to, mapped, NO_EVENTS));
    assert_int_equal(clEnqueueUnmapMemObject(queue, to, mapped, NO_EVENTS), CL_INVALID_VALUE);
    OK(clReleaseMemObject(from));
    OK(clReleaseMemObject(to));
}

TEST(rectangles_overlap_exactly_when_a_byte_is_shared)
{
    enum { ROW = 5, SLICE = 20, SIZE = 200 };
    cl_mem buffer = new_buffer(SIZE, (char[SIZE]){0});
    for (size_t shape = 0; shape < 5 * 4 * 3; shape++) {
        const size_t region[] = {shape % 5 + 1, shape / 5 % 4 + 1, shape / 20 + 1};
        bool covered[SIZE] = {0};
        for (size_t i = 0; i < SIZE; i++)
            covered[i] =
                i % ROW < region[0] && i % SLICE / ROW < region[1] && i / SLICE < region[2];
        for (size_t shift = 0; shift < 100; shift++) {
            bool overlaps = false;
            for (size_t i = shift; i < SIZE; i++)
                overlaps |= covered[i] && covered[i - shift];
            assert_int_equal(clEnqueueCopyBufferRect(queue, buffer, buffer, SIZES(shift, 0, 0),
                                                     SIZES(0, 0, 0), region, ROW, SLICE, ROW, SLICE,
                                                     NO_EVENTS),
                             overlaps ? CL_MEM_COPY_OVERLAP : CL_SUCCESS);
        }
    }
    OK(clReleaseMemObject(buffer));
}

TEST(layers_of_a_1d_array_step_by_the_slice_pitch)
{
    cl_image_format format = {CL_R, CL_UNORM_INT8};
    cl_image_desc desc = {CL_MEM_OBJECT_IMAGE1D_ARRAY, 2, .image_array_size = 3,
                          .image_slice_pitch = 4};
    for (int borrows = 0; borrows < 2; borrows++) {
        char host[] = "ab..cd..ef..", out[] = ".........";
        cl_mem image =
            MAKE(clCreateImage, context, borrows ? CL_MEM_USE_HOST_PTR : CL_MEM_COPY_HOST_PTR,
                 &format, &desc, host);
        OK(clEnqueueFillImage(queue, image, (float[4]){'X' / 255.0f}, SIZES(1, 1, 0),
                              SIZES(1, 2, 1), NO_EVENTS));
        OK(clEnqueueReadImage(queue, image, true, SIZES(0, 0, 0), SIZES(2, 3, 1), 0, 3, out,
                              NO_EVENTS));
        assert_string_equal(out, "ab.cX.eX.");
        assert_string_equal(host, borrows ? "ab..cX..eX.." : "ab..cd..ef..");
        OK(clReleaseMemObject(image));
    }
}

TEST(a_kernel_sees_a_buffer_through_an_image)
{
    cl_int pixels[2][8] = {[1][2] = 6};
    cl_mem buffer = new_buffer(sizeof pixels, pixels), result = new_buffer(4, NULL);
    cl_image_format format = {CL_R, CL_SIGNED_INT32};
    cl_image_desc desc = {CL_MEM_OBJECT_IMAGE2D, 3, 2, .image_row_pitch = 20, .buffer = buffer};
    EXPECT(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, clCreateImage, context, 0, &format, &desc, NULL);
    desc.image_row_pitch = sizeof *pixels;
    cl_mem image = MAKE(clCreateImage, context, 0, &format, &desc, NULL);
    cl_kernel kernel = new_kernel(context,
                                  "kernel void k(read_only image2d_t i, global int *p) { *p = "
                                  "read_imagei(i, (int2)(2, 1)).x; }",
                                  NULL);
    OK(clSetKernelArg(kernel, 0, sizeof image, &image) |
       clSetKernelArg(kernel, 1, sizeof result, &result));
    OK(clReleaseMemObject(buffer) | launch(queue, kernel, 1, NULL));
    assert_int_equal(read_int(queue, result, 0), 6);
    OK(clReleaseMemObject(image) | clReleaseMemObject(result) | clReleaseKernel(kernel));
}

TEST(images_check_their_arguments)
{
    cl_image_format format = {CL_RGBA, CL_FLOAT};
    cl_image_desc desc = {CL_MEM_OBJECT_IMAGE2D, 4, 1 << 20};
    EXPECT(CL_INVALID_IMAGE_SIZE, clCreateImage, context, 0, &format, &desc, NULL);
    desc.image_height = 4;
    EXPECT(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, clCreateImage, context, 0,
           &(cl_image_format){CL_BGRA, CL_FLOAT}, &desc, NULL);
    EXPECT(CL_IMAGE_FORMAT_NOT_SUPPORTED, clCreateImage, context, 0,
           &(cl_image_format){CL_DEPTH, CL_FLOAT}, &desc, NULL);
    cl_mem image = MAKE(clCreateImage, context, 0, &format, &desc, NULL);
    assert_int_equal(clEnqueueCopyImage(queue, image, image, SIZES(0, 0, 0), SIZES(1, 1, 0),
                                        SIZES(2, 2, 1), NO_EVENTS),
                     CL_MEM_COPY_OVERLAP);
    assert_int_equal(clEnqueueCopyImage(queue, image, image, SIZES(0, 0, 0), SIZES(3, 0, 0),
                                        SIZES(2, 2, 1), NO_EVENTS),
                     CL_INVALID_VALUE);
    assert_int_equal(clEnqueueCopyBuffer(queue, image, image, 0, 8, 4, NO_EVENTS),
                     CL_INVALID_MEM_OBJECT);
    OK(clReleaseMemObject(image));
}

/* An image's colour passes through the host's packing and the device's unpacking. */
TEST(kernels_read_every_listed_format)
{
    cl_image_format formats[128];
    cl_uint count, writable;
    OK(clGetSupportedImageFormats(context, CL_MEM_READ_ONLY, CL_MEM_OBJECT_IMAGE2D, 128, formats,
                                  &count));
    OK(clGetSupportedImageFormats(context, CL_MEM_WRITE_ONLY, CL_MEM_OBJECT_IMAGE2D, 0, NULL,
                                  &writable));
    assert_int_equal(count, writable + 2);
    cl_kernel kernel =
        new_kernel(context,
                   "kernel void k(read_only image2d_t i, global int *p) {"
                   "    int type = get_image_channel_data_type(i);"
                   "    int2 at = (int2)(2, 1);"
                   "    float4 c = type < CLK_SIGNED_INT8 || type > CLK_UNSIGNED_INT32 ? 4 * "
                   "read_imagef(i, at)"
                   "             : type < CLK_UNSIGNED_INT8 ? convert_float4(read_imagei(i, at))"
                   "                                        : convert_float4(read_imageui(i, at));"
                   "    *p = rint(get_image_channel_order(i) == CLK_A ? c.w - 2 : c.x);"
                   "}",
                   NULL);
    cl_mem result = new_buffer(4, NULL);
    for (cl_uint i = 0; i < count; i++) {
        cl_channel_type type = formats[i].image_channel_data_type;
        bool is_integer = type >= CL_SIGNED_INT8 && type <= CL_UNSIGNED_INT32;
        const void *color =
            is_integer ? (void *)(cl_int[]){1, 2, 0, 3} : (float[]){.25f, .5f, 0, .75f};
        cl_mem image = MAKE(clCreateImage, context, CL_MEM_READ_ONLY, &formats[i],
                            &(cl_image_desc){CL_MEM_OBJECT_IMAGE2D, 3, 2}, NULL);
        OK(clEnqueueFillImage(queue, image, color, SIZES(0, 0, 0), SIZES(3, 2, 1), NO_EVENTS));
        OK(clSetKernelArg(kernel, 0, sizeof image, &image) |
           clSetKernelArg(kernel, 1, sizeof result, &result));
        OK(launch(queue, kernel, 1, NULL) | clReleaseMemObject(image));
        assert_int_equal(read_int(queue, result, 0), 1);
    }
    OK(clReleaseMemObject(result) | clReleaseKernel(kernel));
}

static void note_destruction(cl_mem memory, void *user_data)
{
    (void)memory;
    static char turn;
    *(char *)user_data = ++turn;
}

TEST(destructors_run_newest_first)
{
    char turns[2] = {0};
    cl_mem buffer = new_buffer(4, NULL);
    OK(clSetMemObjectDestructorCallback(buffer, note_destruction, &turns[0]));
    OK(clSetMemObjectDestructorCallback(buffer, note_destruction, &turns[1]));
    OK(clReleaseMemObject(buffer));
    assert_memory_equal(turns, "\2\1", 2);
}

TEST(kernels_follow_pointers_in_shared_memory)
{
    cl_int **table = clSVMAlloc(context, 0, 2 * sizeof *table, 0),
           *target = clSVMAlloc(context, 0, 64, 4096);
    assert_int_equal((uintptr_t)target % 4096, 0);
    cl_int *third = target + 2, result;
    OK(clEnqueueSVMMemcpy(queue, true, table + 1, &third, sizeof third, NO_EVENTS));
    cl_kernel kernel =
        new_kernel(context, "kernel void k(global ulong *p) { *(global int *)*p = 9; }", NULL);
    OK(clSetKernelArgSVMPointer(kernel, 0, table + 1));
    OK(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof target, &target));
    OK(launch(queue, kernel, 1, NULL));
    OK(clEnqueueSVMMemcpy(queue, true, &result, third, sizeof result, NO_EVENTS));
    assert_int_equal(result, 9);
    OK(clEnqueueSVMFree(queue, 2, (void *[]){table, target}, NULL, NULL, NO_EVENTS));
    OK(clReleaseKernel(kernel));
}

TEST(shared_memory_checks_its_arguments)
{
    assert_null(clSVMAlloc(context, 0, 0, 0));
    assert_null(clSVMAlloc(context, 0, 64, 3));
    assert_null(clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER, 64, 0));
    char *shared = clSVMAlloc(context, 0, 64, 0), unshared[4];
    cl_kernel kernel =
        new_kernel(context, "kernel void k(global int *p, local int *q, long n) {}", NULL);
    assert_int_equal(clSetKernelArgSVMPointer(kernel, 0, unshared), CL_INVALID_ARG_VALUE);
    assert_int_equal(clSetKernelArgSVMPointer(kernel, 0, shared + 65), CL_INVALID_ARG_VALUE);
    assert_int_equal(clSetKernelArgSVMPointer(kernel, 1, shared), CL_INVALID_ARG_VALUE);
    assert_int_equal(clSetKernelArgSVMPointer(kernel, 2, shared), CL_INVALID_ARG_VALUE);
    assert_int_equal(clSetKernelArgSVMPointer(kernel, 3, shared), CL_INVALID_ARG_INDEX);
    OK(clSetKernelArg(kernel, 1, 4, NULL) | clSetKernelArg(kernel, 2, 8, &(cl_long){0}));
    assert_int_equal(launch(queue, kernel, 1, NULL), CL_INVALID_KERNEL_ARGS);
    OK(clSetKernelArgSVMPointer(kernel, 0, NULL) |
       clSetKernelArgSVMPointer(kernel, 0, shared + 64));
    assert_int_equal(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM,
                                         sizeof(cl_bool), &(cl_bool){CL_TRUE}),
                     CL_INVALID_OPERATION);

    EXPECT(CL_INVALID_BUFFER_SIZE, clCreateBuffer, context, CL_MEM_USE_HOST_PTR, 65, shared);
    assert_int_equal(clEnqueueSVMMemcpy(queue, true, shared, shared + 4, 8, NO_EVENTS),
                     CL_MEM_COPY_OVERLAP);
    assert_int_equal(clEnqueueSVMMemFill(queue, shared + 2, unshared, 4, 8, NO_EVENTS),
                     CL_INVALID_VALUE);
    assert_int_equal(
        clEnqueueSVMMigrateMem(queue, 1, (const void *[]){shared + 8}, SIZES(57), 0, NO_EVENTS),
        CL_INVALID_VALUE);
    clSVMFree(context, shared);
    assert_int_equal(clSetKernelArgSVMPointer(kernel, 0, shared), CL_INVALID_ARG_VALUE);
    OK(clReleaseKernel(kernel));
}

/* No argument shows that offsets need more than 32 bits. Only a few pages are touched. */
TEST(a_stored_pointer_reaches_all_of_a_large_allocation)
{
    const size_t count = 600u << 20;
    cl_int *large = clSVMAlloc(context, 0, count * sizeof *large, 0);
    if (!large)
        skip();
    cl_int **table = clSVMAlloc(context, 0, sizeof *table, 0), result;
    OK(clEnqueueSVMMemcpy(queue, true, table, &large, sizeof large, NO_EVENTS));
    cl_kernel kernel = new_kernel(context,
                                  "kernel void k(global int *global *p) {"
                                  "    int i = get_global_id(0);"
                                  "    (*p)[i * (37 << 20)] = i;"
                                  "}",
                                  "-cl-std=CL3.0");
    OK(clSetKernelArgSVMPointer(kernel, 0, table));
    OK(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof large, &large));
    OK(launch(queue, kernel, 16, NULL));
    OK(clEnqueueSVMMemcpy(queue, true, &result, large + 15 * (37 << 20), sizeof result, NO_EVENTS));
    assert_int_equal(result, 15);
    OK(clEnqueueSVMFree(queue, 2, (void *[]){table, large}, NULL, NULL, NO_EVENTS));
    OK(clReleaseKernel(kernel));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(buffers_check_their_arguments),
        cmocka_unit_test(sub_buffers_share_and_keep_their_parent),
        cmocka_unit_test(large_fills_and_copies_cover_every_byte),
        cmocka_unit_test(rectangles_overlap_exactly_when_a_byte_is_shared),
        cmocka_unit_test(layers_of_a_1d_array_step_by_the_slice_pitch),
        cmocka_unit_test(a_kernel_sees_a_buffer_through_an_image),
        cmocka_unit_test(images_check_their_arguments),
        cmocka_unit_test(kernels_read_every_listed_format),
        cmocka_unit_test(destructors_run_newest_first),
        cmocka_unit_test(kernels_follow_pointers_in_shared_memory),
        cmocka_unit_test(shared_memory_checks_its_arguments),
        cmocka_unit_test(a_stored_pointer_reaches_all_of_a_large_allocation),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}
