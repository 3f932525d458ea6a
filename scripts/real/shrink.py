#!/usr/bin/env python3
"""Shrinks published wheels, and has cuobjdump, gdb and Python judge the results.

xgboost      is pruned to Hopper, and trains on the CPU
onnxruntime  comes under 100 MiB for sm_80 and sm_90 by the command that `shrink` gives, and imports
torch        2.10.0 for aarch64 does the same, and imports under qemu
hopper       the CUDA build of torch for aarch64 is pruned to Hopper
torchvision  has cubins that were not compressed; each estimate is compared with its outcome
scipy        the same comparison, for a wheel so large that -z 12 is estimated from samples
gdb          finds a source line in what --split-debug has saved
kernels      needs nvcc: each of its ways to compress and to link

Run it with build/venv/bin/python. It also needs gdb, micromamba and about 6 GB of disk. No kernel
is run, since that needs a GPU.
"""

import argparse
import hashlib
import json
import re
import shutil
import sys
import tempfile
import zipfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import conda
from commands import Word, attempt, confirm, run
from downloads import fetch
from main_job import DYNAMIC, FIXTURES, QEMU, Bench
from repairs import WHEELSEAL

X86, ARM = "manylinux_2_28_x86_64", "manylinux_2_28_aarch64"
MIB = 1 << 20
METER = "time", "--format", "%e s, %U + %S s of CPU, %M KiB"
Code = Counter[tuple[str, str]]  # how often each target has a piece with each digest


def extract_code(bench: Bench, tool: Path, library: Path) -> Code:
    code: Code = Counter()
    with tempfile.TemporaryDirectory(dir=bench.folder) as folder:
        for option in "--extract-elf", "--extract-ptx":
            run(tool, "-all", option, "all", library, cwd=Path(folder))
        for path in Path(folder).iterdir():
            target = ".".join(path.name.split(".")[-2:])
            code[target, hashlib.sha256(path.read_bytes()).hexdigest()] += 1
    return code


def find_cuobjdump(bench: Bench, member: str) -> Path:
    """That of CUDA 13 stops at the machine code in onnxruntime, which is from CUDA 12.2."""
    if member.startswith("onnxruntime"):
        return conda.unpack("cuda-cuobjdump", "12.9.82") / "bin/cuobjdump"
    tools = zipfile.ZipFile(fetch("nvidia-cuda-cuobjdump", "13.5.76", "manylinux2010_x86_64"))
    tool = Path(tools.extract("nvidia/cu13/bin/cuobjdump", bench.folder))
    tool.chmod(0o755)
    return tool


def compare_code(bench: Bench, old: Path, new: Path, member: str, kept: str) -> None:
    """`kept` is a regular expression for names such as sm_90a.cubin and sm_90.ptx."""
    tool = find_cuobjdump(bench, member)
    before, after = (
        extract_code(bench, tool, Path(zipfile.ZipFile(wheel).extract(member, bench.folder)))
        for wheel in (old, new)
    )
    wanted = Counter({key: count for key, count in before.items() if re.fullmatch(kept, key[0])})
    claim = f"cuobjdump extracts the same {after.total()} pieces, of {before.total()}"
    confirm(after and after == wanted, claim)


def shrink(bench: Bench, *arguments: Word) -> Path:
    """Shows the report, and what the work took."""
    shutil.rmtree(bench.folder / "wheelhouse", ignore_errors=True)
    bench.run(*METER, bench.program, "shrink", *arguments)
    return bench.only_wheel("wheelhouse")


def estimate(bench: Bench, wheel: Path, *options: str) -> Any:  # noqa: ANN401
    process = run(*METER, bench.program, "shrink", "--format=json", wheel, *options)
    print(f"\nthe estimates for {wheel.name} took {process.stderr}", end="")
    return json.loads(process.stdout)["wheels"][0]["estimates"]


def follow_advice(bench: Bench, wheel: Path, *options: str) -> Path:
    command = estimate(bench, wheel, "--max-size", "100MiB", *options)["command"]
    result = shrink(bench, *command["arguments"])
    size = result.stat().st_size
    confirm(size <= 100 * MIB, f"{size:,} bytes are under 100 MiB")
    confirm(abs(command["size"] - size) <= size / 20, f"the estimate was {command['size']:,}")
    return result


def python(bench: Bench, wheel: Path, code: str, *needs: tuple[str, str, str]) -> str:
    site = bench.install(wheel, "prefix")
    for release in needs:
        bench.install(fetch(*release), "prefix")
    return bench.run("env", f"PYTHONPATH={site}", Path(sys.executable), "-S", "-c", code)


def xgboost(bench: Bench) -> None:
    wheel = fetch("xgboost", "3.0.5", X86)
    result = shrink(bench, wheel, "--prune-gpu", "--cuda-arch", "sm_90")
    confirm(result.stat().st_size <= 0.34 * wheel.stat().st_size, "it has at most 34% of its size")
    compare_code(bench, wheel, result, "xgboost/lib/libxgboost.so", r"sm_90\.cubin")
    code = (
        "import numpy, xgboost; x = numpy.arange(200.0).reshape(-1, 1); "
        "data = xgboost.DMatrix(x, label=x >= 100); "
        "model = xgboost.train({'objective': 'binary:logistic'}, data); "
        "print(model.predict(data).round().sum())"
    )
    needs = ("numpy", "2.4.6", X86), ("scipy", "1.17.1", X86)
    confirm(float(python(bench, result, code, *needs)) == 100, "it trains on the CPU")


