/* Building, linking, binaries, arguments and launches. */
#include <spirv/unified1/spirv.h>
#include <stdio.h>
#include <unistd.h>

#include "fixture.h"

static const char *log_of(cl_program program)
{
    static char log[4096];
    OK(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL));
    return log;
}

/* Runs k(global int *) once, and releases the program. */
static cl_int result_of(cl_program program)
{
    cl_kernel kernel = MAKE(clCreateKernel, program, "k");
    cl_mem buffer = new_buffer(4, NULL);
    OK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    OK(launch(queue, kernel, 1, NULL));
    cl_int result = read_int(queue, buffer, 0);
    OK(clReleaseMemObject(buffer) | clReleaseKernel(kernel) | clReleaseProgram(program));
    return result;
}

/* Releases the program. */
static cl_program through_binary(cl_program program)
{
    size_t size = QUERY(size_t, clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES),
           half = size / 2;
    const unsigned char *binary = malloc(size);
    OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    OK(clReleaseProgram(program));
    EXPECT(CL_INVALID_BINARY, clCreateProgramWithBinary, context, 1, &device, &half, &binary, NULL);
    program = MAKE(clCreateProgramWithBinary, context, 1, &device, &size, &binary, NULL);
    free((void *)binary);
    return program;
}

TEST(a_program_can_be_built_again_until_it_has_kernels)
{
    cl_program program = new_program(context, "kernel void k(global int *p) { *p = VALUE; }");
    assert_int_equal(clBuildProgram(program, 0, NULL, "-nonsense", NULL, NULL),
                     CL_INVALID_BUILD_OPTIONS);
    assert_int_equal(clBuildProgram(program, 0, NULL, NULL, NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
    assert_non_null(strstr(log_of(program), "VALUE"));
    EXPECT(CL_INVALID_PROGRAM_EXECUTABLE, clCreateKernel, program, "k");
    OK(clBuildProgram(program, 0, NULL, "-DVALUE=1", NULL, NULL));
    assert_string_equal(log_of(program), "");
    cl_kernel kernel = MAKE(clCreateKernel, program, "k");
    assert_int_equal(clBuildProgram(program, 0, NULL, "-DVALUE=2", NULL, NULL),
                     CL_INVALID_OPERATION);
    OK(clReleaseKernel(kernel));
    OK(clBuildProgram(program, 0, NULL, "-DVALUE=3", NULL, NULL));
    program = through_binary(program);
    OK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    assert_int_equal(result_of(program), 3);
}

TEST(objects_and_libraries_link_after_being_stored)
{
    cl_program header = new_program(context, "int twice(int);");
    cl_program user = new_program(
        context, "#include \"a/b.h\"\nkernel void k(global int *p) { *p = twice(21); }");
    cl_program part = new_program(context, "int twice(int x) { return 2 * x; }");
    EXPECT(CL_INVALID_OPERATION, clLinkProgram, context, 0, NULL, NULL, 1, &user, NULL, NULL);
    OK(clCompileProgram(user, 0, NULL, NULL, 1, &header, (const char *[]){"a/b.h"}, NULL, NULL));
    OK(clCompileProgram(part, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
    cl_program failed = EXPECT(CL_LINK_PROGRAM_FAILURE, clLinkProgram, context, 0, NULL, NULL, 1,
                               &user, NULL, NULL);
    assert_non_null(strstr(log_of(failed), "twice"));
    cl_program library =
        MAKE(clLinkProgram, context, 0, NULL, "-create-library", 1, &part, NULL, NULL);
    cl_program stored[] = {through_binary(user), through_binary(library)};
    assert_int_equal(
        QUERY(cl_uint, clGetProgramBuildInfo, stored[1], device, CL_PROGRAM_BINARY_TYPE),
        CL_PROGRAM_BINARY_TYPE_LIBRARY);
    assert_int_equal(result_of(MAKE(clLinkProgram, context, 0, NULL, NULL, 2, stored, NULL, NULL)),
                     42);
    OK(clReleaseProgram(header) | clReleaseProgram(part) | clReleaseProgram(failed) |
       clReleaseProgram(stored[0]) | clReleaseProgram(stored[1]));
}

TEST(arguments_are_checked_and_captured_at_enqueue)
{
    cl_kernel kernel = new_kernel(
        context, "kernel void k(global int *p, short n, local int *t) { *t = n; *p = *t; }", NULL);
    cl_mem buffer = new_buffer(4, NULL);
    assert_int_equal(clSetKernelArg(kernel, 1, 4, &(cl_int){1}), CL_INVALID_ARG_SIZE);
    assert_int_equal(clSetKernelArg(kernel, 0, sizeof queue, &queue), CL_INVALID_MEM_OBJECT);
    OK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    OK(clSetKernelArg(kernel, 1, 2, &(cl_short){-4}));
    assert_int_equal(launch(queue, kernel, 1, NULL), CL_INVALID_KERNEL_ARGS);
    OK(clSetKernelArg(kernel, 2, SIZE_MAX, NULL));
    assert_int_equal(launch(queue, kernel, 1, NULL), CL_OUT_OF_RESOURCES);
    OK(clSetKernelArg(kernel, 2, 4, NULL));

    cl_event gate = MAKE(clCreateUserEvent, context);
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, SIZES(1), NULL, 1, &gate, NULL));
    OK(clSetKernelArg(kernel, 1, 2, &(cl_short){5}));
    OK(clReleaseKernel(kernel) | clSetUserEventStatus(gate, CL_COMPLETE));
    assert_int_equal(read_int(queue, buffer, 0), -4);
    OK(clReleaseMemObject(buffer) | clReleaseEvent(gate));
}

#define INST(op, ...) (1 + sizeof((uint32_t[]){__VA_ARGS__}) / 4) << 16 | SpvOp##op, __VA_ARGS__

/* kernel void k(global int *p) { *p = doubles ? number + number : number; } */
static cl_program new_specialisable_program(bool is_big_endian)
{
    enum {
        K = 1,
        VOID,
        BOOL,
        INT,
        POINTER,
        SIGNATURE,
        NUMBER,
        DOUBLES,
        SUM,
        RESULT,
        P,
        ENTRY,
        END
    };
    // clang-format off
    uint32_t module[] = {
        SpvMagicNumber, 0x10000, 0, END, 0,
        INST(Capability, SpvCapabilityAddresses),
        INST(Capability, SpvCapabilityKernel),
        INST(MemoryModel, SpvAddressingModelPhysical64, SpvMemoryModelOpenCL),
        INST(EntryPoint, SpvExecutionModelKernel, K, 'k'),
        INST(Decorate, NUMBER, SpvDecorationSpecId, 100),
        INST(Decorate, DOUBLES, SpvDecorationSpecId, 101),
        INST(TypeVoid, VOID),
        INST(TypeBool, BOOL),
        INST(TypeInt, INT, 32, 0),
        INST(TypePointer, POINTER, SpvStorageClassCrossWorkgroup, INT),
        INST(TypeFunction, SIGNATURE, VOID, POINTER),
        INST(SpecConstant, INT, NUMBER, 3),
        INST(SpecConstantFalse, BOOL, DOUBLES),
        INST(SpecConstantOp, INT, SUM, SpvOpIAdd, NUMBER, NUMBER),
        INST(Function, VOID, K, 0, SIGNATURE),
        INST(FunctionParameter, POINTER, P),
        INST(Label, ENTRY),
        INST(Select, INT, RESULT, DOUBLES, SUM, NUMBER),
        INST(Store, P, RESULT),
        1 << 16 | SpvOpReturn,
        1 << 16 | SpvOpFunctionEnd,
    };
    // clang-format on
    for (size_t i = 0; is_big_endian && i < sizeof module / sizeof *module; i++)
        module[i] = __builtin_bswap32(module[i]);
    return MAKE(clCreateProgramWithIL, context, module, sizeof module);
}

static cl_int build_and_run(cl_program program)
{
    OK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    OK(clRetainProgram(program));
    return result_of(program);
}

TEST(specialisation_constants_apply_to_later_builds)
{
    cl_program program = new_specialisable_program(false);
    assert_int_equal(build_and_run(program), 3);
    OK(clSetProgramSpecializationConstant(program, 100, 4, &(cl_int){-20}));
    assert_int_equal(build_and_run(program), -20);
    OK(clSetProgramSpecializationConstant(program, 101, 1, &(cl_uchar){2}));
    assert_int_equal(clSetProgramSpecializationConstant(program, 102, 4, &(cl_int){1}),
                     CL_INVALID_SPEC_ID);
    assert_int_equal(clSetProgramSpecializationConstant(program, 100, 8, &(cl_long){1}),
                     CL_INVALID_VALUE);
    assert_int_equal(build_and_run(program), -40);
    OK(clReleaseProgram(program));
}

TEST(a_module_may_have_either_byte_order)
{
    cl_program program = new_specialisable_program(true);
    OK(clSetProgramSpecializationConstant(program, 100, 4, &(cl_int){258}));
    assert_int_equal(build_and_run(program), 258);
    uint32_t given[256];
    OK(clGetProgramInfo(program, CL_PROGRAM_IL, sizeof given, given, NULL));
    assert_int_equal(given[0], __builtin_bswap32(SpvMagicNumber));
    OK(clReleaseProgram(program));
}

TEST(the_host_and_the_kernel_agree_on_sub_groups)
{
    const char *source = "kernel void k(global int *p) {"
                         "    p[0] = get_max_sub_group_size(), p[1] = get_num_sub_groups();"
                         "\n#ifdef cl_khr_subgroups\n p[2] = 1;\n#endif\n"
                         "}";
    cl_kernel kernel = new_kernel(context, source, "-cl-std=CL3.0");
    cl_mem buffer = new_buffer(12, &(cl_int[3]){0});
    size_t size = 100;
    OK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &size, &size, NO_EVENTS));
    assert_int_equal(read_int(queue, buffer, 0),
                     QUERY(size_t, clGetKernelSubGroupInfo, kernel, device,
                           CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, sizeof size, &size));
    assert_int_equal(read_int(queue, buffer, 1),
                     QUERY(size_t, clGetKernelSubGroupInfo, kernel, device,
                           CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, sizeof size, &size));
    assert_int_equal(
        read_int(queue, buffer, 2),
        QUERY(cl_bool, clGetDeviceInfo, device, CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS));
    assert_in_range(QUERY(size_t, clGetKernelSubGroupInfo, kernel, device,
                          CL_KERNEL_MAX_NUM_SUB_GROUPS, 0, NULL),
                    1, QUERY(cl_uint, clGetDeviceInfo, device, CL_DEVICE_MAX_NUM_SUB_GROUPS));
    assert_in_range(QUERY(size_t, clGetKernelWorkGroupInfo, kernel, device,
                          CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE),
                    8, 64);
    OK(clReleaseKernel(kernel) | clReleaseMemObject(buffer));
}

