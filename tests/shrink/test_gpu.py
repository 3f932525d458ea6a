"""--prune-gpu and --compress-gpu. tests/unit/test_repack.c has the containers themselves."""

import pytest

from rules.specimens import MODULE, VALUE, gpu_library, noise, wheel_of
from support import judges
from support.compilers import HOST
from support.gpu import fatbin, in_section
from support.wheels import Wheel

LIBRARY = "demo/libkernels.so"
CODE = {"sm_80": noise(800), "sm_86": noise(808), "sm_90": noise(816), "compute_90": noise(824)}
TEXT = {"sm_90": b"an instruction, " * 200}


def wheel_with(folder, *containers):
    return wheel_of(folder, {LIBRARY: gpu_library("libkernels.so", b"".join(containers))})


def targets(wheelseal, path):
    return {each["name"]: each["count"] for each in wheelseal.show(path)["facts"]["gpu_targets"]}


def test_only_the_containers_change_and_the_module_still_imports(wheelseal, tmp_path):
    before = fatbin(CODE)
    module = HOST.extension("_core", VALUE + in_section(".nv_fatbin", before))
    path = wheel_of(tmp_path, {MODULE: module})
    report = wheelseal.shrink(path, "--prune-gpu", "--cuda-arch", "8.9, 12.0")

    after = fatbin({name: CODE[name] for name in ("sm_86", "compute_90")})
    expected = module.read_bytes().replace(before, after.ljust(len(before), b"\0"))
    assert Wheel(report.output)[MODULE] == expected
    assert report["input_size"] == path.stat().st_size
    assert report["output_size"] == report.output.stat().st_size < path.stat().st_size - 1500
    assert judges.import_value(judges.install(report.output, tmp_path / "env"), "demo._core") == 1


def test_a_pruned_wheel_passes_check_and_is_not_pruned_again(wheelseal, tmp_path):
    options = "--prune-gpu", "--cuda-arch=9.0"
    first = wheelseal.shrink(wheel_with(tmp_path, fatbin(CODE)), *options)
    assert wheelseal.check(first.output, "--cuda-arch=9.0", "--strict").rules() == set()
    second = wheelseal.shrink(first.output, *options, "-w", "again")
    assert second["sha256"] == first["sha256"]
    assert second.rules("note") == {"option-unused"}


@pytest.mark.parametrize(
    ("gpus", "words"),
    [
        ("7.5 9.0", "nothing that runs on 7.5"),
        ("8.0+PTX", "no PTX for 8.0"),
        ("9.0+PTX", "10.0 would lose its code"),
    ],
)
def test_no_wanted_gpu_is_left_without_code(wheelseal, tmp_path, gpus, words):
    path = wheel_with(tmp_path, fatbin(CODE), fatbin({"sm_90": bytes(8), "sm_100": bytes(8)}))
    report = wheelseal.shrink(path, "--prune-gpu", "--cuda-arch", gpus, status=1)
    assert words in report.finding("gpu-code-lost")["message"]
    assert not (tmp_path / "wheelhouse").exists()


@pytest.mark.parametrize(("more", "words"), [([], "--cuda-arch"), (["--cuda-arch=gfx90a"], "AMD")])
def test_pruning_needs_nvidia_gpus(wheelseal, tmp_path, more, words):
    path = wheel_with(tmp_path, fatbin(CODE))
    assert words in wheelseal.shrink(path, "--prune-gpu", *more, status=2)["error"]


@pytest.mark.parametrize("more", [["9.0"], ["--cuda-arch", "9.0"]])
def test_no_gpu_is_lost_on_the_command_line(wheelseal, tmp_path, more):
    path = wheel_with(tmp_path, fatbin(CODE))
    before = path.read_bytes()
    wheelseal("shrink", path, "--in-place", "--prune-gpu", "--cuda-arch", "8.0", *more, status=2)
    assert path.read_bytes() == before


