/* What the walk knows of functions that are not in the wheel. */
#pragma once

#include "base/base.h"

typedef enum {
    WS_IMPORT_PLAIN,          /* it returns something unknown */
    WS_IMPORT_FAILS,          /* it throws or aborts */
    WS_IMPORT_EXITS,          /* it ends the process in good order */
    WS_IMPORT_ASKS,           /* it tells what the processor can do */
    WS_IMPORT_READS_AUXV,     /* so does this, for some keys */
    WS_IMPORT_OPENS,          /* and this, for some files */
    WS_IMPORT_CALLS_BACK,     /* it calls its second argument */
    WS_IMPORT_DEFINES_MODULE, /* Python goes on to call the slots of its argument */
    WS_IMPORT_EMPTY_STRING,   /* of the old std::string; a string that was made is another */
    WS_IMPORT_RAISES,         /* a Python exception */
    WS_IMPORT_FINDS_NOTHING,  /* it returns NULL if all goes well */
    WS_IMPORT_SUCCEEDS,       /* it returns 0 or an object if all goes well */
    WS_IMPORT_COUNT,
} WsImportRole;

WsImportRole ws_import_role(const char *name);
