"""A machine to build for: its folders and its tools."""

import os
import shlex
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DEBIAN_ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64"}

Word = str | Path


def run(*command: Word, cwd: Path = ROOT, env: dict[str, str] | None = None) -> str:
    """Returns the command's output. If it fails, the script ends with all that it printed."""
    process = subprocess.run(
        command, cwd=cwd, env=os.environ | (env or {}), capture_output=True, text=True, check=False
    )
    if process.returncode:
        sys.exit(f"{process.stdout}{process.stderr}failed: {shlex.join(map(str, command))}")
    return process.stdout.strip()


@dataclass(frozen=True)
class Target:
    machine: str

    @property
    def triplet(self) -> str:
        return f"{self.machine}-linux-gnu"

    @property
    def work(self) -> Path:
        return ROOT / "build/static" / self.machine

    @property
    def sysroot(self) -> Path:
        return self.work / "sysroot"

    @property
    def archives(self) -> Path:
        return self.sysroot / "usr/lib" / self.triplet

    @property
    def emulator(self) -> list[str]:
        """The words that go before a program for this machine."""
        return [] if self.machine == os.uname().machine else [f"/usr/bin/qemu-{self.machine}"]

    def cmake(self, source: Path, build: Path, goal: str, *options: str) -> None:
        """Builds a goal of a CMake project statically, against the sysroot alone."""
        env = {
            "PKG_CONFIG_SYSROOT_DIR": str(self.sysroot),
            "PKG_CONFIG_LIBDIR": f"{self.archives}/pkgconfig:{self.sysroot}/usr/share/pkgconfig",
            "DESTDIR": str(self.sysroot),
        }
        settings = [
            f"-DCMAKE_TOOLCHAIN_FILE={ROOT}/cmake/static.cmake",
            f"-DMACHINE={self.machine}",
            f"-DSYSROOT={self.sysroot}",
            "-DCMAKE_BUILD_TYPE=Release",
            "-DCMAKE_INSTALL_PREFIX=/usr",
            f"-DCMAKE_INSTALL_LIBDIR=lib/{self.triplet}",
        ]
        run("cmake", "-S", source, "-B", build, "-G", "Ninja", *settings, *options, env=env)
        run("cmake", "--build", build, "--target", goal, env=env)
