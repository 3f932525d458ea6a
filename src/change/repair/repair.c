#include "change/repair/repair.h"

#include "change/identity.h"
#include "change/repair/apply.h"
#include "change/repair/invariant.h"
#include "change/repair/layout.h"
#include "change/repair/missing.h"
#include "change/repair/naming.h"
#include "change/repair/tags.h"
#include "change/repair/wiring.h"
#include "platform/target.h"

bool ws_wheel_is_pure(const WsWheel *wheel)
{
    return !ws_wheel_guess_platform(wheel, NULL).arch;
}

bool ws_repair(WsRepair *repair, GError **error)
{
    if (!ws_repair_choose_platform(repair, error) || !ws_layout_leave_purelib(repair, error))
        return false;
    /* Of several copies of a library the plan takes one by its position. */
    ws_wheel_sort(repair->wheel);
    g_autoptr(WsPlan) plan = ws_plan_new(repair, error);
    return plan && ws_plan_require_found(plan, error) &&
           ws_orders_require_matches(plan->orders, error) && ws_plan_check_symbols(plan, error) &&
           ws_plan_name_parts(plan, error) && ws_plan_wire_parts(plan, error) &&
           ws_plan_apply(plan, error) && ws_repair_retag(repair, error) &&
           ws_edit_follow_name(repair->wheel, repair->journal, error);
}
