#include "cli/progress.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define PATIENCE (500 * G_TIME_SPAN_MILLISECOND)
#define FRAME (100 * G_TIME_SPAN_MILLISECOND)
#define ERASE_LINE "\r\033[K"
#define FULL_BAR "========================"

bool ws_is_terminal(int fd)
{
    return isatty(fd) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

/* A line that wraps could not be erased. */
static int usable_width(void)
{
    struct winsize size = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    return (size.ws_col ? size.ws_col : 80) - 1;
}

static void draw(const char *stage, guint64 done, guint64 total, void *data)
{
    WsBar *bar = data;
    gint64 now = g_get_monotonic_time();
    if (now < bar->next_draw || total == 0)
        return;
    bar->next_draw = now + FRAME;
    bar->is_drawn = true;
    int length = sizeof FULL_BAR - 1;
    g_autofree char *line = g_strdup_printf("%s [%-*.*s] %u%% of %s", stage, length,
                                            (int)(done * (guint)length / total), FULL_BAR,
                                            (guint)(done * 100 / total), ws_size_brief(total).text);
    fprintf(stderr, ERASE_LINE "%.*s", usable_width(), line);
}

WsProgress *ws_bar_start(WsBar *bar)
{
    *bar = (WsBar){
        .progress = {.notify = draw, .data = bar, .lock = PTHREAD_MUTEX_INITIALIZER},
        .next_draw = g_get_monotonic_time() + PATIENCE,
    };
    /* Some CI services record their logs through a terminal. */
    const char *ci = g_getenv("CI");
    return ws_is_terminal(STDERR_FILENO) && !(ci && *ci) ? &bar->progress : NULL;
}

void ws_bar_erase(WsBar *bar)
{
    if (bar->is_drawn)
        fputs(ERASE_LINE, stderr);
    bar->is_drawn = false;
    bar->next_draw = g_get_monotonic_time() + PATIENCE;
}
