/* Picks the names of libraries and the paths out of a binary's string literals. */
#include "binary/read.h"

#define MOST_LITERALS 8192 /* of each kind, with repeats */

#define FILE_NAME "[\\w+@-][\\w.+@-]*\\.so(\\.\\d\\w*)*"
#define SOURCE_FILE                                                                                \
    ".*\\.(?i)([ch](c|h|pp|xx|\\+\\+)?|cuh?|hip|[it]pp|tcc|in[cl]|rs|go|f(or|\\d\\d)?|pyx|px[di]|" \
    "s|asm|zig|[ly])"

static void add_literal(GPtrArray *list, const char *text)
{
    if (list->len < MOST_LITERALS)
        g_ptr_array_add(list, g_strdup(text));
}

static void add_library_name(GPtrArray *names, char *word)
{
    if (ws_text_matches("(/[^%]*/|[^% ]*/)?" FILE_NAME, word))
        add_literal(names, word);
    const char *tail = strstr(ws_path_base(word), "lib");
    if (tail && tail != word && ws_text_matches("lib" FILE_NAME, tail))
        add_literal(names, tail);
}

static void add_path(GPtrArray *paths, char *word)
{
    bool goes_up = strstr(word, "../") && !strstr(word, ".../");
    if (!goes_up &&
        (*word != '/' || !(g_ascii_isalpha(word[1]) || word[1] == '.' || word[1] == '_')))
        return;
    if (!goes_up && strchr(word, '%')) { /* of a format, the folder is known */
        *strchr(word, '%') = '\0';
        *strrchr(word, '/') = '\0';
    }
    if (strlen(word) >= strlen("/etc") && !ws_text_matches(SOURCE_FILE, word))
        add_literal(paths, word);
}

static bool is_in_word(char c)
{
    return g_ascii_isalnum(c) || (c && strchr("/._-+@~:%${}", c));
}

static bool is_text(const char *start, const char *end)
{
    for (const char *at = start; at < end; at++)
        if (g_ascii_iscntrl(*at))
            return false;
    return g_utf8_validate_len(start, (gsize)(end - start), NULL);
}

/* Where the path that ends at `end` starts, which is no lower than `lowest`. */
static const char *find_start(const char *lowest, const char *end)
{
    const char *previous = memrchr(lowest, '\0', (gsize)(end - lowest));
    const char *string = previous ? previous + 1 : lowest;
    if (*string == '/' && is_text(string, end))
        return string; /* it may have any character */
    const char *word = end;
    while (word > string && is_in_word(word[-1]))
        word--;
    /* Other data may come right before a string, and end in bytes that look like letters. */
    const char *token = strchr(word, '$');
    const char *slash = strchr(word, '/');
    if (token && token < slash)
        return token;
    bool follows_data = slash && (slash == word + 1 || !is_text(string, word));
    return follows_data && *word != '.' ? slash : word;
}

/* As memmem(), which is slower for so short a mark. A NUL follows `limit`. */
static const char *find_mark(const char *at, const char *limit, const char *mark)
{
    while ((at = memchr(at, *mark, (gsize)(limit - at))) && strncmp(at, mark, strlen(mark)) != 0)
        at++;
    return at;
}

static void add_each(GPtrArray *list, const char *mark, void (*add)(GPtrArray *list, char *word),
                     const char *bytes, gsize size, gsize first_end)
{
    const char *limit = bytes + size;
    for (const char *at = bytes; list->len < MOST_LITERALS && (at = find_mark(at, limit, mark));) {
        const char *found = at;
        at += strlen(at);
        if (at == limit || at < bytes + first_end)
            continue;
        const char *start = find_start(at - MIN(at - bytes, WS_LONGEST_LITERAL_BYTES), at);
        if (at - start < (gssize)strlen("a.so") || (start > found && !strstr(start, mark)))
            continue;
        g_auto(GStrv) words = g_strsplit(start, ":", -1);
        for (char **word = words; *word; word++)
            add(list, *word);
    }
}

/* A format for a library's name, or the end of one. */
static bool has_template(const char *bytes, gsize size)
{
    const char *limit = bytes + size;
    for (const char *at = bytes; (at = find_mark(at, limit, ".so")); at++)
        if (at >= bytes + 2 && (at[-2] == '%' || (!at[-1] && !at[strlen(".so")])))
            return true;
    return false;
}

void ws_binary_add_literals(WsBinary *binary, const char *bytes, gsize size, gsize first_end)
{
    binary->builds_library_names |= has_template(bytes, size);
    add_each(binary->library_names, ".so", add_library_name, bytes, size, first_end);
    add_each(binary->paths, "/", add_path, bytes, size, first_end);
}
