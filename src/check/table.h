/* Every rule, in the order of the reports. */
#pragma once

#include "base/error.h"
#include "check/rule.h"

/* Ends with NULL. */
extern const WsRule *const ws_rules[];

/* The error suggests the nearest id. */
const WsRule *ws_rule_find(const char *id, GError **error);
