/* Immutable bytes that can be read at any offset, wherever they are kept. An edit is a new content
 * that refers to the old one, so a gigabyte library is edited without being copied.
 *
 * Contents are reference counted, and any number of threads may read one. */
#pragma once

#include "base/base.h"

#include <sys/stat.h>

typedef struct WsContent WsContent;

typedef struct {
    guint64 offset;
    GBytes *bytes;
} WsPatch;

/* Takes `bytes`, which came from g_malloc(). */
WsContent *ws_content_take(void *bytes, gsize size);
WsContent *ws_content_take_string(GString *text);

/* A regular file. No descriptor is held, so there can be any number of these. Each read fails if
 * the path no longer leads to the same, unmodified file. */
WsContent *ws_content_open(const char *path, GError **error);
WsContent *ws_content_from_stat(const char *path, const struct stat *status);
const char *ws_content_path(const WsContent *content);

/* Takes `fd`, a temporary file that nobody else knows. */
WsContent *ws_content_take_fd(int fd, guint64 size);

/* An empty content that ws_content_append() extends, until it is first read. */
WsContent *ws_content_new_chain(void);
void ws_content_append(WsContent *chain, WsContent *source, guint64 offset, guint64 length);
WsContent *ws_content_slice(WsContent *source, guint64 offset, guint64 length);

/* `base`, cut or padded with zeros to `size`, under `patches` (WsPatch; a later one wins). */
WsContent *ws_content_patch(WsContent *base, GArray *patches, guint64 size);

GArray *ws_patches_new(void);
void ws_patches_add(GArray *patches, guint64 offset, const void *bytes, gsize size);

WsContent *ws_content_ref(WsContent *content);
void ws_content_unref(WsContent *content);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WsContent, ws_content_unref)

guint64 ws_content_size(const WsContent *content);

/* If `content` is a patched one, lends its base and patches. */
bool ws_content_get_patches(const WsContent *content, WsContent **base, const GArray **patches);

/* Reading past the end is WS_ERROR_CORRUPT: it means that an offset in a file was wrong. */
bool ws_content_read(const WsContent *content, guint64 offset, void *buffer, gsize length,
                     GError **error);

/* Goes on after a short write. On failure, errno says why. */
bool ws_write_at(int fd, guint64 offset, const void *bytes, gsize size);

/* Writes all of it to an empty file. `name` is only for the message. */
bool ws_content_write(const WsContent *content, int fd, const char *name, GError **error);

/* Reads into a new buffer, with a NUL after its last byte. */
void *ws_content_dup(const WsContent *content, guint64 offset, guint64 length, GError **error);
