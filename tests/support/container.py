"""The root of a miniature build container for PyTorch on aarch64, and the wheels built in it.

container = Container(tmp_path)
wheelseal.repair(container.build(), "--sysroot", container.root)
"""

from support.compilers import AARCH64, place
from support.gpu import fatbin, in_section
from support.wheels import make_wheel

CUDNN_PARTS = "adv cnn engines_precompiled engines_runtime_compiled graph heuristic ops"
library = AARCH64.library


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

    def publish_cuda(self):
        """NVIDIA's wheels of the container's cuDNN and cuBLAS, in deps/."""
        for name in "cudnn", "cublas":
            files = sorted(self.root.glob(f"usr/local/cuda/lib64/lib{name}*"))
            members = {
                f"nvidia/{name}/lib/{file.name}": library(file.name, rpath="$ORIGIN")
                for file in files
            }
            tags = {"python": "py3", "abi": "none", "platform": "manylinux_2_17_aarch64"}
            make_wheel(self.folder / "deps", members, name=f"nvidia-{name}", version="13.4", **tags)

    def build(self, version="2.4.0+cu124", gpu="sm_90", rpath="$ORIGIN/lib"):
        source = "int openblas(void), arm_compute(void);"
        source += "int torch_cpu(void) { return openblas() + arm_compute(); }"
        parts = [library("libtorch_cpu.so", source, needs=[self.blas, *self.acl])]
        if "+cu" in version:
            source = "int cudnn(void), cublas(void);"
            source += "int torch_cuda(void) { return cudnn() + cublas(); }"
            source += in_section(".nv_fatbin", fatbin({gpu: b""}))
            parts += [library("libtorch_cuda.so", source, needs=self.cuda)]
        members = {f"torch/lib/{part.name}": part for part in parts}
        members["torch/_C.abi3.so"] = AARCH64.extension("_C", needs=parts, rpath=rpath)
        return make_wheel(
            self.folder / "dist", members, name="torch", version=version, platform="linux_aarch64"
        )
