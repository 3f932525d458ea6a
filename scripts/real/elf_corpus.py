#!/usr/bin/env python3
"""Edits real libraries and programs with wheelseal's editor and with patchelf, and compares.

Each file gets a long RPATH and one renamed need, and each library a new SONAME. Libraries are then
loaded in a subprocess, which runs their constructors: name only folders that you trust. Programs
are only relocated by the loader, except for a few that are asked for their version.
"""

import argparse
import os
import re
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from commands import Process, Word, attempt

ASKED_FOR_VERSION = {"bash", "cmake", "git", "grep", "gzip", "ls", "make", "ninja", "perl", "tar"}
DLOPEN = "import ctypes, os, sys; ctypes.CDLL(sys.argv[1], os.RTLD_NOW); os._exit(0)"
NEW_SONAME = "libedited-0123abcd.so.1"
NEW_NEED = "librenamed-0123abcd.so.1"
STRIPS = ("strip", "llvm-strip")

HARMLESS = (
    # eu-elflint takes a relocation to be as wide as its symbol, which for a large function reaches
    # from the GOT into any segment that follows.
    "read-only section modified but text relocation flag not set",
    # patchelf makes every segment that it adds writable.
    "is writable but contains no writable sections",
)


@dataclass(frozen=True)
class Subject:
    path: Path
    is_program: bool
    needs: list[str]
    search_path: str


@dataclass(frozen=True)
class Edit:
    soname: str | None
    old_need: str
    search_path: str


Check = tuple[str, bool, str]  # its name, whether it passed, and why not
Editor = Callable[[Edit, Path, Path], Process]


def isolated(*command: Word) -> Process:
    """With a time limit and a bare environment. Its `stdout` has the error output too."""
    bare = "env", "--ignore-environment", f"PATH={os.environ['PATH']}", "LC_ALL=C"
    limit = "timeout", "--kill-after=5", "120"
    process = attempt(*bare, *limit, *command, cwd=Path(tempfile.gettempdir()))
    process.stdout += process.stderr
    return process


@cache
def loader() -> str:
    headers = isolated("readelf", "--segments", sys.executable).stdout
    return str(re.findall(r"interpreter: (.*)\]", headers)[0])


@cache
def describe(path: Path) -> Subject:
    text = isolated("readelf", "--wide", "--segments", "--dynamic", path).stdout
    is_program = "(Executable file)" in text or "(Position-Independent Executable" in text
    paths = re.findall(r"\(R(?:UN)?PATH\) .*?\[(.*)\]", text)
    search_path = re.sub(r"\$ORIGIN|\$\{ORIGIN\}", str(path.parent), ":".join(paths))
    return Subject(path, is_program, re.findall(r"\(NEEDED\) .*?\[(.*)\]", text), search_path)


def elf_files(folder: Path, largest: int) -> Iterator[Path]:
    for path in sorted(folder.resolve().rglob("*")):
        if not path.is_symlink() and path.is_file() and path.stat().st_size <= largest:
            with path.open("rb") as file:
                if file.read(4) == b"\x7fELF":
                    yield path


def trace(path: Path, search_path: str = "") -> Process:
    """Has the loader map and relocate a file, without running any of it."""
    settings = "LD_TRACE_LOADED_OBJECTS=1", "LD_BIND_NOW=1", "LD_WARN=1"
    return isolated("env", *settings, f"LD_LIBRARY_PATH={search_path}", loader(), path)


def loads(subject: Subject, path: Path, search_path: str = "") -> bool:
    start = "env", f"LD_LIBRARY_PATH={search_path}"
    if not subject.is_program:
        return isolated(*start, sys.executable, "-I", "-S", "-c", DLOPEN, path).returncode == 0
    traced = trace(path, search_path)
    if traced.returncode != 0 or re.search("not found|undefined symbol", traced.stdout):
        return False
    return path.name not in ASKED_FOR_VERSION or isolated(*start, path, "--version").returncode == 0


def complaints(path: Path) -> Counter[str]:
    """eu-elflint's, without the numbers that an edit may shift."""
    lines = isolated("eu-elflint", "--gnu-ld", "--quiet", path).stdout.splitlines()
    return Counter(re.sub(r" *(0x[0-9a-f]+|\d+)", "", line) for line in lines)


def plan(subject: Subject, folder: Path) -> Edit:
    """Renames a need that works from anywhere, and links its new name into `folder`."""
    found = dict(re.findall(r"\t(\S+) => (/\S+)", trace(subject.path).stdout))
    movable = (n for n in subject.needs if n in found and not describe(Path(found[n])).search_path)
    need = next(movable, subject.needs[0])
    if need in found:
        (folder / NEW_NEED).symlink_to(found[need])
    parts = str(folder), subject.search_path, "/nowhere" * 25
    return Edit(None if subject.is_program else NEW_SONAME, need, ":".join(filter(None, parts)))


