/* Answers questions about platforms, one for each line of its input:
 *
 *     TAG version VERSION           may a wheel with this tag need it? "yes" or "no"
 *     TAG library SONAME
 *     TAG symbol SONAME SYMBOL
 *     TAG earns                     the tags of the oldest policy that is at least this new */
#include "platform/policy.h"

#include "base/list.h"

#include <stdio.h>

static char *verdict(WsPlatform platform, guint level)
{
    return g_strdup(level <= platform.level ? "yes" : "no");
}

static char *tags_earned(WsPlatform platform)
{
    g_autoptr(GPtrArray) tags = ws_strings_new();
    ws_platform_add_tags(ws_platform_round_up(platform), tags);
    return ws_strings_join(tags, " ");
}

static char *answer(const char *question)
{
    g_auto(GStrv) words = g_strsplit(question, " ", -1);
    guint count = g_strv_length(words);
    WsPlatform platform;
    if (count < 2 || !ws_platform_parse(words[0], &platform))
        return NULL;
    if (count == 3 && g_str_equal(words[1], "version"))
        return verdict(platform, ws_policy_version_level(platform.arch, words[2]));
    if (count == 3 && g_str_equal(words[1], "library"))
        return verdict(platform, ws_policy_library_level(platform.libc, words[2]));
    if (count == 4 && g_str_equal(words[1], "symbol"))
        return verdict(platform, ws_policy_symbol_level(platform.libc, words[2], words[3]));
    return g_str_equal(words[1], "earns") ? tags_earned(platform) : NULL;
}

int main(void)
{
    char line[BUFSIZ];
    while (fgets(line, sizeof line, stdin)) {
        g_autofree char *reply = answer(g_strchomp(line));
        puts(reply ? reply : "not a question");
    }
    return 0;
}
