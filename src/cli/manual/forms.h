/* The forms in which the tables of commands, options and rules are published. */
#pragma once

#include "command/settings/options.h"

void ws_manual_write_man(GString *out);
void ws_manual_write_bash(GString *out);
void ws_manual_write_zsh(GString *out);

/* `page` holds a Markdown file. Everything below its marker line is written afresh. */
bool ws_manual_update_markdown(GString *page, GError **error);
