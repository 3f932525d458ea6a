#!/usr/bin/env python3
"""Compares the inventory of GPU code with the vendors' own tools.

usage: published_gpu.py LIBROCRAND

The argument is librocrand.so.1.1 from Debian 12's librocrand1. It also needs binutils and
clang-offload-bundler-19, from clang-tools-19.
"""

import re
import sys
import tempfile
import zipfile
from collections import Counter
from pathlib import Path

from commands import expect, run
from downloads import fetch
from published import report

# This cuobjdump stops at machine code from CUDA 12.1, so these are later builds.
CUDA_WHEELS = [
    ("jax-cuda12-plugin", "0.10.2", "manylinux_2_27_x86_64"),
    ("onnxruntime-gpu", "1.32.0", "manylinux_2_28_x86_64"),
    ("nvidia-cublas", "13.11.0.59", "manylinux1_x86_64"),
]
BUNDLE_MAGIC = b"__CLANG_OFFLOAD_BUNDLE__"


def inventories(wheel: Path) -> dict[str, Counter[str]]:
    """How many pieces of code each member has for each target."""
    return {
        binary["member"]: Counter({each["name"]: each["count"] for each in binary["gpu_targets"]})
        for binary in report("show", wheel)["facts"]["binaries"]
        if binary["gpu_targets"]
    }


def compare(name: str, ours: Counter[str], theirs: Counter[str]) -> None:
    print(f"{name}: {ours.total()} pieces for {len(ours)} targets", flush=True)
    expect(ours == theirs, f"{ours} is {theirs}")


def compare_cuda(folder: Path) -> None:
    tools = fetch("nvidia-cuda-cuobjdump", "13.5.76", "manylinux2010_x86_64")
    cuobjdump = Path(zipfile.ZipFile(tools).extract("nvidia/cu13/bin/cuobjdump", folder))
    cuobjdump.chmod(0o755)
    for release in CUDA_WHEELS:
        wheel = fetch(*release)
        found = inventories(wheel)
        expect(bool(found), f"{wheel.name} has GPU code")
        for member, ours in found.items():
            path = Path(zipfile.ZipFile(wheel).extract(member, folder))
            listing = run(cuobjdump, "--list-elf", path).stdout
            listing += run(cuobjdump, "--list-ptx", path).stdout
            pieces = re.findall(r"\.sm_(\w+)\.(cubin|ptx)", listing)
            families = {"cubin": "sm", "ptx": "compute"}
            compare(member, ours, Counter(f"{families[kind]}_{sm}" for sm, kind in pieces))
            path.unlink()


def compare_rocm(folder: Path, library: Path) -> None:
    wheel = folder / "rocm-1-py3-none-linux_x86_64.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        archive.write(library, library.name)
        archive.writestr("rocm-1.dist-info/METADATA", "Name: rocm\nVersion: 1\n")
    section, bundle = folder / "section", folder / "bundle"
    run("objcopy", "--output-target=binary", "--only-section=.hip_fatbin", library, section)
    theirs: Counter[str] = Counter()
    for rest in section.read_bytes().split(BUNDLE_MAGIC)[1:]:
        bundle.write_bytes(BUNDLE_MAGIC + rest)
        listing = run("clang-offload-bundler-19", "--list", "--type=o", f"--input={bundle}")
        theirs.update(re.findall(r"gfx\w+", listing.stdout))
    compare(library.name, inventories(wheel)[library.name], theirs)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        compare_rocm(Path(scratch), Path(sys.argv[1]))
        compare_cuda(Path(scratch))
