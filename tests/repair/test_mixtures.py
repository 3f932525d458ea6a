"""Random wheels, each repaired twice with random options. $MIXTURES asks for more of them."""

import os
import random

import pytest

from repair.machine import CORE
from support.compilers import HOST, counter, function_of

NEEDS = {"a": "", "b": "a", "c": "a", "d": "bc", "e": "da"}
FOLDERS = ["demo", "demo/lib", "demo.libs", "demo-1.0.data/platlib/demo/deep"]
PATHS = [{}, {"rpath": "$ORIGIN:$ORIGIN/lib"}, {"runpath": "/build:$ORIGIN/../demo.libs"}]
FLAGS = ["--runpath", "--dedupe", "--keep-name=lib[ad]", "--lib-dir=demo/lib", "--hash-salt=x"]


def seeds(*always):
    return sorted({*always, *range(int(os.environ.get("MIXTURES", "0")))})


def library(letter, extra=0, **paths):
    needs = [library(need) for need in NEEDS[letter]]
    name = f"lib{letter}.so.1"
    source = counter(function_of(name), needs).replace("return 1", f"return {1 + extra}")
    versions = f"V_{letter} {{ global: {letter}; local: *; }};" if letter in "ad" else None
    return HOST.library(name, source, needs=needs, versions=versions, **paths)


def expected_value(letters, replaced):
    return 1 + sum(100 * (x in replaced) + expected_value(NEEDS[x], replaced) for x in letters)


def below(letters):
    return set(letters).union(*(below(NEEDS[letter]) for letter in letters))


# With these, a wheel has several copies of one library, and its users disagree on which to take.
@pytest.mark.parametrize("seed", seeds(7, 25, 26, 49, 95, 114, 166, 218, 262))
def test_every_module_computes_what_it_should(machine, seed):
    dice = random.Random(seed)
    members = {CORE: None}
    for letter in NEEDS:
        file = library(letter, **dice.choice(PATHS))
        folders = dice.sample(FOLDERS, dice.choice([0, 0, 1, 1, 2]))
        members |= {f"{where}/{file.name}{dice.choice(['', '.2'])}": file for where in folders}
        if not folders or dice.random() < 0.5:
            machine.has(file)
    modules = {f"{where}/_core.abi3.so": dice.choice(["e", "cb", "ad"]) for where in FOLDERS[:2]}
    for name, letters in modules.items():
        needs = [library(letter) for letter in letters]
        members[name] = HOST.extension("_core", needs=needs, **dice.choice(PATHS))

    wheel, replaced = machine.wheel(members=members), set()
    for _ in range(2):
        options = dice.sample(FLAGS, dice.randrange(3))
        for letter in dice.sample(sorted(below("".join(modules.values()))), dice.randrange(3)):
            options.append(f"--replace=lib{letter}={library(letter, 100)}")
            replaced.add(letter)
        result = machine.repair(wheel, *options)
        for name, letters in modules.items():
            assert result.value(name) == expected_value(letters, replaced), (name, options)
        wheel = result.path


# The platform promises libz, so a file may get the system's until a repair adds a path.
WITH_LIBZ = {"z": "", "b": "z", "g": "z", "d": "bg", "e": "dz"}


@pytest.mark.parametrize("seed", seeds(159, 175, 257, 277, 335, 413))
def test_runpath_and_a_copy_of_a_promised_library(machine, seed):
    """With these seeds, the second repair sees a way to the copy that the first did not."""
    dice = random.Random(seed)

    def build(letter, **paths):
        needs = [build(need) for need in WITH_LIBZ[letter]]
        return HOST.library(f"lib{letter}.so.1", needs=needs, **paths)

    members = {}
    for letter in WITH_LIBZ:
        file = build(letter, **dice.choice(PATHS))
        folders = dice.sample(FOLDERS, dice.choice([1, 2] if letter == "z" else [0, 0, 1, 2]))
        members |= {f"{where}/{file.name}": file for where in folders}
        machine.has(file)
    for where in FOLDERS[:2]:
        needs = [build(letter) for letter in dice.choice(["e", "gb", "zd"])]
        members[f"{where}/_core.abi3.so"] = HOST.extension(
            "_core", needs=needs, **dice.choice(PATHS)
        )
    result = machine.repair(machine.wheel(members=members), "--runpath")
    assert not result.wheel.matching("demo.libs/libz-*")


PLACES = ["demo", "demo-1.0.data/purelib/demo", "demo-1.0.data/platlib/demo"]
REMOVALS = ["*.json", "*demo/*.txt", "demo.libs", "*/libb*", "*.data/scripts", "*demo/tool"]


@pytest.mark.parametrize("seed", seeds(*range(8)))
def test_files_that_are_added_and_removed(machine, seed):
    """The first repair moves, edits or makes some of what the second is told to add or remove."""
    dice = random.Random(seed)
    machine.has(*map(library, NEEDS))
    (machine.folder / "note.txt").write_text("a note")
    where = dice.choice(PLACES)

    def program():
        return HOST.program("tool", needs=[library(dice.choice("bd"))], **dice.choice(PATHS))

    def some_files():
        every = {
            "demo-1.0.data/scripts/tool": program(),
            f"{where}/tool": program(),
            f"{where}/libc.so.1": library("c", **dice.choice(PATHS)),
            f"{where}/note.txt": machine.folder / "note.txt",
            "demo-1.0.dist-info/note.txt": machine.folder / "note.txt",
        }
        return dict(dice.sample(sorted(every.items()), dice.randrange(1, 5)))

    members, added = some_files(), some_files()
    options = [f"--add={file}={name}" for name, file in added.items()]
    options += [f"--remove={glob}" for glob in dice.sample(REMOVALS, dice.randrange(3))]
    result = machine.repair(machine.wheel(library("e"), members=members), *options)
    assert result.value() == expected_value("e", ())
