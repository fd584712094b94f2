/* Stands in for libFuzzer: gives the target each file that is named, in a block of just its size.
 */
#include <sys/stat.h>

#include "fuzz/fuzz.h"

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        fprintf(stderr, "%s\n", argv[i]);
        struct stat status;
        FILE *file = stat(argv[i], &status) ? NULL : fopen(argv[i], "rb");
        if (!file)
            return 1;
        uint8_t *data = malloc((size_t)status.st_size);
        LLVMFuzzerTestOneInput(data, fread(data, 1, (size_t)status.st_size, file));
        free(data);
        fclose(file);
    }
    return 0;
}