TEST(a_kernel_chooses_the_size_of_its_sub_groups)
{
    const char *source =
        "__attribute__((intel_reqd_sub_group_size(N)))"
        "kernel void k(global int *p) {"
        "    int lane = get_sub_group_local_id();"
        "    int sum = sub_group_reduce_add(sub_group_shuffle(lane, N - 1 - lane));"
        "    p[get_global_id(0)] = sum + 1000 * get_max_sub_group_size();"
        "}";
    if (is_simulated())
        skip();
    cl_mem buffer = new_buffer(64 * sizeof(cl_int), NULL);
    for (int lanes = 1; lanes <= 32; lanes = lanes == 1 ? 8 : 2 * lanes) {
        char options[32];
        snprintf(options, sizeof options, "-cl-std=CL3.0 -DN=%d", lanes);
        cl_kernel kernel = new_kernel(context, source, options);
        OK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
        OK(launch(queue, kernel, 64, NULL));
        assert_int_equal(read_int(queue, buffer, 63), lanes * (lanes - 1) / 2 + 1000 * lanes);
        OK(clReleaseKernel(kernel));
    }
    cl_program refused = new_program(context, source);
    assert_int_equal(clBuildProgram(refused, 0, NULL, "-cl-std=CL3.0 -DN=4", NULL, NULL),
                     CL_BUILD_PROGRAM_FAILURE);
    OK(clReleaseProgram(refused) | clReleaseMemObject(buffer));
}

