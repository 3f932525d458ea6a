#!/usr/bin/env python3
"""Writes the table of CPython's symbols: python_symbols.py > data/python-symbols.txt

It needs the abi3info package, nm, and micromamba, which fetches each release of CPython.
"""

import importlib
import importlib.metadata
import subprocess
import tempfile
from pathlib import Path

MINORS = range(6, 16)
FREE_THREADED = range(13, 15)
NEVER = 99
HEADER = """\
# Written by scripts/python_symbols.py. Each row has a symbol, the minor version of Python 3 that
# added it to the stable ABI or else {never}, and two sets in hexadecimal, with a bit for each minor
# version: the releases that export it, and the free-threaded ones that do.
# The stable ABI is from abi3info {version} (MIT; William Woodruff), which takes it from CPython's
# Misc/stable_abi.toml (PSF licence). The exports are from conda-forge's 3.{oldest} to 3.{newest}.
"""


def output(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def exports(minor: int, flag: str = "") -> set[str]:
    with tempfile.TemporaryDirectory() as folder:
        prefix = Path(folder, "python")
        build = f"=*_cp3{minor}{flag}" if minor >= FREE_THREADED.start else ""
        create = "micromamba", "create", "--quiet", "--yes", "--no-deps", "--channel=conda-forge"
        output(*create, "--prefix", prefix, f"python=3.{minor}{build}")
        listing = output("nm", "--dynamic", "--defined-only", prefix / f"bin/python3.{minor}")
    return {name for name in listing.split() if name.startswith(("Py", "_Py"))}


def main() -> None:
    abi3info = importlib.import_module("abi3info")
    items = (abi3info.FUNCTIONS | abi3info.DATAS).items()
    stable = {symbol.name: item.added.minor for symbol, item in items}
    usual = {minor: exports(minor) for minor in MINORS}
    free = {minor: exports(minor, "t") for minor in FREE_THREADED}
    version = importlib.metadata.version("abi3info")
    print(HEADER.format(never=NEVER, oldest=MINORS[0], newest=MINORS[-1], version=version), end="")
    for name in sorted(set(stable).union(*usual.values(), *free.values())):
        sets = (sum(1 << m for m, names in kind.items() if name in names) for kind in (usual, free))
        print(name, stable.get(name, NEVER), *(f"{bits:x}" for bits in sets))


if __name__ == "__main__":
    main()
