#include "platform/macos.h"

/* Apple's compiler keeps to the deployment target, but with the headers of another libc++ a build
 * takes these whatever its target. The versions are those of libc++'s
 * <__configuration/availability.h> (Apache-2.0 with LLVM exception), but Apple uses the streams
 * from 12.0 on. */
static const struct {
    const char *glob;
    guint level;
} late_in_libcxx[] = {
    {"_ZTTNSt3__114basic_?fstream*", WS_VERSION_LEVEL(12, 0)},
    {"_ZTTNSt3__11?basic_*stringstream*", WS_VERSION_LEVEL(12, 0)},
    {"_ZNKSt3__115basic_stringbuf*", WS_VERSION_LEVEL(12, 0)},
    {"_ZNSt3__113basic_filebuf*", WS_VERSION_LEVEL(12, 0)},
    {"_ZNSt3__18to_charsEPcS0_[def]*", WS_VERSION_LEVEL(13, 3)},
    {"_ZNSt3__122__libcpp_verbose_abort*", WS_VERSION_LEVEL(13, 3)},
    {"_Z*NSt3__13pmr*", WS_VERSION_LEVEL(14, 0)},
    {"__cxa_init_primary_exception", WS_VERSION_LEVEL(15, 0)},
    {"_ZNSt13exception_ptr31__from_native_exception_pointer*", WS_VERSION_LEVEL(15, 0)},
    {"_Z*NSt3__117bad_function_call*", WS_VERSION_LEVEL(15, 4)},
    {"_Z*St3__119bad_expected_access*", WS_VERSION_LEVEL(15, 4)},
    {"_ZNSt3__127__from_chars_floating_point*", WS_VERSION_LEVEL(26, 0)},
};

bool ws_macos_is_system_path(const char *path)
{
    return (g_str_has_prefix(path, "/usr/lib/") || g_str_has_prefix(path, "/System/")) &&
           !strstr(path, "/../");
}

bool ws_macos_is_known_library(const char *file_name)
{
    return ws_text_matches(
        "lib(System\\.B|c\\+\\+(\\.1|abi)?|objc\\.A|z\\.1|bz2\\.1\\.0|lzma\\.5|iconv\\.2|"
        "charset\\.1|resolv\\.9|xml2\\.2|xslt\\.1|expat\\.1|sqlite3|curl\\.4|edit\\.3|"
        "ncurses\\.5\\.4|swift\\w+)\\.dylib",
        file_name);
}

guint ws_macos_symbol_level(const char *library, const char *symbol)
{
    if (!library || !g_str_has_prefix(library, "/usr/lib/libc++"))
        return 0;
    for (guint i = 0; i < G_N_ELEMENTS(late_in_libcxx); i++)
        if (ws_glob_matches(late_in_libcxx[i].glob, symbol))
            return late_in_libcxx[i].level;
    return 0;
}
