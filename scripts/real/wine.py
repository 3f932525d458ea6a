#!/usr/bin/env python3
"""Compares the verdicts on published wheels for Windows with what CPython loads under Wine.

usage: wine.py [PROJECT...]

It needs micromamba, and Debian's wine, wine64, llvm and lld. Python imports the wheel's packages,
and then loads each extension module with the flags of its importer. A module must fail just if
`show` says that it lacks a library or does not fit the tags. That is done again without the Visual
C++ Redistributable.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections import Counter
from pathlib import Path
from subprocess import DEVNULL
from typing import Any

from commands import expect, run
from downloads import CACHE, fetch
from other_wheels import FAULTY, MENDED, POPULAR, Release
from published import report, tally
from repairs import WHEELSEAL

PYTHON = CACHE / "conda/python-3.12-win-64-whole"
REDISTRIBUTABLE = {"msvcp140", "msvcp140_1", "msvcp140_2", "vcomp140", "concrt140"}
NOT_IN_WINE = {"icuuc"}
COMPANIONS = {
    "pyqt6": Release("pyqt6-qt6", "6.12.1", "win_amd64"),
    "pyside6-essentials": Release("shiboken6", "6.12.1", "win_amd64"),
    "torchvision": Release("torch", "2.4.1", "win_amd64"),
}

# A package may fail to import for want of its requirements, after it has added its folders.
LOADER = """
import ctypes, json, os, site, sys
folder, modules = os.path.abspath(sys.argv[1]), json.load(open("modules.json"))
site.addsitedir(folder)
for package in json.load(open("packages.json")):
    try:
        __import__(package)
    except BaseException:
        pass
failed = []
for module in modules:
    try:
        ctypes.WinDLL(os.path.normpath(os.path.join(folder, module)), winmode=0x1100)
    except OSError:
        failed.append(module)
