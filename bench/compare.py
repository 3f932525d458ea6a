"""Runs wheelseal and its peers in turn on each workload, and prints the table of ratios."""

import argparse
import platform
import shutil
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import workloads
from measure import Contender, floor_seconds, verify_loading, verify_record, writing_seconds
from workloads import Workload

from downloads import ROOT

RETAG = ["--platform-tag", "manylinux_2_28_x86_64"]
CACHE = f"--cache-dir={workloads.HOME}/runs/cache"
HEADING = "Work|wheelseal|Peer|Peer's time|Ratio|Floor|Memory|Peer's memory|Size to peer's"


@dataclass(frozen=True)
class Row:
    title: str
    workload: Callable[[], Workload]
    command: list[str]
    peer: list[str]  # empty to compare wheelseal with itself on `peer_workload`
    peer_title: str = ""
    peer_workload: Callable[[], Workload] | None = None
    round_factor: int = 1
    other_command: list[str] | None = None  # of wheelseal's, to compare it with
    is_against_floor: bool = False  # and against writing the result, instead of any command
    status: int = 0  # wheelseal's


ROWS = {
    "edit": Row(
        "Repair that edits a large library", workloads.large, ["repair"], ["auditwheel", "repair"]
    ),
    "bundle": Row(
        "Repair that bundles cuBLAS and OpenBLAS",
        workloads.blas,
        ["repair"],
        ["auditwheel", "repair"],
    ),
    "cached": Row(
        "The same, with a warm cache", workloads.blas, ["repair", CACHE], ["auditwheel", "repair"]
    ),
    "retag": Row(
        "Retag the first wheel", workloads.large, ["reseal", *RETAG], ["wheel", "tags", *RETAG]
    ),
    "check": Row(
        "Check the first wheel",
        workloads.large,
        ["check", "--ignore=lib-missing"],
        ["auditwheel", "show"],
    ),
    "torch": Row(
        "Check torch 2.10.0 for aarch64",
        lambda: workloads.published(workloads.CPU_TORCH),
        ["check"],
        ["auditwheel", "show"],
        status=1,  # it needs LSE atomics
    ),
    "small": Row(
        "Repair a 20 KB wheel",
        workloads.small,
        ["repair"],
        ["auditwheel", "repair"],
        round_factor=5,
    ),
    "six": Row(
        "Six wheels that bundle the same",
        lambda: workloads.blas(6),
        ["repair"],
        [],
        "one of them",
        workloads.blas,
    ),
    "huge": Row(
        "Repair a 6 GB wheel",
        workloads.huge,
        ["repair", "--max-lib-size=10GB"],
        [],
        "the first row",
        workloads.large,
    ),
    "many": Row(
        "Repair 200,000 members",
        lambda: workloads.many(200_000),
        ["repair"],
        [],
        "20,000 members",
        lambda: workloads.many(20_000),
    ),
    "graph": Row(
        "Check 1,000 modules over 300 libraries",
        lambda: workloads.graph(1000),
        ["check"],
        [],
        "100 modules over the same",
        lambda: workloads.graph(100),
        round_factor=3,
    ),
    "big": Row(
        "From the small CUDA wheel of torch to the big one",
        workloads.cuda_torch,
        ["repair", f"--config={ROOT}/examples/pytorch-small-to-big.toml"],
        [],
        "the floor, and writing the result",
        is_against_floor=True,
    ),
    "shrink": Row(
        "Prune xgboost 3.0.5 to sm_90",
        lambda: workloads.published(workloads.XGBOOST),
        ["shrink", "--prune-gpu", "--cuda-arch=9.0"],
        [],
        "compressing it once",
        other_command=["reseal", "-z6"],
    ),
}


def contender(name: str, command: list[str], workload: Workload, status: int = 0) -> Contender:
    excludes = [f"--exclude={path.name}" for path in workload.excluded if "repair" in command]
    donors = [f"--bundle-from={path}" for path in workload.donors]
    return Contender(name, command + excludes + donors, workload.sources, status)


def describe(wheel: Path) -> str:
    with zipfile.ZipFile(wheel) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
    return f"{wheel.name}: {wheel.stat().st_size:,} bytes, {unpacked:,} unpacked"


def compete(row: Row, program: list[str], rounds: int) -> tuple[str, str]:
    """The row's line of the table, and a line on its result."""
    workload = row.workload()
    peer_workload = row.peer_workload() if row.peer_workload else workload
    ours = contender("wheelseal", program + row.command, workload, row.status)
    peer = contender(
        "peer", row.peer or program + (row.other_command or row.command), peer_workload
    )
    if CACHE in row.command:
        contender("warming", program + row.command, workload).run(workload.wheels)
    for _ in range(rounds * row.round_factor):
        ours.run(workload.wheels)
        if row.is_against_floor:
            peer.times.append(floor_seconds(*ours.outputs) + writing_seconds(*ours.outputs))
        else:
            peer.run(peer_workload.wheels)

    if len(ours.outputs) != (0 if "check" in row.command else len(workload.wheels)):
        raise SystemExit(f"{row.title}: wheelseal wrote {ours.outputs}")
    for output in ours.outputs:
        verify_record(output)
        if "repair" in row.command and platform.machine() in output.name:
            verify_loading(output, workload)
    subject = (ours.outputs or workload.wheels)[0]
    has_sizes = row.peer and ours.outputs
    cells = [
        row.title,
        f"{ours.seconds:.3g} s",
        row.peer_title or f"`{' '.join(row.peer[:2])}`",
        f"{peer.seconds:.3g} s",
        f"{peer.seconds / ours.seconds:.1f} times faster"
        if row.peer
        else f"{ours.seconds / peer.seconds:.2f} times as long",
        f"{min(floor_seconds(subject) for _ in range(rounds)):.2g} s",
        f"{ours.peak_bytes >> 20} MiB",
        "" if row.is_against_floor else f"{peer.peak_bytes >> 20:,} MiB",
        f"{subject.stat().st_size / peer.outputs[0].stat().st_size - 1:+.2%}" if has_sizes else "",
    ]
    return f"| {' | '.join(cells)} |", describe(subject)


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("--program", type=Path, default=ROOT / "build/release/wheelseal")
    parser.add_argument("--rounds", type=int, default=3, help="the median counts")
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"of {', '.join(ROWS)}")
    options = parser.parse_args()
    if unknown := set(options.rows) - set(ROWS):
        parser.error(f"there is no row {min(unknown)}")

    print(f"| {HEADING.replace('|', ' | ')} |\n{'|---' * len(HEADING.split('|'))}|")
    results = []
    for name in options.rows or ROWS:
        line, result = compete(ROWS[name], [str(options.program.resolve()), "-j2"], options.rounds)
        print(line, flush=True)
        results.append(f"{name}: {result}")
    print("", *results, sep="\n")
    shutil.rmtree(workloads.HOME / "runs")


if __name__ == "__main__":
    main()
