/* A file that appears whole or not at all. It has no name until it is published; where the file
 * system lacks O_TMPFILE it has a hidden one that does not end in ".whl". */
#pragma once

#include "base/content.h"

typedef struct WsOutput WsOutput;

/* Creates the folder of `path` if need be. */
WsOutput *ws_output_new(const char *path, GError **error);

/* A nameless file that is never published, for a dry run. Its "path" is only for messages. */
WsOutput *ws_output_new_scratch(const char *temp_dir, GError **error);

/* Unless it was published, leaves nothing behind: not even a folder that it created. */
void ws_output_free(WsOutput *output);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WsOutput, ws_output_free)

int ws_output_fd(const WsOutput *output);
const char *ws_output_path(const WsOutput *output);

/* What has been written so far. */
WsContent *ws_output_content(const WsOutput *output, GError **error);

/* Syncs the file, gives it its name and syncs the folder. Unless `may_replace`, a file that has the
 * name stays, and that is an error. `original` is a file that must not have changed until the last
 * moment, or NULL; it is locked against other runs from then until the output is freed. */
bool ws_output_publish(WsOutput *output, const WsContent *original, bool may_replace,
                       GError **error);

/* Removes the original from `path`, beside the published file, unless it has changed. */
bool ws_output_remove_original(const WsOutput *output, const WsContent *original, const char *path,
                               GError **error);
