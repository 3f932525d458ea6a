/* What a manylinux or musllinux system may be assumed to have. Each function gives the level from
 * which a thing may be used: 0 if always, and WS_LEVEL_NONE if never.
 *
 * The facts are those of auditwheel's policies (MIT; Robert T. McGibbon and others), which Matthieu
 * Darbois derives from real distributions in pep600_compliance. A test compares the two. */
#pragma once

#include "platform/tag.h"

guint ws_policy_library_level(WsLibc libc, const char *soname);

/* `version` is such as "GLIBCXX_3.4.21". */
guint ws_policy_version_level(const WsArch *arch, const char *version);

/* For the symbols that only some builds of an allowed library have. */
guint ws_policy_symbol_level(WsLibc libc, const char *soname, const char *symbol);

bool ws_policy_is_loader(const char *soname);
