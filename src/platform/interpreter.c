#include "platform/interpreter.h"

#include "platform/data.h"
#include "wheel/name.h"

#define FIRST_WITH_TRIPLET 5
#define FIRST_WITHOUT_M_FLAG 8
#define FIRST_THAT_SAYS_MUSL 11
#define FIRST_WITHOUT_GIL 13
#define FIRST_WITH_ABI3T 15 /* and with a triplet in the stable suffixes */
#define OLDEST_IN_TABLE 6
#define NEWEST_IN_TABLE 15

extern const char ws_python_symbols[]; /* data/python-symbols.txt */
extern const unsigned long ws_python_symbols_size;

bool ws_interpreter_exists(const char *python, const char *abi)
{
    guint minor = ws_tag_cpython_minor(python);
    if (minor && !ws_text_matches("cp\\d+", python))
        return false;
    if (g_str_has_prefix(abi, "abi3"))
        return minor >= 2;
    if (ws_text_matches("pypy3\\d+_pp\\d+", abi))
        return g_str_has_prefix(python, "pp3") &&
               g_str_has_prefix(abi + strlen("pypy"), python + strlen("pp"));
    if (!ws_tag_cpython_minor(abi))
        return true;
    const char *flags = minor < FIRST_WITHOUT_M_FLAG ? "cp\\d+d?m?u?"
                        : minor < FIRST_WITHOUT_GIL  ? "cp\\d+d?"
                                                     : "cp\\d+t?d?";
    return ws_tag_cpython_minor(abi) == minor && ws_text_matches(flags, abi);
}

const char *ws_module_suffix(const char *path)
{
    return strchrnul(ws_path_base(path), '.');
}

/* The groups are the Python, and the system: "cpython-313t" and "x86_64-linux-gnu". */
static GStrv parse_suffix(const char *suffix)
{
    if (g_str_has_suffix(suffix, ".pyd"))
        return ws_text_capture(
            "\\.(abi3t?|cp\\d+[a-z]*|pypy\\d*-pp\\d+|graalpy[^.]*?-native)(?:-([^.]+))?\\.pyd",
            suffix);
    return g_str_has_suffix(suffix, ".so") && !g_str_equal(suffix, ".so")
               ? ws_text_capture("\\.(abi3t?|cpython-\\d+[a-z]*|pypy\\d*-(?:pp)?\\d+|"
                                 "graalpy[^.]*?-native)(?:-([^.]+))?\\.so",
                                 suffix)
               : NULL;
}

bool ws_suffix_is_tagged(const char *suffix)
{
    g_auto(GStrv) parts = parse_suffix(suffix);
    return parts != NULL;
}

bool ws_suffix_is_for(const char *suffix, WsOs os)
{
    if (os == WS_OS_WINDOWS)
        return g_str_has_suffix(suffix, ".pyd");
    return g_str_has_suffix(suffix, ".so") &&
           !strstr(suffix, os == WS_OS_MACOS ? "-linux" : "darwin") && !strstr(suffix, "-win32") &&
           !strstr(suffix, "-win_");
}

/* `system` is such as "x86_64-linux-gnu", or for GraalPy "x86_64-linux". */
static bool names_platform(const char *system, WsPlatform platform, bool must_say_musl)
{
    if (platform.arch->os == WS_OS_MACOS)
        return g_str_has_suffix(system, "darwin");
    if (platform.arch->os == WS_OS_WINDOWS)
        return g_str_equal(system, platform.arch->name) || g_str_has_suffix(system, "-win32");
    const char *triplet = platform.arch->triplet;
    g_autofree char *start = g_strdup_printf("%.*s-linux", (int)strcspn(triplet, "-"), triplet);
    bool says_musl = strstr(system, "musl");
    return (g_str_has_prefix(system, start) || g_str_has_prefix(system, platform.arch->name)) &&
           strstr(system, "-linux") &&
           (platform.libc == WS_LIBC_MUSL ? says_musl || !must_say_musl : !says_musl);
}

/* CPython's build knows one triplet for each machine and C library. */
static bool is_triplet_of(const char *system, WsPlatform platform)
{
    g_autoptr(GString) as_gnu = g_string_new(system);
    g_string_replace(as_gnu, "musl", "gnu", 1);
    return platform.arch->os != WS_OS_LINUX || g_str_equal(as_gnu->str, platform.arch->triplet);
}

