#!/usr/bin/env python3
"""Prints data/providers.txt: the libraries and requirements of NVIDIA's wheels.

    scripts/providers.py FOLDER > data/providers.txt

pip downloads the wheels into FOLDER: about 12 GB. Only their file lists and
METADATA are read.
"""

import re
import subprocess
import sys
import zipfile
from collections import defaultdict
from email.parser import BytesHeaderParser
from pathlib import Path, PurePosixPath

from packaging.requirements import Requirement
from packaging.utils import parse_wheel_filename

# Each is one command of pip, which adds what they require. A later set adds an older release.
SETS = [
    "cuda-toolkit[all]==13.5.0 nvidia-cudnn-cu13 nvidia-nccl-cu13 nvidia-cusparselt-cu13"
    " nvidia-nvshmem-cu13 nvidia-cudss-cu13 nvidia-libnvcomp-cu13 nvidia-nvjpeg2k-cu13"
    " cutensor-cu13",
    "cuda-toolkit[all]==12.9.2.0 nvidia-cudnn-cu12 nvidia-nccl-cu12 nvidia-cusparselt-cu12"
    " nvidia-nvshmem-cu12 nvidia-cudss-cu12 nvidia-libnvcomp-cu12 nvidia-nvjpeg2k-cu12"
    " cutensor-cu12",
    "cuda-toolkit[all]==11.8.0 nvidia-cudnn-cu11 nvidia-nccl-cu11 cutensor-cu11",
    "--no-deps nvidia-cudnn-cu11==8.* nvidia-cudnn-cu12==8.* nvidia-nvtx-cu12==12.8.*"
    " nccl-extensions",
    "--no-deps nvidia-cusparselt-cu12==0.6.* nvidia-cusparselt-cu13==0.8.* nvidia-cudss-cu12==0.*"
    " nvidia-cudss-cu13==0.*",
    "--no-deps --platform=manylinux_2_28_aarch64 --platform=manylinux2014_aarch64 nvidia-cudla",
]
# The first is Khronos's, and the others are for a debugger to inject.
LIBRARY = re.compile(r"lib(?!OpenCL|Interceptor|TreeLauncher).*\.so(\.\d+)*")
MACHINES = ["x86_64", "aarch64"]
HEADING = """\
# Made by scripts/providers.py from the file lists and METADATA of NVIDIA's wheels on PyPI.
# PROJECT MAJOR has FOLDER LIBRARY...
# PROJECT MAJOR requires REQUIREMENT"""

Release = tuple[str, int]


def spell(project: str) -> str:
    return re.sub(r"[-_.]+", "_", project).lower()


def loosen(requirement: Requirement) -> str:
    """A row stands for all releases of one major version, whose pins differ beyond that."""
    extras = f"[{','.join(sorted(requirement.extras))}]" if requirement.extras else ""
    pins = {pin.version.split(".")[0] for pin in requirement.specifier if pin.operator == "=="}
    return spell(requirement.name) + extras + "".join(f"=={major}.*" for major in pins)


def extras_that_bring(requirement: Requirement, extras: list[str]) -> list[str]:
    """Just "" if it comes without any."""
    marker = requirement.marker
    found = [
        extra
        for extra in ["", *extras]
        if not marker
        or any(
            marker.evaluate({"extra": extra, "sys_platform": "linux", "platform_machine": machine})
            for machine in MACHINES
        )
    ]
    return [""] if "" in found else found


def main(folder: Path) -> None:
    pip = [sys.executable, "-m", "pip", "download", "--quiet", "--only-binary=:all:"]
    for arguments in SETS:
        subprocess.run([*pip, "--dest", folder, *arguments.split()], check=True, stdout=sys.stderr)

    libraries: dict[tuple[Release, str], set[str]] = defaultdict(set)
    requires: dict[tuple[Release, str], set[str]] = defaultdict(set)
    for path in folder.glob("*.whl"):
        project, version, _, _ = parse_wheel_filename(path.name)
        release = spell(project), version.major
        with zipfile.ZipFile(path) as wheel:
            for name in map(PurePosixPath, wheel.namelist()):
                if LIBRARY.fullmatch(name.name) and "stubs" not in name.parts:
                    libraries[release, str(name.parent)].add(
                        re.sub(r"(\.so\.\d+\.).*", r"\1*", name.name)
                    )
                if name.match("*.dist-info/METADATA"):
                    metadata = BytesHeaderParser().parsebytes(wheel.read(str(name)))
        for requirement in map(Requirement, metadata.get_all("Requires-Dist", [])):
            requires[release, loosen(requirement)].update(
                extras_that_bring(requirement, metadata.get_all("Provides-Extra", []))
            )

    known = {release[0] for release, _ in [*libraries, *requires]}
    lines = []
    for ((name_, major), place), names in libraries.items():
        lines.append(f"{name_} {major} has {place} {' '.join(sorted(names))}")
    for ((name_, major), text), extras in requires.items():
        condition = " or ".join(f"extra=='{extra}'" for extra in sorted(extras))
        if extras and Requirement(text).name in known:
            lines.append(
                f"{name_} {major} requires {text}{'' if '' in extras else ';' + condition}"
            )
    print(HEADING, *sorted(lines), sep="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
