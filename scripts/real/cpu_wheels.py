"""The wheels that cpu_features.py imports under qemu."""

from typing import NamedTuple


class Subject(NamedTuple):
    requirement: str
    start: str  # the modules to import, or "bin/NAME ARGUMENTS" for a program
    python: str = "3.11"
    beside: tuple[
        str, ...
    ] = ()  # instead of its requirements, whose markers pip judges by the host


BOTH = [
    Subject("aiohttp==3.14.5", "aiohttp"),
    Subject("av==18.1.1", "av"),
    Subject("bcrypt==5.1.0", "bcrypt"),
    Subject("cffi==2.1.1", "_cffi_backend"),
    Subject("cryptography==51.0.1", "cryptography.x509"),
    Subject("ctranslate2==4.9.4", "ctranslate2"),
    Subject("duckdb==2.0.1", "duckdb"),
    Subject("faiss-cpu==1.16.1", "faiss"),
    Subject("grpcio==1.86.1", "grpc"),
    Subject("h5py==3.16.0", "h5py"),
    Subject("lxml==6.2.1", "lxml.etree"),
    Subject("ninja==1.13.2", "bin/ninja --version"),
    Subject("numpy==1.26.4", "numpy"),
    Subject("numpy==2.4.6", "numpy, numpy.random"),
    Subject("opencv-python-headless==5.1.0.95", "cv2"),
    Subject("orjson==3.13.0", "orjson"),
    Subject("pillow==13.0.0", "PIL.Image, PIL._imagingft, PIL._webp, PIL._avif"),
    Subject("polars-runtime-32==2.2.0", "_polars_runtime_32._polars_runtime"),
    Subject("pyarrow==27.0.0", "pyarrow, pyarrow.parquet, pyarrow.compute"),
    Subject("pydantic-core==2.50.5", "pydantic_core"),
    Subject("pynacl==1.6.2", "nacl.secret"),
    Subject("pyzmq==27.3.0", "zmq"),
    Subject("ruff==0.17.8", "bin/ruff --version"),
    Subject("scipy==1.17.1", "scipy.linalg, scipy.special, scipy.fft, scipy.sparse"),
    Subject("scipy-openblas32==0.3.30.0.8", "scipy_openblas32"),
    Subject("sentencepiece==0.2.3", "sentencepiece"),
    Subject("shfmt-py==4.0.0", "bin/shfmt --version"),
    Subject("uv==0.13.15", "bin/uv --version"),
    Subject("wandb==0.19.11", "wandb/bin/wandb-core --help"),
    Subject("zstandard==0.26.0", "zstandard"),
]

SUBJECTS = {
    "aarch64": [
        Subject("torch==2.3.1", "torch", beside=("typing_extensions",)),
        Subject("torch==2.4.0", "torch", beside=("typing_extensions",)),
        Subject("torch==2.4.1", "torch", beside=("typing_extensions",)),
        Subject("torch==2.6.0", "torch", beside=("typing_extensions",)),
        Subject("torch==2.8.0", "torch", beside=("typing_extensions",)),
        Subject("torch==2.10.0", "torch", beside=("typing_extensions",)),
        Subject("onnxruntime==1.20.1", "onnxruntime"),
        Subject("onnxruntime==1.21.0", "onnxruntime"),
        Subject("onnxruntime==1.21.1", "onnxruntime"),
        Subject("onnxruntime==1.22.0", "onnxruntime"),
        Subject("pyarrow==20.0.0", "pyarrow"),
        Subject("pyarrow==21.0.0", "pyarrow"),
        Subject("pyarrow==22.0.0", "pyarrow"),
        *BOTH,
        Subject("argon2-cffi-bindings==26.2.0", "_argon2_cffi_bindings"),
        Subject("greenlet==3.5.6", "greenlet"),
        Subject("llvmlite==0.50.0", "llvmlite.binding"),
        Subject("numexpr==2.14.2", "numexpr"),
        Subject("pandas==3.1.2", "pandas"),
        Subject("psutil==7.2.2", "psutil"),
        Subject("psycopg2-binary==2.9.13", "psycopg2"),
        Subject("pyyaml==6.0.5", "yaml._yaml"),
        Subject("safetensors==0.8.0", "safetensors"),
        Subject("shapely==2.2.0", "shapely"),
        Subject("uvloop==0.24.0", "uvloop"),
    ],
    "x86_64": [
        Subject("ssm-simulators==0.13.0", "cssm", "3.12"),
        Subject("ssm-simulators==0.13.1", "cssm", "3.12"),
        Subject("anuga==3.3.8", "anuga", beside=("numpy", "scipy", "six", "dill")),
        Subject("jaxlib==0.10.2", "jaxlib._jax"),
        Subject("onnxruntime==1.32.0", "onnxruntime"),
        Subject("pyopal==0.6.0", "pyopal"),
        Subject("pyopal==0.6.1", "pyopal"),
        Subject("numcodecs==0.7.1", "numcodecs", "3.8"),
        Subject("numcodecs==0.7.2", "numcodecs", "3.8"),
        *BOTH,
    ],
}
