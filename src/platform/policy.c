#include "platform/policy.h"

#define NEVER WS_LEVEL_NONE

/* Lists are words with a space on both sides. */
static const struct {
    guint level;
    const char *sonames;
} glibc_libraries[] = {
    {0, " libc.so.6 libm.so.6 libdl.so.2 librt.so.1 libpthread.so.0 libutil.so.1 libnsl.so.1"
        " libanl.so.1 libresolv.so.2 libgcc_s.so.1 libstdc++.so.6 libatomic.so.1 libz.so.1"
        " libX11.so.6 libXext.so.6 libXrender.so.1 libICE.so.6 libSM.so.6 libGL.so.1"
        " libglib-2.0.so.0 libgobject-2.0.so.0 libgthread-2.0.so.0 "},
    {12, " libexpat.so.1 "},
    {24, " libmvec.so.1 "},
};

/* The first row that fits decides. A row for "-x86_64" is for every other machine. */
static const struct {
    const char *family;
    const char *up_to;
    guint level;
    const char *arches;
} version_steps[] = {
    {"GLIBC", "2.18", 17, " aarch64 "},

    {"GLIBCXX", "3.4.8", 5},
    {"GLIBCXX", "3.4.13", 12},
    {"GLIBCXX", "3.4.19", 17},
    {"GLIBCXX", "3.4.22", 24},
    {"GLIBCXX", "3.4.24", 26, "- x86_64 "},
    {"GLIBCXX", "3.4.24", 27},
    {"GLIBCXX", "3.4.28", 31},
    {"GLIBCXX", "3.4.29", 34},
    {"GLIBCXX", "3.4.30", 35},
    {"GLIBCXX", "3.4.32", 39},
    {"GLIBCXX", "3.4.33", 39, "- loongarch64 "},
    {"GLIBCXX", "3.4.33", 40},

    {"CXXABI", "1.3.1", 5},
    {"CXXABI", "1.3.3", 12},
    {"CXXABI", "1.3.7", 17},
    {"CXXABI", "1.3.10", 24},
    {"CXXABI", "1.3.11", 26, "- x86_64 "},
    {"CXXABI", "1.3.11", 27},
    {"CXXABI", "1.3.12", 31},
    {"CXXABI", "1.3.13", 34},
    {"CXXABI", "1.3.15", 39},

    {"GCC", "4.2.0", 5},
    {"GCC", "4.5.0", 12, " i686 "},
    {"GCC", "4.3.0", 12},
    {"GCC", "4.8.0", 17},
    {"GCC", "7.0.0", 26, "- x86_64 "},
    {"GCC", "7.0.0", 27},
    {"GCC", "11.0", 34},
    {"GCC", "12.0.0", 35},
    {"GCC", "14.0.0", 39},

    {"ZLIB", "1.2.2.4", 12},
    {"ZLIB", "1.2.5.2", 17},
    {"ZLIB", "1.2.9", 26, "- x86_64 aarch64 "},
    {"ZLIB", "1.2.9", 27},
    {"ZLIB", "1.2.12", 36, " i686 "},
    {"ZLIB", "1.2.12", 37},

    {"LIBATOMIC", "1.0", 17, "- x86_64 s390x "},
    {"LIBATOMIC", "1.2", 24},
};

static const struct {
    const char *version;
    guint level;
    const char *arches;
} named_versions[] = {
    {"CXXABI_TM_1", 17},
    {"CXXABI_FLOAT128", 24},
    {"GLIBC_ABI_DT_RELR", 38, " riscv64 "},
    {"GLIBC_ABI_DT_RELR", 36},
};

