/* The steps that shrink.c puts together. */
#pragma once

#include "change/shrink/shrink.h"

/* `edits` leads from each library or program, a WsMember, to its WS_OP_EDIT. */

/* gpu.c: --prune-gpu and --compress-gpu. */
bool ws_plan_gpu_code(const WsShrinkRequest *request, GHashTable *edits, WsPlan *plan,
                      GError **error);

/* Would --compress-gpu shut out a driver that can run the file now? */
bool ws_zstd_needs_newer_driver(const WsBinary *binary, const WsRepack *repack);

/* dedupe.c. It takes the members that it removes out of `edits`. */
bool ws_plan_dedupe(const WsShrinkRequest *request, GHashTable *edits, WsPlan *plan,
                    WsLoading **before, GError **error);
