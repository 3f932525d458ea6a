"""Small Mach-O and PE files, which LLVM assembles and links without an SDK.

    library = macho("g", install_name="@rpath/libg.dylib")
    module = macho("PyInit__core", needs=[Import("@rpath/libg.dylib", "g")], machine="x86_64")
    module = pe("PyInit__core", needs=[Import("g.dll", "g")])

The positional arguments are the exports. Nothing runs these, so each is a table of pointers.
"""

import struct
import tempfile
from pathlib import Path
from typing import NamedTuple

from support.compilers import cached
from support.programs import run


class Import(NamedTuple):
    library: str
    symbol: str  # "#7" is an ordinal
    optional: bool = False  # weak, or delay-loaded


def link(triple, source, stubs, *command):
    """`stubs` are the texts of the files that `command` names."""

    def make(output):
        with tempfile.TemporaryDirectory() as folder:
            for name, text in stubs.items():
                Path(folder, name).write_text(text)
            assemble = "llvm-mc", f"-triple={triple}", "-filetype=obj", "-o", "in.o"
            run(*assemble, input=source, cwd=folder)
            for name in stubs:
                if name.endswith(".def"):
                    make_library = "lld-link", command[1], f"/def:{name}", f"/out:{name[:-4]}.lib"
                    run(*make_library, cwd=folder)
            run(*command, "in.o", cwd=folder)
            output.write_bytes(Path(folder, "out").read_bytes())

    return cached("out", (triple, source, stubs, command), make).read_bytes()


def define(names, sections):
    code = "".join(f'.globl "{name}"\n"{name}":\n ret\n' for name in names)
    return code + "".join(
        f".section {name}\n.byte {','.join(map(str, data))}\n" for name, data in sections.items()
    )


def macho(
    *exports,
    needs=(),
    open_symbols=(),
    install_name=None,
    rpaths=(),
    machine="arm64",
    minimum=None,
    sdk="14.0",
    signed=True,
    flags=(),
):
    """A bundle; or with an `install_name`, a dylib; or if it exports main, a program."""
    minimum = minimum or {"arm64": "11.0", "x86_64": "10.13"}[machine]
    source = ".p2align 2\n" + define([f"_{name}" for name in exports], {}) + ".data\n.p2align 3\n"
    source += "".join(f".quad _{name}\n" for name in [*(n.symbol for n in needs), *open_symbols])
    kind = "-execute" if "main" in exports else "-dylib" if install_name else "-bundle"
    words = [kind, *flags, *([] if signed else ["-no_adhoc_codesign"])]
    words += ["-install_name", install_name] if install_name else []
    words += ["-undefined", "dynamic_lookup"] if open_symbols else []
    for rpath in rpaths:
        words += ["-rpath", rpath]
    stubs = {}
    for index, need in enumerate(needs):
        targets = f"targets: [ {machine}-macos ]"
        stubs[f"{index}.tbd"] = (
            f"--- !tapi-tbd\ntbd-version: 4\n{targets}\ninstall-name: '{need.library}'\n"
            f"exports:\n  - {targets}\n    symbols: [ _{need.symbol} ]\n...\n"
        )
        words += ["-weak_library"] * need.optional + [f"{index}.tbd"]
    target = "-arch", machine, "-platform_version", "macos", minimum, sdk
    command = "lld", "-flavor", "darwin", *target, *words, "-o", "out"
    return link(f"{machine}-apple-macos{minimum}", source, stubs, *command)


def fat(*slices):
    header, body = struct.pack(">II", 0xCAFEBABE, len(slices)), b""
    for data in slices:
        body += bytes(-len(body) % 0x4000)
        machine = struct.unpack_from("<II", data, 4)
        header += struct.pack(">5I", *machine, 0x4000 + len(body), len(data), 14)
        body += data
    return header.ljust(0x4000, b"\0") + body


def pe(*exports, needs=(), machine="x64", sections=None, load_flags=None):
    """A DLL; or if it exports main, a program. `sections` has bytes by name."""
    triple, pointer, mark = {
        "x64": ("x86_64", ".quad", ""),
        "arm64": ("aarch64", ".quad", ""),
        "x86": ("i686", ".long", "_"),
    }[machine]
    words = ["/entry:main", "/subsystem:console"] if "main" in exports else ["/dll", "/noentry"]
    words += [f"/export:{name}" for name in exports]
    stubs, table = {}, ".data\n"
    for index, need in enumerate(needs):
        name = need.symbol.replace("#", "ordinal")
        number = f" @{need.symbol[1:]} NONAME" * need.symbol.startswith("#")
        stubs[f"{index}.def"] = f"LIBRARY {need.library}\nEXPORTS\n{name}{number}\n"
        words += [f"/delayload:{need.library}"] * need.optional + [f"{index}.lib"]
        table += f"{pointer} __imp_{mark}{name}\n"
    if load_flags:  # DependentLoadFlags, where a 64-bit file has them
        table += ".globl _load_config_used\n_load_config_used:\n.long 112\n.zero 74\n"
        table += f".short {load_flags}\n.zero 32\n"
    helper = "___delayLoadHelper2@8" if mark else "__delayLoadHelper2"
    data = {f'{name},"dr"': data for name, data in (sections or {}).items()}
    source = define([helper, *(mark + name for name in exports)], data) + table
    options = "/nodefaultlib", "/safeseh:no", "/out:out"
    command = "lld-link", f"/machine:{machine}", *options, *words
    return link(f"{triple}-pc-windows-msvc", source, stubs, *command)