TEST(the_platform_lists_what_its_only_device_has)
{
    char of_platform[2048], of_device[2048];
    OK(clGetPlatformInfo(QUERY(cl_platform_id, clGetDeviceInfo, device, CL_DEVICE_PLATFORM),
                         CL_PLATFORM_EXTENSIONS, sizeof of_platform, of_platform, NULL));
    OK(clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, sizeof of_device, of_device, NULL));
    assert_string_equal(of_platform, of_device);
}

TEST(only_newer_languages_have_uneven_groups)
{
    const char *source =
        "kernel void k(global int *p) { p[get_global_id(0)] = get_local_size(0); }";
    cl_kernel old = new_kernel(context, source, NULL),
              new = new_kernel(context, source, "-cl-std=CL3.0");
    cl_mem buffer = new_buffer(40, NULL);
    OK(clSetKernelArg(old, 0, sizeof buffer, &buffer) |
       clSetKernelArg(new, 0, sizeof buffer, &buffer));
    assert_int_equal(clEnqueueNDRangeKernel(queue, old, 1, NULL, SIZES(10), SIZES(4), NO_EVENTS),
                     CL_INVALID_WORK_GROUP_SIZE);
    OK(clEnqueueNDRangeKernel(queue, new, 1, NULL, SIZES(10), SIZES(4), NO_EVENTS));
    assert_int_equal(read_int(queue, buffer, 7), 4);
    assert_int_equal(read_int(queue, buffer, 9), 2);
    OK(clReleaseMemObject(buffer) | clReleaseKernel(old) | clReleaseKernel(new));
}

