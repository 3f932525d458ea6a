"""examples/pytorch-aarch64-cuda.toml, against the root of a miniature build container."""

import struct

import pytest
from support.compilers import AARCH64, place
from support.judges import dynamic, install, load
from support.programs import ROOT
from support.wheels import Wheel, make_wheel

RECIPE = ROOT / "examples/pytorch-aarch64-cuda.toml"
CUDNN_PARTS = "adv cnn engines_precompiled engines_runtime_compiled graph heuristic ops"
library = AARCH64.library


def gpu_code(generation):
    """C for a fatbin that holds one empty cubin."""
    entry = struct.pack("<HHIQ12xI32x", 2, 0x101, 64, 0, generation)
    fatbin = struct.pack("<IHHQ", 0xBA55ED50, 1, 16, len(entry)) + entry
    numbers = ",".join(map(str, fatbin))
    return f'const unsigned char code[] __attribute__((section(".nv_fatbin"))) = {{{numbers}}};'


class Container:
    def __init__(self, folder):
        self.folder, self.root = folder, folder / "root"
        gomp, gfortran = library("libgomp.so.1"), library("libgfortran.so.5")
        self.blas = library("libopenblas.so.0")
        self.acl = library("libarm_compute.so"), library("libarm_compute_core.so")
        self.cuda = library("libcudnn.so.9"), library("libcublas.so.12")
        threaded = "int gomp(void); int openblas(void) { return 99 + gomp(); }"
        place(self.root / "usr/lib64", self.blas, gomp, gfortran)
        place(
            self.root / "opt/OpenBLAS/lib",
            library("libopenblas.so.0", threaded, needs=[gomp, gfortran]),
        )
        place(self.root / "opt/conda/lib", gomp)
        place(self.root / "acl/build", *self.acl)
        parts = [library(f"libcudnn_{part}.so.9") for part in CUDNN_PARTS.split()]
        nvrtc = library("libnvrtc.so.12"), library("libnvrtc-builtins.so.12.4")
        place(self.root / "usr/local/cuda/lib64", *self.cuda, *parts, *nvrtc)

    def build(self, version="2.4.0+cu124", generation=90, rpath="$ORIGIN/lib"):
        source = "int openblas(void), arm_compute(void);"
        source += "int torch_cpu(void) { return openblas() + arm_compute(); }"
        parts = [library("libtorch_cpu.so", source, needs=[self.blas, *self.acl])]
        if "+cu" in version:
            source = (
                "int cudnn(void), cublas(void); int torch_cuda(void) { return cudnn() + cublas(); }"
            )
            parts += [library("libtorch_cuda.so", source + gpu_code(generation), needs=self.cuda)]
        members = {f"torch/lib/{part.name}": part for part in parts}
        members["torch/_C.abi3.so"] = AARCH64.extension("_C", needs=parts, rpath=rpath)
        return make_wheel(
            self.folder / "dist", members, name="torch", version=version, platform="linux_aarch64"
        )


@pytest.fixture
def container(tmp_path):
    return Container(tmp_path)


@pytest.fixture
def repair(wheelseal, container):
    def with_recipe(wheel, **options):
        env = {"CUDA_HOME": "", "ACL_ROOT_DIR": ""}
        return wheelseal.repair(
            wheel, "--config", RECIPE, "--sysroot", container.root, env=env, **options
        )

    return with_recipe


def bundled(report):
    return {
        name.removeprefix("torch/lib/lib").split(".")[0]
        for name in Wheel(report.output).matching("torch/lib/*")
    }


def test_the_cuda_wheel_loads_without_its_container(repair, container, tmp_path):
    report = repair(container.build())
    assert report["findings"] == []
    assert bundled(report) == {
        *("torch_cpu", "openblas", "gomp", "gfortran", "arm_compute"),
        *("torch_cuda", "cublas", "nvrtc", "nvrtc-builtins", "cudnn"),
        *(f"cudnn_{part}" for part in CUDNN_PARTS.split()),
    }
    package = install(report.output, tmp_path / "user") / "torch"
    assert "libarm_compute_core.so" not in dynamic(package / "lib/libtorch_cpu.so", "NEEDED")
    # The module, the OpenBLAS of /opt, the Arm Compute Library, cuDNN and cuBLAS.
    assert load(package / "_C.abi3.so", target=AARCH64) == 1 + 100 + 1 + 1 + 1


def test_the_cpu_wheel_gets_nothing_of_cuda(repair, container):
    report = repair(container.build(version="2.4.0+cpu"))
    assert bundled(report) == {"torch_cpu", "openblas", "gomp", "gfortran", "arm_compute"}


def test_code_for_another_gpu_is_refused(repair, container):
    report = repair(container.build(generation=80), status=1)
    assert (report.rules(), report.output) == ({"cuda-arch"}, None)


def test_a_library_from_conda_is_refused(repair, container):
    report = repair(container.build(rpath="$ORIGIN/lib:/opt/conda/lib"), status=1)
    assert "/opt/conda/lib/libgomp.so.1" in report["error"]
    assert report.output is None
