/* Self-contained programs (Deno, Bun, PyInstaller) append an archive to a runtime and find it from
 * the end of the file. Nothing may be added to such a file, and strip would cut the archive off. */
#pragma once

#include "binary/elf/image.h"

bool ws_elf_section_is_in_file(const Elf64_Shdr *section, guint64 file_size);

/* Are there bytes, other than zeros, after the last that a header accounts for? */
bool ws_elf_detect_payload(const WsElfImage *image, bool *has_payload, GError **error);
