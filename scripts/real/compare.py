#!/usr/bin/env python3
"""Runs `show` and `diff` on real input, prints their reports, and holds them against other tools.

torch: two consecutive releases (1 GB to download), judged by zipfile. The page is written to
build/compare, where Chromium also leaves a screenshot in each colour scheme.
kernel: two builds by nvcc that differ in one kernel for one GPU, judged by compiling each
GPU's code on its own. It needs nvcc on PATH, but no GPU.
"""

import argparse
import json
import tempfile
import zipfile
from pathlib import Path
from typing import Any

from commands import confirm, run
from downloads import ROOT, fetch
from repairs import WHEELSEAL

TORCH_VERSIONS = "2.15.0", "2.16.0"
SCREEN_LINES = 60
OUTPUT = ROOT / "build/compare"
GENERATIONS = 80, 90, 100
KERNELS = """
__global__ void add(float *x) { x[threadIdx.x] += 1; }

__global__ void scale(float *x)
{
#if __CUDA_ARCH__ == 900
    x[threadIdx.x] *= HOPPER_FACTOR;
#else
    x[threadIdx.x] *= 3;
#endif
}
"""


def confirm_equal(claim: str, found: object, expected: object) -> None:
    confirm(found == expected, claim if found == expected else f"{claim}: {found} is {expected}")


def report(*command: str | Path, status: int = 0) -> dict[str, Any]:
    """Prints the text of a command, and returns the facts of its JSON."""
    text = run(*command, statuses=[status]).stdout
    print(f"\n{text}")
    lines = len(text.splitlines())
    confirm(lines <= SCREEN_LINES, f"its {lines} lines fit one screen")
    (wheel,) = json.loads(run(*command, "--format", "json", statuses=[status]).stdout)["wheels"]
    return dict(wheel["facts"])


def directory(wheel: Path) -> set[tuple[str, int, int]]:
    with zipfile.ZipFile(wheel) as archive:
        files = [entry for entry in archive.infolist() if not entry.is_dir()]
    return {(entry.filename, entry.file_size, entry.CRC) for entry in files}


def photograph(page: Path) -> None:
    for scheme, flags in ("light", []), ("dark", ["--force-dark-mode"]):
        picture = page.with_name(f"{page.stem}-{scheme}.png")
        options = ["--headless", "--no-sandbox", "--log-level=3", "--window-size=1280,2400"]
        offline = "--host-resolver-rules=MAP * ~NOTFOUND"
        run("chromium", *options, offline, *flags, f"--screenshot={picture}", page.as_uri())


def compare_torch(wheelseal: Path) -> None:
    old, new = (fetch("torch", version, "manylinux_2_28_x86_64") for version in TORCH_VERSIONS)
    before, after = directory(old), directory(new)

    shown = report(wheelseal, "show", new)
    sizes = {(member["name"], member["size"]) for member in shown["members"]}
    confirm_equal(
        "the sizes are zipfile's", sizes ^ {(name, size) for name, size, _ in after}, set()
    )

    members = report(wheelseal, "diff", old, new, status=1)["members"]
    named = {member["name"] for member in members if member["change"] != "removed"}
    expected = {name for name, _, _ in after - before}
    confirm_equal("it names the files whose name, size or CRC is new", named ^ expected, set())

    OUTPUT.mkdir(parents=True, exist_ok=True)
    page = OUTPUT / "torch.html"
    page.write_text(run(wheelseal, "show", "--format", "html", new).stdout, encoding="utf-8")
    photograph(page)


def build_kernels(wheelseal: Path, folder: Path, factor: int) -> tuple[Path, dict[str, bytes]]:
    """Returns a wheel, and each target's code as a file of its own."""
    tree = folder / str(factor)
    info = tree / "kernels-1.0.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: kernels\nVersion: 1.0\n")
    (info / "WHEEL").write_text(
        "Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: py3-none-linux_x86_64\n"
    )
    (folder / "kernels.cu").write_text(KERNELS)
    library = tree / "libkernels.so"
    targets = [f"-gencode=arch=compute_{number},code=sm_{number}" for number in GENERATIONS]
    define = f"-DHOPPER_FACTOR={factor}"
    run(
        "nvcc",
        "--shared",
        "-Xcompiler=-fPIC",
        define,
        *targets,
        "kernels.cu",
        "-o",
        library,
        cwd=folder,
    )
    wheel = run(wheelseal, "reseal", "-q", tree, "-w", folder / f"build-{factor}").stdout.strip()
    cubins = {}
    for name in (f"sm_{number}" for number in GENERATIONS):
        run("nvcc", "--cubin", f"-arch={name}", define, "kernels.cu", cwd=folder)
        cubins[name] = (folder / "kernels.cubin").read_bytes()
    return Path(wheel), cubins


def compare_kernels(wheelseal: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        old, old_code = build_kernels(wheelseal, Path(scratch), 3)
        new, new_code = build_kernels(wheelseal, Path(scratch), 5)
        targets = report(wheelseal, "diff", old, new, status=1)["gpu_targets"]
    differing = [name for name in new_code if new_code[name] != old_code[name]]
    confirm_equal("the cubins differ for sm_90 alone", differing, ["sm_90"])
    confirm_equal("diff names that target", [target["name"] for target in targets], differing)


def main() -> None:
    cases = {"torch": compare_torch, "kernel": compare_kernels}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("case", choices=cases)
    arguments = parser.parse_args()
    cases[arguments.case](WHEELSEAL)


if __name__ == "__main__":
    main()
