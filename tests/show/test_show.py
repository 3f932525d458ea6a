"""The facts of `show`, held against zipfile and readelf, and their text."""

import re

import pytest

from support.compilers import HOST
from support.programs import run
from support.wheels import Wheel, make_wheel

ENGINE = "demo/lib/libengine.so"


@pytest.fixture
def facts(wheelseal, rich_wheel):
    return wheelseal.show(rich_wheel)["facts"]


def binary_of(facts, member):
    (binary,) = [binary for binary in facts["binaries"] if binary["member"] == member]
    return binary


def test_it_reports_errors_without_failing(wheelseal, rich_wheel):
    shown = wheelseal.show(rich_wheel, status=0)
    assert shown.rules("error") == {"lib-missing"}
    assert shown["findings"] == wheelseal.check(rich_wheel, status=1)["findings"]


def test_sizes_are_those_of_zipfile(facts, rich_wheel):
    entries = Wheel(rich_wheel).entries.values()
    shown = [(member["size"], member["packed_size"], member["name"]) for member in facts["members"]]
    assert set(shown) == {
        (entry.file_size, entry.compress_size, entry.filename) for entry in entries
    }
    assert shown == sorted(shown, key=lambda row: -row[0])
    assert facts["size"] == rich_wheel.stat().st_size
    assert facts["unpacked_size"] == sum(entry.file_size for entry in entries)


def test_sections_and_headroom_are_those_of_readelf(facts, rich_wheel, tmp_path):
    listing = run("readelf", "-WSl", Wheel(rich_wheel).unpack(tmp_path) / ENGINE).stdout
    rows = re.findall(r"\] (\.\S+) +(\S+) +\w+ \w+ (\w+) \w+ +([A-Z]*)", listing)
    engine = binary_of(facts, ENGINE)
    assert engine["sections"] == [
        {"name": name, "size": int(size, 16), "executable": "X" in flags}
        for name, kind, size, flags in rows
        if kind != "NOBITS"
    ]
    address, size = re.findall(r"LOAD +\w+ (\w+) \w+ \w+ (\w+)", listing)[-1]
    assert engine["mapped_span"] == int(address, 16) + int(size, 16)
    assert engine["headroom"] == 2**31 - engine["mapped_span"]


def test_the_symbol_that_holds_the_tag_is_named(facts):
    assert facts["platform_tags"] == [f"manylinux_2_34_{HOST.arch}"]
    assert facts["earned_tag"] == f"manylinux_2_26_{HOST.arch}"
    assert facts["floors"][0] == {
        "member": ENGINE,
        "tag": facts["earned_tag"],
        "reason": "needs getentropy@GLIBC_2.25 from libc.so.6",
    }


def test_each_need_says_where_it_resolves_and_why(facts):
    engine = binary_of(facts, ENGINE)
    assert (engine["loaded_by"], engine["how"]) == ("demo/_core.abi3.so", "RUNPATH $ORIGIN/lib")
    needs = {need["name"]: need for need in engine["needs"]}
    assert {name: need["source"] for name, need in needs.items()} == {
        "libopenblas.so.0": "wheel",
        "libgomp.so.1": "wheel",
        "libcudnn.so.9": "requirement",
        "libcuda.so.1": "driver",
        "libabsent.so.3": "missing",
        "libc.so.6": "system",
    }
    assert needs["libgomp.so.1"]["member"] == "demo/lib/libgomp.so.1"
    assert needs["libcudnn.so.9"]["how"] == "nvidia-cudnn-cu12"
    assert "$ORIGIN" in " ".join(needs["libabsent.so.3"]["tried"])


def test_companions_and_exclusions_are_heeded(wheelseal, tmp_path):
    blas, other = HOST.library("libmkl_rt.so.2"), HOST.library("libiomp5.so")
    module = HOST.extension("_core", needs=[blas, other], runpath="$ORIGIN/../mate")
    path = make_wheel(tmp_path, {"demo/_core.abi3.so": module})
    mate = make_wheel(tmp_path, {"mate/libmkl_rt.so.2": blas}, name="mate")
    facts = wheelseal.show(path, "--with", mate, "--exclude", "libiomp5")["facts"]
    (core,) = facts["binaries"]
    assert [need["source"] for need in core["needs"][:2]] == ["companion", "excluded"]
    assert facts["blas"] == [{"name": "MKL", "needed": "libmkl_rt.so.2"}]
    assert facts["openmp"] == [{"name": "Intel", "needed": "libiomp5.so"}]


def test_runtimes_and_gpu_targets(facts):
    assert facts["blas"] == [{"name": "OpenBLAS", "member": "demo/lib/libopenblas.so.0"}]
    assert facts["openmp"] == [{"name": "GNU", "member": "demo/lib/libgomp.so.1"}]
    (cudnn,) = facts["cuda_linkage"]
    assert (cudnn["library"], cudnn["member"], cudnn["linkage"]) == ("cuDNN", ENGINE, "dynamic")
    sizes = {target["name"]: target["size"] for target in facts["gpu_targets"]}
    assert sizes == {"sm_80": 20000, "sm_90": 40000, "compute_90": 104}