TEST(printf_reaches_standard_output)
{
    cl_kernel kernel =
        new_kernel(context, "kernel void k() { printf(\"%d %s\\n\", 7, \"up\"); }", NULL);
    Capture capture = start_capture();
    cl_int error = launch(queue, kernel, 2, NULL) ?: clFinish(queue);
    expect_captured(capture, "7 up\n7 up\n");
    OK(error | clReleaseKernel(kernel));
}

static void keep_message(const char *message, const void *data, size_t size, void *kept)
{
    (void)data, (void)size;
    snprintf(kept, 256, "%s", message);
}

TEST(a_good_launch_reports_nothing)
{
    char message[256] = "";
    cl_context watched = MAKE(clCreateContext, NULL, 1, &device, keep_message, message);
    cl_command_queue on = MAKE(clCreateCommandQueueWithProperties, watched, device, NULL);
    cl_kernel kernel = new_kernel(watched, "kernel void k() {}", NULL);
    OK(launch(on, kernel, 1, NULL) | clFinish(on));
    assert_string_equal(message, "");
    OK(clReleaseKernel(kernel) | clReleaseCommandQueue(on) | clReleaseContext(watched));
}

TEST(a_simulated_fault_fails_the_event_and_says_why)
{
    if (!is_simulated())
        skip();
    char message[256] = "";
    cl_context watched = MAKE(clCreateContext, NULL, 1, &device, keep_message, message);
    cl_command_queue on = MAKE(clCreateCommandQueueWithProperties, watched, device, NULL);
    cl_kernel kernel =
        new_kernel(watched, "kernel void k(ulong p) { *(global int *)p = 1; }", NULL);
    OK(clSetKernelArg(kernel, 0, 8, &(cl_ulong){4096}));
    cl_event event;
    OK(launch(on, kernel, 1, &event));
    assert_int_equal(clFinish(on), CL_OUT_OF_RESOURCES);
    assert_int_equal(status_of(event), CL_OUT_OF_RESOURCES);
    assert_memory_equal(message, "k: ", 3);
    OK(clFinish(on));
    OK(clReleaseEvent(event) | clReleaseKernel(kernel) | clReleaseCommandQueue(on) |
       clReleaseContext(watched));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_program_can_be_built_again_until_it_has_kernels),
        cmocka_unit_test(objects_and_libraries_link_after_being_stored),
        cmocka_unit_test(arguments_are_checked_and_captured_at_enqueue),
        cmocka_unit_test(specialisation_constants_apply_to_later_builds),
        cmocka_unit_test(a_module_may_have_either_byte_order),
        cmocka_unit_test(the_host_and_the_kernel_agree_on_sub_groups),
        cmocka_unit_test(a_kernel_chooses_the_size_of_its_sub_groups),
        cmocka_unit_test(the_platform_lists_what_its_only_device_has),
        cmocka_unit_test(only_newer_languages_have_uneven_groups),
        cmocka_unit_test(printf_reaches_standard_output),
        cmocka_unit_test(a_good_launch_reports_nothing),
        cmocka_unit_test(a_simulated_fault_fails_the_event_and_says_why),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}
