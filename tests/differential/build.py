"""Makes a graph's files with ld alone, from small objects that are compiled once.

When a file is loaded, its constructors print:

    #3 init /where/it/is
    #3 binds shared_0 to #5
    #3 opens a to #2

A dlopen that fails ends the process. One of a computed name happens only if COMPUTED is set.
"""

import re
from functools import cache

from differential.graph import MACHINE, SYMBOLS
from support.programs import run

PRELUDE = """
int dprintf(int, const char *, ...), dladdr(void *, void *);
void *dlopen(const char *, int), *dlsym(void *, const char *), _exit(int);
char *getenv(const char *);
__attribute__((visibility("hidden"))) int identity(void);
#define AT_LOAD __attribute__((constructor)) static void at_load(void)
#define RTLD_NOW 2
"""
LIBC = ["dprintf", "dladdr", "dlopen", "dlsym", "_exit", "getenv", "__libc_start_main"]
DRIVER = "int main(int count, char **words) { return !dlopen(words[count - 1], RTLD_NOW); }"
WEAK = "__attribute__((weak)) "


def identity_source(number):
    """Two builds whose numbers are both odd differ only in their data, and not in their code."""
    value = "*(const volatile int *)&number" if number % 2 else number
    return f"""
    static const int number = {number};
    int identity(void) {{ return {value}; }}
    AT_LOAD {{
        const char *info[4];
        dladdr(at_load, info);
        dprintf(1, "#%d init %s\\n", identity(), info[0]);
    }}"""


def use_source(symbol, is_weak):
    return f"""
    {WEAK * is_weak} int {symbol}(void);
    AT_LOAD {{ dprintf(1, "#%d binds {symbol} to #%d\\n", identity(), {symbol} ? {symbol}() : 0); }}
    """


def open_source(name, is_computed, stem):
    spell = f'const char *name = "{name}";'
    if is_computed:
        code = ",".join(str(ord(letter) + 128) for letter in name)
        spell = f"""
        static const volatile unsigned char code[] = {{{code}}};
        char name[sizeof code + 1] = {{0}};
        for (unsigned at = 0; at < sizeof code; at++) name[at] = code[at] - 128;
        if (!getenv("COMPUTED")) return;"""
    return f"""
    AT_LOAD {{
        {spell}
        void *library = dlopen(name, RTLD_NOW);
        if (!library) _exit(3);
        int (*own)(void) = dlsym(library, "own_{stem}");
        dprintf(1, "#%d opens {stem} to #%d\\n", identity(), own ? own() : 0);
    }}"""


@cache
def part(target, source):
    flags = ["-c", "-O1", "-fno-stack-protector", "-fno-builtin", "-w"]
    return target.compile("part.o", PRELUDE + source, flags=flags)


@cache
def stub(target, name):
    """Stands for a library while linking. The real libc would take ld most of its time."""
    symbols = LIBC if name.startswith(("libc.", "libdl.")) else SYMBOLS
    source = "".join(f"void {symbol}(void) {{}}\n" for symbol in symbols)
    return target.library(name, source, flags=["-nostdlib", "-fno-builtin", "-w"])


@cache
def driver(target):
    """Opens a module or a library as Python does."""
    return target.program("driver", PRELUDE + DRIVER)


@cache
def program_words(target):
    plan = run(target.compiler, "-###", "-pie", "-xc", "/dev/null").stderr.replace('"', "")
    start = re.search(r"\S*/Scrt1\.o", plan).group()
    interpreter = re.findall(r"-dynamic-linker (\S+)", plan)[-1]
    main = part(target, "int main(void) { return 0; }")
    return ["-pie", "--export-dynamic", "-dynamic-linker", interpreter, start, main]


def link(target, file, machine, output):
    sources = [identity_source(file.identity)]
    sources += [
        f"{WEAK * is_weak}int {symbol}(void) {{ return identity(); }}"
        for symbol, is_weak in file.defines.items()
    ]
    sources += [use_source(*use) for use in file.uses.items()]
    sources += [open_source(*key, library.stem) for key, library in file.opens.items()]
    if file.kind == "module":
        sources.append(f"void *PyInit_{file.name.partition('.')[0]}(void) {{ return 0; }}")

    words = [*program_words(target)] if file.kind == "program" else ["-shared"]
    words += [part(target, source) for source in sources]
    words += [stub(target, name) for name in file.needs]
    words.append(stub(target, "libc.so" if target.is_musl else "libc.so.6"))
    words += [] if target.is_musl else [stub(target, "libdl.so.2")]  # dlopen's home before 2.34
    if file.soname:
        words.append(f"-soname={file.soname}")
    if file.has_build_id:
        words.append(f"--build-id=0x{file.identity:040x}")
    if file.path:
        entries = [f"{machine}{entry}" if entry[0] == "/" else entry for entry in file.path]
        tags = "--enable-new-dtags" if file.tag == "RUNPATH" else "--disable-new-dtags"
        words += [tags, f"-rpath={':'.join(entries)}"]
    run("ld", "--no-as-needed", *words, "-o", output)


def build(graph, target, machine):
    """Fills the folder `machine`, and returns the wheel's members."""
    for folder in [*MACHINE, "/store"]:
        (machine / folder[1:]).mkdir(parents=True)
    (machine / "lib64").symlink_to(MACHINE[-1][1:])
    members = {}
    for file in graph.files:
        if file.in_wheel:
            link(target, file, machine, machine / "member")
            members[file.place] = (machine / "member").read_bytes()
            (machine / "member").unlink()
            continue
        place, real = machine / file.place[1:], machine / (file.real or file.place)[1:]
        if not file.is_only_a_link:
            link(target, file, machine, real)
        if file.real:
            place.symlink_to(real.name if real.parent == place.parent else real)
        if file.alias:
            place.with_name(file.alias).symlink_to(file.name)
    return members
