"""Binaries and wheels that more than one file of tests needs."""

import random
import struct
from pathlib import Path

from support.compilers import HOST, cached
from support.gpu import fatbin, in_section
from support.programs import run
from support.wheels import make_wheel

MANYLINUX = f"manylinux_2_28_{HOST.arch}"
MODULE = "demo/_core.abi3.so"
INFO = "demo-1.0.dist-info"

# What the static archives hold, whatever is done to their symbols.
CUDNN_STRINGS = ["type=cudnnHandle_t; val=NULL_PTR", "CUDNN_LOGINFO_DBG"]
CUBLAS_STRINGS = ["INVALID cublasAtomicsMode_t TYPE", "CUBLAS_LOGINFO_DBG"]

GNU_OPENMP = "void omp_get_max_threads(void) {} void GOMP_parallel_start(void) {}"
LLVM_OPENMP = GNU_OPENMP + "void __kmpc_fork_call(void) {}"
NEEDS_GLIBC_2_25 = "#include <unistd.h>\nint value(void) { return getentropy(0, 0); }"
VALUE = "int value(void) { return 1; }"


def thread_local(size, model="initial-exec", name="value", alignment=1):
    attributes = f'__attribute__((tls_model("{model}"), aligned({alignment})))'
    variable = f"static __thread char bytes[{size}] {attributes};"
    return f"{variable} int {name}(void) {{ return ++bytes[0]; }}"


def calling(function):
    return f"int {function}(void); int value(void) {{ return {function}(); }}"


def fast_math(target=HOST):
    """The file that -ffast-math adds to a link."""
    return Path(run(target.compiler, "-print-file-name=crtfastmath.o").stdout.strip())


def wheel_of(folder, members=None, **options):
    """A wheel for this machine is faulty without a binary, so it gets one if it has none."""
    members = members or {}
    has_binary = any(isinstance(content, Path) for content in members.values())
    if not has_binary and options.get("platform", MANYLINUX) == MANYLINUX:
        members = {"demo/libdemo.so": HOST.library("libdemo.so")} | members
    return make_wheel(folder, members, **{"platform": MANYLINUX} | options)


def module_wheel(folder, module, *libraries, **options):
    """The module, with the libraries beside it."""
    beside = {f"demo/{library.name}": library for library in libraries}
    return wheel_of(folder, {MODULE: module} | beside, **options)


def linked(*needs, **options):
    """A module that needs these libraries, and calls none of them."""
    return HOST.extension("_core", VALUE, needs=needs, **options)


def without_first_need(library):
    """The bytes of a 64-bit library, with DT_DEBUG in place of its first DT_NEEDED."""
    (table,), (count,) = struct.unpack_from("Q", library, 32), struct.unpack_from("H", library, 56)
    segments = [struct.unpack_from("IIQ", library, table + 56 * i) for i in range(count)]
    (at,) = [offset for kind, _, offset in segments if kind == 2]
    return library[:at] + struct.pack("Q", 21) + library[at + 8 :]


def noise(size):
    """Bytes that do not compress."""
    return random.Random(size).randbytes(size)


def holding(strings):
    """C for constants that survive stripping."""
    return "".join(f'const char *text{i} = "{text}";\n' for i, text in enumerate(strings))


def kernels(sizes):
    """A fatbin with this many bytes for each target."""
    return fatbin({target: bytes(size) for target, size in sizes.items()})


def offload_bundle(targets):
    ids = ["host-x86_64-unknown-linux"] + [f"hipv4-amdgcn-amd-amdhsa--{name}" for name in targets]
    bundle = b"__CLANG_OFFLOAD_BUNDLE__" + struct.pack("<Q", len(ids))
    for index, name in enumerate(ids):
        bundle += struct.pack("<QQQ", 1024 + 8 * index, 8, len(name)) + name.encode()
    return bundle.ljust(1024 + 8 * len(ids), b"\0")


def gpu_library(name, contents, section=".nv_fatbin"):
    return HOST.library(name, in_section(section, contents))


HOT = [f"function{number}" for number in range(5, 200, 20)]


def ordered_library(*, script, function_sections=True, flags=()):
    """200 functions, linked as PyTorch does: by the default script with the hot ones put first."""
    source = "".join(f"int function{i}(int x) {{ return x * {i} + 1; }}\n" for i in range(200))
    sections = " ".join(f".text.{name}" for name in HOT)
    text = f"SECTIONS {{ .text : {{ *({sections}) *(.text .text.*) }} }} INSERT AFTER .init;"
    path = cached("hot.ld", [text], lambda path: path.write_text(text))
    flags = [*flags, *(["-ffunction-sections"] if function_sections else [])]
    return HOST.library("libhot.so", source, flags=[*flags, *(["-T", path] if script else [])])


def hot_list(folder, names=HOT):
    (folder / "hot.txt").write_text("".join(f"{name}\n" for name in names))
    return "--hot-symbols", folder / "hot.txt"
