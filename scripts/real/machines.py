"""A compiler, a real loader and an emulator for each architecture and C library of Linux wheels."""

import os
import shutil
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from commands import Process, Word, attempt, run
from debian import unpack


@dataclass(frozen=True)
class Arch:
    name: str  # as a platform tag spells it
    triplet: str
    qemu: str
    debian: str | None  # None if Debian's archive has only a cross compiler and its glibc
    glibc_release: str = "trixie"
    musl_release: str = "trixie"
    needs_newer_tools: bool = False  # than Debian 12's compiler and qemu


ARCHES = {
    arch.name: arch
    for arch in [
        Arch("x86_64", "x86_64-linux-gnu", "x86_64", "amd64"),
        Arch("i686", "i686-linux-gnu", "i386", "i386"),
        Arch("aarch64", "aarch64-linux-gnu", "aarch64", "arm64"),
        Arch("armv7l", "arm-linux-gnueabihf", "arm", "armhf"),
        Arch("ppc64le", "powerpc64le-linux-gnu", "ppc64le", "ppc64el", "bookworm"),
        Arch("ppc64", "powerpc64-linux-gnu", "ppc64", None),
        Arch("s390x", "s390x-linux-gnu", "s390x", "s390x", "bookworm"),
        Arch("riscv64", "riscv64-linux-gnu", "riscv64", "riscv64", needs_newer_tools=True),
        Arch("loongarch64", "loongarch64-linux-gnu", "loongarch64", "loong64", "sid", "sid", True),
    ]
}


@cache
def newer_tools() -> Path:
    """Debian 13's compilers, mold and qemu, made to run on the C library that comes with them."""
    compilers = (f"g++-{arch.triplet}" for arch in ARCHES.values() if arch.needs_newer_tools)
    root = unpack("trixie", "amd64", *compilers, "mold", "qemu-user")
    libraries = root / "usr/lib/x86_64-linux-gnu"
    loader = libraries / "ld-linux-x86-64.so.2"
    patchelf = Path(sys.executable).with_name("patchelf")
    for program in *root.glob("usr/bin/*"), *root.glob("usr/libexec/gcc-cross/*/*/*"):
        if attempt(patchelf, "--print-interpreter", program).stdout.startswith("/lib64/"):
            paths = "--set-interpreter", loader, "--force-rpath", "--set-rpath", libraries
            run(patchelf, *paths, program.resolve())
    return root


class Machine:
    """Its root has the system's libraries alone. It is a copy, to which more may be added."""

    def __init__(self, arch: Arch, libc: str, folder: Path) -> None:
        self.arch = arch
        self.is_musl = libc == "musl"
        self.root = folder / "root"
        tools = newer_tools() if arch.needs_newer_tools else Path("/")
        self.path = f"{tools / 'usr/bin'}:{os.environ['PATH']}"
        self.linkers = {
            "bfd": [],
            "gold": ["-fuse-ld=gold"],
            "lld": ["-B/usr/lib/llvm-19/bin", "-fuse-ld=lld"],
            "mold": [f"-B{tools / 'usr/libexec/mold'}"],
        }
        self.flags: list[Word] = []
        if arch.needs_newer_tools:
            self.flags.append(f"--sysroot={tools}")

        if arch.debian:
            system = (
                unpack(arch.musl_release, arch.debian, "musl", "musl-dev", alone=True)
                if self.is_musl
                else unpack(arch.glibc_release, arch.debian, "libstdc++6", "libatomic1", "zlib1g")
            )
            shutil.copytree(system, self.root, symlinks=True, copy_function=shutil.copy)
        else:
            shutil.copytree(f"/usr/{arch.triplet}/lib", self.root / "lib")
            (self.root / "lib64").symlink_to("lib")
        # qemu takes from the host any file that the root lacks.
        (self.root / "etc").mkdir(exist_ok=True)
        (self.root / "etc/ld.so.cache").touch()

        if self.is_musl:
            (specs,) = self.root.glob("usr/lib/*/musl-gcc.specs")
            specs.write_text(specs.read_text().replace("/usr/", f"{self.root}/usr/"))
            self.flags += "-mmusl", f"-specs={specs}"
            self.libraries = specs.parent
        else:
            self.libraries = next(self.root.joinpath("lib").rglob("libc.so.6")).parent

    def tool(self, name: str) -> str:
        program = f"{self.arch.triplet}-{name}"
        return shutil.which(program, path=self.path) or program

    def compile(self, output: Path, *arguments: Word, compiler: str = "gcc") -> Path:
        output.parent.mkdir(parents=True, exist_ok=True)
        run(self.tool(compiler), *self.flags, "-O1", "-g", *arguments, "-o", output)
        return output

    def start(self, *command: Word) -> Process:
        qemu = f"qemu-{self.arch.qemu}", "-L", self.root, "-U", "LD_LIBRARY_PATH"
        return attempt("timeout", "--signal=KILL", "60", *qemu, *command, env={"PATH": self.path})
