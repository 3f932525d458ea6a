"""What CMake says on a machine that lacks libraries."""

import re

from support.programs import ROOT, run


def test_one_message_names_every_package_that_the_script_installs(tmp_path):
    nothing = [f"-DCMAKE_FIND_ROOT_PATH_MODE_{kind}=ONLY" for kind in ("INCLUDE", "LIBRARY")]
    nothing += [f"-DCMAKE_FIND_ROOT_PATH={tmp_path}"]
    env = {"PKG_CONFIG_LIBDIR": tmp_path, "PKG_CONFIG_PATH": ""}
    process = run("cmake", "-S", ROOT, "-B", tmp_path, "-GNinja", *nothing, env=env, status=1)
    assert process.stderr.count("CMake Error") == 1
    (named,) = re.findall(r"apt-get install (.*)", process.stderr)
    (build,) = re.findall(r'\nbuild="([^"]*)"', (ROOT / "scripts/install-packages").read_text())
    assert sorted(named.split()) == sorted(word for word in build.split() if word.endswith("-dev"))
