"""A small job for an installed wheelseal."""

import sys

from support.compilers import HOST, place
from support.programs import ROOT, run
from support.wheels import make_wheel


def make_job(folder):
    """Fills dist/ with a wheel, which is returned, and lib/ with the library that it needs."""
    library = HOST.library("libanswer.so.1")
    place(folder / "lib", library)
    module = HOST.extension("_core", needs=[library])
    return make_wheel(folder / "dist", {"demo/__init__.py": "", "demo/_core.abi3.so": module})


def assert_imports(wheel, site):
    """The job's wheel works without lib/."""
    run(sys.executable, "-m", "zipfile", "--extract", wheel, site)
    run(sys.executable, "-c", "from demo import _core; assert _core.value == 2", cwd=site)


def make_venv(folder, requirement):
    """Returns its bin/."""
    run(sys.executable, "-m", "venv", folder)
    run(folder / "bin/pip", "install", "--no-cache-dir", requirement)
    return folder / "bin"


def static_wheel(machine):
    wheels = list(ROOT.glob(f"dist/wheelseal-*_{machine}.whl"))
    assert len(wheels) == 1, "empty dist/, and run scripts/release"
    return wheels[0]
