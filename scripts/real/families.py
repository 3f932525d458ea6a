#!/usr/bin/env python3
"""Repairs wheels that use real libraries from NVIDIA's and PyTorch's wheels, and published wheels.

cuDNN and nvrtc load their parts with dlopen. Each family must be bundled whole and under its own
names, and once the sources are deleted the loader must take every part from the wheel. No GPU is
needed. Run it on x86-64 with the Python that has tests/requirements.txt; it downloads about 3 GB.
"""

import re
import shutil
import sys
import tempfile
import zipfile
from collections.abc import Callable
from pathlib import Path

from commands import expect, run
from downloads import ROOT, fetch
from repairs import files_of, install, pack, repair

FIXTURES = ROOT / "fixtures"


def extract_libraries(wheel: Path, folder: Path) -> Path:
    """Returns the folder that holds most of them."""
    with zipfile.ZipFile(wheel) as archive:
        names = [name for name in archive.namelist() if re.search(r"/lib/[^/]*\.so", name)]
        archive.extractall(folder, names)
    return (folder / names[0]).parent


def make_wheel(folder: Path, source: str, *flags: str | Path) -> Path:
    """With the extension module `probe`, whose `value` is computed by fixtures/real/SOURCE."""
    (folder / "tree").mkdir()
    sources = FIXTURES / "common/module.c", FIXTURES / "real" / source
    output = "-o", folder / "tree/probe.abi3.so"
    run("gcc", "-shared", "-fPIC", "-DMODULE=probe", *sources, *flags, *output)
    return pack(folder / "tree", "linux_x86_64")


def import_probe(site: Path) -> tuple[int, list[Path]]:
    """Its value, and the libraries that the loader initialised."""
    env = {"PYTHONPATH": str(site), "LD_DEBUG": "libs", "LD_LIBRARY_PATH": ""}
    process = run(sys.executable, "-SPB", "-c", "import probe; print(probe.value)", env=env)
    paths = re.findall(r"calling init: (/.*)", process.stderr)
    return int(process.stdout), [Path(path).resolve() for path in paths]


def bundle_family(
    folder: Path, vendor: Path, soname: str, source: str, value: int, *companions: Path
) -> None:
    sources = extract_libraries(vendor, folder / "sources")
    parts = {path.name for path in sources.iterdir() if ".alt." not in path.name}
    wheel = make_wheel(folder, source, sources / soname, f"-DMAJOR={soname.rpartition('.')[2]}")
    options = ["--ldpaths", str(sources), *(f"--with={path}" for path in companions)]
    output = repair(wheel, folder / "out", *options).output
    shutil.rmtree(folder / "sources")

    bundled = {Path(name).name for name in files_of(output) if name.startswith("probe.libs/")}
    expect(bundled == parts, f"{sorted(bundled)} is {sorted(parts)}")
    site = install(folder / "prefix", output, *companions)
    answer, loaded = import_probe(site)
    expect(answer == value, f"{answer} is {value}")
    members = [path for path in loaded if path.name.startswith(soname.partition(".")[0])]
    expect(len(members) > 1, f"{soname} loads other parts")
    expect({path.parent for path in members} == {site / "probe.libs"}, f"the wheel has {members}")
    print(
        f"{vendor.name}: {len(parts)} parts bundled under their own names; the answer is {answer};"
        f" all {len(members)} that were loaded came from the wheel"
    )


def cudnn_9(folder: Path) -> None:
    vendor = fetch("nvidia-cudnn-cu12", "9.29.0.40", "manylinux_2_27_x86_64")
    bundle_family(folder, vendor, "libcudnn.so.9", "cudnn.c", 92900)


def cudnn_8(folder: Path) -> None:
    vendor = fetch("nvidia-cudnn-cu12", "8.9.7.29", "manylinux1_x86_64")
    cublas = fetch("nvidia-cublas-cu12", "12.1.3.1", "manylinux1_x86_64")
    bundle_family(folder, vendor, "libcudnn.so.8", "cudnn.c", 8907, cublas)


def nvrtc(folder: Path) -> None:
    vendor = fetch("nvidia-cuda-nvrtc-cu12", "12.9.86", "manylinux2010_x86_64")
    bundle_family(folder, vendor, "libnvrtc.so.12", "nvrtc.c", 1209)


def torch_extension(folder: Path) -> None:
    torch = fetch("torch", "2.16.0", "manylinux_2_28_x86_64")
    site = install(folder / "prefix", torch)
    flags = "-I", site / "torch/include", "-std=c++20", site / "torch/lib/libc10.so", "-lstdc++"
    wheel = make_wheel(folder, "c10.cpp", *flags)
    result = repair(wheel, folder / "out", "--with", torch)
    expect(not result.sources, f"nothing is bundled, not {result.sources}")
    answer, loaded = import_probe(install(folder / "prefix", result.output))
    expect(answer == 3, f"{answer} is 3")
    expect(site / "torch/lib/libc10.so" in loaded, "libc10 comes from torch")
    print(f"{result.output.name}: nothing bundled; finds libc10 in {torch.name} by itself")


def published(folder: Path) -> None:
    """A wheel that auditwheel has repaired needs no library more, and no less."""
    numpy = fetch("numpy", "2.4.6", "manylinux_2_28_x86_64")
    scipy = fetch("scipy", "1.17.1", "manylinux_2_28_x86_64")
    outputs = []
    for wheel in numpy, scipy, fetch("numpy", "2.4.6", "musllinux_1_2_x86_64"):
        output = repair(wheel, folder).output
        expect(output.name == wheel.name, f"{output.name} is {wheel.name}")
        with zipfile.ZipFile(wheel) as old, zipfile.ZipFile(output) as new:
            expect(files_of(wheel) == files_of(output), f"{wheel.name} keeps its files")
            changed = [n for n in files_of(wheel) if old.getinfo(n).CRC != new.getinfo(n).CRC]
        print(f"{wheel.name}: same name and files; changed: {', '.join(sorted(changed))}")
        outputs.append(output)
    site = install(folder / "prefix", *outputs[:2])
    trial = "import scipy.linalg; print(round(scipy.linalg.det([[1, 2], [3, 4]])))"
    answer = run(sys.executable, "-SPB", "-c", trial, env={"PYTHONPATH": str(site)}).stdout.strip()
    expect(answer == "-2", f"{answer} is -2")
    print("scipy, on numpy, computes a determinant")


def main() -> None:
    cases: list[Callable[[Path], None]] = [published, nvrtc, cudnn_9, cudnn_8, torch_extension]
    by_name = {case.__name__: case for case in cases}
    if not set(sys.argv[1:]) <= set(by_name):
        sys.exit(f"usage: families.py [{' | '.join(by_name)}]...\n\n{__doc__}")
    for name in sys.argv[1:] or by_name:
        with tempfile.TemporaryDirectory() as folder:
            by_name[name](Path(folder).resolve())


if __name__ == "__main__":
    main()
