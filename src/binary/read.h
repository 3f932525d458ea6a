/* From a file's bytes to its facts. Each format's reader is called from here. */
#pragma once

#include "binary/binary.h"

typedef struct {
    GHashTable *hot_symbols; /* a set of names to look up, or NULL */
    bool with_digests;       /* of sections and GPU targets */
    bool with_paths;         /* library_names and paths */
    bool with_cpu_features;
} WsBinaryQuery;

/* A static library is an `ar` archive of objects. No loader reads one, so only its bulk counts. */
typedef struct {
    const WsArch *arch;  /* of the first object that has debug sections */
    guint64 debug_bytes; /* in the objects for that machine */
} WsStaticLibrary;

#define WS_BINARY_MAGIC_BYTES 4 /* of ELF; PE's lies beyond a stub */
#define WS_LONGEST_LITERAL_BYTES 4096

/* From the first bytes of a file. */
WsOs ws_binary_identify(const void *bytes, gsize size);

/* Without a query, only the headers and the loader's tables are read, and gpu_targets is NULL. */
WsBinary *ws_binary_read(WsContent *content, const WsBinaryQuery *query, GError **error);

/* For a file with the code and data of `before`, which are not read again. */
WsBinary *ws_binary_read_changed(const WsBinary *before, WsContent *content, GError **error);

/* The same, but the GPU code is read again. */
WsBinary *ws_binary_read_repacked(const WsBinary *before, WsContent *content, GError **error);

/* The same for the output of strip. NULL if strip has spoilt the file. */
WsBinary *ws_binary_read_stripped(const WsBinary *before, WsContent *stripped);

/* static_library.c. What cannot be parsed counts for nothing. */
bool ws_static_library_has_magic(const void *bytes, gsize size);
bool ws_static_library_read(WsContent *content, WsStaticLibrary *library, GError **error);

/* literals.c: adds to library_names and paths the strings that end at or after `first_end` among
 * these bytes, which have a NUL after them. Repeats are left to the caller. */
void ws_binary_add_literals(WsBinary *binary, const char *bytes, gsize size, gsize first_end);
