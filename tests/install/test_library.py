"""The installed program, library and header."""

import re

from support.judges import dynamic
from support.programs import BUILD, ROOT, run
from support.wheels import make_wheel, tamper


def test_the_program_runs(prefix):
    assert run(prefix / "bin/wheelseal", "--version").stdout.startswith("wheelseal ")


def test_the_library_exports_what_the_header_declares_and_no_more(prefix):
    (library,) = prefix.rglob("libwheelseal.so")
    header = (prefix / "include/wheelseal/wheelseal.h").read_text()
    symbols = run("nm", "--dynamic", "--defined-only", "--just-symbols", library).stdout.split()
    declared = {f"{name}@@WHEELSEAL_0" for name in re.findall(r"(wheelseal_\w+)\(", header)}
    assert set(symbols) - {"WHEELSEAL_0"} == declared
    assert len(declared) == 13
    assert dynamic(library, "SONAME") == ["libwheelseal.so.0"]


def test_the_header_stands_alone_in_c_and_cxx(prefix):
    header = prefix / "include/wheelseal/wheelseal.h"
    for language in ("-xc", "-std=c99"), ("-xc++", "-std=c++11"):
        run("gcc", *language, "-pedantic", "-Wall", "-Werror", "-fsyntax-only", header)


def test_the_example_builds_against_it_and_checks_a_wheel(prefix, tmp_path):
    (description,) = prefix.rglob("wheelseal.pc")
    search = {"PKG_CONFIG_LIBDIR": description.parent}
    flags = run("pkg-config", "--cflags", "--libs", "wheelseal", env=search).stdout.split()
    sanitizers = re.findall(r"WHEELSEAL_SANITIZE:\w+=(.+)", (BUILD / "CMakeCache.txt").read_text())
    flags += [f"-fsanitize={names}" for names in sanitizers]
    program = tmp_path / "check"
    run("cc", "-Wall", "-Werror", ROOT / "examples/check.c", *flags, "-o", program)

    env = {"LD_LIBRARY_PATH": description.parents[1]}
    wheel = make_wheel(tmp_path, {"demo.py": ""}, python="py3", abi="none", platform="any")
    run(program, wheel, env=env)
    tamper(wheel, {"demo.py": "changed"})
    assert "record-stale" in run(program, wheel, env=env, status=1).stdout
