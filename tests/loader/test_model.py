"""The model of the loader against glibc's and musl's own, on random graphs of libraries.

LOADER_GRAPHS=5000 tries more of them.
"""

import os
import random
import re
from dataclasses import dataclass
from pathlib import Path
from posixpath import relpath

import pytest

from support.compilers import HOST, MUSL, cached
from support.programs import FIXTURES, run, tool
from support.wheels import make_wheel

GRAPHS = int(os.environ.get("LOADER_GRAPHS", "80"))
MODULE = "demo/_m.abi3.so"
FOLDERS = ["demo", "demo/lib", "demo.libs"]
NAMES = [f"libwheelseal{letter}.so" for letter in "ABCD"]
LOADERS = {
    "glibc": (HOST, f"manylinux_2_28_{HOST.arch}"),
    "musl": (MUSL, f"musllinux_1_2_{HOST.arch}"),
}


@dataclass
class Graph:
    seed: int
    site: Path
    members: dict


def random_entry(rng, folder):
    origin = rng.choice(["$ORIGIN", "${ORIGIN}"])
    way = relpath(rng.choice(FOLDERS), folder)
    usual = [f"{origin}/{way}"] * 20
    return rng.choice([*usual, f"{origin}/absent/../{way}", f"{origin}/$LIB", "/absent", ""])


def random_library(rng, path, stubs):
    """Arguments for the linker. A SONAME may be absent, or be another file's name."""
    folder, _, name = path.rpartition("/")
    soname = rng.choice([name, name, None, rng.choice(NAMES)])
    words = [f"-soname={soname}"] if soname else []
    # The linker leaves out a need that has the output's own SONAME.
    others = [other for other in NAMES if other != soname]
    words += [stubs[need] for need in rng.sample(others, rng.choice([1, 1, 2]))]
    tags = rng.choice(["--disable-new-dtags", "--enable-new-dtags", None])
    if tags or path == MODULE:
        entries = [random_entry(rng, folder) for _ in range(rng.randint(1, 3))]
        words += [tags or "--disable-new-dtags", "-rpath", ":".join(entries)]
    return words


def link(output, *words):
    """By ld itself, which is several times faster than the compiler's driver."""
    code = HOST.compile("module.o", "void PyInit__m(void) {}", flags=["-c"])
    run("ld", "-shared", "--no-as-needed", code, *words, "-o", output)


@pytest.fixture(scope="module")
def graphs(tmp_path_factory):
    stubs = {
        name: cached(name, ["stub"], lambda path, name=name: link(path, f"-soname={name}"))
        for name in NAMES
    }
    made = []
    for seed in range(GRAPHS):
        rng = random.Random(seed)
        site = tmp_path_factory.mktemp("site").resolve()
        paths = [f"{folder}/{name}" for name in NAMES for folder in rng.sample(FOLDERS, 2)]
        members = {path: site / path for path in [MODULE, *paths]}
        for path, file in members.items():
            file.parent.mkdir(parents=True, exist_ok=True)
            link(file, *random_library(rng, path, stubs))
        made.append(Graph(seed, site, members))
    return made


def ask_loader(lister, site):
    """The same line that the tool `load` prints."""
    process = run(lister, site / MODULE, status=None)
    if process.returncode != 0:
        return ["missing", re.search(r"libwheelseal.\.so", process.stderr).group()]
    paths = [os.path.realpath(line) for line in process.stdout.split()]
    return [relpath(path, site) for path in paths if path.startswith(f"{site}/")]


@pytest.mark.parametrize(("target", "platform"), LOADERS.values(), ids=LOADERS)
def test_the_model_loads_what_the_loader_does(wheelseal, tmp_path, graphs, target, platform):
    lister = target.program("lister", FIXTURES / "loader/lister.c")
    wheels = [
        make_wheel(tmp_path, graph.members, version=str(graph.seed), platform=platform)
        for graph in graphs
    ]
    real = {graph.seed: ask_loader(lister, graph.site) for graph in graphs}
    lines = run(tool("load"), *wheels).stdout.splitlines()
    assert dict(enumerate(line.split() for line in lines)) == real

    # What cannot load is never passed in silence, and what can is never an error.
    for seed, report in enumerate(wheelseal.reports("check", *wheels, status=None)):
        essential = [
            finding
            for finding in report.findings("lib-missing")
            if "no extension module or program is affected" not in finding["details"]
        ]
        assert bool(essential) == (real[seed][0] == "missing"), seed
        assert not report.findings(severity="error") or essential

    loaded = sum(answer[0] != "missing" for answer in real.values())
    assert GRAPHS / 5 < loaded < GRAPHS * 4 / 5, "the graphs should try both outcomes"
