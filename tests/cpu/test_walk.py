"""What `cpu-feature` says of code that runs while loading, beside what qemu does with it."""

import pytest

from cpu.machines import ARM, MODULE, X86
from support.compilers import cached
from support.programs import run

pytestmark = pytest.mark.full
on_both = pytest.mark.parametrize("machine", [ARM, X86], ids=["aarch64", "x86_64"])

START = "int value(void) { return 0; } __attribute__((constructor)) static void start(void)"
LEAK = "APART static void leak(void) { NEWER(); }"
EXEC = """void *PyModuleDef_Init(void *); void PyErr_SetString(void); int PyModule_AddIntConstant();
    static int exec(void *module) {
        if (PyModule_AddIntConstant(module) < 0) return -1;
        %s; return 0;
    }"""
SLOTS = """static void *slots[] = {(void *)5, 0, (void *)2, exec, 0, 0};
    static void *definition[13] = {[9] = slots};
    void *PyInit__core(void) { return PyModuleDef_Init(definition); }"""

# Each with the severity that it gets. qemu dies of exactly those that are errors.
MODULES = {
    "constructor": ("error", f"{LEAK} {START} {{ leak(); }}"),
    "init function": ("error", "int value(void) { NEWER(); return 1; }"),
    "exec slot": ("error", EXEC % "NEWER()" + SLOTS),
    "exec slot that is filled in": (
        "error",
        EXEC % "NEWER()"
        + """void *slots[4], *definition[13];
        void *PyInit__core(void) {
            slots[0] = (void *)2, slots[1] = exec, definition[9] = slots;
            return PyModuleDef_Init(definition);
        }""",
    ),
    "once": (
        "error",
        f"{LEAK} int once, pthread_once(); {START} {{ pthread_once(&once, leak); }}",
    ),
    "behind a flag of its own": (
        "error",
        f"{LEAK} static volatile int done; {START} {{ if (!done) done = 1, leak(); }}",
    ),
    "after a test that guards something else": (
        "error",
        f"{LEAK} volatile int n; {START} {{ if (HAS_IT()) n++; leak(); }}",
    ),
    "resolver": (
        "error",
        """static int one(void) { return 1; } static void *choose(void) { NEWER(); return one; }
        static int chosen(void) __attribute__((ifunc("choose")));
        int value(void) { return chosen(); }""",
    ),
    "behind something unknown": (
        "warning",
        f'{LEAK} char *getenv(const char *); {START} {{ if (getenv("NOT_SET")) leak(); }}',
    ),
    "behind another key of the auxiliary vector": (
        "warning",
        f"{LEAK} unsigned long getauxval(unsigned long); {START} {{ if (!getauxval(6)) leak(); }}",
    ),
    "behind a flag that is written through a pointer": (
        None,
        f"""{LEAK} struct {{ int other, no; }} flags;
        APART void ask(int *to) {{ to[1] = !HAS_IT(); }}
        int value(void) {{ ask((int *)&flags); if (!flags.no) leak(); return 1; }}""",
    ),
    "stored for later by the init function": (
        None,
        f"{LEAK} void (*later)(void);"
        + EXEC % ""
        + SLOTS.replace("{ return", "{ later = leak; return"),
    ),
    "behind a test": (None, f"{LEAK} {START} {{ if (HAS_IT()) leak(); }}"),
    "behind a function that tests": (
        None,
        f"""{LEAK} APART static int has(void) {{ return HAS_IT(); }}
        {START} {{ if (has()) leak(); }}""",
    ),
    "behind a flag that says no": (
        None,
        f"""{LEAK} static int lacks; APART static void deny(void) {{ lacks = 1; }}
        __attribute__((constructor)) static void start(void) {{ if (!HAS_IT()) deny(); }}
        int value(void) {{ if (!lacks) leak(); return 1; }}""",
    ),
    "behind an argument": (
        None,
        f"""{LEAK} int flag; APART static void use(int has) {{ if (has) leak(); }}
        __attribute__((constructor)) static void start(void) {{ flag = HAS_IT(); }}
        int value(void) {{ use(flag); return 1; }}""",
    ),
    "refused with an exception": (
        None,
        EXEC % "if (!HAS_IT()) return PyErr_SetString(), -1; NEWER()" + SLOTS,
    ),
    "chosen by a resolver": (
        None,
        """static int old(void) { return 1; } static int new(void) { NEWER(); return 1; }
        static void *choose(long hwcap) { return hwcap == 1 ? new : old; }
        static int chosen(void) __attribute__((ifunc("choose")));
        int value(void) { return chosen(); }""",
    ),
    "after the import": (None, "void later(void) { NEWER(); } int value(void) { return 1; }"),
    "after a call that does not return": (
        None,
        """void (*volatile stop)(void) __attribute__((noreturn)); int getpid(void);
        APART static void fail(void) { stop(); } void neighbour(void) { NEWER(); }
        int value(void) { if (!getpid()) fail(); return 1; }""",
    ),
}


def severities(wheelseal, path, *options):
    findings = wheelseal.check(path, *options, status=None).findings("cpu-feature")
    return [finding["severity"] for finding in findings]


@on_both
@pytest.mark.parametrize(("severity", "source"), MODULES.values(), ids=MODULES)
def test_a_stripped_module(wheelseal, tmp_path, machine, severity, source):
    module = machine.module(source, flags=["-s", "-fno-toplevel-reorder"])
    assert machine.dies_importing(tmp_path, module) == (severity == "error")
    found = severities(wheelseal, machine.wheel(tmp_path, {MODULE: module}))
    assert found == ([severity] if severity else [])


