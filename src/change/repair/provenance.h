/* Tells the SBOM what a plan does, so that a later repair knows the bundled libraries again. */
#pragma once

#include "change/repair/plan.h"

/* For a plan that has been carried out. */
void ws_plan_record_provenance(const WsPlan *plan);
