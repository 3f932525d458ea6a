import pytest

from support.compilers import HOST
from support.gpu import fatbin, in_section
from support.wheels import make_wheel


@pytest.fixture(scope="session")
def rich_wheel(tmp_path_factory):
    """Like torch in small: a need of every kind, GPU code, OpenBLAS and OpenMP."""
    blas = HOST.library("libopenblas.so.0", "void openblas_get_config(void) {}")
    gomp = HOST.library(
        "libgomp.so.1", "void GOMP_parallel_start(void) {} void omp_get_max_threads(void) {}"
    )
    outside = [HOST.library(name) for name in ("libcudnn.so.9", "libcuda.so.1", "libabsent.so.3")]
    code = fatbin({"sm_80": bytes(20000), "sm_90": bytes(40000), "compute_90": bytes(104)})
    source = "int getentropy(void *, unsigned long); int engine(void) { return getentropy(0, 0); }"
    engine = HOST.library(
        "libengine.so",
        source + in_section(".nv_fatbin", code),
        needs=[blas, gomp, *outside],
        runpath="$ORIGIN:$ORIGIN/../../nvidia/cudnn/lib",
    )
    members = {
        "demo/_core.abi3.so": HOST.extension("_core", needs=[engine], runpath="$ORIGIN/lib"),
        "demo/data/table.bin": bytes(30000),
        "demo/__init__.py": "",
    } | {f"demo/lib/{library.name}": library for library in (engine, blas, gomp)}
    folder = tmp_path_factory.mktemp("rich")
    platform = f"manylinux_2_34_{HOST.arch}"
    return make_wheel(folder, members, platform=platform, requires=["nvidia-cudnn-cu12"])


@pytest.fixture(scope="session")
def vast_wheel(tmp_path_factory):
    """Its library maps half a gibibyte, and has code in a section with an odd name."""
    source = 'char vast[1 << 29]; __attribute__((section(".bolt.org.text"))) void old(void) {}'
    members = {"demo/libvast.so": HOST.library("libvast.so", source)}
    platform = f"manylinux_2_34_{HOST.arch}"
    return make_wheel(tmp_path_factory.mktemp("vast"), members, platform=platform)
