/* What could be cut from something that is too large, as the details of a finding. */
#pragma once

#include "check/rule.h"
#include "wheel/wheel.h"

/* Its largest members, by their size in the archive or unpacked; then its debug sections, repeated
 * files and GPU targets. */
void ws_explain_wheel_bulk(WsFinding *finding, const WsWheel *wheel, bool packed);

/* Its largest sections and its GPU targets. */
void ws_explain_binary_bulk(WsFinding *finding, const WsBinary *binary, bool only_mapped);

/* The members that have grown most in the archive. */
void ws_explain_growth(WsFinding *finding, const WsWheel *wheel, const WsWheel *baseline);
