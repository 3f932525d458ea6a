/* Everything that one reading of an ELF file yields. Reference counted. */
#pragma once

#include "binary/elf/functions.h"
#include "binary/gpu/code.h"
#include "binary/gpu/vendor.h"

typedef struct {
    GHashTable *hot_symbols; /* a set of names to look up, or NULL */
    bool with_digests;       /* of sections and GPU targets */
} WsBinaryQuery;

typedef struct {
    WsElf *elf;
    WsVendorSigns signs;
    GArray *gpu_targets;     /* WsGpuTarget */
    GArray *hot_functions;   /* WsElfFunction; NULL unless asked for */
    GArray *section_digests; /* WsSha256 for each of elf->sections; NULL unless asked for */
} WsBinary;

WsBinary *ws_binary_read(WsContent *content, const WsBinaryQuery *query, GError **error);

/* The same code after an edit of its names. Takes `elf`. */
WsBinary *ws_binary_edited(const WsBinary *binary, WsElf *elf);

WsBinary *ws_binary_ref(WsBinary *binary);
void ws_binary_unref(WsBinary *binary);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WsBinary, ws_binary_unref)

/* In bytes: about what it takes to keep it. */
guint64 ws_binary_weight(const WsBinary *binary);

/* Would Python import it, under this file name? */
bool ws_binary_is_extension(const WsBinary *binary, const char *path);
