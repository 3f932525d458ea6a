"""`shrink` without a step."""

import shlex

import pytest

from rules.specimens import MODULE, gpu_library, noise, wheel_of
from support.command import Wheelseal
from support.compilers import HOST
from support.gpu import fatbin, in_section
from support.programs import WHEELSEAL, run
from support.wheels import Wheel


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    # Twice the same, too far apart for deflate to see it.
    far = noise(8000) + bytes(33_000) + noise(8000)
    code = {"sm_70": noise(16_000), "sm_80": noise(24_000), "sm_90": far}
    base = HOST.library("libbase.so.1")
    members = {
        MODULE: HOST.extension("_core", needs=[base], runpath="$ORIGIN", flags=["-g"]),
        "demo/libbase.so.1": base,
        "demo/libbase.so": base,
        "demo/libkernels.so": gpu_library("libkernels.so", fatbin(code)),
        "demo/tests/run": HOST.program("run"),
        "demo/bin/tool": HOST.program("tool"),
        "demo/bin/test_tool": HOST.program("tool"),
        "demo/bin/test_tool.py": "",
    }
    return wheel_of(tmp_path_factory.mktemp("it's here"), members)


@pytest.fixture(scope="module")
def estimates(wheel):
    report = Wheelseal(wheel.parent).shrink(wheel)
    assert list(wheel.parent.iterdir()) == [wheel]
    return report["estimates"]


def flags(arguments):
    return [word for word in arguments if word.startswith("-")]


def test_each_estimate_is_what_the_step_gives(wheelseal, wheel, estimates):
    steps = estimates["steps"]
    assert [shlex.join(step["arguments"]) for step in steps] == [
        "-z 12",
        "--split-debug debug",
        "--dedupe",
        "--strip-debug",
        "--strip",
        "--remove demo/bin/test_tool --remove demo/tests",
        "--compress-gpu --ignore gpu-driver",
        "--prune-gpu --cuda-arch 8.0,9.0",
        "--prune-gpu --cuda-arch 9.0",
    ]
    for step in steps:
        output = wheelseal.shrink(wheel, *step["arguments"]).output
        assert step["size"] == output.stat().st_size == estimates["size"] - step["saving"]
        sizes = [sum(map(len, Wheel(path).values())) for path in (wheel, output)]
        assert step["unpacked_saving"] == sizes[0] - sizes[1]


def test_the_largest_folders(wheel, estimates):
    entries = Wheel(wheel).entries
    size = sum(entry.compress_size for name, entry in entries.items() if "/bin/" in name)
    assert estimates["folders"][0]["name"] == "demo/"
    assert estimates["folders"][1] == {"name": "demo/bin/", "size": size}


@pytest.mark.parametrize(("step", "harsher"), [(0, 1), (4, 5), (7, 8)])
def test_the_command_fits_and_goes_no_further_than_it_must(
    wheelseal, wheel, estimates, step, harsher
):
    limit = estimates["steps"][step]["size"]
    command = wheelseal.shrink(wheel, "--max-size", limit)["estimates"]["command"]
    for later in estimates["steps"][harsher:]:
        assert " ".join(later["arguments"]) + " " not in " ".join(command["arguments"])
    assert "--split-debug" in command["arguments"] or "--strip" not in command["arguments"]
    assert wheelseal.shrink(*command["arguments"])["output_size"] == command["size"] <= limit


def test_the_printed_command_can_be_pasted(wheelseal, wheel, estimates, tmp_path):
    limit = estimates["steps"][-1]["size"] - 9000
    text = wheelseal("shrink", wheel, "--max-size", limit, "-w", "my folder").stdout
    assert max(len(line) for line in text.splitlines() if wheel.name not in line) <= 100
    script = text[text.index("wheelseal shrink") :].replace("wheelseal", str(WHEELSEAL), 1)
    run("sh", "-c", script, cwd=tmp_path)
    assert (tmp_path / "my folder" / wheel.name).stat().st_size <= limit


def test_the_command_does_not_replace_a_wheel_in_wheelhouse(wheelseal, wheel, estimates):
    path = wheelseal.reseal(wheel).output
    report = wheelseal.shrink(path, "--max-size", estimates["steps"][0]["size"])
    assert wheelseal.shrink(*report["estimates"]["command"]["arguments"]).output != path


def test_it_says_if_nothing_fits_or_nothing_is_needed(wheelseal, wheel, estimates):
    report = wheelseal.shrink(wheel, "--max-size=30KB", "--cuda-arch=8.0", status=1)
    assert report.rules() == {"size-unreachable"}
    assert "command" not in report["estimates"]
    assert "command" not in wheelseal.shrink(wheel, "--max-size", estimates["size"])["estimates"]


def test_a_step_that_cannot_be_taken_does_not_hide_the_others(wheelseal, wheel):
    report = wheelseal.shrink(wheel, "--cuda-arch=6.0", env={"PATH": "/nowhere"})
    steps = report["estimates"]["steps"]
    barred = [flags(step["arguments"])[0] for step in steps if "obstacle" in step]
    assert barred == ["--split-debug", "--strip-debug", "--strip", "--prune-gpu"]


def test_a_recipe_names_steps_unless_an_estimate_is_asked_for(wheelseal, wheel, tmp_path):
    (tmp_path / "wheelseal.toml").write_text('prune-gpu = true\ncuda-arch = "9.0"\n')
    estimate = wheelseal.shrink(wheel, "--estimate")["estimates"]["steps"][-1]
    assert wheelseal.shrink(wheel)["output_size"] == estimate["size"]


def test_the_command_takes_no_step_of_the_recipe(wheelseal, wheel, estimates, tmp_path):
    recipe = 'prune-gpu = true\ncuda-arch = "9.0"\nremove = ["demo/bin"]\n'
    (tmp_path / "wheelseal.toml").write_text(recipe)
    report = wheelseal.shrink(wheel, "--estimate", "--max-size", estimates["steps"][0]["size"])
    output = wheelseal.shrink(*report["estimates"]["command"]["arguments"]).output
    assert Wheel(output).record == Wheel(wheel).record


def test_auditwheels_variable_names_no_step(wheelseal, tmp_path):
    report = wheelseal.shrink(wheel_of(tmp_path), env={"AUDITWHEEL_ZIP_COMPRESSION_LEVEL": 6})
    assert report.output is None


def test_minor_versions_go_first_and_ptx_stays(wheelseal, tmp_path):
    def container(*targets):
        return fatbin({target: noise(800 + 8 * int(target[-2:])) for target in targets})

    code = container("sm_75", "sm_80", "sm_86", "sm_89", "sm_90") + container("sm_86", "sm_90")
    linkable = in_section("__nv_relfatbin", container("compute_90")).replace("code[", "more[")
    library = HOST.library("libkernels.so", in_section(".nv_fatbin", code) + linkable)
    steps = wheelseal.shrink(wheel_of(tmp_path, {"demo/a.so": library}))["estimates"]["steps"]
    lists = [step["arguments"][-1] for step in steps if "--prune-gpu" in step["arguments"]]
    assert lists == ["7.5,8.0,8.6,9.0+PTX", "8.0,8.6,9.0+PTX", "9.0+PTX"]
