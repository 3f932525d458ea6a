"""The wheels that the benchmark works on. Each is built once, from published wheels."""

import base64
import hashlib
import random
import shutil
import subprocess
import tempfile
import zipfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import nvidia
from downloads import ROOT, fetch

HOME = ROOT / "build/bench"
PIECE = 1 << 20
TORCH = ("torch", "2.14.1", "manylinux_2_28_x86_64")
CUDART = ("nvidia-cuda-runtime", "13.0.96", "manylinux_2_17_x86_64")
CUPTI = ("nvidia-cuda-cupti", "13.0.85", "manylinux_2_25_x86_64")
CUBLAS = ("nvidia-cublas", "13.1.0.3", "manylinux_2_27_x86_64")
OPENBLAS = ("scipy-openblas32", "0.3.30.0.8", "manylinux_2_17_x86_64")
CPU_TORCH = ("torch", "2.10.0", "manylinux_2_28_aarch64")
XGBOOST = ("xgboost", "3.0.5", "manylinux_2_28_x86_64")

Members = Iterable[tuple[str, Iterable[bytes]]]


@dataclass(frozen=True)
class Workload:
    wheels: list[Path]
    sources: tuple[Path, ...] = ()  # the folders of the libraries to bundle
    excluded: tuple[Path, ...] = ()  # the libraries that the user's system is to have
    donors: tuple[Path, ...] = ()  # the wheels to bundle from


def unpack(release: tuple[str, str, str], *patterns: str) -> Path:
    """A folder with these libraries of a published wheel."""
    folder = HOME / release[0]
    if not folder.exists():
        folder.mkdir(parents=True)
        subprocess.run(["unzip", "-q", "-j", fetch(*release), *patterns, "-d", folder], check=True)
    return folder


def read(path: Path) -> Iterable[bytes]:
    with path.open("rb") as file:
        while piece := file.read(PIECE):
            yield piece


def extension(*needs: Path | str, ballast: bytes = b"") -> bytes:
    """A module that needs these libraries, and that finds those beside it."""
    source = f"const char ballast[] = {{{','.join(map(str, ballast))}}}; void PyInit__core() {{}}"
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch, "core.so")
        link = ["-shared", "-fPIC", "-Wl,--no-as-needed,-rpath,$ORIGIN", "-o", output]
        command = ["gcc", *link, "-xc", "-", "-xnone", *needs]
        subprocess.run(list(map(str, command)), input=source, text=True, check=True)
        return output.read_bytes()


def build(name: str, members: Callable[[], Members], python: str = "cp311") -> Path:
    """A wheel as Python's zipfile writes it, at zlib's default level."""
    tag = f"{python}-{python}-linux_x86_64"
    path = HOME / f"{name}-1.0-{tag}.whl"
    if path.exists():
        return path
    info = f"{name}-1.0.dist-info"
    texts = {
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n",
        f"{info}/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: {tag}\n",
    }
    HOME.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".part")
    record = []
    with zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED) as archive:
        for member, pieces in [
            *members(),
            *((key, [text.encode()]) for key, text in texts.items()),
        ]:
            digest = hashlib.sha256()
            with archive.open(member, "w", force_zip64=member.endswith(".bin")) as file:
                for piece in pieces:
                    digest.update(piece)
                    file.write(piece)
            text = base64.urlsafe_b64encode(digest.digest()).decode().rstrip("=")
            record.append(f"{member},sha256={text},{archive.getinfo(member).file_size}\n")
        archive.writestr(f"{info}/RECORD", "".join([*record, f"{info}/RECORD,,\n"]))
    return Path(shutil.move(partial, path))


@cache
def large() -> Workload:
    """libtorch_cpu.so, which needs a libgomp that is not in the wheel."""
    torch = unpack(TORCH, "*/libtorch_cpu.so", "*/libc10.so")
    gomp = HOME / "gomp"
    subprocess.run(["unzip", "-qoj", fetch(*TORCH), "*/libgomp.so.1", "-d", gomp], check=True)
    excluded = (
        unpack(CUDART, "*/libcudart.so.13") / "libcudart.so.13",
        unpack(CUPTI, "*/libcupti.so.13") / "libcupti.so.13",
    )

    def members() -> Members:
        yield "large/_core.so", [extension(torch / "libtorch_cpu.so")]
        yield from ((f"large/{path.name}", read(path)) for path in sorted(torch.iterdir()))

    return Workload([build("large", members)], (gomp,), excluded)


