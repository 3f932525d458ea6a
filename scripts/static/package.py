"""Packs a built program into a wheel, and the source of what it links into an archive."""

import re
import shutil
import tarfile
import tomllib
from pathlib import Path

from static.target import ROOT, Target, run

DIST = ROOT / "dist"
(VERSION,) = re.findall(r"project\(wheelseal VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())
LICENSES = (
    "MIT AND Apache-2.0 AND BSD-2-Clause AND BSD-3-Clause AND Zlib AND LGPL-2.1-or-later"
    " AND LGPL-3.0-or-later AND GPL-3.0-or-later WITH GCC-exception-3.1"
)
NOTICE = """\
This program is linked statically with the libraries below, as Debian releases them. The terms of
each are in the file of its name, and the licences that those refer to are in texts/.

{versions}
glibc and GLib are used under the GNU LGPL 2.1 or later, and libelf (elfutils) under the LGPL 3 or
later. You may change them and link the program again. Their exact source, and wheelseal's, is in
{sources}.tar, which is published with this wheel. scripts/release links
the program with the archives in {sysroot}.
"""
OWN_SOURCES = """CMakeLists.txt LICENSE README.md cmake data include pyproject.toml python
    scripts/install-packages scripts/release scripts/static src"""


def sources_name(target: Target) -> str:
    return f"wheelseal-{VERSION}-{target.machine}-sources"


def write_licenses(target: Target, folder: Path) -> None:
    shutil.copytree(target.work / "copyright", folder)
    shutil.copy(ROOT / "LICENSE", folder)
    terms = "".join(path.read_text() for path in folder.iterdir())
    (folder / "texts").mkdir()
    for text in Path("/usr/share/common-licenses").iterdir():
        if re.search(rf"common-licenses/{re.escape(text.name)}(?![\w-]|\.\d)", terms):
            shutil.copy(text, folder / "texts")
    notice = NOTICE.format(
        versions=(target.work / "versions").read_text(),
        sources=sources_name(target),
        sysroot=target.sysroot.relative_to(ROOT),
    )
    (folder / "NOTICE").write_text(notice)


def write_metadata(target: Target, info: Path) -> None:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    licenses = info / "licenses"
    files = sorted(path.relative_to(licenses) for path in licenses.rglob("*") if path.is_file())
    lines = [
        "Metadata-Version: 2.4",
        "Name: wheelseal",
        f"Version: {VERSION}",
        f"Summary: {project['description']}",
        *(f"Classifier: {classifier}" for classifier in project["classifiers"]),
        f"License-Expression: {LICENSES}",
        *(f"License-File: {file}" for file in files),
        "Description-Content-Type: text/markdown",
        "",
        (ROOT / project["readme"]).read_text(),
    ]
    (info / "METADATA").write_text("\n".join(lines))
    (info / "WHEEL").write_text(
        "Wheel-Version: 1.0\nGenerator: wheelseal\nRoot-Is-Purelib: false\n"
        f"Tag: py3-none-linux_{target.machine}\n"
    )


def make_wheel(target: Target, built: Path) -> Path:
    """The program seals and checks its own wheel."""
    tree = target.work / "wheel"
    info = tree / f"wheelseal-{VERSION}.dist-info"
    program = tree / f"wheelseal-{VERSION}.data/scripts/wheelseal"
    shutil.rmtree(tree, ignore_errors=True)
    shutil.copytree(ROOT / "python", tree, ignore=shutil.ignore_patterns("__pycache__"))
    program.parent.mkdir(parents=True)
    run(f"{target.triplet}-strip", built, "-o", program)
    write_licenses(target, info / "licenses")
    write_metadata(target, info)

    platforms = "manylinux2014", "manylinux_2_17", "musllinux_1_1"
    tags = ".".join(f"{platform}_{target.machine}" for platform in platforms)
    wheel = DIST / f"wheelseal-{VERSION}-py3-none-{tags}.whl"
    wheelseal = ["env", "-i", *target.emulator, str(program), "--config=/dev/null"]
    run(*wheelseal, "reseal", tree, "--platform-tag", tags, "--wheel-dir", DIST)
    run(*wheelseal, "check", "--pypi", "--strict", wheel)
    return wheel


def pack_sources(target: Target) -> Path:
    """Whoever gets a static program under the LGPL must be able to link it again."""
    name = sources_name(target)
    path = DIST / f"{name}.tar"
    with tarfile.open(path, "w") as archive:
        archive.add(target.work / "sources", name)
        for source in OWN_SOURCES.split():
            archive.add(
                ROOT / source,
                f"{name}/wheelseal/{source}",
                filter=lambda entry: None if "__pycache__" in entry.name else entry,
            )
    return path
