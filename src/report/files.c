/* The files of a `check`: a row for each, or where there are many, a row for each platform. */
#include "platform/audience.h"
#include "report/formats.h"

#define MOST_ROWS 12 /* of one release and verdict */
#define MOST_NAMED 3 /* under a finding */
#define NAME_COLUMN 8
#define WIDEST_NAME 72u

static const char *label_of(const WsPrinter *printer, const WsResult *result)
{
    const char *name = ws_path_base(result->path);
    return printer->shows_folders || !*name ? result->path : name;
}

/* `keys` gets those of `index` in the order in which they came. */
static void add_in_order(GHashTable *index, GPtrArray *keys, const char *key, void *item)
{
    if (!g_hash_table_contains(index, key))
        g_ptr_array_add(keys, g_strdup(key));
    ws_index_add(index, key, item);
}

static const char *oldest_tag(const GArray *systems)
{
    return systems->len ? g_array_index(systems, WsSystem, 0).tag : "sdist";
}

/* "cp313t", "cp39-abi3" or "py3". */
static char *describe_python(const WsWheelName *name)
{
    const GPtrArray *abis = name->tags[WS_TAG_ABI];
    const char *abi = abis->len ? abis->pdata[abis->len - 1] : "";
    if (ws_tag_cpython_minor(abi))
        return g_strdup(abi);
    g_autofree char *pythons = ws_strings_join(name->tags[WS_TAG_PYTHON], ".");
    return g_strjoin("-", pythons, g_str_has_prefix(abi, "abi3") ? abi : NULL, NULL);
}

