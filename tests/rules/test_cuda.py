"""How cuDNN and cuBLAS are linked, and which GPUs the code is for."""

import pytest

from rules.specimens import (
    CUBLAS_STRINGS,
    CUDNN_STRINGS,
    gpu_library,
    holding,
    kernels,
    offload_bundle,
    wheel_of,
)
from support.compilers import HOST

STUBS = """#include <dlfcn.h>
int cublasCreate_v2(void) { return !dlsym(dlopen("libcublas.so.12", 1), "cublasCreate_v2"); }
"""
SETTER = '#include <stdlib.h>\nint log_all(void) { return setenv("CUBLAS_LOGINFO_DBG", "1", 1); }'


def check(wheelseal, libraries, *options, status=None):
    members = {f"demo/{library.name}": library for library in libraries}
    path = wheel_of(wheelseal.folder, members, platform=HOST.platform)
    return wheelseal.check(path, "--exclude", "libcublas*", *options, status=status)


def outcome(report, rule):
    return [finding["severity"] for finding in report.findings(rule)]


@pytest.mark.parametrize(
    ("name", "source", "is_linked", "static", "required"),
    [
        pytest.param("libops.so", "", True, [], [], id="dynamic"),
        pytest.param("libops.so", "", False, [], ["error"], id="unused"),
        pytest.param("libops.so", holding(CUBLAS_STRINGS), False, ["error"], ["error"] * 2),
        pytest.param("libops.so", holding(CUBLAS_STRINGS), True, ["error"], ["error"], id="both"),
        pytest.param("libops.so", holding(CUBLAS_STRINGS[:1]), False, ["note"], ["error"]),
        pytest.param("libops.so", holding(["CUBLAS_STATUS_SUCCESS"]), True, [], [], id="status"),
        pytest.param("libops.so", STUBS, False, [], ["note"], id="lazy stubs"),
        pytest.param("libops.so", SETTER, True, [], [], id="sets a variable"),
        pytest.param("libcublasLt-0123abcd.so.12", holding(CUBLAS_STRINGS), False, [], ["error"]),
        pytest.param("libcusolver.so.11", "", True, [], ["error"], id="only NVIDIA links it"),
    ],
)
def test_linkage(wheelseal, name, source, is_linked, static, required):
    needs = [HOST.library("libcublas.so.12")] if is_linked else []
    library = HOST.library(name, source, needs=needs, flags=["-s"])
    report = check(wheelseal, [library], "--require-dynamic", "libcublas")
    assert (outcome(report, "cuda-static"), outcome(report, "link-required")) == (static, required)


def test_a_pointer_for_dlsym_is_no_function(wheelseal):
    library = HOST.library("libops.so", holding(["CUDNN_LOGINFO_DBG"]) + "void *cudnnCreate;")
    assert "error" not in outcome(check(wheelseal, [library]), "cuda-static")


def test_the_evidence_is_given(wheelseal):
    library = HOST.library("libops.so", holding(CUDNN_STRINGS) + "void cudnnCreate(void) {}")
    finding = check(wheelseal, [library], status=1).finding("cuda-static")
    assert finding["message"] == "cuDNN is linked statically"
    holds = [f'holds "{text}"' for text in CUDNN_STRINGS]
    assert finding["details"] == [*holds, "defines cuDNN's functions"]


def test_a_name_for_dlsym_does_not_excuse_a_copy(wheelseal):
    libraries = HOST.library("libops.so", holding(CUBLAS_STRINGS)), HOST.library("libpy.so", STUBS)
    report = check(wheelseal, libraries, "--require-dynamic", "libcublas")
    assert outcome(report, "link-required") == ["error", "error"]


def test_a_copy_of_one_library_says_nothing_of_the_other(wheelseal):
    needs = [HOST.library("libcublas.so.12")]
    library = HOST.library("libops.so", holding(CUDNN_STRINGS), needs=needs)
    assert check(wheelseal, [library], "--require-dynamic", "libcublas").rules() == {"cuda-static"}


@pytest.mark.parametrize(
    ("targets", "wanted", "lacking", "surplus"),
    [
        (["sm_90a"], "9.0", [], []),
        (["sm_90", "compute_90"], "9.0", [], []),
        (["sm_90"], "9.0+PTX", ["compute_90"], []),
        (["compute_90"], "9.0", ["sm_90"], []),
        (["sm_90"], "sm_90a", ["sm_90a"], ["sm_90"]),
        (["sm_90"], "8.0;9.0", ["sm_80"], []),
        (["sm_80", "sm_90", "compute_120"], "9.0", [], ["sm_80", "compute_120"]),
        ([], "9.0", ["sm_90"], []),
        (["sm_90a", "compute_90a"], "9.0a+PTX", [], []),
        (["sm_90a", "compute_90a"], "9.0+PTX", ["compute_90"], []),
        (["sm_80", "sm_90a", "compute_90"], "80-real;90a-real;90-virtual", [], []),
        (["sm_80", "compute_80", "sm_120"], "80;120", ["compute_120"], []),
    ],
)
def test_cuda_targets(wheelseal, targets, wanted, lacking, surplus):
    library = gpu_library("libkernels.so", kernels(dict.fromkeys(targets, 24)))
    findings = check(wheelseal, [library], "--cuda-arch", wanted).findings("cuda-arch", "error")
    assert [f["message"].split()[-1] for f in findings if "member" not in f] == lacking
    details = [line for finding in findings if "member" in finding for line in finding["details"]]
    assert details == [f"{target} takes 24 bytes" for target in surplus]


def test_the_wheels_files_count_together_and_nvidias_not_at_all(wheelseal):
    libraries = [
        gpu_library("libampere.so", kernels({"sm_80": 8})),
        gpu_library("libhopper.so", kernels({"sm_90": 8})),
        gpu_library("libcurand.so.10", kernels({"sm_70": 8, "sm_100": 8})),
    ]
    assert check(wheelseal, libraries, "--cuda-arch", "8.0 9.0").findings() == []
    assert check(wheelseal, libraries, "--cuda-arch", "7.0 8.0 9.0").rules() == {"cuda-arch"}


@pytest.mark.parametrize(
    ("contents", "expected"),
    [
        pytest.param(offload_bundle(["gfx90a:xnack-", "gfx90a:xnack+"]), [], id="both modes"),
        pytest.param(offload_bundle(["gfx90a", "gfx942"]), ["error"], id="one too many"),
        pytest.param(b"CCOB" + bytes(60), ["note"], id="compressed"),
    ],
)
def test_rocm_targets(wheelseal, contents, expected):
    library = gpu_library("libkernels.so", contents, section=".hip_fatbin")
    assert outcome(check(wheelseal, [library], "--cuda-arch", "gfx90a"), "cuda-arch") == expected


def test_a_rocm_target_may_name_a_feature(wheelseal):
    library = gpu_library("libkernels.so", offload_bundle(["gfx90a:xnack-"]), section=".hip_fatbin")
    assert check(wheelseal, [library], "--cuda-arch", "gfx90a:xnack-").findings() == []


@pytest.mark.parametrize(
    ("name", "is_amds"),
    [("librocblas.so.4", True), ("librocksdb.so.9", False), ("libhippo.so", False)],
)
def test_only_amds_libraries_are_taken_for_amds(wheelseal, name, is_amds):
    library = HOST.library(name, needs=[HOST.library("libz.so.1")])
    report = check(wheelseal, [library], "--require-dynamic", "libz")
    assert bool(report.findings("link-required")) == is_amds
