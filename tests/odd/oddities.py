"""Ways in which real tools and people write a wheel. Each changes the wheel at `path` in place."""

import base64
import io
import re
import struct
import zipfile
from unittest import mock

from odd.archives import DESCRIPTOR_FLAG, DOS, WIDE, Archive, Entry, extra, zip64
from support.programs import run
from support.wheels import Wheel, record_hash, record_of, tamper, write_zip

BOM = b"\xef\xbb\xbf"
ODDITIES = {}


def oddity(*findings):
    """`findings` are what `check` reports of it, as "severity rule"."""

    def register(function):
        ODDITIES[function.__name__] = function, set(findings)
        return function

    return register


def archive_oddity(*findings):
    """For a function that changes an Archive."""

    def register(change):
        def rewrite(path):
            archive = Archive(path)
            change(archive)
            archive.write()

        ODDITIES[change.__name__] = rewrite, set(findings)
        return change

    return register


def text_oddity(file, *findings):
    """For a function from the bytes of a file in .dist-info to other bytes."""

    def register(change):
        def rewrite(path):
            wheel = Wheel(path)
            name, record = f"{wheel.dist_info}/{file}", f"{wheel.dist_info}/RECORD"
            changed = {name: change(wheel[name])}
            assert changed[name] != wheel[name]
            del wheel[record]
            tamper(path, {record: record_of(wheel | changed, record)} | changed)

        ODDITIES[change.__name__] = rewrite, set(findings)
        return change

    return register


def repack(path, *command):
    wheel = Wheel(path)
    folder = wheel.unpack(path.with_suffix(".unpacked"))
    path.unlink()
    run(*command, path, ".", cwd=folder, env={"LC_ALL": "C.UTF-8"})


def copy_with_zipfile(path, file, **options):
    wheel = Wheel(path)
    with zipfile.ZipFile(file, "w") as archive:
        for name, data in wheel.items():
            with archive.open(wheel.entries[name], "w", **options) as member:
                member.write(data)


UNUSUAL = "warning zip-structure"
DEFECTIVE = "error zip-structure"


@oddity()
def info_zip(path):
    repack(path, "zip", "-qr")


@oddity()
def info_zip_storing(path):
    repack(path, "zip", "-qr0")


@oddity(UNUSUAL)
def info_zip_with_descriptors(path):
    repack(path, "zip", "-qr", "-fd")


@oddity()
def info_zip_with_zip64(path):
    repack(path, "zip", "-qr", "-fz")


@oddity()
def seven_zip(path):
    repack(path, "7z", "a", "-tzip")


@oddity(UNUSUAL)
def zipfile_to_a_pipe(path):
    class Pipe(io.BytesIO):
        def seek(self, *_):
            raise OSError

    copy_with_zipfile(path, pipe := Pipe())
    path.write_bytes(pipe.getvalue())


@oddity()
def zipfile_forced_to_zip64(path):
    copy_with_zipfile(path, path, force_zip64=True)


@oddity()
def zipfile_with_a_low_zip64_limit(path):
    with mock.patch.object(zipfile, "ZIP64_LIMIT", 64):
        copy_with_zipfile(path, path)


@oddity()
def dist_info_first(path):
    wheel = Wheel(path)
    names = sorted(wheel, key=lambda name: not name.endswith("RECORD"))
    write_zip(path, {name: wheel[name] for name in names}, modes=wheel.modes)


@oddity()
def signed(path):
    info = Wheel(path).dist_info
    tamper(path, {f"{info}/RECORD.jws": "{}", f"{info}/RECORD.p7s": "signature"})


@archive_oddity(DEFECTIVE)
def offset_in_a_local_zip64_field(archive):
    archive["data.txt"].local["extras"] = zip64(1 << 33)


@archive_oddity()
def zip64_everywhere(archive):
    archive.end["wide"] = True
    for entry in archive.entries:
        entry.extras = zip64(entry.size, len(entry.packed))
        entry.local = entry.central = {"size": WIDE, "packed_size": WIDE}


@archive_oddity(UNUSUAL)
def descriptors_without_signature_and_a_deflated_folder(archive):
    archive.entries.insert(0, Entry.of("empty/", b"", mode=0o40755))
    for entry in archive.entries:
        entry.flags |= DESCRIPTOR_FLAG
        entry.local = {"crc": 0, "size": 0, "packed_size": 0}
        entry.after = struct.pack("<III", entry.crc, len(entry.packed), entry.size)


@archive_oddity()
def modes_missing_or_without_a_kind(archive):
    for entry in archive.entries:
        entry.mode = 0o755 if entry.mode & 0o100 else 0


@archive_oddity()
def modes_of_a_read_only_build(archive):
    for entry in archive.entries:
        entry.mode = 0o104500 if entry.mode & 0o100 else 0o100400


@archive_oddity(DEFECTIVE)
def backslashes_from_windows(archive):
    for entry in archive.entries:
        entry.host, entry.name = DOS, entry.name.replace(b"/", b"\\")


@archive_oddity(DEFECTIVE)
def utf8_without_its_flag(archive):
    for entry in archive.entries:
        entry.flags = 0


