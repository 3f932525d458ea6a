"""What the scripts that repair real wheels share."""

import hashlib
import json
import os
import subprocess
import sys
import sysconfig
import zipfile
from dataclasses import dataclass
from pathlib import Path

from downloads import ROOT

WHEELSEAL = Path(os.environ.get("TEST_BUILD", ROOT / "build/test")).resolve() / "wheelseal"


@dataclass(frozen=True)
class Repair:
    output: Path
    sources: dict[str, Path]  # of each bundled member


def run(*command: str | Path, env: dict[str, str] | None = None) -> tuple[str, str]:
    """The output and the error output of a command, which must succeed."""
    process = subprocess.run(
        command, capture_output=True, text=True, env=os.environ | (env or {}), check=False
    )
    expect(
        process.returncode == 0,
        f"{' '.join(map(str, command))} succeeds\n{process.stdout}{process.stderr}",
    )
    return process.stdout.strip(), process.stderr


def expect(holds: bool, claim: str) -> None:
    if not holds:
        sys.exit(f"FAILED: it is not true that {claim}")


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def files_of(wheel: Path) -> set[str]:
    with zipfile.ZipFile(wheel) as archive:
        return {name for name in archive.namelist() if not name.endswith("/")}


def repair_once(wheel: Path, folder: Path, *options: str | Path) -> Repair:
    text, _ = run(WHEELSEAL, "repair", "--format", "json", "-w", folder, *options, wheel)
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
