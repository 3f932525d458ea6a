"""glibc 2.41 and later refuse to load a library that asks for an executable stack."""

import pytest

from elf import judges, surgery

pytestmark = pytest.mark.full


def stack_flags(path):
    return [segment.flags for segment in judges.segments(path, "GNU_STACK")]


def test_the_request_is_cleared_only_when_asked(shop):
    original = shop.link("library", "-Wl,-z,execstack")
    grown = shop.grow(original)
    assert stack_flags(grown) == ["RWE"]
    cleared = shop.edit(grown, "--clear-execstack")
    assert stack_flags(cleared) == ["RW "]
    assert cleared.stat().st_size == grown.stat().st_size
    shop.assert_sound(original, cleared)


def test_a_missing_header_is_a_request_too(shop):
    original = shop.link("library", f"-Wl,-rpath,{shop.old}")
    surgery.retype_segments(original, surgery.PT_GNU_STACK, surgery.PT_UNKNOWN)
    cleared = shop.edit(original, "--clear-execstack")
    assert stack_flags(cleared) == ["RW "]
    shop.assert_sound(original, cleared)
