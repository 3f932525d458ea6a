#include "change/repair/repair.h"

#include "change/execute.h"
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
    WsExecutor executor = {repair->work, repair->options, repair->root};
    if (!ws_repair_choose_platform(repair, error))
        return false;
    ws_layout_leave_purelib(repair);
    if (!ws_plan_execute(repair->steps, repair->wheel, &executor, error))
        return false;
    g_autoptr(WsRepairPlan) plan = ws_repair_plan_new(repair, error);
    if (!plan || !ws_plan_require_found(plan, error) ||
        !ws_orders_require_matches(plan->orders, error) || !ws_plan_check_symbols(plan, error) ||
        !ws_plan_name_parts(plan, error) || !ws_plan_wire_parts(plan, error))
        return false;
    ws_plan_apply(plan);
    return ws_plan_execute(repair->steps, repair->wheel, &executor, error) &&
           ws_repair_retag(repair, error) &&
           ws_plan_execute(repair->steps, repair->wheel, &executor, error);
}
