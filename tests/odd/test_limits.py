"""Oversized input is refused within a cap on memory and on processor time."""

import itertools
import re
import string
import struct
import zlib

import pytest

from odd.archives import WIDE, Archive, Entry, end_records, zip64
from support import forged
from support.compilers import HOST
from support.programs import WHEELSEAL, run
from support.wheels import make_wheel

pytestmark = pytest.mark.full

MIB = 1 << 20
MEMORY_MIB = 512
CPU_SECONDS = 20
INFO = "demo-1.0.dist-info"


def capped(command, path, status):
    """AddressSanitizer reserves terabytes of addresses, so there it enforces the cap itself."""
    has_sanitizer = b"__asan_init" in WHEELSEAL.read_bytes()
    caps = [f"--cpu={CPU_SECONDS}", *[f"--as={MEMORY_MIB * MIB}"] * (not has_sanitizer)]
    asan = f"exitcode=99:hard_rss_limit_mb={MEMORY_MIB}:quarantine_size_mb=16"
    words = "prlimit", *caps, WHEELSEAL, command, "-j2", path
    process = run(*words, status=status, cwd=path.parent, env={"ASAN_OPTIONS": asan})
    return process.stdout + process.stderr


def assert_refused(path, cause):
    for command in "check", "reseal":
        assert cause in capped(command, path, status=2)
    assert list(path.parent.iterdir()) == [path]


def zeros(mebibytes):
    """A deflate stream, made without compressing them all."""
    packer = zlib.compressobj(wbits=-15)
    return (packer.compress(bytes(MIB)) + packer.flush(zlib.Z_FULL_FLUSH)) * mebibytes + b"\3\0"


@pytest.fixture
def archive(tmp_path):
    return Archive(make_wheel(tmp_path, {"demo/data": ""}))


def test_members(archive):
    directory = Entry.of("a", b"").central_record(0) * 1_000_001
    archive.path.write_bytes(directory + end_records(1_000_001, len(directory), 0, wide=True))
    assert "more than 1,000,000 members" in capped("check", archive.path, status=2)


def test_name_length(archive):
    archive["data"].name = b"n" * 4097
    assert_refused(archive.write(), "the limit is 4096")


def test_directory_size(archive):
    with archive.path.open("wb") as file:
        file.seek(1024 * MIB)
        file.write(end_records(1, 1024 * MIB, 0))
    assert_refused(archive.path, "the limit is 256.0 MiB")


@pytest.mark.parametrize(
    ("file", "limit"), [("METADATA", 16), ("WHEEL", 16), ("entry_points.txt", 16), ("RECORD", 256)]
)
def test_metadata_size(tmp_path, file, limit):
    archive = Archive(make_wheel(tmp_path, {f"{INFO}/{file}": ""}))
    vars(archive[file]).update(packed=zeros(limit + 1), size=(limit + 1) * MIB)
    assert_refused(archive.write(), f"the limit is {limit}.0 MiB")


@pytest.mark.parametrize("file", ["METADATA", "WHEEL"])
def test_fields(tmp_path, file):
    path = make_wheel(tmp_path, {f"{INFO}/{file}": "a:\n" * 5_000_000})
    assert_refused(path, f"{file} has more than 50,000 fields")


def test_fields_that_blank_lines_hide(tmp_path):
    path = make_wheel(tmp_path, {f"{INFO}/WHEEL": "Wheel-Version: 1.0\n" + "\na:\n" * 4_000_000})
    assert "more than 50,000 fields" in capped("reseal", path, status=2)


@pytest.mark.parametrize("size", [64 * 1024 * MIB, 2**64 - 1])
def test_unpacked_size(archive, size):
    entry = archive["data"]
    entry.size, entry.extras = WIDE, zip64(size, len(entry.packed))
    assert_refused(archive.write(), "the limit is 64.00 GiB")


def test_a_member_never_inflates_past_its_size(archive):
    vars(archive["data"]).update(packed=zeros(8192), size=MIB)
    assert "beyond its declared size" in capped("check", archive.write(), status=1)
    assert "beyond its declared size" in capped("reseal", archive.path, status=2)


def test_members_that_share_their_data_are_not_inflated(archive):
    first = archive["data"]
    first.packed, first.size = zeros(16), 16 * MIB
    for number in range(4000):
        archive.entries.append(Entry(b"%d" % number, b"", first.size, 0))
        archive.entries[-1].central = {"offset": 0, "packed_size": len(first.packed)}
    assert "overlaps another" in capped("check", archive.write(), status=1)
    assert "overlaps another" in capped("reseal", archive.path, status=1)


def test_copies_of_links_count_towards_the_unpacked_size(archive):
    archive.entries[0] = Entry.of("demo/data", bytes(16 * MIB))
    archive.entries += [Entry.of(f"demo/{n}", b"data", mode=0o120777) for n in range(4096)]
    assert "the limit is 64.00 GiB" in capped("reseal", archive.write(), status=2)


