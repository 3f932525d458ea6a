"""Confirms an error finding with Python, binutils, auditwheel or a real loader, not wheelseal."""

import base64
import csv
import email
import hashlib
import json
import re
import sys
import tempfile
import zipfile
from functools import cached_property
from pathlib import Path
from typing import Any

from packaging.tags import parse_tag
from packaging.utils import parse_wheel_filename

import loaders
from commands import run

ALIASES = {"manylinux1": 5, "manylinux2010": 12, "manylinux2014": 17}
# The file is opened lazily, since it may be for another Python.
FLUSHES = """
import ctypes, sys
assert sys.float_info.min / 2
assert ctypes.CDLL(None).dlopen(sys.argv[1].encode(), 1)
print(sys.float_info.min / 2)
"""


def level(platform: str) -> int:
    """17 for manylinux_2_17_x86_64 and for manylinux2014_x86_64."""
    words = platform.split("_")
    return ALIASES.get(words[0]) or int(words[2])


class Witnesses:
    def __init__(self, wheel: Path, others: list[Path]) -> None:
        self.wheel = wheel
        self.others = others
        self.archive = zipfile.ZipFile(wheel)
        self.tags = parse_wheel_filename(wheel.name)[3]

    @cached_property
    def auditwheel(self) -> Any:  # noqa: ANN401
        """Its report, with the host's libraries out of sight."""
        with tempfile.TemporaryDirectory() as empty:
            command = "-m", "auditwheel", "show", "--json", "--ldpaths", empty
            return json.loads(run(sys.executable, *command, self.wheel).stdout)

    def examine(self, member: str, *command: str) -> str:
        with tempfile.TemporaryDirectory() as folder:
            return run(*command, self.archive.extract(member, folder)).stdout

    def is_below_floor(self) -> bool:
        return min(level(tag.platform) for tag in self.tags) < level(self.auditwheel["sym_tag"])

    def is_stale(self, member: str) -> bool:
        (record,) = [name for name in self.archive.namelist() if name.endswith(".dist-info/RECORD")]
        rows = csv.reader(self.archive.read(record).decode().splitlines())
        digest = base64.urlsafe_b64encode(hashlib.sha256(self.archive.read(member)).digest())
        return [member, f"sha256={digest.decode().rstrip('=')}"] not in [row[:2] for row in rows]

    def has_other_tags(self, member: str) -> bool:
        listed = email.message_from_bytes(self.archive.read(member)).get_all("Tag", [])
        return self.tags.isdisjoint(tag for text in listed for tag in parse_tag(text))

    def needs_version(self, member: str, message: str) -> bool:
        (version,) = re.findall(r"@(\S+) from", message)
        return f"Name: {version} " in self.examine(member, "readelf", "--version-info", "--wide")

    def lacks_library(self, member: str, message: str) -> bool:
        (name,) = re.findall(r"needs (\S+),", message)
        return (
            f"[{name}]" in self.examine(member, "readelf", "--dynamic")
            and name in self.auditwheel["external_libs"]
            and name not in [Path(other).name for other in self.archive.namelist()]
        )

    def has_executable_stack(self, member: str) -> bool:
        segments = self.examine(member, "readelf", "--segments", "--wide")
        return re.search(r"GNU_STACK .* RWE ", segments) is not None

    def defines_api(self, member: str, message: str) -> bool:
        """A stripped copy still has the signature that the function logs."""
        function = "cudnnCreate" if "cuDNN" in message else "cublasCreate_v2"
        return f"_t {function}(".encode() in self.archive.read(member) or bool(
            re.search(rf" [Tt] {function}\n", self.examine(member, "nm"))
        )

    def needs_processor(self, member: str, message: str) -> bool:
        (isa,) = re.findall(r"x86-64-v\d", message)
        return bool(re.search(f"ISA needed: .*{isa}", self.examine(member, "readelf", "--notes")))

    def has_avx(self, member: str, place: str) -> bool:
        """cpu_features.py lets qemu judge that rule."""
        start = int(re.findall(r"at (0x\w+)", place)[0], 16)
        bounds = f"--start-address={start}", f"--stop-address={start + 15}"
        listing = self.examine(member, "objdump", "--disassemble", *bounds)
        return re.search(rf"{start:x}:\t(c4|c5|62) ", listing) is not None

    def flushes_subnormals(self, member: str) -> bool:
        return self.examine(member, sys.executable, "-c", FLUSHES) == "0.0\n"

    def refusal(self, member: str) -> str:
        """By the loader of musl 1.2.2 or glibc 2.28, with the other wheels installed."""
        platform = min(tag.platform for tag in self.tags)
        with tempfile.TemporaryDirectory() as scratch:
            site, arch = Path(scratch), platform.split("_", 3)[3]
            files = loaders.unpack(self.wheel, site)
            folders = [file.parent for other in self.others for file in loaders.unpack(other, site)]
            system = loaders.musl() if "musl" in platform else loaders.glibc(28, arch, *folders)
            api = {name for file in files for name in loaders.python_api(file)}
            return system.refusal(system.build_host(site, api), site / member)

    def prove(self, finding: dict[str, str]) -> bool:
        member, message = finding.get("member", ""), finding["message"]
        match finding["rule"]:
            case "record-stale":
                return self.is_stale(member)
            case "tag-mismatch":
                return self.has_other_tags(member)
            case "tag-floor" if "processor" in message:
                return self.needs_processor(member, message)
            case "tag-floor" if "@" in message:
                return self.is_below_floor() and self.needs_version(member, message)
            case "lib-missing":
                return self.lacks_library(member, message)
            case "exec-stack":
                return self.has_executable_stack(member)
            case "tag-floor" | "symbol-missing":
                return f"{member}: undefined symbol" in self.refusal(member)
            case "static-tls":
                return "initial-exec TLS" in self.refusal(member)
            case "cpu-feature":
                return self.has_avx(member, finding["details"][0])
            case "float-mode":
                return self.flushes_subnormals(member)
            case "cuda-static":
                return self.defines_api(member, message)
        return False
