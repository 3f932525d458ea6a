"""Every fuzz target has seeds, and passes on them and on damaged copies of them."""

import random

import pytest

from fuzz import seeds
from support.programs import run, tool

COPIES = 20


def damage(seed, rng):
    copy = bytearray(seed)
    for _ in range(rng.randint(1, 4)):
        copy[rng.randrange(len(copy))] = rng.choice((0, 0xFF, rng.randrange(256)))
    return copy[: rng.randrange(len(copy))] if rng.random() < 0.2 else copy


@pytest.mark.parametrize("target", seeds.TARGETS)
def test_replay(target, tmp_path):
    rng = random.Random(target)
    paths = seeds.write(target, tmp_path)
    assert paths
    for index, seed in enumerate(paths * COPIES):
        paths.append(tmp_path / f"damaged-{index}")
        paths[-1].write_bytes(damage(seed.read_bytes(), rng))
    replayed = run(tool(f"fuzz_{target}"), *paths).stdout.splitlines()
    assert replayed == [str(path) for path in paths]
