/* What PyPI would reject, as far as the file alone decides. The facts are those of Warehouse's
 * upload code. Its walk of the archive is zip-structure, and its size limit is size-wheel. */
#include "check/audit.h"
#include "platform/data.h"
#include "wheel/requirement.h"
#include "wheel/version.h"

#define LONGEST_SUMMARY 512
#define LONGEST_URL_LABEL 32
#define LONGEST_FILE_NAME (255 - strlen(".metadata"))
#define RATIO_FROM_BYTES (64 * WS_MIB)
#define HIGHEST_RATIO 50
#define LINUX_MACHINES "x86_64|i686|aarch64|armv7l|ppc64le|s390x"

typedef struct {
    const WsWheel *wheel;
    const char *version;    /* Metadata-Version */
    GHashTable *seen_kinds; /* a set of FieldKind */
    GHashTable *url_labels;
} Metadata;

/* Returns what is wrong with the field, or NULL. */
typedef const char *(*FieldCheck)(const Metadata *metadata, const WsField *field);

typedef struct {
    const char *key;
    const char *since;
    bool may_repeat;
    FieldCheck check;
} FieldKind;

static const FieldKind *find_kind(const char *key);

static const char *check_name(const Metadata *metadata G_GNUC_UNUSED, const WsField *field)
{
    return ws_project_is_valid(field->value) ? NULL : "is not a valid name";
}

static const char *check_summary(const Metadata *metadata G_GNUC_UNUSED, const WsField *field)
{
    if (strstr(field->raw, "\n ") || strstr(field->raw, "\n\t"))
        return "has more than one line";
    return g_utf8_strlen(field->value, -1) > LONGEST_SUMMARY ? "has over 512 characters" : NULL;
}

#define ATOM "[\\w!#$%&'*+/=?^`{|}~\\x80-\\xff-]++"
#define LABEL "(?!-)[A-Za-z0-9\\x80-\\xff-]{1,190}+(?<!-)"
#define COMMENTS "(?:\\s|\\([^()]*+\\))*+"

/* PyPI has email-validator judge the address that Python's parseaddr() finds. That finds none in a
 * list, or in a field that it cannot parse. */
static const char *check_email(const Metadata *metadata G_GNUC_UNUSED, const WsField *field)
{
    g_auto(GStrv) group = ws_text_capture(
        "(?!.*\\s@)(?|(?:\"[^\"]*+\"|\\([^()]*+\\)|[^\"(),:;<>@[\\]])*+<\\s*+([^<>(),:;@]*+(?"
        ":@[^<>(),:;@]++)?)>"
        "|" COMMENTS "([^\"(),:;<>@[\\]]++(?:@[^\\s\"(),:;<>@[\\]]++)?))" COMMENTS,
        field->value);
    return !group || !*g_strstrip(group[1]) ||
                   ws_text_matches(ATOM "(\\." ATOM ")*+@(" LABEL "\\.)++"
                                        "(?!(?i:arpa|invalid|local|localhost|onion|test)$)" LABEL
                                        "(?<!\\d)",
                                   group[1])
               ? NULL
               : "is not an email address";
}

/* PyPI asks only for the scheme, and for a port that is a number. */
static const char *url_fault(const char *url)
{
    return ws_text_matches("\\s*+(?i:https?):(?!//[^/?#@[:]*+:\\d*+[^/?#@]++([/?#]|$)).*", url)
               ? NULL
               : "is not an http or https URL";
}

static const char *check_url(const Metadata *metadata G_GNUC_UNUSED, const WsField *field)
{
    return url_fault(field->value);
}

static const char *check_project_url(const Metadata *metadata, const WsField *field)
{
    const char *comma = strchr(field->value, ',');
    if (!comma || comma == field->value)
        return "is not \"label, URL\"";
    char *label = g_strchomp(g_strndup(field->value, (gsize)(comma - field->value)));
    bool is_long = g_utf8_strlen(label, -1) > LONGEST_URL_LABEL;
    if (!g_hash_table_add(metadata->url_labels, label))
        return "repeats a label";
    return is_long ? "has a label of over 32 characters" : url_fault(comma + 1);
}

static const char *check_requirement(const Metadata *metadata G_GNUC_UNUSED, const WsField *field)
{
    g_autoptr(WsRequirement) requirement = ws_requirement_parse(field->value);
    if (!requirement)
        return "is not a requirement (PEP 508)";
    return requirement->is_url ? "is a direct URL" : NULL;
}

