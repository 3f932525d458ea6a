/* The executor's work on the bytes of binaries: it repacks their GPU code, strips them and relinks
 * them, in that order. */
#pragma once

#include "base/work.h"
#include "change/options.h"
#include "change/plan.h"
#include "platform/loader/sysroot.h"

/* A file for beside the wheel. */
typedef struct {
    char *path;
    WsContent *content;
    bool has_only_symbols; /* so it must not replace one that an earlier run saved */
} WsDebugFile;

GArray *ws_debug_files_new(void);

typedef struct {
    const WsWork *work;
    const WsRepairOptions *options; /* how to strip */
    const WsSysroot *root; /* whose packages own the bundled libraries; NULL if there are none */
    GArray *debug_files;   /* WsDebugFile, which it adds to; NULL if none are to be made */
    GHashTable *repack_cache;
} WsExecutor;

typedef struct {
    guint64 old_size;
    bool is_repacked;
    bool is_stripped;
    bool had_debug_sections;
    WsContent *debug_file;  /* or NULL */
    const char *strip_harm; /* why it is not stripped; or NULL */
    char *relinked;         /* a description, or NULL */
    const char *warning;    /* of the relink, or NULL */
} WsRewrite;

/* Gives each operation that has a binary its new bytes. Returns a WsRewrite for every operation. */
GArray *ws_rewrite_binaries(const GPtrArray *operations, const WsExecutor *executor,
                            GError **error);

/* Appends the notes and warnings that follow from one. */
void ws_rewrite_report(WsPlan *plan, const WsOperation *operation, const WsRewrite *rewrite);
