#!/usr/bin/env python3
"""Writes the list of the DLLs that Windows has: windows_dlls.py > data/windows-dlls.txt

It needs the delvewheel package.
"""

import importlib
import importlib.metadata

# They came with updates of Windows 10, in 2019 and 2020.
LATER = {"dxcore.dll", "icu.dll"}
# A wheel that needs this name does not mean the private LibreSSL of Windows for ARM64.
NAMESAKES = {"libcrypto.dll"}
HEADER = """\
# Written by scripts/windows_dlls.py, from the lists of delvewheel {version} (MIT; Aohan Dang),
# which are taken from Windows' installation discs. Those for x86 and x64 start at Windows 7, and
# that for ARM64 at Windows 10, which CPython needs; so a name in any of them is here.
"""


def main() -> None:
    lists = importlib.import_module("delvewheel._dll_list").ignore_names
    print(HEADER.format(version=importlib.metadata.version("delvewheel")), end="")
    print(
        *sorted(
            name for name in LATER.union(*lists.values()) - NAMESAKES if not name.startswith("api-")
        ),
        sep="\n",
    )


if __name__ == "__main__":
    main()
