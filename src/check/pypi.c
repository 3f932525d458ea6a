/* What PyPI would reject, as far as the file alone decides. The facts are those of Warehouse's
 * upload code. Its walk of the archive is zip-structure, and its size limit is size-wheel. */
#include "check/pypi.h"

#include "base/limits.h"
#include "base/size.h"
#include "base/text.h"
#include "check/entry_points.h"
#include "wheel/version.h"

#include <string.h>

#define LONGEST_FILE_NAME (255 - strlen(".metadata"))
#define RATIO_FROM_BYTES (64 * WS_MIB)
#define HIGHEST_RATIO 50

#define LINUX_MACHINES "x86_64|i686|aarch64|armv7l|ppc64le|s390x"

static const char accepted_platforms[] =
    "any|win32|win_(amd64|arm64|ia64)|linux_armv[67]l"
    "|manylinux(1|2010)_(x86_64|i686)"
    "|manylinux2014_(" LINUX_MACHINES "|ppc64)"
    "|manylinux_\\d+_\\d+_(" LINUX_MACHINES "|ppc64|riscv64)"
    "|musllinux_\\d+_\\d+_(" LINUX_MACHINES "|riscv64)"
    "|macosx_(10_\\d+|(1[1-5]|26)_0)_(ppc|ppc64|i386|x86_64|arm64|intel|fat|fat3|fat64|universal2?)"
    "|ios_\\d+_\\d+_(arm64|x86_64)_iphone(os|simulator)"
    "|android_\\d+_(armeabi_v7a|arm64_v8a|x86|x86_64)"
    "|pyemscripten_\\d+_\\d+_wasm32";

static void check_file_name(WsAudit *audit)
{
    const WsWheel *wheel = audit->in.wheel;
    g_autofree char *project = ws_project_normalize(wheel->name->project);
    if (!g_str_equal(project, wheel->name->project))
        ws_report(audit, NULL, "the file name must start with %s, the project's normal form",
                  project);
    if (strchr(wheel->name->version, '+'))
        ws_report(audit, NULL,
                  "PyPI takes no local version, such as %s; see `reseal --local-version`",
                  strchr(wheel->name->version, '+'));
    if (strlen(wheel->file_name) > LONGEST_FILE_NAME)
        ws_report(audit, NULL, "the file name has %zu bytes, and PyPI stores at most %zu",
                  strlen(wheel->file_name), LONGEST_FILE_NAME);
    WS_EACH (const char, tag, wheel->name->tags[WS_TAG_PLATFORM])
        if (!ws_text_matches(accepted_platforms, tag))
            ws_report(audit, NULL, "PyPI does not take the platform tag %s%s", tag,
                      g_str_has_prefix(tag, "linux_") ? "; see `wheelseal repair`" : "");

    g_autofree char *folder =
        g_strdup_printf("%s-%s.dist-info", wheel->name->project, wheel->name->version);
    if (!g_str_equal(folder, wheel->dist_info))
        ws_report(audit, wheel->dist_info, "PyPI looks for %s, spelled as in the file name",
                  folder);
}

static void check_compression(WsAudit *audit)
{
    const WsWheel *wheel = audit->in.wheel;
    guint64 unpacked = ws_wheel_unpacked_size(wheel);
    guint64 packed = ws_content_size(wheel->zip->content);
    if (unpacked > RATIO_FROM_BYTES && unpacked > packed * HIGHEST_RATIO)
        ws_report(audit, NULL,
                  "it unpacks to %s, over %d times its size, which PyPI takes for a ZIP bomb",
                  ws_size_exact(unpacked).text, HIGHEST_RATIO);
    WS_EACH_IN_ARRAY (const WsZipEntry, entry, wheel->zip->entries)
        if (entry->method != WS_ZIP_STORED && entry->method != WS_ZIP_DEFLATED)
            ws_report(audit, entry->name, "it is neither stored nor deflated");
}

static void check_upload(WsAudit *audit)
{
    if (!audit->in.options->pypi)
        return;
    check_file_name(audit);
    check_compression(audit);
    ws_check_pypi_metadata(audit);
    ws_check_entry_points(audit, WS_READER_PYPI);
    WsFinding *note =
        ws_report_as(audit, WS_SEVERITY_NOTE, NULL,
                     "not checked: classifiers, licence expressions, README rendering");
    ws_finding_explain(note,
                       "nor what only PyPI knows: permissions, quotas, file names used before, "
                       "its scan for obfuscated code");
}

const WsRule ws_rule_pypi_upload = {
    "pypi-upload",
    WS_SEVERITY_ERROR,
    "PyPI would reject the upload",
    "Under --pypi, the file name, platform tags, compression, METADATA and entry points are held "
    "to PyPI's rules, offline. Classifiers, licence expressions and the rendering of the README "
    "are not checked, and a note says so.",
    "mend errors in pyproject.toml or with `wheelseal reseal`; `twine check` tests the README",
    check_upload,
};
