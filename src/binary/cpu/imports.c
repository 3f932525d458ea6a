#include "binary/cpu/imports.h"

/* The first that matches decides. A probe that expects SIGILL starts with sigsetjmp(). */
static const char *const patterns[WS_IMPORT_COUNT] = {
    [WS_IMPORT_FAILS] =
        ("abort|__assert(_fail|_perror_fail)?|__(stack_)?chk_fail|_?_?(sig)?longjmp\\w*"
         "|_Unwind_Resume|__cxa_(throw\\w*|rethrow|bad_\\w+|call_\\w+|pure_virtual)"
         "|_ZSt9terminatev|_ZSt\\d+__(throw_|glibcxx_assert_fail)\\w+"
         "|_ZSt17rethrow_exception\\w+|_?Py_FatalError\\w*"),
    [WS_IMPORT_EXITS] = "_?exit|_Exit|quick_exit|v?errx?|pthread_exit",
    [WS_IMPORT_ASKS] = ("__x86_get_cpu_feature\\w+|__cpu_(model|features2|indicator_init)"
                        "|(__)?sigsetjmp|_?setjmp|cpuinfo_\\w+"),
    [WS_IMPORT_READS_AUXV] = "(__)?getauxval",
    [WS_IMPORT_OPENS] = "f?open(64)?",
    [WS_IMPORT_CALLS_BACK] = "pthread_once|call_once",
    [WS_IMPORT_DEFINES_MODULE] = "PyModuleDef_Init",
    [WS_IMPORT_EMPTY_STRING] = "_ZNSs4_Rep20_S_empty_rep_storageE",
    [WS_IMPORT_RAISES] = "PyErr_(Format|NoMemory|SetString)",
    [WS_IMPORT_FINDS_NOTHING] = "PyErr_Occurred",
    [WS_IMPORT_SUCCEEDS] = "(?!\\w+_Get(Item|Object|Module$))_?Py\\w+",
};

WsImportRole ws_import_role(const char *name)
{
    for (WsImportRole role = WS_IMPORT_PLAIN + 1; role < WS_IMPORT_COUNT; role++)
        if (ws_text_matches(patterns[role], name))
            return role;
    return WS_IMPORT_PLAIN;
}
