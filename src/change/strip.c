#include "change/strip.h"

#include "base/tempfile.h"
#include "base/work.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

bool ws_strip_has_work(const WsRepairOptions *options, const WsBinary *binary)
{
    return !binary->is_debug_file &&
           (((options->strip || options->strip_debug) && binary->debug_bytes > 0) ||
            (options->strip && binary->has_symbol_table));
}

/* GNU strip knows only its own machine. */
static char *find_program(const WsRepairOptions *options, const WsArch *arch, GError **error)
{
    if (options->strip_program)
        return g_strdup(options->strip_program);
    struct utsname host;
    bool is_native = uname(&host) == 0 && g_str_equal(host.machine, arch->name);
    g_autofree char *cross = g_strconcat(ws_arch_cross_triplet(arch), "-strip", NULL);
    const char *names[] = {is_native ? "strip" : cross, "llvm-strip", "strip"};
    for (guint i = 0; i < G_N_ELEMENTS(names); i++) {
        char *path = g_find_program_in_path(names[i]);
        if (path)
            return path;
    }
    return ws_fail_null(
        error, WS_ERROR_USAGE,
        "neither %s nor llvm-strip is on the PATH; install one, or name another in --strip-program",
        names[0]);
}

/* A toolchain's `strip` may be a link to it. */
static bool is_llvm(const char *program)
{
    g_autofree char *path = g_find_program_in_path(program);
    g_autofree char *real = path ? realpath(path, NULL) : NULL;
    return real && strstr(ws_path_base(real), "llvm");
}

/* The files have no names, so nothing from the wheel is on the command line or stays on disk. */
static bool run(const char *program, const char *mode, int input, int output, int messages,
                GError **error)
{
    /* llvm-strip would rename a new file onto a path, and GNU strip takes "-" for a name. */
    const char *destination = is_llvm(program) ? "-" : "/proc/self/fd/1";
    const char *arguments[] = {program, mode, "-o", destination, "/proc/self/fd/0", NULL};
    /* llvm-strip aborts on a full disk, and its backtrace would leave files there. */
    g_auto(GStrv) environment =
        g_environ_setenv(g_get_environ(), "LLVM_DISABLE_SYMBOLIZATION", "1", true);
    GPid child = 0;
    int status = 0;
    g_autoptr(GError) failure = NULL;
    if (!g_spawn_async_with_fds(NULL, (char **)arguments, environment,
                                WS_SPAWN_FLAGS | G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL, &child,
                                input, output, messages, &failure))
        return ws_fail(error, WS_ERROR_SYSTEM, "%s", failure->message);
    if (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) == child && status == 0)
        return true;
    char said[256] = "";
    bool has_said = pread(messages, said, sizeof said - 1, 0) > 0;
    return ws_fail(error, WS_ERROR_SYSTEM,
                   "%s failed (%s); it needs room in TMPDIR and must support this architecture; "
                   "name another program in --strip-program",
                   program,
                   has_said ? g_strstrip(g_strdelimit(said, "\n", ' ')) : "it gave no reason");
}

static WsContent *capture(const char *program, const char *mode, int input, const char *temp_dir,
                          GError **error)
{
    /* In memory, where a complaint of a full disk still fits. */
    int messages = memfd_create("messages", MFD_CLOEXEC);
    if (messages < 0)
        return ws_fail_errno_null(error, "cannot run %s", program);
    int output = ws_tempfile_open(temp_dir, error);
    WsContent *result = NULL;
    if (output >= 0 && run(program, mode, input, output, messages, error))
        result = ws_content_take_fd(output, (guint64)lseek(output, 0, SEEK_END));
    else if (output >= 0)
        close(output);
    close(messages);
    return result;
}

WsContent *ws_strip(const WsRepairOptions *options, const WsArch *arch, const WsContent *content,
                    const char *temp_dir, WsContent **debug_file, GError **error)
{
    g_autofree char *program = find_program(options, arch, error);
    int input = program ? ws_tempfile_open(temp_dir, error) : -1;
    if (input < 0)
        return NULL;
    bool is_ready = ws_content_write(content, input, temp_dir, error);
    if (is_ready && debug_file) {
        *debug_file = capture(program, "--only-keep-debug", input, temp_dir, error);
        is_ready = *debug_file != NULL;
    }
    const char *mode = options->strip ? "--strip-all" : "--strip-debug";
    WsContent *stripped = is_ready ? capture(program, mode, input, temp_dir, error) : NULL;
    close(input);
    return stripped;
}
