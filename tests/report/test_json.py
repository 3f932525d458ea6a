"""The JSON document, and docs/json.md."""

import hashlib
import json
import re

from support.compilers import HOST, place
from support.gpu import fatbin, in_section
from support.programs import ROOT
from support.wheels import make_wheel, tamper

MANUAL = (ROOT / "docs/json.md").read_text()


def document(wheelseal, *arguments, status=None):
    return json.loads(wheelseal(*arguments, "--format", "json", status=status).stdout)


def keys_in(value):
    if isinstance(value, dict):
        return set(value) | keys_in(list(value.values()))
    return set().union(*map(keys_in, value)) if isinstance(value, list) else set()


def test_the_manuals_example_is_real(wheelseal, tmp_path):
    example = json.loads(re.search(r"```json(.*?)```", MANUAL, re.DOTALL)[1])
    path = make_wheel(tmp_path / "dist", platform="linux_x86_64")
    tamper(path, {"demo/a.py": ""})
    found = document(wheelseal, "check", example["wheels"][0]["path"], status=1)
    found["wheels"][0]["findings"][0]["remedy"] = "..."
    assert found == example


def test_each_wheel_has_its_own_status(wheelseal, tmp_path):
    good = make_wheel(tmp_path, name="good")
    stale = tamper(make_wheel(tmp_path), {"a.py": ""})
    broken = tmp_path / "broken-1-py3-none-any.whl"
    broken.write_text("not an archive")
    wheels = document(wheelseal, "check", "-q", broken, good, stale, status=2)["wheels"]
    assert [(wheel["path"], wheel["status"], "error" in wheel) for wheel in wheels] == [
        (str(broken), 2, True),
        (str(good), 0, False),
        (str(stale), 1, False),
    ]


def test_the_manual_names_every_field(wheelseal, tmp_path):
    code = in_section(".nv_fatbin", fatbin({"sm_90": bytes(8)})) + "int gpu(void) { return 1; }"
    gpu = HOST.library("libgpu.so.1", code)
    path = make_wheel(tmp_path, {"demo/_core.abi3.so": HOST.extension("_core", needs=[gpu])})
    repair = ["repair", path, "--ldpaths", place(tmp_path / "lib", gpu)]
    repaired = document(wheelseal, *repair, status=0)
    (wheel,) = repaired["wheels"]
    output = tmp_path / wheel["output"]
    assert wheel["sha256"] == hashlib.sha256(output.read_bytes()).hexdigest()

    commands = [*repair, "--dry-run"], ["show", path], ["show", output], ["diff", path, output]
    documents = [repaired, *(document(wheelseal, *words) for words in [*commands, ["rules"]])]
    words = keys_in(documents) | {action["kind"] for action in wheel["actions"]}
    assert words >= {"planned_output", "tried", "loaded_by", "old_size", "bundle", "explanation"}
    assert {word for word in words if not re.search(f'[`"]{word}[`"]', MANUAL)} == set()
