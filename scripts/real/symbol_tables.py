#!/usr/bin/env python3
"""Writes data/symbols from the real libraries. The README there describes the format."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import conda
import debian
from commands import run
from downloads import ROOT

# The letter in the tables, Debian's name, and the folder of its cross packages.
MACHINES = {
    "aarch64": ("a", "arm64", "aarch64-linux-gnu"),
    "i686": ("i", "i386", "i686-linux-gnu"),
    "ppc64le": ("l", "ppc64el", "powerpc64le-linux-gnu"),
    "loongarch64": ("o", "loong64", "loongarch64-linux-gnu"),
    "ppc64": ("p", "ppc64", "powerpc64-linux-gnu"),
    "riscv64": ("r", "riscv64", "riscv64-linux-gnu"),
    "s390x": ("s", "s390x", "s390x-linux-gnu"),
    "armv7l": ("v", "armhf", "arm-linux-gnueabihf"),
    "x86_64": ("x", "amd64", "x86_64-linux-gnu"),
}
GLIBC = ["c.so.6", "m.so.6", "dl.so.2", "pthread.so.0", "util.so.1", "rt.so.1", "anl.so.1"]
GLIBC += ["nsl.so.1", "resolv.so.2", "mvec.so.1"]
GCC = ["stdc++.so.6", "gcc_s.so.1", "atomic.so.1"]
SYSROOTS = {"x86_64": [12, 17, 28, 34], "aarch64": [17, 28, 34]}
LIBGCC = {17: ("libgcc", "4.8.5"), 28: ("libgcc-ng", "7.5.0"), 34: ("libgcc-ng", "11.2.0")}
MUSL = {"bullseye": "1.2.2", "bookworm": "1.2.3", "trixie": "1.2.5"}


@dataclass(frozen=True)
class Symbol:
    name: str
    library: str
    version: str  # empty if it has none


Exports = dict[Symbol, bool]  # would a reference without a version bind to it?
Row = tuple[str, str, str, int]  # name, library, version, since


def exports(path: Path, library: str) -> Exports:
    listing = run("readelf", "--wide", "--dyn-syms", "--version-info", path).stdout
    first = re.findall(r"Index: 2 +Cnt: \d+ +Name: (\S+)", listing)
    pattern = r"(?:GLOBAL|WEAK|UNIQUE) +\w+ +(?:\[.*\] +)?(\d+|ABS) +([^@\s]+)(@*)(\S*)$"
    return {
        Symbol(name, library, name if section == "ABS" and not version else version): (
            at != "@" or version in first
        )
        for section, name, at, version in re.findall(pattern, listing, re.MULTILINE)
    }


def read(folder: Path, names: list[str]) -> Exports:
    found: Exports = {}
    for name in names:
        if (path := folder / f"lib{name}").exists():
            found |= exports(path, name.partition(".")[0])
    return found


def read_glibc(folder: Path) -> Exports:
    """The loader counts as part of libc, which needs it."""
    return exports(min(folder.glob("ld*.so.?")), "c") | read(folder, GLIBC)


def cross(release: str, arch: str) -> Path:
    packages = ["libc6", *(["libstdc++6", "libgcc-s1", "libatomic1"] * (release == "trixie"))]
    names = [
        f"{package}-{name}-cross"
        for _, name, _ in MACHINES.values()
        for package in packages
        if (release, name) != ("bullseye", "loong64")
    ]
    return debian.unpack(release, "amd64", *names, alone=True) / "usr" / MACHINES[arch][2] / "lib"


def minor(version: str) -> int:
    match = re.match(r"GLIBC_2\.(\d+)", version)
    return int(match[1]) if match else 0


def glibc_rows(arch: str) -> Iterator[Row]:
    folders = {n: conda.sysroot(arch, f"2.{n}") / "lib64" for n in SYSROOTS.get(arch, [])}
    if arch != "loongarch64":
        folders[31] = cross("bullseye", arch)
    folders[41] = cross("trixie", arch)
    releases = {level: read_glibc(folder) for level, folder in sorted(folders.items())}
    libraries = {level: {symbol.library for symbol in releases[level]} for level in releases}
    versions = {level: {symbol.version for symbol in releases[level]} for level in releases}
    base = min((version for version in versions[41] if "_2." in version), key=numbers)
    current = {symbol.name for symbol, binds in releases[41].items() if binds}
    history = defaultdict(set)
    for symbol in set().union(*releases.values()):
        history[symbol.name, symbol.library].add(symbol.version)

    for (name, library), known in history.items():
        for version in known:
            symbol = Symbol(name, library, version)
            first = min(level for level in releases if symbol in releases[level])
            lacking = [n for n in releases if n < first and library in libraries[n]]
            since = 0
            if lacking and version in versions[max(lacking)]:
                # It is younger than its version. One that moves here gets a new version as well.
                news = [n for n in map(minor, known) if max(lacking) < n <= first]
                since = min(news, default=max(lacking) + 1)
            at = "@@" if releases[first][symbol] and name in current else "@"
            if version != "GLIBC_PRIVATE":
                yield name, library, at + ("base" if version == base else version), since
            elif symbol in releases[41]:
                yield name, library, at + version, since or 1


def numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)]


def plain_rows(found: Exports) -> Iterator[Row]:
    """Each symbol's version tells its age."""
    for symbol, binds in found.items():
        yield symbol.name, symbol.library, ("@@" if binds else "@") + symbol.version, 0


