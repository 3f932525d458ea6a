/* The values of Requires-Dist (PEP 508). */
#pragma once

#include "base/base.h"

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

/* Can its marker hold on Linux on this machine, for some version of Python? */
bool ws_requirement_applies(const WsRequirement *requirement, const char *machine,
                            bool with_extras);

/* Without what depends on the build tool and means nothing: spaces, quotes, brackets and order. */
char *ws_requirement_normalize(const WsRequirement *requirement);
char *ws_specifiers_normalize(const char *text);

/* ">=3.9, <4" */
bool ws_specifiers_are_valid(const char *text);
