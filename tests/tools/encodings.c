/* Reads A64 instructions, as they lie in a file, and prints the extensions of each on a line. */
#include "binary/cpu/instruction.h"

#include <stdio.h>

int main(void)
{
    guint32 word;
    while (fread(&word, sizeof word, 1, stdin) == 1) {
        g_autoptr(GPtrArray) names =
            ws_cpu_feature_names(&ws_cpu_aarch64, ws_aarch64_features(GUINT32_FROM_LE(word)));
        g_autofree char *line = ws_strings_join(names, " ");
        puts(line);
    }
    return 0;
}
