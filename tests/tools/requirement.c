/* Judges requirements on x86-64 Linux with Python 3.11, one for each line of its input:
 *
 *     VERSION EXTRA REQUIREMENT     "invalid", or whether it applies and admits the version */
#include "wheel/requirement.h"

#include <stdio.h>

int main(void)
{
    char line[BUFSIZ];
    while (fgets(line, sizeof line, stdin)) {
        g_auto(GStrv) words = g_strsplit(g_strchomp(line), " ", 3);
        if (g_strv_length(words) < 3)
            return 2;
        g_autoptr(WsRequirement) requirement = ws_requirement_parse(words[2]);
        g_autoptr(GPtrArray) extras = ws_strings_split(words[1], ",");
        bool holds =
            requirement &&
            ws_requirement_applies(requirement, (WsEnvironment){"x86_64", 11, extras}, true) &&
            ws_requirement_admits(requirement, words[0]);
        puts(!requirement ? "invalid" : holds ? "True" : "False");
    }
    return 0;
}