@pytest.mark.parametrize(
    ("machine", "flags"),
    [
        (ARM, "-O0"),
        (ARM, "-mbranch-protection=standard -Wl,-z,force-bti,-z,now"),
        (X86, "-O0"),
        (X86, "-fno-plt -Wl,-z,pack-relative-relocs"),
        (X86, "-fcf-protection -Wl,-z,ibtplt -fuse-ld=bfd"),
        (X86, "-fuse-ld=lld"),
    ],
    ids=lambda value: value if isinstance(value, str) else value.target.arch,
)
def test_other_builds(wheelseal, tmp_path, machine, flags):
    for name in "exec slot", "behind a function that tests":
        severity, source = MODULES[name]
        path = machine.wheel(tmp_path, {MODULE: machine.module(source, flags=flags.split())})
        assert severities(wheelseal, path) == ([severity] if severity else [])


@on_both
@pytest.mark.parametrize("is_guarded", [False, True])
def test_calls_lead_into_other_libraries(wheelseal, tmp_path, machine, is_guarded):
    library = machine.library(
        "libb.so", f"{LEAK} void work(void) {{ leak(); }} int has(void) {{ return HAS_IT(); }}"
    )
    call = "if (has()) work();" if is_guarded else "work();"
    source = f"void work(void); int has(void); int value(void) {{ {call} return 1; }}"
    module = machine.module(source, needs=[library], rpath="$ORIGIN")
    assert machine.dies_importing(tmp_path, module, library) != is_guarded
    path = machine.wheel(tmp_path, {MODULE: module, "demo/libb.so": library})
    findings = wheelseal.check(path, status=int(not is_guarded)).findings()
    assert [finding["member"] for finding in findings] == ["demo/libb.so"] * (not is_guarded)
    for finding in findings:
        assert finding["details"][0].endswith("in the function leak")
        chain = f"PyInit__core in {MODULE} -> value -> work in demo/libb.so -> leak"
        assert finding["details"][1] == f"calls from the module's init function: {chain}"


@pytest.mark.parametrize(
    ("machine", "flags"), [(ARM, "-pie"), (ARM, "-static"), (X86, "-no-pie"), (X86, "-static-pie")]
)
@pytest.mark.parametrize("test", ["1", "HAS_IT()"])
def test_a_program(wheelseal, tmp_path, machine, flags, test):
    source = f"{LEAK} void exit(int); int main(void) {{ if ({test}) leak(); exit(0); }}"
    program = machine.target.program("tool", machine.source(source), flags=["-O2", "-s", flags])
    assert machine.dies(program) == (test == "1")
    path = machine.wheel(tmp_path, {"demo/tool": program})
    assert severities(wheelseal, path) == ["error"] * (test == "1")


def test_what_compilers_write_for_any_processor_passes(wheelseal, tmp_path):
    source = "int n; int value(void) { return __builtin_ctz(__atomic_add_fetch(&n, 1, 5)); }"
    for machine, flag in (ARM, "-mbranch-protection=standard"), (X86, "-fcf-protection"):
        module = machine.module(source, flags=[flag])
        assert not machine.dies_importing(tmp_path, module)
        assert severities(wheelseal, machine.wheel(tmp_path, {MODULE: module})) == []


def test_a_test_that_throws_is_a_guard(wheelseal, tmp_path):
    source = """APART static void need() { if (!HAS_IT()) throw 1; }
        __attribute__((constructor)) static void start() { try { need(); NEWER(); } catch (int) {} }
        extern "C" void *PyInit__core() { return 0; }"""
    module = X86.module(source, cxx=True)
    assert not X86.dies_importing(tmp_path, module)
    assert severities(wheelseal, X86.wheel(tmp_path, {MODULE: module})) == []


@pytest.mark.parametrize(
    ("name", "severity"),
    [
        ("libplugin.so", "warning"),
        ("libkernels_avx2.so", "note"),
        ("sve/libk.so", "note"),
        ("wavxtract/libk.so", "warning"),
    ],
)
def test_a_file_that_the_package_may_choose_is_no_error(wheelseal, tmp_path, name, severity):
    library = X86.library("libk.so", MODULES["constructor"][1])
    assert severities(wheelseal, X86.wheel(tmp_path, {f"demo/{name}": library})) == [severity]


def test_an_extension_that_qemu_has_and_a_raspberry_pi_lacks_is_a_warning(wheelseal, tmp_path):
    source = 'int value(void) { __asm__(".arch_extension aes; aese v0.16b, v0.16b"); return 1; }'
    finding = wheelseal.check(ARM.wheel(tmp_path, {MODULE: ARM.module(source)})).finding(
        "cpu-feature"
    )
    assert finding["severity"] == "warning"
    assert "processors that lack it: Raspberry Pi 4" in finding["details"]


@pytest.mark.parametrize(("condition", "severities"), [("getpid()", []), ("1", ["error"])])
def test_memory_tagging_counts_only_if_it_is_certain(wheelseal, tmp_path, condition, severities):
    source = f"""int getpid(void);
    int value(void) {{
        if ({condition}) __asm__(".inst 0x9adf1129"); /* irg */
        return 1;
    }}"""
    report = wheelseal.check(ARM.wheel(tmp_path, {MODULE: ARM.module(source)}), status=None)
    assert [finding["severity"] for finding in report.findings("cpu-feature")] == severities


def test_a_function_with_too_many_branches_is_not_followed_to_its_end(wheelseal, tmp_path):
    text = ".globl value\nvalue:\n.rept 110000\ncbz x0, .+4\n.endr\nret\n"
    code = cached(
        "code.o", [text], lambda path: run("aarch64-linux-gnu-as", "-o", path, input=text)
    )
    path = ARM.wheel(tmp_path, {MODULE: ARM.module("", flags=[code])})
    finding = wheelseal.check(path, status=None).finding("cpu-feature")
    assert finding["severity"] == "note"
    assert "too much code runs" in finding["message"]
