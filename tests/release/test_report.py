"""The report on many files: the table, each finding once, annotations and the job summary."""

import json
import re

import pytest

from rules.specimens import calling, module_wheel
from support.compilers import HOST
from support.sdists import make_sdist
from support.wheels import make_wheel, tamper

PLATFORMS = ["ios_13_0_arm64_iphoneos", "android_24_x86_64", "any"]
STRAY = {"demo/a.pyc": ""}


def pure(folder, members=None, **options):
    return make_wheel(
        folder, members, **{"python": "py3", "abi": "none", "platform": "any"} | options
    )


@pytest.fixture
def release(tmp_path):
    """25 files in dist/, of which those for Android have a stray file."""
    make_sdist(tmp_path / "dist")
    for platform in PLATFORMS:
        for minor in range(8, 16):
            members = STRAY if "android" in platform else {"demo/a.txt": ""}
            pure(tmp_path / "dist", members, python=f"py3{minor}", platform=platform)
    return "dist/*"


def annotations(process):
    return [line for line in process.stdout.splitlines() if line.startswith("::")]


def test_a_few_files_have_a_row_each(wheelseal, tmp_path):
    (tmp_path / "broken-1.tar.gz").touch()
    paths = (
        make_sdist(tmp_path, STRAY),
        make_sdist(tmp_path, name="b"),
        make_sdist(tmp_path, STRAY, name="c"),
    )
    lines = wheelseal("check", *paths, "broken-1.tar.gz", "--strict", status=2).stdout.splitlines()
    assert lines[:9] == [
        "passed  b-1.0.tar.gz",
        "failed  demo-1.0.tar.gz  1 error",
        "failed  c-1.0.tar.gz     1 error",
        "unread  broken-1.tar.gz",
        "",
        "error[stray-file]: demo-1.0/demo/a.pyc: the file is compiled bytecode, which installers"
        " make",
        "        themselves",
        "    likewise c-1.0/demo/a.pyc",
        "    in demo-1.0.tar.gz",
    ]
    assert lines[-1] == "4 files: 1 passed, 2 failed, 1 could not be processed"


def test_many_have_a_row_for_each_platform(wheelseal, release):
    text = wheelseal("check", release, "--pypi").stdout
    pythons = "py38 py39 py310 py311 py312 py313 py314 py315"
    assert text.startswith("passed  25 files of demo 1.0\n")
    assert re.search(f"\n +any +{pythons}\n", text)
    assert re.search(f"\n +android_24_x86_64 +{pythons} .binaries not", text)
    assert f"    in 8 files of demo 1.0\n        android_24_x86_64  {pythons}" in text
    assert text.count("[stray-file]") == text.count("[pypi-upload]") == 1
    assert "(in all 25 files)" in text
    assert len(text.splitlines()) <= 24
    assert max(map(len, text.splitlines())) <= 100


def test_verbose_names_every_file(wheelseal, tmp_path, release):
    text = wheelseal("check", "-v", release).stdout
    for path in tmp_path.glob(release):
        assert text.count(path.name) == 1 + ("android" in path.name)


def test_quiet_gives_only_the_errors(wheelseal, release):
    assert wheelseal("check", "-q", release).stdout == ""
    assert wheelseal("check", "-q", release, "--strict", status=1).stdout.startswith("error[stray")


def test_each_value_at_fault_is_shown_as_it_is(wheelseal, tmp_path):
    first = make_sdist(tmp_path, fields="Requires-Dist: x 1\nRequires-Dist: y 2")
    second = make_sdist(tmp_path, name="b", fields="Requires-Dist: z 3\nClassifier: Private :: No")
    text = " ".join(wheelseal("check", first, second, "--pypi", "-q", status=1).stdout.split())
    for fact in "x 1 in demo-1.0", "y 2 in demo-1.0", "z 3 in b-1.0", "Private :: No in b-1.0":
        assert fact in text


def test_files_of_one_name_keep_their_folders(wheelseal, tmp_path):
    make_sdist(tmp_path / "a"), make_sdist(tmp_path / "b")
    assert "passed  b/demo-1.0.tar.gz\n" in wheelseal("check", "*/*").stdout


@pytest.mark.threads
@pytest.mark.parametrize("form", ["text", "json"])
def test_the_report_does_not_depend_on_threads(wheelseal, release, form):
    arguments = "check", release, "--pypi", "--baseline", "dist", "--max-growth=0", "--format", form
    assert wheelseal(*arguments, "-j1").stdout == wheelseal(*arguments, "-j4").stdout


