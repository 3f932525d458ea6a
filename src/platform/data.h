/* Look-ups in the tables of data/, which are built in as text. */
#pragma once

#include "base/base.h"

/* Lends a sorted table from the first line on that does not sort before `prefix`. */
const char *ws_data_seek(const char *table, gsize size, const char *prefix);

/* Of any table. Its first line is a comment, and is passed over. */
bool ws_data_has_line(const char *table, const char *line);

/* In data/known-names.txt, whose lists are "classifier", "retired-classifier", "licence",
 * "licence-exception" and "standard-module". Licences and their exceptions are in lower case. */
bool ws_name_is_known(const char *list, const char *name);
