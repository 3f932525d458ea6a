#include "cli/arguments.h"

/* `value` is what was attached to the option, or NULL. */
static bool take_option(WsArguments *arguments, const WsOption *option, const char *typed,
                        const char *value, GError **error)
{
    if (!value && option->kind == WS_OPTION_FLAG)
        value = "true";
    else if (!value && *arguments->next && !g_str_has_prefix(*arguments->next, "--"))
        value = *arguments->next++;
    else if (!value)
        return ws_fail(error, WS_ERROR_USAGE, "%s needs a value: %s %s", typed, typed,
                       option->placeholder);
    return ws_layer_add(arguments->flags, option, value, typed, error);
}

static bool reject_option(const WsArguments *arguments, const char *typed, GError **error)
{
    const WsCommandInfo *command = arguments->command;
    const char *name = typed + strspn(typed, "-");
    const char *nearest =
        strlen(name) > 2 ? ws_option_suggest(name, command ? command->id : WS_EVERY_COMMAND) : NULL;
    const WsOption *negated =
        g_str_has_prefix(name, "no-") ? ws_option_find(name + strlen("no-")) : NULL;
    bool is_negation = negated && negated->kind == WS_OPTION_FLAG;
    g_autofree char *flag = is_negation ? g_strconcat("--", negated->name, "=false", NULL)
                            : nearest   ? g_strconcat("--", nearest, NULL)
                                        : NULL;
    g_autofree char *help =
        g_strdup_printf("`wheelseal %s --help`", command ? command->name : "COMMAND");
    /* It is what auditwheel's `show` takes. */
    return ws_fail_unknown(error, "option", typed,
                           g_str_equal(name, "json") ? "--format json" : flag, help);
}

static bool take_long_option(WsArguments *arguments, const char *word, GError **error)
{
    const char *equals = strchrnul(word, '=');
    g_autofree char *typed = g_strndup(word, (gsize)(equals - word));
    const WsOption *option = ws_option_find(typed + strlen("--"));
    return option ? take_option(arguments, option, typed, *equals ? equals + 1 : NULL, error)
                  : reject_option(arguments, typed, error);
}

/* "-q", "-vv", "-j2", "-w=out" or "-qw out". */
static bool take_letters(WsArguments *arguments, const char *word, GError **error)
{
    /* Else "-wheel-dir out" would write to "heel-dir". */
    g_autofree char *as_long = g_strndup(word, strcspn(word, "="));
    if (ws_option_find(as_long + 1))
        return reject_option(arguments, as_long, error);

    for (const char *letter = word + 1; *letter; letter++) {
        const WsOption *option = ws_options;
        while (option->name && option->letter != *letter)
            option++;
        if (!option->name)
            return reject_option(arguments, word, error);
        char typed[] = {'-', *letter, '\0'};
        const char *rest = letter + 1;
        if (option->kind != WS_OPTION_FLAG)
            return take_option(arguments, option, typed, *rest ? rest + (*rest == '=') : NULL,
                               error);
        if (!take_option(arguments, option, typed, NULL, error))
            return false;
    }
    return true;
}

static bool take_operand(WsArguments *arguments, char *word, GError **error)
{
    if (arguments->command) {
        g_ptr_array_add(arguments->operands, word);
        return true;
    }
    if (g_str_equal(word, "help"))
        return ws_layer_add(arguments->flags, ws_option_find("help"), "true", word, error);

    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const WsCommandInfo *command = ws_commands; command->name; command++) {
        if (g_str_equal(command->name, word))
            arguments->command = command;
        g_ptr_array_add(names, (char *)command->name);
    }
    return arguments->command ||
           ws_fail_unknown(error, "command", word, ws_text_nearest(word, names),
                           "`wheelseal --help`");
}

/* A word processor makes "--dry-run" into "\u2014dry-run". As an operand or a value, that would let
 * the run go ahead without the option. */
