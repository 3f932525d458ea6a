"""Writes small seeds for the fuzz targets: `seeds.py FOLDER [TARGET...]` fills FOLDER/TARGET/."""

import gzip
import io
import struct
import subprocess
import sys
import tarfile
import tempfile
import zipfile
import zlib
from functools import cache, partial
from pathlib import Path
from unittest import mock

from support import gpu
from support.foreign import Import, fat, macho, pe

HERE = Path(__file__).resolve().parent
TEXT = (HERE / "replay.c").read_bytes()
TARGETS = sorted(path.stem.removeprefix("fuzz_") for path in HERE.glob("fuzz_*.c"))


class Pipe(io.BytesIO):
    """Makes zipfile write data descriptors."""

    def seek(self, *_):
        raise OSError


def archive(method, sink=io.BytesIO, *, name="pkg/é.c", extra=b"", comment=b""):
    output = sink()
    with zipfile.ZipFile(output, "w") as file:
        file.comment = comment
        for member, data in (("pkg/", b""), ("pkg/empty", b""), (name, TEXT[:200])):
            info = zipfile.ZipInfo(member)
            info.extra, info.comment = (extra, comment) if data else (b"", b"")
            file.writestr(info, data, method)
    return output.getvalue()


def zip_seeds():
    alias = struct.pack("<HHBI", 0x7075, 8, 1, zlib.crc32(b"a.c")) + b"a.c"
    yield archive(zipfile.ZIP_STORED)
    yield archive(zipfile.ZIP_DEFLATED)
    yield archive(zipfile.ZIP_DEFLATED, Pipe)
    yield archive(zipfile.ZIP_DEFLATED, name="a.c", extra=alias, comment=b"remark")
    yield b"#!/bin/sh\n" + archive(zipfile.ZIP_STORED, name="pkg\\a.c")
    with mock.patch.object(zipfile, "ZIP64_LIMIT", 16):
        yield archive(zipfile.ZIP_DEFLATED)
        yield archive(zipfile.ZIP_STORED, Pipe)


def sdist_seeds():
    metadata = b"Metadata-Version: 2.4\nName: demo\nVersion: 1.0\nRequires-Dist: a>=1\n"
    for form in tarfile.PAX_FORMAT, tarfile.GNU_FORMAT:
        output = io.BytesIO()
        with tarfile.open(fileobj=output, mode="w", format=form) as file:
            info, link = (
                tarfile.TarInfo("demo-1.0/PKG-INFO"),
                tarfile.TarInfo("demo-1.0/" + "é" * 60),
            )
            info.size, link.type, link.linkname = len(metadata), tarfile.SYMTYPE, "../a"
            file.addfile(info, io.BytesIO(metadata))
            file.addfile(link)
        yield output.getvalue()[:4096]
    yield gzip.compress(output.getvalue(), mtime=0)
    yield archive(zipfile.ZIP_DEFLATED, name="pkg/PKG-INFO")


def splice_seeds():
    flushes = (zlib.Z_BLOCK, zlib.Z_PARTIAL_FLUSH, zlib.Z_BLOCK, zlib.Z_SYNC_FLUSH)
    for level, strategy, repeats, growth in (
        (0, zlib.Z_DEFAULT_STRATEGY, 1, 0),
        (6, zlib.Z_DEFAULT_STRATEGY, 1, 10),
        (6, zlib.Z_FIXED, 30, 0),
        (9, zlib.Z_DEFAULT_STRATEGY, 30, -100),
        (9, zlib.Z_DEFAULT_STRATEGY, 90, 100),
    ):
        packer = zlib.compressobj(level, wbits=-15, strategy=strategy)
        seed = struct.pack("<h", growth)
        for offset, size in ((10, 4), (150_000, 200), (0, 0)):
            seed += struct.pack("<I", size << 24 | offset)
        for index in range(12):
            seed += packer.compress(TEXT[index * 20 :][:500] * repeats)
            seed += packer.flush(flushes[index % len(flushes)])
        yield seed + packer.flush()