def test_a_table_that_an_elf_file_only_claims(tmp_path):
    data = bytearray(HOST.library("libbase.so.1").read_bytes())
    (table,) = struct.unpack_from("<Q", data, 32)
    dynamic = next(at for at in range(table, len(data), 56) if data[at : at + 4] == b"\2\0\0\0")
    struct.pack_into("<QQ", data, dynamic + 32, 2**40, 2**40)
    path = make_wheel(tmp_path, {"demo/libbase.so.1": bytes(data)})
    assert "libbase.so.1 is a broken ELF file" in capped("check", path, status=2)


def test_dependency_depth(tmp_path):
    need = HOST.library("libbbb.so")
    link = HOST.library("libaaa.so", needs=[need], runpath="$ORIGIN").read_bytes()
    members = {"demo/_core.abi3.so": HOST.extension("_core", needs=[need], runpath="$ORIGIN")}
    names = [b"libbbb.so", *(b"lib%03d.so" % number for number in range(300))]
    for name, needed in itertools.pairwise(names):
        members[f"demo/{name.decode()}"] = link.replace(names[0], needed).replace(
            b"libaaa.so", name
        )
    assert re.search(r"\b256\b", capped("check", make_wheel(tmp_path, members), status=2))


def check(folder, members, status, **options):
    return capped("check", make_wheel(folder, members, platform=forged.PLATFORM, **options), status)


def numbered(form, count):
    return [form.format(number) for number in range(count)]


def metadata(fields):
    return {f"{INFO}/METADATA": "Metadata-Version: 2.1\nName: demo\nVersion: 1.0\n" + fields}


@pytest.mark.parametrize("key", ["Version", "Requires-Dist"])
def test_length_of_a_parsed_value(tmp_path, key):
    path = make_wheel(tmp_path, {f"{INFO}/METADATA": f"{key}: 1{'.0' * 4_000_000}\n"})
    cause = f"METADATA: its {key} has 8,000,001 bytes (7.6 MiB), and the limit is 16.0 KiB"
    assert_refused(path, cause)


def test_length_of_all_parsed_values(tmp_path):
    path = make_wheel(tmp_path, requires=["a" + ">1," * 4000 + ">1"] * 1000)
    assert_refused(path, "the limit is 1.0 MiB")


def test_prose_may_be_long(tmp_path):
    check(tmp_path, metadata(f"License: {'a' * 3 * MIB}\nDescription: {'a' * 3 * MIB}\n"), 0)


@pytest.mark.parametrize("parts", ["a" * 42, string.ascii_letters[:42]])
def test_tags_that_multiply(tmp_path, parts):
    tag = "-".join([".".join(parts)] * 3)
    members = {f"{INFO}/WHEEL": "Wheel-Version: 1.0\n" + f"Tag: {tag}\n" * 4000}
    assert "tag-mismatch" in check(tmp_path, members, 1)


def test_names_that_collide_in_a_simple_hash(tmp_path):
    names = ["".join(pairs) for pairs in itertools.product(["ar", "c0"], repeat=17)]
    members = {
        f"{INFO}/RECORD": "".join(f"{name},,\n" for name in names),
        "demo/liba.so": forged.library(exports=names),
    }
    assert "record-stale" in check(tmp_path, members, 1)


def test_names_that_collide_in_libzip(tmp_path):
    names = ["".join(pairs) for pairs in itertools.product(["ar", "c0"], repeat=9)]
    path = make_wheel(tmp_path, dict.fromkeys(names, ""))
    assert "more than 256 names have the same hash" in capped("reseal", path, 2)


@pytest.mark.parametrize(
    ("shape", "cause"),
    [
        ({"needs": ["a" * MIB] * 4000}, "1,048,576 bytes (1.0 MiB), and the limit is 4.0 KiB"),
        ({"runpath": "a" * MIB}, "1,048,576 bytes (1.0 MiB), and the limit is 256.0 KiB"),
        ({"runpath": ":" * 4096}, "4,097 entries, and the limit is 4,096"),
        ({"blanks": 4_000_000}, "more than 4,000,000 symbols"),
        ({"imports": ["a" * 4000] * 1000}, "its names overlap"),
        ({"sections": 6}, "its sections overlap"),
        ({"loads": 5}, "its segments overlap"),
    ],
)
def test_shape_of_an_elf_file(tmp_path, shape, cause):
    report = check(tmp_path, forged.module("_core", **shape), 2)
    assert "demo/_core.abi3.so: " in report
    assert cause in report


def test_facts_of_all_elf_files(tmp_path):
    library = forged.library(imports=["a" * MIB] * 4)
    members = dict.fromkeys(numbered("demo/lib{}.so", 129), library)
    assert "more than 512.0 MiB of names" in check(tmp_path, members, 2)


