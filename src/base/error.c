#include "base/error.h"

#include <errno.h>

void ws_set_errno_error(GError **error, const char *format, ...)
{
    const char *cause = g_strerror(errno);
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *attempt = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_set_error(error, WS_ERROR, WS_ERROR_SYSTEM, "%s: %s", attempt, cause);
}