def fatbin(*entries):
    body = b"".join(
        struct.pack("<HHIQ12xI8xQ16x", kind, 0x101, 64, 16, generation, flags) + TEXT[:16]
        for kind, generation, flags in entries
    )
    return struct.pack("<IHHQ", 0xBA55ED50, 1, 16, len(body)) + body


def bundle(*ids):
    head = b"__CLANG_OFFLOAD_BUNDLE__" + struct.pack("<Q", len(ids))
    start = len(head) + sum(24 + len(name) for name in ids)
    for index, name in enumerate(ids):
        head += struct.pack("<QQQ", start + 16 * index, 16, len(name)) + name
    return head + TEXT[: 16 * len(ids)]


def fatbin_seeds():
    yield fatbin((2, 80, 0), (2, 90, 0x100000), (1, 90, 0x8000))
    yield fatbin((2, 100, 0x200000)) + bytes(24) + fatbin((2, 100, 0), (8, 75, 0))
    hip = b"hipv4-amdgcn-amd-amdhsa--"
    first = bundle(b"host-x86_64-unknown-linux", hip + b"gfx90a:xnack-", hip + b"gfx1100")
    yield first
    yield first.ljust(4096, b"\0") + bundle(hip + b"gfx11-generic")
    yield b"CCOB" + TEXT[:32]


def repack_seeds():
    plain = {"sm_80": TEXT[:400], "sm_90a": TEXT[:200] * 3, "compute_90": bytes(64)}
    yield gpu.fatbin(plain)
    yield gpu.fatbin(plain, lz4=True) + bytes(24) + gpu.fatbin({"sm_100": bytes(800)}, lz4=True)
    yield fatbin((2, 80, 0), (2, 100, 0x200000), (1, 90, 0x8000), (8, 75, 0))


def metadata_seeds():
    yield b'a.py,sha256=-_8AAA,12\r\n"b,""c"".py",sha512=+/8=,0\nd\\e,md5=fbff,1\nRECORD,,\n'
    yield b"\xef\xbb\xbfName: a\r\nVersion: 1.0\r\nLicense: one\r\n  two\r\n\r\nBody: text"
    yield b"Wheel-Version: 1.0\nBuild: 1b\nTag: py2.py3-none-any\nTag: cp311-abi3-linux_x86_64\n"
    yield b"a_b-1.0%2Bcu128-1b-cp311-abi3-manylinux_2_17_x86_64.manylinux2014_x86_64.whl"
    yield b"v1!2.00.0-preview.1_post2.dev3+Local-01"
    yield b"A.b[x, y] (>=1.0,!=1.5.*,~=1.2) ; os_name=='posix' and (extra == 'x' or 'a' in os.name)"
    yield b'a @ file:///a.whl ; platform_machine not in "x86_64 aarch64" or python_version < "3.9"'


LIBRARY = "int value = 1; int answer(void) { return value; }"
USER = "int answer(void); __thread int slot; int main(void) { return answer() + slot; }"
BARE_USER = "int answer(void); int twice(void) { return 2 * answer(); }"


def build(folder, name, source, *options):
    small = ["-Os", "-fPIC", "-Wl,-z,noseparate-code,-z,norelro,-z,max-page-size=4096"]
    command = ["gcc", *small, "-o", name, "-xc", "-", "-L.", *options]
    subprocess.run(command, input=source, text=True, cwd=folder, check=True)
    return Path(folder, name).read_bytes()


@cache
def elf_seeds():
    with tempfile.TemporaryDirectory() as folder:
        make = partial(build, folder)
        Path(folder, "versions").write_text("A_1 { global: value; }; A_2 { global: *; } A_1;")
        bare = ("-shared", "-nostdlib")
        return [
            make("liba.so", LIBRARY, *bare, "-Wl,-soname,liba.so,--version-script,versions"),
            make("libb.so", BARE_USER, *bare, "-s", "-la", "-Wl,-rpath,$ORIGIN,--hash-style=sysv"),
            make("libd.so", LIBRARY, "-shared", "-g", "-Wl,-z,execstack,--build-id"),
            make("pie", USER, "-pie", "-s", "-la", "-Wl,--disable-new-dtags,-rpath,/opt/lib"),
            make("fixed", USER, "-no-pie", "-s", "-la"),
            make("object.o", LIBRARY, "-c"),
        ]


