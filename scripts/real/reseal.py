#!/usr/bin/env python3
"""Gives published wheels a local version and takes it away again. Every member must come back as it
was, and installer must accept each step. Needs the packages of tests/requirements.txt.
"""

import json
import tempfile
import zipfile
from pathlib import Path

from installer.sources import WheelFile

from commands import expect, run
from downloads import fetch
from repairs import WHEELSEAL

WHEELS = [
    ("requests", "2.34.2", "any"),
    ("numpy", "2.4.6", "win_amd64"),
    ("numpy", "2.4.6", "macosx_14_0_arm64"),
    ("ruff", "0.17.8", "manylinux2014_x86_64"),  # maturin, with a .data folder
    ("jaxlib", "0.10.2", "manylinux_2_27_x86_64"),  # Bazel
    ("torch", "2.16.0", "manylinux_2_28_x86_64"),
]


def set_local_version(wheel: Path, label: str, folder: Path) -> Path:
    options = [f"--local-version={label}", f"--wheel-dir={folder}", "--format=json"]
    text = run(WHEELSEAL, "reseal", wheel, *options).stdout
    output = Path(json.loads(text)["wheels"][0]["output"])
    with WheelFile.open(output) as source:
        source.validate_record()
    return output


def members(wheel: Path) -> dict[str, tuple[int, int, bool]]:
    with zipfile.ZipFile(wheel) as archive:
        return {
            entry.filename: (entry.CRC, entry.file_size, bool(entry.external_attr >> 16 & 0o111))
            for entry in archive.infolist()
            if not entry.filename.endswith(("/", ".dist-info/RECORD"))
        }


def main() -> None:
    for name, version, platform in WHEELS:
        original = fetch(name, version, platform)
        with tempfile.TemporaryDirectory() as scratch:
            local = set_local_version(original, "cu128", Path(scratch))
            public = set_local_version(local, "", Path(scratch))
            expect("+cu128" in local.name, f"{local.name} has the local version")
            expect(public.name == original.name, f"{public.name} is {original.name}")
            changes = members(original).items() ^ members(public).items()
            expect(not changes, f"{original.name} is unchanged: {sorted(changes)}")
            print(f"{local.name}: {len(members(public)):,} members as published")


if __name__ == "__main__":
    main()
