"""auditwheel's flags and variables; where it matters, beside auditwheel itself."""

import zipfile

import pytest

from repair.machine import BASE, CORE, OTHER, TOP
from support.compilers import AARCH64, HOST, place
from support.wheels import Wheel, make_wheel


def test_the_default_folder_is_wheelhouse_and_its_only_file_the_wheel(machine, wheelseal):
    process = wheelseal("repair", machine.wheel(BASE), env={"LD_LIBRARY_PATH": BASE.parent})
    (output,) = (machine.folder / "wheelhouse").iterdir()
    assert f"wheelhouse/{output.name}" in process.stdout


def test_several_wheels_are_all_tried(machine, wheelseal):
    wheels = [machine.wheel(BASE, python="cp39"), machine.wheel(OTHER, python="cp310")]
    wheels.append(machine.wheel(BASE, python="cp311"))
    options = "--ldpaths", BASE.parent, "--wheel-dir", "new/folder"
    first, failed, last = wheelseal.reports("repair", *wheels, *options, status=1)
    assert failed.output is None
    assert {first.output, last.output} == set((machine.folder / "new/folder").iterdir())
    (member,) = Wheel(first.output).matching("libbase*")
    assert Wheel(first.output)[member] == Wheel(last.output)[member]


@pytest.mark.parametrize(
    ("option", "folder"),
    [(["-L", "/.libs"], "demo/.libs"), (["--lib-sdir=_deps"], "demo_deps"), (["-L", ""], "demo")],
)
def test_lib_sdir(machine, option, folder):
    result = machine.repair_as_auditwheel_does(machine.wheel(machine.has(BASE)), *option)
    assert result.member("libbase.so.1").startswith(f"{folder}/libbase-")
    assert result.value() == 2


def test_the_folder_is_spelled_as_the_file_name_is(machine):
    result = machine.repair_as_auditwheel_does(machine.wheel(machine.has(BASE), name="My_Demo"))
    assert result.member("libbase.so.1").startswith("My_Demo.libs/")


def test_lib_sdir_cannot_leave_the_wheel(machine):
    wheel = machine.wheel(machine.has(BASE))
    assert "/../.." in machine.refusal(wheel, "-L", "/../..", status=2)


@pytest.mark.parametrize("pattern", ["libtop.so.*", "*/lib/libt?p*"])
def test_exclude_skips_a_library_and_all_below_it(machine, pattern):
    wheel = machine.wheel(machine.has(TOP, BASE, OTHER), OTHER)
    waive = ["lib-missing"] * ("/" in pattern)  # `check` knows no path of this machine
    result = machine.repair_as_auditwheel_does(wheel, "--exclude", pattern, waive=waive)
    assert result.report["findings"] == []
    assert result.bundled == {"libother.so.3"}
    assert "libtop.so.2" in result.needs(CORE)
    assert result.value(env={"LD_LIBRARY_PATH": machine.lib}) == 4


def test_an_excluded_library_need_not_exist(machine):
    result = machine.repair(machine.wheel(machine.has(TOP)), "--exclude", "libbase")
    assert (result.bundled, result.needs("libtop.so.2")) == ({"libtop.so.2"}, {"libbase.so.1"})


@pytest.mark.parametrize(
    ("given", "winner"),
    [
        (["AUDITWHEEL_LD_LIBRARY_PATH", "LD_LIBRARY_PATH"], 0),
        (["LD_LIBRARY_PATH", "--ldpaths"], 1),
        (["AUDITWHEEL_LD_LIBRARY_PATH", "--ldpaths"], 0),
    ],
)
def test_the_order_of_search_paths(machine, given, winner):
    env, options = {"AUDITWHEEL_LD_LIBRARY_PATH": ""}, []
    for number, name in enumerate(given):
        base = HOST.library("libbase.so.1", f"int base(void) {{ return {number}; }}")
        path = f"/nowhere:{place(machine.folder / str(number), base)}"
        if name == "--ldpaths":
            options += [name, path]
        else:
            env[name] = path
    wheel = machine.wheel(BASE)
    assert machine.repair(wheel, *options, env=env).value() == 1 + winner
    assert machine.auditwheel(wheel, *options, env=env).value() == 1 + winner


