#!/usr/bin/env python3
"""Takes the aarch64 CUDA wheel of torch from small to big and back, with the recipes in examples/.

Each result is checked, installed by installer, and imported under qemu, where the real loader shows
which files it takes. It needs micromamba, for conda-forge's aarch64 Python, and 20 GB of disk.
"""

import email
import json
import shutil
import tempfile
import zipfile
from pathlib import Path

from commands import confirm
from downloads import ROOT, fetch
from main_job import DYNAMIC, FIXTURES, Bench
from nvidia import TORCH, fetch_libraries
from repairs import WHEELSEAL, files_of, install

DEPS = "deps/nvidia_*.whl"

# torch reads these as it starts, and crashes on the host's. qemu looks in its root first.
PROCESSOR = {
    "proc/cpuinfo": "processor\t: 0\nFeatures\t: fp asimd\nCPU implementer\t: 0x41\n"
    "CPU architecture: 8\nCPU variant\t: 0x4\nCPU part\t: 0xd0c\nCPU revision\t: 1\n",
    "sys/devices/system/cpu/cpu0/regs/identification/midr_el1": "0x00000000414fd0c1",
    **{f"sys/devices/system/cpu/{name}": "0" for name in ("online", "possible", "present")},
}


def make_root(root: Path) -> None:
    """Of a machine with one Neoverse N1."""
    for name, text in PROCESSOR.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text + "\n")
    (root / "lib").symlink_to("/usr/aarch64-linux-gnu/lib")


def nvidias_requirements(wheel: Path) -> list[str]:
    with zipfile.ZipFile(wheel) as archive:
        text = archive.read(f"{TORCH[0]}-{TORCH[1]}.dist-info/METADATA")
    lines = email.message_from_bytes(text).get_all("Requires-Dist", [])
    return [line for line in lines if line.startswith(("nvidia-", "cuda-toolkit"))]


def import_torch(bench: Bench, site: Path, names: set[str]) -> set[str]:
    """Returns the top folders that the libraries with these names were loaded from."""
    qemu = "qemu-aarch64", "-cpu", "neoverse-n1", "-L", "root"
    python = "env", f"PYTHONPATH={site}", *qemu, "python/bin/python3.11"
    facts = json.loads(bench.run(*python, FIXTURES / "cuda_probe.py", echo=False))
    confirm(facts["product"] == [[7, 10], [15, 22]], "torch multiplies matrices")
    confirm(facts["cudnn"] == [0, 92801], "cuDNN opens its parts, and is 9.28.1")
    loaded = [Path(path) for path in facts["loaded"] if Path(path).name in names]
    print(f"{len(loaded)} of NVIDIA's libraries were loaded")
    return {path.relative_to(site).parts[0] for path in loaded}


def main(bench: Bench) -> None:
    torch, libraries = fetch(*TORCH), fetch_libraries()
    (bench.folder / "deps").mkdir()
    for wheel in libraries:
        (bench.folder / "deps" / wheel.name).symlink_to(wheel)
    bench.conda("python", "--platform", "linux-aarch64", "python=3.11.15")
    make_root(bench.folder / "root")
    typing = fetch("typing_extensions", "4.15.0", "any")

    recipe = "--config", ROOT / "examples/pytorch-small-to-big.toml"
    bench.wheelseal("repair", torch, "--bundle-from", DEPS, *recipe, "-w", "big")
    big = bench.only_wheel("big")
    names = {Path(name).name for name in files_of(big) - files_of(torch) if ".so" in name}
    offered = {Path(name).name for wheel in libraries for name in files_of(wheel) if ".so" in name}
    print(f"{big.stat().st_size:,} bytes; {len(names)} bundled; not: {sorted(offered - names)}")
    parts = {name for name in offered if name.startswith(("libcudnn", "nvshmem_"))}
    confirm(parts <= names, f"all {len(parts)} parts of cuDNN and plug-ins of NVSHMEM are bundled")
    confirm(not nvidias_requirements(big), "nothing of NVIDIA's is required")
    bench.wheelseal("check", big, *DYNAMIC)
    site = install(bench.folder / "prefix", big, typing)
    confirm(import_torch(bench, site, names) == {"torch"}, "all came from torch")
    shutil.rmtree(bench.folder / "prefix")

    bench.wheelseal("shrink", big, "--prune-gpu", "--cuda-arch", "9.0", *DYNAMIC, "-w", "hopper")
    hopper = bench.only_wheel("hopper")
    confirm(hopper.stat().st_size < big.stat().st_size, f"{hopper.stat().st_size:,} for Hopper")
    site = install(bench.folder / "prefix", hopper, typing)
    confirm(import_torch(bench, site, names) == {"torch"}, "all came from the pruned torch")
    shutil.rmtree(bench.folder / "prefix")
    hopper.unlink()

    recipe = "--config", ROOT / "examples/pytorch-big-to-small.toml"
    bench.wheelseal("repair", big, "--with", DEPS, *recipe, "-w", "small")
    small = bench.only_wheel("small")
    print(f"{small.stat().st_size:,} bytes, and the published wheel has {torch.stat().st_size:,}")
    confirm(files_of(small) == files_of(torch), "it has the files of the published wheel")
    confirm(len(nvidias_requirements(small)) == len(libraries), "each of the wheels is required")
    bench.wheelseal("check", small, *DYNAMIC)
    site = install(bench.folder / "prefix", small, typing, *libraries)
    confirm(import_torch(bench, site, names) == {"nvidia"}, "all came from NVIDIA's wheels")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Bench(WHEELSEAL, Path(scratch).resolve()))
