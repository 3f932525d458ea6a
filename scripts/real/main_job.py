#!/usr/bin/env python3
"""Runs the main job on published wheels, and has other tools judge the results.

torch   replaces OpenBLAS and drops libarm_compute_core in an aarch64 wheel, and runs it under qemu
cuda    tells dynamic cuDNN and cuBLAS from static, also in a stripped library with hidden symbols
numpy   finds and mends a file that was changed by hand

Run it with build/venv/bin/python, after scripts/test has installed the tools. It also needs
micromamba, for conda-forge's aarch64 Python, OpenBLAS and static cuBLAS, and about 8 GB of disk.
"""

import argparse
import json
import shlex
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from commands import Word, confirm, run
from downloads import ROOT, fetch
from repairs import WHEELSEAL

FIXTURES = ROOT / "fixtures/real"
QEMU = "qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"
DYNAMIC = "--require-dynamic", "libcudnn", "--require-dynamic", "libcublas"


class Bench:
    """An empty folder in which commands are shown and run."""

    def __init__(self, program: Path, folder: Path) -> None:
        self.program = program
        self.folder = folder

    def run(self, *command: Word, status: int = 0, echo: bool = True) -> str:
        """Returns stdout, or stderr if there is nothing else."""
        result = run(*command, statuses=[status], cwd=self.folder)
        if echo:
            names = [word.name if isinstance(word, Path) else word for word in command]
            print(f"\n$ {shlex.join(names)}\n{result.stderr}{result.stdout}", end="", flush=True)
        return result.stdout or result.stderr

    def wheelseal(self, *arguments: Word, status: int = 0) -> str:
        return self.run(self.program, *arguments, status=status)

    def errors(self, wheel: Path, *options: str, status: int) -> set[tuple[str, str | None]]:
        """Shows what `check` says, and returns the rule and member of each error."""
        self.wheelseal("check", wheel, *options, status=status)
        command: list[Word] = [self.program, "check", "--format", "json", wheel, *options]
        (report,) = json.loads(self.run(*command, status=status, echo=False))["wheels"]
        errors = [finding for finding in report["findings"] if finding["severity"] == "error"]
        return {(finding["rule"], finding.get("member")) for finding in errors}

    def conda(self, prefix: str, *arguments: str) -> None:
        create = "micromamba", "create", "--quiet", "--yes", "--channel", "conda-forge"
        self.run(*create, "--prefix", f"./{prefix}", *arguments, echo=False)

    def install(self, wheel: Path, prefix: str) -> Path:
        """Returns the folder to import from. installer checks every line of RECORD."""
        strict = "--validate-record", "all", "--no-compile-bytecode"
        self.run(Path(sys.executable), "-m", "installer", *strict, "--prefix", prefix, wheel)
        (site,) = (self.folder / prefix).glob("lib/python*/site-packages")
        return site

    def only_wheel(self, folder: str) -> Path:
        (wheel,) = (self.folder / folder).glob("*.whl")
        return wheel


def repair_torch(bench: Bench) -> None:
    torch = fetch("torch", "2.3.1", "manylinux2014_aarch64")
    bench.conda("python", "--platform", "linux-aarch64", "python=3.11.15")
    bench.conda("openblas", "--platform", "linux-aarch64", "libopenblas=0.3.30")

    refusal = bench.wheelseal("repair", torch, "--drop", "libarm_compute", status=1)
    confirm("_ZN11arm_compute" in refusal, "libarm_compute is needed, and its symbols are named")
    confirm(not list(bench.folder.glob("wheelhouse/*")), "the refusal left no output")

    replace = "--replace", "libopenblas*=openblas/lib/libopenblas.so.0"
    bench.wheelseal("repair", torch, *replace, "--drop", "libarm_compute_core")
    shutil.rmtree(bench.folder / "openblas")

    site = bench.install(bench.only_wheel("wheelhouse"), "prefix")
    bench.install(fetch("typing_extensions", "4.12.2", "any"), "prefix")
    python = "env", f"PYTHONPATH={site.relative_to(bench.folder)}", *QEMU, "python/bin/python3.11"
    facts: dict[str, Any] = json.loads(bench.run(*python, FIXTURES / "torch_probe.py"))
    loaded = " ".join(facts["loaded"])
    confirm(facts["products_are_exact"], "the matrix products are exact")
    confirm(facts["solution"] == [1, 2], "LAPACK solves a system")
    confirm(facts["convolution"] == [8 * 3 * 3], "a convolution is right")
    confirm(facts["blas"].startswith("OpenBLAS 0.3.30"), "the new OpenBLAS did the work")
    confirm(loaded.count("libopenblas") == 1, "it is the only OpenBLAS")
    confirm("libarm_compute-" in loaded, "libarm_compute is loaded")
    confirm(not list(site.rglob("libarm_compute_core*")), "libarm_compute_core is gone")


