/* Names from lists that others keep: data/known-names.txt. */
#pragma once

#include "base/base.h"

/* `list` is "classifier", "retired-classifier", "licence", "licence-exception" or
 * "standard-module". Licences and their exceptions are in lower case. */
bool ws_name_is_known(const char *list, const char *name);