def test_objects_of_a_static_library(tmp_path):
    header = b"a.o/".ljust(48) + b"0".ljust(10) + b"`\n"
    report = check(tmp_path, {"demo/a.a": b"!<arch>\n" + header * 250_001}, 2)
    assert "demo/a.a: it has more than 250,000 objects" in report


def needs_by_entries():
    return forged.module("_core", needs=numbered("lib{}.so", 4000), runpath=":" * 4000)


def needs_by_turns():
    needs, path = numbered("lib{}.so", 4000), "$ORIGIN" + "/../a" * 50_000
    return {f"demo{'/a' * 1900}/lib.so": forged.library(needs=needs, runpath=path)}


def modules_by_libraries():
    libraries = numbered("lib{}.so", 100)
    members = {f"demo/{name}": forged.library() for name in libraries}
    members["demo/libhub.so"] = forged.library(needs=libraries, runpath=":" * 1000 + "$ORIGIN")
    for name in numbered("m{}", 1000):
        members |= forged.module(name, needs=["libhub.so"], runpath="$ORIGIN")
    return members


def imports_by_libraries():
    libraries = numbered("lib{}.so", 4000)
    return {f"demo/{name}": forged.library() for name in libraries} | forged.module(
        "_core", needs=libraries, runpath="$ORIGIN", imports=numbered("s{}", 200_000)
    )


@pytest.mark.parametrize(
    "members", [needs_by_entries, needs_by_turns, modules_by_libraries, imports_by_libraries]
)
def test_steps_of_the_loader(tmp_path, members):
    assert ".so: following the wheel's dependencies" in check(tmp_path, members(), 2)


def test_libraries_to_exchange(wheelseal, tmp_path):
    members = dict.fromkeys(numbered("other/lib{}.so", 2001), forged.library())
    other = make_wheel(tmp_path, members, name="other", platform=forged.PLATFORM)
    path = make_wheel(tmp_path, forged.module("_core"), platform=forged.PLATFORM)
    assert "2,000" in wheelseal.repair(path, "--bundle-from", other, status=2)["error"]


def layered_libraries():
    """300 of them, each of which needs the next 40 and the driver, along a path like torch's."""
    names = numbered("lib{}.so", 300)
    path = ":".join([*numbered("$ORIGIN/../nvidia/part{}/lib", 24), "$ORIGIN"])
    return {
        f"demo/{name}": forged.library(
            needs=[*names[at + 1 : at + 41], "libcuda.so.1"], runpath=path
        )
        for at, name in enumerate(names)
    }


def test_modules_that_load_the_same_libraries_share_that_work(tmp_path):
    members = layered_libraries()
    for at in range(400):
        members |= forged.module(
            f"m{at}", needs=["lib0.so", f"lib{at % 300}.so"], runpath="$ORIGIN"
        )
    assert "passed" in check(tmp_path, members, 0)


def test_what_one_module_finds_through_its_path_is_not_shared_with_another(tmp_path):
    members = {"demo/libtop.so": forged.library(needs=["libbase.so"])}
    members["demo/libbase.so"] = forged.library()
    members |= forged.module("a", needs=["libtop.so", "libbase.so"], runpath="$ORIGIN")
    members |= forged.module("b", needs=["libtop.so"], runpath="$ORIGIN")
    assert "loaded through demo/b.abi3.so -> demo/libtop.so" in check(tmp_path, members, 0)


def test_many_needs_and_many_requirements(tmp_path):
    members = forged.module("_core", needs=numbered("libcublas.so.{}", 4000))
    assert "lib-missing" in check(tmp_path, members, 0, requires=["torch"] * 20_000)


def test_many_libraries_that_miss_one(tmp_path):
    library = forged.library(needs=["libnone.so"])
    members = dict.fromkeys(numbered("demo/lib{}.so", 5000), library)
    members |= dict.fromkeys(numbered("demo/{}/libnone.so", 5000), "")
    assert "libnone.so has that name" in check(tmp_path, members, 0)


def test_a_repair_that_misses_many_libraries(tmp_path):
    members = dict.fromkeys(numbered("demo/lib{}-0123abcd.so", 3000), forged.library())
    for name in numbered("m{}", 2):
        members |= forged.module(name, needs=numbered(f"lib{name}_{{}}.so", 4000))
    path = make_wheel(tmp_path, members, platform=forged.PLATFORM)
    assert "and 7993 more" in capped("repair", path, 1)


def test_one_library_that_is_needed_many_times(tmp_path):
    needs, imports = ["libc.so.6"] * 4000, numbered("s{}", 100_000)
    check(tmp_path, forged.module("_core", needs=needs, imports=imports), 0)


def test_deep_folders(tmp_path):
    check(tmp_path, dict.fromkeys(numbered("demo/{}" + "/a" * 2000, 200), ""), 0)
