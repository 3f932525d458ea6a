/* The memory of a process into which a wheel's files are loaded, as far as it can be known without
 * running them. The high bits of an address tell its file. */
#pragma once

#include "binary/cpu/code.h"
#include "binary/cpu/imports.h"
#include "binary/cpu/value.h"

#define WS_FILE_SHIFT 40

typedef struct {
    const char *name;
    WsCode *code;
    guint64 base;
    GPtrArray *scope; /* WsMapped: where its symbols are looked up; set by the caller, and owned */

    /* private */
    GHashTable *exports;
    guint64 *bound; /* for each symbol; 0 until it is needed */
} WsMapped;

typedef struct {
    guint64 steps;   /* of work, by all who use it */
    GError *failure; /* from the first read that failed; reads give zeros after that */

    /* private */
    GPtrArray *files;
    GHashTable *changes;
    struct WsPage *pages;
} WsMemory;

WsMemory *ws_memory_new(void);
void ws_memory_free(WsMemory *memory);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WsMemory, ws_memory_free)

/* Takes `code`, and borrows `name`. */
WsMapped *ws_memory_map(WsMemory *memory, const char *name, WsCode *code);

/* NULL for an address that is in no file. */
WsMapped *ws_memory_file(const WsMemory *memory, guint64 address);

static inline guint64 ws_address_in_file(guint64 address)
{
    return address & (WS_BIT(WS_FILE_SHIFT) - 1);
}

/* Some pointers lie in a file as they are, with no relocation that is read here. So a number that
 * code of `file` uses as an address, and that has no file's bits, is in that file. */
static inline guint64 ws_address_from(const WsMapped *file, guint64 number)
{
    return number >= 512 && number == ws_address_in_file(number) ? file->base | number : number;
}

/* Is this the address of something outside the wheel? */
bool ws_address_is_import(guint64 address, WsImportRole *role);

/* 0 if the file does not export it. */
guint64 ws_memory_find_export(WsMapped *file, const char *name);

bool ws_memory_is_code(const WsMemory *memory, guint64 address);
bool ws_memory_starts_function(const WsMemory *memory, guint64 address);

/* Where the code at `address` ends: at the next function, or with its segment. 0 if it is no code.
 */
guint64 ws_memory_code_end(const WsMemory *memory, guint64 address);

/* Lends WS_LONGEST_INSTRUCTION_BYTES of the file, until the next call. Zeros if there are none. */
const guint8 *ws_memory_peek(WsMemory *memory, guint64 address);

WsValue ws_memory_load(WsMemory *memory, guint64 address, guint size);

/* The value is not kept: only that it has changed, and whether to an answer. */
void ws_memory_store(WsMemory *memory, guint64 address, guint size, WsValue value);
