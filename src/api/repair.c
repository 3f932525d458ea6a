#include "api/commands.h"

bool ws_command_repair(WsJob *job, GError **error)
{
    return ws_fail(error, WS_ERROR_USAGE, "%s cannot be repaired yet", job->result->path);
}
