#include "base/content.h"

#include "base/cursor.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

typedef struct {
    guint64 start; /* in the chain */
    WsContent *source;
    guint64 offset;
    guint64 length;
} Link;

typedef struct {
    dev_t device;
    ino_t inode;
    struct timespec changed; /* not the time of modification, which a writer can set back */
} FileIdentity;

struct WsContent {
    enum {
        IN_MEMORY,
        AT_PATH,
        IN_TEMPORARY_FILE,
        CHAINED,
        PATCHED
    } kind;
    guint64 size;
    union {
        guint8 *bytes;
        struct {
            char *path;
            FileIdentity identity;
        };
        int fd;
        GArray *links;
        struct {
            WsContent *base;
            GArray *patches;
        };
    };
};

static WsContent *content_new(WsContent value)
{
    return g_atomic_rc_box_dup(sizeof value, &value);
}

WsContent *ws_content_take(void *bytes, gsize size)
{
    return content_new((WsContent){.kind = IN_MEMORY, .size = size, .bytes = bytes});
}

WsContent *ws_content_take_string(GString *text)
{
    gsize size = text->len;
    return ws_content_take(g_string_free(text, false), size);
}

WsContent *ws_content_from_stat(const char *path, const struct stat *status)
{
    return content_new((WsContent){.kind = AT_PATH,
                                   .size = (guint64)status->st_size,
                                   .path = g_strdup(path),
                                   .identity = {status->st_dev, status->st_ino, status->st_ctim}});
}

WsContent *ws_content_open(const char *path, GError **error)
{
    struct stat status;
    if (stat(path, &status) != 0 || access(path, R_OK) != 0)
        return ws_fail_errno_null(error, "cannot open it");
    if (!S_ISREG(status.st_mode))
        return ws_fail_null(error, WS_ERROR_USAGE, "it is %s; name a file",
                            S_ISDIR(status.st_mode) ? "a folder" : "not a regular file");
    return ws_content_from_stat(path, &status);
}

WsContent *ws_content_take_fd(int fd, guint64 size)
{
    return content_new((WsContent){.kind = IN_TEMPORARY_FILE, .size = size, .fd = fd});
}

static void clear_link(void *link)
{
    ws_content_unref(((Link *)link)->source);
}

WsContent *ws_content_new_chain(void)
{
    return content_new(
        (WsContent){.kind = CHAINED, .links = ws_array_new(sizeof(Link), clear_link)});
}

void ws_content_append(WsContent *chain, WsContent *source, guint64 offset, guint64 length)
{
    g_assert(chain->kind == CHAINED);
    Link link = {chain->size, ws_content_ref(source), offset, length};
    g_array_append_val(chain->links, link);
    chain->size += length;
}

WsContent *ws_content_slice(WsContent *source, guint64 offset, guint64 length)
{
    WsContent *slice = ws_content_new_chain();
    ws_content_append(slice, source, offset, length);
    return slice;
}

WsContent *ws_content_patch(WsContent *base, GArray *patches, guint64 size)
{
    return content_new((WsContent){.kind = PATCHED,
                                   .size = size,
                                   .base = ws_content_ref(base),
                                   .patches = g_array_ref(patches)});
}

static void clear_patch(void *patch)
{
    g_bytes_unref(((WsPatch *)patch)->bytes);
}

GArray *ws_patches_new(void)
{
    return ws_array_new(sizeof(WsPatch), clear_patch);
}

void ws_patches_add(GArray *patches, guint64 offset, const void *bytes, gsize size)
{
    WsPatch patch = {offset, g_bytes_new(bytes, size)};
    g_array_append_val(patches, patch);
}

WsContent *ws_content_ref(WsContent *content)
{
    return content ? g_atomic_rc_box_acquire(content) : NULL;
}

static void clear_content(void *pointer)
{
    WsContent *content = pointer;
    switch (content->kind) {
    case IN_MEMORY:
        g_free(content->bytes);
        break;
    case AT_PATH:
        g_free(content->path);
        break;
    case IN_TEMPORARY_FILE:
        close(content->fd);
        break;
    case CHAINED:
        g_array_unref(content->links);
        break;
    case PATCHED:
        ws_content_unref(content->base);
        g_array_unref(content->patches);
        break;
    }
}

void ws_content_unref(WsContent *content)
{
    if (content)
        g_atomic_rc_box_release_full(content, clear_content);
}

guint64 ws_content_size(const WsContent *content)
{
    return content->size;
}

const char *ws_content_path(const WsContent *content)
{
    g_assert(content->kind == AT_PATH);
    return content->path;
}

bool ws_content_get_patches(const WsContent *content, WsContent **base, const GArray **patches)
{
    if (content->kind != PATCHED)
        return false;
    *base = content->base;
    *patches = content->patches;
    return true;
}

/* Sets errno on failure. */
static bool read_fully(int fd, guint64 offset, guint8 *buffer, gsize length)
{
    for (gsize done = 0; done < length;) {
        ssize_t count = pread(fd, buffer + done, length - done, (off_t)(offset + done));
        if (count == 0)
            errno = EIO;
        if (count <= 0 && errno != EINTR)
            return false;
        done += (gsize)MAX(count, 0);
    }
    return true;
}