def onnxruntime(bench: Bench) -> None:
    wheel = fetch("onnxruntime-gpu", "1.22.0", X86)
    result = follow_advice(bench, wheel, "--cuda-arch", "sm_80,sm_90")
    library = "onnxruntime/capi/libonnxruntime_providers_cuda.so"
    compare_code(bench, wheel, result, library, r"sm_[89]0\.cubin")
    code = (
        "import numpy, onnxruntime, onnxruntime.datasets as examples; "
        "session = onnxruntime.InferenceSession(examples.get_example('mul_1.onnx')); "
        "print(session.run(None, {'X': numpy.ones((3, 2), 'f')})[0].sum())"
    )
    output = python(bench, result, code, ("numpy", "2.4.6", X86))
    confirm(output.strip() == "21.0", "it imports, and runs a model on the CPU")


def torch(bench: Bench) -> None:
    result = follow_advice(bench, fetch("torch", "2.10.0", ARM))
    bench.conda("python", "--platform", "linux-aarch64", "python=3.11.15")
    site = bench.install(result, "prefix")
    bench.install(fetch("typing_extensions", "4.12.2", "any"), "prefix")
    code = "import torch; print((torch.ones(8, 8) @ torch.ones(8, 8)).sum().item())"
    output = bench.run("env", f"PYTHONPATH={site}", *QEMU, "python/bin/python3.11", "-c", code)
    confirm(output.strip() == "512.0", "it imports, and multiplies matrices")


def hopper(bench: Bench) -> None:
    wheel = fetch("torch", "2.16.0", ARM)
    result = shrink(bench, wheel, "--prune-gpu", "--cuda-arch", "9.0")
    bench.wheelseal("check", result, "--cuda-arch", "9.0", *DYNAMIC)
    compare_code(bench, wheel, result, "torch/lib/libtorch_cuda.so", r"sm_90a?\.cubin")


def torchvision(bench: Bench) -> None:
    wheel = fetch("torchvision", "0.22.1", X86)
    result = shrink(bench, wheel, "--compress-gpu", "--ignore", "gpu-driver")
    compare_code(bench, wheel, result, "torchvision/_C.so", ".*")
    compare_estimates(bench, wheel)


def scipy(bench: Bench) -> None:
    compare_estimates(bench, fetch("scipy", "1.17.1", X86))


def compare_estimates(bench: Bench, wheel: Path) -> None:
    for step in estimate(bench, wheel)["steps"]:
        if step["saving"]:
            saving = wheel.stat().st_size - shrink(bench, wheel, *step["arguments"]).stat().st_size
            claim = f"it saves {saving:,} bytes, and {step['saving']:,} were estimated"
            confirm(abs(step["saving"] - saving) <= saving / 20, claim)


def pack(bench: Bench) -> Path:
    """A wheel of what is in the folder "tree"."""
    info = bench.folder / "tree/demo-1.0.dist-info"
    info.mkdir(exist_ok=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: demo\nVersion: 1.0\n")
    (info / "WHEEL").write_text(
        "Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: py3-none-linux_x86_64\n"
    )
    bench.run(bench.program, "reseal", "tree", "-w", "dist", echo=False)
    return bench.only_wheel("dist")


def gdb(bench: Bench) -> None:
    (bench.folder / "tree").mkdir()
    source = FIXTURES.parent / "elf/answer.c"
    bench.run("gcc", "-g", "-shared", "-fPIC", "-Wl,--build-id", source, "-o", "tree/libanswer.so")
    site = bench.install(shrink(bench, pack(bench), "--split-debug", "debug", "--strip"), "prefix")
    ask = "-batch", "-nx", "-ex", "info line answer", site / "libanswer.so"
    confirm("answer.c" not in attempt("gdb", *ask).stdout, "the library alone has no source line")
    answer = bench.run("gdb", "-iex", "set debug-file-directory debug", *ask)
    confirm(re.match(r'Line \d+ of ".*answer.c"', answer), "with the folder, gdb finds it")


def kernels(bench: Bench) -> None:
    (bench.folder / "tree").mkdir()
    targets = [f"-gencode=arch=compute_{sm},code=sm_{sm}" for sm in ("80", "90", "90a", "100f")]
    targets += ["-gencode=arch=compute_90,code=compute_90", "-Xfatbin=-compress-all"]
    library = "-shared", "-Xcompiler=-fPIC", FIXTURES / "kernel.cu", "-o", "tree/libkernel.so"
    for flag in (
        "--compress-mode=none",
        "--compress-mode=speed",
        "--compress-mode=size",
        "-rdc=true",
    ):
        bench.run("nvcc", flag, *targets, *library)
        wheel = pack(bench)
        result = shrink(bench, wheel, "--compress-gpu", "--prune-gpu", "--cuda-arch", "9.0")
        compare_code(bench, wheel, result, "libkernel.so", r"sm_90a?\.cubin")


JOBS: dict[str, Callable[[Bench], None]] = {
    job.__name__: job
    for job in (xgboost, onnxruntime, torch, hopper, torchvision, scipy, gdb, kernels)
}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--only", action="append", choices=JOBS, help="the default is all")
    for name in parser.parse_args().only or JOBS:
        print(f"\n== {name}", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            JOBS[name](Bench(WHEELSEAL, Path(folder)))


if __name__ == "__main__":
    main()