static const char *check_specifiers(const Metadata *metadata G_GNUC_UNUSED, const WsField *field)
{
    return ws_specifiers_are_valid(field->value) ? NULL : "is not a version specifier (PEP 440)";
}

static const char *check_content_type(const Metadata *metadata G_GNUC_UNUSED, const WsField *field)
{
    if (!ws_text_matches("(?i)text/(plain|x-rst|markdown)\\s*(;.*)?", field->value))
        return "is not text/plain, text/x-rst or text/markdown";
    if (ws_text_matches("(?i).*;\\s*charset=(?!\"?utf-8\\b).*", field->value))
        return "has a charset other than UTF-8";
    return ws_text_matches("(?i:text/markdown.*;\\s*variant=)(?!\"?(GFM|CommonMark)\\b).*",
                           field->value)
               ? "has a variant other than GFM or CommonMark"
               : NULL;
}

static const char *check_dynamic(const Metadata *metadata G_GNUC_UNUSED, const WsField *field)
{
    if (ws_text_matches("(?i)name|version|metadata-version", field->value))
        return "names a field that must be static";
    return find_kind(field->value) ? NULL : "names no field";
}

static bool is_private(const char *classifier)
{
    return g_str_has_prefix(classifier, "Private ::");
}

static const char *check_classifier(const Metadata *metadata G_GNUC_UNUSED, const WsField *field)
{
    if (is_private(field->value))
        return "marks the project as private, to stop an upload";
    if (ws_name_is_known("retired-classifier", field->value))
        return "is one that PyPI has retired";
    return NULL;
}

/* The words and brackets of an SPDX expression. */
static GPtrArray *split_expression(const char *expression)
{
    g_autoptr(GString) spaced = g_string_new(expression);
    g_string_replace(spaced, "(", " ( ", 0);
    g_string_replace(spaced, ")", " ) ", 0);
    g_autoptr(GPtrArray) pieces = ws_strings_split(spaced->str, " \t");
    GPtrArray *words = ws_strings_new();
    WS_EACH (const char, piece, pieces)
        if (*piece)
            g_ptr_array_add(words, g_strdup(piece));
    return words;
}

/* A letter for each word: its bracket, o for AND and OR, w for WITH, n for a name, and else ?. */
static char classify(const char *word)
{
    if (strchr("()", *word))
        return *word;
    if (ws_text_matches("(?i)and|or|with", word))
        return g_ascii_tolower(*word) == 'w' ? 'w' : 'o';
    return ws_text_matches("(?i)licenseref-[a-z0-9.-]+|(?!licenseref-)[a-z0-9.-]+\\+?", word) ? 'n'
                                                                                              : '?';
}

static const char *check_license_expression(const Metadata *metadata, const WsField *field)
{
    if (ws_headers_get(metadata->wheel->metadata, "License"))
        return "cannot be given with License";
    g_autoptr(GPtrArray) words = split_expression(field->value);
    g_autoptr(GString) shape = g_string_new(NULL);
    WS_EACH (const char, word, words)
        g_string_append_c(shape, classify(word));
    return ws_text_matches("((n(?:wn)?+|\\((?1)\\))(?:o(?2))*+)", shape->str)
               ? NULL
               : "is not an SPDX expression, such as \"MIT OR Apache-2.0\"";
}

static const char *check_license_file(const Metadata *metadata, const WsField *field)
{
    if (ws_text_matches("/.*|[A-Za-z]:/.*|.*(\\.\\.|[*\\\\]).*", field->value))
        return "is not a plain relative path";
    if (metadata->wheel->sdist)
        return ws_wheel_find_info(metadata->wheel, field->value) ? NULL : "is not in the sdist";
    g_autofree char *name = g_strconcat("licenses/", field->value, NULL);
    return ws_wheel_find_info(metadata->wheel, name) ? NULL : "is not in .dist-info/licenses";
}

static const char *check_import_name(const Metadata *metadata G_GNUC_UNUSED, const WsField *field)
{
    return ws_text_matches("([A-Za-z_\\x80-\\xff][\\w\\x80-\\xff]*)(\\.(?1))*(\\s*;\\s*private)?",
                           field->value)
               ? NULL
               : "is not a name that can be imported";
}

