"""Whatever its members hold, a wheel gets a verdict, and what is written from it is sound.

The fuzz targets stop at each parser. Here what the parsers accept goes on to the rules, the plan
and the reports. Set MUTATION_SEEDS to try more than the first seed.
"""

import os
import random

import pytest

from odd.strict import read_strictly
from support.compilers import HOST, place
from support.wheels import Wheel, make_wheel, write_zip

WHEELS_PER_SEED = 30
COMMANDS = {
    "check": ["--pypi"],
    "reseal": ["--local-version=cpu", f"--platform-tag=manylinux_2_28_{HOST.arch}"],
    "repair": ["--ldpaths=lib"],
}


def mutate(data, rng):
    """Goes for bytes near others that are not zero, since most of a small ELF file is padding."""
    data = bytearray(data)
    places = [at for at, byte in enumerate(data) if byte]
    for at in rng.choices(places, k=rng.randint(1, 12)):
        data[at - rng.randrange(3)] = rng.choice((0, 1, 0xFF, *b"\n$/", rng.randrange(256)))
    return bytes(data)


@pytest.mark.parametrize("seed", range(int(os.environ.get("MUTATION_SEEDS", "1"))))
def test_mutated_members(wheelseal, tmp_path, seed):
    rng = random.Random(seed)
    base = HOST.library("libbase.so.1", versions="BASE_1 { global: *; };", flags=["-s"])
    top = HOST.library("libtop.so.2", needs=[base], flags=["-s"])
    module = HOST.extension("_core", needs=[top], rpath="$ORIGIN:/usr/lib", flags=["-s"])
    place(tmp_path / "lib", base)
    members = {"demo/_core.abi3.so": module, "demo/libtop.so.2": top}
    members["demo-1.0.dist-info/entry_points.txt"] = "[console_scripts]\ndemo = demo:main\n"
    wheel = Wheel(make_wheel(tmp_path, members, requires=["torch[a]>=2; os_name == 'posix'"]))
    paths = []
    for number in range(WHEELS_PER_SEED):
        (name,) = rng.choices(list(wheel), weights=[5, 5, 1, 1, 1, 1])
        path = tmp_path / wheel.path.name.replace("-cp39", f"-{number}-cp39")
        paths.append(write_zip(path, wheel | {name: mutate(wheel[name], rng)}))

    for command, options in COMMANDS.items():
        reports = wheelseal.reports(command, *paths, *options, status=None)
        assert reports[0].status in (1, 2), reports[0].stderr
        assert len(reports) == len(paths)
        outputs = [report.output for report in reports if report.output]
        assert bool(outputs) == (command != "check")
        for output in outputs:
            read_strictly(output)
    for path in paths[:3]:
        assert wheelseal("show", path, status=None).returncode in (0, 1, 2)
        assert wheelseal("diff", wheel.path, path, status=None).returncode in (0, 1, 2)
