"""A finding about size gives exact numbers, and what to cut."""

import re

from rules.specimens import MODULE, gpu_library, kernels, linked, noise, wheel_of
from support.compilers import HOST
from support.judges import readelf
from support.wheels import Wheel


def byte_counts(text):
    return [int(number.replace(",", "")) for number in re.findall(r"([\d,]+) bytes?", text)]


def line_with(finding, words):
    (line,) = [line for line in finding["details"] if words in line]
    return line


def test_a_wheel_over_its_budget(wheelseal, tmp_path):
    module = linked(flags=["-g"])
    members = {
        "demo/zeros": bytes(1 << 20),
        "demo/weights": noise(50_000),
        "demo/weights.copy": noise(50_000),
        "demo/libkernels.so": gpu_library("libkernels.so", kernels({"sm_80": 64, "sm_90": 128})),
        MODULE: module,
    }
    path = wheel_of(tmp_path, members)
    limits = "--max-size", "100KB", "--max-unpacked-size", "1MiB"
    report = wheelseal.check(path, *limits, status=1)

    finding, size = report.finding("size-wheel"), path.stat().st_size
    assert byte_counts(finding["message"]) == [size, size - 100_000, 100_000]
    packed = Wheel(path).entries["demo/weights"].compress_size
    assert finding["details"][0].startswith(f"demo/weights takes {packed:,} bytes")
    assert byte_counts(line_with(finding, "duplicate")) == [packed]
    sections = re.findall(r"\.debug_\w+ +\w+ +\w+ +\w+ +(\w+)", readelf("--sections", module))
    assert byte_counts(line_with(finding, "debug")) == [sum(int(size, 16) for size in sections)]
    assert line_with(finding, "GPU").endswith("sm_80 64 B, sm_90 128 B")

    finding, size = report.finding("size-unpacked"), sum(map(len, Wheel(path).values()))
    assert byte_counts(finding["message"]) == [size, size - (1 << 20), 1 << 20]
    assert finding["details"][0] == "demo/zeros takes 1,048,576 bytes (1.0 MiB)"


def test_a_library_over_its_budget(wheelseal, tmp_path):
    library = gpu_library("libkernels.so", kernels({"sm_90": 4016}))
    path = wheel_of(tmp_path, {"demo/libkernels.so": library, "demo/data": bytes(1 << 20)})
    finding = wheelseal.check(path, "--max-lib-size", "8K", status=1).finding("size-library")
    assert finding["member"] == "demo/libkernels.so"
    assert finding["details"][0] == ".nv_fatbin takes 4,096 bytes (4.0 KiB)"


def test_growth_pairs_members_across_versions_and_hashes(wheelseal, tmp_path):
    def release(version, digest, model_size):
        members = {
            f"demo.libs/libblas-{digest}.so": noise(30_000),
            f"demo-{version}.data/data/table": noise(20_000),
            f"demo-{version}.dist-info/LICENSE": noise(10_000),
            "demo/model": noise(model_size),
        }
        return wheel_of(tmp_path, members, version=version, stored=list(members))

    old, new = release("1.0", "0123abcd", 1_000), release("1.1", "4567cdef", 6_000)
    report = wheelseal.check(new, "--baseline", old, "--max-growth", "2.5", status=1)
    finding = report.finding("size-growth")
    assert byte_counts(finding["message"])[2] == old.stat().st_size * 1025 // 1000
    grown = [line for line in finding["details"][1:] if byte_counts(line)[0] > 100]
    assert grown == ["demo/model adds 5,000 bytes (4.9 KiB)"]


def test_a_dry_run_has_the_findings_of_the_real_one(wheelseal, tmp_path):
    path = wheel_of(tmp_path, {MODULE: linked()}, platform=HOST.platform)
    limits = "--max-size", "1", "--max-unpacked-size", "1", "--max-lib-size", "1"
    report = wheelseal.repair(path, "--dry-run", "--pypi", *limits, status=1)
    assert report.rules("error") == {"size-wheel", "size-unpacked", "size-library"}
    assert report["findings"] == wheelseal.repair(path, "--pypi", *limits, status=1)["findings"]


def test_a_baseline_in_a_folder_whose_name_looks_like_a_pattern(wheelseal, tmp_path):
    folder = tmp_path / "job[1]"
    folder.mkdir()
    wheel_of(folder)
    path = wheel_of(tmp_path, {"demo/data": noise(5000)})
    report = wheelseal.check(path, "--baseline", folder / "*.whl", "--max-growth=5", status=1)
    assert report.rules() == {"size-growth"}
