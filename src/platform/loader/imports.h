/* A file in a package is loaded after the package's __init__.py has run, and so after the extension
 * modules that this imports. */
#pragma once

#include "platform/loader/map.h"

typedef struct WsImports WsImports;

/* `maps` are of the wheel's files. Those that lack no library must outlive the result. */
WsImports *ws_imports_new(const WsWheel *wheel, const GPtrArray *maps);
void ws_imports_free(WsImports *imports);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WsImports, ws_imports_free)

/* Does the __init__.py of this package import a module or package of that name? */
bool ws_imports_include(WsImports *imports, const char *package, const char *name);

/* Lends the WsLinkMap of each module that loads, and is imported before this file is. */
GPtrArray *ws_imports_before(WsImports *imports, const WsObject *object);
