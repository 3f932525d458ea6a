"""The steps that are not about GPU code, and how `shrink` checks its result."""

import re

import pytest

from rules.specimens import MODULE, linked, module_wheel, wheel_of
from support import judges
from support.compilers import HOST
from support.programs import FIXTURES
from support.wheels import Wheel

BASE = "libbase.so.1"


def debuggable(build_id="sha1"):
    return HOST.extension("_core", flags=["-g", f"-Wl,--build-id={build_id}"])


def installed(report, tmp_path):
    return judges.install(report.output, tmp_path / "env")


def extras(path):
    return {name for name in (".symtab", ".debug_info") if name in judges.readelf("-S", path)}


@pytest.mark.parametrize(("more", "left"), [([], {".symtab"}), (["--strip"], set())])
def test_debug_sections_move_to_where_the_build_id_says(wheelseal, tmp_path, more, left):
    path = module_wheel(tmp_path, debuggable())
    site = installed(wheelseal.shrink(path, "--split-debug", "symbols", *more), tmp_path)
    assert (extras(site / MODULE), judges.import_value(site, "demo._core")) == (left, 1)
    build_id = re.search(r"Build ID: (\w+)", judges.readelf("--notes", site / MODULE))[1]
    saved = tmp_path / f"symbols/.build-id/{build_id[:2]}/{build_id[2:]}.debug"
    assert build_id in judges.readelf("--notes", saved)
    assert "module.c" in judges.readelf("--debug-dump=decodedline", saved)


def test_a_second_run_keeps_the_fuller_debug_file(wheelseal, tmp_path):
    first = wheelseal.shrink(module_wheel(tmp_path, debuggable()), "--split-debug=symbols")
    wheelseal.shrink(first.output, "--split-debug=symbols", "--strip", "--in-place")
    (saved,) = tmp_path.glob("symbols/.build-id/*/*")
    assert extras(saved) == {".symtab", ".debug_info"}


def test_no_debug_file_is_written_without_the_wheel(wheelseal, tmp_path):
    path = module_wheel(tmp_path, debuggable())
    wheelseal.shrink(path, "--split-debug=symbols", "--dry-run")
    wheelseal.shrink(path, "--split-debug=symbols", "--max-size=1", status=1)
    assert list(tmp_path.iterdir()) == [path]


def test_the_input_stays_if_the_debug_file_cannot_be_written(wheelseal, tmp_path):
    path = module_wheel(tmp_path, debuggable())
    before = path.read_bytes()
    wheelseal.shrink(path, "--split-debug", path, "--in-place", status=2)
    assert path.read_bytes() == before


def test_without_a_build_id_the_sections_stay(wheelseal, tmp_path):
    module = debuggable("none")
    report = wheelseal.shrink(module_wheel(tmp_path, module), "--split-debug=symbols")
    assert report.rules("warning") == {"build-id-missing"}
    assert Wheel(report.output)[MODULE] == module.read_bytes()


def test_of_two_files_with_one_build_id_the_second_keeps_its_sections(wheelseal, tmp_path):
    flags = ["-g", "-Wl,--build-id=0x12345678"]
    members = {f"demo/{name}": HOST.library(name, flags=flags) for name in ("liba.so", "libb.so")}
    report = wheelseal.shrink(wheel_of(tmp_path, members), "--split-debug=symbols")
    assert report.finding("build-id-missing")["member"] == "demo/libb.so"
    assert Wheel(report.output)["demo/libb.so"] == members["demo/libb.so"].read_bytes()


def test_what_the_input_lacks_does_not_stop_it_and_nothing_else_changes(wheelseal, tmp_path):
    module = linked(HOST.library(BASE), flags=["-g"], runpath="$ORIGIN/lib")
    path = module_wheel(tmp_path, module)
    report = wheelseal.shrink(path, "--strip-debug")
    assert report.finding("lib-missing")["severity"] == "warning"
    assert report.output.name == path.name
    file = installed(report, tmp_path) / MODULE
    assert (extras(file), judges.dynamic(file, "RUNPATH")) == ({".symtab"}, ["$ORIGIN/lib"])
    wheelseal.shrink(path, "--strip-debug", "--strict", status=1)


def test_a_fault_of_its_own_making_or_a_budget_stops_it(wheelseal, tmp_path):
    base = HOST.library(BASE)
    path = module_wheel(tmp_path, linked(base, runpath="$ORIGIN"), base)
    assert "lib-missing" in wheelseal.shrink(path, "--remove=*/libbase*", status=1).rules("error")
    assert wheelseal.shrink(path, "-z9", "--max-lib-size=1", status=1).rules() == {"size-library"}


