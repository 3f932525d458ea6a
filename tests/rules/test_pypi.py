"""What PyPI would reject. `packaging`, which PyPI itself asks, judges the metadata too."""

import configparser
import zipfile

import pytest
from packaging.metadata import Metadata

from rules.specimens import INFO, wheel_of
from support.wheels import Wheel

START = "Metadata-Version: {}\nName: demo\nVersion: 1.0\n"


def rejections(wheelseal, path):
    report = wheelseal.check(path, "--pypi", status=None)
    return [finding["message"] for finding in report.findings("pypi-upload", "error")]


def with_metadata(folder, text):
    return wheel_of(folder, {f"{INFO}/METADATA": text, f"{INFO}/licenses/LICENSE": "MIT"})


def test_it_says_what_is_not_checked_and_passes_strict(wheelseal, tmp_path):
    finding = wheelseal.check(wheel_of(tmp_path), "--pypi", "--strict").finding("pypi-upload")
    assert finding["message"] == "not checked: README rendering, and what only PyPI knows"


def test_platform_tags(wheelseal, tmp_path):
    taken = "any win_arm64 linux_armv7l manylinux_2_39_riscv64 macosx_10_9_x86_64 macosx_14_0_arm64"
    refused = "linux_x86_64 manylinux1_aarch64 manylinux_2_36_loongarch64 macosx_14_2_arm64"
    path = wheel_of(tmp_path, platform=".".join([*taken.split(), *refused.split()]))
    assert [text.split()[7].strip(";") for text in rejections(wheelseal, path)] == refused.split()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"name": "Demo"}, "must start with demo"),
        ({"name": "de.mo"}, "must start with de_mo"),
        ({"build": "1" * 205}, "stores at most 246"),
    ],
)
def test_file_names(wheelseal, tmp_path, options, words):
    (message,) = rejections(wheelseal, wheel_of(tmp_path, **options))
    assert words in message


def test_dist_info_is_spelled_as_the_file_is(wheelseal, tmp_path):
    path = wheel_of(tmp_path, name="Demo")
    path = path.rename(path.with_name(path.name.lower()))
    assert wheelseal.check(path).findings() == []
    assert rejections(wheelseal, path) == [f"PyPI looks for {INFO}, spelled as in the file name"]


def test_a_zip_bomb(wheelseal, tmp_path):
    (message,) = rejections(wheelseal, wheel_of(tmp_path, {"demo/zeros": bytes(64 << 20)}))
    assert "over 50 times" in message


def test_the_default_limit_can_be_raised(wheelseal, tmp_path):
    path = wheel_of(tmp_path)
    with path.with_name("padded").open("wb") as padded:
        padded.seek(100 << 20)
        with zipfile.ZipFile(padded, "w") as archive:
            for name, data in Wheel(path).items():
                archive.writestr(name, data)
    path.with_name("padded").rename(path)
    finding = wheelseal.check(path, "--pypi", status=1).finding("size-wheel")
    assert "limit of 104,857,600 bytes" in finding["message"]
    assert not wheelseal.check(path, "--pypi", "--max-size", "1G", status=1).findings("size-wheel")


def test_bzip2(wheelseal, tmp_path):
    path = wheel_of(tmp_path)
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("demo/a.py", "a", zipfile.ZIP_BZIP2)
    assert rejections(wheelseal, path) == ["the member is neither stored nor deflated"]


def test_what_only_pypi_rejects_in_the_archive(wheelseal, tmp_path):
    path = wheel_of(tmp_path)
    with zipfile.ZipFile(path, "a") as archive:
        archive.infolist()[0].comment = b"made by hand"
        archive.comment = b""  # makes zipfile write the directory again
    assert wheelseal.check(path).rules("warning") == {"zip-structure"}
    assert wheelseal.check(path, "--pypi", status=1).rules("error") == {"zip-structure"}