def static_library_seed(objects):
    headers = [b"%-48s%-10d`\n" % (b"a.o/", len(data)) for data in objects]
    return b"!<arch>\n" + b"".join(
        header + data + b"\n" * (len(data) % 2)
        for header, data in zip(headers, objects, strict=True)
    )


def elf_facts_seeds():
    files = elf_seeds()
    return [*files, static_library_seed([b"odd", files[-1]])]


def macho_seeds():
    needs = [Import("@rpath/liba.dylib", "a"), Import("/usr/lib/libz.1.dylib", "z", optional=True)]
    arm = macho("PyInit__core", "value", "values", needs=needs, rpaths=["@loader_path"])
    intel = macho("value", install_name="@rpath/libb.dylib", machine="x86_64", open_symbols=["g"])
    return [arm, intel, fat(intel, arm)]


def pe_seeds():
    needs = [Import("A.dll", "a"), Import("b.dll", "#7"), Import("c.dll", "c", optional=True)]
    return [pe("PyInit__core", "value", needs=needs, machine=each) for each in ("x64", "x86")]


# The bytes are VZEROUPPER and CPUID.
STARTS = """
void *PyModuleDef_Init(void *); int pthread_once(int *, void (*)(void)); long getauxval(long);
int once, flag, count;
static void add(void) { for (int i = 0; i <= count; i++) __asm__(".long 0x9077f8c5, 0x9090a20f"); }
static int exec(void) { return flag ? pthread_once(&once, add) : __builtin_popcount(count); }
__attribute__((constructor)) static void start(void) { flag = getauxval(16) & 256; add(); }
static void *slots[] = {(void *)2, exec, 0, 0}, *definition[13] = {[9] = slots};
void *PyInit_m(void) { return PyModuleDef_Init(definition); }
"""

# A constructor's loop around an LSE atomic, behind a test of a flag that getauxval() sets.
A64_CODE = struct.pack(
    "<12I",
    *(0xD2800200, 0x94000007, 0x90000010, 0x39000200, 0x36400060, 0xB8E20062),
    *(0x54FFFFE1, 0xD65F03C0, 0xD5380600, 0x04A0E3E1, 0xF100001F, 0xD65F03C0),
)


def cpu_walk_seeds():
    """A file that is called aarch64 afterwards needs no cross compiler."""
    text = "".join(f"\\n.byte {byte}" for byte in A64_CODE)
    arm = f'__asm__(".globl PyInit_m\\nPyInit_m:{text}");'
    with tempfile.TemporaryDirectory() as folder:
        module = build(folder, "m.so", STARTS, "-shared", "-nostdlib")
        other = build(folder, "arm.so", arm, "-shared", "-nostdlib")
    return [module, other[:18] + struct.pack("<H", 183) + other[20:], *elf_seeds()[2:5]]


SEEDS = {
    "cpu_walk": cpu_walk_seeds,
    "elf_edit": elf_seeds,
    "elf_facts": elf_facts_seeds,
    "fatbin": fatbin_seeds,
    "macho": macho_seeds,
    "metadata": metadata_seeds,
    "pe": pe_seeds,
    "repack": repack_seeds,
    "sdist": sdist_seeds,
    "splice": splice_seeds,
    "zip": zip_seeds,
}


def write(target, folder):
    """Returns the paths of the seeds."""
    folder.mkdir(parents=True, exist_ok=True)
    seeds = {folder / f"seed-{index}": seed for index, seed in enumerate(SEEDS[target]())}
    for path, seed in seeds.items():
        path.write_bytes(seed)
    return list(seeds)


if __name__ == "__main__":
    for name in sys.argv[2:] or TARGETS:
        write(name, Path(sys.argv[1], name))
