#!/usr/bin/env python3
"""Writes the lists of names that others keep: known_names.py > data/known-names.txt

It needs the latest trove-classifiers and packaging, which are what PyPI itself asks.
"""

import importlib
import importlib.metadata
import sys

HEADER = """\
# Written by scripts/known_names.py. Each row has the name of a list, and a name on it.
# Classifiers are from trove-classifiers {trove} (Apache-2.0; the Python Packaging Authority).
# Licences are the identifiers of the SPDX License List {spdx} (CC-BY-3.0; the Linux Foundation),
# by way of packaging. Modules are those of CPython {python}'s standard library.
"""


def main() -> None:
    trove = importlib.import_module("trove_classifiers")
    spdx = importlib.import_module("packaging.licenses._spdx")
    lists = {
        "classifier": trove.classifiers,
        "retired-classifier": trove.deprecated_classifiers,
        "licence": spdx.LICENSES,
        "licence-exception": spdx.EXCEPTIONS,
        "standard-module": [name for name in sys.stdlib_module_names if name[0] != "_"],
    }
    version = importlib.metadata.version("trove-classifiers")
    python = f"3.{sys.version_info.minor}"
    print(HEADER.format(trove=version, spdx=spdx.VERSION, python=python), end="")
    for title, names in lists.items():
        for name in sorted(names):
            print(title, name)


if __name__ == "__main__":
    main()
