"""The CycloneDX document that names what was bundled."""

import hashlib
import json
import re
from pathlib import Path

import pytest

from repair.machine import BASE, CORE, OTHER, TOP, Result
from support.compilers import HOST, place
from support.programs import run

pytestmark = pytest.mark.full

SBOM = "demo-1.0.dist-info/sboms/wheelseal.cdx.json"


def read_sbom(result):
    """Which must be valid, and describe only what the wheel has."""
    from cyclonedx.schema import SchemaVersion
    from cyclonedx.validation.json import JsonStrictValidator

    text = result.wheel[SBOM].decode()
    sbom = json.loads(text)
    schema = SchemaVersion.from_version(sbom["specVersion"])
    assert JsonStrictValidator(schema).validate_str(text) is None
    assert all(component["bom-ref"] in result.wheel for component in sbom["components"])
    assert sbom["dependencies"] == [
        {
            "ref": sbom["metadata"]["component"]["bom-ref"],
            "dependsOn": [component["bom-ref"] for component in sbom["components"]],
        }
    ]
    return sbom


def source_hashes(result):
    return {
        entry["content"]
        for component in read_sbom(result)["components"]
        for entry in component["hashes"]
        if entry["alg"] == "SHA-256"
    }


def hashes_of(*files):
    return {hashlib.sha256(file.read_bytes()).hexdigest() for file in files}


def test_each_library_is_named_with_the_hash_of_its_source(machine):
    result = machine.repair(machine.wheel(machine.has(TOP, BASE)))
    assert source_hashes(result) == hashes_of(TOP, BASE)
    text = result.wheel[SBOM].decode()
    assert all(member in text for member in result.wheel.matching("demo.libs/*"))
    assert read_sbom(result)["metadata"]["component"]["purl"] == "pkg:pypi/demo"


def test_there_is_no_clock_no_random_id_and_no_path_of_the_build_machine(machine):
    text = machine.repair(machine.wheel(machine.has(BASE))).wheel[SBOM].decode()
    assert not re.search(r"timestamp|serialNumber|\d{4}-\d\d-\d\d", text)
    assert str(machine.lib) not in text


def test_there_is_none_if_nothing_is_bundled(machine):
    assert not machine.repair(machine.wheel()).wheel.matching("sboms/*")


def test_a_library_of_the_system_has_its_package(machine):
    module = HOST.extension("_core", flags=["-Wl,--no-as-needed", "-l:libgomp.so.1"])
    result = machine.repair(machine.wheel(members={CORE: module}))
    (component,) = read_sbom(result)["components"]
    version = run("dpkg-query", "--show", "--showformat=${Version}\n", "libgomp1").stdout.split()[0]
    assert component["version"] == version
    assert component["purl"].startswith("pkg:deb/debian/libgomp1@")
    assert source_hashes(result) == hashes_of(Path(result.actions("bundle")[0]["source"]))


@pytest.mark.parametrize(
    ("files", "purl"),
    [
        (
            {
                "usr/lib/os-release": 'VERSION_ID="24.04"\nID=ubuntu\n',
                "var/lib/dpkg/info/libbase1:amd64.list": "/lib\n/lib/libbase.so.1\n",
                "var/lib/dpkg/info/libbase-dev:amd64.list": "/usr/lib/libbase.so.1.a\n",
                "var/lib/dpkg/status": "Package: libbase1-doc\nVersion: 9\n\n"
                "Package: libbase1\nStatus: install ok installed\nVersion: 1:2.0+dfsg-3\n",
            },
            "pkg:deb/ubuntu/libbase1@1:2.0%2Bdfsg-3",
        ),
        (
            {
                "usr/lib/os-release": 'ID="alpine"\n',
                "lib/apk/db/installed": "P:other\nV:9\nF:opt\nR:libbase.so.1\n\n"
                "P:base++\nV:2.0-r3\nF:usr\nF:usr/lib\nR:libbase.so.1\n\n",
            },
            "pkg:apk/alpine/base%2B%2B@2.0-r3",
        ),
    ],
    ids=["dpkg", "apk"],
)
def test_the_package_is_the_one_that_the_sysroot_knows(machine, files, purl):
    root = machine.folder / "root"
    place(root / "usr/lib", BASE)
    place(root / "etc").joinpath("os-release").symlink_to("/usr/lib/os-release")
    for name, text in files.items():
        place((root / name).parent)
        (root / name).write_text(text)
    (component,) = read_sbom(machine.repair(machine.wheel(BASE), "--sysroot", root))["components"]
    assert component["purl"] == purl


def test_the_package_that_rpm_knows(machine):
    root, spec = machine.folder / "root", machine.folder / "base.spec"
    spec.write_text(
        "Name: base\nVersion: 2.0\nRelease: 3.el8\nSummary: -\nLicense: MIT\nAutoReqProv: no\n"
        f"%description\n%install\ninstall -D {BASE} %{{buildroot}}/usr/lib64/{BASE.name}\n"
        f"%files\n/usr/lib64/{BASE.name}\n"
    )
    env = {"HOME": machine.folder}
    (machine.folder / ".rpmmacros").write_text("%_dbpath /var/lib/rpm\n%__os_install_post :\n")
    run("rpmbuild", "-bb", spec, env=env)
    (package,) = machine.folder.glob("rpmbuild/RPMS/*/*.rpm")
    run("rpm", "--root", root, "--install", "--justdb", "--nodeps", package, env=env)
    place(root / "usr/lib64", BASE)
    place(root / "etc").joinpath("os-release").write_text('ID="almalinux"\n')
    result = machine.repair(machine.wheel(BASE), "--sysroot", root, env=env)
    assert read_sbom(result)["components"][0]["purl"] == "pkg:rpm/almalinux/base@2.0-3.el8"


def test_a_document_that_is_not_json_is_named(machine):
    assert SBOM in machine.refusal(machine.wheel(members={SBOM: "{"}), status=2)


def test_a_later_repair_adds_replaces_and_removes_entries(machine):
    first = machine.repair(machine.wheel(machine.has(TOP, BASE)))
    second = machine.repair(first.path, "--add-lib", OTHER)
    assert source_hashes(second) == hashes_of(TOP, BASE, OTHER)
    alone = HOST.library("libtop.so.2", "int top(void) { return 50; }")
    third = machine.repair(second.path, "--replace", f"libtop={alone}")
    assert source_hashes(third) == hashes_of(alone, OTHER)


def test_the_documents_of_other_tools_are_kept(machine):
    theirs = {"demo-1.0.dist-info/sboms/auditwheel.cdx.json": b'{"bomFormat": "CycloneDX"}'}
    result = machine.repair(machine.wheel(machine.has(BASE), members=theirs))
    assert theirs.items() <= result.wheel.items()


def test_reseal_keeps_it_true(machine):
    first = machine.repair(machine.wheel(machine.has(TOP, BASE)))
    top, base = first.member(TOP.name), first.member(BASE.name)

    def reseal(*options):
        return Result(machine.wheelseal.reseal(first.path, *options).output, None)

    assert reseal().wheel[SBOM] == first.wheel[SBOM]
    assert source_hashes(reseal(f"--remove={top}")) == hashes_of(BASE)
    assert source_hashes(reseal(f"--add={OTHER}={base}")) == hashes_of(TOP)
    assert SBOM not in reseal("--remove=demo.libs").wheel
    assert reseal(f"--add={first.site}=.").wheel[SBOM] == first.wheel[SBOM]
