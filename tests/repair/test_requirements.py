"""A library that is left to a requirement is still found after the repair."""

import shutil

import pytest

from repair.machine import CORE, OTHER, WITH_LIBC
from support.compilers import HOST, place

CUDART = HOST.library("libcudart.so.12", "int cuda(void) { return 7; }")
FOLDER = "nvidia/cuda_runtime/lib"
CALLS_MIDDLE = "int middle(void); int value(void) { return middle(); }"


def middle(**options):
    source = "int cuda(void); int middle(void) { return cuda(); }"
    return HOST.library("libmiddle.so", source, needs=[CUDART], **options)


def repair(machine, members, *options):
    wheel = machine.wheel(members=members, requires=["nvidia-cuda-runtime-cu12"])
    result = machine.repair(wheel, *options)
    place(result.site / FOLDER, CUDART)
    return result


@pytest.mark.parametrize("path", [f"/build/site-packages/{FOLDER}", f"$ORIGIN/../../{FOLDER}"])
def test_by_a_bundled_library(machine, path):
    module = HOST.extension("_core", CALLS_MIDDLE, needs=[machine.has(middle(runpath=path))])
    assert repair(machine, {CORE: module}).value() == 7


def test_by_a_replacement(machine):
    old = middle(runpath=f"$ORIGIN/../{FOLDER}")
    module = HOST.extension("_core", CALLS_MIDDLE, needs=[old], runpath="$ORIGIN")
    members = {CORE: module, "demo/libmiddle.so": old}
    assert repair(machine, members, f"--replace=libmiddle={middle()}").value() == 7


def test_by_a_member_that_inherited_its_path(machine):
    needs = [middle(), machine.has(OTHER)]
    module = HOST.extension(
        "_core", CALLS_MIDDLE, needs=needs, rpath=f"$ORIGIN:$ORIGIN/../{FOLDER}"
    )
    assert repair(machine, {CORE: module, "demo/libmiddle.so": middle()}, "--runpath").value() == 7


@pytest.mark.parametrize("path", [None, "/opt/nvidia/hpc_sdk/cuda/lib64"])
def test_whatever_path_the_build_left(machine, path):
    module = HOST.extension("_core", CALLS_MIDDLE, needs=[machine.has(middle(runpath=path))])
    result = repair(machine, {CORE: module}, "--strict")
    assert result.dynamic("libmiddle.so", "RPATH") == [f"$ORIGIN/../{FOLDER}"]
    assert result.value() == 7


def test_by_a_program_that_leaves_the_scripts(machine):
    source = 'int cuda(void); int main(void) { __builtin_printf("%d", cuda()); }'
    path = f"$ORIGIN/../lib/python3.11/site-packages/{FOLDER}"
    needs = [CUDART, machine.has(OTHER)]
    tool = HOST.program("tool", source, needs=needs, runpath=path, flags=WITH_LIBC)
    result = repair(machine, {"demo-1.0.data/scripts/tool": tool})
    assert HOST.run(result.file("demo.scripts/tool")).stdout == "7"


@pytest.mark.parametrize("member", ["demo/tool", "demo-1.0.data/scripts/tool"])
def test_a_program_gets_a_path_to_torch_since_it_imports_nothing(machine, member):
    c10 = machine.has(HOST.library("libc10.so"))
    tool = HOST.program("tool", needs=[c10], rpath=str(machine.lib))
    wheel = machine.wheel(members={member: tool}, modes={member: 0o755}, requires=["torch"])
    result = machine.repair(wheel)
    shutil.rmtree(machine.lib)
    place(result.site / "torch/lib", c10)
    assert HOST.run(result.site / member.replace("-1.0.data/", ".")).stdout == "2\n"


def test_by_a_program_that_had_no_path(machine):
    tool = HOST.program("tool", needs=[CUDART], source="int main(void) {}")
    wheel = machine.wheel(
        members={"demo/tool": tool},
        modes={"demo/tool": 0o755},
        requires=["nvidia-cuda-runtime-cu12"],
    )
    result = machine.repair(wheel)
    place(result.site / FOLDER, CUDART)
    assert HOST.run(result.site / "demo/tool").returncode == 0
