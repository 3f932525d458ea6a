"""What the scripts that repair real wheels share."""

import hashlib
import json
import os
import sys
import sysconfig
import zipfile
from dataclasses import dataclass
from pathlib import Path

from commands import expect, run
from downloads import ROOT

WHEELSEAL = Path(os.environ.get("TEST_BUILD", ROOT / "build/test")).resolve() / "wheelseal"


@dataclass(frozen=True)
class Repair:
    output: Path
    sources: dict[str, Path]  # of each bundled member


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def files_of(wheel: Path) -> set[str]:
    with zipfile.ZipFile(wheel) as archive:
        return {name for name in archive.namelist() if not name.endswith("/")}


def pack(tree: Path, platform: str) -> Path:
    """Makes the wheel of `probe` from a folder, and leaves it beside that folder."""
    info = tree / "probe-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: probe\nVersion: 1.0\n")
    (info / "WHEEL").write_text(
        f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: cp39-abi3-{platform}\n"
    )
    run(sys.executable, "-m", "wheel", "pack", "-d", tree.parent, tree)
    return tree.with_name(f"probe-1.0-cp39-abi3-{platform}.whl")


def repair_once(wheel: Path, folder: Path, *options: str | Path) -> Repair:
    text = run(WHEELSEAL, "repair", "--format", "json", "-w", folder, *options, wheel).stdout
    (report,) = json.loads(text)["wheels"]
    sources = {act["member"]: Path(act["source"]) for act in report["actions"] if "source" in act}
    return Repair(Path(report["output"]), sources)


def repair(wheel: Path, folder: Path, *options: str | Path) -> Repair:
    """Also insists that repairing the output gives the same bytes."""
    result = repair_once(wheel, folder, *options)
    again = repair_once(result.output, folder / "again", *options).output
    expect(sha256(again) == sha256(result.output), f"{again.name} is the same when repaired again")
    again.unlink()
    return result


def install(prefix: Path, *wheels: Path) -> Path:
    """Returns the folder to import from."""
    strict = "--validate-record", "all", "--no-compile-bytecode"
    for wheel in wheels:
        run(sys.executable, "-m", "installer", *strict, "--prefix", prefix, wheel)
    return prefix / sysconfig.get_path("platlib", vars={"platbase": "."})
