#include "base/output.h"

#include "base/tempfile.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

struct WsOutput {
    char *path;
    char *folder;
    char *hidden_path;          /* the file's name while it has a temporary one */
    GPtrArray *created_folders; /* outermost first */
    int fd;
    int lock_fd; /* of the original */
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

static WsOutput *output_new(char *path, int fd)
{
    WsOutput output = {path, g_path_get_dirname(path), NULL, ws_strings_new(), fd, -1};
    return g_memdup2(&output, sizeof output);
}

WsOutput *ws_output_new_scratch(const char *temp_dir, GError **error)
{
    int fd = ws_tempfile_open(temp_dir, error);
    return fd < 0 ? NULL : output_new(g_strdup_printf("a temporary file in %s", temp_dir), fd);
}

WsOutput *ws_output_new(const char *path, GError **error)
{
    g_autoptr(WsOutput) output = output_new(g_strdup(path), -1);
    /* Twice: another run that fails at this moment may take the folder that it created away. */
    for (int attempt = 0; attempt < 2; attempt++)
        if (create_file(output))
            return g_steal_pointer(&output);
    return ws_fail_errno_null(error, "cannot write to the folder %s", output->folder);
}

void ws_output_free(WsOutput *output)
{
    if (!output)
        return;
    if (output->fd >= 0)
        close(output->fd);
    if (output->lock_fd >= 0)
        close(output->lock_fd);
    if (output->hidden_path)
        unlink(output->hidden_path);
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
    return ws_fail_errno_null(error, "cannot read %s back", output->path);
}

static bool give_name(WsOutput *output, bool may_replace)
{
    if (output->is_nameless) {
        g_autofree char *self = g_strdup_printf("/proc/self/fd/%d", output->fd);
        if (linkat(AT_FDCWD, self, AT_FDCWD, output->path, AT_SYMLINK_FOLLOW) == 0)
            return true;
        if (errno != ENOENT && !(errno == EEXIST && may_replace))
            return false;
        /* Only rename() replaces a file atomically, and it needs a name to start from. */
        if (!create_folder(output->folder, output->created_folders) ||
            linkat(AT_FDCWD, self, AT_FDCWD, hidden_path(output), AT_SYMLINK_FOLLOW) != 0)
            return false;
    }
    const char *hidden = output->hidden_path;
    /* EINVAL: the file system, such as NFS, has no RENAME_NOREPLACE. */
    if (renameat2(AT_FDCWD, hidden, AT_FDCWD, output->path, may_replace ? 0 : RENAME_NOREPLACE) &&
        (errno != EINVAL || link(hidden, output->path) != 0 || unlink(hidden) != 0))
        return false;
    g_clear_pointer(&output->hidden_path, g_free);
    return true;
}

/* So that Ctrl-C does not leave the hidden name behind. */
static bool give_name_undisturbed(WsOutput *output, bool may_replace)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    bool named = give_name(output, may_replace);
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

/* A rival run waits here, and then finds the original changed. NFS locks only a file that is open
 * for writing. Where there are no locks at all, the last check has to do. */
static void lock_original(WsOutput *output, const char *path)
{
    output->lock_fd = open(path, O_RDWR | O_CLOEXEC | O_NONBLOCK);
    if (output->lock_fd < 0)
        output->lock_fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (output->lock_fd >= 0)
        TEMP_FAILURE_RETRY(flock(output->lock_fd, LOCK_EX));
}

bool ws_output_publish(WsOutput *output, const WsContent *original, bool may_replace,
                       GError **error)
{
    if (fsync(output->fd) != 0)
        return ws_fail_errno(error, "cannot write %s", output->path);
    if (original)
        lock_original(output, ws_content_path(original));
    if (!require_unchanged(original, error))
        return false;
    if (!give_name_undisturbed(output, may_replace) || !sync_folder(output->folder))
        return ws_fail_errno(error, "cannot write %s", output->path);
    WS_EACH (const char, created, output->created_folders) {
        g_autofree char *parent = g_path_get_dirname(created);
        if (!sync_folder(parent))
            return ws_fail_errno(error, "cannot sync the folder %s", parent);
    }
    return true;
}
