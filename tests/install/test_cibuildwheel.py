"""The manual's repair command, run as cibuildwheel runs it: by sh, in the project's top folder,
with absolute paths for its placeholders."""

import os
import tomllib

import pytest

from docs.pages import blocks_with
from support.installs import make_job
from support.programs import BUILD, run
from support.wheels import Wheel


@pytest.mark.parametrize("folder", [".", "bindings/python"])
def test_the_packages_recipe_is_found(tmp_path, folder):
    package = tmp_path / folder
    package.mkdir(parents=True, exist_ok=True)
    (package / "pyproject.toml").write_text('[tool.wheelseal]\nlib-dir = "demo/libraries"')
    (text,) = blocks_with("toml", "[tool.cibuildwheel")
    command = tomllib.loads(text)["tool"]["cibuildwheel"]["linux"]["repair-wheel-command"]
    places = {"package": package, "wheel": make_job(tmp_path), "dest_dir": tmp_path / "repaired"}
    env = {"PATH": f"{BUILD}:{os.environ['PATH']}", "LD_LIBRARY_PATH": tmp_path / "lib"}
    run("sh", "-c", command.format(**places), cwd=tmp_path, env=env)
    (repaired,) = tmp_path.glob("repaired/*.whl")
    assert any(name.startswith("demo/libraries/libanswer") for name in Wheel(repaired))
