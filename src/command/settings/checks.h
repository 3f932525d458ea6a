/* What makes a value valid for the options that take more than any text. */
#pragma once

#include "base/error.h"

bool ws_check_build(const char *value, GError **error);
bool ws_check_cuda_arch(const char *value, GError **error);
bool ws_check_jobs(const char *value, GError **error);
bool ws_check_level(const char *value, GError **error);
bool ws_check_local_version(const char *value, GError **error);
bool ws_check_percent(const char *value, GError **error);
bool ws_check_plat(const char *value, GError **error);
bool ws_check_tags(const char *value, GError **error);
bool ws_check_version(const char *value, GError **error);
