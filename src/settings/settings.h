/* Everything that a user can set. settings/options.c says what each field means. */
#pragma once

#include "base/error.h"

#define WS_UNSET G_MAXUINT64

/* A text that is not set is NULL, a number WS_UNSET, and a list empty. */
typedef struct {
    /* writing */
    char *wheel_dir;
    bool in_place;
    bool dry_run;
    guint64 zip_compression_level;
    guint64 source_date_epoch;
    GPtrArray *add;
    GPtrArray *remove;

    /* repair */
    GPtrArray *replace;
    GPtrArray *drop;
    GPtrArray *add_lib;
    char *lib_dir;
    char *lib_sdir;
    GPtrArray *keep_name;
    char *hash_salt;
    bool dedupe;
    GPtrArray *forbid_source;
    GPtrArray *rpath;
    bool runpath;
    char *sysroot;
    char *ldpaths;
    char *library_path;
    char *ld_library_path;
    bool clear_execstack;
    bool strip;
    bool strip_debug;
    char *strip_program;
    char *plat;
    bool only_plat;
    bool no_update_tags;
    bool allow_pure_python_wheel;
    char *patcher;

    /* the rules */
    guint64 max_size;
    guint64 max_unpacked_size;
    guint64 max_lib_size;
    char *baseline;
    char *max_growth;
    GPtrArray *require_dynamic;
    GPtrArray *forbid_lib;
    GPtrArray *forbid_symbol;
    char *cuda_arch;
    char *hot_symbols;
    GPtrArray *with;
    GPtrArray *exclude;
    GPtrArray *preload;
    bool disable_isa_ext_check;
    bool pypi;
    GPtrArray *ignore;
    bool strict;

    /* reseal */
    char *python_tag;
    char *abi_tag;
    char *platform_tag;
    char *build;
    char *set_version;
    char *local_version;
    bool normalize_name;

    /* every command */
    char *format;
    char *color;
    bool quiet;
    bool verbose;
    guint64 jobs;
    guint64 max_memory;
    char *temp_dir;
    char *config;
    bool help;
    bool version;
} WsSettings;

/* With the defaults. */
WsSettings *ws_settings_new(void);
void ws_settings_free(WsSettings *settings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WsSettings, ws_settings_free)

struct WsOption;

/* Sets an option, or adds to one that is a list. A NULL `value` restores the default. */
bool ws_settings_assign(WsSettings *settings, const struct WsOption *option, const char *value,
                        GError **error);

/* Splits "LIB=FILE" and its like at the first "=", which they are known to have. Lends the second
 * half and returns the first. */
char *ws_setting_split(const char *pair, const char **second);

/* true, 1, yes or on; false, 0, no or off. */
bool ws_setting_parse_flag(const char *value, bool *flag, GError **error);
