"""What `check`, `repair`, `reseal` and `rules` print for a person."""

import hashlib
import json
import re

import pytest

from support.compilers import HOST, place
from support.wheels import make_wheel, tamper


def pure_wheel(folder, members=None, **options):
    return make_wheel(folder, members, python="py3", abi="none", platform="any", **options)


def with_unlisted(folder, count, members=None):
    return tamper(pure_wheel(folder, members), {f"demo/{i:05}.py": "" for i in range(count)})


def lines_of(process):
    return process.stdout.splitlines()


def test_a_clean_wheel_gives_its_name_and_a_verdict(wheelseal, tmp_path):
    members = {"demo/_core.abi3.so": HOST.extension("_core")}
    path = make_wheel(tmp_path, members, platform=f"manylinux_2_17_{HOST.arch}")
    assert lines_of(wheelseal("check", path.name)) == [path.name, "passed: no findings"]


def test_a_finding_gives_rule_file_fact_and_remedy(wheelseal, tmp_path):
    path = tamper(pure_wheel(tmp_path, {"demo/a.py": "1"}), {"demo/a.py": "22"})
    finding = wheelseal.check(path, status=1).finding("record-stale")
    lines = lines_of(wheelseal("check", path, status=1))
    assert lines[1] == f"error[record-stale]: demo/a.py: {finding['message']}"
    assert lines[2] == f"    {finding['details'][0]}"
    assert f"remedy: {finding['remedy']}" in " ".join(" ".join(lines[3:]).split())
    assert lines[-1] == "failed: 1 error"


def test_twelve_thousand_repeats_give_a_page(wheelseal, tmp_path):
    path = with_unlisted(tmp_path, 12000)
    text = wheelseal("check", path, status=1).stdout
    assert len(text.splitlines()) < 15
    assert len(re.findall(r"demo/\d{5}\.py", text)) == 4
    assert "and 11,996 more" in text
    assert text.count("remedy:") == 1
    assert text.endswith("failed: 12,000 errors\n")


def test_many_different_messages_of_one_rule_are_cut_and_counted(wheelseal, tmp_path):
    needs = [HOST.library("libneed.so")]
    module = HOST.extension("_core", needs=needs).read_bytes()
    members = {
        f"demo/{i}/_core.abi3.so": module.replace(b"libneed.so", b"libne%02d.so" % i)
        for i in range(20)
    }
    text = wheelseal("check", make_wheel(tmp_path, members), status=1).stdout
    assert text.count("error[lib-missing]") == 5
    assert "and 15 more of this rule" in text


@pytest.mark.parametrize("form", ["text", "github"])
def test_verbose_cuts_nothing(wheelseal, tmp_path, form):
    text = wheelseal("check", "-v", "--format", form, with_unlisted(tmp_path, 60), status=1).stdout
    assert len(set(re.findall(r"demo/\d{5}\.py", text))) == 60
    assert "-v lists all" not in text


def test_quiet_gives_only_errors(wheelseal, tmp_path):
    stray = {"demo/__pycache__/a.pyc": ""}
    assert wheelseal("check", "-q", pure_wheel(tmp_path, stray)).stdout == ""
    path = with_unlisted(tmp_path, 1, stray)
    assert "warning[stray-file]" in wheelseal("check", path, status=1).stdout
    text = wheelseal("check", "-q", path, status=1).stdout
    assert text.startswith(f"{path}\nerror[record-stale]")
    assert "stray-file" not in text


def test_waivers_are_counted(wheelseal, tmp_path):
    path = with_unlisted(tmp_path, 3, {"demo/__pycache__/a.pyc": ""})
    lines = lines_of(wheelseal("check", "--ignore", "record-stale", path))
    assert lines[-1] == "passed: 1 warning, 3 waived"
    assert wheelseal.check("--ignore", "record-stale", path)["waived"] == 3


def test_binaries_for_another_system_are_said_to_be_unexamined(wheelseal, tmp_path):
    path = make_wheel(tmp_path, {"demo/_core.so": b"ELF"}, platform="freebsd_14_amd64")
    assert "binaries were not examined" in wheelseal("check", path).stdout
    assert wheelseal.check(path)["unexamined_binaries"] is True


def test_several_wheels_end_with_totals(wheelseal, tmp_path):
    good, bad = pure_wheel(tmp_path, name="good"), with_unlisted(tmp_path, 1)
    broken = tmp_path / "broken-1-py3-none-any.whl"
    broken.write_text("not an archive")
    lines = lines_of(wheelseal("check", good, bad, broken, status=2))
    assert lines[-1] == "3 wheels: 1 passed, 1 failed, 1 could not be processed"


