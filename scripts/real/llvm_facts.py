"""What LLVM's tools say of Mach-O and PE files, in the form that tests/tools/facts prints."""

import hashlib
import re
import struct
from itertools import zip_longest
from pathlib import Path
from typing import Any

from commands import attempt

Slice = dict[str, Any]
MACHINES = {"X86_64": "x86_64", "ARM64": "arm64"}
PE_MACHINES = {"AMD64": "win_amd64", "ARM64": "win_arm64", "ARM64X": "win_arm64", "I386": "win32"}


def level(version: str) -> int:
    major, minor = (*version.split("."), "0")[:2]
    return 100 * int(major) + int(minor) if major.isdigit() else 0


def list_slices(file: Path, *command: str) -> list[str]:
    """The command's text for each slice. llvm-nm gives a thin file no title."""
    process = attempt(*command, "--arch=all", file)
    # llvm-objdump takes an empty trie for a malformed one.
    if "node is not an export node in export trie data at node: 0x0" in process.stderr:
        return list_slices(file, *command[:-1])
    parts = re.split(rf"^{re.escape(str(file))}.*$", process.stdout, flags=re.MULTILINE)
    return parts[1:] or parts


def names_after(commands: str, text: str) -> list[str]:
    return re.findall(rf"cmd LC_(?:{commands})\n.*\n\s*(?:name|path) (.*) \(offset", text)


def describe_macho(text: str, symbols: str) -> Slice:
    header = re.search(r"^\s*MH_MAGIC\S*\s+(\S+)\s+(\S+)\s+\S+\s+(\S+)", text, re.MULTILINE)
    if not header or header[3] not in ("BUNDLE", "DYLIB", "EXECUTE"):
        return {"is_loadable": False}
    minimum = re.search(r"platform macos\n\s*sdk (\S+)\n\s*minos (\S+)", text)
    old = re.search(r"LC_VERSION_MIN_MACOSX\n.*\n\s*version (\S+)\n\s*sdk (\S+)", text)
    sdk, system = minimum.groups() if minimum else old.groups()[::-1] if old else ("0", "0")
    section = r"sectname (\S+)\n.*\n.*\n\s*size (\w+).*\n\s*offset (\d+)(?:.*\n){4}\s*type (\w+)"
    imported = (
        r"\(undefined[^)]*\) (?:\[.*\] )?(weak )?external (?:\[.*\] )?_?(\S+)(?: \(from (.*)\))?"
    )
    trie = text.partition("Exports trie:")[2]
    return {
        "is_loadable": True,
        "machine": None if header[2] == "E" else MACHINES.get(header[1]),
        "install_name": next(iter(names_after("ID_DYLIB", text)), None),
        "needed": names_after("LOAD_DYLIB|REEXPORT_DYLIB|LOAD_UPWARD_DYLIB", text),
        "optional": names_after("LOAD_WEAK_DYLIB", text),
        "rpaths": names_after("RPATH", text),
        "minimum_system": level(system),
        "sdk": level(sdk),
        "sections": [
            [name, 0 if "ZEROFILL" in kind or offset == "0" else int(size, 16)]
            for name, size, offset, kind in re.findall(section, text)
        ],
        "imports": [[name, home, bool(weak)] for weak, name, home in re.findall(imported, symbols)],
        "exports": re.findall(r"^(?:0x\w+ |\[re-export\]) _?(\S+)", trie, re.MULTILINE)
        or re.findall(r"^\w+ \(.*?\) .*?external (?:\[.*\] )?_?(\S+)", symbols, re.MULTILINE),
    }


def describe_pe(text: str) -> Slice:
    def field(name: str) -> str:
        return str(re.findall(rf"^\s*{name}: (\S+)", text, re.MULTILINE)[0])

    facts: Slice = {"needed": [], "optional": [], "imports": []}
    for delayed, body in re.findall(r"^(Delay)?Import \{(.*?)^\}", text, re.MULTILINE | re.DOTALL):
        name = re.findall(r"Name: (.*)", body)[0].lower()
        facts["optional" if delayed else "needed"].append(name)
        for symbol, number in re.findall(r"Symbol: (.*) \((\d+)\)", body):
            facts["imports"].append([symbol or f"#{number}", name, False])
    section = r"Name: (.*) \(.*\n\s*VirtualSize: (\w+)\n.*\n\s*RawDataSize: (\d+)"
    return facts | {
        "machine": PE_MACHINES.get(field("Machine").removeprefix("IMAGE_FILE_MACHINE_")),
        "sdk": level(f"{field('MajorLinkerVersion')}.{field('MinorLinkerVersion')}"),
        "exports": re.findall(r"^Export \{\n.*\n  Name: (.+)", text, re.MULTILINE),
        "sections": [
            [name, min(int(mapped, 16) or int(raw), int(raw))]
            for name, mapped, raw in re.findall(section, text)
        ],
    }


def describe(file: Path) -> list[Slice]:
    if file.read_bytes()[:2] == b"MZ":
        options = ["--file-headers", "--sections", "--coff-imports", "--coff-exports"]
        return [describe_pe(attempt("llvm-readobj-19", *options, file).stdout)]
    texts = list_slices(file, "llvm-objdump-19", "--macho", "--private-headers", "--exports-trie")
    symbols = list_slices(file, "llvm-nm-19", "-mgp")
    return [describe_macho(*pair) for pair in zip_longest(texts, symbols, fillvalue="")]


def arm64_slice(data: bytes) -> bytes:
    count = struct.unpack_from(">I", data, 4)[0] if data[:4] == b"\xca\xfe\xba\xbe" else 0
    for cpu, _, offset, size, _ in struct.iter_unpack(">5I", data[8 : 8 + 20 * count]):
        if cpu == 0x100000C:
            return data[offset : offset + size]
    return data


def is_signed(data: bytes) -> bool:
    """No tool here verifies a signature. It must hold, in a row, the SHA-256 of each page."""
    code = arm64_slice(data)
    place = 32
    for _ in range(struct.unpack_from("<I", code, 16)[0]):
        command, size, end = struct.unpack_from("<3I", code, place)
        place += size
        if command == 0x1D:
            return any(
                b"".join(
                    hashlib.sha256(code[start : min(start + page, end)]).digest()
                    for start in range(0, end, page)
                )
                in code[end:]
                for page in (4096, 16384)
            )
    return False
