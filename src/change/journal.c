#include "change/journal.h"

#include "base/list.h"

static void free_action(void *pointer)
{
    WsAction *action = pointer;
    g_free(action->member);
    g_free(action->source);
    g_free(action->message);
    g_free(action);
}

WsJournal *ws_journal_new(void)
{
    WsJournal *journal = g_new(WsJournal, 1);
    *journal = (WsJournal){g_ptr_array_new_with_free_func(free_action), ws_findings_new()};
    return journal;
}

void ws_journal_free(WsJournal *journal)
{
    g_ptr_array_unref(journal->actions);
    g_ptr_array_unref(journal->findings);
    g_free(journal);
}

WsAction *ws_journal_add(WsJournal *journal, const char *kind, const char *member,
                         const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    WsAction *action = g_new(WsAction, 1);
    *action = (WsAction){kind, g_strdup(member), NULL, g_strdup_vprintf(format, arguments)};
    va_end(arguments);
    g_ptr_array_add(journal->actions, action);
    return action;
}

void ws_journal_warn(WsJournal *journal, const WsRule *rule, const char *member, const char *format,
                     ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    WS_EACH (const WsFinding, known, journal->findings)
        if (known->rule == rule && g_strcmp0(known->member, member) == 0 &&
            g_str_equal(known->message, message))
            return;
    ws_findings_add(journal->findings, rule, member, g_steal_pointer(&message));
}
