"""--add-requirement and --remove-requirement."""

import pytest

from support.wheels import Wheel, make_wheel

NAME = "demo-1.0.dist-info/METADATA"
HEAD = "Metadata-Version: 2.1\r\nName: demo\r\nVersion: 1.0\r\n"
LINES = [
    "Requires-Dist: NVIDIA_cublas (>=13)\r\n",
    "Provides-Extra: fast\r\n",
    "requires-dist:  nvidia.nccl; extra == 'fast'\r\n",
]
TAIL = "Summary: s\r\n\r\nRequires-Dist: nvidia-in-the-readme\r\n"


@pytest.fixture
def wheel(tmp_path):
    text = "".join([HEAD, *LINES, TAIL])
    return make_wheel(tmp_path, {NAME: text}, python="py3", abi="none", platform="any")


@pytest.mark.parametrize("command", [["reseal"], ["repair", "--allow-pure-python-wheel"]])
@pytest.mark.parametrize(
    ("options", "lines"),
    [
        (["--remove-requirement", "Nvidia-Cublas"], LINES[1:]),
        (["--remove-requirement", "nvidia-*"], LINES[1:2]),
        (["--add-requirement", "nvidia-cublas>=13"], LINES),
        (
            [
                "--add-requirement",
                " nvidia-cublas>=12, <14",
                "--remove-requirement",
                "nvidia-cublas",
            ],
            [*LINES[1:], "Requires-Dist: nvidia-cublas>=12, <14\r\n"],
        ),
    ],
)
def test_only_the_lines_that_are_named_change(wheelseal, wheel, command, options, lines):
    output = wheelseal.report(*command, wheel, *options).output
    assert Wheel(output)[NAME].decode() == "".join([HEAD, *lines, TAIL])
    again = wheelseal.report(*command, output, *options, "-w", "again").output
    assert again.read_bytes() == output.read_bytes()


def test_the_first_requirement_follows_the_other_fields(wheelseal, tmp_path):
    report = wheelseal.reseal(make_wheel(tmp_path), "--add-requirement=a", "--remove-requirement=b")
    assert Wheel(report.output)[NAME].endswith(b"Version: 1.0\nRequires-Dist: a\n")
    assert "--remove-requirement b" in report.finding("option-unused")["message"]


@pytest.mark.parametrize(
    "option",
    [
        "--add-requirement=numpy 2",
        "--add-requirement=numpy\n\n>=2",
        "--add-requirement=numpy,scipy",
        "--remove-requirement=numpy>=2",
    ],
)
def test_what_is_no_requirement_is_a_usage_error(wheelseal, wheel, option):
    assert "is not one" in wheelseal("reseal", wheel, option, status=2).stderr


@pytest.mark.parametrize(
    ("old", "new", "status"),
    [
        ("a==1.0", "A==2.0", 2),
        ("a<2; os_name == 'posix'", "a>=2", 2),
        ("a>1,<3", "a!=2.*", 0),
        ("a==1; python_version < '3.12'", "a==2; python_version >= '3.12'", 0),
    ],
)
def test_a_requirement_must_not_contradict_another(wheelseal, tmp_path, old, new, status):
    wheel = make_wheel(tmp_path, requires=[old])
    report = wheelseal.reseal(wheel, "--add-requirement", new, status=status)
    assert ("add --remove-requirement a" in report.get("error", "")) == (status == 2)
