/* What the user asks of the planners. command/settings/options.c says what each field means. */
#pragma once

#include "wheel/name.h"

typedef struct {
    GPtrArray *add;
    GPtrArray *remove;
} WsFileOptions;

typedef struct {
    GPtrArray *add;
    GPtrArray *remove;
} WsRequirementOptions;

typedef struct {
    char *tags[WS_TAG_KINDS];
    char *build;
    char *set_version;
    char *local_version;
    bool normalize_name;
} WsNameOptions;

typedef struct {
    bool prune_gpu;
    bool compress_gpu;
    char *split_debug;
    bool estimate;
    bool only;
} WsShrinkOptions;

typedef struct {
    GPtrArray *replace;
    GPtrArray *drop;
    GPtrArray *add_lib;
    GPtrArray *bundle_from;
    GPtrArray *unbundle;
    char *lib_dir;
    char *lib_sdir;
    GPtrArray *keep_name;
    char *hash_salt;
    bool dedupe;
    GPtrArray *forbid_source;
    GPtrArray *rpath;
    GPtrArray *remove_rpath;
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
} WsRepairOptions;
