"""Repairs random graphs of libraries, and asks the real loader whether anything changed.

    python3 tests/differential 2000              count the verdicts on seeds 0 to 1999
    python3 tests/differential --seed 17 FOLDER  describe one, and keep its files in a new folder

same     every entry point initialises the same libraries, and binds each symbol to the same one
refused  exit status 1 and nothing written, which is WRONG if the names are unique
warned   only a dlopen of a computed name differs, and runtime-lookup warns
WRONG    anything else, or the output fails `check`, or a second repair changes it
"""

import argparse
import multiprocessing
import sys
import tempfile
from collections import Counter
from functools import partial
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from differential.trial import VERDICTS, WRONG, try_seed
from support.compilers import HOST, MUSL
from support.programs import WHEELSEAL


def try_and_forget(seed, **options):
    with tempfile.TemporaryDirectory() as folder:
        return try_seed(seed, Path(folder, "seed"), **options)


def count(seeds, jobs, options):
    counts, partial_loads = Counter(), 0
    with multiprocessing.Pool(jobs) as pool:
        for outcome in pool.imap(partial(try_and_forget, **options), seeds):
            counts[outcome.is_unique, outcome.verdict] += 1
            partial_loads += not outcome.loads_whole
            if outcome.verdict == WRONG:
                print(f"seed {outcome.seed}: {outcome.reason}"[:200], flush=True)
    print("names    ", *(f"{verdict:>8}" for verdict in VERDICTS))
    for names, is_unique in ("unique   ", True), ("colliding", False):
        print(names, *(f"{counts[is_unique, verdict]:8}" for verdict in VERDICTS))
    print(f"In {partial_loads} of {len(seeds)}, some entry point of the input does not load.")
    return counts[True, WRONG] + counts[False, WRONG]


def main():
    parser = argparse.ArgumentParser(
        "tests/differential", description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("what", metavar="COUNT|FOLDER")
    parser.add_argument("--seed", type=int, help="the one seed to describe")
    parser.add_argument("--first", type=int, default=0, help="the first seed to count")
    parser.add_argument("--jobs", type=int, help="processes (default: one for each core)")
    parser.add_argument("--musl", action="store_true", help="use musl's loader, not glibc's")
    parser.add_argument("--program", type=Path, default=WHEELSEAL, help="default: %(default)s")
    arguments = parser.parse_args()
    options = {"target": MUSL if arguments.musl else HOST, "wheelseal": arguments.program.resolve()}
    if arguments.seed is None:
        seeds = range(arguments.first, arguments.first + int(arguments.what))
        return count(seeds, arguments.jobs, options) > 0
    folder = Path(arguments.what)
    if folder.exists():
        parser.error(f"{folder} exists")
    outcome = try_seed(arguments.seed, folder, **options)
    print(outcome.description)
    return outcome.verdict == WRONG


if __name__ == "__main__":
    sys.exit(main())