static bool require_hyphens(char **words, GError **error)
{
    for (char **word = words; *word && !g_str_equal(*word, "--"); word++) {
        gunichar first = g_utf8_get_char_validated(*word, -1);
        if (first > 0x7f && g_unichar_type(first) == G_UNICODE_DASH_PUNCTUATION)
            return ws_fail(error, WS_ERROR_USAGE,
                           "%s starts with a typographic dash; type an option with plain hyphens",
                           *word);
    }
    return true;
}

static bool take_words(WsArguments *arguments, GError **error)
{
    bool has_options_ended = false;
    bool is_valid = true;
    while (is_valid && *arguments->next) {
        char *word = *arguments->next++;
        if (has_options_ended || word[0] != '-' || !word[1])
            is_valid = take_operand(arguments, word, error);
        else if (g_str_equal(word, "--"))
            has_options_ended = true;
        else if (word[1] == '-')
            is_valid = take_long_option(arguments, word, error);
        else
            is_valid = take_letters(arguments, word, error);
    }
    return is_valid;
}

/* A later value would replace the earlier one, where a compiler's -L has taught users to add. */
static bool require_once(const WsArguments *arguments, const char *name, const char *example,
                         GError **error)
{
    guint count = 0;
    WS_EACH (const WsAssignment, flag, arguments->flags)
        count += g_str_equal(flag->option->name, name);
    return count <= 1 ||
           ws_fail(error, WS_ERROR_USAGE, "--%s is given %u times; name all in one, as in %s", name,
                   count, example);
}

/* What `shrink` takes away is gone, so no part of a list may be lost on the way to it. */
static bool require_whole_lists(const WsArguments *arguments, GError **error)
{
    WS_EACH (const char, operand, arguments->operands)
        if (arguments->operands->len > 1 && !ws_text_matches("(?s).*(\\.whl|\\*)", operand))
            return ws_fail(error, WS_ERROR_USAGE,
                           "%s is not a wheel; if it belongs to an option's value, put that in "
                           "quotes",
                           operand);
    return require_once(arguments, "cuda-arch", "8.0,9.0", error);
}

static bool check_against_command(const WsArguments *arguments, GError **error)
{
    const WsCommandInfo *command = arguments->command;
    if (!command) {
        g_autofree char *all = ws_commands_describe(WS_EVERY_COMMAND);
        return ws_fail(error, WS_ERROR_USAGE,
                       "no command was given; there are %s: see `wheelseal --help`", all);
    }
    WS_EACH (const WsAssignment, flag, arguments->flags) {
        if (flag->option->commands & command->id)
            continue;
        g_autofree char *owners = ws_commands_describe(flag->option->commands);
        return ws_fail(error, WS_ERROR_USAGE, "%s is an option of %s, not of %s", flag->origin,
                       owners, command->name);
    }
    guint count = arguments->operands->len;
    if (count < command->fewest_operands || count > command->most_operands)
        return ws_fail(error, WS_ERROR_USAGE, "%s was given %u argument%s; use `wheelseal %s %s`",
                       command->name, count, ws_plural(count), command->name, command->operands);
    return require_once(arguments, "library-path", "lib:lib64", error) &&
           (command->id != WS_SHRINK || require_whole_lists(arguments, error));
}

bool ws_arguments_parse(char **words, WsArguments *arguments, GError **error)
{
    *arguments =
        (WsArguments){.operands = g_ptr_array_new(), .flags = ws_layer_new(), .next = words};
    if (!require_hyphens(words, error) || !take_words(arguments, error))
        return false;
    g_autoptr(GPtrArray) layers = g_ptr_array_new();
    g_ptr_array_add(layers, arguments->flags);
    arguments->own = ws_layers_resolve(layers, WS_EVERY_COMMAND, WS_SCOPE_WHEEL, error);
    return arguments->own && (arguments->own->help || arguments->own->version ||
                              check_against_command(arguments, error));
}

void ws_arguments_clear(WsArguments *arguments)
{
    g_clear_pointer(&arguments->operands, g_ptr_array_unref);
    g_clear_pointer(&arguments->flags, g_ptr_array_unref);
    g_clear_pointer(&arguments->own, ws_settings_free);
}
