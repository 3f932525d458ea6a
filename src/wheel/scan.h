/* The one pass over a wheel's bytes: inflates, sums and examines every member, in parallel. */
#pragma once

#include "base/work.h"
#include "wheel/twins.h"

typedef struct {
    bool examine_binaries;
    bool keep_binaries; /* leave their contents and checkpoints, so that they can be edited */
    bool keep_code;     /* leave the contents of those whose code binary/cpu can follow */
    WsBinaryQuery query;
    WsTwins *twins; /* shared by scans with these same options, unless keep_binaries; or NULL */
} WsScanOptions;

/* Reads the members that have no sums yet. One that is damaged is marked, and is no error. */
bool ws_wheel_scan(WsWheel *wheel, const WsScanOptions *options, const WsWork *work,
                   GError **error);

/* Fails for the first member that is named like a library or program but is a broken file of
 * this system's format. */
bool ws_wheel_require_sound_binaries(const WsWheel *wheel, WsOs os, GError **error);
