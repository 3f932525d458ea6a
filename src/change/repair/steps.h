/* The steps of a repair in their order, and what each leaves for the next. A step calls only those
 * above it. */
#pragma once

#include "change/repair/repair.h"
#include "change/sbom.h"
#include "platform/library.h"
#include "platform/loader/load.h"
#include "wheel/scheme.h"

/* A library that --replace or --add-lib names. */
typedef struct {
    WsObject *object;
    const char *pattern;         /* of --replace; else NULL */
    const char *file_name;       /* of --add-lib; else NULL */
    bool is_implied;             /* by the replacement of its family */
    const char *displaced;       /* the first library that it has taken the place of, or NULL */
    const WsObject *predecessor; /* that library, if it is a member */
} WsGiven;

/* One entry point, in a process of its own. */
typedef struct {
    WsRepair *repair;
    WsLinkMap *before;     /* the input, on this machine; NULL for a library that is added */
    WsLinkMap *wanted;     /* the same, under the overrides; NULL if the entry point goes */
    WsLinkMap *unaided;    /* the input as ld.so alone would load it; NULL until it is needed */
    GHashTable *stand_ins; /* a file of the sysroot to the member of the same build, or to itself */
    GHashTable *originals; /* a member to the file of `before` whose dependencies it takes over */
} WsProcess;

/* A library or program of the repaired wheel. */
typedef struct {
    WsObject *object;        /* a member, or a file that is to be bundled */
    const WsMapEntry *entry; /* where it was first met */
    GPtrArray *dependencies; /* WsDependency: one answer for each, from any of its processes */
    GPtrArray *disputed;     /* those for which its dependents bring differing members */
    GPtrArray *plug_ins; /* WsObject: it may open these, which come from or go to another wheel */
    bool is_bundled;     /* from the sysroot or a donor */
    bool is_in_program;
    bool is_linked;        /* some file needs it */
    GPtrArray *opened_as;  /* strings: the names by which it is opened */
    bool is_added;         /* by --add-lib */
    char *member_name;     /* afterwards */
    char *folder;          /* likewise, as installed */
    GPtrArray *more_names; /* strings: of further copies */
    const char *kept_name; /* the hashed name that it has already and can keep, or NULL */
    WsRelink *relink;
} WsPlanned;

struct WsRepair {
    WsRepairRequest in;
    WsPlan *plan;
    char *lib_dir;
    GPtrArray *beside; /* WsWheel: the companions and the donors */
    WsTree *tree;
    WsSbom *sbom;
    GHashTable *used_options; /* a set: the values of list options that have matched something */
    GPtrArray *excluded;      /* strings */
    WsLoader loader;          /* a user's, who has those */

    /* overrides.c */
    GArray *given;          /* WsGiven */
    GHashTable *successors; /* a member to the library in its place, or to NULL if it is dropped */

    /* libraries.c */
    WsMachine machine;         /* with every folder that the options name */
    WsMachine real;            /* with only the library path that ld.so itself would heed */
    GPtrArray *system_folders; /* the sysroot's own, without links */
    GHashTable *hashed_copies; /* a name to the members that were bundled for it before */
    GHashTable *builds;        /* remembers which pairs of files are one build */

    /* exchange.c */
    GHashTable *exchanged; /* a name to the donors' libraries, and those that are unbundled to */
    GHashTable *absorbed;  /* a set: the projects of the donors that have given something */
    GHashTable *vacated;   /* a set: the folders of their libraries, as installed */
    GHashTable *shared;    /* a set: those of the wheels that are still installed afterwards */

    /* resolve.c */
    GHashTable *found;   /* a dependent and a name to what ld.so finds in some process */
    GHashTable *guessed; /* the same, where only the symbols could decide */
    GHashTable *in_use;  /* a set: the paths of all that the input's entry points load */
    guint gaps;          /* how often ld.so has missed a library */

    /* graph.c */
    GPtrArray *processes; /* WsProcess */
    GPtrArray *remaining; /* those that have a wanted map */
    GPtrArray *planned;   /* WsPlanned: the wheel's own, and then those to be bundled */
    GHashTable *by_object;

    /* These own what lasts as long as the repair. */
    GPtrArray *blocks; /* for g_free() */
    GPtrArray *lists;  /* GPtrArray */
    GPtrArray *tables; /* GHashTable */
};

static inline void *ws_own(GPtrArray *owner, void *thing)
{
    g_ptr_array_add(owner, thing);
    return thing;
}

static inline WsPlanned *ws_planned(const WsRepair *repair, const WsObject *object)
{
    return g_hash_table_lookup(repair->by_object, object);
}

static inline bool ws_planned_stays(const WsPlanned *planned)
{
    return !planned->is_bundled &&
           g_strcmp0(planned->member_name, planned->object->member_name) == 0;
}

static inline bool ws_is_in_site(const char *member_name)
{
    return ws_scheme_is_site(ws_scheme_of(member_name, NULL));
}

/* A companion's or a donor's. */
static inline bool ws_is_foreign(const WsRepair *repair, const WsObject *object)
{
    return object->wheel && object->wheel != repair->in.wheel;
}

static inline bool ws_is_from_donor(const WsRepair *repair, const WsObject *object)
{
    return g_ptr_array_find((GPtrArray *)repair->in.donors, object->wheel, NULL);
}

