/* Stands in for libFuzzer, so that any compiler can run a target on the files that are named. */
#include "target.h"

#include <glib.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        g_autofree char *contents = NULL;
        g_autoptr(GError) error = NULL;
        gsize size = 0;
        if (!g_file_get_contents(argv[i], &contents, &size, &error)) {
            fprintf(stderr, "%s\n", error->message);
            return 2;
        }
        /* A copy without the terminator, which would hide a read past the end. */
        g_autofree uint8_t *input = size ? g_memdup2(contents, size) : g_malloc(1);
        printf("%s\n", argv[i]);
        fflush(stdout);
        LLVMFuzzerTestOneInput(input, size);
    }
    return 0;
}