def test_code_for_other_gpus_alone_is_reported(wheelseal, tmp_path):
    other = fatbin({"sm_80": bytes(16), "sm_86": bytes(8)})
    members = {
        LIBRARY: gpu_library("libkernels.so", fatbin(CODE) + other),
        "demo/libother.so": gpu_library("libother.so", other),
    }
    report = wheelseal.shrink(wheel_of(tmp_path, members), "--prune-gpu", "--cuda-arch=9.0")
    found = {each["member"]: each["severity"] for each in report.findings("gpu-code-missing")}
    assert found == {LIBRARY: "note", "demo/libother.so": "warning"}
    assert targets(wheelseal, report.output) == {"sm_86": 2, "sm_90": 1}


def test_gpus_without_pruning_have_no_effect(wheelseal, tmp_path):
    report = wheelseal.shrink(wheel_with(tmp_path, fatbin(CODE)), "--strip", "--cuda-arch=9.0")
    assert report.rules("warning") == {"option-unused"}


def test_a_vendors_library_is_left_alone(wheelseal, tmp_path):
    vendors = gpu_library("libcublas.so.12", fatbin(CODE | TEXT))
    own = gpu_library("libkernels.so", fatbin(CODE | TEXT, cuda=13))
    path = wheel_of(tmp_path, {"demo/libcublas-0123abcd.so.12": vendors, LIBRARY: own})
    report = wheelseal.shrink(path, "--prune-gpu", "--cuda-arch=9.0", "--compress-gpu")
    assert Wheel(report.output)["demo/libcublas-0123abcd.so.12"] == vendors.read_bytes()
    assert {"prune", "compress", "keep"} == {action["kind"] for action in report["actions"]}


@pytest.mark.parametrize(("offset", "words"), [(4, "unknown version"), (80, "damaged")])
def test_a_faulty_container_stays_and_is_reported(wheelseal, tmp_path, offset, words):
    faulty = bytearray(fatbin(TEXT | {"sm_80": bytes(64)}, lz4=True, cuda=13))
    faulty[offset] = 2
    path = wheel_with(tmp_path, faulty, fatbin(CODE))
    report = wheelseal.shrink(path, "--prune-gpu", "--cuda-arch=9.0", "--compress-gpu")
    assert words in report.finding("gpu-code-skipped")["message"]
    assert faulty in Wheel(report.output)[LIBRARY]
    assert targets(wheelseal, report.output) == {"sm_80": 1, "sm_90": 2}


def test_zstd_needs_cuda_13_or_a_waiver(wheelseal, tmp_path):
    path = wheel_with(tmp_path, fatbin(TEXT, lz4=True))
    assert wheelseal.shrink(path, "--compress-gpu", status=1).rules() == {"gpu-driver"}
    report = wheelseal.shrink(path, "--compress-gpu", "--ignore=gpu-driver")
    assert report["waived"] == 1
    assert b"\x28\xb5\x2f\xfd" in Wheel(report.output)[LIBRARY]
    assert TEXT["sm_90"] not in Wheel(report.output)[LIBRARY]


def test_the_runtime_tells_cuda_13_too(wheelseal, tmp_path):
    source = in_section(".nv_fatbin", fatbin(TEXT))
    library = HOST.library("libkernels.so", source, needs=[HOST.library("libcudart.so.13")])
    path = wheel_of(tmp_path, {LIBRARY: library})
    assert wheelseal.shrink(path, "--compress-gpu")["actions"][0]["kind"] == "compress"


@pytest.mark.threads
def test_threads_and_earlier_wheels_make_no_difference(wheelseal, tmp_path):
    containers = [fatbin({"sm_90": bytes([i]) * 256}, cuda=13) for i in range(16)]
    path = wheel_with(tmp_path, *containers)
    other = wheel_of(tmp_path, {LIBRARY: gpu_library("libkernels.so", containers[3])}, name="other")
    alone = wheelseal.shrink(path, "--compress-gpu", "-j1")
    together = wheelseal.reports("shrink", other, path, "--compress-gpu", "-j4")
    assert together[1]["sha256"] == alone["sha256"]
