/* Follows one function along all its paths, and those that it calls, and sums it up.
 *
 * A branch whose condition is known goes one way. So does one on a variable that was not seen to
 * change, which is how a flag for an extension says no. Any other goes both ways; and once a path
 * has asked the processor or branched on an answer, it counts as guarded.
 *
 * Calls of Python's API are presumed to succeed. The paths of their failures are followed too, but
 * are no way around an instruction. */
#pragma once

#include "binary/cpu/memory.h"

/* How a function comes to an instruction of an extension. */
typedef struct WsWitness {
    guint extension;
    guint64 function, instruction;
    const struct WsWitness
        *next; /* in the function that it calls; NULL if it has the instruction */
    bool is_guarded;
    bool is_certain; /* it cannot finish without that extension */
} WsWitness;

/* The paths that end in one way. */
typedef struct {
    bool exists;
    bool is_unlikely;          /* all are those of a failure; else none of these counts */
    WsCpuFeatures unavoidable; /* what all of them use */
} WsEnding;

typedef struct {
    WsEnding returns, exits;
    bool only_fails; /* no path was seen to end in either way */
    WsValue result;
    bool uses_python;     /* then a result that is unknown is taken for a success */
    guint asks;           /* for how many levels of callers its asking the processor counts */
    GPtrArray *witnesses; /* WsWitness; NULL if it has none */
} WsSummary;

typedef struct {
    const WsInstructionSet *set;
    WsMemory *memory;
    GHashTable *summaries; /* by address */
    GPtrArray *witnesses;  /* owns them */
    GHashTable *targets;   /* where a call of an address leads, past a stub */
    guint depth, deepest;
    guint guarded_calls; /* of those that lead to the present function */
    guint live_blocks;
    bool is_cut_short; /* by a limit on the work */

    /* While a program's entry is followed: its start-up code passes main() on as an argument. */
    bool seeks_main;
    guint64 main;

    /* While a module's init function is: the addresses (guint64) that it stores or passes on. */
    GArray *mentions;
    bool defines_module;
} WsWalker;

WsWalker *ws_walker_new(const WsCpuFamily *family, WsMemory *memory);
void ws_walker_free(WsWalker *walker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WsWalker, ws_walker_free)

/* Lends the summary. With `has_asked`, the function is given an answer, as a resolver is. */
const WsSummary *ws_walker_follow(WsWalker *walker, guint64 address, bool has_asked);

/* The function that this one passes to its first callee, as Rust's main() does with the user's;
 * or 0. */
guint64 ws_walker_find_handover(WsWalker *walker, guint64 address);
