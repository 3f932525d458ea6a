"""Times commands, and checks what they wrote."""

import hashlib
import os
import shutil
import statistics
import struct
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from installer.sources import WheelFile
from isal import isal_zlib
from workloads import HOME, Workload

PIECE = 256 << 10


@dataclass
class Contender:
    """A command that is run in a folder of its own, where its output stays."""

    name: str
    command: Sequence[str | Path]
    library_path: Sequence[Path] = ()
    status: int = 0  # that it is to exit with
    times: list[float] = field(default_factory=list)
    peak_bytes: int = 0

    @property
    def folder(self) -> Path:
        return HOME / "runs" / self.name

    @property
    def seconds(self) -> float:
        return statistics.median(self.times)

    @property
    def outputs(self) -> list[Path]:
        return sorted(path for path in self.folder.rglob("*.whl") if not path.is_symlink())

    def run(self, inputs: Sequence[Path]) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir(parents=True)
        for path in inputs:
            (self.folder / path.name).symlink_to(path)
        peak = self.folder / "peak"
        command = ["time", "-qf", "%M", "-o", peak, *self.command, *(path.name for path in inputs)]
        environment = os.environ | {"LD_LIBRARY_PATH": ":".join(map(str, self.library_path))}
        os.sync()  # or this run would pay for what the last one left unwritten
        start = time.perf_counter()
        result = subprocess.run(
            command, cwd=self.folder, env=environment, capture_output=True, text=True, check=False
        )
        self.times.append(time.perf_counter() - start)
        if result.returncode != self.status:
            sys.exit(f"{self.name} exited {result.returncode}:\n{result.stdout}{result.stderr}")
        self.peak_bytes = max(self.peak_bytes, int(peak.read_text()) << 10)


def floor_seconds(path: Path) -> float:
    """One inflate (ISA-L) and one SHA-256 (OpenSSL) of each byte, on one core."""
    with zipfile.ZipFile(path) as archive, path.open("rb") as file:
        start = time.perf_counter()
        for member in archive.infolist():
            file.seek(member.header_offset + 26)
            file.seek(sum(struct.unpack("<HH", file.read(4))), os.SEEK_CUR)
            inflater, digest = isal_zlib.decompressobj(-15), hashlib.sha256()
            for done in range(0, member.compress_size, PIECE):
                piece = file.read(min(member.compress_size - done, PIECE))
                digest.update(inflater.decompress(piece) if member.compress_type else piece)
        return time.perf_counter() - start


def writing_seconds(path: Path) -> float:
    """A copy of the file, which is in the page cache, until it is on the disk."""
    copy = path.with_suffix(".copy")
    os.sync()
    start = time.perf_counter()
    subprocess.run(
        ["dd", f"if={path}", f"of={copy}", "bs=1M", "conv=fsync", "status=none"], check=True
    )
    seconds = time.perf_counter() - start
    copy.unlink()
    return seconds


def verify_record(path: Path) -> None:
    """installer hashes every member, as zlib inflates it."""
    with WheelFile.open(path) as wheel:
        wheel.validate_record(validate_contents=True)


def verify_loading(path: Path, workload: Workload) -> None:
    """The real loader binds every symbol of the module, without the folders of the sources."""
    with tempfile.TemporaryDirectory(dir=HOME) as site:
        subprocess.run(["unzip", "-q", path, "*.so*", "-d", site], check=True)
        (module,) = Path(site).glob("*/_core.so")
        code = "import ctypes, sys; [ctypes.CDLL(path) for path in sys.argv[1:]]"
        subprocess.run([sys.executable, "-c", code, *workload.excluded, module], check=True, env={})