def wheel_with_static_cublas(bench: Bench) -> Path:
    packages = "libcublas-static=12.8.4.1", "cuda-cudart-static_linux-64=12.8.90"
    bench.conda("cublas", "--no-deps", *packages)
    info = bench.folder / "tree/scaler-1.0.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: scaler\nVersion: 1.0\n")
    (info / "WHEEL").write_text(
        "Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: py3-none-linux_x86_64\n"
    )
    output = "-shared", "-fPIC", "-s", "-Wl,--exclude-libs,ALL", "-o", "tree/libscaler.so"
    archives = "-lcublas_static", "-lcublasLt_static", "-lculibos", "-lcudart_static"
    search = "-Lcublas/targets/x86_64-linux/lib"
    bench.run("gcc", *output, FIXTURES / "static_cublas.c", search, *archives, "-lstdc++", "-lm")
    symbols = bench.run("readelf", "--wide", "--syms", "tree/libscaler.so", echo=False)
    confirm("scale" in symbols and "cublas" not in symbols, "the library shows no cuBLAS symbol")
    bench.wheelseal("reseal", "tree", "-w", "dist")
    return bench.only_wheel("dist")


def check_cuda(bench: Bench) -> None:
    current = fetch("torch", "2.16.0", "manylinux_2_28_x86_64")
    confirm(not bench.errors(current, *DYNAMIC, status=0), "a current torch passes")

    errors = bench.errors(wheel_with_static_cublas(bench), *DYNAMIC, status=1)
    confirm(("cuda-static", "libscaler.so") in errors, "the static cuBLAS is found")

    errors = bench.errors(fetch("torch", "1.11.0", "manylinux1_x86_64", "3.9"), *DYNAMIC, status=1)
    confirm(("cuda-static", "torch/lib/libtorch_cuda.so") in errors, "torch 1.11 fails")
    confirm("link-required" in dict(errors), "for not linking dynamically, too")


def mend_numpy(bench: Bench) -> None:
    published = fetch("numpy", "2.4.6", "manylinux_2_28_x86_64")
    confirm(not bench.errors(published, status=0), "the published wheel passes")

    changed = "numpy/version.py"
    wheel = Path(shutil.copy(published, bench.folder))
    bench.run("unzip", "-q", wheel, changed)
    bench.run("sed", "--in-place", "$a patched = True", changed)
    bench.run("zip", "-q", wheel, changed)
    errors = bench.errors(wheel, status=1)
    confirm(errors == {("record-stale", changed)}, "check names that file and no other")

    bench.wheelseal("reseal", wheel)
    mended = bench.only_wheel("wheelhouse")
    confirm(not bench.errors(mended, status=0), "the resealed wheel passes")
    site = bench.install(mended, "prefix")
    confirm((site / changed).read_text().endswith("patched = True\n"), "it holds the change")


JOBS: dict[str, Callable[[Bench], None]] = {
    "torch": repair_torch,
    "cuda": check_cuda,
    "numpy": mend_numpy,
}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--only", action="append", choices=JOBS, help="the default is all")
    arguments = parser.parse_args()
    for name in arguments.only or JOBS:
        print(f"\n== {name}", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            JOBS[name](Bench(WHEELSEAL, Path(folder)))


if __name__ == "__main__":
    main()
