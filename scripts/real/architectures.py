#!/usr/bin/env python3
"""Repairs wheels of every architecture and C library, and has the real loader load the results.

usage: architectures.py [built | published] [ARCH...]

built      compiles a module, two libraries and three programs with each linker, and bundles the
           libraries from a sysroot. The result must run under qemu, also after each strip.
published  forces an edit on every binary of some wheels from PyPI. All must still load.

Run it on x86-64 with build/venv/bin/python, after `scripts/install-packages cross`. The loaders
are in Debian's packages, which it unpacks and does not install.
"""

import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from commands import Word, expect, run
from downloads import ROOT, fetch
from machines import ARCHES, Arch, Machine
from repairs import install, pack, repair

FIXTURES = ROOT / "fixtures"
LINKERS = "bfd", "gold", "lld", "mold"
LLVM_STRIPS = "llvm-strip", "llvm-strip-19"
ZLIB = r"|(?:adler32|compress|crc32|deflate|gz|inflate|uncompress|zError|zlib)\w*"
LONG_PATH = "$ORIGIN/" + "nowhere/" * 40

PUBLISHED = [
    ("psycopg2-binary", "2.9.10", "manylinux2014_i686"),
    ("psycopg2-binary", "2.9.10", "musllinux_1_2_i686"),
    ("av", "18.1.1", "manylinux_2_31_armv7l"),
    ("ruff", "0.12.0", "manylinux2014_armv7l"),
    ("rapidfuzz", "3.14.1", "musllinux_1_2_armv7l"),
    ("psycopg2-binary", "2.9.10", "manylinux2014_ppc64le"),
    ("psycopg2-binary", "2.9.13", "musllinux_1_2_ppc64le"),
    ("ruff", "0.12.0", "manylinux2014_ppc64"),
    ("scipy-openblas32", "0.3.27.0.0", "manylinux2014_s390x"),
    ("kiwisolver", "1.4.9", "musllinux_1_2_s390x"),
    ("psycopg2-binary", "2.9.13", "manylinux_2_39_riscv64"),
    ("psycopg2-binary", "2.9.13", "musllinux_1_2_riscv64"),
    ("psycopg2-binary", "2.9.10", "manylinux2014_aarch64"),
    ("psycopg2-binary", "2.9.13", "musllinux_1_2_aarch64"),
    ("psycopg2-binary", "2.9.13", "manylinux2014_x86_64"),
    ("psycopg2-binary", "2.9.13", "musllinux_1_2_x86_64"),
]

# Each is for the cases that have all of its words.
GAPS = {
    "ppc64 musl": "musllinux does not define it",
    "ppc64 lld": "lld cannot link its ABI, ELFv1",
    "ppc64le musl mold": "mold 1.10 cannot link musl's start-up code",
    "riscv64 gold": "gold does not know the machine",
    "loongarch64 gold": "gold does not know the machine",
    "loongarch64 published": "PyPI does not take its tags",
}


def is_gap(*case: str) -> bool:
    """Prints why, if the case cannot be tried."""
    reasons = [reason for words, reason in GAPS.items() if set(words.split()) <= set(case)]
    if reasons:
        print(f"{', '.join(case)}: NOT TRIED: {reasons[0]}")
    return bool(reasons)


@contextmanager
def new_machine(arch: Arch, libc: str) -> Iterator[tuple[Machine, Path]]:
    """And an empty folder."""
    with tempfile.TemporaryDirectory() as scratch:
        yield Machine(arch, libc, Path(scratch)), Path(scratch, "work")


def binaries(folder: Path) -> list[Path]:
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return [path for path in files if path.read_bytes().startswith(b"\x7fELF")]


