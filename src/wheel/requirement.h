/* The values of Requires-Dist (PEP 508). */
#pragma once

#include "binary/arch.h"

typedef struct {
    char *project;     /* normalised */
    GPtrArray *extras; /* strings */
    char *versions;    /* the specifiers, or "@ URL" */
    char *marker;      /* NULL if it has none */
    bool is_url;
} WsRequirement;

/* NULL if it is not a requirement. */
WsRequirement *ws_requirement_parse(const char *text);
void ws_requirement_free(WsRequirement *requirement);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WsRequirement, ws_requirement_free)

/* What a marker is asked about. */
typedef struct {
    const char *machine;
    guint python_minor;      /* of CPython; 0 if the wheel is for more than one Python */
    const GPtrArray *extras; /* those asked for, normalised; NULL if that is unknown */
    WsOs os;
} WsEnvironment;

/* Does its marker hold? `if_unknown` answers what depends on the rest of the user's Python. */
bool ws_requirement_applies(const WsRequirement *requirement, WsEnvironment environment,
                            bool if_unknown);

/* Is this version allowed, or any that starts with this number? A URL allows all. */
bool ws_requirement_admits(const WsRequirement *requirement, const char *version);
bool ws_requirement_admits_major(const WsRequirement *requirement, const char *major);

/* Without what depends on the build tool and means nothing: spaces, quotes, brackets and order. */
char *ws_requirement_normalize(const WsRequirement *requirement);
char *ws_specifiers_normalize(const char *text);

/* ">=3.9, <4" */
bool ws_specifiers_are_valid(const char *text);
