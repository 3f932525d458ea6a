#include "base/janitor.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* It is the fork of a program with threads, so it makes only system calls. Any signal wakes it, and
 * none ends it. */
static G_NORETURN void keep_watch(pid_t parent, const char *path, const sigset_t *blocked)
{
    /* The program's other files are not ours to hold. Whoever reads its output waits for us too. */
    close_range(STDERR_FILENO + 1, ~0U, 0);
    prctl(PR_SET_PDEATHSIG, SIGHUP);
    while (getppid() == parent)
        sigwaitinfo(blocked, NULL);
    unlink(path);
    _exit(0);
}

WsJanitor ws_janitor_start(const char *path)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    pid_t parent = getpid();
    pid_t janitor = fork();
    if (janitor == 0)
        keep_watch(parent, path, &all);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (janitor < 0)
        return WS_NO_JANITOR;
    /* A shell or a CI runner kills a whole process group. */
    setpgid(janitor, janitor);
    return janitor;
}

void ws_janitor_dismiss(WsJanitor janitor)
{
    if (janitor != WS_NO_JANITOR && kill(janitor, SIGKILL) == 0)
        TEMP_FAILURE_RETRY(waitpid(janitor, NULL, 0));
}