def build(machine: Machine, linker: str, folder: Path) -> tuple[Path, list[Path]]:
    """A wheel, and the libraries in the machine's root that it needs."""
    flags: list[Word] = [*machine.linkers[linker], f"-Wl,-rpath-link={machine.libraries}"]
    compiler = "gcc" if machine.is_musl else "g++"

    def library(name: str, source: str, *more: Word) -> Path:
        inputs = "-shared", "-fPIC", f"-Wl,-soname,{name}", FIXTURES / "real" / source, *more
        return machine.compile(machine.libraries / name, *flags, *inputs, compiler=compiler)

    half = library("libhalf.so.1", "thrower.c")
    versions = f"-Wl,--version-script={FIXTURES}/elf/answer.map"
    answer = library("libanswer.so.1", "catcher.c", half, versions)

    kinds: dict[str, list[Word]] = {
        "probe/_core.abi3.so": ["-shared", "-fPIC", "-DMODULE=_core", "-Dmain=value"],
        "probe/pie": ["-fPIE", "-pie"],
        "probe/fixed": ["-fno-PIE", "-no-pie"],
        "probe-1.0.data/scripts/tool": ["-fPIE", "-pie", "-Wl,-z,now"],
    }
    kinds["probe/_core.abi3.so"].append(FIXTURES / "common/module.c")
    inputs = FIXTURES / "elf/subject.c", answer, "-Wl,--allow-shlib-undefined"
    for name, options in kinds.items():
        machine.compile(folder / "tree" / name, *flags, *options, *inputs)
    return pack(folder / "tree", f"linux_{machine.arch.name}"), [half, answer]


def outcomes(machine: Machine, loader: Path, prefix: Path) -> list[str]:
    """What the module and each program print first, or their complaints."""
    subjects = [path for path in binaries(prefix) if path.parent.name != "probe.libs"]
    expect(len(subjects) == 4, f"{subjects} are a module and three programs")
    commands: list[list[Word]] = [
        [loader, path, "value"] if path.suffix == ".so" else [path] for path in subjects
    ]
    return [
        f"exit {process.returncode}: {process.stderr}"
        if process.returncode
        else process.stdout.partition("\n")[0]
        for process in (machine.start(*command) for command in commands)
    ]


def expected_tag(machine: Machine) -> str:
    """Programs need GLIBC_2.34 for __libc_start_main, and LoongArch began with glibc 2.36."""
    glibc = "manylinux_2_36" if machine.arch.name == "loongarch64" else "manylinux_2_34"
    return f"{'musllinux_1_2' if machine.is_musl else glibc}_{machine.arch.name}"


def stripped_copies(machine: Machine, prefix: Path) -> Iterator[Path]:
    for strip in machine.tool("strip"), *LLVM_STRIPS:
        copy = shutil.copytree(prefix, prefix.with_name(f"{prefix.name}-{Path(strip).name}"))
        run(strip, *binaries(copy))
        yield copy


def try_built(machine: Machine, linker: str, folder: Path) -> str:
    wheel, libraries = build(machine, linker, folder)
    loader = machine.compile(folder / "loader", "-rdynamic", FIXTURES / "common/loader.c")
    variants: dict[str, list[Word]] = {
        "repaired": [],
        "gnu-stripped": ["--strip", "--strip-program", machine.tool("strip")],
        "llvm-stripped": ["--strip", "--strip-program", "llvm-strip"],
        "stripped": ["--strip"],
    }
    for name, options in variants.items():
        result = repair(wheel, folder / "out" / name, "--sysroot", machine.root, *options)
        tag = result.output.stem.rpartition("-")[2]
        expect(tag == expected_tag(machine), f"{tag} is {expected_tag(machine)}")
        expect(len(result.sources) == len(libraries), f"{result.sources} are {libraries}")
        install(folder / name, result.output)
        for path in binaries(folder / name):
            has_symbols = ".symtab" in run("readelf", "--sections", path).stdout
            expect(has_symbols != bool(options), f"{path} is stripped just if that is asked for")

    for library in libraries:
        library.unlink()
    install(folder / "input", wheel)
    failures = outcomes(machine, loader, folder / "input")
    expect(all("libanswer.so.1" in text for text in failures), f"the input fails: {failures}")
    prefixes = [folder / name for name in variants]
    for prefix in *prefixes, *stripped_copies(machine, folder / "repaired"):
        answers = outcomes(machine, loader, prefix)
        expect(set(answers) == {"42"}, f"all in {prefix.name} answer 42: {answers}")
    return f"{expected_tag(machine)}; runs, also with --strip and after each strip"


