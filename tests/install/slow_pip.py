"""Every way to install with pip gives the program and the typed package."""

import pytest

from support.installs import assert_imports, make_job, make_venv, static_wheel
from support.programs import ROOT, run

pytestmark = pytest.mark.full


@pytest.mark.parametrize("way", ["checkout", "git", "static"])
def test_install(tmp_path, way):
    sources = {"checkout": ROOT, "git": f"git+file://{ROOT}"}
    programs = make_venv(tmp_path / "venv", sources.get(way) or static_wheel("x86_64"))
    assert list(tmp_path.glob("venv/lib/*/site-packages/wheelseal/py.typed"))
    run(programs / "wheelseal", "repair", make_job(tmp_path), "--ldpaths=lib", cwd=tmp_path)
    run(programs / "python", "-m", "wheelseal", "check", "wheelhouse/*", cwd=tmp_path)
    script = "import wheelseal; assert wheelseal.check(['wheelhouse/*']).passed"
    run(programs / "python", "-c", script, cwd=tmp_path)
    assert_imports(*tmp_path.glob("wheelhouse/*"), tmp_path / "site")
