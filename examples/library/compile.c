/* Compiles a kernel from memory, and prints its figures.
 *
 *     cc compile.c $(pkg-config --cflags --libs cruller)
 */
#include <cruller.h>
#include <stdio.h>
#include <string.h>

static const char source[] = "kernel void scale(global float *x)\n"
                             "{\n"
                             "    x[get_global_id(0)] *= FACTOR;\n"
                             "}\n";

int main(int argc, char **argv)
{
    const char *device = argc > 1 ? argv[1] : "skl";
    cruller_result *result =
        cruller_compile(device, "scale.cl", source, strlen(source), "-DFACTOR=3");
    fputs(cruller_result_log(result), stderr);

    size_t size;
    const void *binary = cruller_result_binary(result, &size);
    if (binary)
        printf("%zu bytes for %s\n", size, device);
    const cruller_kernel *kernel;
    for (size_t i = 0; (kernel = cruller_result_kernel(result, i)); i++)
        printf("%s: %u instructions at SIMD%u\n", kernel->name, kernel->instructions,
               kernel->lanes);

    int failed = cruller_result_status(result) != CRULLER_OK;
    cruller_result_free(result);
    return failed;
}
