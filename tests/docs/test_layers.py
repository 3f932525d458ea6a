"""Holds the code to the order of layers that the manual gives."""

import graphlib
import json
import re
from collections import defaultdict
from pathlib import Path

from support.programs import BUILD, ROOT, run

PAGE = (ROOT / "docs/architecture.md").read_text()
LAYERS = re.findall(r"^\| `src/(\w+)`", PAGE, re.MULTILINE)


def test_every_folder_is_a_layer():
    assert sorted(LAYERS) == sorted(path.name for path in (ROOT / "src").iterdir())


def test_includes_point_one_way():
    edges = {
        (path.relative_to(ROOT).parts[1], included)
        for path in ROOT.glob("src/**/*.[ch]*")
        for included in re.findall(r'^#include "(\w+)/', path.read_text(), re.MULTILINE)
    }
    assert ("cli", "command") in edges
    assert [edge for edge in edges if LAYERS.index(edge[0]) < LAYERS.index(edge[1])] == []


def test_only_the_binary_layer_knows_elf():
    elf = re.compile(
        r"binary/elf/|<(lib|g)?elf\.h>|\b(WsElf|ws_elf_|WS_ELF_|Elf(32|64)_|S?ELFMAG)"
        r"|\b(DT|EM|ET|PF|PT|SHF|SHN|SHT|STB|STT)_[A-Z0-9]"
    )
    comments_and_messages = re.compile(r'/\*.*?\*/|(?<!#include )"(\\.|[^"\\\n])*"', re.DOTALL)
    folders = {
        path.relative_to(ROOT).parts[1]
        for path in ROOT.glob("src/**/*.[ch]*")
        if elf.search(comments_and_messages.sub("", path.read_text()))
    }
    assert folders == {"binary"}


def list_symbols(option):
    """Pairs of an object file of src/ and a global symbol that nm lists for it."""
    commands = json.loads((BUILD / "compile_commands.json").read_text())
    objects = [
        Path(entry["directory"], re.search(r" -o (\S+)", entry["command"])[1])
        for entry in commands
        if Path(entry["file"]).resolve().is_relative_to(ROOT / "src")
    ]
    listing = run("nm", "--portability", "--print-file-name", "--extern-only", option, *objects)
    return re.findall(r"\.dir/(src/\S+)\.o: (\S+)", listing.stdout)


def test_no_files_call_each_other_in_a_circle():
    owners = {symbol: file for file, symbol in list_symbols("--defined-only")}
    uses = defaultdict(set)
    for file, symbol in list_symbols("--undefined-only"):
        if symbol in owners:
            uses[file].add(owners[symbol])
    assert "src/command/run.c" in uses["src/cli/main.c"]
    graphlib.TopologicalSorter(uses).prepare()  # a CycleError names the files
