"""--cache-dir can cost time, and never a byte of the result."""

import os
import random
import zlib
from concurrent.futures import ThreadPoolExecutor

import pytest

from repair.machine import BASE, OTHER, TOP
from support.compilers import HOST, cached


def heavy():
    """Of more than one chunk, with bytes that compress and bytes that do not."""
    noise = random.Random(1).randbytes(1 << 20)
    ballast = cached("ballast", [1], lambda path: path.write_bytes(noise + bytes(4 << 20)))
    data = f'asm(".section .rodata; .incbin \\"{ballast}\\"; .text");'
    return HOST.library("libheavy.so.1", data + "int heavy(void) { return 1; }")


@pytest.fixture
def cache(tmp_path):
    return tmp_path / "deep/cache"


@pytest.fixture
def repair(machine):
    wheel = machine.wheel(machine.has(TOP, BASE), machine.has(heavy()))
    expected = machine.attempt(wheel, "plain")["sha256"]

    def to_the_same_bytes(*options):
        report = machine.attempt(wheel, machine.new_folder("out"), *options)
        assert report["sha256"] == expected if report.output else "--dry-run" in options
        return report

    return to_the_same_bytes


def entries(cache):
    return {path: path.read_bytes() for path in sorted(cache.iterdir())}


def inodes(cache):
    return {path: path.stat().st_ino for path in cache.iterdir()}


def test_a_second_run_uses_every_entry_and_writes_none(repair, cache):
    assert repair("--cache-dir", cache)["findings"] == []
    before = inodes(cache)
    for path in before:
        os.utime(path, (0, 0))
    repair("--cache-dir", cache, "-j1")
    assert inodes(cache) == before
    assert len(before) > 3
    assert all(path.stat().st_mtime > 0 for path in before)


def with_sum(path, packed):
    return packed + zlib.crc32(path.name.encode() + packed).to_bytes(4, "little")


def other_bytes(path, entry):
    """A sound entry of as many bytes, one of which differs."""
    plain = bytearray(zlib.decompressobj(-15).decompress(entry[:-4]))
    plain[-1] ^= 1
    packer = zlib.compressobj(wbits=-15)
    ending = zlib.Z_FINISH if "-last-" in path.name else zlib.Z_SYNC_FLUSH
    return with_sum(path, packer.compress(plain) + packer.flush(ending))


@pytest.mark.parametrize(
    "damage",
    [
        other_bytes,
        lambda _, entry: b"",
        lambda _, entry: entry[:-9],
        lambda _, entry: entry[:-5] + bytes([entry[-5] ^ 0x80]) + entry[-4:],
        lambda path, entry: with_sum(path, entry[:-4] + b"\3\0"),
    ],
    ids=["stale", "empty", "cut", "padding", "longer"],
)
def test_a_bad_entry_is_replaced(repair, cache, damage):
    repair("--cache-dir", cache)
    sound = entries(cache)
    assert all(entry == with_sum(path, entry[:-4]) for path, entry in sound.items())
    for path, entry in sound.items():
        path.write_bytes(damage(path, entry))
    assert repair("--cache-dir", cache)["findings"] == []
    assert entries(cache) == sound


def test_runs_share_it_at_once(repair, cache):
    sizes = ["1GiB", "4KiB"] * 2
    with ThreadPoolExecutor(len(sizes)) as pool:
        reports = pool.map(lambda size: repair("--cache-dir", cache, "--cache-size", size), sizes)
        assert [report["findings"] for report in reports] == [[]] * len(sizes)


def test_the_entries_that_were_used_longest_ago_go_and_nothing_else(machine, repair, cache):
    machine.attempt(machine.wheel(machine.has(OTHER)), "other", "--cache-dir", cache)
    old = entries(cache)
    for path in old:
        os.utime(path, (0, 0))
    repair("--cache-dir", cache)
    wanted = {path: entry for path, entry in entries(cache).items() if path not in old}
    size = sum(map(len, wanted.values()))
    (cache / "notes").write_bytes(bytes(size))
    repair("--cache-dir", cache, "--cache-size", size)
    assert entries(cache) == wanted | {cache / "notes": bytes(size)}
    repair("--cache-dir", cache, "--cache-size=0")
    assert list(cache.iterdir()) == [cache / "notes"]


def test_what_does_not_fit_leaves_room_for_the_rest(repair, cache, tmp_path):
    repair("--cache-dir", tmp_path / "all")
    *small, largest = sorted(map(len, entries(tmp_path / "all").values()))
    assert sum(small) < largest
    repair("--cache-dir", cache, "--cache-size", sum(small), "-j1")
    assert sorted(map(len, entries(cache).values())) == small


def test_a_cache_that_cannot_be_written_is_a_warning(repair, cache):
    cache.parent.write_text("a file")
    finding = repair("--cache-dir", cache).finding("cache-unwritable")
    assert (finding["severity"], str(cache) in finding["message"]) == ("warning", True)


def test_a_dry_run_leaves_no_cache(repair, cache):
    repair("--cache-dir", cache, "--dry-run")
    assert not cache.parent.exists()
