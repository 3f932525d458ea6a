"""Where the new segment and its header go."""

import pytest

from elf import judges, surgery
from elf.workshop import FIXTURES, KINDS, LINKERS
from support.judges import readelf

pytestmark = pytest.mark.full

QEMU = ("qemu-x86_64",)
CODE_FIRST = f"-Wl,-T,{FIXTURES / 'code_first.ld'}"
LARGE_BSS = ("-DBSS_BYTES=(8 << 20)",)


def contents(path, name):
    section = judges.sections(path)[name]
    return section.address, path.read_bytes()[section.offset :][: section.size]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("linker", "page_size"),
    [("bfd", 1 << 16), ("bfd", 1 << 21), ("lld", 1 << 16), ("gold", 1 << 21)],
)
def test_the_alignment_is_the_file_s(shop, linker, page_size, kind):
    original = shop.link(kind, f"-Wl,-z,max-page-size={page_size}", linker=linker)
    edited = shop.grow(original)
    assert judges.segments(edited, "LOAD")[-1].alignment == page_size
    judges.assert_mappable(edited, page_size)
    assert edited.stat().st_size - original.stat().st_size < 2048
    shop.assert_sound(original, edited)


def test_the_alignment_is_at_least_the_target_s_page(shop):
    edited = shop.edit(shop.link("library"), *shop.growth(), "--page-size", 65536)
    *_, below, added = judges.segments(edited, "LOAD")
    assert added.alignment == 65536
    assert (below.address + below.size) // 65536 < added.address // 65536
    shop.assert_runs(edited)


def test_the_new_segment_starts_with_the_strings(shop):
    """llvm-strip misplaces a LOAD that starts where a header of smaller alignment does."""
    edited = shop.grow(shop.link("pie", linker="lld"))  # which puts .interp first, so it moves
    added = judges.segments(edited, "LOAD")[-1]
    assert judges.segments(edited, "INTERP")[0].offset > added.offset
    assert judges.sections(edited)[".dynstr"].offset == added.offset


@pytest.mark.parametrize("strip", ["strip", "llvm-strip"])
def test_an_edit_between_two_strips(shop, strip):
    stripped = shop.rewritten(shop.grow(shop.link("library")), strip)
    shop.assert_sound(stripped, shop.grow(stripped, 5000))


@pytest.mark.parametrize(("kind", "caveat"), [("library", "build id"), ("pie", None)])
def test_code_behind_the_headers_stays_and_a_note_gives_way(shop, kind, caveat):
    original = shop.link(kind, CODE_FIRST)
    edited = shop.grow(original, caveat=caveat)
    for name in ".init", ".text":
        assert contents(edited, name) == contents(original, name)
    assert len(judges.segments(edited, "NOTE")) == len(judges.segments(original, "NOTE")) - 1
    shop.assert_runs(edited, QEMU)
    shop.assert_runs(shop.rewritten(edited, "llvm-strip"))


@pytest.mark.parametrize("kind", KINDS)
def test_with_no_slot_to_be_had_the_headers_move(shop, kind):
    original = shop.link(kind, CODE_FIRST, "-Wl,-Ttext-segment=0x400000,-z,noseparate-code")
    surgery.retype_segments(original, surgery.PT_NOTE, surgery.PT_UNKNOWN)
    edited = shop.grow(original, caveat="must not be stripped")
    assert judges.header_field(edited, "Start of program headers") > original.stat().st_size
    for path in edited, shop.grow(edited, 5000):
        shop.assert_runs(path)
        shop.assert_runs(path, QEMU)


def test_an_unused_header_is_taken_first(shop):
    original = shop.link("pie")
    surgery.retype_segments(original, surgery.PT_NOTE, surgery.PT_NULL)
    edited = shop.grow(original)
    assert len(judges.segments(edited)) == len(judges.segments(original))
    assert judges.segments(edited, "INTERP") == judges.segments(original, "INTERP")
    shop.assert_runs(edited)


def test_headers_that_are_already_at_the_end(shop):
    original = shop.link("library")
    surgery.move_program_headers_to_end(original)
    edited = shop.grow(original)
    shop.assert_sound(original, edited, strips=False)
    shop.assert_runs(shop.grow(edited, 5000))


@pytest.mark.parametrize("kind", KINDS)
def test_a_large_bss_costs_no_padding_and_the_headers_stay_in_front(shop, kind):
    original = shop.link(kind, cflags=LARGE_BSS)
    edited = shop.grow(original)
    assert edited.stat().st_size - original.stat().st_size < 1024
    assert judges.header_field(edited, "Start of program headers") == 64
    shop.assert_runs(edited)
    shop.assert_runs(edited, QEMU)


@pytest.mark.parametrize("kind", KINDS)
def test_a_moved_dynamic_section_is_writable_and_not_executable(shop, kind):
    edited = shop.grow(shop.link(kind, linker="lld"))
    added = judges.segments(edited, "LOAD")[-1]
    assert judges.segments(edited, "DYNAMIC")[0].address > added.address
    assert added.flags == "RW "


