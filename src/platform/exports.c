#include "platform/exports.h"

#include "platform/data.h"
#include "platform/policy.h"

extern const char ws_manylinux_symbols[], ws_musllinux_symbols[];
extern const unsigned long ws_manylinux_symbols_size, ws_musllinux_symbols_size;

enum {
    C = 1,
    M = 2,
    PTHREAD = 4,
    DL = 8,
    UTIL = 16,
    GCC_S = 32
};

/* A row's place is its bit. The tables have only the word between "lib" and ".so". */
static const struct {
    const char *soname;
    WsSystemLibraries needs;
} libraries[] = {
    {"libc.so.6"},
    {"libm.so.6"},
    {"libpthread.so.0"},
    {"libdl.so.2"},
    {"libutil.so.1"},
    {"libgcc_s.so.1"},
    {"libstdc++.so.6", M | GCC_S},
    {"librt.so.1", PTHREAD},
    {"libanl.so.1", PTHREAD},
    {"libatomic.so.1", PTHREAD},
    {"libmvec.so.1", M},
    {"libnsl.so.1"},
    {"libresolv.so.2"},
    {"libz.so.1"},
};

WsSystemLibraries ws_system_loads(WsLibc libc, const char *soname)
{
    if (ws_policy_library_level(libc, soname) == WS_LEVEL_NONE)
        return 0;
    for (guint i = 0; i < G_N_ELEMENTS(libraries); i++)
        if (g_str_equal(libraries[i].soname, soname))
            return C | 1U << i | libraries[i].needs;
    return libc == WS_LIBC_MUSL || ws_policy_is_loader(soname) ? C : 0;
}

WsSystemLibraries ws_system_at_start(bool is_program)
{
    return is_program ? C : C | M | PTHREAD | DL | UTIL;
}

static char letter_of(const WsArch *arch)
{
    static const char *const by_letter[] = {"aaarch64", "ii686",        "lppc64le",
                                            "pppc64",   "oloongarch64", "rriscv64",
                                            "ss390x",   "varmv7l",      "xx86_64"};
    for (guint i = 0; i < G_N_ELEMENTS(by_letter); i++)
        if (g_str_equal(by_letter[i] + 1, arch->name))
            return *by_letter[i];
    return '?';
}

static const char *seek(WsLibc libc, const char *name)
{
    return libc == WS_LIBC_MUSL
               ? ws_data_seek(ws_musllinux_symbols, ws_musllinux_symbols_size, name)
               : ws_data_seek(ws_manylinux_symbols, ws_manylinux_symbols_size, name);
}

typedef struct {
    guint library;
    bool is_default; /* a reference without a version binds to it */
    char version[32];
    guint since;
} Row;

/* Reads the next line from `*at` on that is for this name and machine. */
static bool take_row(const char **at, const char *name, char machine, Row *row)
{
    gsize length = strcspn(name, " \n");
    while (!name[length] && strncmp(*at, name, length) == 0 && (*at)[length] == ' ') {
        const char *word = *at + length + 1;
        const char *version = strchr(word, '@');
        const char *machines = strchr(version, ' ') + 1;
        gsize count = strcspn(machines, " \n");
        *at = strchr(machines, '\n') + 1;
        if (*machines != '*' && !memchr(machines, machine, count))
            continue;
        *row = (Row){.is_default = version[1] == '@'};
        gsize letters = (gsize)(version - 1 - word);
        while (strncmp(libraries[row->library].soname + 3, word, letters) != 0 ||
               libraries[row->library].soname[3 + letters] != '.')
            row->library++;
        version += 1 + row->is_default;
        memcpy(row->version, version,
               MIN((gsize)(machines - 1 - version), sizeof row->version - 1));
        if (machines[count] == ' ')
            row->since = (guint)g_ascii_strtoull(machines + count, NULL, 10);
        return true;
    }
    return false;
}

bool ws_system_has_table(WsPlatform platform)
{
    return ws_system_find(platform, C, "malloc", NULL).library != NULL;
}

/* Each version is also a symbol, whose row tells whether it is the machine's first. */
static bool answers(WsPlatform platform, const Row *row, const char *version)
{
    if (!version || !*row->version)
        return row->is_default;
    if (!g_str_equal(row->version, "base"))
        return g_str_equal(row->version, version);
    const char *at = seek(platform.libc, version);
    Row own;
    return take_row(&at, version, letter_of(platform.arch), &own) &&
           g_str_equal(own.version, "base");
}

WsSystemSymbol ws_system_find(WsPlatform platform, WsSystemLibraries loaded, const char *name,
                              const char *version)
{
    WsSystemSymbol found = {.level = WS_LEVEL_NONE};
    guint unloaded_level = WS_LEVEL_NONE;
    char machine = letter_of(platform.arch);
    Row row;
    for (const char *at = seek(platform.libc, name); take_row(&at, name, machine, &row);) {
        const char *soname = libraries[row.library].soname;
        found.library = found.library ? found.library : soname;
        if (!answers(platform, &row, version))
            continue;
        guint level = row.since ? row.since : ws_policy_version_level(platform.arch, row.version);
        if (!(loaded & 1U << row.library) && level < unloaded_level) {
            found.unloaded = soname;
            unloaded_level = level;
        } else if (loaded & 1U << row.library && level < found.level) {
            found.library = soname;
            found.level = level;
            if (platform.libc == WS_LIBC_MUSL)
                g_strlcpy(found.release, row.version, sizeof found.release);
        }
    }
    if (unloaded_level >= found.level)
        found.unloaded = NULL;
    if (found.library == libraries[0].soname && platform.libc == WS_LIBC_MUSL)
        found.library = "musl";
    return found;
}
