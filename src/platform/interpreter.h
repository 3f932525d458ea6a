/* What each Python takes: its tags, the names of its extension modules, and CPython's symbols. */
#pragma once

#include "binary/binary.h"
#include "platform/tag.h"

#define WS_PYTHON_NEVER 99

typedef struct {
    const char *python; /* a tag, such as "cp313" */
    const char *abi;    /* likewise: "cp313t" */
    WsPlatform platform;
} WsInterpreter;

/* Minor versions of Python 3, or WS_PYTHON_NEVER. */
typedef struct {
    guint stable_since;
    guint exported_since; /* by that release and by every later one */
    guint releases[2];    /* a bit for each that exports it; the second is for the free-threaded */
} WsPythonSymbol;

/* Does any installer accept these two tags together? Those of unknown Pythons pass. */
bool ws_interpreter_exists(const char *python, const char *abi);

/* Would each Python that accepts the tags import `module` from a file with this suffix? */
bool ws_interpreter_imports(const WsInterpreter *interpreter, const char *suffix,
                            const WsBinary *module);

/* Lends the file name from its first dot on, which may be "". */
const char *ws_module_suffix(const char *path);

/* Is it one that only a Python's build gives, unlike ".so"? */
bool ws_suffix_is_tagged(const char *suffix);

/* Might a Python on this system try it? */
bool ws_suffix_is_for(const char *suffix, WsOs os);

/* False if no release of CPython has had it. `symbol` is filled in either way. */
bool ws_python_find_symbol(const char *name, WsPythonSymbol *symbol);

/* Might each Python with this ABI tag export it? The table says for CPython, and else the prefix.
 */
bool ws_python_exports(const char *abi, const char *name);
