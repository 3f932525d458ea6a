/* Makes one edit to an ELF file. It prints the edit's warning, if there is one, and exits with 1 if
 * the edit is refused and 2 on any other error. */
#include "base/limits.h"
#include "base/list.h"
#include "base/tempfile.h"
#include "binary/read.h"
#include "binary/relink.h"

#include <fcntl.h>
#include <getopt.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define STEP_BYTES WS_MIB

static const char usage[] =
    "usage: elfedit [--soname NAME] [--rpath PATH | --runpath PATH] [--rename OLD=NEW]...\n"
    "               [--drop NAME]... [--clear-execstack] [--page-size BYTES] INPUT OUTPUT\n";

static const struct option options[] = {
    {"soname", required_argument, NULL, 's'},    {"rpath", required_argument, NULL, 'r'},
    {"runpath", required_argument, NULL, 'R'},   {"rename", required_argument, NULL, 'n'},
    {"drop", required_argument, NULL, 'd'},      {"clear-execstack", no_argument, NULL, 'x'},
    {"page-size", required_argument, NULL, 'p'}, {0},
};

static WsArch machine; /* stands in for the file's own, if a page size is given */

static bool add_rename(GHashTable *needs, char *pair)
{
    char *equals = strchr(pair, '=');
    if (!equals)
        return false;
    *equals = '\0';
    return g_hash_table_insert(needs, pair, equals + 1);
}

static bool apply_option(WsRelink *edit, int option, char *value)
{
    switch (option) {
    case 's':
        edit->soname = value;
        return true;
    case 'r':
    case 'R':
        edit->search_path = value;
        edit->as_runpath = option == 'R';
        return true;
    case 'n':
        return add_rename(edit->dependencies, value);
    case 'd':
        return g_hash_table_insert(edit->dependencies, value, NULL);
    case 'x':
        edit->clears_executable_stack = true;
        return true;
    case 'p':
        return g_ascii_string_to_unsigned(value, 10, 1, WS_GIB, &machine.page_size, NULL);
    default:
        return false;
    }
}

static bool copy_range(const WsContent *content, guint64 offset, guint64 end, int fd,
                       GError **error)
{
    for (end = MIN(end, ws_content_size(content)); offset < end; offset += STEP_BYTES) {
        gsize count = MIN(end - offset, STEP_BYTES);
        g_autofree guint8 *bytes = ws_content_dup(content, offset, count, error);
        if (!bytes ||
            !(ws_write_at(fd, offset, bytes, count) || ws_fail_errno(error, "cannot write")))
            return false;
    }
    return true;
}

/* The input's holes stay holes, so that a file of several gigabytes makes a cheap test. */
static bool copy_sparsely(const WsContent *edited, int input, int output, GError **error)
{
    for (off_t start, end = 0; (start = lseek(input, end, SEEK_DATA)) >= 0;) {
        end = lseek(input, start, SEEK_HOLE);
        if (!copy_range(edited, (guint64)start, (guint64)end, output, error))
            return false;
    }
    WsContent *base = NULL;
    const GArray *patches = NULL;
    g_assert_true(ws_content_get_patches(edited, &base, &patches));
    WS_EACH_IN_ARRAY (const WsPatch, patch, patches)
        if (!copy_range(edited, patch->offset, patch->offset + g_bytes_get_size(patch->bytes),
                        output, error))
            return false;
    return ftruncate(output, (off_t)ws_content_size(edited)) == 0 ||
           ws_fail_errno(error, "cannot extend the output");
}

static bool edit_file(const char *input, const char *output, const WsRelink *edit, GError **error)
{
    g_autoptr(WsContent) content = ws_content_open(input, error);
    g_auto(WsRelinked) edited = {0};
    g_autoptr(WsBinary) binary = content ? ws_binary_read(content, NULL, error) : NULL;
    if (binary && machine.page_size)
        binary->arch = &machine;
    if (!binary || !ws_binary_relink(binary, content, edit, &edited, error))
        return ws_fail_within(error, input);
    if (edited.warning)
        puts(edited.warning);
    int from = open(input, O_RDONLY | O_CLOEXEC);
    if (from < 0)
        return ws_fail_errno(error, "cannot open %s", input);
    int to = open(output, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0777);
    bool copied = to >= 0 ? copy_sparsely(edited.content, from, to, error)
                          : ws_fail_errno(error, "cannot create %s", output);
    close(from);
    if (to >= 0)
        close(to);
    return copied;
}

int main(int argc, char **argv)
{
    g_autoptr(GHashTable) needs = g_hash_table_new(g_str_hash, g_str_equal);
    WsRelink edit = {.dependencies = needs};
    bool understood = true;
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;)
        understood &= apply_option(&edit, option, optarg);
    if (!understood || argc - optind != 2) {
        fputs(usage, stderr);
        return 2;
    }
    g_autoptr(GError) error = NULL;
    if (edit_file(argv[optind], argv[optind + 1], &edit, &error))
        return 0;
    fprintf(stderr, "%s\n", error->message);
    return error->code == WS_ERROR_REFUSED ? 1 : 2;
}
