"""What outside tools make of a wheel and its files.

site = install(wheel, tmp_path / "site")
assert import_value(site, "demo._core") == 3
assert load(site / "demo/_core.abi3.so", "value", AARCH64) == 3
"""

import re
import sys
import sysconfig

from support.compilers import HOST
from support.programs import FIXTURES, run, venv_program

INSTALLERS = ("installer", "pip", "uv")


def install(wheel, prefix, by="installer"):
    """Installs under `prefix`, and returns the folder to import from.

    installer checks every line of RECORD and takes a wheel for any machine. pip and uv refuse one
    that this Python cannot use; pip is the slowest by far.
    """
    offline = "--no-index", "--no-deps", "--prefix", prefix
    if by == "installer":
        strict = "--validate-record", "all", "--no-compile-bytecode"
        run(sys.executable, "-m", "installer", *strict, "--prefix", prefix, wheel)
    elif by == "pip":
        quick = "--no-compile", "--disable-pip-version-check", "--ignore-installed"
        run(sys.executable, "-m", "pip", "--isolated", "install", *offline, *quick, wheel)
    else:
        alone = "--no-config", "--no-cache", "--python", sys.executable
        run(venv_program(by), "pip", "install", *offline, *alone, wheel)
    return prefix / sysconfig.get_path("platlib", vars={"platbase": "."})


def python(site, code, **options):
    """What `code` prints, given only `site` and the standard library to import from."""
    env = {"PYTHONPATH": site} | options.pop("env", {})
    return run(sys.executable, "-SPB", "-c", code, env=env, **options).stdout.strip()


def import_value(site, module):
    """The `value` of a module from Target.extension."""
    return int(python(site, f"import {module} as module; print(module.value)"))


def try_load(path, *function, target=HOST, status=None, **options):
    """The process in which the target's own loader opens `path`, with every symbol bound."""
    loader = target.program("loader", FIXTURES / "common/loader.c", flags=["-rdynamic"])
    return target.run(loader, path, *function, status=status, **options)


def load(path, function="value", target=HOST, **options):
    """What a function of a library or extension module returns, on any machine."""
    return int(try_load(path, function, target=target, status=0, **options).stdout)


def readelf(option, path):
    return run("readelf", "--wide", option, path).stdout


def dynamic(path, tag):
    """The strings of the dynamic entries with a tag such as NEEDED, SONAME, RPATH or RUNPATH."""
    return re.findall(rf"\({tag}\) .*?\[(.*)\]", readelf("--dynamic", path))