json.dump(failed, open("failed.json", "w"))
os._exit(0)
"""


class Wine:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        if not PYTHON.exists():
            source = "--override-channels", "--channel", "conda-forge", "--platform", "win-64"
            create = "micromamba", "create", "--yes", "--prefix", PYTHON, *source, "python=3.12"
            run(*create, env={"CONDA_OVERRIDE_WIN": "10"})
        (PYTHON / "DLLs/_wmi.pyd").unlink(missing_ok=True)  # it crashes Wine 8
        (folder / "load.py").write_text(LOADER)
        (folder / "prefix").mkdir()
        self.run("wineserver", "--persistent=60")
        self.run("wine", "wineboot", "--init")
        self.run("wine", "winecfg", "-v", "win10")
        # Wine 8 lacks the DLL from which Rust takes random numbers.
        (folder / "stub.def").write_text("EXPORTS\nProcessPrng=advapi32.SystemFunction036\n")
        run("llvm-mc", "-triple=x86_64-windows", "-filetype=obj", "-o", "stub.obj", cwd=folder)
        output = "/out:prefix/drive_c/windows/system32/bcryptprimitives.dll"
        run("lld-link", "/dll", "/noentry", "/def:stub.def", "stub.obj", output, cwd=folder)

    def run(self, *command: str | Path, without: str = "") -> None:
        overrides = f"mscoree,mshtml=;winedbg.exe=d;ucrtbase=n,b;{without and without + '=d'}"
        settings = {"WINEPREFIX": str(self.folder / "prefix"), "WINEDLLOVERRIDES": overrides}
        env = os.environ | settings | {"WINEDEBUG": "-all"}
        # Wine's services would keep a pipe open.
        subprocess.run(
            command, env=env, cwd=self.folder, stdout=DEVNULL, stderr=DEVNULL, check=False
        )

    def install(self, wheels: list[Path]) -> Path:
        site = self.folder / "site"
        shutil.rmtree(site, ignore_errors=True)
        for wheel in wheels:
            with zipfile.ZipFile(wheel) as archive:
                archive.extractall(site)
        return site

    def load(self, packages: list[str], modules: list[str], without: set[str]) -> set[str]:
        """The modules that fail."""
        (self.folder / "packages.json").write_text(json.dumps(packages))
        (self.folder / "modules.json").write_text(json.dumps(modules))
        result = self.folder / "failed.json"
        result.unlink(missing_ok=True)
        self.run("wine", PYTHON / "python.exe", "-B", "load.py", "site", without=",".join(without))
        expect(result.exists(), "Python survives")
        return set(json.loads(result.read_text()))


def predict(binaries: list[Any], without: set[str]) -> set[str]:
    """The files that lack a library, or need one that does."""
    lacking: set[str] = set()
    for _ in binaries:
        more = {
            binary["member"]
            for binary in binaries
            for need in binary["needs"]
            if not need.get("optional")
            and (
                need["source"] in ("missing", "driver")
                or need.get("member") in lacking
                or need["name"].removesuffix(".dll") in without
            )
        }
        if more == lacking:
            break
        lacking = more
    return lacking


def compare(wine: Wine, wheel: Path, companions: list[Path], counts: Counter[str]) -> None:
    result = report("show", wheel, *(f"--with={path}" for path in companions))
    binaries = result["facts"]["binaries"]
    modules = [binary["member"] for binary in binaries if binary["kind"] == "extension"]
    if not modules:
        return
    counts["wheels"] += 1
    for path in companions:
        binaries += report("show", path)["facts"]["binaries"]
    misfits = {each.get("member") for each in result["findings"] if each["rule"] == "tag-mismatch"}
    site = wine.install([fetch("typing-extensions", "4.12.2", "any"), *companions, wheel])
    packages = [path.parent.name for path in sorted(site.glob("*/__init__.py"))]
    own = {path.stem.lower() for path in site.rglob("*.dll")}
    # Wine would also refuse a wheel's own copy of a DLL that it is told to do without.
    for without in [set()] if own & REDISTRIBUTABLE else [set(), REDISTRIBUTABLE]:
        failed = wine.load(packages, modules, without)
        expected = (predict(binaries, without | NOT_IN_WINE) | misfits) & set(modules)
        untried = expected - predict(binaries, without) - misfits
        title = "without the Redistributable" if without else "as it is"
        print(f"{wheel.name} {title}: {len(failed)} of {len(modules)} modules fail", flush=True)
        counts[f"{title}, load"] += len(set(modules) - failed - expected)
        counts[f"{title}, fail"] += len(failed & expected - untried)
        counts[f"{title}, need what Wine lacks"] += len(untried)
        for module in sorted(failed ^ expected):
            counts["differ"] += 1
            print(f"    DIFFERS: {module} {'fails' if module in failed else 'loads'}")
        expect(
            failed or "lib-missing" not in tally(result["findings"], "error"), "the error is one"
        )


def without_added_folder(wine: Wine) -> Path:
    """A wheel of delvewheel's, with its call taken out."""
    site = wine.install([fetch("shapely", "2.2.0", "win_amd64", "3.12")])
    for script in site.rglob("*.py"):
        script.write_bytes(re.sub(rb"os\.add_dll_directory", b"str", script.read_bytes()))
    run(WHEELSEAL, "reseal", site, "-w", wine.folder / "spoilt")
    return next((wine.folder / "spoilt").iterdir())


def main() -> None:
    counts: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        wine = Wine(Path(folder))
        compare(wine, without_added_folder(wine), [], counts)
        expect(counts["as it is, fail"], "a wheel fails without its added folder")
        for release in [*FAULTY, *MENDED, *POPULAR]:
            if release.platform == "win_amd64" and release.project in (
                sys.argv[1:] or [release.project]
            ):
                companion = COMPANIONS.get(release.project)
                compare(wine, release.fetch(), [companion.fetch()] if companion else [], counts)
        wine.run("wineserver", "--kill")
    print(dict(counts))
    expect(not counts["differ"], "every verdict is Wine's")


if __name__ == "__main__":
    main()
