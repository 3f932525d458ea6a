/* Everything that a user can set. command/settings/options.c says what each field means. */
#pragma once

#include "change/options.h"
#include "check/options.h"
#include "command/settings/options.h"

/* A text that is not set is NULL, a number WS_UNSET, and a list empty. */
typedef struct {
    /* writing */
    char *wheel_dir;
    bool in_place;
    bool dry_run;
    guint64 zip_compression_level;
    guint64 source_date_epoch;
    char *cache_dir;
    guint64 cache_size;

    WsFileOptions files;
    WsRequirementOptions requirements;
    WsNameOptions name;
    WsRepairOptions repair;
    WsShrinkOptions shrink;

    /* the rules, and the files that they are given */
    WsCheckOptions check;
    char *baseline;
    char *hot_symbols;
    GPtrArray *with;

    /* every command */
    char *format;
    char *job_summary;
    char *color;
    bool quiet;
    bool verbose;
    guint64 jobs;
    guint64 max_memory;
    char *temp_dir;
    char *config;
    bool help;
    bool version;

    GPtrArray *baseline_paths; /* strings: the wheels and sdists that `baseline` stands for */
    GPtrArray *assignments;    /* WsAssignment, lent by the layers: those that gave these values */
} WsSettings;

/* With the defaults. */
WsSettings *ws_settings_new(void);
void ws_settings_free(WsSettings *settings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WsSettings, ws_settings_free)

/* Sets an option, or adds to one that is a list. A NULL `value` restores the default. */
bool ws_settings_assign(WsSettings *settings, const WsOption *option, const char *value,
                        GError **error);

/* Is it a flag, with a value of false, 0, no or off? */
bool ws_option_is_off(const WsOption *option, const char *value);