static bool is_unchanged(const WsContent *content, int fd)
{
    const FileIdentity *known = &content->identity;
    struct stat now;
    return fstat(fd, &now) == 0 && now.st_dev == known->device && now.st_ino == known->inode &&
           (guint64)now.st_size == content->size && now.st_ctim.tv_sec == known->changed.tv_sec &&
           now.st_ctim.tv_nsec == known->changed.tv_nsec;
}

static bool read_path(const WsContent *content, guint64 offset, guint8 *buffer, gsize length,
                      GError **error)
{
    /* O_NONBLOCK, in case a FIFO has taken the file's place. */
    int fd = open(content->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return ws_fail_errno(error, "cannot open %s", content->path);
    int cause = read_fully(fd, offset, buffer, length) ? 0 : errno;
    bool unchanged = is_unchanged(content, fd);
    close(fd);
    if (!unchanged)
        return ws_fail(error, WS_ERROR_SYSTEM,
                       "%s changed while it was being read; run again once it is complete",
                       content->path);
    errno = cause;
    return cause == 0 || ws_fail_errno(error, "cannot read %s", content->path);
}

static bool read_chain(const WsContent *content, guint64 offset, guint8 *buffer, gsize length,
                       GError **error)
{
    /* An archive is a chain of two links for each member. */
    const Link *links = (const Link *)content->links->data;
    guint first = 0;
    for (guint stride = content->links->len; stride > 0; stride /= 2)
        while (first + stride < content->links->len && links[first + stride].start <= offset)
            first += stride;
    for (guint i = first; i < content->links->len && links[i].start < offset + length; i++) {
        const Link *link = &links[i];
        guint64 from = MAX(offset, link->start);
        guint64 to = MIN(offset + length, link->start + link->length);
        if (from < to && !ws_content_read(link->source, link->offset + (from - link->start),
                                          buffer + (from - offset), to - from, error))
            return false;
    }
    return true;
}

static bool read_patched(const WsContent *content, guint64 offset, guint8 *buffer, gsize length,
                         GError **error)
{
    gsize from_base = offset < content->base->size ? MIN(length, content->base->size - offset) : 0;
    if (from_base && !ws_content_read(content->base, offset, buffer, from_base, error))
        return false;
    memset(buffer + from_base, 0, length - from_base);
    WS_EACH_IN_ARRAY (const WsPatch, patch, content->patches) {
        gsize size = 0;
        const guint8 *bytes = g_bytes_get_data(patch->bytes, &size);
        guint64 from = MAX(offset, patch->offset);
        guint64 to = MIN(offset + length, patch->offset + size);
        if (from < to)
            memcpy(buffer + (from - offset), bytes + (from - patch->offset), to - from);
    }
    return true;
}

static bool check_range(const WsContent *content, guint64 offset, guint64 length, GError **error)
{
    return ws_range_fits(offset, length, content->size) ||
           ws_fail(error, WS_ERROR_CORRUPT,
                   "it ends after %" G_GUINT64_FORMAT " bytes, but refers to %" G_GUINT64_FORMAT
                   " bytes at offset %" G_GUINT64_FORMAT,
                   content->size, length, offset);
}

bool ws_content_read(const WsContent *content, guint64 offset, void *buffer, gsize length,
                     GError **error)
{
    if (!check_range(content, offset, length, error))
        return false;
    if (length == 0)
        return true;
    switch (content->kind) {
    case IN_MEMORY:
        memcpy(buffer, content->bytes + offset, length);
        return true;
    case AT_PATH:
        return read_path(content, offset, buffer, length, error);
    case IN_TEMPORARY_FILE:
        return read_fully(content->fd, offset, buffer, length) ||
               ws_fail_errno(error, "cannot read a temporary file");
    case CHAINED:
        return read_chain(content, offset, buffer, length, error);
    case PATCHED:
        return read_patched(content, offset, buffer, length, error);
    }
    g_assert_not_reached();
}

void *ws_content_dup(const WsContent *content, guint64 offset, guint64 length, GError **error)
{
    if (!check_range(content, offset, length, error))
        return NULL;
    g_autofree guint8 *copy = g_malloc(length + 1);
    copy[length] = '\0';
    return ws_content_read(content, offset, copy, length, error) ? g_steal_pointer(&copy) : NULL;
}

bool ws_write_at(int fd, guint64 offset, const void *bytes, gsize size)
{
    for (gsize done = 0; done < size;) {
        ssize_t count = TEMP_FAILURE_RETRY(
            pwrite(fd, (const char *)bytes + done, size - done, (off_t)(offset + done)));
        if (count < 0)
            return false;
        done += (gsize)count;
    }
    return true;
}

bool ws_content_write(const WsContent *content, int fd, const char *name, GError **error)
{
    enum {
        PIECE_BYTES = 1 << 20
    };
    g_autofree void *piece = g_malloc(PIECE_BYTES);
    for (guint64 done = 0; done < ws_content_size(content); done += PIECE_BYTES) {
        gsize length = MIN(ws_content_size(content) - done, PIECE_BYTES);
        if (!ws_content_read(content, done, piece, length, error))
            return false;
        if (!ws_write_at(fd, done, piece, length))
            return ws_fail_errno(error, "cannot write to %s", name);
    }
    return true;
}