def test_a_static_copy_is_never_cut_from_the_list(wheelseal, tmp_path):
    user = HOST.library("libuser.so", needs=[HOST.library("libcublas.so.12")])
    signs = 'char a[] = "CUBLAS_LOGINFO_DBG", b[] = "INVALID cublasAtomicsMode_t TYPE";'
    members = {f"demo/{i}/libuser.so": user for i in range(5)}
    members["demo/libwhole.so"] = HOST.library("libwhole.so", f"const {signs}")
    text = wheelseal("show", make_wheel(tmp_path, members)).stdout
    assert re.search(r"cuBLAS +static in demo/libwhole.so: holds ", text)


def test_a_library_hangs_below_the_extension_module_and_not_a_program(wheelseal, tmp_path):
    base = HOST.library("libbase.so")
    members = {
        "demo/tool": HOST.program("tool", needs=[base], runpath="$ORIGIN"),
        "demo/libbase.so": base,
        "demo/_core.abi3.so": HOST.extension("_core", needs=[base], runpath="$ORIGIN"),
    }
    binaries = wheelseal.show(make_wheel(tmp_path, members))["facts"]["binaries"]
    assert [(binary["kind"], binary.get("loaded_by")) for binary in binaries] == [
        ("extension", None),
        ("library", "demo/_core.abi3.so"),
        ("program", None),
    ]


def test_the_text_answers_each_question(wheelseal, rich_wheel):
    text = re.sub(" +", " ", wheelseal("show", rich_wheel).stdout)
    for expected in (
        f"Best tag manylinux_2_26_{HOST.arch} once no dependency is missing",
        f"{ENGINE} needs getentropy@GLIBC_2.25",
        f"cuDNN dynamic in {ENGINE}: needs libcudnn.so.9",
        "OpenMP GNU, in demo/lib/libgomp.so.1",
        "BLAS OpenBLAS, in demo/lib/libopenblas.so.0",
        f" demo/_core.abi3.so extension\n └─ {ENGINE} RUNPATH $ORIGIN/lib\n"
        " ├─ demo/lib/libopenblas.so.0 RUNPATH $ORIGIN\n └─ demo/lib/libgomp.so.1 RUNPATH $ORIGIN",
        "missing: libabsent.so.3",
        f"19.5 KiB {'█' * 10} sm_80\n 39.1 KiB {'█' * 20} sm_90\n also compute_90 (104 B)",
        f"{'█' * 20} .nv_fatbin of {ENGINE}",
        f"error[lib-missing]: {ENGINE}: ",
    ):
        assert expected in text


def test_many_files_still_give_one_screen_unless_verbose(wheelseal, tmp_path):
    module = HOST.extension("_core")
    path = make_wheel(tmp_path, {f"demo/m{i}/_core.abi3.so": module for i in range(80)})
    assert len(wheelseal("show", path).stdout.splitlines()) < 40
    tree = wheelseal("show", "-v", path).stdout.split("Largest files")[0]
    assert len(set(re.findall(r"demo/m\d+/", tree))) == 80


def test_libraries_that_need_each_other_appear_once(wheelseal, tmp_path):
    a = HOST.library("liba.so", needs=[HOST.library("libb.so")], runpath="$ORIGIN")
    b = HOST.library("libb.so", needs=[HOST.library("liba.so")], runpath="$ORIGIN")
    text = wheelseal("show", make_wheel(tmp_path, {"demo/liba.so": a, "demo/libb.so": b})).stdout
    tree = text.split("Libraries\n")[1].split("\n\n")[0]
    assert re.findall(r"demo/lib.\.so", tree) == ["demo/liba.so", "demo/libb.so"]


def test_a_pure_wheel_has_sizes_and_no_earned_tag(wheelseal, tmp_path):
    path = make_wheel(tmp_path, {"demo/a.py": ""}, python="py3", abi="none", platform="any")
    facts = wheelseal.show(path)["facts"]
    assert (facts["binaries"], facts.get("earned_tag")) == ([], None)
    text = wheelseal("show", path).stdout
    assert " any\n\nLargest files" in text
    assert "not examined" not in text


def test_headroom_is_told_only_of_a_large_binary(wheelseal, rich_wheel, vast_wheel):
    assert "Headroom" not in wheelseal("show", rich_wheel).stdout
    assert "maps 512.0 MiB, which is 25% of 2 GiB" in wheelseal("show", vast_wheel).stdout


def test_only_remarks_are_cut_to_fit_the_line(wheelseal, tmp_path):
    folder = "deep/" * 8
    library = HOST.library("liba.so")
    module = HOST.extension("_core", needs=[library], runpath=f"$ORIGIN/{folder}")
    path = make_wheel(tmp_path, {"demo/_core.abi3.so": module, f"demo/{folder}liba.so": library})
    text = wheelseal("show", path.name).stdout
    assert max(map(len, text.splitlines())) == 100
    assert re.search(f"└─ demo/{folder}liba.so +RUNPATH .*…\n", text)
    assert "…" not in wheelseal("show", "-v", path).stdout


def test_a_broken_library_is_an_error_but_the_rest_is_shown(wheelseal, tmp_path):
    path = make_wheel(tmp_path, {"demo/libcut.so": HOST.library("libcut.so").read_bytes()[:200]})
    process = wheelseal("show", path, status=2)
    assert "demo/libcut.so" in process.stderr
    assert "Largest files" in process.stdout
