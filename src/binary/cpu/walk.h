/* Finds the extensions that code uses while files are loaded: in resolvers and constructors, in a
 * module's init function and its slots, and at the start of a program. Nothing is run. */
#pragma once

#include "base/content.h"
#include "binary/cpu/features.h"

typedef struct {
    const char *name; /* no two files have the same */
    WsContent *content;
} WsCpuFile;

/* What one import, one dlopen() or the start of one program does. */
typedef struct {
    GArray *files; /* WsCpuFile, in the order in which their symbols are searched */
    const char *entry_point;
    char *module; /* its name, if it is one */
    bool is_program;
} WsCpuLoad;

typedef struct {
    const char *file;
    guint64 address;
    char *name; /* NULL if it has none */
} WsCpuFunction;

typedef struct {
    guint load; /* the first that gets there */
    guint extension;
    bool is_certain;   /* there is no way around it; else no test of the processor is on the way */
    const char *start; /* what the first call is of: "a constructor" */
    GArray *calls;     /* WsCpuFunction; the last has the instruction */
    const char *file;  /* of the instruction */
    guint64 address;
} WsCpuUse;

typedef struct {
    const WsCpuFamily *family;
    GArray *uses;      /* WsCpuUse: for each file and extension, at most one of either certainty */
    bool is_cut_short; /* by a limit on the work, so there may be more */
} WsCpuWalk;

/* `loads` are WsCpuLoad. The result borrows the names of the files. */
WsCpuWalk *ws_cpu_walk(const WsCpuFamily *family, const GArray *loads, GError **error);
void ws_cpu_walk_free(WsCpuWalk *walk);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WsCpuWalk, ws_cpu_walk_free)

/* survey.c: the extensions of all the instructions in a file, whether they ever run or not. */
bool ws_cpu_survey(const WsCpuFamily *family, WsContent *content, WsCpuFeatures *features,
                   GError **error);