/* The sysroot's or a donor's, so that it is bundled if it is needed. */
static inline bool ws_is_source(const WsRepair *repair, const WsObject *object)
{
    return !object->wheel || ws_is_from_donor(repair, object);
}

static inline bool ws_is_from_companion(const WsRepair *repair, const WsObject *object)
{
    return ws_is_foreign(repair, object) && !ws_is_from_donor(repair, object);
}

/* overrides.c: what --drop, --replace, --add-lib, --dedupe and --rpath mean for each library. */
bool ws_overrides_read(WsRepair *repair, GError **error);
void ws_override(WsRepair *repair, const WsObject *dependent, WsDependency *dependency);
/* Does the LIB pattern match `name`, or any name that `object` has had? That may be NULL. */
bool ws_override_matches(const WsRepair *repair, const char *pattern, const char *name,
                         const WsObject *object);
/* What stands for a file afterwards: itself, another, or NULL if it is dropped. */
WsObject *ws_successor(const WsRepair *repair, WsObject *object);
/* The first member that a given library takes the place of, or NULL. */
const WsObject *ws_predecessor(const WsRepair *repair, const WsObject *given);
/* Lends the other parts of cuDNN or nvrtc that lie beside a file of the sysroot. */
GPtrArray *ws_family_siblings(const WsRepair *repair, const WsObject *library, GError **error);
/* The entries that --rpath gives a member, as a string list. */
GPtrArray *ws_typed_entries(const WsRepair *repair, const char *member_name);
/* Does --remove-rpath take this entry from a member? */
bool ws_entry_is_removed(const WsRepair *repair, const char *member_name, const char *entry);

/* libraries.c: what there is to choose from, on this machine and in the wheels. */
void ws_libraries_set_up(WsRepair *repair);
/* Lends the members and companions' files that have or had this name. */
GPtrArray *ws_list_namesakes(const WsRepair *repair, const WsDependency *dependency);
/* Does one of these LIB patterns match the name, or `file` if there is one? Each is then used. */
bool ws_use_patterns(const WsRepair *repair, const GPtrArray *patterns, const char *name,
                     const WsObject *file);
/* Of a file to be bundled. That of a donor's leads through the wheel, as if it were a folder. */
char *ws_source_path(const WsObject *source);
const WsObject *ws_find_in_system(const WsRepair *repair, const char *name);
bool ws_is_system_folder(const WsRepair *repair, const char *folder);
bool ws_is_same_build(const WsRepair *repair, const WsObject *a, const WsObject *b);
/* The first version that is needed of `name` and that `library` does not define, or NULL. */
const char *ws_find_lacking_version(const WsObject *dependent, const char *name,
                                    const WsObject *library);

/* exchange.c: what --bundle-from and --unbundle mean for each library. */
bool ws_exchange_set_up(WsRepair *repair, GError **error);
/* Lends what a file may open of repair->exchanged, also by a name that it puts together. */
GPtrArray *ws_list_plug_ins(const WsRepair *repair, const WsObject *caller);
/* Once the binaries are planned: fills in the three sets. */
void ws_exchange_settle(const WsRepair *repair);
bool ws_is_absorbed(const WsRepair *repair, const WsWheel *wheel);

/* resolve.c: where each dependency of the input comes from. */
WsResolveFunc ws_resolve_input; /* its data is a WsProcess */
WsResolveFunc ws_resolve_new;   /* the same, for a dependent that the input does not load */
/* The member that can take the place of a dependency's file of the sysroot, or else that file. */
WsObject *ws_find_stand_in(WsProcess *process, WsLinkMap *map, const WsMapEntry *dependent,
                           const WsDependency *dependency);
/* The input as ld.so alone loads it, with what lies below the system's libraries; or NULL. */
const WsLinkMap *ws_unaided_map(WsProcess *process, WsObject *entry_point);
/* What `table`, which is repair->found or ->guessed, has for this dependency. */
WsObject *ws_recall(GHashTable *table, const WsObject *dependent, const WsDependency *dependency);

/* graph.c: the link maps of every entry point, and from them the planned binaries. */
bool ws_graph_build(WsRepair *repair, GError **error);
/* What a file of process->wanted was in the input; NULL if it is new to this process. */
const WsMapEntry *ws_entry_before(const WsProcess *process, const WsObject *object);
/* Does the input's loader find this very member for it? */
bool ws_is_as_found(const WsRepair *repair, const WsPlanned *planned,
                    const WsDependency *dependency);

/* symbols.c: no override and no guess may leave an import without its library. */
bool ws_check_symbols(const WsRepair *repair, GError **error);

/* naming.c: each planned binary's place in the wheel. */
bool ws_name_binaries(WsRepair *repair, GError **error);

/* relink.c: each one's SONAME, dependencies and search path. */
bool ws_relink_binaries(WsRepair *repair, GError **error);

/* lookups.c: warns of what is looked for at run time, and will not be there. */
void ws_warn_of_lookups(const WsRepair *repair);

/* requires.c: appends the change to Requires-Dist that --bundle-from and --unbundle call for. */
bool ws_plan_requires(const WsRepair *repair, GError **error);

/* operations.c: all of that, for the executor. */
void ws_append_operations(const WsRepair *repair);
