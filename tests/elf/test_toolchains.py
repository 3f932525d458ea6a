"""Whatever made a file, and for whichever machine, it runs after an edit and after a strip."""

import pytest

from elf import judges
from elf.workshop import FIXTURES, KINDS, LINKERS, OLD_NEED, Workshop
from support.compilers import AARCH64, I686, MUSL, POWERPC, S390X
from support.judges import readelf
from support.programs import run, venv_program

pytestmark = pytest.mark.full

QEMU = ("qemu-x86_64",)
TARGETS = {"aarch64": AARCH64, "i686": I686, "s390x": S390X, "powerpc": POWERPC, "musl": MUSL}


@pytest.fixture(scope="module", params=TARGETS)
def other_shop(request, tmp_path_factory):
    return Workshop(tmp_path_factory.mktemp(request.param), TARGETS[request.param])


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("linker", LINKERS)
def test_every_linker(shop, linker, kind):
    original = shop.link(kind, linker=linker)
    assert shop.start(original, status=None).returncode != 0
    edited = shop.grow(original)
    shop.assert_sound(original, edited)
    shop.assert_runs(edited, QEMU)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("linker", LINKERS)
def test_a_second_edit_replaces_the_segment_of_the_first(shop, linker, kind):
    original = shop.link(kind, "-Wl,--build-id=none", linker=linker)
    once = shop.grow(original)
    twice = shop.grow(once, 5000)
    shop.assert_sound(original, twice)
    assert len(judges.segments(twice, "LOAD")) == len(judges.segments(original, "LOAD")) + 1
    assert twice.stat().st_size - once.stat().st_size < 5100


@pytest.mark.parametrize("kind", KINDS)
def test_other_machines_and_c_libraries(other_shop, kind):
    original = other_shop.link(kind)
    edited = other_shop.grow(original)
    other_shop.assert_sound(original, edited)
    other_shop.assert_runs(other_shop.grow(edited, 5000))


def test_a_full_dynamic_section_on_other_machines(other_shop):
    original = other_shop.link("pie", "-Wl,--spare-dynamic-tags=1")
    edited = other_shop.grow(original)
    assert judges.segments(edited, "DYNAMIC") != judges.segments(original, "DYNAMIC")
    other_shop.assert_sound(original, edited)


def test_no_section_headers_on_other_machines(other_shop):
    bare = other_shop.rewritten(other_shop.link("fixed"), "llvm-objcopy", "--strip-sections")
    other_shop.assert_runs(other_shop.grow(bare))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("linker", LINKERS)
def test_no_section_headers(shop, linker, kind):
    bare = shop.rewritten(shop.link(kind, linker=linker), "llvm-objcopy", "--strip-sections")
    assert not judges.sections(bare)
    shop.assert_runs(shop.grow(shop.grow(bare), 5000), QEMU)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("linker", "option"), [("bfd", "-Ttext-segment"), ("lld", "--image-base")])
def test_a_base_other_than_zero(shop, linker, option, kind):
    original = shop.link(kind, f"-Wl,{option}=0x30000000", linker=linker)
    edited = shop.grow(original)
    assert judges.segments(edited, "LOAD")[0].address == 0x30000000
    shop.assert_sound(original, edited)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("linker", ["bfd", "lld"])
def test_files_that_patchelf_has_edited(shop, linker, kind):
    patched = shop.link(kind, linker=linker)
    for change in ("--set-rpath", "/x" * 100), ("--add-needed", "libm.so.6"):
        patched = shop.rewritten(patched, venv_program("patchelf"), *change)
    edited = shop.grow(patched, 1000)
    shop.assert_sound(patched, edited, strips=kind != "fixed")  # patchelf grew that one downwards
    shop.assert_runs(
        shop.rewritten(edited, venv_program("patchelf"), "--set-rpath", shop.search_path(2000))
    )


def test_the_segments_that_patchelf_piled_up_become_one(shop):
    original = patched = shop.link("library")
    for length in 100, 5000, 10000:
        patched = shop.rewritten(patched, venv_program("patchelf"), "--set-rpath", "/" * length)
    loads = len(judges.segments(original, "LOAD"))
    assert len(judges.segments(patched, "LOAD")) > loads + 1
    edited = shop.grow(patched, 11000)
    assert len(judges.segments(edited, "LOAD")) == loads + 1
    assert edited.stat().st_size < patched.stat().st_size
    shop.assert_sound(patched, edited)


@pytest.mark.parametrize("mode", ["exe", "pie"])
def test_go_has_its_section_headers_in_the_way_and_a_full_dynamic_section(shop, mode):
    original = shop.path("go")
    flags = f"-buildmode={mode}", "-ldflags=-linkmode=internal"
    link = {"CGO_ENABLED": 1, "CGO_LDFLAGS": f"-L{shop.old} -l:{OLD_NEED}"}
    run("go", "build", *flags, "-o", original, FIXTURES / "subject.go", env=link)
    (table,) = judges.segments(original, "PHDR")
    assert judges.header_field(original, "Start of section headers") == table.offset + table.size
    once = shop.grow(original)
    for edited in once, shop.grow(once, 5000):
        shop.assert_sound(original, edited)
        assert judges.sections(edited).keys() == judges.sections(original).keys()


def test_rust(shop):
    original = shop.path("rust")
    run("rustc", FIXTURES / "subject.rs", f"-Clink-arg={shop.old / OLD_NEED}", "-o", original)
    edited = shop.grow(original)
    shop.assert_sound(original, edited)
    assert readelf("--notes", edited) == readelf("--notes", original)
