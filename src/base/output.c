#include "base/output.h"

#include "base/janitor.h"
#include "base/list.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

struct WsOutput {
    char *path;
    char *folder;
    char *hidden_path;          /* the file's name while it has a temporary one */
    WsJanitor janitor;          /* for that name */
    GPtrArray *created_folders; /* outermost first */
    int fd;
    bool is_nameless;
};

/* A folder that cannot be read cannot be synced, which must not turn out after publishing. */
static bool create_folder(const char *folder, GPtrArray *created)
{
    if (g_file_test(folder, G_FILE_TEST_EXISTS))
        return access(folder, R_OK) == 0;
    g_autofree char *parent = g_path_get_dirname(folder);
    if (!g_str_equal(parent, folder) && !create_folder(parent, created))
        return false;
    if (mkdir(folder, 0777) != 0)
        return errno == EEXIST;
    g_ptr_array_add(created, g_strdup(folder));
    return true;
}

static const char *hidden_path(WsOutput *output)
{
    if (!output->hidden_path) {
        g_autofree char *unique = g_uuid_string_random();
        output->hidden_path = g_strdup_printf("%s/.wheelseal-%s.tmp", output->folder, unique);
        output->janitor = ws_janitor_start(output->hidden_path);
    }
    return output->hidden_path;
}

static bool create_file(WsOutput *output)
{
    if (!create_folder(output->folder, output->created_folders))
        return false;
    /* A nameless file is linked through /proc, which a bare chroot lacks. */
    if (g_file_test("/proc/self/fd", G_FILE_TEST_IS_DIR))
        output->fd = open(output->folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
    output->is_nameless = output->fd >= 0;
    if (!output->is_nameless)
        output->fd = open(hidden_path(output), O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, 0666);
    return output->fd >= 0;
}

WsOutput *ws_output_new(const char *path, GError **error)
{
    g_autoptr(WsOutput) output = g_new0(WsOutput, 1);
    output->path = g_strdup(path);
    output->folder = g_path_get_dirname(path);
    output->created_folders = ws_strings_new();
    output->fd = -1;
    /* Twice: another run that fails at this moment may take the folder that it created away. */
    for (int attempt = 0; attempt < 2; attempt++)
        if (create_file(output))
            return g_steal_pointer(&output);
    ws_set_errno_error(error, "cannot write to the folder %s", output->folder);
    return NULL;
}

void ws_output_free(WsOutput *output)
{
    if (!output)
        return;
    if (output->fd >= 0)
        close(output->fd);
    if (output->hidden_path)
        unlink(output->hidden_path);
    ws_janitor_dismiss(output->janitor);
    for (guint i = output->created_folders->len; i-- > 0;)
        rmdir(output->created_folders->pdata[i]); /* fails, rightly, unless it is empty */
    g_ptr_array_unref(output->created_folders);
    g_free(output->hidden_path);
    g_free(output->folder);
    g_free(output->path);
    g_free(output);
}

int ws_output_fd(const WsOutput *output)
{
    return output->fd;
}

const char *ws_output_path(const WsOutput *output)
{
    return output->path;
}

WsContent *ws_output_content(const WsOutput *output, GError **error)
{
    struct stat status;
    int fd = fstat(output->fd, &status) == 0 ? fcntl(output->fd, F_DUPFD_CLOEXEC, 0) : -1;
    if (fd >= 0)
        return ws_content_take_fd(fd, (guint64)status.st_size);
    ws_set_errno_error(error, "cannot read %s back", output->path);
    return NULL;
}

static bool give_name(WsOutput *output)
{
    if (output->is_nameless) {
        g_autofree char *self = g_strdup_printf("/proc/self/fd/%d", output->fd);
        if (linkat(AT_FDCWD, self, AT_FDCWD, output->path, AT_SYMLINK_FOLLOW) == 0)
            return true;
        if (errno != EEXIST && errno != ENOENT)
            return false;
        /* Only rename() replaces a file atomically, and it needs a name to start from. */
        if (!create_folder(output->folder, output->created_folders) ||
            linkat(AT_FDCWD, self, AT_FDCWD, hidden_path(output), AT_SYMLINK_FOLLOW) != 0)
            return false;
    }
    if (rename(output->hidden_path, output->path) != 0)
        return false;
    g_clear_pointer(&output->hidden_path, g_free);
    return true;
}

/* The janitor acts only after this process has gone, and not at all if a container goes with it. */
static bool give_name_undisturbed(WsOutput *output)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    bool named = give_name(output);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return named;
}

static bool sync_folder(const char *folder)
{
    int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return false;
    /* EINVAL: this file system has no such thing as syncing a folder. */
    bool synced = fsync(fd) == 0 || errno == EINVAL;
    close(fd);
    return synced;
}

/* Each read makes sure that the file is still the same. */
static bool require_unchanged(const WsContent *original, GError **error)
{
    char first = 0;
    return !original || ws_content_read(original, 0, &first, 1, error);
}

bool ws_output_remove_original(const WsOutput *output, const WsContent *original, const char *path,
                               GError **error)
{
    return require_unchanged(original, error) &&
           ((unlink(path) == 0 && sync_folder(output->folder)) ||
            ws_fail_errno(error, "%s was written, but this could not be removed", output->path));
}

bool ws_output_publish(WsOutput *output, const WsContent *original, GError **error)
{
    if (fsync(output->fd) != 0)
        return ws_fail_errno(error, "cannot write %s", output->path);
    if (!require_unchanged(original, error))
        return false;
    if (!give_name_undisturbed(output) || !sync_folder(output->folder))
        return ws_fail_errno(error, "cannot write %s", output->path);
    WS_EACH (const char, created, output->created_folders) {
        g_autofree char *parent = g_path_get_dirname(created);
        if (!sync_folder(parent))
            return ws_fail_errno(error, "cannot sync the folder %s", parent);
    }
    return true;
}
