"""What cannot be edited safely is refused, with the reason, and nothing is written."""

import pytest

from elf import judges, surgery

REFUSED, CORRUPT = 1, 2
TRAILER = b"payload ends now"


def complaint(shop, path, status):
    result, process = shop.try_edit(path, *shop.growth(), status=status)
    assert not result.exists()
    return process.stderr


def with_payload(shop, *flags):
    path = shop.link("pie", *flags, source="reads_trailer.c")
    path.write_bytes(path.read_bytes() + bytes(10000) + TRAILER)
    return path


def test_a_file_with_a_payload_is_not_grown(shop):
    assert "data appended" in complaint(shop, with_payload(shop), REFUSED)


def test_a_file_with_a_payload_is_edited_in_place(shop):
    shop.assert_runs(shop.grow(with_payload(shop, f"-Wl,-rpath,{'/build' * 50}")))


def test_trailing_zeros_are_no_payload(shop):
    path = shop.link("pie")
    path.write_bytes(path.read_bytes() + bytes(10001))
    shop.assert_runs(shop.grow(path))


def test_a_file_without_a_dynamic_section(shop):
    assert "not dynamically linked" in complaint(shop, shop.compiled("answer.c"), REFUSED)


def test_split_off_debug_information(shop):
    path = shop.rewritten(shop.link("library"), "objcopy", "--only-keep-debug")
    assert "not dynamically linked" in complaint(shop, path, REFUSED)


def test_a_full_address_space(shop):
    path = shop.link("library", "-Wl,-Ttext-segment=0x8000000000000000")
    assert "no room" in complaint(shop, path, REFUSED)


def test_a_truncated_file(shop):
    path = shop.link("library")
    path.write_bytes(path.read_bytes()[: judges.segments(path, "DYNAMIC")[0].offset])
    assert "truncated" in complaint(shop, path, CORRUPT)


@pytest.mark.parametrize(
    ("kind", "new_kind", "reason"),
    [
        (surgery.PT_NOTE, surgery.PT_DYNAMIC, "more than one dynamic section"),
        (surgery.PT_LOAD, surgery.PT_NULL, "not where it is loaded from"),
    ],
)
def test_contradictory_headers(shop, kind, new_kind, reason):
    path = shop.link("library")
    surgery.retype_segments(path, kind, new_kind)
    assert reason in complaint(shop, path, CORRUPT)


def test_section_headers_that_lie_in_the_dynamic_section(shop):
    path = shop.link("library")
    data = bytearray(path.read_bytes())
    surgery.put(data, surgery.SHOFF, judges.segments(path, "DYNAMIC")[0].offset)
    surgery.put(data, surgery.SHNUM, 1)
    path.write_bytes(data)
    assert "tables overlap" in complaint(shop, path, REFUSED)