def edit_with_wheelseal(program: Path, edit: Edit, source: Path, result: Path) -> Process:
    soname = ["--soname", edit.soname] if edit.soname else []
    changes = "--rename", f"{edit.old_need}={NEW_NEED}", "--rpath", edit.search_path
    return isolated(program, *soname, *changes, source, result)


def edit_with_patchelf(program: Path, edit: Edit, source: Path, result: Path) -> Process:
    """One call for each change, as auditwheel makes them."""
    shutil.copyfile(source, result)
    result.chmod(0o755)
    changes = [["--set-soname", edit.soname]] if edit.soname else []
    changes += [["--replace-needed", edit.old_need, NEW_NEED], ["--remove-rpath"]]
    for change in changes:
        if (step := isolated(program, *change, result)).returncode != 0:
            return step
    return isolated(program, "--force-rpath", "--set-rpath", edit.search_path, result)


def took_effect(edit: Edit, path: Path) -> bool:
    dynamic = isolated("readelf", "--wide", "--dynamic", path).stdout
    return all(f"[{name}]" in dynamic for name in (edit.soname, NEW_NEED, edit.search_path) if name)


def loads_after(strip: str, subject: Subject, path: Path) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        stripped = Path(folder, path.name)
        # A copy of the original has lost its $ORIGIN; an edited file has it spelled out.
        search_path = subject.search_path if path == subject.path else ""
        return isolated(strip, "-o", stripped, path).returncode == 0 and loads(
            subject, stripped, search_path
        )


def loading_checks(subject: Subject, path: Path, when: str) -> list[Check]:
    checks = [(f"load, {when}", loads(subject, path), "")]
    if checks[0][1]:
        checks += ((f"load after {s}, {when}", loads_after(s, subject, path), "") for s in STRIPS)
    return checks


def examine(editors: dict[str, Editor], subject: Subject) -> Counter[tuple[str, str]]:
    """Counts, for each check and editor, whether this file passed. Failures go to stderr."""
    before = loading_checks(subject, subject.path, "unedited")
    known = complaints(subject.path)
    tally: Counter[tuple[str, str]] = Counter()
    for name, editor in editors.items():
        with tempfile.TemporaryDirectory() as folder:
            edit = plan(subject, Path(folder))
            result = Path(folder, subject.path.name)
            process = editor(edit, subject.path, result)
            edited = process.returncode == 0 and took_effect(edit, result)
            checks = [("edited", edited, process.stdout)]
            if edited:
                new = complaints(result) - known
                real = [line for line in new if not any(text in line for text in HARMLESS)]
                checks.append(
                    ("eu-elflint: nothing new but harmless", not real, "; ".join(real[:3]))
                )
                tally["eu-elflint: nothing new", name] += not new
            if edited and before[0][1]:
                checks += loading_checks(subject, result, "edited")
        tally.update({(check, name): passed for check, passed, _ in before + checks})
        inherited = {
            check.replace("unedited", "edited") for check, passed, _ in before if not passed
        }
        for check, passed, detail in checks:
            if not passed and check not in inherited:
                print(f"{name}: {subject.path}: failed '{check}' {detail.strip()}", file=sys.stderr)
    return tally


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--elfedit", type=Path, required=True, help="built from tests/tools")
    parser.add_argument("--patchelf", type=Path, default=shutil.which("patchelf"))
    parser.add_argument("--most", type=int, default=500, help="files per folder, evenly spread")
    parser.add_argument("--largest", type=int, default=64, help="size of a file, in MiB")
    parser.add_argument("--jobs", type=int, default=1)
    arguments = parser.parse_args()
    if not arguments.patchelf:
        parser.error("patchelf is not on the PATH; name it with --patchelf")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    subjects: list[Subject] = []
    for folder in arguments.folders:
        found = [s for s in map(describe, elf_files(folder, arguments.largest << 20)) if s.needs]
        count = min(len(found), arguments.most)
        subjects += (found[i * len(found) // count] for i in range(count))
        print(f"{folder}: {count} of {len(found)} files")
    editors: dict[str, Editor] = {
        "wheelseal": partial(edit_with_wheelseal, arguments.elfedit.resolve()),
        "patchelf": partial(edit_with_patchelf, arguments.patchelf.resolve()),
    }
    total: Counter[tuple[str, str]] = Counter()
    with ThreadPoolExecutor(arguments.jobs) as pool:
        for tally in pool.map(partial(examine, editors), subjects):
            total.update(tally)

    programs = sum(subject.is_program for subject in subjects)
    print(f"\n{len(subjects) - programs} libraries and {programs} programs\n")
    print(f"| Files | {' | '.join(editors)} |\n|---|---:|---:|")
    for check in sorted({check for check, _ in total}):
        print(f"| {check} | {' | '.join(str(total[check, name]) for name in editors)} |")
    return total["load, edited", "wheelseal"] < max(total["load, unedited", "wheelseal"], 1)


if __name__ == "__main__":
    sys.exit(main())
