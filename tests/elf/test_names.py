"""Needed libraries, their versions, the SONAME and the search path."""

import re

import pytest

from elf import judges
from elf.workshop import LINKERS, NEW_NEED, NEW_SONAME, OLD_NEED
from support.judges import dynamic, readelf

pytestmark = pytest.mark.full


def versioned_files(path):
    return set(re.findall(r"File: (\S+)", readelf("--version-info", path)))


@pytest.mark.parametrize("linker", LINKERS)
def test_version_needs_are_renamed_with_their_library(shop, linker):
    original = shop.link("library", linker=linker)
    assert OLD_NEED in versioned_files(original)
    edited = shop.grow(original)
    assert versioned_files(edited) == versioned_files(original) - {OLD_NEED} | {NEW_NEED}
    assert versioned_files(edited) <= set(dynamic(edited, "NEEDED"))


@pytest.mark.parametrize("linker", LINKERS)
def test_a_dropped_library_takes_its_versions_along(shop, linker):
    original = shop.link("library", linker=linker)
    edited = shop.edit(original, "--drop", OLD_NEED)
    assert versioned_files(edited) == versioned_files(original) - {OLD_NEED}
    assert not judges.complaints(edited) - judges.complaints(original)
    for path in edited, shop.rewritten(edited, "strip"), shop.rewritten(edited, "llvm-strip"):
        assert shop.start(path, env={"LD_PRELOAD": shop.new / NEW_NEED}).stdout == "42\n"


@pytest.mark.parametrize("more", [(), ("--rpath", "/" * 200)], ids=["in place", "grown"])
@pytest.mark.parametrize("linker", LINKERS)
def test_dropping_the_last_versioned_library(shop, linker, more):
    original = shop.link("library", "-nostdlib", linker=linker, source="bare.c")
    edited = shop.edit(original, "--drop", OLD_NEED, *more)
    assert "(VERNEED" not in readelf("--dynamic", edited)
    assert not judges.complaints(edited) - judges.complaints(original)
    for path in edited, shop.rewritten(edited, "strip"), shop.rewritten(edited, "llvm-strip"):
        assert (
            shop.start(path, env={"LD_PRELOAD": shop.new / NEW_NEED}, status=None).returncode == 42
        )


def test_an_old_path_is_scrubbed_but_not_the_symbol_in_its_tail(shop):
    original = shop.link("library", "-Wl,-rpath,/secret/lib", source="shares_tail.c")
    assert readelf("--string-dump=.dynstr", original).count("lib\n") == 1
    edited = shop.grow(original)
    assert b"/secret" not in edited.read_bytes()
    shop.assert_sound(original, edited)


def test_an_old_path_that_is_the_tail_of_another_name_stays(shop):
    original = shop.link("library", "-Wl,-rpath,tail,-soname,libwith-tail")
    assert readelf("--string-dump=.dynstr", original).count("tail\n") == 1
    edited = shop.edit(original, "--rpath", "")
    assert dynamic(edited, "SONAME") == ["libwith-tail"]
    assert dynamic(edited, "R(?:UN)?PATH") == []


def test_several_changes_at_once(shop):
    flags = "-Wl,--no-as-needed,-soname,libsubject.so,-rpath,/old", "-lm", "-lresolv"
    original = shop.link("library", *flags)
    changes = (
        "--rename",
        "libm.so.6=libanl.so.1",
        "--drop",
        "libresolv.so.2",
        "--soname",
        NEW_SONAME,
    )
    edited = shop.edit(original, *shop.growth(), *changes)
    assert dynamic(edited, "NEEDED")[:3] == [NEW_NEED, "libanl.so.1", "libc.so.6"]
    assert dynamic(edited, "SONAME") == [NEW_SONAME]
    assert dynamic(edited, "RPATH") == [shop.search_path()]
    assert dynamic(edited, "RUNPATH") == []
    shop.assert_sound(original, edited)


def test_two_needs_can_trade_names(shop):
    original = shop.link("library", "-Wl,--no-as-needed", "-lm", "-lresolv")
    trade = "--rename", "libm.so.6=libresolv.so.2", "--rename", "libresolv.so.2=libm.so.6"
    edited = shop.edit(original, *trade)
    assert dynamic(edited, "NEEDED")[1:3] == ["libresolv.so.2", "libm.so.6"]
    assert edited.stat().st_size == original.stat().st_size


def test_runpath_on_request(shop):
    original = shop.link("pie", "-Wl,--disable-new-dtags,-rpath,/old")
    edited = shop.edit(original, "--runpath", shop.old)
    assert dynamic(edited, "RUNPATH") == [str(shop.old)]
    assert dynamic(edited, "RPATH") == []
    shop.assert_runs(edited)


def test_names_that_fit_in_the_old_path_add_nothing(shop):
    original = shop.link("library", f"-Wl,-rpath,{'/build' * 50}")
    edited = shop.grow(original)
    assert judges.segments(edited) == judges.segments(original)
    assert edited.stat().st_size == original.stat().st_size
    shop.assert_sound(original, edited)


@pytest.mark.parametrize("linker", ["bfd", "lld"])
def test_an_edit_that_asks_for_nothing_new_changes_nothing(shop, linker):
    edited = shop.grow(shop.link("library", linker=linker))
    for again in shop.grow(edited), shop.edit(edited, *shop.growth()), shop.edit(edited):
        assert again.read_bytes() == edited.read_bytes()
