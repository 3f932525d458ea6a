"""Holds the code to the order of layers that the manual gives."""

import re

from support.programs import ROOT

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