@pytest.mark.parametrize(
    ("version", "fields"),
    [
        ("2.0", ""),
        ("2.1", "License-Expression: MIT"),
        ("1.1", "Requires-Dist: numpy"),
        ("2.4", "Summary: one\nSummary: two"),
        ("2.4", "Summary: one\n two"),
        ("2.4", "Requires-Dist: numpy >= "),
        ("2.4", "Requires-Python: 3.9"),
        ("2.4", "Provides-Extra: -gpu"),
        ("2.4", "Dynamic: version"),
        ("2.4", "Dynamic: colour"),
        ("2.4", "License-File: ../LICENSE"),
        ("2.4", "Description-Content-Type: text/html"),
        ("2.4", "Description-Content-Type: text/plain; charset=latin-1"),
        ("2.4", "Description-Content-Type: text/markdown; variant=Original"),
        ("2.4", "Project-URL: Home, https://a.example\nProject-URL: Home, https://b.example"),
        ("2.5", "Import-Name: 2demo"),
    ],
)
def test_metadata_that_packaging_rejects(wheelseal, tmp_path, version, fields):
    text = f"{START.format(version)}{fields}\n"
    with pytest.raises(ExceptionGroup):
        Metadata.from_email(text)
    assert len(rejections(wheelseal, with_metadata(tmp_path, text))) == 1


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ("Summary: " + "é" * 513, "over 512 characters"),
        ("Requires-Dist: numpy @ https://a.example/numpy.whl", "is a direct URL"),
        ("Author-email: nobody", "not an email address"),
        ("Author-email: Jane Doe jane@example.org", "not an email address"),
        ("Author-email: Jane <jane..doe@example.org>", "not an email address"),
        ("Maintainer-email: Jane <jane@box.local>", "not an email address"),
        ("Home-page: https://a.example:port/", "not an http or https URL"),
        ("Home-page: a.example", "not an http or https URL"),
        ("Project-URL: Home, git@a.example:demo", "not an http or https URL"),
        ("Project-URL: https://a.example", "label, URL"),
        (f"Project-URL: {'a' * 33}, https://a.example", "over 32 characters"),
        ("License: MIT\nLicense-Expression: MIT", "cannot be given with License"),
        ("License-File: COPYING", "not in .dist-info/licenses"),
        ("Author: \udce9", "not in UTF-8"),
    ],
)
def test_metadata_that_pypi_adds_to_that(wheelseal, tmp_path, fields, words):
    text = f"{START.format('2.4')}{fields}\n".encode(errors="surrogateescape")
    (message,) = rejections(wheelseal, with_metadata(tmp_path, text))
    assert words in message


@pytest.mark.parametrize(
    "field",
    [
        *(f"Author-email: {name} <a@example.org>" for name in ("Åsa", "Михаил", "公司", "Lalà")),
        "Author-email: Jane Doe <>",
        'Author-email: "Doe, Jane" <jane+pypi@example.org>',
        "Author-email: jane@example.org (Jane Doe)",
        "Author-email: åsa@exämple.org",
        "Home-page: https://example.org/Åà",
        "Project-URL: Docs, https://user:word@example.org:8080/User Guide",
        "Requires-Dist: a; platform_version == 'Å'",
        "Description-Content-Type: text/plain; author=Åsa",
    ],
)
def test_metadata_that_pypi_takes(wheelseal, tmp_path, field):
    assert rejections(wheelseal, with_metadata(tmp_path, f"{START.format('2.4')}{field}\n")) == []


@pytest.mark.parametrize("build", [None, "1"])
def test_a_variant_label_is_called_that(wheelseal, tmp_path, build):
    path = wheel_of(tmp_path, build=build)
    path = path.rename(path.with_name(f"{path.stem}-cu128.whl"))
    assert "variant label" in wheelseal("check", path, status=2).stderr


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_metadata_at_the_limits(wheelseal, tmp_path, newline):
    text = START.format("2.5") + (
        f"Summary: {'é' * 512}\n"
        "Author-email: A. Author <a@a.example>, b@b.example\n"
        "Home-page: UNKNOWN\n"
        f"Project-URL: {'a' * 32}, https://a.example/a,b\n"
        "Description-Content-Type: text/markdown; charset=UTF-8; variant=GFM\n"
        "Requires-Dist: numpy[a,b] (>=1.21,<3); python_version < '3.13' and extra == 'gpu'\n"
        "Requires-Python: >=3.9, !=3.10.*\n"
        "Dynamic: license-file\n"
        "License-Expression: MIT\n"
        "License-File: LICENSE\n"
        "Import-Name: demo._core ; private\n"
        "\nSummary: this is the description\n"
    )
    Metadata.from_email(text)
    assert rejections(wheelseal, with_metadata(tmp_path, text.replace("\n", newline))) == []


def test_what_setuptools_and_twine_make_of_early_and_unknown_fields(wheelseal, tmp_path):
    path = with_metadata(tmp_path, START.format("2.1") + "License-File: COPYING\nColour: red\n")
    (warning,) = wheelseal.check(path, "--pypi").findings("pypi-upload", "warning")
    assert warning["message"].startswith("Colour is not a metadata field")


@pytest.mark.parametrize(
    "text",
    [
        "[console_scripts]\r\n  a-b.c = demo:a\r\n  B = demo:b\r\n  b = demo:b\r\n# note\r\n",
        "[plugins]\nany name = demo:a\n  [continued]\n[other]\nany name = demo:a\n",
        "a = demo:a\n",
        "\ufeff[a]\n",
        "[a]\nb: demo\n",
        "[a]\nb = 1\nb = 2\n",
        "[a]\n[a]\n",
    ],
)
def test_entry_points_are_read_as_configparser_reads_them(wheelseal, tmp_path, text):
    parser = configparser.ConfigParser(delimiters=["="])
    parser.optionxform = str
    try:
        parser.read_string(text)
        faults = 0
    except configparser.Error:
        faults = 1
    path = wheel_of(tmp_path, {f"{INFO}/entry_points.txt": text})
    assert len(rejections(wheelseal, path)) == faults


def test_the_name_of_a_script(wheelseal, tmp_path):
    path = wheel_of(tmp_path, {f"{INFO}/entry_points.txt": "[gui_scripts]\n../run = demo:a\n"})
    (message,) = rejections(wheelseal, path)
    assert message.startswith("line 2 names a script")