@archive_oddity(DEFECTIVE)
def empty_dist_info_of_an_earlier_build(archive):
    archive.entries.append(Entry.of("earlier-0.9.dist-info/", b"", mode=0o40755))


@archive_oddity(DEFECTIVE)
def folder_entry_with_the_name_of_a_file(archive):
    archive.entries.append(Entry.of(archive["data.txt"].name.decode() + "/", b"", mode=0o40755))


@archive_oddity()
def times_of_zero(archive):
    for entry in archive.entries:
        entry.time = 0


@archive_oddity()
def archive_comment(archive):
    archive.end["comment"] = b"built on Friday"


@archive_oddity(UNUSUAL)
def member_comment(archive):
    archive["data.txt"].comment = b"a remark"


@archive_oddity(UNUSUAL)
def bytes_in_front(archive):
    archive.prefix = b"#!/usr/bin/env python3\n"


@archive_oddity(UNUSUAL)
def bytes_between_members(archive):
    archive["data.txt"].before = bytes(7)


@archive_oddity(UNUSUAL)
def bytes_after_the_end(archive):
    archive.suffix = bytes(100)


@archive_oddity(UNUSUAL)
def padding_in_local_extras(archive):
    archive["data.txt"].local["extras"] = extra(0x5455, bytes(5)) + bytes(2)


@archive_oddity(UNUSUAL)
def local_zip64_field_twice(archive):
    entry = archive["data.txt"]
    entry.local["extras"] = 2 * zip64(entry.size, len(entry.packed))


def crlf(text):
    return text.replace(b"\n", b"\r\n")


def respell_digests(text, spell):
    def respell(match):
        return b"sha256=" + spell(base64.urlsafe_b64decode(match[1] + b"="))

    return re.sub(rb"sha256=([\w-]+)", respell, text)


@text_oddity("RECORD")
def record_with_crlf(text):
    return crlf(text)


@text_oddity("RECORD")
def record_without_a_last_newline(text):
    return text.rstrip()


@text_oddity("RECORD", "error record-format")
def record_with_a_blank_last_line(text):
    return text + b"\n"


@text_oddity("RECORD", "warning record-format")
def record_with_a_bom(text):
    return BOM + text


@text_oddity("RECORD", "warning record-format")
def record_with_a_folder(text):
    return b"empty/,,\n" + text


@text_oddity("RECORD", "warning record-format")
def record_in_hex(text):
    return respell_digests(text, lambda digest: digest.hex().encode())


@text_oddity("RECORD", "warning record-format")
def record_in_padded_base64(text):
    return respell_digests(text, base64.b64encode)


@text_oddity("RECORD", "error record-format")
def record_with_an_unknown_algorithm(text):
    return text.replace(b"sha256=", b"sha=")


@text_oddity("RECORD")
def record_with_sha512(text):
    return text.replace(record_hash(b"").encode(), record_hash(b"", "sha512").encode())


@text_oddity("RECORD", "error record-format", "error record-stale")
def record_without_quotes(text):
    return text.replace(b'"', b"")


@text_oddity("RECORD", "error record-format")
def record_absent(_):
    return None


@archive_oddity(DEFECTIVE, "error record-format")
def record_damaged(archive):
    archive["RECORD"].packed = b"\xff" * 20


@text_oddity("WHEEL")
def wheel_with_crlf_and_a_blank_line(text):
    return crlf(text + b"\n")


@text_oddity("WHEEL")
def wheel_without_a_last_newline(text):
    return text.rstrip()


@text_oddity("WHEEL", "error tag-mismatch")
def wheel_with_a_bom(text):
    return BOM + text


@text_oddity("WHEEL")
def wheel_with_purelib_twice(text):
    return text + b"Root-Is-Purelib: false\n"


@text_oddity("WHEEL")
def wheel_with_a_dotted_tag(text):
    return text.replace(b"py2-none-any\nTag: py3", b"py2.py3")


@text_oddity("WHEEL", "warning tag-mismatch")
def wheel_with_a_tag_after_a_blank_line(text):
    return text.replace(b"Tag: py3", b"\nTag: py3")


@text_oddity("WHEEL", "error metadata-format")
def wheel_with_folded_values(text):
    return re.sub(rb"(Wheel-Version|Tag): ", rb"\1:\n ", text)


@text_oddity("WHEEL", "error metadata-format")
def wheel_with_keys_in_lower_case(text):
    return text.lower().replace(b"generator", b"Generator")


@text_oddity("METADATA")
def metadata_with_crlf(text):
    return crlf(text)


@text_oddity("METADATA", "error name-mismatch")
def metadata_with_a_bom(text):
    return BOM + text


@text_oddity("METADATA")
def metadata_with_a_folded_header(text):
    return text.replace(b"Name:", b"License: one\n  Version: 9\n\tName: other\nName:")


@text_oddity("METADATA", "error metadata-format")
def metadata_with_a_space_after_the_name(text):
    return text.replace(b"\nVersion:", b" \nVersion:")


@text_oddity("entry_points.txt", "error metadata-format")
def entry_points_with_a_bom(text):
    return BOM + text
