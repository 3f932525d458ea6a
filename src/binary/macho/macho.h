/* Reads Mach-O, the format of macOS. The layouts are those of Apple's <mach-o/loader.h>. */
#pragma once

#include "binary/parser.h"

bool ws_macho_has_magic(const void *bytes, gsize size);

/* The parts (WsExtent) of a fat file, or the whole of a thin one. */
GArray *ws_macho_find_slices(const WsContent *content, GError **error);

/* Of one slice, from whose start the offsets of its sections count. */
WsBinary *ws_macho_describe(const WsContent *slice, GError **error);

/* trie.c: adds the exports that this table lists. */
void ws_macho_read_trie(WsParser *parser, WsExtent trie);

/* signature.c: why the kernel would not run the code before this signature, or NULL. */
const char *ws_macho_find_signature_fault(WsParser *parser, WsExtent signature);

/* A C name has an underscore before it. */
static inline const char *ws_macho_plain_name(const char *name)
{
    return name + (*name == '_');
}
