/* Rules about text in .dist-info that stops an installer. PyPI's demands are in pypi.c. */
#include "check/audit.h"
#include "platform/audience.h"
#include "wheel/requirement.h"

/* uv forgives the slips that old releases are full of, such as ">=3.6.*". */
static bool uv_reads_specifiers(const char *text)
{
    return ws_specifiers_are_valid(text) ||
           ws_text_matches("([<>=!~]++[ '\"]*+\\d[\\d.*]*+[ '\",]*+)++", text);
}

static void check_metadata(WsAudit *audit, const char *member, const WsHeaders *metadata)
{
    if (!metadata->is_utf8)
        ws_report(audit, member, "the file is not in UTF-8");
    g_autoptr(GPtrArray) values = ws_headers_get_all(metadata, "Requires-Dist");
    WS_EACH (const char, value, values) {
        g_autoptr(WsRequirement) requirement = ws_requirement_parse(value);
        if (!requirement)
            ws_report(audit, member, "Requires-Dist is not a requirement (PEP 508): %.200s", value);
    }
    const char *python = ws_headers_get(metadata, "Requires-Python");
    if (python && !uv_reads_specifiers(python))
        ws_report(audit, member, "Requires-Python is not a version specifier (PEP 440): %.200s",
                  python);
}

/* That it is absent, or of another major version, is for tag-mismatch to report. */
static void check_wheel_file(WsAudit *audit, const char *member, const WsHeaders *headers)
{
    if (!headers->is_utf8)
        ws_report(audit, member, "the file is not in UTF-8");
    const char *version = ws_headers_get_raw(headers, "Wheel-Version");
    if (*version && !ws_text_matches("Wheel-Version:[ \\t]*+\\d++(\\.\\d++)*+\\s*", version))
        ws_report(audit, member, "installers need \"Wheel-Version: 1.0\", spelled so, on one line");
}

static void check_texts(WsAudit *audit)
{
    const WsWheel *wheel = audit->in.wheel;
    g_autofree char *metadata = ws_wheel_metadata_name(wheel);
    g_autofree char *wheel_file = g_strconcat(wheel->dist_info, "/WHEEL", NULL);
    /* Where pypi-upload runs, it says the same and more. */
    bool is_left_to_pypi = audit->in.options->pypi && audit->in.mode <= WS_AUDIT_REPAIR;
    if (wheel->metadata && !is_left_to_pypi)
        check_metadata(audit, metadata, wheel->metadata);
    if (ws_headers_is_padded(wheel->metadata, "Name"))
        ws_report(audit, metadata, "Name ends in a space, which uv takes for a part of it");
    if (wheel->wheel_file)
        check_wheel_file(audit, wheel_file, wheel->wheel_file);
    ws_check_entry_points(audit, WS_READER_INSTALLERS);
}

const WsRule ws_rule_metadata_format = {
    "metadata-format",
    WS_SEVERITY_ERROR,
    "An installer cannot read the metadata",
    "METADATA, PKG-INFO, WHEEL or entry_points.txt is not in UTF-8, a field or a line of it does "
    "not parse, or a script names no function or takes another's name. pip, uv or installer then "
    "refuses the wheel.",
    "correct the file in the build, or put a good one into a wheel with `wheelseal reseal --add`; "
    "`reseal` itself fixes byte-order marks and the case and spacing of fields. If only an "
    "installer that you do not support rejects it, --ignore metadata-format",
    check_texts,
    WS_RULE_ON_RESEAL | WS_RULE_ON_SDIST,
};

static bool allows_tag(const char *specifiers, const WsWheelName *name, const char *tag)
{
    if (ws_text_matches("[a-z]+2\\d*", tag))
        return ws_requirement_admits_major(&(WsRequirement){.versions = (char *)specifiers}, "2");
    guint minor = ws_tag_python_minor(tag);
    return ws_python_is_allowed(specifiers, minor, !minor || ws_name_is_open_ended(name, tag));
}

static void check_pythons(WsAudit *audit)
{
    const WsWheel *wheel = audit->in.wheel;
    const char *specifiers = ws_headers_get(wheel->metadata, "Requires-Python");
    if (!specifiers || !ws_specifiers_are_valid(specifiers))
        return;
    WS_EACH (const char, tag, wheel->name->tags[WS_TAG_PYTHON])
        if (allows_tag(specifiers, wheel->name, tag))
            return;
    g_autofree char *member = ws_wheel_metadata_name(wheel);
    g_autofree char *tags = ws_strings_join(wheel->name->tags[WS_TAG_PYTHON], ".");
    ws_report(audit, member, "Requires-Python is %.100s, which excludes the wheel's own tag, %s",
              specifiers, tags);
}

const WsRule ws_rule_requires_python = {
    "requires-python",
    WS_SEVERITY_ERROR,
    "No Python can install the wheel",
    "Requires-Python allows none of the Pythons that the tags are for, so installers skip the "
    "wheel everywhere. A wheel for cp38-abi3 or py2.py3 may well require a later Python.",
    "correct requires-python in pyproject.toml, or stop building for that Python",
    check_pythons,
    WS_RULE_GATE_ONLY,
};
