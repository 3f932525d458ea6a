/* Files without a name, which vanish however the process ends. */
#pragma once

#include "base/content.h"

/* Returns a descriptor for reading and writing, or -1. */
int ws_tempfile_open(const char *directory, GError **error);

/* A content that is being filled: in memory if it is small, and else in such a file. */
typedef struct {
    WsContent *content; /* for the caller to release; NULL after a failure */
    const char *directory;
    guint8 *bytes;
    int fd;
    guint64 filled;
} WsScratch;

WsScratch ws_scratch_new(guint64 size, const char *directory, GError **error);
bool ws_scratch_append(WsScratch *scratch, const void *bytes, gsize size, GError **error);

/* Somewhere to put any number of byte strings without holding them in memory. Thread-safe. */
typedef struct WsSpool WsSpool;

/* Borrows `directory`. */
WsSpool *ws_spool_new(const char *directory);
void ws_spool_free(WsSpool *spool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WsSpool, ws_spool_free)

/* The result may outlive the spool. */
WsContent *ws_spool_store(WsSpool *spool, const void *bytes, gsize size, GError **error);

/* A content that is any larger is never held in memory. */
#define WS_LARGEST_CONTENT_IN_MEMORY (8U << 20)

/* The same bytes, in a form that takes no memory to keep. */
WsContent *ws_spool_keep(WsSpool *spool, WsContent *content, GError **error);