/* As in the core metadata specification. */
static const FieldKind kinds[] = {
    {"Metadata-Version", "1.0"},
    {"Name", "1.0", false, check_name},
    {"Version", "1.0"},
    {"Platform", "1.0", true},
    {"Summary", "1.0", false, check_summary},
    {"Description", "1.0"},
    {"Keywords", "1.0"},
    {"Home-page", "1.0", false, check_url},
    {"Author", "1.0"},
    {"Author-email", "1.0", false, check_email},
    {"License", "1.0"},
    {"Supported-Platform", "1.1", true},
    {"Download-URL", "1.1", false, check_url},
    {"Classifier", "1.1", true, check_classifier},
    {"Requires", "1.1", true},
    {"Provides", "1.1", true},
    {"Obsoletes", "1.1", true},
    {"Maintainer", "1.2"},
    {"Maintainer-email", "1.2", false, check_email},
    {"Requires-Dist", "1.2", true, check_requirement},
    {"Provides-Dist", "1.2", true, check_requirement},
    {"Obsoletes-Dist", "1.2", true, check_requirement},
    {"Requires-Python", "1.2", false, check_specifiers},
    {"Requires-External", "1.2", true},
    {"Project-URL", "1.2", true, check_project_url},
    {"Description-Content-Type", "2.1", false, check_content_type},
    {"Provides-Extra", "2.1", true, check_name},
    {"Dynamic", "2.2", true, check_dynamic},
    {"License-Expression", "2.4", false, check_license_expression},
    {"License-File", "2.4", true, check_license_file},
    {"Import-Name", "2.5", true, check_import_name},
    {"Import-Namespace", "2.5", true, check_import_name},
};

static const FieldKind *find_kind(const char *key)
{
    for (guint i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (g_ascii_strcasecmp(kinds[i].key, key) == 0)
            return &kinds[i];
    return NULL;
}

static void check_field(WsAudit *audit, const char *member, const Metadata *metadata,
                        const WsField *field)
{
    const FieldKind *kind = find_kind(field->key);
    /* PyPI takes these two for absent. */
    if (!*field->value || g_str_equal(field->value, "UNKNOWN"))
        return;
    if (!kind) {
        ws_report_as(audit, WS_SEVERITY_WARNING, member,
                     "%.80s is not a metadata field, and twine refuses to upload it", field->key);
    } else if (ws_text_compare_versions(metadata->version, kind->since) < 0) {
        /* setuptools long wrote License-File too early, so twine leaves it out of the upload. */
        if (kind->check != check_license_file)
            ws_report(audit, member, "%s needs Metadata-Version %s, but the file has %s", kind->key,
                      kind->since, metadata->version);
    } else if (!g_hash_table_add(metadata->seen_kinds, (FieldKind *)kind) && !kind->may_repeat) {
        ws_report(audit, member, "%s is given more than once", kind->key);
    } else {
        const char *fault = kind->check ? kind->check(metadata, field) : NULL;
        if (fault)
            ws_report(audit, member, "%s %s: %.200s", kind->key, fault, field->value);
    }
}

/* That the file is absent, or has the wrong name or version, is for name-mismatch to report. */
static void check_metadata(WsAudit *audit)
{
    const WsWheel *wheel = audit->in.wheel;
    if (!wheel->metadata)
        return;
    g_autofree char *member = ws_wheel_metadata_name(wheel);
    const char *version = ws_headers_get(wheel->metadata, "Metadata-Version");
    if (!wheel->metadata->is_utf8) {
        ws_report(audit, member, "the file is not in UTF-8");
    } else if (!version || !ws_text_matches("1\\.[0-2]|2\\.[1-5]", version)) {
        ws_report(audit, member,
                  "Metadata-Version is %.20s, and PyPI takes 1.0 to 1.2 and 2.1 to 2.5",
                  version ? version : "absent");
    } else {
        g_autoptr(GHashTable) seen_kinds = g_hash_table_new(NULL, NULL);
        g_autoptr(GHashTable) labels = ws_table_new(NULL);
        WS_EACH (const WsField, field, wheel->metadata->fields)
            check_field(audit, member, &(Metadata){wheel, version, seen_kinds, labels}, field);
    }
}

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
        ws_report(audit, NULL, "PyPI takes no local version, such as %s%s",
                  strchr(wheel->name->version, '+'),
                  wheel->sdist ? "" : "; see `reseal --local-version`");
    if (strlen(wheel->file_name) > LONGEST_FILE_NAME)
        ws_report(audit, NULL, "the file name has %zu bytes, and PyPI stores at most %zu",
                  strlen(wheel->file_name), LONGEST_FILE_NAME);
    WS_EACH (const char, tag, wheel->name->tags[WS_TAG_PLATFORM])
        if (!ws_text_matches(accepted_platforms, tag))
            ws_report(audit, NULL, "PyPI does not take the platform tag %s%s", tag,
                      g_str_has_prefix(tag, "linux_") ? "; see `wheelseal repair`" : "");
}