/* Before 3.15 a free-threaded Python tries .abi3.so, and crashes unless that is only a name. */
static bool imports_stable(const WsInterpreter *interpreter, bool is_abi3t, bool has_system,
                           const WsBinary *module)
{
    const char *abi = interpreter->abi;
    guint minor = ws_tag_cpython_minor(interpreter->python);
    if (!minor && !g_str_has_prefix(interpreter->python, "py"))
        return false;
    if ((is_abi3t || has_system) && minor < FIRST_WITH_ABI3T)
        return false;
    return is_abi3t || !ws_text_matches("abi3t|cp\\d+td?", abi) ||
           (minor < FIRST_WITH_ABI3T && (ws_binary_imports(module, "_Py_DecRefShared") ||
                                         ws_binary_imports(module, "PyUnstable_Module_SetGIL")));
}

bool ws_interpreter_imports(const WsInterpreter *interpreter, const char *suffix,
                            const WsBinary *module)
{
    g_auto(GStrv) parts = parse_suffix(suffix);
    /* PyPy does not try .so. A name that no Python tries is for the package's own code to load,
     * unless it is another system's. */
    if (!parts)
        return ws_suffix_is_for(suffix, interpreter->platform.arch->os) &&
               (!g_str_equal(suffix, ".so") ||
                !ws_text_matches("pypy3\\d+_pp73", interpreter->abi));
    const char *system = parts[2];
    guint minor = ws_tag_cpython_minor(interpreter->python);
    /* PyPy long had a name of its own for this machine. */
    if (g_str_has_prefix(parts[1], "pypy") && g_str_equal(system, "x86-linux-gnu"))
        system = "i686-linux-gnu";
    if (*system && !names_platform(system, interpreter->platform, minor >= FIRST_THAT_SAYS_MUSL))
        return false;
    if (*system && minor && !is_triplet_of(system, interpreter->platform))
        return false;
    if (g_str_has_prefix(parts[1], "abi3"))
        return interpreter->platform.arch->os != WS_OS_WINDOWS &&
               imports_stable(interpreter, g_str_equal(parts[1], "abi3t"), *system, module);
    if (!*system && minor >= FIRST_WITH_TRIPLET)
        return false;

    /* The rest spell out the ABI tag. */
    g_autoptr(GString) abi = g_string_new(parts[1]);
    g_string_replace(abi, "cpython-", "cp", 1);
    g_strdelimit(abi->str, "-", '_');
    if (!g_str_equal(interpreter->abi, "none"))
        return g_str_equal(abi->str, interpreter->abi);
    g_string_replace(abi, "pypy", "pp", 1);
    gsize length = strlen(interpreter->python);
    return g_str_has_prefix(abi->str, "graalpy")
               ? g_str_has_prefix(interpreter->python, "graalpy")
               : g_str_has_prefix(abi->str, interpreter->python) && strchr("m_", abi->str[length]);
}

static void parse_row(const char *columns, WsPythonSymbol *symbol)
{
    char *rest;
    symbol->stable_since = (guint)g_ascii_strtoull(columns, &rest, 10);
    symbol->releases[0] = (guint)g_ascii_strtoull(rest, &rest, 16);
    symbol->releases[1] = (guint)g_ascii_strtoull(rest, NULL, 16);
    for (guint minor = NEWEST_IN_TABLE; symbol->releases[0] >> minor & 1; minor--)
        symbol->exported_since = minor > OLDEST_IN_TABLE ? minor : 0;
}

/* The rows are sorted, and "#" puts the comment before them all. */
bool ws_python_find_symbol(const char *name, WsPythonSymbol *symbol)
{
    *symbol = (WsPythonSymbol){WS_PYTHON_NEVER, WS_PYTHON_NEVER};
    g_autofree char *key = g_strconcat(name, " ", NULL);
    const char *row = ws_data_seek(ws_python_symbols, ws_python_symbols_size, key);
    if (strncmp(row, key, strlen(key)) != 0)
        return false;
    parse_row(row + strlen(key), symbol);
    return true;
}

static bool is_in_table(const char *abi, const char *name)
{
    WsPythonSymbol symbol;
    guint minor = ws_tag_cpython_minor(abi);
    return minor <= NEWEST_IN_TABLE && ws_python_find_symbol(name, &symbol) &&
           symbol.releases[g_str_has_suffix(abi, "t")] >> minor & 1;
}

bool ws_python_exports(const char *abi, const char *name)
{
    if (!ws_text_matches("_*(Py|PY_|HPy|pypy_|Graal|graal_).*", name))
        return false;
    bool has_table = ws_text_matches("cp3\\d+[mt]?", abi) && is_in_table(abi, "Py_Initialize");
    return !has_table || !ws_text_matches("_?Py.*", name) || is_in_table(abi, name);
}
