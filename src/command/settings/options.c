#include "command/settings/options.h"

#include "binary/cpu/features.h"
#include "binary/gpu/code.h"
#include "command/settings/settings.h"
#include "platform/tag.h"
#include "wheel/requirement.h"
#include "wheel/scheme.h"
#include "wheel/version.h"

static bool expect(bool is_valid, const char *value, const char *what, GError **error)
{
    return is_valid || ws_fail(error, WS_ERROR_USAGE, "\"%s\" is not %s", value, what);
}

static bool check_build(const char *value, GError **error)
{
    return expect(!*value || ws_build_tag_is_valid(value), value,
                  "a build tag, which starts with a digit and has no dash", error);
}

static bool check_cpu_baseline(const char *value, GError **error)
{
    return ws_cpu_parse(value, NULL, NULL, error);
}

static bool check_cuda_arch(const char *value, GError **error)
{
    g_autoptr(GPtrArray) wanted = ws_gpu_parse_wanted(value, error);
    return wanted != NULL;
}

static bool check_plat(const char *value, GError **error)
{
    WsPlatform platform;
    return expect(
        g_str_equal(value, "auto") || (ws_platform_parse(value, &platform) && platform.libc), value,
        "auto or a tag such as manylinux_2_28_aarch64 or musllinux_1_2_x86_64", error);
}

static bool check_requirement(const char *value, GError **error)
{
    g_autoptr(WsRequirement) requirement = ws_requirement_parse(value);
    return expect(requirement && ws_text_matches("[ -~]+", value), value,
                  "one requirement, such as numpy>=2,<3", error);
}

static bool check_version(const char *value, GError **error)
{
    g_autofree char *normal = ws_version_normalize(value);
    return expect(normal != NULL, value, "a version, such as 2.1.0rc1", error);
}

#define OPTION(name, field, kind, placeholder) \
    name, G_STRUCT_OFFSET(WsSettings, field), WS_OPTION_##kind, placeholder

#define FORM(regex, words) .pattern = (regex), .form = (words)
#define TAG_LIST \
    FORM("[+-]?\\w+(\\.\\w+)*", "a list of tags: letters, digits and _, joined by dots")
#define JUDGES (WS_REPAIR | WS_CHECK | WS_SHRINK | WS_SHOW)

