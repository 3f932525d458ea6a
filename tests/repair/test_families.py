"""Libraries that load their parts with dlopen. scripts/real/families.py tries the real ones."""

import pytest

from repair.machine import BASE, CORE
from support.compilers import HOST, function_of, place

CUDNN_8 = [f"{a}_{b}" for a in ("ops", "cnn", "adv") for b in ("infer", "train")]
CUDNN_9 = ["graph", "ops", "cnn", "adv"]
ENGINES = ["heuristic", "engines_precompiled", "engines_runtime_compiled"]


def opener(name, parts):
    """Its function returns 1, plus what the function of each part returns."""
    calls = "".join(f' + call("{part}", "{function_of(part)}")' for part in parts)
    return HOST.library(
        name,
        f"""void *dlopen(const char *, int), *dlsym(void *, const char *);
        static int call(const char *file, const char *function)
        {{
            void *part = dlopen(file, 2);
            int (*found)(void) = part ? dlsym(part, function) : 0;
            return found ? found() : -100;
        }}
        int {function_of(name)}(void) {{ return 1{calls}; }}""",
    )


def cudnn_parts(parts, major):
    return [f"libcudnn_{part}.so.{major}" for part in parts]


def flat_family(name, parts):
    return [opener(name, parts), *map(HOST.library, parts)]


def cudnn_9():
    rest = map(HOST.library, cudnn_parts(CUDNN_9[1:], 9))
    graph = flat_family("libcudnn_graph.so.9", cudnn_parts(ENGINES, 9))
    return [opener("libcudnn.so.9", cudnn_parts(CUDNN_9, 9)), *graph, *rest]


def cudnn_8():
    return flat_family("libcudnn.so.8", cudnn_parts(CUDNN_8, 8))


def nvrtc():
    return flat_family("libnvrtc.so.12", ["libnvrtc-builtins.so.12.9"])


@pytest.mark.parametrize("make", [cudnn_9, cudnn_8, nvrtc])
def test_a_family_is_bundled_whole_under_its_own_names(machine, make):
    family = make()
    # As a distribution installs them, beside another release.
    for part in family:
        (machine.lib / f"{part.name}.1.2").write_bytes(part.read_bytes())
        (machine.lib / part.name).symlink_to(f"{part.name}.1.2")
    machine.has(HOST.library("libcudnn_ops.so.7"), HOST.library("libnvrtc-builtins.so.11.8"))
    result = machine.repair(machine.wheel(family[0]))
    assert set(result.wheel.matching("demo.libs/*")) == {f"demo.libs/{p.name}" for p in family}
    assert result.value() == 1 + len(family)
    assert result.report["findings"] == []


def test_a_part_that_a_later_release_adds_comes_along_with_its_needs(machine):
    novel = HOST.library("libcudnn_novel.so.9", needs=[BASE])
    result = machine.repair(machine.wheel(machine.has(*cudnn_9(), novel, BASE)))
    assert result.value("demo.libs/libcudnn_novel.so.9", "cudnn_novel") == 2


def test_a_broken_part_is_reported(machine):
    (machine.lib / "libcudnn_novel.so.9").write_bytes(BASE.read_bytes()[:1000])
    assert "libcudnn_novel.so.9" in machine.repair(machine.wheel(machine.has(*cudnn_9()))).warnings


def test_the_parts_come_from_beside_the_library_that_opens_them(machine):
    shim, builtins = nvrtc()
    machine.has(HOST.library(builtins.name, "int nvrtc_builtins(void) { return 100; }"))
    toolkit = place(machine.folder / "toolkit", shim, builtins)
    assert machine.repair(machine.wheel(shim), "--ldpaths", toolkit).value() == 3


def test_a_missing_part_is_refused_unless_it_is_excluded(machine):
    *family, last = cudnn_8()
    wheel = machine.wheel(machine.has(*family))
    assert last.name in machine.refusal(wheel)
    assert last.name not in machine.repair(wheel, "--exclude", last.name).bundled


def test_a_part_can_be_dropped(machine):
    wheel = machine.wheel(machine.has(*cudnn_9()))
    result = machine.repair(wheel, "--drop", "libcudnn_adv", "--ignore", "lib-missing")
    assert len(result.bundled) == 7
    assert "libcudnn_adv.so.9" not in result.bundled


def test_a_shim_that_the_wheel_has_is_completed(machine):
    shim, builtins = nvrtc()
    machine.has(builtins)
    module = HOST.extension("_core", needs=[shim], runpath="$ORIGIN")
    result = machine.repair(machine.wheel(members={CORE: module, f"demo/{shim.name}": shim}))
    assert (result.bundled, result.value()) == ({builtins.name}, 3)


@pytest.mark.parametrize("pattern", ["libcudnn", "libcudnn*"])
@pytest.mark.parametrize("is_repaired", [False, True])
def test_replacing_the_shim_replaces_the_family(machine, pattern, is_repaired):
    wheel = machine.wheel(machine.has(*cudnn_9()))
    wheel = machine.repair(wheel).path if is_repaired else wheel
    newer = [
        HOST.library(f"libcudnn_{part}.so.9", f"int cudnn_{part}(void) {{ return 100; }}")
        for part in ("adv", "heuristic", "novel")
    ]
    release = place(machine.folder / "release", *cudnn_9(), *newer)
    result = machine.repair(wheel, "--replace", f"{pattern}={release}/libcudnn.so.9")
    assert (len(result.bundled), result.value()) == (9, 207)


def test_replacing_nvrtc_replaces_the_builtins_of_the_older_release(machine):
    old = machine.repair(machine.wheel(machine.has(*nvrtc())))
    new = flat_family("libnvrtc.so.12", ["libnvrtc-builtins.so.12.10"])
    release = place(machine.folder / "release", *new)
    result = machine.repair(old.path, "--replace", f"libnvrtc={release}/libnvrtc.so.12")
    assert (result.bundled, result.value()) == ({part.name for part in new}, 3)


def test_adding_nvrtc_over_an_older_one_replaces_its_builtins(machine):
    old = machine.repair(machine.wheel(machine.has(*nvrtc())))
    new = flat_family("libnvrtc.so.12", ["libnvrtc-builtins.so.12.10"])
    release = place(machine.folder / "release", *new)
    result = machine.repair(old.path, f"--add-lib={release}/libnvrtc.so.12")
    assert (result.bundled, result.value()) == ({part.name for part in new}, 3)
