"""A few dozen seeds. `python3 tests/differential --help` tells how to run more, or to study one."""

import sys

import pytest

from differential.trial import SAME, WRONG, try_seed
from support.compilers import HOST, MUSL
from support.programs import WHEELSEAL

COPIER = f"""#!{sys.executable} -S
import os, shutil, sys
if sys.argv[1] == "repair":
    os.mkdir(sys.argv[4])
    shutil.copy(sys.argv[2], sys.argv[4])
print('{{"wheels": [{{"findings": []}}]}}')
"""


@pytest.mark.parametrize(("target", "count"), [(HOST, 48), (MUSL, 16)], ids=["glibc", "musl"])
def test_a_repair_keeps_what_each_entry_point_loads(tmp_path, target, count):
    outcomes = [try_seed(seed, tmp_path / str(seed), target, WHEELSEAL) for seed in range(count)]
    wrong = [outcome for outcome in outcomes if outcome.verdict == WRONG]
    assert not wrong, f"seeds {[outcome.seed for outcome in wrong]}\n{wrong[0].description}"
    assert all(outcome.loads_whole for outcome in outcomes if outcome.is_unique)
    colliding = [outcome.verdict for outcome in outcomes if not outcome.is_unique]
    assert colliding.count(SAME) >= len(colliding) / 4, "most collisions are harmless"


@pytest.mark.parametrize(
    ("script", "reason"),
    [(COPIER, "differs"), ("#!/bin/sh\nexit 1", "refused"), ("#!/bin/sh\nexit 2", "exit status 2")],
    ids=["copy", "refuse", "fail"],
)
def test_a_false_repair_is_found_out(tmp_path, script, reason):
    program = tmp_path / "program"
    program.write_text(script)
    program.chmod(0o755)
    outcome = try_seed(0, tmp_path / "seed", HOST, program)
    assert outcome.verdict == WRONG
    assert outcome.reason.startswith(reason)
