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
    {OPTION("wheel-dir", wheel_dir, TEXT, "DIR"), WS_WRITERS, "Where to write the result", 'w',
     .fallback = "wheelhouse", .path = WS_PATH_WHOLE, .rival = "in-place", .heading = "Writing"},
    {OPTION("in-place", in_place, FLAG, NULL), WS_WRITERS, "Replace the input instead",
     .rival = "wheel-dir"},
    {OPTION("dry-run", dry_run, FLAG, NULL), WS_WRITERS,
     "Do all the work in --temp-dir, and keep only the report"},
    {OPTION("add", files.add, LIST, "PATH=MEMBER"), WS_REPAIR | WS_RESEAL,
     "Add or replace a file or a tree", .path = WS_PATH_BEFORE_EQUALS},
    {OPTION("remove", files.remove, LIST, "GLOB"), WS_WRITERS, "Remove the matching members",
     .is_step = true},
    {OPTION("add-requirement", requirements.add, LIST, "REQUIREMENT"), WS_REPAIR | WS_RESEAL,
     "Add this line of Requires-Dist", .check = check_requirement},
    {OPTION("remove-requirement", requirements.remove, LIST, "PROJECT"), WS_REPAIR | WS_RESEAL,
     "Remove each line of Requires-Dist for the matching projects",
     FORM(" *[\\w.*?-]+ *",
          "one project's name, without a version, or a pattern such as nvidia-*")},
    {OPTION("zip-compression-level", zip_compression_level, NUMBER, "N"), WS_WRITERS,
     "Compress every member afresh, at level 0 to 12", 'z', "AUDITWHEEL_ZIP_COMPRESSION_LEVEL",
     FORM("\\d|1[0-2]", "a level from 0 to 12"), .is_step = true},
    {OPTION("cache-dir", cache_dir, TEXT, "DIR"), WS_REPAIR | WS_SHRINK,
     "Keep compressed libraries here, for later runs", .path = WS_PATH_WHOLE},
    {OPTION("cache-size", cache_size, SIZE, "SIZE"), WS_REPAIR | WS_SHRINK,
     "The most that --cache-dir may hold", .fallback = "2GiB"},
    {OPTION("source-date-epoch", source_date_epoch, NUMBER, "SECONDS"), WS_WRITERS,
     "Give every member this time", .variable = "SOURCE_DATE_EPOCH"},

    {OPTION("replace", repair.replace, LIST, "LIB=FILE"), WS_REPAIR | WS_SHOW,
     "Take this library from FILE", .path = WS_PATH_AFTER_EQUALS, .heading = "Libraries"},
    {OPTION("drop", repair.drop, LIST, "LIB"), WS_REPAIR | WS_SHOW,
     "Remove this library, and every need for it"},
    {OPTION("add-lib", repair.add_lib, LIST, "FILE"), WS_REPAIR | WS_SHOW,
     "Bundle a library that is only loaded by dlopen, under this name", .path = WS_PATH_WHOLE},
    {OPTION("bundle-from", repair.bundle_from, LIST, "WHEEL"), WS_REPAIR,
     "Bundle what is needed from this wheel, and stop requiring it", .path = WS_PATH_WHOLE},
    {OPTION("unbundle", repair.unbundle, LIST, "LIB"), WS_REPAIR,
     "Leave this library to the --with wheel that has it, and require that"},
    {OPTION("lib-dir", repair.lib_dir, TEXT, "DIR"), WS_REPAIR,
     "The wheel's folder for bundled libraries, instead of <name>.libs", .check = ws_check_lib_dir,
     .rival = "lib-sdir"},
    {OPTION("lib-sdir", repair.lib_sdir, TEXT, "SUFFIX"), WS_REPAIR,
     "Bundle into the folder <name>SUFFIX", 'L', .fallback = ".libs", .may_be_empty = true,
     .rival = "lib-dir"},
    {OPTION("keep-name", repair.keep_name, LIST, "LIB"), WS_REPAIR,
     "Bundle it under its SONAME, with no hash"},
    {OPTION("hash-salt", repair.hash_salt, TEXT, "TEXT"), WS_REPAIR,
     "Mix this into the hashed names, so that no other wheel shares them"},
    {OPTION("dedupe", repair.dedupe, FLAG, NULL), WS_REPAIR | WS_SHRINK,
     "Of identical libraries keep one, and point their users at it", .is_step = true},
    {OPTION("forbid-source", repair.forbid_source, LIST, "GLOB"), WS_REPAIR,
     "Refuse to bundle from such a path"},
    {OPTION("rpath", repair.rpath, LIST, "GLOB=PATHS"), WS_REPAIR,
     "Add search path entries to the matching members", .is_literal = true},
    {OPTION("remove-rpath", repair.remove_rpath, LIST, "[GLOB=]PATHS"), WS_REPAIR,
     "Remove the matching search path entries, from all members or the matching ones",
     .is_literal = true},
    {OPTION("runpath", repair.runpath, FLAG, NULL), WS_REPAIR,
     "Write DT_RUNPATH, which yields to LD_LIBRARY_PATH, and not DT_RPATH"},
    {OPTION("sysroot", repair.sysroot, TEXT, "DIR"), WS_REPAIR | WS_SHOW,
     "Search this root instead of the host's", .path = WS_PATH_WHOLE},
    {OPTION("ldpaths", repair.ldpaths, TEXT, "DIRS"), WS_REPAIR | WS_SHOW,
     "Search these folders instead of the system's and LD_LIBRARY_PATH", .path = WS_PATH_COLON_LIST,
     .may_be_empty = true},
    {OPTION("library-path", repair.library_path, TEXT, "DIRS"), WS_REPAIR | WS_SHOW,
     "Search these folders before the system's", .variable = "AUDITWHEEL_LD_LIBRARY_PATH",
     .path = WS_PATH_COLON_LIST},
    {OPTION("ld-library-path", repair.ld_library_path, TEXT, "DIRS"), WS_REPAIR | WS_SHOW,
     "Search these next, unless --ldpaths or --sysroot is given", .variable = "LD_LIBRARY_PATH",
     .path = WS_PATH_COLON_LIST, .may_be_empty = true},
    {OPTION("clear-execstack", repair.clear_execstack, FLAG, NULL), WS_REPAIR,
     "Stop libraries from asking for an executable stack"},
    {OPTION("strip", repair.strip, FLAG, NULL), WS_REPAIR | WS_SHRINK,
     "Strip all symbols that the loader does not need", .is_step = true},
    {OPTION("strip-debug", repair.strip_debug, FLAG, NULL), WS_REPAIR | WS_SHRINK,
     "Strip debug sections only", .is_step = true},
    {OPTION("strip-program", repair.strip_program, TEXT, "PROGRAM"), WS_REPAIR | WS_SHRINK,
     "Strip with this, instead of the target's strip or llvm-strip", .path = WS_PATH_IF_SLASHED},
    {OPTION("plat", repair.plat, TEXT, "TAG"), WS_REPAIR, "The platform tag to meet",
     .variable = "AUDITWHEEL_PLAT", .fallback = "auto", .check = check_plat},
    {OPTION("only-plat", repair.only_plat, FLAG, NULL), WS_REPAIR, "Add no better tag than --plat"},
    {OPTION("no-update-tags", repair.no_update_tags, FLAG, NULL), WS_REPAIR,
     "Keep the file name and the tags"},
    {OPTION("allow-pure-python-wheel", repair.allow_pure_python_wheel, FLAG, NULL),
     WS_REPAIR | WS_SHOW, "Copy a pure wheel instead of refusing it"},
    {OPTION("patcher", repair.patcher, TEXT, "patchelf|lief-patchelf|none"), WS_REPAIR,
     "With none, refuse to edit any binary; the others mean the built-in editor",
     .variable = "AUDITWHEEL_PATCHER"},

    {OPTION("prune-gpu", shrink.prune_gpu, FLAG, NULL), WS_SHRINK,
     "Keep only the CUDA code that the GPUs of --cuda-arch would run", .heading = "Shrinking",
     .is_step = true},
    {OPTION("compress-gpu", shrink.compress_gpu, FLAG, NULL), WS_SHRINK,
     "Recompress CUDA code with zstd", .is_step = true},
    {OPTION("split-debug", shrink.split_debug, TEXT, "DIR"), WS_SHRINK,
     "Move debug sections to DIR/.build-id, where a debugger finds them", .path = WS_PATH_WHOLE,
     .is_step = true},
    {OPTION("estimate", shrink.estimate, FLAG, NULL), WS_SHRINK,
     "Only weigh the steps, even if a recipe names some"},
    {OPTION("only", shrink.only, FLAG, NULL), WS_SHRINK,
     "Take no step that a recipe or a variable names", .is_flag_only = true},

    {OPTION("python-tag", name.tags[WS_TAG_PYTHON], TEXT, "TAGS"), WS_RESEAL,
     "Set the Python tags, joined by dots; +TAGS adds and -TAGS removes", TAG_LIST,
     .heading = "Names"},
    {OPTION("abi-tag", name.tags[WS_TAG_ABI], TEXT, "TAGS"), WS_RESEAL, "The same for the ABI tags",
     TAG_LIST},
    {OPTION("platform-tag", name.tags[WS_TAG_PLATFORM], TEXT, "TAGS"), WS_RESEAL,
     "The same for the platform tags", TAG_LIST},
    {OPTION("build", name.build, TEXT, "NUMBER"), WS_RESEAL,
     "Set the build tag; an empty one removes it", .check = check_build, .may_be_empty = true},
    {OPTION("set-version", name.set_version, TEXT, "VERSION"), WS_RESEAL, "Set the version",
     .check = check_version},
    {OPTION("local-version", name.local_version, TEXT, "LABEL"), WS_RESEAL,
     "Set what follows the + in the version; an empty one removes it",
     FORM("|\\+?[A-Za-z0-9]+([-_.][A-Za-z0-9]+)*", "a local version, such as cu128"),
     .may_be_empty = true},
    {OPTION("normalize-name", name.normalize_name, FLAG, NULL), WS_RESEAL,
     "Spell the project and the version as PyPI demands"},

    {OPTION("max-size", check.max_size, SIZE, "SIZE"), JUDGES, "Budget for the wheel's file",
     .heading = "Rules"},
    {OPTION("max-unpacked-size", check.max_unpacked_size, SIZE, "SIZE"), JUDGES,
     "Budget for the unpacked wheel"},
    {OPTION("max-lib-size", check.max_lib_size, SIZE, "SIZE"), JUDGES,
     "Budget for any one ELF file", .fallback = "2GiB"},
    {OPTION("baseline", baseline, TEXT, "FILES"), JUDGES,
     "The last release: a wheel, a folder or a quoted pattern", .path = WS_PATH_WHOLE},
    {OPTION("max-growth", check.max_growth, TEXT, "PERCENT"), JUDGES,
     "How much larger than --baseline the wheel may be",
     FORM("\\d+(\\.\\d+)? ?%?", "a percentage, such as 5 or 2.5%")},
    {OPTION("require-dynamic", check.require_dynamic, LIST, "LIB"), JUDGES,
     "Some member must link it dynamically, and none statically"},
    {OPTION("forbid-lib", check.forbid_lib, LIST, "LIB"), JUDGES,
     "It must be neither bundled nor needed"},
    {OPTION("forbid-symbol", check.forbid_symbol, LIST, "GLOB"), JUDGES, "It must not be exported"},
    {OPTION("cuda-arch", check.cuda_arch, TEXT, "LIST"), JUDGES,
     "The GPU targets to have, and no others, such as 8.0;9.0+PTX", .check = check_cuda_arch},
    {OPTION("cpu-baseline", check.cpu_baseline, LIST, "CPU"), JUDGES,
     "The oldest processor to load on, such as armv8.2-a+fp16 or x86-64-v3",
     .check = check_cpu_baseline},
    {OPTION("hot-symbols", hot_symbols, TEXT, "FILE"), JUDGES,
     "These functions, one a line, must be clustered in .text", .path = WS_PATH_WHOLE},
    {OPTION("with", with, LIST, "WHEEL"), JUDGES, "A wheel that is installed beside this one",
     .path = WS_PATH_WHOLE},
    {OPTION("exclude", check.exclude, LIST, "LIB"), JUDGES,
     "The user's system provides this library", .may_be_empty = true},
    {OPTION("preload", check.preload, LIST, "GLOB"), JUDGES,
     "The package's Python code loads these members first"},
    {OPTION("disable-isa-ext-check", check.disable_isa_ext_check, FLAG, NULL), JUDGES | WS_RESEAL,
     "Allow binaries that need x86-64-v2 or later"},
    {OPTION("pypi", check.pypi, FLAG, NULL), JUDGES,
     "Add PyPI's upload rules, and its limit of 100 MiB"},
    {OPTION("ignore", check.ignore, LIST, "RULE[:GLOB]"), JUDGES | WS_RESEAL,
     "Waive a rule, for all members or the matching ones"},
    {OPTION("strict", check.strict, FLAG, NULL), JUDGES | WS_RESEAL, "Treat warnings as errors"},

    {OPTION("format", format, TEXT, "text|json|github|html"), WS_EVERY_COMMAND,
     "The report's form; html is for show", .fallback = "text", .is_for_whole_run = true,
     .heading = "General"},
    {OPTION("job-summary", job_summary, TEXT, "FILE"), WS_EVERY_COMMAND & ~WS_RULES,
     "With --format github, append the report here as Markdown", .variable = "GITHUB_STEP_SUMMARY",
     .path = WS_PATH_WHOLE, .is_for_whole_run = true},
    {OPTION("color", color, TEXT, "auto|always|never"), WS_EVERY_COMMAND,
     "With auto, colour a terminal unless NO_COLOR is set", .fallback = "auto",
     .is_for_whole_run = true},
    {OPTION("quiet", quiet, FLAG, NULL), WS_EVERY_COMMAND,
     "Report only errors and the files written", 'q', .is_for_whole_run = true},
    {OPTION("verbose", verbose, FLAG, NULL), WS_EVERY_COMMAND, "Cut no list short", 'v',
     .is_for_whole_run = true},
    {OPTION("jobs", jobs, NUMBER, "N"), WS_EVERY_COMMAND,
     "Use this many threads, instead of one for each usable CPU", 'j', "MAX_JOBS",
     FORM("0*[1-9]\\d{0,3}", "a number from 1 to 9999")},
    {OPTION("max-memory", max_memory, SIZE, "SIZE"), WS_EVERY_COMMAND,
     "Use fewer threads to stay within this"},
    {OPTION("temp-dir", temp_dir, TEXT, "DIR"), WS_EVERY_COMMAND,
     "Where large members are unpacked", .variable = "TMPDIR", .fallback = "/tmp",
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
