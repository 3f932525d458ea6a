/* What the wheels of one call share, and the steps that every command takes with them. */
#pragma once

#include "base/work.h"
#include "check/audit.h"
#include "command/settings/settings.h"
#include "platform/loader/sysroot.h"
#include "report/result.h"
#include "wheel/pack.h"
#include "wheel/scan.h"

typedef struct {
    WsProgress *progress;
    guint wheel_count;
    GHashTable *packs;
    GHashTable *repacks;
    GHashTable *roots;      /* --sysroot, or "", to WsSysroot */
    GHashTable *companions; /* path to WsWheel */
    GHashTable *donors;     /* the same, with their binaries kept */
    GHashTable *claims;     /* the real path of each input and output, to the input that has it */
} WsSession;

/* One command on one wheel. */
typedef struct {
    WsCommand command;
    WsSession *session;
    const WsSettings *settings;
    WsResult *result;
    WsWork work;
    bool was_pure;     /* it came tagged "any" */
    bool copies_input; /* its own bytes are published */
    /* Strings, for the rules: --exclude, and the names of what a repair matched by their paths. */
    GPtrArray *excluded;
    GArray *debug_files;  /* WsDebugFile, to be published with the wheel */
    GPtrArray *inherited; /* as in WsAuditInput, or NULL; so for the next */
    GHashTable *removed;
    /* What the settings name; each is NULL until it is needed. */
    GHashTable *hot_symbols;
    GPtrArray *companions; /* WsWheel, which the session owns */
    GPtrArray *donors;     /* likewise */
    WsWheel *baseline;
    GPtrArray *baseline_files; /* WsReleaseFile, by name alone; never NULL */
    WsReleaseFile *file;       /* what `check` keeps of this one */
    WsTwins *twins;            /* lent, while `check` reads several files side by side */
} WsJob;

/* `inputs` are the paths of all the call's wheels. `progress` may be NULL. */
WsSession ws_session_start(const GPtrArray *inputs, WsProgress *progress);
void ws_session_clear(WsSession *session);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WsSession, ws_session_clear)

WsJob ws_job_start(WsCommand command, WsSession *session, const WsSettings *settings,
                   WsResult *result);
void ws_job_clear(WsJob *job);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WsJob, ws_job_clear)

/* Within --max-memory, and with the query that --hot-symbols calls for. */
bool ws_job_scan(WsJob *job, WsWheel *wheel, WsScanOptions options, GError **error);

/* These lend the scanned wheels of --bundle-from, and those of --with that are not among them. */
const GPtrArray *ws_job_donors(WsJob *job, const WsWheel *wheel, GError **error);
const GPtrArray *ws_job_companions(WsJob *job, const WsWheel *wheel, GError **error);

/* As ws_audit_begin(). The second runs the rules, and gives their findings to the result. */
WsAudit *ws_job_begin_audit(WsJob *job, const WsWheel *wheel, WsAuditMode mode, GError **error);
bool ws_job_finish_audit(WsJob *job, WsAudit *audit, GError **error);
