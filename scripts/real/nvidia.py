"""The current aarch64 CUDA wheel of torch, and the wheels of NVIDIA's that it loads."""

from pathlib import Path

from downloads import fetch

TORCH = ("torch", "2.16.0", "manylinux_2_28_aarch64")
LIBRARIES = [
    ("nvidia-cublas", "13.4.3.11", "manylinux_2_27_aarch64"),
    ("nvidia-cuda-cupti", "13.2.86", "manylinux_2_25_aarch64"),
    ("nvidia-cuda-nvrtc", "13.2.86", "manylinux2014_aarch64"),
    ("nvidia-cuda-runtime", "13.2.86", "manylinux2014_aarch64"),
    ("nvidia-cudnn-cu13", "9.28.1.4", "manylinux_2_27_aarch64"),
    ("nvidia-cufft", "12.2.0.57", "manylinux2014_aarch64"),
    ("nvidia-cufile", "1.17.1.22", "manylinux_2_27_aarch64"),
    ("nvidia-cusolver", "12.2.0.11", "manylinux_2_27_aarch64"),
    ("nvidia-cusparse", "12.7.10.12", "manylinux2014_aarch64"),
    ("nvidia-cusparselt-cu13", "0.8.1.post1", "manylinux2014_aarch64"),
    ("nvidia-nccl-cu13", "2.32.3", "manylinux_2_27_aarch64"),
    ("nvidia-nvjitlink", "13.2.86", "manylinux2014_aarch64"),
    ("nvidia-nvshmem-cu13", "3.8.0", "manylinux2014_aarch64"),
]


def fetch_libraries() -> list[Path]:
    return [fetch(*release) for release in LIBRARIES]