static const struct {
    const char *sonames;
    guint glibc_level;
    guint musl_level;
    const char *symbols;
} uneven_symbols[] = {
    {" libc.so.6 ", 24, 0, " __cxa_thread_atexit_impl "},
    {" libc.so.6 libm.so.6 ", 24, 0, " __issignaling __issignalingf __issignalingl "},
    {" libc.so.6 libpthread.so.0 ", 24, 0,
     " pthread_getattr_default_np pthread_setattr_default_np "},
    {" libz.so.1 ", 34, NEVER, " uncompress2 "},
    {" libz.so.1 ", 36, NEVER,
     " bi_windup crc_fold_512to32 crc_fold_copy crc_fold_init deflate_medium fill_window"
     " flush_pending longest_match slide_hash_sse static_ltree x86_check_features"
     " x86_cpu_has_pclmul x86_cpu_has_sse2 x86_cpu_has_sse42 "},
    {" libz.so.1 ", 37, 0, " crc32_combine_gen crc32_combine_gen64 crc32_combine_op "},
    {" libz.so.1 ", NEVER, NEVER,
     " _dist_code _length_code _tr_align _tr_flush_block _tr_init _tr_stored_block _tr_tally"
     " crc32_vpmsum deflate_copyright gzflags inflate_copyright inflate_fast inflate_table"
     " z_errmsg zcalloc zcfree "},
    {" libz.so.1 ", NEVER, 0,
     " adler32_default crc32_acle crc32_le_vgfm_16 crc32_neon crc32_z_default sse2_slide_hash"
     " z_vstring "},
};

static bool lists(const char *list, const char *word)
{
    gsize length = strlen(word);
    if (length == 0 || strchr(word, ' '))
        return false;
    for (const char *at = strstr(list + 1, word); at; at = strstr(at + 1, word))
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}

static bool covers(const char *arches, const WsArch *arch)
{
    return !arches || lists(arches, arch->name) != (*arches == '-');
}

bool ws_policy_is_loader(const char *soname)
{
    return strstr(soname, "ld-linux") || g_str_has_prefix(soname, "ld64.so.") ||
           g_str_has_prefix(soname, "ld-musl-");
}

guint ws_policy_library_level(WsLibc libc, const char *soname)
{
    if (ws_policy_is_loader(soname))
        return 0;
    if (libc == WS_LIBC_MUSL) {
        /* musl's loader takes any of these, whatever follows the dot, for the C library. */
        g_autofree char *word = g_strndup(soname, strcspn(soname, "."));
        bool is_libc = strchr(soname, '.') &&
                       lists(" libc libpthread librt libm libdl libutil libxnet ", word);
        return is_libc || g_str_equal(soname, "libz.so.1") ? 0 : NEVER;
    }
    for (guint i = 0; i < G_N_ELEMENTS(glibc_libraries); i++)
        if (lists(glibc_libraries[i].sonames, soname))
            return glibc_libraries[i].level;
    return NEVER;
}

/* Some machines have a second series, such as GLIBCXX_LDBL_3.4.21, that keeps step with the first.
 */
static const char *skip_series(const char *number)
{
    static const char *const series[] = {"LDBL_", "IEEE128_", "ARM_"};
    for (guint i = 0; i < G_N_ELEMENTS(series); i++)
        if (g_str_has_prefix(number, series[i]))
            return number + strlen(series[i]);
    return number;
}

guint ws_policy_version_level(const WsArch *arch, const char *version)
{
    for (guint i = 0; i < G_N_ELEMENTS(named_versions); i++)
        if (g_str_equal(named_versions[i].version, version) &&
            covers(named_versions[i].arches, arch))
            return named_versions[i].level;

    g_autofree char *family = g_strndup(version, strcspn(version, "_"));
    if (!lists(" GLIBC GLIBCXX CXXABI GCC ZLIB LIBATOMIC ", family) || !version[strlen(family)])
        return 0;
    const char *number = skip_series(version + strlen(family) + 1);
    if (!*number || number[strspn(number, "0123456789.")])
        return NEVER;

    guint level = NEVER;
    if (g_str_equal(family, "GLIBC") && g_str_has_prefix(number, "2."))
        level = (guint)MIN(g_ascii_strtoull(number + 2, NULL, 10), NEVER);
    for (guint i = 0; i < G_N_ELEMENTS(version_steps); i++)
        if (g_str_equal(version_steps[i].family, family) && covers(version_steps[i].arches, arch) &&
            ws_text_compare_versions(number, version_steps[i].up_to) <= 0)
            return MIN(level, version_steps[i].level);
    return level;
}

guint ws_policy_symbol_level(WsLibc libc, const char *soname, const char *symbol)
{
    for (guint i = 0; i < G_N_ELEMENTS(uneven_symbols); i++)
        if (lists(uneven_symbols[i].sonames, soname) && lists(uneven_symbols[i].symbols, symbol))
            return libc == WS_LIBC_MUSL ? uneven_symbols[i].musl_level
                                        : uneven_symbols[i].glibc_level;
    return 0;
}
