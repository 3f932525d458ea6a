#!/usr/bin/env python3
"""Builds real projects against Debian's libraries, and repairs each with wheelseal and auditwheel.

The two results must have the same file name, tags, libraries and layout. wheelseal's must work
while the system's copy of each bundled library is hidden, and the input must not.

Run it with the Python that has tests/requirements.txt, on a system that allows user namespaces:

    apt-get install libfreetype-dev libhdf5-dev libjpeg-dev liblcms2-dev libopenjp2-7-dev \\
        libpq-dev libtiff-dev libwebp-dev libxml2-dev libxslt1-dev libyaml-dev
"""

import os
import platform
import re
import sys
import tempfile
import zipfile
from dataclasses import dataclass
from pathlib import Path

from commands import attempt, expect, run
from downloads import CACHE, fetch
from repairs import files_of, install, repair

PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"

# Mounts an empty file over each file that is named before "--", and runs what follows.
HIDE = 'while [ "$1" != -- ]; do mount --bind /dev/null "$1" || exit; shift; done; shift; exec "$@"'


@dataclass(frozen=True)
class Project:
    name: str
    version: str
    trial: str  # Python that calls into the bundled libraries, and asserts the result


PROJECTS = [
    Project(
        "psycopg2",
        "2.9.13",
        "from psycopg2.extensions import parse_dsn\n"
        "assert parse_dsn('postgresql:///shop') == {'dbname': 'shop'}",
    ),
    Project(
        "lxml",
        "6.2.1",
        "from lxml import etree\nassert etree.XML('<a><b/><b/></a>').xpath('count(b)') == 2",
    ),
    Project(
        "pillow",
        "13.0.0",
        "import io\nfrom PIL import Image, _imagingcms, _imagingft\n"
        "for kind in 'JPEG', 'JPEG2000', 'TIFF', 'WEBP':\n"
        "    Image.new('RGB', (8, 6)).save(file := io.BytesIO(), kind)\n"
        "    assert Image.open(file).convert('L').size == (8, 6)",
    ),
    Project(
        "h5py",
        "3.16.0",
        "import io, h5py\nwith h5py.File(io.BytesIO(), 'w') as file:\n"
        "    assert file.create_dataset('a', data=[1, 2], compression='gzip')[:].sum() == 3",
    ),
    Project(
        "pyyaml",
        "6.0.5",
        "import yaml\nassert yaml.load('a: [1]', yaml.CSafeLoader) == {'a': [1]}",
    ),
]


def build(project: Project) -> Path:
    folder = CACHE / "built"
    pattern = f"{project.name}-{project.version}-cp{PYTHON.replace('.', '')}-*.whl"
    if not any(folder.glob(pattern)):
        print(f"building {project.name} {project.version}", file=sys.stderr)
        pip = sys.executable, "-m", "pip", "wheel", "--no-deps", "--no-binary", project.name
        run(*pip, "-w", folder, f"{project.name}=={project.version}", env={"CFLAGS": "-O0 -g0"})
    return next(folder.glob(pattern))


def repair_with_auditwheel(wheel: Path, folder: Path) -> Path:
    with_patchelf = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    auditwheel = sys.executable, "-m", "auditwheel", "repair"
    run(*auditwheel, "-w", folder, wheel, env={"PATH": with_patchelf})
    (output,) = folder.iterdir()
    return output


def layout(wheel: Path) -> set[str]:
    """Without the two intended differences: the digits of a hash, and the SBOM's name."""
    unhashed = (re.sub(r"-[0-9a-f]{8}\.", "-HASH.", name) for name in files_of(wheel))
    return {re.sub(r"/sboms/\w+\.cdx\.json$", "/sboms/SBOM", name) for name in unhashed}


def tags(wheel: Path) -> set[str]:
    (name,) = (name for name in files_of(wheel) if name.endswith(".dist-info/WHEEL"))
    return set(re.findall(r"(?m)^Tag: (\S+)", zipfile.Path(wheel, name).read_text()))


def try_hidden(project: Project, site: Path, hidden: list[Path]) -> str:
    """The trial's complaint, or nothing."""
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", HIDE, "hide", *map(str, hidden)]
    command += "--", "env", f"PYTHONPATH={site}", sys.executable, "-SPB", "-c", project.trial
    process = attempt(*command)
    return f"exit {process.returncode}: {process.stderr}" if process.returncode else ""


def compare(project: Project, folder: Path) -> None:
    wheel = build(project)
    ours = repair(wheel, folder / "wheelseal")
    theirs = repair_with_auditwheel(wheel, folder / "auditwheel")
    expect(ours.output.name == theirs.name, f"{ours.output.name} is {theirs.name}")
    expect(tags(ours.output) == tags(theirs), f"{tags(ours.output)} is {tags(theirs)}")
    difference = layout(ours.output) ^ layout(theirs)
    expect(not difference, f"both have {sorted(difference)}")

    numpy = fetch("numpy", "2.4.6", f"manylinux_2_28_{platform.machine()}", PYTHON)
    beside = [numpy] if project.name == "h5py" else []
    hidden = list(ours.sources.values())
    complaint = try_hidden(project, install(folder / "before", wheel, *beside), hidden)
    expect("Error" in complaint, f"the input fails when hidden: {complaint}")
    complaint = try_hidden(project, install(folder / "after", ours.output, *beside), hidden)
    expect(not complaint, f"{ours.output.name} works: {complaint}")
    sizes = f"{ours.output.stat().st_size:,} bytes (auditwheel: {theirs.stat().st_size:,})"
    print(f"{theirs.name}: same name, tags and layout; {len(hidden)} bundled; works; {sizes}")


def main() -> None:
    for project in PROJECTS:
        with tempfile.TemporaryDirectory() as folder:
            compare(project, Path(folder))


if __name__ == "__main__":
    main()
