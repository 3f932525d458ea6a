/* What it takes to follow a file's machine code, in no format's terms. Addresses are the file's
 * own. */
#pragma once

#include "binary/binary.h"

/* A word that the loader fills in. Both are 0 for any other. */
typedef struct {
    guint32 symbol; /* an index; 0 if `value` is an address in this file */
    guint32 value;  /* WS_CODE_UNKNOWN if it cannot be told */
} WsCodePointer;

#define WS_CODE_UNKNOWN G_MAXUINT32

typedef struct {
    guint64 address, size;
    guint64 offset, stored; /* in the file; the rest is zeros */
    bool is_writable, is_executable;
    WsCodePointer *pointers; /* for each of its first words; see ws_code_pointer() */
    guint64 word_count;
} WsCodeSegment;

typedef struct {
    const char *name;
    guint64 address;
    bool is_defined;
    bool is_exported;
    bool
        is_chosen; /* the address is that of a resolver, which picks a function for the processor */
} WsCodeSymbol;

typedef struct {
    WsContent *content;
    GArray *segments;  /* WsCodeSegment */
    GArray *texts;     /* WsExtent, in addresses: the parts of those that hold only code */
    GArray *symbols;   /* WsCodeSymbol */
    GArray *functions; /* guint32: where those start that the unwinder knows of, rising */

    GArray *resolvers;         /* guint64 */
    GArray *constructor_slots; /* guint64: where the pointers to its constructors lie, in order */
    guint64 initializer;       /* runs before those; 0 if there is none */
    guint64 entry;             /* of a program */

    char *strings; /* what the names point into */
} WsCode;

/* NULL if the segment has no room for a pointer at this address. */
static inline WsCodePointer *ws_code_pointer(const WsCodeSegment *segment, guint64 address)
{
    guint64 index = address / 8 - segment->address / 8;
    return address % 8 == 0 && index < segment->word_count ? &segment->pointers[index] : NULL;
}

WsCode *ws_code_read(WsContent *content, GError **error);
void ws_code_free(WsCode *code);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WsCode, ws_code_free)

/* `names` has the addresses of functions as its keys. This gives a string to each that has one. */
bool ws_code_name_functions(const WsCode *code, GHashTable *names, GError **error);
