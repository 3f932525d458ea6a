"""examples/pytorch-aarch64-cuda.toml, against the root of a miniature build container."""

import pytest

from support.compilers import AARCH64
from support.container import CUDNN_PARTS, Container
from support.judges import dynamic, install, load
from support.programs import ROOT
from support.wheels import Wheel

pytestmark = pytest.mark.full

RECIPE = ROOT / "examples/pytorch-aarch64-cuda.toml"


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
    report = repair(container.build(gpu="sm_80"), status=1)
    assert (report.rules(), report.output) == ({"cuda-arch"}, None)


def test_a_library_from_conda_is_refused(repair, container):
    report = repair(container.build(rpath="$ORIGIN/lib:/opt/conda/lib"), status=1)
    assert "/opt/conda/lib/libgomp.so.1" in report["error"]
    assert report.output is None
