"""The wheels that published.py checks, each with the rules that it really breaks."""

from typing import NamedTuple


class Published(NamedTuple):
    project: str
    version: str
    platform: str
    errors: tuple[str, ...] = ()
    python: str = "3.11"


WHEELS = [
    Published("av", "18.1.1", "manylinux_2_28_x86_64"),
    Published("bitsandbytes", "0.50.2", "manylinux_2_24_x86_64", ("tag-floor",)),
    Published("cryptography", "51.0.1", "manylinux_2_28_aarch64"),
    Published("cryptography", "51.0.1", "manylinux_2_28_x86_64"),
    Published("cryptography", "51.0.1", "musllinux_1_2_x86_64"),
    Published("ctranslate2", "4.9.4", "manylinux_2_28_x86_64"),
    Published("cupy-cuda12x", "14.3.0", "manylinux_2_28_x86_64"),
    Published("faiss-cpu", "1.16.1", "manylinux_2_28_x86_64"),
    Published("grpcio", "1.86.1", "manylinux_2_17_x86_64"),
    Published("h5py", "3.16.0", "manylinux_2_28_x86_64"),
    Published("jax-cuda12-pjrt", "0.12.1", "manylinux_2_27_x86_64"),
    Published("jax-cuda12-plugin", "0.10.2", "manylinux_2_27_x86_64"),
    Published("jaxlib", "0.10.2", "manylinux_2_27_x86_64"),
    Published("lightgbm", "4.7.0", "manylinux_2_28_x86_64"),
    Published("llvmlite", "0.50.0", "manylinux_2_28_x86_64"),
    Published("lxml", "6.2.1", "manylinux_2_28_x86_64"),
    Published("lxml", "6.2.1", "musllinux_1_2_x86_64"),
    Published("matplotlib", "3.11.2", "manylinux_2_17_x86_64"),
    Published("numba", "0.68.1", "manylinux_2_28_x86_64", ("lib-missing",)),
    Published("numpy", "2.4.6", "macosx_14_0_arm64"),
    Published("numpy", "2.4.6", "manylinux_2_28_aarch64"),
    Published("numpy", "2.4.6", "manylinux_2_28_x86_64"),
    Published("numpy", "2.4.6", "musllinux_1_2_aarch64"),
    Published("numpy", "2.4.6", "musllinux_1_2_x86_64"),
    Published("numpy", "2.4.6", "win_amd64"),
    Published("nvidia-cublas", "13.11.0.59", "manylinux_2_5_x86_64"),
    Published("nvidia-cuda-nvrtc", "13.5.79", "manylinux_2_12_x86_64"),
    Published("nvidia-cuda-runtime", "13.5.76", "manylinux_2_17_x86_64"),
    Published("nvidia-cudnn-cu11", "8.5.0.96", "manylinux1_x86_64", ("tag-floor",)),
    Published("nvidia-cudnn-cu13", "9.29.0.40", "manylinux_2_27_x86_64"),
    Published("onnxruntime", "1.32.0", "manylinux_2_28_aarch64"),
    Published("onnxruntime", "1.32.0", "manylinux_2_28_x86_64"),
    Published("onnxruntime-gpu", "1.32.0", "manylinux_2_28_x86_64"),
    Published("opencv-python", "5.1.0.95", "manylinux_2_28_x86_64"),
    Published("opencv-python-headless", "5.1.0.95", "manylinux_2_28_x86_64"),
    Published("pandas", "3.1.2", "manylinux_2_28_aarch64"),
    Published("pandas", "3.1.2", "manylinux_2_28_x86_64"),
    Published("pandas", "3.1.2", "musllinux_1_2_aarch64"),
    Published("pillow", "13.0.0", "manylinux_2_28_aarch64"),
    Published("pillow", "13.0.0", "manylinux_2_28_x86_64"),
    Published("pillow", "13.0.0", "musllinux_1_2_x86_64"),
    Published("psycopg2-binary", "2.9.13", "manylinux_2_17_x86_64"),
    Published("pyarrow", "27.0.0", "manylinux_2_28_aarch64"),
    Published("pyarrow", "27.0.0", "manylinux_2_28_x86_64"),
    Published("pyzmq", "27.3.0", "manylinux_2_28_x86_64"),
    Published("requests", "2.34.2", "any"),
    Published("ruff", "0.17.8", "manylinux_2_17_aarch64"),
    Published("ruff", "0.17.8", "manylinux_2_17_x86_64"),
    Published("ruff", "0.17.8", "musllinux_1_2_x86_64"),
    Published("scikit-learn", "1.9.1", "manylinux_2_28_x86_64"),
    Published("scipy", "1.17.1", "manylinux_2_28_aarch64"),
    Published("scipy", "1.17.1", "manylinux_2_28_x86_64"),
    Published("scipy", "1.17.1", "musllinux_1_2_x86_64"),
    Published("shapely", "2.2.0", "manylinux_2_28_x86_64"),
    Published(
        "torch",
        "1.11.0",
        "manylinux1_x86_64",
        ("record-stale", "tag-mismatch", "tag-floor", "exec-stack", "cuda-static"),
        python="3.9",
    ),
    Published("torch", "2.14.1", "manylinux_2_28_aarch64"),
    Published("torch", "2.16.0", "manylinux_2_28_x86_64"),
    Published("torch", "2.3.1", "manylinux2014_aarch64"),
    Published(
        "torchaudio", "2.3.1", "manylinux1_x86_64", ("tag-mismatch", "tag-floor", "lib-missing")
    ),
    Published("torchvision", "0.18.1", "manylinux1_x86_64", ("tag-mismatch", "tag-floor")),
    Published("torchvision", "0.18.1", "manylinux2014_aarch64", ("tag-mismatch", "tag-floor")),
    Published("xgboost-cpu", "3.2.0", "manylinux_2_28_x86_64"),
]