@pytest.mark.parametrize("linker", sorted(set(LINKERS) - {"lld"}))
def test_spare_dynamic_entries_are_used_first(shop, linker):
    original = shop.link("library", linker=linker)
    edited = shop.grow(original)
    assert judges.segments(edited, "DYNAMIC") == judges.segments(original, "DYNAMIC")
    assert judges.segments(edited, "LOAD")[-1].flags == "R  "


@pytest.mark.parametrize("kind", ["library", "pie"])
def test_the_old_dynamic_section_serves_code_that_walks_it(shop, kind):
    original = shop.link(kind, "-Wl,--build-id=none", linker="lld", source="walks_dynamic.c")
    edited = shop.grow(original)
    (old,), (new,) = (judges.segments(path, "DYNAMIC") for path in (original, edited))
    assert judges.symbol_value(edited, "_DYNAMIC") == new.address != old.address
    if kind == "library":
        assert judges.sections(edited)[".dynsym"] != judges.sections(original)[".dynsym"]
    shop.assert_sound(original, edited, strips=False)  # GNU strip zeroes what no section covers
    shop.assert_runs(shop.rewritten(edited, "llvm-strip"))


@pytest.mark.parametrize("has_sections", [True, False])
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("linker", LINKERS)
def test_a_note_of_the_programs_own_keeps_its_place_and_header(shop, linker, kind, has_sections):
    original = shop.link(kind, linker=linker, source="reads_note.c")
    if not has_sections:
        surgery.remove_section_headers(original)
    edited, _ = shop.try_edit(original, *shop.growth(), status=0)
    shop.assert_runs(edited)
    again, _ = shop.try_edit(edited, *shop.growth(5000), status=0)
    shop.assert_runs(again)


def test_a_build_id_that_has_a_symbol_stays(shop, tmp_path):
    script = tmp_path / "named.ld"
    script.write_text("PROVIDE_HIDDEN(build_id = ADDR(.note.gnu.build-id));")
    original = shop.link("library", script, "-Wl,-u,build_id")
    edited = shop.grow(original, caveat="build id")
    assert contents(edited, ".note.gnu.build-id") == contents(original, ".note.gnu.build-id")
    shop.assert_sound(original, edited)


def test_an_interpreter_that_has_a_symbol_stays(shop, tmp_path):
    source = tmp_path / "runnable.c"
    source.write_text('const char loader[] __attribute__((section(".interp"))) = "/lib/ld.so";')
    original = shop.link("library", shop.compiled(source), linker="lld")
    edited, _ = shop.try_edit(original, *shop.growth(), status=0)
    assert judges.sections(original)[".interp"].offset < 1024
    assert contents(edited, ".interp") == contents(original, ".interp")
    shop.assert_runs(edited)


def test_a_symbol_that_only_borrows_a_moved_section_keeps_its_value(shop):
    exported = "-Wl,-u,__executable_start,--export-dynamic"
    original = shop.link("fixed", exported, linker="lld")
    edited = shop.grow(original)
    assert judges.sections(edited)[".interp"] != judges.sections(original)[".interp"]
    base = judges.segments(edited, "LOAD")[0].address
    assert judges.symbol_value(edited, "__executable_start") == base


def test_a_fixed_program_keeps_its_addresses_for_any_length_of_path(shop):
    original = shop.link("fixed")
    loads = judges.segments(original, "LOAD")
    for length in [*range(1, 9000, 751), 9000]:
        edited = shop.edit(original, "--rpath", "/" * length)
        *kept, added = judges.segments(edited, "LOAD")
        strings = judges.sections(edited)[".dynstr"]
        assert kept == loads
        assert added.address <= strings.address <= added.address + added.size - strings.size
        judges.assert_mappable(edited)
        assert shop.start(edited, env={"LD_LIBRARY_PATH": shop.old}).stdout == "42\n"


@pytest.mark.parametrize("linker", LINKERS)
def test_notes_of_mixed_alignment_under_overlapping_headers(shop, linker):
    original = shop.link("pie", shop.compiled("notes.s"), linker=linker)
    surgery.span_notes(original)
    edited = shop.grow(original)
    assert "08 08 08 08" in readelf("--notes", original)
    assert readelf("--notes", edited) == readelf("--notes", original)
    before, after = (
        [s for s in judges.segments(path) if s.type in ("NOTE", "GNU_PROPERTY")]
        for path in (original, edited)
    )
    pairs = zip(before, after, strict=True)
    (shift,) = {new.address - old.address for old, new in pairs if old.offset < 4096}
    assert shift > 0
    assert shift % 8 == 0
    shop.assert_runs(edited)


def test_offsets_beyond_4_gib(shop):
    original = shop.link("library")
    surgery.move_section_headers(original, (1 << 32) + 4096)
    edited = shop.grow(original)
    assert judges.sections(edited)[".dynstr"].offset > 1 << 32
    shop.assert_runs(edited)
    for path in original, edited:
        path.unlink()