def test_a_library_that_python_loads_first_cannot_go_unnoticed(wheelseal, tmp_path):
    base = HOST.library(BASE)
    path = wheel_of(tmp_path, {MODULE: linked(base), f"demo/lib/{BASE}": base, "demo/data": ""})
    wheelseal.shrink(path, "--remove=demo/data")
    assert wheelseal.shrink(path, "--remove=demo/lib", status=1).rules("error") == {"lib-missing"}


def test_a_namesake_does_not_excuse_a_removal(wheelseal, tmp_path):
    base = HOST.library(BASE)
    members = {MODULE: linked(base, runpath="$ORIGIN"), f"demo/{BASE}": base, "demo/a.so": base}
    report = wheelseal.shrink(wheel_of(tmp_path, members), f"--remove=demo/{BASE}", status=1)
    assert report.rules("error") == {"lib-missing"}


def test_a_wheel_that_grows_is_reported(wheelseal, tmp_path):
    assert wheelseal.shrink(wheel_of(tmp_path), "-z0").rules() == {"size-grown"}


def test_level_12(wheelseal, tmp_path):
    path = wheel_of(tmp_path, {"demo/text": (FIXTURES / "elf/subject.c").read_text() * 3})
    sizes = [wheelseal.shrink(path, "-z", level)["output_size"] for level in (6, 12)]
    assert sizes[1] < sizes[0]
    assert Wheel(tmp_path / "wheelhouse" / path.name) == Wheel(path)
    assert "0 to 12" in wheelseal("shrink", path, "-z13", status=2).stderr


def libraries(report):
    return sorted(Wheel(report.output).matching("lib*"))


def test_copies_that_were_links_go(wheelseal, tmp_path):
    base = HOST.library(BASE)
    names = "libbase.so", BASE, "libbase.so.1.2"
    module = HOST.extension("_core", needs=[base], runpath="$ORIGIN")
    path = wheel_of(tmp_path, {MODULE: module} | {f"demo/{name}": base for name in names})
    report = wheelseal.shrink(path, "--dedupe")
    assert libraries(report) == [f"demo/{BASE}"]
    assert Wheel(report.output)[MODULE] == module.read_bytes()


def test_the_users_of_a_copy_are_led_to_the_one_that_stays(wheelseal, tmp_path):
    base, alias = HOST.library(BASE), HOST.library(BASE, soname="libalias.so")
    members = {
        MODULE: HOST.extension("_core", needs=[base], runpath="$ORIGIN"),
        f"demo/{BASE}": base,
        "demo/sub/_other.abi3.so": HOST.extension("_other", needs=[alias], runpath="$ORIGIN"),
        "demo/sub/libalias.so": base,
    }
    report = wheelseal.shrink(wheel_of(tmp_path, members), "--dedupe", "--strip")
    assert libraries(report) == [f"demo/{BASE}"]
    assert judges.import_value(installed(report, tmp_path), "demo.sub._other") == 2


@pytest.mark.parametrize(
    ("copy", "code"), [("demo/libbase.so", "CDLL(here / 'libbase.so')"), (f"demo/lib/{BASE}", "")]
)
def test_a_copy_that_may_be_opened_by_its_path_stays(wheelseal, tmp_path, copy, code):
    base = HOST.library(BASE)
    members = {MODULE: linked(base, runpath="$ORIGIN"), f"demo/{BASE}": base, copy: base}
    report = wheelseal.shrink(wheel_of(tmp_path, members | {"demo/a.py": code}), "--dedupe")
    assert libraries(report) == sorted([f"demo/{BASE}", copy])


@pytest.mark.parametrize("function", ["dlopen", "dladdr"])
def test_a_copy_that_may_look_beside_itself_stays(wheelseal, tmp_path, function):
    base = HOST.library(BASE, f"#define _GNU_SOURCE\n#include <dlfcn.h>\nvoid *use = {function};")
    files = linked(base, runpath="$ORIGIN"), base
    members = {f"demo/{folder}/{file.name}": file for folder in "ab" for file in files}
    path = wheel_of(tmp_path, members, platform=HOST.platform)
    assert len(libraries(wheelseal.shrink(path, "--dedupe"))) == 2


def test_copies_that_load_different_libraries_are_not_merged(wheelseal, tmp_path):
    bases = {
        folder: HOST.library(BASE, f"int base(void) {{ return {value}; }}")
        for folder, value in (("a", 1), ("b", 2))
    }
    top = HOST.library("libtop.so", needs=[bases["a"]], runpath="$ORIGIN")
    module = HOST.extension("_core", needs=[top], runpath="$ORIGIN")
    members = {
        f"demo/{folder}/{file.name}": file
        for folder, base in bases.items()
        for file in (module, top, base)
    }
    report = wheelseal.shrink(wheel_of(tmp_path, members), "--dedupe", status=1)
    assert report.rules() == {"lib-conflict"}