const WsOption ws_options[] = {
    {OPTION("wheel-dir", wheel_dir, TEXT, "DIR"), WS_WRITERS, "The folder to write wheels to", 'w',
     .fallback = "wheelhouse", .path = WS_PATH_WHOLE, .rival = "in-place", .heading = "Writing"},
    {OPTION("in-place", in_place, FLAG, NULL), WS_WRITERS,
     "Replace the input wheel, instead of writing to --wheel-dir", .rival = "wheel-dir"},
    {OPTION("dry-run", dry_run, FLAG, NULL), WS_WRITERS,
     "Report in full what would be done, but write no wheel"},
    {OPTION("add", files.add, LIST, "PATH=MEMBER"), WS_REPAIR | WS_RESEAL,
     "Add the file or folder PATH to the wheel as MEMBER, replacing what is there",
     .path = WS_PATH_BEFORE_EQUALS},
    {OPTION("remove", files.remove, LIST, "GLOB"), WS_WRITERS,
     "Remove the matching files from the wheel", .is_step = true},
    {OPTION("add-requirement", requirements.add, LIST, "REQUIREMENT"), WS_REPAIR | WS_RESEAL,
     "Add this requirement to Requires-Dist", .check = check_requirement},
    {OPTION("remove-requirement", requirements.remove, LIST, "PROJECT"), WS_REPAIR | WS_RESEAL,
     "Remove the matching projects from Requires-Dist",
     FORM(" *[\\w.*?-]+ *",
          "one project's name, without a version, or a pattern such as nvidia-*")},
    {OPTION("zip-compression-level", zip_compression_level, NUMBER, "N"), WS_WRITERS,
     "Recompress every file, at a level from 0 to 12", 'z', "AUDITWHEEL_ZIP_COMPRESSION_LEVEL",
     FORM("\\d|1[0-2]", "a level from 0 to 12"), .is_step = true},
    {OPTION("cache-dir", cache_dir, TEXT, "DIR"), WS_REPAIR | WS_SHRINK,
     "Keep compressed libraries here, for later runs", .path = WS_PATH_WHOLE},
    {OPTION("cache-size", cache_size, SIZE, "SIZE"), WS_REPAIR | WS_SHRINK,
     "The size limit of --cache-dir", .fallback = "2GiB"},
    {OPTION("source-date-epoch", source_date_epoch, NUMBER, "SECONDS"), WS_WRITERS,
     "Set the timestamp of every file in the wheel", .variable = "SOURCE_DATE_EPOCH"},

    {OPTION("replace", repair.replace, LIST, "LIB=FILE"), WS_REPAIR | WS_SHOW,
     "Bundle FILE in place of this library", .path = WS_PATH_AFTER_EQUALS, .heading = "Libraries"},
    {OPTION("drop", repair.drop, LIST, "LIB"), WS_REPAIR | WS_SHOW,
     "Remove this library and every dependency on it, unless its symbols are used"},
    {OPTION("add-lib", repair.add_lib, LIST, "FILE"), WS_REPAIR | WS_SHOW,
     "Also bundle this library, which dlopen loads, and keep its name", .path = WS_PATH_WHOLE},
    {OPTION("bundle-from", repair.bundle_from, LIST, "WHEEL"), WS_REPAIR,
     "Bundle the needed libraries from this wheel, and remove it from the requirements",
     .path = WS_PATH_WHOLE},
    {OPTION("unbundle", repair.unbundle, LIST, "LIB"), WS_REPAIR,
     "Remove this bundled library, and require the --with wheel that has it"},
    {OPTION("lib-dir", repair.lib_dir, TEXT, "DIR"), WS_REPAIR,
     "Bundle into this folder of the wheel, instead of <name>.libs", .check = ws_check_lib_dir,
     .rival = "lib-sdir"},
    {OPTION("lib-sdir", repair.lib_sdir, TEXT, "SUFFIX"), WS_REPAIR,
     "Bundle into the folder <name>SUFFIX", 'L', .fallback = ".libs", .may_be_empty = true,
     .rival = "lib-dir"},
    {OPTION("keep-name", repair.keep_name, LIST, "LIB"), WS_REPAIR,
     "Bundle this library under its SONAME, without a hash"},
    {OPTION("hash-salt", repair.hash_salt, TEXT, "TEXT"), WS_REPAIR,
     "Mix this into the hash in each bundled library's name, so that no other wheel shares the "
     "name"},
    {OPTION("dedupe", repair.dedupe, FLAG, NULL), WS_REPAIR | WS_SHRINK,
     "Keep one copy of identical libraries, and relink their dependents to it", .is_step = true},
    {OPTION("forbid-source", repair.forbid_source, LIST, "GLOB"), WS_REPAIR,
     "Fail if a library would be bundled from a matching path"},

    {OPTION("rpath", repair.rpath, LIST, "GLOB=PATHS"), WS_REPAIR,
     "Add these RPATH entries to the matching binaries", .is_literal = true,
     .heading = "Search paths"},
    {OPTION("remove-rpath", repair.remove_rpath, LIST, "[GLOB=]PATHS"), WS_REPAIR,
     "Remove the matching RPATH and RUNPATH entries, from all binaries or those that GLOB matches",
     .is_literal = true},
    {OPTION("runpath", repair.runpath, FLAG, NULL), WS_REPAIR,
     "Write RUNPATH instead of RPATH, so that LD_LIBRARY_PATH overrides it"},
    {OPTION("sysroot", repair.sysroot, TEXT, "DIR"), WS_REPAIR | WS_SHOW,
     "Search for libraries under this root instead of /, as for another architecture",
     .path = WS_PATH_WHOLE},
    {OPTION("ldpaths", repair.ldpaths, TEXT, "DIRS"), WS_REPAIR | WS_SHOW,
     "Search these folders for libraries instead of the system's and LD_LIBRARY_PATH",
     .path = WS_PATH_COLON_LIST, .may_be_empty = true},
    {OPTION("library-path", repair.library_path, TEXT, "DIRS"), WS_REPAIR | WS_SHOW,
     "Search these folders for libraries before the system's",
     .variable = "AUDITWHEEL_LD_LIBRARY_PATH", .path = WS_PATH_COLON_LIST},
    {OPTION("ld-library-path", repair.ld_library_path, TEXT, "DIRS"), WS_REPAIR | WS_SHOW,
     "Search these folders after --library-path, unless --ldpaths or --sysroot is given",
     .variable = "LD_LIBRARY_PATH", .path = WS_PATH_COLON_LIST, .may_be_empty = true},

    {OPTION("clear-execstack", repair.clear_execstack, FLAG, NULL), WS_REPAIR,
     "Clear the executable-stack flag of libraries", .heading = "Editing binaries"},
    {OPTION("strip", repair.strip, FLAG, NULL), WS_REPAIR | WS_SHRINK,
     "Strip all symbols that the loader does not need", .is_step = true},
    {OPTION("strip-debug", repair.strip_debug, FLAG, NULL), WS_REPAIR | WS_SHRINK,
     "Strip debug sections only", .is_step = true},
    {OPTION("strip-program", repair.strip_program, TEXT, "PROGRAM"), WS_REPAIR | WS_SHRINK,
     "Strip with this program, instead of the target's strip or llvm-strip",
     .path = WS_PATH_IF_SLASHED},
    {OPTION("patcher", repair.patcher, TEXT, "patchelf|lief-patchelf|none"), WS_REPAIR,
     "As in auditwheel: none forbids editing binaries, and the others mean the built-in editor",
     .variable = "AUDITWHEEL_PATCHER"},

    {OPTION("plat", repair.plat, TEXT, "TAG"), WS_REPAIR,
     "The platform tag to repair for, such as manylinux_2_28_x86_64; auto picks the oldest that "
     "the binaries allow",
     .variable = "AUDITWHEEL_PLAT", .fallback = "auto", .check = check_plat,
     .heading = "Platform tag"},
    {OPTION("only-plat", repair.only_plat, FLAG, NULL), WS_REPAIR,
     "Do not add an older tag than --plat, even if the wheel qualifies"},
    {OPTION("no-update-tags", repair.no_update_tags, FLAG, NULL), WS_REPAIR,
     "Keep the file name and the tags"},
    {OPTION("allow-pure-python-wheel", repair.allow_pure_python_wheel, FLAG, NULL),
     WS_REPAIR | WS_SHOW, "Accept a wheel without binaries, which repair copies"},

    {OPTION("prune-gpu", shrink.prune_gpu, FLAG, NULL), WS_SHRINK,
     "Keep only the CUDA code that the GPUs of --cuda-arch would run", .heading = "Shrinking",
     .is_step = true},
    {OPTION("compress-gpu", shrink.compress_gpu, FLAG, NULL), WS_SHRINK,
     "Recompress CUDA code with zstd", .is_step = true},
    {OPTION("split-debug", shrink.split_debug, TEXT, "DIR"), WS_SHRINK,
     "Move debug sections to DIR/.build-id, where a debugger finds them", .path = WS_PATH_WHOLE,
     .is_step = true},
    {OPTION("estimate", shrink.estimate, FLAG, NULL), WS_SHRINK,
     "Only estimate what each step would save, even if the recipe names steps"},
    {OPTION("only", shrink.only, FLAG, NULL), WS_SHRINK,
     "Take only the steps on the command line, not those of the recipe or the environment",
     .is_flag_only = true},

    {OPTION("python-tag", name.tags[WS_TAG_PYTHON], TEXT, "TAGS"), WS_RESEAL,
     "Set the Python tags, joined by dots; +TAGS adds and -TAGS removes", TAG_LIST,
     .heading = "Names"},
    {OPTION("abi-tag", name.tags[WS_TAG_ABI], TEXT, "TAGS"), WS_RESEAL,
     "Set the ABI tags, joined by dots; +TAGS adds and -TAGS removes", TAG_LIST},
    {OPTION("platform-tag", name.tags[WS_TAG_PLATFORM], TEXT, "TAGS"), WS_RESEAL,
     "Set the platform tags, joined by dots; +TAGS adds and -TAGS removes", TAG_LIST},
    {OPTION("build", name.build, TEXT, "NUMBER"), WS_RESEAL,
     "Set the build tag; an empty one removes it", .check = check_build, .may_be_empty = true},
    {OPTION("set-version", name.set_version, TEXT, "VERSION"), WS_RESEAL, "Set the version",
     .check = check_version},
    {OPTION("local-version", name.local_version, TEXT, "LABEL"), WS_RESEAL,
     "Set what follows the + in the version; an empty one removes it",
     FORM("|\\+?[A-Za-z0-9]+([-_.][A-Za-z0-9]+)*", "a local version, such as cu128"),
     .may_be_empty = true},
    {OPTION("normalize-name", name.normalize_name, FLAG, NULL), WS_RESEAL,
     "Normalize the project's name and the version, as PyPI requires"},

    {OPTION("max-size", check.max_size, SIZE, "SIZE"), JUDGES,
     "Fail if the wheel is larger than this", .heading = "Rules"},
    {OPTION("max-unpacked-size", check.max_unpacked_size, SIZE, "SIZE"), JUDGES,
     "Fail if the wheel unpacks to more than this"},
    {OPTION("max-lib-size", check.max_lib_size, SIZE, "SIZE"), JUDGES,
     "Fail if any one binary is larger than this", .fallback = "2GiB"},
    {OPTION("baseline", baseline, TEXT, "FILES"), JUDGES,
     "The last release, to compare with: a wheel, a folder or a quoted pattern",
     .path = WS_PATH_WHOLE},
    {OPTION("max-growth", check.max_growth, TEXT, "PERCENT"), JUDGES,
     "Fail if the wheel has grown by more than this since --baseline",
     FORM("\\d+(\\.\\d+)? ?%?", "a percentage, such as 5 or 2.5%")},
    {OPTION("require-dynamic", check.require_dynamic, LIST, "LIB"), JUDGES,
     "Fail unless some binary links this library dynamically, and none statically"},
    {OPTION("forbid-lib", check.forbid_lib, LIST, "LIB"), JUDGES,
     "Fail if this library is bundled or is a dependency"},
    {OPTION("forbid-symbol", check.forbid_symbol, LIST, "GLOB"), JUDGES,
     "Fail if a binary exports a matching symbol"},
    {OPTION("cuda-arch", check.cuda_arch, TEXT, "LIST"), JUDGES,
     "The exact GPU targets that the wheel must have, such as 8.0;9.0+PTX",
     .check = check_cuda_arch},
    {OPTION("cpu-baseline", check.cpu_baseline, LIST, "CPU"), JUDGES,
     "The oldest processor that the wheel must load on, such as armv8.2-a+fp16 or x86-64-v3",
     .check = check_cpu_baseline},
    {OPTION("hot-symbols", hot_symbols, TEXT, "FILE"), JUDGES,
     "Fail unless the functions in this file, one to a line, lie together in .text",
     .path = WS_PATH_WHOLE},
    {OPTION("with", with, LIST, "WHEEL"), JUDGES,
     "Assume that this wheel is installed too, and look for libraries in it",
     .path = WS_PATH_WHOLE},
    {OPTION("exclude", check.exclude, LIST, "LIB"), JUDGES,
     "Assume that the user's system provides this library, and do not bundle it",
     .may_be_empty = true},
    {OPTION("preload", check.preload, LIST, "GLOB"), JUDGES,
     "Assume that the package's Python code loads the matching libraries first"},
    {OPTION("disable-isa-ext-check", check.disable_isa_ext_check, FLAG, NULL), JUDGES | WS_RESEAL,
     "Allow binaries that need x86-64-v2 or later"},
    {OPTION("pypi", check.pypi, FLAG, NULL), JUDGES,
     "Also check PyPI's upload rules, and its limit of 100 MiB"},
    {OPTION("ignore", check.ignore, LIST, "RULE[:GLOB]"), JUDGES | WS_RESEAL,
     "Waive a rule, for all files or those that GLOB matches"},
    {OPTION("strict", check.strict, FLAG, NULL), JUDGES | WS_RESEAL, "Treat warnings as errors"},

    {OPTION("format", format, TEXT, "text|json|github|html"), WS_EVERY_COMMAND,
     "The report's format; html is only for show", .fallback = "text", .is_for_whole_run = true,
     .heading = "General"},
    {OPTION("job-summary", job_summary, TEXT, "FILE"), WS_EVERY_COMMAND & ~WS_RULES,
     "With --format github, append the report here as Markdown", .variable = "GITHUB_STEP_SUMMARY",
     .path = WS_PATH_WHOLE, .is_for_whole_run = true},
    {OPTION("color", color, TEXT, "auto|always|never"), WS_EVERY_COMMAND,
     "When to use colour; auto means on a terminal, unless NO_COLOR is set", .fallback = "auto",
     .is_for_whole_run = true},
    {OPTION("quiet", quiet, FLAG, NULL), WS_EVERY_COMMAND,
     "Report only errors and the files written", 'q', .is_for_whole_run = true},
    {OPTION("verbose", verbose, FLAG, NULL), WS_EVERY_COMMAND,
     "Report the details, and every item of long lists", 'v', .is_for_whole_run = true},
    {OPTION("jobs", jobs, NUMBER, "N"), WS_EVERY_COMMAND,
     "Use this many threads, instead of one for each usable CPU", 'j', "MAX_JOBS",
     FORM("0*[1-9]\\d{0,3}", "a number from 1 to 9999")},
    {OPTION("max-memory", max_memory, SIZE, "SIZE"), WS_EVERY_COMMAND,
     "Use fewer threads to stay within this much memory"},
    {OPTION("temp-dir", temp_dir, TEXT, "DIR"), WS_EVERY_COMMAND,
     "The folder in which large files are unpacked", .variable = "TMPDIR", .fallback = "/tmp",
     .path = WS_PATH_WHOLE},
    {OPTION("config", config, TEXT, "FILE"), WS_EVERY_COMMAND,
     "Read this recipe instead of wheelseal.toml or pyproject.toml", .path = WS_PATH_WHOLE,
     .is_flag_only = true},
    {OPTION("help", help, FLAG, NULL), WS_EVERY_COMMAND, "Show the help", 'h',
     .is_flag_only = true},
    {OPTION("version", version, FLAG, NULL), WS_EVERY_COMMAND, "Show the version", 'V',
     .is_flag_only = true},
    {NULL},
};

