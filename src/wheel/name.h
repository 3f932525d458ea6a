/* A wheel's file name: project-version[-build]-python-abi-platform.whl. */
#pragma once

#include "base/base.h"

typedef enum {
    WS_TAG_PYTHON,
    WS_TAG_ABI,
    WS_TAG_PLATFORM,
    WS_TAG_KINDS,
} WsTagKind;

typedef struct {
    char *project; /* as spelled */
    char *version;
    char *build;                   /* NULL if it has none */
    GPtrArray *tags[WS_TAG_KINDS]; /* string lists, empty only for an sdist */
} WsWheelName;

/* Accepts the "%2B" that a download leaves for "+". */
WsWheelName *ws_wheel_name_parse(const char *file_name, GError **error);

/* Is the file meant for an sdist? That may still be wrong in its name. */
bool ws_is_sdist_name(const char *file_name);
WsWheelName *ws_sdist_name_parse(const char *file_name, GError **error);

/* Of a wheel or an sdist; else NULL. */
WsWheelName *ws_file_name_parse(const char *file_name);

/* Is it a signature or an attestation of another file? */
bool ws_is_signature_name(const char *file_name);

/* From "project-version" and the values of WHEEL's Tag and Build fields. */
WsWheelName *ws_wheel_name_assemble(const char *stem, const GPtrArray *triples, const char *build,
                                    GError **error);

WsWheelName *ws_wheel_name_copy(const WsWheelName *name);
void ws_wheel_name_free(WsWheelName *name);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WsWheelName, ws_wheel_name_free)

char *ws_wheel_name_format(const WsWheelName *name);

/* Is abi3 or abi3t among its tags? */
bool ws_wheel_name_has_stable_abi(const WsWheelName *name);

/* Every "python-abi-platform" that the name stands for, sorted. */
GPtrArray *ws_wheel_name_triples(const WsWheelName *name);

/* The same from WHEEL's Tag values, where some tools leave dotted sets. */
GPtrArray *ws_tags_expand(const GPtrArray *values);

bool ws_build_tag_is_valid(const char *build);

/* 11 for "cp311" or "cp311t", and 0 if the tag does not name one version of CPython 3. */
guint ws_tag_cpython_minor(const char *tag);