def test_colour_adds_nothing_but_colour(wheelseal, tmp_path):
    path = with_unlisted(tmp_path, 9)
    coloured = wheelseal("check", "--color", "always", path, status=1).stdout
    assert "\x1b[1;31merror[record-stale]\x1b[0m" in coloured
    assert re.sub(r"\x1b\[[\d;]*m", "", coloured) == wheelseal("check", path, status=1).stdout


@pytest.fixture
def repairable(tmp_path):
    base = HOST.library("libbase.so.1")
    top = HOST.library("liblonger.so.2", needs=[base])
    path = make_wheel(tmp_path, {"demo/_core.abi3.so": HOST.extension("_core", needs=[top])})
    place(tmp_path / "root/lib", base, top)
    return path.name, "--sysroot", "root", "--ldpaths", "/lib"


def test_actions_are_aligned_and_followed_by_path_and_hash(wheelseal, tmp_path, repairable):
    lines = lines_of(wheelseal("repair", *repairable))
    bundled = [line for line in lines if line.startswith("  bundle ")]
    assert len(bundled) == 2
    assert len({line.index(" from root/lib") for line in bundled}) == 1
    (output,) = (tmp_path / "wheelhouse").iterdir()
    assert lines[-2:] == [
        f"wrote  wheelhouse/{output.name}",
        f"sha256 {hashlib.sha256(output.read_bytes()).hexdigest()}",
    ]


@pytest.mark.parametrize("flag", ["-v", "--dry-run"])
def test_the_details_of_a_repair_are_given_on_demand(wheelseal, repairable, flag):
    brief, full = (wheelseal("repair", *repairable, *flags).stdout for flags in ([], [flag]))
    assert "RPATH $ORIGIN/../demo.libs" in brief
    for detail in "from root/lib/libbase.so.1", "for _core", "liblonger.so.2 -> ", "/WHEEL":
        assert detail in full
        assert detail not in brief


@pytest.mark.parametrize("flags", [[], ["-v"]])
def test_a_repair_fits_a_hundred_columns(wheelseal, tmp_path, flags):
    needs = [HOST.library(f"libwith_a_name_that_is_long_{i}.so.1") for i in range(4)]
    members = {f"demo/{'deep/' * 12}_core.abi3.so": HOST.extension("_core", needs=needs)}
    place(tmp_path / "root/opt/far/away/from/here/lib", *needs)
    search = "--sysroot", "root", "--ldpaths", "/opt/far/away/from/here/lib"
    lines = lines_of(wheelseal("repair", make_wheel(tmp_path, members).name, *search, *flags))
    assert max(map(len, lines)) <= 100
    assert sum("from root/opt/far/away/from/here/lib" in line for line in lines) == 4


def test_a_dry_run_names_what_it_would_write(wheelseal, repairable):
    planned = lines_of(wheelseal("repair", "--dry-run", *repairable))[-1]
    assert planned == f"would write {wheelseal('repair', '-q', *repairable).stdout.strip()}"


def test_a_repair_that_fails_a_rule_says_that_nothing_was_written(wheelseal, repairable):
    lines = lines_of(wheelseal("repair", "--max-size", "1K", *repairable, status=1))
    assert lines[-1] == "failed: 1 error; nothing was written"


def test_rules_are_listed_and_explained(wheelseal):
    rules = json.loads(wheelseal("rules", "--format", "json").stdout)["rules"]
    listed = [line.split(maxsplit=2) for line in lines_of(wheelseal("rules"))]
    assert listed == [[rule["id"], rule["severity"], rule["summary"]] for rule in rules]

    (rule,) = json.loads(wheelseal("rules", "tag-floor", "--format", "json").stdout)["rules"]
    lines = lines_of(wheelseal("rules", "tag-floor"))
    expected = "error[tag-floor]: {summary} {explanation} remedy: {remedy}".format(**rule)
    assert " ".join(lines).split() == expected.split()
    assert max(map(len, lines)) <= 100


def test_github_gets_one_annotation_for_each_rule(wheelseal, tmp_path):
    path = with_unlisted(tmp_path, 30, {"demo/100%.pyc": ""})
    lines = lines_of(wheelseal("check", "--format", "github", path, status=1))
    error, warning = [line for line in lines if line.startswith("::")]
    assert error.startswith(f"::error title=record-stale::{path.name}: demo/00000.py: ")
    assert "%0A    remedy: " in error
    assert warning.startswith(f"::warning title=stray-file::{path.name}: demo/100%25.pyc: ")
    assert lines[-1] == "failed: 30 errors, 1 warning"


def test_github_gets_an_annotation_for_an_unreadable_wheel(wheelseal, tmp_path):
    (tmp_path / "a-1-py3-none-any.whl").write_text("not an archive")
    process = wheelseal("check", "--format", "github", "a-1-py3-none-any.whl", status=2)
    assert process.stdout.startswith("::error title=wheelseal::a-1-py3-none-any.whl: ")
