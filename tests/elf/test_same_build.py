"""What leaves a library the same build, and what makes it another."""

import shutil

import pytest

from elf import surgery
from elf.workshop import LINKERS, OLD_NEED
from support.compilers import HOST, I686, S390X
from support.programs import run, tool, venv_program

pytestmark = pytest.mark.full

ONE_ID = "-Wl,--build-id=0x0123456789abcdef"
TABLE = """
    static int a(void) { return 1; }
    static int b(void) { return 2; }
    int (*const table[])(void) = {%s};
"""


def verdict(a, b):
    there, back = (run(tool("facts"), *pair).stdout.strip() for pair in ((a, b), (b, a)))
    assert there == back
    return there


@pytest.mark.parametrize("kind", ["library", "pie", "fixed"])
@pytest.mark.parametrize("linker", LINKERS)
@pytest.mark.full
def test_strip_and_edits_keep_the_build(shop, linker, kind):
    original = shop.link(kind, "-Wl,-rpath,/build/lib,--build-id=none", linker=linker)
    for changed in (
        shop.rewritten(original, "strip"),
        shop.rewritten(original, "llvm-strip"),
        shop.grow(original),
        shop.rewritten(shop.grow(original), "strip"),
        shop.edit(original, "--drop", OLD_NEED),
    ):
        assert verdict(original, changed) == "same"


@pytest.mark.parametrize(
    ("linker", "kind"), [*((name, "library") for name in LINKERS), ("bfd", "pie"), ("bfd", "fixed")]
)
def test_so_does_patchelf(shop, linker, kind):
    original = shop.link(kind, "-Wl,--build-id=none", linker=linker)
    rename = "--replace-needed", OLD_NEED, "libanswer-0123abcd.so.1"
    patched = shop.rewritten(original, venv_program("patchelf"), *rename, "--set-rpath", "/" * 5000)
    assert verdict(original, patched) == "same"
    assert verdict(original, shop.grow(patched, 9000)) == "same"


def test_so_does_dropping_the_last_versioned_library(shop):
    original = shop.link("library", "-nostdlib", source="bare.c")
    assert verdict(original, shop.edit(original, "--drop", OLD_NEED)) == "same"


@pytest.mark.parametrize("change", ["RPATH_CHANGE", "RPATH_REMOVE"])
def test_so_does_the_install_step_of_cmake(shop, tmp_path, change):
    original = shop.link("library", "-Wl,-rpath,/build/lib")
    installed = tmp_path / "installed"
    shutil.copy(original, installed)
    paths = "OLD_RPATH /build/lib NEW_RPATH /opt" if change == "RPATH_CHANGE" else ""
    (tmp_path / "install.cmake").write_text(f'file({change} FILE "{installed}" {paths})')
    run("cmake", "-P", tmp_path / "install.cmake")
    assert installed.read_bytes() != original.read_bytes()
    assert verdict(original, installed) == "same"


@pytest.mark.parametrize("rpath", [None, "/a/much/longer/path/than/the/first"])
def test_so_does_a_second_link_with_another_search_path(rpath):
    first, second = (HOST.library("liba.so", TABLE % "a, b", rpath=p) for p in ("/build", rpath))
    assert verdict(first, second) == "same"


@pytest.mark.parametrize(
    ("target", "flags"),
    [
        (HOST, []),
        (HOST, ["-fuse-ld=lld"]),
        (HOST, ["-Wl,-z,pack-relative-relocs"]),
        (I686, []),
        (S390X, []),
    ],
)
@pytest.mark.parametrize(
    ("source", "first", "second", "expected"),
    [
        ("int f(void) { return %s; }", "1", "2", "alike"),
        ("int x = %s;", "1", "2", "alike"),
        ('const char *f(void) { return "%s"; }', "a", "b", "alike"),
        (TABLE, "a, b", "b, a", "alike"),
        ("int f(void), g(void); void *table[] = {%s};", "f, g, f", "f, g, g", "alike"),
        ("int %s(void) { return 1; }", "f", "g", "different"),
        ("int g(void), h(void); int f(void) { return %s(); }", "g", "h", "different"),
        ("char zeros[%s];", "64", "128", "different"),
    ],
)
def test_other_code_data_or_symbols(target, flags, source, first, second, expected):
    a, b = (target.library("liba.so", source % x, flags=[ONE_ID, *flags]) for x in (first, second))
    assert verdict(a, b) == expected


def test_names_that_trade_their_functions():
    source = "int %s(void) { return 1; } int %s(void) { return 2; }"
    a, b = (HOST.library("liba.so", source % x, flags=[ONE_ID]) for x in (("f", "g"), ("g", "f")))
    assert verdict(a, b) != "same"


def test_without_section_headers_the_bytes_or_the_build_id_decide(tmp_path):
    def bare(value, build_id):
        flags = [f"-Wl,--build-id={build_id}"]
        library = HOST.library("liba.so", f"int x = {value};", flags=flags)
        path = tmp_path / f"{value}{build_id}"
        shutil.copy(library, path)
        surgery.remove_section_headers(path)
        return library, path

    assert verdict(*bare(1, "sha1")) == "same"
    assert verdict(bare(1, "sha1")[1], bare(2, "sha1")[1]) == "alike"
    assert verdict(bare(1, "none")[1], bare(1, "none")[1]) == "same"
    assert verdict(bare(1, "none")[1], bare(2, "none")[1]) == "alike"
