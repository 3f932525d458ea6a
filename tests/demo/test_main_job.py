"""The main job on the example aarch64 wheel, with its real OpenBLAS."""

import shutil
from pathlib import Path

import pytest

from support.command import Wheelseal
from support.compilers import AARCH64
from support.judges import dynamic, install, readelf
from support.programs import FIXTURES, run
from support.wheels import DATE, Wheel, tamper

pytestmark = pytest.mark.full

LIB = "tinytorch/lib"
OPENBLAS = "/opt/OpenBLAS/lib/libopenblas.so.0"
JOB = (
    *("--lib-dir", LIB, "--keep-name", "*"),
    *("--replace", f"libopenblas*={OPENBLAS}", "--drop", "libarm_compute_core"),
    *("--require-dynamic", "libcudnn", "--require-dynamic", "libcublas"),
    *("--max-lib-size", "2GiB", "--cuda-arch", "9.0"),
)
CUDNN_PARTS = "adv cnn engines_precompiled engines_runtime_compiled graph heuristic ops"


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    """What fixtures/demo/build makes: builder/, dist/ and user/. Tests must not change it."""
    folder = tmp_path_factory.mktemp("example")
    run(FIXTURES / "demo/build", folder)
    return folder


@pytest.fixture(scope="module")
def wheel(example):
    (path,) = example.glob("dist/*.whl")
    return path


@pytest.fixture(scope="module")
def job(example):
    return "--sysroot", example / "builder", *JOB


@pytest.fixture(scope="module")
def repaired(wheel, job, tmp_path_factory):
    report = Wheelseal(tmp_path_factory.mktemp("job")).repair(wheel, *job)
    assert not report.findings()
    return report.output


@pytest.fixture(scope="module")
def site(repaired, tmp_path_factory):
    return install(repaired, tmp_path_factory.mktemp("prefix"))


def arm_python(example, site, code, **options):
    (python,) = example.glob("user/usr/bin/python3.*")
    qemu = "qemu-aarch64", "-L", example / "user"
    return run(*qemu, python, "-SBc", code, env={"PYTHONPATH": site}, **options)


def test_the_input_does_not_import(example, wheel, tmp_path):
    process = arm_python(example, install(wheel, tmp_path), "import tinytorch", status=1)
    assert "libopenblas.so.0: cannot open shared object file" in process.stderr


def test_the_output_imports_and_computes(example, site):
    code = "from tinytorch import *; print(matmul([[1, 2], [3, 4]], [[0, 1], [1, 0]]), relu(-2))"
    assert arm_python(example, site, code).stdout == "[[2.0, 1.0], [4.0, 3.0]] 0.0\n"


def test_it_holds_these_libraries_and_no_other(site):
    assert {path.name for path in (site / LIB).iterdir()} == {
        *("libtiny_cpu.so", "libtiny_cuda.so", "libarm_compute.so"),
        *("libopenblas.so.0", "libgfortran.so.5", "libgomp.so.1"),
        *("libcublas.so.12", "libcudnn.so.9"),
        *(f"libcudnn_{part}.so.9" for part in CUDNN_PARTS.split()),
    }


def test_openblas_is_the_chosen_one(example, site):
    chosen = example / f"builder{OPENBLAS}"
    system = example / "builder/usr/lib/aarch64-linux-gnu/libopenblas.so.0"
    build_id = readelf("--notes", site / LIB / "libopenblas.so.0")
    assert readelf("--notes", chosen) == build_id != readelf("--notes", system)


def test_nothing_refers_to_the_dropped_library_or_the_build_machine(site):
    for path in site.rglob("*.so*"):
        assert "libarm_compute_core.so" not in dynamic(path, "NEEDED")
        for search_path in dynamic(path, "RPATH") + dynamic(path, "RUNPATH"):
            assert all(entry.startswith("$ORIGIN") for entry in search_path.split(":"))


def test_the_tag_is_the_newest_glibc_that_readelf_sees(repaired, site):
    needs = " ".join(readelf("--version-info", path) for path in site.rglob("*.so*")).split()
    newest = max(int(word.split(".")[1]) for word in needs if word.startswith("GLIBC_2."))
    assert Wheel(repaired).tags == [f"cp39-abi3-manylinux_2_{newest}_aarch64"]
    assert repaired.name == f"tinytorch-1.0-cp39-abi3-manylinux_2_{newest}_aarch64.whl"


def test_the_same_bytes_in_any_setting(wheelseal, wheel, job, repaired):
    elsewhere = {"TZ": "XYZ-13:45ABC", "LC_ALL": "C"}
    output = wheelseal.repair(wheel, *job, "-j", 1, env=elsewhere, umask=0o077).output
    assert output.read_bytes() == repaired.read_bytes()


@pytest.mark.threads
def test_source_date_epoch_dates_every_member(wheelseal, wheel, job):
    outputs = []
    for zone, locale, jobs, umask in ("UTC0", "C.UTF-8", 2, 0), ("PST8PDT", "POSIX", 7, 0o027):
        env = {"SOURCE_DATE_EPOCH": 1715949000, "TZ": zone, "LC_ALL": locale}
        outputs += [
            wheelseal.repair(wheel, *job, "-j", jobs, "-w", zone, env=env, umask=umask).output
        ]
    assert outputs[0].read_bytes() == outputs[1].read_bytes()
    assert {entry.date_time for entry in Wheel(outputs[0]).entries.values()} == {DATE}


def test_repairing_the_output_changes_nothing(wheelseal, job, repaired):
    assert wheelseal.repair(repaired, *job).output.read_bytes() == repaired.read_bytes()


def test_a_dry_run_names_each_source_and_writes_nothing(wheelseal, wheel, job, tmp_path):
    plan = wheelseal("repair", wheel, *job, "--dry-run").stdout
    for source in "/opt/OpenBLAS/lib/", "/opt/acl/lib/libarm_compute.so", "/usr/local/cuda/lib64/":
        assert source in plan
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("options", "named"),
    [
        (["--drop", "libarm_compute"], ["arm_compute_relu", "libtiny_cpu.so"]),
        (["--replace", "libcublas=/opt/acl/lib/libarm_compute_core.so"], ["cublasGetVersion_v2"]),
        (["--max-lib-size", "1MiB"], ["size-library", "libopenblas.so.0"]),
        (["--max-size", "1MB"], ["size-wheel"]),
        (["--max-unpacked-size", "10MB"], ["size-unpacked"]),
        (["--require-dynamic", "libnccl"], ["link-required", "libnccl"]),
        (["--cuda-arch", "8.0"], ["cuda-arch", "libtiny_cuda.so"]),
    ],
    ids=lambda words: words[0],
)
def test_refused(wheelseal, wheel, job, tmp_path, options, named):
    process = wheelseal("repair", wheel, *job, *options, status=1)
    for name in named:
        assert name in process.stdout + process.stderr
    assert not list(tmp_path.iterdir())


def test_a_static_cublas_is_refused(wheelseal, wheel, job, tmp_path):
    source = """
        const char *const internals[] = {"CUBLAS_LOGINFO_DBG", "INVALID cublasAtomicsMode_t TYPE"};
    """
    static = AARCH64.library("libkernels.so", source, flags=["-s", "-fvisibility=hidden"])
    edited = tamper(Path(shutil.copy(wheel, tmp_path)), {f"{LIB}/libkernels.so": static})
    report = wheelseal.repair(edited, *job, status=1)
    assert report.finding("cuda-static")["member"] == f"{LIB}/libkernels.so"
    assert report.rules("error") == {"cuda-static", "link-required"}
    assert report.output is None
