"""Files against the others of their release, and against those of the last one."""

import pytest

from rules.specimens import noise
from support.sdists import make_sdist
from support.wheels import make_wheel

PACKAGE = {"demo/__init__.py": "", "demo/a.py": ""}
SUB = {"demo/sub/__init__.py": "", "demo/sub/b.py": "", "demo/sub/deep/c.py": ""}


def wheels(folder, *contents, **options):
    """One for each Python from 3.10 on."""
    return [
        make_wheel(folder, members, python=f"py3{10 + i}", abi="none", platform="any", **options)
        for i, members in enumerate(contents)
    ]


def found(reports, rule, field="message"):
    return [[finding[field] for finding in report.findings(rule)] for report in reports]


def test_the_odd_version_is_reported_wherever_it_comes(wheelseal, tmp_path):
    stale = make_sdist(tmp_path, version="0.9")
    local = wheels(tmp_path, {}, version="1.0+cpu") + wheels(tmp_path, {}, version="1.0+cu128")
    other = make_sdist(tmp_path, name="other", version="7")
    reports = wheelseal.reports("check", stale, *local, other, "--strict", status=1)
    assert [report["status"] for report in reports] == [1, 0, 0, 0]
    assert reports[0].finding("release-version")["message"].startswith("the version is 0.9, but")


def test_the_odd_requirements_are_reported_wherever_they_come(wheelseal, tmp_path):
    _, *usual = wheels(tmp_path, {}, {}, {}, requires=["numpy >= 2"])
    reports = wheelseal.reports("check", *wheels(tmp_path, {}), *usual)
    assert found(reports, "release-mismatch", "details") == [
        [["only there: Requires-Dist: numpy>=2"]],
        [],
        [],
    ]


@pytest.mark.parametrize(
    ("metadata", "differs"),
    [
        ("2.4\nRequires-Dist: NumPy (>=2)", False),
        ("2.4", True),
        ("2.4\nDynamic: requires-dist", False),
        ("2.1", False),
        ("2.1\nRequires-Python: >=3.9", True),
    ],
)
def test_an_sdist_is_held_to_what_it_promises(wheelseal, tmp_path, metadata, differs):
    sdist = make_sdist(
        tmp_path, {"PKG-INFO": f"Name: demo\nVersion: 1.0\nMetadata-Version: {metadata}"}
    )
    report, _ = wheelseal.reports("check", sdist, *wheels(tmp_path, {}, requires=["numpy>=2"]))
    assert report.rules() == ({"release-mismatch"} if differs else set())


@pytest.mark.parametrize(
    ("contents", "lacks"),
    [
        ([PACKAGE | SUB, PACKAGE], [[], ["demo/sub"]]),
        ([PACKAGE | SUB, PACKAGE, PACKAGE], [[], ["demo/sub"], ["demo/sub"]]),
        ([PACKAGE | SUB, {}, {}], [[], ["demo"], ["demo"]]),
        ([PACKAGE, PACKAGE | {"tool.py": "", "demo.libs/a": ""}], [["tool"], []]),
        ([PACKAGE, {f"demo-1.0.data/purelib/{name}": "" for name in PACKAGE}], [[], []]),
    ],
)
def test_a_wheel_that_lacks_a_package(wheelseal, tmp_path, contents, lacks):
    reports = wheelseal.reports("check", *wheels(tmp_path, *contents))
    assert found(reports, "package-missing", "member") == lacks


@pytest.mark.parametrize(
    ("sources", "lacks"),
    [
        ([f"src/{name}" for name in PACKAGE | SUB], []),
        (["docs/demo/index.rst", "tests/a.py"], [("warning", "demo")]),
        (["lib/a.py", "lib/sub/b.py", "lib/sub/deep/c.py"], []),
        (PACKAGE, [("warning", "demo/sub")]),
        ([*PACKAGE, "demo/sub/b.py"], [("warning", "demo/sub/deep")]),
        ([], [("warning", "demo")]),
    ],
)
def test_an_sdist_that_lacks_a_package(wheelseal, tmp_path, sources, lacks):
    sdist = make_sdist(tmp_path, dict.fromkeys(sources, ""))
    report, _ = wheelseal.reports("check", sdist, *wheels(tmp_path, PACKAGE | SUB))
    assert [(finding["severity"], finding["member"]) for finding in report.findings()] == lacks