def test_signatures_and_attestations_are_passed_over(wheelseal, tmp_path):
    path = make_sdist(tmp_path / "dist")
    endings = [".asc", ".publish.attestation", ".sigstore.json"]
    for ending in endings:
        path.with_name(path.name + ending).touch()
    document = json.loads(wheelseal("check", "dist/*", "--format", "json").stdout)
    assert len(document["wheels"]) == 1
    assert document["passed_over"] == [f"dist/{path.name}{ending}" for ending in endings]
    assert wheelseal("check", "dist/*").stdout.endswith("1 passed; 3 signatures passed over\n")
    assert "only signatures" in wheelseal.check("dist/*.asc", status=2)["error"]
    assert "absent.asc: cannot open" in wheelseal("check", path, "absent.asc", status=2).stderr
    (tmp_path / "dist/notes.txt").touch()
    assert "notes.txt" in wheelseal("check", "dist/*", status=2).stderr


def test_one_annotation_serves_all_the_files(wheelseal, release):
    warning, notice = annotations(wheelseal("check", release, "--pypi", "--format", "github"))
    assert warning.startswith("::warning title=stray-file::demo/a.pyc: ")
    assert "in 8 files of demo 1.0" in warning
    assert notice.startswith("::notice title=pypi-upload::")


@pytest.mark.parametrize("command", ["check", "reseal"])
def test_annotations_beyond_the_limit_go_to_the_log(wheelseal, tmp_path, command):
    for i in range(14):
        (tmp_path / f"broken{i:02}-1-py3-none-any.whl").touch()
    process = wheelseal(command, "*.whl", "--format", "github", status=2)
    assert len(annotations(process)) == 10
    assert annotations(process)[-1].startswith("::error title=wheelseal::the log has 5 more")
    assert len(re.findall(r"broken\d\d-1-py3-none-any.whl: ", process.stdout)) == 14


def test_a_long_annotation_is_cut_and_the_log_has_it_all(wheelseal, tmp_path):
    path = tamper(pure(tmp_path), {f"demo/{i:05}.py": "" for i in range(200)})
    process = wheelseal("check", "-v", path, "--format", "github", status=1)
    (annotation,) = annotations(process)
    assert 4000 < len(annotation.split("::", 2)[2].replace("%0A", "\n")) <= 4096
    assert process.stdout.count("\nerror[record-stale]") == 200


def test_the_job_summary_is_appended_as_inert_text(wheelseal, tmp_path):
    paths = pure(tmp_path, {"demo/</pre><img>&.pyc": ""}), make_sdist(tmp_path)
    summary = tmp_path / "summary.md"
    summary.write_text("earlier\n")
    env = {"GITHUB_STEP_SUMMARY": summary}
    text = wheelseal("check", *paths, "--strict", env=env, status=1).stdout
    assert summary.read_text() == "earlier\n"
    wheelseal("check", *paths, "--strict", "--format", "github", "-q", env=env, status=1)
    escaped = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    assert summary.read_text() == f"earlier\n\n### wheelseal failed\n\n<pre>\n{escaped}</pre>\n"


def test_the_job_summary_stays_under_a_mebibyte(wheelseal, tmp_path):
    path = make_sdist(tmp_path, {f"{i}{'<' * 900}.pyc": "" for i in range(400)})
    wheelseal("check", "-v", path, "--format", "github", "--job-summary", "summary.md")
    text = (tmp_path / "summary.md").read_text()
    assert len(text) < 1 << 20
    assert text.endswith("(the log has the rest)\n</pre>\n")


def test_a_job_summary_that_cannot_be_written(wheelseal, tmp_path):
    options = "--format", "github", "--job-summary", "absent/summary.md"
    stderr = wheelseal("check", make_sdist(tmp_path), *options, status=2).stderr
    assert "cannot write the job summary to absent/summary.md" in stderr


@pytest.mark.threads
@pytest.mark.parametrize("jobs", [1, 3])
def test_wheels_that_share_a_library_get_the_findings_they_get_alone(wheelseal, tmp_path, jobs):
    """One has other bytes under the same CRC and sizes, which must not pass for its siblings'."""
    source = "char table[1 << 20] = {1}; int first(void) { return *table; }"
    library = HOST.library("liba.so", source, flags=["-Wl,-z,execstack"])
    module = HOST.extension("_core", calling("first"), needs=[library], rpath="$ORIGIN")
    paths = [
        module_wheel(tmp_path, module, library, build=str(i), stored=["demo/liba.so"])
        for i in range(6)
    ]
    paths[-1].write_bytes(paths[-1].read_bytes().replace(b"table", b"other"))
    alone = [wheelseal.check(path, status=None) for path in (paths[0], paths[-1])]
    assert "exec-stack" in alone[0].rules()
    assert "zip-structure" in alone[1].rules()
    reports = wheelseal.reports("check", *paths, "-j", jobs, status=1)
    expected = [alone[0]["findings"]] * 5 + [alone[1]["findings"]]
    assert [report["findings"] for report in reports] == expected