def gcc_rows(arch: str) -> Iterator[Row]:
    """On x86-64, libgcc_s has put new symbols into versions that it had long had."""
    older = {
        level: exports(conda.unpack(*package) / "lib/libgcc_s.so.1", "gcc_s")
        for level, package in (LIBGCC if arch == "x86_64" else {}).items()
    }
    versions = {level: {symbol.version for symbol in older[level]} for level in older}
    for name, library, version, _ in plain_rows(read(cross("trixie", arch), GCC)):
        symbol = Symbol(name, library, version.lstrip("@"))
        lacking = [n for n in older if symbol.version in versions[n] and symbol not in older[n]]
        yield name, library, version, max(lacking) + 1 if lacking and library == "gcc_s" else 0


def musl_names(release: str, arch: str) -> set[str]:
    """Debian adds the fts functions, which musl and Alpine lack."""
    root = debian.unpack(release, MACHINES[arch][1], "musl", alone=True)
    found = exports(next(root.rglob("libc.so")), "c")
    return {symbol.name for symbol in found if not symbol.name.startswith("fts_")}


def musl_rows(arch: str) -> Iterator[Row]:
    """musl has no versions, so the first release that had a symbol on x86-64 stands there."""
    history = {MUSL[release]: musl_names(release, "x86_64") for release in MUSL}
    oldest, *_, newest = history.values()
    # The loader still answers the names that have gone, such as open64.
    for name in musl_names("trixie", arch) | (oldest - newest):
        version = "" if name in oldest else next((v for v in history if name in history[v]), "")
        yield name, "c", f"@@{version}", 2 if version else 0


def write(name: str, rows: dict[str, list[Row]]) -> None:
    letters: dict[Row, str] = defaultdict(str)
    for arch, own in rows.items():
        for row in own:
            letters[row] += MACHINES[arch][0]
    lines = [
        f"{symbol} {library} {version} {'*' if len(machines) == len(MACHINES) else machines}"
        + (f" {since}\n" if since else "\n")
        for (symbol, library, version, since), machines in letters.items()
    ]
    (ROOT / "data/symbols" / name).write_text("".join(sorted(lines)))


def main() -> None:
    root = debian.unpack("trixie", "amd64", "zlib1g", alone=True)
    zlib = list(plain_rows(exports(next(root.rglob("libz.so.1")), "z")))
    manylinux, musllinux = {}, {}
    for arch in MACHINES:
        manylinux[arch] = [*glibc_rows(arch), *gcc_rows(arch), *zlib]
        if arch not in ("ppc64", "loongarch64"):
            musllinux[arch] = [*musl_rows(arch), *((row[0], "z", "@@", 0) for row in zlib)]
    write("manylinux.txt", manylinux)
    write("musllinux.txt", musllinux)


if __name__ == "__main__":
    main()
