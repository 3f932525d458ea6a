"""An odd wheel gives the same result as a clean one. Each is a project named after its oddity."""

import zipfile
from types import SimpleNamespace

import pytest
from installer.sources import WheelFile

from odd.oddities import DEFECTIVE, ODDITIES, UNUSUAL
from odd.strict import install_streamed, read_strictly
from support.command import Wheelseal
from support.judges import install
from support.wheels import Wheel, as_bytes, make_wheel

pytestmark = pytest.mark.full

FILES = {
    "__init__.py": "",
    "data.txt": "some text\n" * 50,
    "tool": "#!/bin/sh\n",
    "a,b.txt": "comma",
    'say "so".txt': "quotes",
    " größe 文字.txt ": "letters",
}
ENTRY_POINTS = b"[demo]\nfirst = demo:first\n"


def clean_wheel(folder, name):
    members = {f"{name}/{file}": text for file, text in FILES.items()}
    members[f"{name}-1.0.dist-info/entry_points.txt"] = ENTRY_POINTS
    tags = {"python": "py2.py3", "abi": "none", "platform": "any"}
    return make_wheel(folder, members, name=name, modes={f"{name}/tool": 0o755}, **tags)


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    folder = tmp_path_factory.mktemp("odd")
    wheelseal = Wheelseal(folder)
    paths = [clean_wheel(folder / "dist", name) for name in ODDITIES]
    for path, (make_odd, _) in zip(paths, ODDITIES.values(), strict=True):
        make_odd(path)
    checks = wheelseal.reports("check", *paths, status=1)
    reseals = wheelseal.reports("reseal", *paths)
    return {
        name: SimpleNamespace(check=check, reseal=reseal, output=reseal.output)
        for name, check, reseal in zip(ODDITIES, checks, reseals, strict=True)
    }


@pytest.fixture(scope="module")
def outputs(cases):
    return [case.output for case in cases.values()]


@pytest.mark.parametrize("name", ODDITIES)
def test_check_reports_only_what_matters(cases, name):
    report, expected = cases[name].check, ODDITIES[name][1]
    with zipfile.ZipFile(report["path"]) as archive:
        if not any("größe" in member for member in archive.namelist()):
            expected = expected | {DEFECTIVE}  # some builds of Info-ZIP do not mark UTF-8
    assert {f"{one['severity']} {one['rule']}" for one in report.findings()} == expected, report


@pytest.mark.parametrize("name", ODDITIES)
def test_reseal_gives_the_clean_wheel(cases, name, tmp_path):
    output = cases[name].output
    read_strictly(output)
    with zipfile.ZipFile(output) as archive:
        WheelFile(archive).validate_record()
    wheel, clean = Wheel(output), Wheel(clean_wheel(tmp_path, name))
    assert wheel.modes == clean.modes
    assert sorted(wheel.headers("WHEEL").items()) == sorted(clean.headers("WHEEL").items())
    assert set(wheel.headers("METADATA").items()) >= set(clean.headers("METADATA").items())
    for member in clean:
        assert member.endswith(("WHEEL", "METADATA", "RECORD")) or wheel[member] == clean[member]


@pytest.mark.parametrize(
    ("name", "kind", "member", "words"),
    [
        ("signed", "remove", "RECORD.jws", "signature of the old RECORD"),
        ("signed", "remove", "RECORD.p7s", "signature of the old RECORD"),
        ("wheel_with_folded_values", "mend", "WHEEL", "Wheel-Version had a line break"),
        ("metadata_with_a_space_after_the_name", "mend", "METADATA", "Name had"),
    ],
)
def test_reseal_says_what_it_did(cases, name, kind, member, words):
    assert any(
        (action["kind"], action.get("member")) == (kind, f"{name}-1.0.dist-info/{member}")
        and words in action["message"]
        for action in cases[name].reseal["actions"]
    )


def test_what_only_pypi_rejects_is_an_error_for_pypi(cases, wheelseal):
    paths = [case.check["path"] for name, case in cases.items() if UNUSUAL in ODDITIES[name][1]]
    for report in wheelseal.reports("check", "--pypi", *paths, status=1):
        assert "zip-structure" in report.rules("error") - report.rules("warning")


def test_check_finds_nothing_in_the_results(outputs, wheelseal):
    for report in wheelseal.reports("check", "--pypi", *outputs):
        assert report.findings() == report.findings("pypi-upload", "note")


def test_a_second_reseal_changes_nothing(outputs, wheelseal):
    for first, second in zip(outputs, wheelseal.reports("reseal", *outputs), strict=True):
        assert not second.get("actions")
        assert second.output.read_bytes() == first.read_bytes()


@pytest.mark.parametrize("by", ["pip", "uv", "uv, streaming"])
def test_the_results_install(outputs, by, tmp_path):
    if by == "uv, streaming":
        site = install_streamed(outputs, tmp_path / "site")
    else:
        listing = tmp_path / "wheels.txt"
        listing.write_text("".join(f"{path}\n" for path in outputs))
        site = install(f"--requirement={listing}", tmp_path, by)
    for name in ODDITIES:
        for file, text in FILES.items():
            assert (site / name / file).read_bytes() == as_bytes(text)
            assert bool((site / name / file).stat().st_mode & 0o100) == (file == "tool")
