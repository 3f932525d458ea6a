#include "cli/manual/forms.h"

static char *rule_ids(void)
{
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    for (const WsRule *const *rule = ws_rules; *rule; rule++)
        g_ptr_array_add(ids, (char *)(*rule)->id);
    return ws_strings_join(ids, " ");
}

/* The values that an option can have, between spaces; NULL if they cannot be listed. */
static char *values_of(const WsOption *option)
{
    g_autoptr(GPtrArray) choices = ws_option_choices(option);
    if (choices)
        return ws_strings_join(choices, " ");
    return g_str_equal(option->name, "ignore") ? rule_ids() : NULL;
}

/* Where there are no words to offer, bash goes on to file names. */
void ws_manual_write_bash(GString *out)
{
    g_string_append(out, "_wheelseal() {\n    local commands='");
    for (const WsCommandInfo *command = ws_commands; command->name; command++)
        g_string_append_printf(out, " %s", command->name);
    g_string_append(out,
                    " '\n"
                    "    local current=$2 previous=$3 command='' words='' word\n"
                    "    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}\n"
                    "    for word in \"${COMP_WORDS[@]:1:COMP_CWORD-1}\"; do\n"
                    "        [[ -z $command && $commands == *\" $word \"* ]] && command=$word\n"
                    "    done\n"
                    "    case $previous in\n");
    for (const WsOption *option = ws_options; option->name; option++) {
        if (option->kind == WS_OPTION_FLAG)
            continue;
        g_autofree char *values = values_of(option);
        g_string_append_printf(out, "    --%s", option->name);
        if (option->letter)
            g_string_append_printf(out, " | -%c", option->letter);
        g_string_append_printf(out, ") words='%s' ;;\n", values ? values : "");
    }
    g_autofree char *rules = rule_ids();
    g_string_append(out, "    *)\n        case $command:$current in\n");
    g_string_append_printf(out, "        rules: | rules:[!-]*) words='%s' ;;\n", rules);
    for (const WsCommandInfo *command = ws_commands; command->name; command++) {
        g_string_append_printf(out, "        %s:-*) words='", command->name);
        for (const WsOption *option = ws_options; option->name; option++)
            if (option->commands & command->id)
                g_string_append_printf(out, " --%s", option->name);
        g_string_append(out, "' ;;\n");
    }
    g_string_append(out, "        :*) words=\"$commands --help --version\" ;;\n"
                         "        esac\n        ;;\n    esac\n"
                         "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$current\")\n"
                         "}\n"
                         "complete -o default -F _wheelseal wheelseal\n");
}

static void write_zsh_word(GString *out, const char *word)
{
    g_autofree char *quoted = g_shell_quote(word);
    g_string_append_printf(out, " \\\n            %s", quoted);
}

static void write_zsh_option(GString *out, const WsOption *option, const char *flag, char joint)
{
    g_autoptr(GString) help = g_string_new(option->help);
    g_string_replace(help, "]", "\\]", 0);
    g_autoptr(GString) spec = g_string_new(option->kind == WS_OPTION_LIST ? "*" : "");
    g_autofree char *values = values_of(option);
    if (option->kind == WS_OPTION_FLAG)
        g_string_append_printf(spec, "%s[%s]", flag, help->str);
    else
        g_string_append_printf(spec, "%s%c[%s]:%s:", flag, joint, help->str, option->name);
    if (values)
        g_string_append_printf(spec, "(%s)", values);
    else if (option->path)
        g_string_append(spec, "_files");
    write_zsh_word(out, spec->str);
}

static void write_zsh_command(GString *out, const WsCommandInfo *command)
{
    g_string_append_printf(out, "    %s)\n        _arguments -s -S", command->name);
    for (const WsOption *option = ws_options; option->name; option++) {
        if (!(option->commands & command->id))
            continue;
        g_autofree char *flag = g_strconcat("--", option->name, NULL);
        write_zsh_option(out, option, flag, '=');
        if (option->letter)
            write_zsh_option(out, option, (char[]){'-', option->letter, '\0'}, '+');
    }
    g_autofree char *rules = rule_ids();
    g_autofree char *rule = g_strdup_printf(":rule:(%s)", rules);
    write_zsh_word(out, command->id == WS_RULES ? rule : "*:wheel:_files -g \"*.whl\"");
    g_string_append(out, "\n        ;;\n");
}

void ws_manual_write_zsh(GString *out)
{
    g_string_append(out, "#compdef wheelseal\n\nif (( CURRENT == 2 )); then\n    _values command");
    for (const WsCommandInfo *command = ws_commands; command->name; command++) {
        g_autofree char *entry = g_strdup_printf("%s[%s]", command->name, command->summary);
        write_zsh_word(out, entry);
    }
    g_string_append(out, "\n    return\nfi\n\nshift words\n(( CURRENT-- ))\ncase $words[1] in\n");
    for (const WsCommandInfo *command = ws_commands; command->name; command++)
        write_zsh_command(out, command);
    g_string_append(out, "esac\n");
}