static int compare_naturally(const void *a, const void *b)
{
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

static void write_pythons(WsPrinter *printer, const GPtrArray *files)
{
    g_autoptr(GPtrArray) pythons = ws_strings_new();
    bool has_unexamined = false;
    WS_EACH (const WsResult, file, files) {
        g_autoptr(WsWheelName) name = ws_file_name_parse(ws_path_base(file->path));
        g_ptr_array_add(pythons, describe_python(name));
        has_unexamined |= ws_result_is_unexamined(file);
    }
    ws_strings_remove_repeats(pythons);
    g_ptr_array_sort(pythons, compare_naturally);
    if (has_unexamined)
        ws_strings_add(pythons, "(binaries not examined)");
    g_autofree char *text = ws_strings_join(pythons, " ");
    ws_print_wrap(printer, text);
}

/* Every one of `files` has the name of a wheel or an sdist. */
static void write_by_platform(WsPrinter *printer, const GPtrArray *files)
{
    g_autoptr(GHashTable) by_platform = ws_index_new();
    g_autoptr(GPtrArray) platforms = ws_strings_new();
    guint width = 0;
    WS_EACH (WsResult, file, files) {
        g_autoptr(WsWheelName) name = ws_file_name_parse(ws_path_base(file->path));
        g_autoptr(GArray) systems = ws_name_systems(name);
        add_in_order(by_platform, platforms, oldest_tag(systems), file);
        width = MAX(width, (guint)strlen(oldest_tag(systems)));
    }
    g_ptr_array_sort(platforms, compare_naturally);
    WS_EACH (const char, platform, platforms) {
        ws_print_tab(printer, NAME_COLUMN);
        ws_print(printer, WS_COLOR_PLAIN, "%s", platform);
        ws_print_tab(printer, NAME_COLUMN + width + 2);
        write_pythons(printer, g_hash_table_lookup(by_platform, platform));
    }
}

/* Returns the keys, such as "demo 1.0". Files that are not named for a release have "". */
static GPtrArray *split_releases(const GPtrArray *files, GHashTable *by_release)
{
    GPtrArray *releases = ws_strings_new();
    WS_EACH (WsResult, file, files) {
        g_autoptr(WsWheelName) name = ws_file_name_parse(ws_path_base(file->path));
        g_autofree char *release =
            name ? g_strconcat(name->project, " ", name->version, NULL) : NULL;
        add_in_order(by_release, releases, release ? release : "", file);
    }
    return releases;
}

void ws_write_file_list(WsPrinter *printer, const GPtrArray *files, guint margin)
{
    g_autoptr(GHashTable) by_release = ws_index_new();
    g_autoptr(GPtrArray) releases = split_releases(files, by_release);
    WS_EACH (const char, release, releases) {
        const GPtrArray *alike = g_hash_table_lookup(by_release, release);
        if (*release && ws_printer_limit(printer, alike->len, MOST_NAMED) < alike->len) {
            ws_print_tab(printer, margin);
            ws_print(printer, WS_COLOR_FAINT, "in ");
            ws_print_line(printer, WS_COLOR_PLAIN, "%u files of %s", alike->len, release);
            write_by_platform(printer, alike);
            continue;
        }
        WS_EACH (const WsResult, file, alike) {
            ws_print_tab(printer, margin);
            ws_print(printer, WS_COLOR_FAINT, "in ");
            ws_print(printer, WS_COLOR_PLAIN, "%s", label_of(printer, file));
            ws_print_end_line(printer);
        }
    }
}

static void start_row(WsPrinter *printer, WsStatus status)
{
    static const char *const verdicts[] = {"passed", "failed", "unread"};
    ws_print(printer, status == WS_STATUS_PASSED ? WS_COLOR_GREEN : WS_COLOR_RED, "%s",
             verdicts[status]);
    ws_print_tab(printer, NAME_COLUMN);
}

static void write_rows(WsPrinter *printer, const GPtrArray *files, guint width)
{
    WS_EACH (const WsResult, file, files) {
        start_row(printer, ws_result_status(file));
        ws_print(printer, WS_COLOR_PLAIN, "%s", label_of(printer, file));
        g_autofree char *counts = ws_result_counts(file);
        g_autofree char *remark =
            g_strconcat(counts, *counts && ws_result_is_unexamined(file) ? "; " : "",
                        ws_result_is_unexamined(file) ? "binaries not examined" : "", NULL);
        if (MAX(printer->column, NAME_COLUMN + width) + 2 + strlen(remark) >= printer->width &&
            *remark)
            ws_print_end_line(printer);
        ws_print_tab(printer, printer->column ? NAME_COLUMN + width + 2 : 2 * NAME_COLUMN);
        ws_print_line(printer, WS_COLOR_FAINT, "%s", remark);
    }
}

static void write_verdict(WsPrinter *printer, const GPtrArray *results, WsStatus status,
                          guint width)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    WS_EACH (WsResult, result, results)
        if (ws_result_status(result) == status)
            g_ptr_array_add(files, result);
    g_autoptr(GHashTable) by_release = ws_index_new();
    g_autoptr(GPtrArray) releases = split_releases(files, by_release);
    WS_EACH (const char, release, releases) {
        const GPtrArray *alike = g_hash_table_lookup(by_release, release);
        if (!*release || printer->style.verbose || alike->len <= MOST_ROWS) {
            write_rows(printer, alike, width);
            continue;
        }
        start_row(printer, status);
        ws_print_line(printer, WS_COLOR_BOLD, "%u files of %s", alike->len, release);
        write_by_platform(printer, alike);
    }
}

void ws_write_table(WsPrinter *printer, const GPtrArray *files)
{
    guint width = 0;
    WS_EACH (const WsResult, file, files)
        width = MAX(width, MIN((guint)strlen(label_of(printer, file)), WIDEST_NAME));
    for (WsStatus status = WS_STATUS_PASSED; status <= WS_STATUS_NOT_RUN; status++)
        write_verdict(printer, files, status, width);
}

GPtrArray *ws_list_files(WsPrinter *printer, const GPtrArray *results)
{
    GPtrArray *files = g_ptr_array_new();
    g_autoptr(GHashTable) names = g_hash_table_new(ws_hash_text, g_str_equal);
    printer->names_files = true;
    WS_EACH (WsResult, result, results) {
        if (result->is_passed_over)
            continue;
        g_ptr_array_add(files, result);
        printer->shows_folders |= !g_hash_table_add(names, (char *)ws_path_base(result->path));
    }
    return files;
}
