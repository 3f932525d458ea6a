/* The facts of `show` as one page that needs no other file. Its parts are in page/. */
#pragma once

#include "report/report.h"

void ws_html_append(GString *out, const GPtrArray *results);