const WsOption *ws_option_find(const char *name)
{
    for (const WsOption *option = ws_options; option->name; option++)
        if (g_str_equal(option->name, name))
            return option;
    return NULL;
}

const char *ws_option_suggest(const char *typed, guint commands)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const WsOption *option = ws_options; option->name; option++)
        if (option->commands & commands)
            g_ptr_array_add(names, (char *)option->name);
    return ws_text_nearest(typed, names);
}

char *ws_option_variable(const WsOption *option)
{
    g_autofree char *capitals = g_ascii_strup(option->name, -1);
    return g_strconcat(WS_VARIABLE_PREFIX, g_strdelimit(capitals, "-", '_'), NULL);
}

GPtrArray *ws_option_choices(const WsOption *option)
{
    return option->placeholder && strchr(option->placeholder, '|')
               ? ws_strings_split(option->placeholder, "|")
               : NULL;
}

bool ws_fail_unknown(GError **error, const char *kind, const char *typed, const char *nearest,
                     const char *manual)
{
    if (nearest)
        return ws_fail(error, WS_ERROR_USAGE, "there is no %s \"%s\"; did you mean %s?", kind,
                       typed, nearest);
    return ws_fail(error, WS_ERROR_USAGE, "there is no %s \"%s\"; see %s", kind, typed, manual);
}

char *ws_option_usage(const WsOption *option)
{
    char letter[] = {'-', option->letter, ',', ' ', '\0'};
    return g_strconcat(option->letter ? letter : "", "--", option->name,
                       option->placeholder ? " " : "", option->placeholder, NULL);
}

char *ws_option_describe(const WsOption *option)
{
    g_autoptr(GPtrArray) notes = ws_strings_new();
    if (option->kind == WS_OPTION_LIST)
        ws_strings_add(notes, "repeatable");
    if (option->variable)
        ws_strings_add(notes, "or set %s", option->variable);
    if (option->fallback)
        ws_strings_add(notes, "default %s", option->fallback);
    g_autofree char *joined = ws_strings_join(notes, "; ");
    return notes->len ? g_strdup_printf("%s (%s)", option->help, joined) : g_strdup(option->help);
}