def make_loader(machine: Machine, files: list[Path], folder: Path) -> Path:
    """It defines what these files take from Python, and from zlib, which Debian's musl lacks."""
    listing = run("readelf", "--wide", "--dyn-syms", *files).stdout
    pattern = r"_?Py\w+" + (ZLIB if machine.is_musl else "")
    names = set(re.findall(rf"(?m) UND ({pattern})(?:@.*)?$", listing))
    names -= {"PyModule_Create2", "PyModule_AddIntConstant"}
    source = folder / "stubs.c"
    source.write_text("".join(f"void {name}(void) {{}}\n" for name in sorted(names)))
    if machine.is_musl:
        machine.compile(machine.libraries / "libz.so.1", "-shared", "-xc", os.devnull)
    return machine.compile(folder / "loader", "-rdynamic", FIXTURES / "common/loader.c", source)


def load_all(machine: Machine, loader: Path, prefix: Path) -> None:
    """Each library alone, with every symbol bound. A program is asked for its version."""
    for path in binaries(prefix):
        is_program = (
            "INTERP" in run("readelf", "--segments", path).stdout and ".so" not in path.name
        )
        process = machine.start(path, "--version") if is_program else machine.start(loader, path)
        expect(process.returncode == 0, f"{path} loads: {process.stderr}")


def try_published(machine: Machine, wheel: Path, folder: Path) -> str:
    options = "--sysroot", machine.root, "--rpath", f"*={LONG_PATH}"
    output = repair(wheel, folder / "out", *options).output
    install(folder / "stripped", repair(wheel, folder / "out/stripped", *options, "--strip").output)
    platforms = [set(path.stem.rpartition("-")[2].split(".")) for path in (wheel, output)]
    expect(platforms[0] <= platforms[1], f"{output.name} keeps the tags of {wheel.name}")
    prefix = folder / "repaired"
    install(prefix, output)
    files = binaries(prefix)
    for path in files:
        expect(LONG_PATH in run("readelf", "--dynamic", path).stdout, f"{path} is edited")
    loader = make_loader(machine, files, folder)
    for copy in prefix, folder / "stripped", *stripped_copies(machine, prefix):
        load_all(machine, loader, copy)
    return f"binaries edited: {len(files)}; all load, also with --strip and after each strip"


def built(arch: Arch) -> None:
    for libc in "glibc", "musl":
        for linker in LINKERS:
            if is_gap(arch.name, libc, linker):
                continue
            print(f"{arch.name}, {libc}, {linker}: ", end="", flush=True)
            with new_machine(arch, libc) as (machine, folder):
                print(try_built(machine, linker, folder))


def published(arch: Arch) -> None:
    for libc, family in ("glibc", "manylinux"), ("musl", "musllinux"):
        releases = [each for each in PUBLISHED if re.fullmatch(f"{family}.*_{arch.name}", each[2])]
        expect(releases or is_gap(arch.name, libc, "published"), f"a {family} wheel is listed")
        for release in releases:
            wheel = fetch(*release)
            print(f"{wheel.name}: ", end="", flush=True)
            with new_machine(arch, libc) as (machine, folder):
                print(try_published(machine, wheel, folder))


def main() -> None:
    trials = {"built": built, "published": published}
    words = set(sys.argv[1:])
    if not words <= {*trials, *ARCHES}:
        sys.exit(__doc__)
    known = re.findall(r'\{"(\w+)",', (ROOT / "src/binary/arch.c").read_text())
    expect(set(known) == set(ARCHES), f"machines.py has each of {known}")
    for trial in [name for name in trials if name in words] or trials:
        for arch in [name for name in ARCHES if name in words] or ARCHES:
            trials[trial](ARCHES[arch])


if __name__ == "__main__":
    main()
