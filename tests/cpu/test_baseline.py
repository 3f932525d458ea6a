"""--cpu-baseline, and what `check`, `repair`, `show` and `diff` say of the processor."""

import re

import pytest

from cpu.machines import ARM, MODULE, X86
from support.programs import run

pytestmark = pytest.mark.full

HALF = 'int value(void) { __asm__(".arch armv8.2-a+fp16; fmov v0.4h, 1.0"); return 1; }'
LATER = 'void later(void) { __asm__(".arch armv8.2-a+sve; cntd x0"); }'
NEWER = "int value(void) { NEWER(); return 1; }"


def arm_wheel(folder, source, **options):
    return ARM.wheel(folder, {MODULE: ARM.module(source)}, **options)


def test_the_finding_says_what_to_look_for(wheelseal, tmp_path):
    finding = wheelseal.check(arm_wheel(tmp_path, HALF), status=1).finding("cpu-feature")
    assert finding["member"] == MODULE
    assert finding["message"] == "loading it runs FP16 arithmetic, which needs armv8.2-a+fp16"
    place, *rest = finding["details"]
    address = re.fullmatch(r"the instruction is at 0x(\w+), in the function value", place)[1]
    listing = run("aarch64-linux-gnu-objdump", "-d", ARM.module(HALF)).stdout
    assert re.search(rf"^ *{address}:.*fmov", listing, re.MULTILINE)
    assert rest == [
        "calls from the module's init function: PyInit__core -> value",
        "processors that lack it: Raspberry Pi 4, AWS Graviton 1",
        "look in its build for -march=armv8.2-a+fp16 or later, or for -mcpu=native",
    ]


@pytest.mark.parametrize(
    ("values", "passes"),
    [
        (["armv8.2-a+fp16"], True),
        (["armv8.2-a"], False),
        (["neoverse-v2"], True),
        (["armv8-a+sve2"], True),
        (["armv9-a+nofp16"], False),
        (["-march=ARMv8.2+crypto+FP16"], True),
        (["x86-64-v3"], False),
        (["Neoverse-N1, x86_64_v3"], True),
        (["neoverse-n1", "x86-64-v3"], True),
        (["neoverse-n1", "armv8.0-a"], False),
    ],
)
def test_a_baseline_allows_what_it_has(wheelseal, tmp_path, values, passes):
    options = [f"--cpu-baseline={value}" for value in values]
    wheelseal.check(arm_wheel(tmp_path, HALF), *options, status=int(not passes))


@pytest.mark.parametrize(
    ("value", "complaint"),
    [
        ("neoverse-v22", 'no processor "neoverse-v22"; did you mean neoverse-v2?'),
        ("native", 'no processor "native"; name one like armv8.2-a+fp16'),
        ("armv8.2-a+dotprd", 'no extension "dotprd"; did you mean dotprod?'),
        ("x86-64-v3+sve", 'no extension "sve"'),
        ("+sve", 'no processor ""'),
        (",", "names no processor"),
    ],
)
def test_a_bad_baseline_is_explained(wheelseal, value, complaint):
    assert complaint in wheelseal("check", "a.whl", f"--cpu-baseline={value}", status=2).stderr


def test_one_recipe_serves_both_machines(wheelseal, tmp_path):
    paths = arm_wheel(tmp_path, HALF), X86.wheel(tmp_path, {MODULE: X86.module(NEWER)})
    assert [report["status"] for report in wheelseal.reports("check", *paths, status=1)] == [1, 1]
    (tmp_path / "wheelseal.toml").write_text('cpu-baseline = ["grace", "x86-64-v3"]')
    wheelseal("check", *paths)


def test_a_baseline_allows_a_binary_that_declares_its_level(wheelseal, tmp_path):
    path = X86.wheel(tmp_path, {MODULE: X86.module(NEWER, flags=["-Wl,-z,x86-64-v3"])})
    report = wheelseal.check(path, "--cpu-baseline", "x86-64-v2", status=1)
    assert report.rules() == {"tag-floor", "cpu-feature"}
    assert wheelseal.check(path, "--cpu-baseline", "haswell").rules() == set()
    assert wheelseal.check(path, "--disable-isa-ext-check").rules() == set()


def test_repair_judges_the_library_that_it_bundles(wheelseal, tmp_path):
    library = ARM.library("libb.so.1", "void work(void) { NEWER(); }")
    module = ARM.module("void work(void); int value(void) { work(); return 1; }", needs=[library])
    arguments = ARM.wheel(tmp_path, {MODULE: module}), "--ldpaths", library.parent
    report = wheelseal.repair(*arguments, status=1)
    assert report.finding("cpu-feature")["member"].startswith("demo.libs/libb-")
    assert report.output is None
    assert wheelseal.repair(*arguments, "--cpu-baseline", "armv8.1-a").output.exists()


def test_show_tells_needs_from_dispatch(wheelseal, tmp_path):
    path = arm_wheel(tmp_path, NEWER + LATER)
    facts = wheelseal.show(path, status=None)["facts"]
    assert (facts["cpu"], facts["cpu_needed"]) == ("armv8.1-a", ["lse"])
    (binary,) = facts["binaries"]
    assert (binary["cpu"], binary["cpu_dispatched"]) == ("armv8.1-a", ["sve"])
    text = " ".join(wheelseal("show", path, status=None).stdout.split())
    assert f"{MODULE} needs armv8.1-a while it loads: lse for dispatch: sve" in text


def test_what_a_program_only_may_run_is_not_its_need(wheelseal, tmp_path):
    source = ARM.source("int main(int count) { if (count > 1) NEWER(); return 0; }")
    report = wheelseal.show(ARM.wheel(tmp_path, {"demo/tool": ARM.target.program("tool", source)}))
    assert report.finding("cpu-feature")["severity"] == "warning"
    assert report["facts"]["cpu"] == "armv8-a"


def test_show_takes_no_table_among_the_code_for_instructions(wheelseal, tmp_path):
    table = '__asm__(".text; .long 0x428a2f98, 0x04a0e3e1, 0x12835b01, 0x00000001, 0xb8e20062");'
    path = arm_wheel(tmp_path, f"{table} int value(void) {{ return 1; }}")
    assert wheelseal.show(path)["facts"]["binaries"][0]["cpu_dispatched"] == []


def test_diff_says_when_the_need_has_risen(wheelseal, tmp_path):
    old = arm_wheel(tmp_path, LATER + "int value(void) { return 1; }", version="1.0")
    new = arm_wheel(tmp_path, NEWER, version="1.1")
    facts = wheelseal.diff(old, new, status=1)["facts"]
    assert facts["cpu"] == {"old": "armv8-a", "new": "armv8.1-a"}
    assert facts["cpu_needed"] == {"added": ["lse"], "removed": []}
    assert [member["name"] for member in facts["members"] if "cpu" in member] == [MODULE]
    assert (
        "the minimum has risen: armv8-a -> armv8.1-a (+lse)"
        in wheelseal("diff", old, new, status=1).stdout
    )
    assert "the minimum has fallen" in wheelseal("diff", new, old, status=1).stdout
