/* Project names and versions (PEP 503, PEP 440). */
#pragma once

#include "base/base.h"

bool ws_project_is_valid(const char *name);

/* As a wheel's file name should spell it: "Foo.bar" is "foo_bar". */
char *ws_project_normalize(const char *name);
bool ws_projects_equal(const char *a, const char *b);

/* NULL if it is not a version. */
char *ws_version_normalize(const char *version);

/* The same without trailing zeros, so that equal versions are equal texts; or else a copy. */
char *ws_version_shorten(const char *version);

/* "1.0" equals "1.0.0". Texts that are not versions are equal if they are the same. */
bool ws_versions_equal(const char *a, const char *b);

/* One clause of a specifier, such as ">=" and "1.2". Pre-releases count like any other. */
bool ws_version_satisfies(const char *text, const char *relation, const char *bound_text);