/* PEP 625. */
static void check_sdist_name(WsAudit *audit)
{
    const WsWheel *sdist = audit->in.wheel;
    g_autofree char *version = ws_version_normalize(sdist->name->version);
    g_autofree char *ending = g_strconcat("-", version, ".tar.gz", NULL);
    if (version && !strchr(version, '+') && !g_str_has_suffix(sdist->file_name, ending))
        ws_report(audit, NULL, "the file name must end in %s", ending);
}

static void check_dist_info(WsAudit *audit)
{
    const WsWheel *wheel = audit->in.wheel;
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
        ws_report(
            audit, NULL,
            "the wheel unpacks to %s, over %d times its size, which PyPI takes for a ZIP bomb",
            ws_size_exact(unpacked).text, HIGHEST_RATIO);
    WS_EACH_IN_ARRAY (const WsZipEntry, entry, wheel->zip->entries)
        if (entry->method != WS_ZIP_STORED && entry->method != WS_ZIP_DEFLATED)
            ws_report(audit, entry->name, "the member is neither stored nor deflated");
}

static void check_upload(WsAudit *audit)
{
    if (!audit->in.options->pypi)
        return;
    check_file_name(audit);
    if (audit->in.wheel->sdist) {
        check_sdist_name(audit);
    } else {
        check_dist_info(audit);
        check_compression(audit);
    }
    check_metadata(audit);
    ws_check_entry_points(audit, WS_READER_PYPI);
    ws_report_as(audit, WS_SEVERITY_NOTE, NULL,
                 "not checked: README rendering, and what only PyPI knows");
}

const WsRule ws_rule_pypi_upload = {
    "pypi-upload",
    WS_SEVERITY_ERROR,
    "PyPI would reject the upload",
    "Under --pypi, the file name, platform tags, compression, METADATA or PKG-INFO and entry "
    "points are held to PyPI's rules, offline. A note says what is not checked: how the README "
    "renders, and what only PyPI knows, which is permissions, quotas, file names used before and "
    "its scan for obfuscated code.",
    "fix errors in pyproject.toml, or in a wheel with `wheelseal reseal`; `twine check` tests the "
    "README",
    check_upload,
    WS_RULE_ON_SDIST,
};

static void check_licences(WsAudit *audit, const char *member, const char *expression)
{
    g_autoptr(GPtrArray) words = split_expression(expression);
    char before = '(';
    WS_EACH (const char, word, words) {
        const char *list = before == 'w' ? "licence-exception" : "licence";
        g_autofree char *name = g_ascii_strdown(word, (gssize)strcspn(word, "+"));
        bool is_custom = before != 'w' && g_str_has_prefix(name, "licenseref-");
        before = classify(word);
        if (before == 'n' && !is_custom && !ws_name_is_known(list, name))
            ws_report(audit, member, "License-Expression has %.80s, which is not a known %s", word,
                      g_str_equal(list, "licence") ? "SPDX licence" : "SPDX exception");
    }
}

static void check_lists(WsAudit *audit)
{
    const WsHeaders *metadata = audit->in.wheel->metadata;
    if (!audit->in.options->pypi)
        return;
    g_autofree char *member = ws_wheel_metadata_name(audit->in.wheel);
    g_autoptr(GPtrArray) classifiers = ws_headers_get_all(metadata, "Classifier");
    WS_EACH (const char, classifier, classifiers)
        if (*classifier && !ws_name_is_known("classifier", classifier) && !is_private(classifier) &&
            !ws_name_is_known("retired-classifier", classifier))
            ws_report(audit, member, "\"%.200s\" is not a known classifier", classifier);
    const char *expression = ws_headers_get(metadata, "License-Expression");
    if (expression)
        check_licences(audit, member, expression);
}

const WsRule ws_rule_pypi_unknown = {
    "pypi-unknown",
    WS_SEVERITY_WARNING,
    "A classifier or a licence is not on wheelseal's lists",
    "PyPI rejects a classifier that it does not list, and a licence that SPDX does not. Both lists "
    "grow, so under --pypi a name that this release of wheelseal does not know is only a warning.",
    "correct the spelling, or use LicenseRef-NAME for a licence of your own; if PyPI has the name "
    "by now, --ignore pypi-unknown",
    check_lists,
    WS_RULE_ON_SDIST,
};
