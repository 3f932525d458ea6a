#include "base/tempfile.h"

#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

struct WsSpool {
    pthread_mutex_t lock;
    WsScratch file; /* has no content until something is stored */
};

int ws_tempfile_open(const char *directory, GError **error)
{
    int fd = open(directory, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
    if (fd >= 0)
        return fd;
    g_autofree char *path = g_build_filename(directory, ".wheelseal-XXXXXX", NULL);
    fd = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
    if (fd >= 0)
        unlink(path);
    else
        ws_set_errno_error(error, "cannot create a temporary file in %s (TMPDIR)", directory);
    return fd;
}

WsScratch ws_scratch_new(guint64 size, const char *directory, GError **error)
{
    WsScratch scratch = {.directory = directory};
    if (size <= WS_LARGEST_CONTENT_IN_MEMORY) {
        scratch.bytes = g_malloc(size + 1);
        scratch.content = ws_content_take(scratch.bytes, size);
    } else {
        scratch.fd = ws_tempfile_open(directory, error);
        scratch.content = scratch.fd < 0 ? NULL : ws_content_take_fd(scratch.fd, size);
    }
    return scratch;
}

bool ws_scratch_append(WsScratch *scratch, const void *bytes, gsize size, GError **error)
{
    if (scratch->bytes)
        memcpy(scratch->bytes + scratch->filled, bytes, size);
    else if (!ws_write_at(scratch->fd, scratch->filled, bytes, size))
        return ws_fail_errno(error, "cannot write a temporary file in %s (TMPDIR)",
                             scratch->directory);
    scratch->filled += size;
    return true;
}

WsSpool *ws_spool_new(const char *directory)
{
    return g_memdup2(&(WsSpool){PTHREAD_MUTEX_INITIALIZER, {.directory = directory}},
                     sizeof(WsSpool));
}

void ws_spool_free(WsSpool *spool)
{
    if (spool)
        ws_content_unref(spool->file.content);
    g_free(spool);
}

WsContent *ws_spool_store(WsSpool *spool, const void *bytes, gsize size, GError **error)
{
    WsScratch *file = &spool->file;
    WsContent *stored = NULL;
    pthread_mutex_lock(&spool->lock);
    if (!file->content)
        *file = ws_scratch_new(G_MAXINT64, file->directory, error);
    if (file->content && ws_scratch_append(file, bytes, size, error))
        stored = ws_content_slice(file->content, file->filled - size, size);
    pthread_mutex_unlock(&spool->lock);
    return stored;
}

WsContent *ws_spool_keep(WsSpool *spool, WsContent *content, GError **error)
{
    guint64 size = ws_content_size(content);
    if (size > WS_LARGEST_CONTENT_IN_MEMORY)
        return ws_content_ref(content);
    g_autofree void *bytes = ws_content_dup(content, 0, size, error);
    return bytes ? ws_spool_store(spool, bytes, size, error) : NULL;
}
