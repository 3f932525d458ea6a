#include "base/tempfile.h"

#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

struct WsSpool {
    pthread_mutex_t lock;
    char *directory;
    int fd;
    WsContent *file; /* owns fd; NULL until something is stored */
    guint64 end;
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

bool ws_tempfile_write(int fd, guint64 offset, const void *bytes, gsize size, const char *directory,
                       GError **error)
{
    return ws_write_at(fd, offset, bytes, size) ||
           ws_fail_errno(error, "cannot write a temporary file in %s (TMPDIR)", directory);
}

WsSpool *ws_spool_new(const char *directory)
{
    WsSpool *spool = g_new0(WsSpool, 1);
    pthread_mutex_init(&spool->lock, NULL);
    spool->directory = g_strdup(directory);
    return spool;
}

void ws_spool_free(WsSpool *spool)
{
    if (!spool)
        return;
    pthread_mutex_destroy(&spool->lock);
    g_free(spool->directory);
    ws_content_unref(spool->file);
    g_free(spool);
}

static WsContent *append(WsSpool *spool, const void *bytes, gsize size, GError **error)
{
    if (!spool->file) {
        spool->fd = ws_tempfile_open(spool->directory, error);
        if (spool->fd < 0)
            return NULL;
        spool->file = ws_content_take_fd(spool->fd, G_MAXINT64);
    }
    if (!ws_tempfile_write(spool->fd, spool->end, bytes, size, spool->directory, error))
        return NULL;
    spool->end += size;
    return ws_content_slice(spool->file, spool->end - size, size);
}

WsContent *ws_spool_store(WsSpool *spool, const void *bytes, gsize size, GError **error)
{
    pthread_mutex_lock(&spool->lock);
    WsContent *stored = append(spool, bytes, size, error);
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
