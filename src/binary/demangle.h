/* C++ names as people write them. */
#pragma once

/* The name as it stands if it is not mangled, or if it might unfold to an enormous one. */
char *ws_demangle(const char *name);