@cache
def blas(count: int = 1) -> Workload:
    """Wheels for successive Pythons, whose one module needs cuBLAS and OpenBLAS."""
    cublas = unpack(CUBLAS, "*/libcublas*.so.13")
    openblas = unpack(OPENBLAS, "*/lib/*.so*")

    def members() -> Members:
        needs = cublas / "libcublas.so.13", openblas / "libscipy_openblas.so"
        yield "blas/_core.so", [extension(*needs)]

    wheels = [build("blas", members, f"cp3{minor}") for minor in range(9, 9 + count)]
    return Workload(wheels, (cublas, openblas))


@cache
def small() -> Workload:
    """20 KB, with a module that needs Debian's libdeflate."""
    ballast = hashlib.shake_128(b"ballast").digest(17_000)
    module = ("small/_core.so", [extension("-ldeflate", ballast=ballast)])
    return Workload([build("small", lambda: [module])])


def published(release: tuple[str, str, str]) -> Workload:
    return Workload([fetch(*release)])


@cache
def cuda_torch() -> Workload:
    """The small wheel for aarch64, and NVIDIA's."""
    return Workload([fetch(*nvidia.TORCH)], donors=tuple(nvidia.fetch_libraries()))


def link(output: Path, function: str, needs: list[Path]) -> Path:
    """A library whose function calls that of each of its needs."""
    calls = "".join(f"void {need.stem}(void); {need.stem}();" for need in needs)
    options = ["-shared", "-fPIC", f"-Wl,-soname,{output.name},-rpath,$ORIGIN", "-o", output]
    command = list(map(str, ["gcc", *options, "-xc", "-", "-xnone", *needs]))
    subprocess.run(command, input=f"void {function}(void) {{ {calls} }}", text=True, check=True)
    return output


@cache
def layers() -> list[Path]:
    """300 libraries. Each needs up to six of the later ones, and the first leads to all."""
    paths = [HOME / f"layers/lib{index}.so" for index in range(300)]
    paths[0].parent.mkdir(parents=True, exist_ok=True)
    for index, path in reversed(list(enumerate(paths))):
        later = paths[index + 1 :]
        chosen = random.Random(index).sample(later, min(4, len(later)))
        if not path.exists():
            link(path, path.stem, sorted({*paths[2 * index + 1 : 2 * index + 3], *chosen}))
    return paths


@cache
def graph(count: int) -> Workload:
    """This many modules. Each needs the first of those libraries and five others of its own."""

    def members() -> Members:
        first, *others = layers()
        yield from ((f"graph/{path.name}", read(path)) for path in layers())
        for index in range(count):
            module = first.with_name(f"m{index}.so")
            if not module.exists():
                link(module, f"PyInit_m{index}", [first, *random.Random(index).sample(others, 5)])
            yield f"graph/{module.name}", read(module)

    return Workload([build(f"graph{count}", members)])


@cache
def huge() -> Workload:
    """A wheel of 6 GB, with a member of 9.2 GB that is mostly compressed GPU code."""
    library = unpack(CUBLAS, "*/libcublas*.so.13") / "libcublasLt.so.13"

    def members() -> Members:
        yield "huge/_core.so", [extension("-ldeflate")]
        yield "huge/kernels.bin", (piece for _ in range(17) for piece in read(library))

    return Workload([build("huge", members)])


@cache
def many(count: int) -> Workload:
    """This many small modules."""

    def members() -> Members:
        yield f"many{count}/_core.so", [extension("-ldeflate")]
        for index in range(count - 1):
            text = f"def function_{index}():\n    return {index}\n" * 20
            yield f"many{count}/package_{index // 100}/module_{index}.py", [text.encode()]

    return Workload([build(f"many{count}", members)])