def test_ldpaths_replaces_the_folders_of_the_system(machine):
    gomp = HOST.library("libgomp.so.1", "int omp_get_num_procs(void) { return 0; }")
    source = "int omp_get_num_procs(void); int value(void) { return omp_get_num_procs() > 0; }"
    wheel = machine.wheel(members={CORE: HOST.extension("_core", source, needs=[gomp])})
    assert "libgomp.so.1" in machine.refusal(wheel, "--ldpaths", machine.lib)
    assert machine.repair(wheel).value() == 1


def test_compression_level(machine):
    text = "".join(f"{number * number}\n" for number in range(5000))
    wheel = machine.wheel(machine.has(BASE), members={"demo/table.txt": text})

    def sizes(*options, env=None):
        result = machine.repair(wheel, *options, env=env)
        names = "demo/table.txt", CORE, result.member("libbase.so.1")
        return [result.wheel.entries[name].compress_size for name in names]

    variable = {"AUDITWHEEL_ZIP_COMPRESSION_LEVEL": 0}
    none, fast = sizes(env=variable), sizes("-z", "1")
    best = sizes("--zip-compression-level=9", env=variable)
    assert none[0] >= len(text)
    assert all(a > b > c for a, b, c in zip(none, fast, best, strict=True))
    assert sizes()[0] == Wheel(wheel).entries["demo/table.txt"].compress_size


def test_source_date_epoch(machine):
    wheel = machine.wheel(machine.has(BASE))
    result = machine.repair(wheel, env={"SOURCE_DATE_EPOCH": 1700000000})
    with zipfile.ZipFile(result.path) as archive:
        assert {entry.date_time for entry in archive.infolist()} == {(2023, 11, 14, 22, 13, 20)}


@pytest.mark.parametrize("patcher", ["patchelf", "lief-patchelf"])
def test_either_patcher_means_the_built_in_editor(machine, patcher):
    wheel = machine.wheel(machine.has(BASE))
    assert machine.repair(wheel, "--patcher", patcher, env={"PATH": ""}).value() == 2


@pytest.mark.parametrize(
    ("options", "env"), [(["--patcher", "none"], {}), ([], {"AUDITWHEEL_PATCHER": "none"})]
)
def test_no_patcher_only_retags(machine, options, env):
    assert machine.repair(machine.wheel(), *options, env=env).platforms[0].startswith("manylinux")
    assert "--patcher" in machine.refusal(machine.wheel(machine.has(BASE)), *options, env=env)


def test_a_pure_wheel_is_refused_or_on_request_copied(machine):
    wheel = make_wheel(machine.folder, {"demo.py": ""}, python="py3", abi="none", platform="any")
    assert "--allow-pure-python-wheel" in machine.refusal(wheel)
    result = machine.repair(wheel, "--allow-pure-python-wheel")
    assert (result.path.name, result.path.read_bytes()) == (wheel.name, wheel.read_bytes())


@pytest.mark.parametrize(("target", "cause"), [(None, "no Linux library"), (AARCH64, "aarch64")])
def test_a_platform_wheel_without_a_binary_for_it_is_refused(machine, target, cause):
    members = {CORE: target.extension("_core")} if target else {}
    wheel = make_wheel(machine.folder, {"demo/a.py": ""} | members, platform="linux_s390x")
    assert cause in machine.refusal(wheel, "--allow-pure-python-wheel")


def test_an_empty_exclude_excludes_nothing(machine):
    result = machine.repair_as_auditwheel_does(machine.wheel(machine.has(BASE)), "--exclude", "")
    assert result.bundled == {"libbase.so.1"}
