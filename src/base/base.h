/* Errors, limits, lists and text, which nearly every file uses. Any other header brings it. */
#pragma once

#include "base/hash.h"
#include "base/limits.h"
#include "base/list.h"
#include "base/path.h"
#include "base/size.h"
#include "base/text.h"

#include <string.h>