def test_packages_that_are_compiled_or_serve_one_system(wheelseal, tmp_path):
    compiled = PACKAGE | {"fast/_c.fwork": "", "_top.fwork": "", "1a2b__mypyc.fwork": ""}
    contents = {"ios_13_0_arm64_iphoneos": compiled | {"demo/ios/a.py": ""}, "any": PACKAGE}
    contents["android_24_x86_64"] = PACKAGE
    paths = [make_wheel(tmp_path, members, platform=tag) for tag, members in contents.items()]
    reports = wheelseal.reports("check", *paths)
    assert found(reports, "package-missing", "member") == [
        [],
        ["demo/ios"],
        ["_top", "fast", "demo/ios"],
    ]
    assert found(reports, "package-missing", "severity")[2] == ["warning", "warning", "note"]


def test_the_build_of_an_extension_may_write_its_package(wheelseal, tmp_path):
    members = {"demo/__init__.py": "", "demo/demo.fwork": ""}
    report, _ = wheelseal.reports("check", make_sdist(tmp_path), *wheels(tmp_path, members))
    assert report.finding("package-missing")["severity"] == "note"


@pytest.mark.parametrize(
    ("first", "second", "differs"),
    [
        ("a>=1.0,!=2.0.0rc1", "a!=2rc1,>=1", False),
        ("a; (os_name == 'nt') and extra == 'X_y'", 'a; os_name == "nt" and extra == "x-y"', False),
        ("a~=1.0", "a~=1.0.0", True),
        ("a==1.0.*", "a==1.*", True),
        ("a>=1.10", "a>=1.1", True),
    ],
)
def test_requirements_are_compared_by_meaning(wheelseal, tmp_path, first, second, differs):
    sdist = make_sdist(tmp_path, version="1", fields=f"Requires-Dist: {first}")
    report, _ = wheelseal.reports("check", sdist, *wheels(tmp_path, {}, requires=[second]))
    assert report.rules() == ({"release-mismatch"} if differs else set())


def test_a_stale_wheel_is_blamed_and_hides_no_loss(wheelseal, tmp_path):
    for platform in "win32", "win_amd64":
        make_wheel(tmp_path / "old", version="0.9", platform=platform)
    new, dev = (make_wheel(tmp_path, version=v, platform="win32") for v in ("1.0", "1.1.dev1"))
    reports = wheelseal.reports("check", "old/*", dev, new, "--baseline", "old")
    assert [len(report.findings("release-version")) for report in reports] == [1, 1, 1, 0]
    assert reports[3].finding("platform-missing")["message"].endswith("no wheel for win_amd64")


def test_what_is_no_version_does_not_make_the_release_stale(wheelseal, tmp_path):
    paths = [make_wheel(tmp_path, version=v, platform="any") for v in ("1.0", "unknown")]
    reports = wheelseal.reports("check", *paths, status=1)
    assert [len(report.findings("release-version")) for report in reports] == [0, 1]


def test_a_waiver_reaches_the_comparisons(wheelseal, tmp_path):
    paths = wheels(tmp_path, PACKAGE | SUB, PACKAGE)
    reports = wheelseal.reports("check", *paths, "--strict", "--ignore", "package-missing:*/sub")
    assert [report["waived"] for report in reports] == [0, 1]


