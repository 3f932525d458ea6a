/* What every file uses. It comes with any other header, so a source file need not include it. */
#pragma once

#include "base/error.h"
#include "base/limits.h"
#include "base/list.h"

#include <string.h>