def against(wheelseal, folder, old, new, *options, requires_python=">=3"):
    """The messages, for tags that are given with spaces between them."""
    (folder / "old").mkdir()
    for tags in old.split():
        (folder / f"old/demo-0.9-{tags}.whl").touch()
    (folder / "old/README").touch()
    metadata = f"Name: demo\nVersion: 1.0\nRequires-Python: {requires_python}\n"
    for tags in new.split():
        kinds = dict(zip(("python", "abi", "platform"), tags.split("-"), strict=True))
        make_wheel(folder / "dist", {"demo-1.0.dist-info/METADATA": metadata}, **kinds)
    reports = wheelseal.reports("check", "dist/*", "--baseline", "old", *options)
    findings = [f for report in reports for f in report.findings()]
    return [f["message"] for f in findings if f["rule"] in ("platform-missing", "minimum-raised")]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("cp39-abi3-win32 cp39-abi3-win_amd64", "cp39-abi3-win_amd64", "no wheel for win32"),
        ("cp312-cp312-win32", "cp311-cp311-win32 cp312-cp312-win_amd64", "for cp312 on win32"),
        ("cp314-cp314t-win32", "cp39-abi3-win32", "no wheel for cp314t"),
        ("pp311-pypy311_pp73-win32", "cp39-abi3-win32", "no wheel for pp311"),
        ("cp39-abi3-win32", "cp310-abi3-win32", "no wheel for cp39"),
        ("cp311-abi3-win32", "cp311-cp311-win32", "no wheel for cp312"),
        ("cp311-abi3-win32", "cp314-abi3-win32", "no wheel for cp311"),
        ("py3-none-win32", "cp311-cp311-win32", "no wheel for cp312"),
        ("cp38-abi3-win32", "py3-none-win_amd64", "no wheel for win32"),
        ("py3-none-any", "cp39-abi3-win32", "no wheel for any"),
        ("py3-none-macosx_11_0_universal2", "py3-none-macosx_11_0_arm64", "for macosx_x86_64"),
        ("py3-none-musllinux_1_2_i686", "py3-none-manylinux_2_17_i686", "for musllinux_i686"),
        ("py3-none-manylinux2014_i686", "py3-none-manylinux_2_28_i686", "from 2.17 to 2.28"),
        ("py3-none-macosx_10_9_x86_64", "py3-none-macosx_10_13_universal2", "from 10.9 to 10.13"),
        ("py3-none-android_21_x86_64", "py3-none-android_24_x86_64", "from 21 to 24"),
        (
            "py3-none-manylinux_2_17_i686 py3-none-manylinux_2_34_i686",
            "py3-none-manylinux_2_28_i686 py3-none-manylinux_2_34_i686",
            "from 2.17 to 2.28",
        ),
    ],
)
def test_users_who_are_left_out(wheelseal, tmp_path, old, new, words):
    (message,) = against(wheelseal, tmp_path, old, new)
    assert words in message


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("cp311-cp311-win32 cp312-cp312-win32", "cp310-abi3-win32"),
        ("cp315-cp315t-win32 cp315-cp315-win32", "cp315-abi3.abi3t-win32"),
        ("cp39-cp39-win32 cp38-abi3-win32", "cp310-abi3-win32"),
        ("cp312-cp312-win32 pp311-pypy311_pp73-win_arm64", "py3-none-any"),
        ("pp311-pypy311_pp73-win32", "pp311-pypy311_pp80-win32"),
        ("py3-none-manylinux2014_i686", "py3-none-manylinux_2_28_i686.manylinux_2_17_i686"),
        (
            "py3-none-macosx_10_9_universal2",
            "py3-none-macosx_10_9_x86_64 py3-none-macosx_11_0_arm64",
        ),
    ],
)
def test_users_who_are_still_served_or_were_given_up(wheelseal, tmp_path, old, new):
    assert against(wheelseal, tmp_path, old, new, requires_python=">=3.10") == []


def test_a_loss_is_waived_by_the_old_name(wheelseal, tmp_path):
    old = "py3-none-win32 py3-none-win_arm64"
    messages = against(
        wheelseal, tmp_path, old, "py3-none-win_amd64", "--ignore=platform-missing:*32*"
    )
    assert messages == ["the release has no wheel for win_arm64"]


def test_a_python_that_is_lost_everywhere_gives_one_message(wheelseal, tmp_path):
    old, new = "cp39-cp39-macosx_11_0_universal2", "cp310-cp310-macosx_11_0_universal2"
    assert against(wheelseal, tmp_path, old, new) == ["the release has no wheel for cp39"]


def test_a_baseline_pattern_without_quotes(wheelseal, tmp_path):
    old, new = wheels(tmp_path / "old", {}, {}, version="0.9"), wheels(tmp_path, {})
    assert "in quotes" in wheelseal("check", *new, "--baseline", *old, status=2).stderr
    wheelseal("check", old[0], "--baseline", old[1])


def test_a_lost_sdist_and_a_baseline_of_another_project(wheelseal, tmp_path):
    (wheel,) = wheels(tmp_path, {})
    lost = wheelseal.check(wheel, "--baseline", make_sdist(tmp_path, version="0.9"))
    assert lost.finding("platform-missing")["message"] == "the release has no sdist"
    other = wheelseal.check(wheel, "--baseline", make_sdist(tmp_path, name="other"))
    assert "not checked" in other.finding("platform-missing")["message"]


def test_each_file_grows_from_its_own_counterpart(wheelseal, tmp_path):
    def release(version, sizes):
        folder = tmp_path / version
        make_sdist(folder, {"data": noise(sizes.pop("sdist"))}, version=version)
        for platform, size in sizes.items():
            make_wheel(folder, {"demo/data": noise(size)}, version=version, platform=platform)

    release("1", {"sdist": 1000, "win32": 5000, "win_amd64": 9000})
    release("2", {"sdist": 5000, "win32": 9000, "win_amd64": 9000, "win_arm64": 9000})
    reports = wheelseal.reports("check", "2/*", "--baseline", "1/*", "--max-growth", "5", status=1)
    assert found(reports, "size-growth", "severity") == [["error"], [], ["note"], ["error"]]
    assert reports[3].finding("size-growth")["details"][1].startswith("demo-2/data adds 4,000")
