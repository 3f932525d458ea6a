"""src/platform against the policies of the installed auditwheel, so that any drift shows."""

import json
import re
from importlib.resources import files
from typing import NamedTuple

import pytest

from support.programs import run, tool

pytestmark = pytest.mark.full


class Policy(NamedTuple):
    tags: list[str]
    arch: str
    versions: set[str]
    libraries: set[str]
    banned: set[tuple[str, str]]


def read_policies(kind):
    """The oldest first, for each machine."""
    entries = json.loads((files("auditwheel.policy") / f"{kind}-policy.json").read_text())
    return [
        Policy(
            [f"{name}_{arch}" for name in (entry["name"], *entry["aliases"])],
            arch,
            {f"{family}_{number}" for family, numbers in families.items() for number in numbers},
            set(entry["lib_whitelist"]),
            {(lib, symbol) for lib, symbols in entry["blacklist"].items() for symbol in symbols},
        )
        for entry in sorted(entries, key=lambda entry: -entry["priority"])
        for arch, families in entry["symbol_versions"].items()
    ]


def all_policies():
    return read_policies("manylinux") + read_policies("musllinux")


def assert_answers(expected):
    assert expected
    answers = run(tool("policy"), input="".join(f"{q}\n" for q in expected)).stdout.splitlines()
    differences = [
        f"{question}: {answer}, but auditwheel says {wanted}"
        for (question, wanted), answer in zip(expected.items(), answers, strict=True)
        if answer != wanted
    ]
    assert not differences, "\n".join(differences)


def verdict(is_allowed):
    return "yes" if is_allowed else "no"


def successors(versions):
    """For each family, a version that is newer than all of these."""
    newest = {}
    for version in versions:
        if match := re.fullmatch(r"([A-Z]+)_([\d.]+)", version):
            number = [int(part) for part in match[2].split(".")]
            newest[match[1]] = max(newest.get(match[1], []), number)
    return {
        f"{family}_{'.'.join(map(str, [*number[:-1], number[-1] + 1]))}"
        for family, number in newest.items()
    }


def test_symbol_versions():
    policies, known = read_policies("manylinux"), {}
    for policy in policies:
        known.setdefault(policy.arch, set()).update(policy.versions)
    everywhere = set().union(*known.values())
    refused = successors(everywhere) | {"GLIBC_PRIVATE", "GLIBC_ABI_NOT_YET_INVENTED"}
    assert_answers(
        {
            f"{policy.tags[0]} version {version}": verdict(version in policy.versions)
            for policy in policies
            for version in known[policy.arch] | refused
        }
    )


def test_versions_of_other_families_are_free():
    names = "OPENSSL_3.0.0", "GFORTRAN_8", "GLIBCISH_9", "Base"
    assert_answers({f"manylinux_2_5_x86_64 version {name}": "yes" for name in names})


def test_libraries():
    others = {"libcrypt.so.1", "libgomp.so.1", "libz.so", "libncursesw.so.5", "libcuda.so.1"}
    known = set().union(*(policy.libraries for policy in all_policies())) | others
    # The loader of musl takes these names for its own C library, which auditwheel does not know.
    musl_itself = {lib for lib in known if re.match(r"lib(c|m|dl|rt|util|pthread)\.", lib)}
    assert_answers(
        {
            f"{policy.tags[0]} library {lib}": verdict(
                lib in policy.libraries or ("musl" in policy.tags[0] and lib in musl_itself)
            )
            for policy in all_policies()
            for lib in known
        }
    )


def test_banned_symbols():
    known = set().union(*(policy.banned for policy in all_policies()))
    symbols = {symbol for _, symbol in known} | {"inflate", "malloc"}
    assert_answers(
        {
            f"{policy.tags[0]} symbol {lib} {symbol}": verdict((lib, symbol) not in policy.banned)
            for policy in all_policies()
            for lib in {lib for lib, _ in known} & policy.libraries
            for symbol in symbols
        }
    )


@pytest.mark.parametrize("family", ["manylinux", "musllinux"])
def test_each_level_rounds_up_to_a_policy_and_its_alias(family):
    expected = {}
    for policy in read_policies(family):
        kind, major, level, arch = policy.tags[0].split("_", 3)
        for lower in range(int(level) + 1):
            expected.setdefault(f"{kind}_{major}_{lower}_{arch} earns", " ".join(policy.tags))
        expected |= {f"{alias} earns": " ".join(policy.tags) for alias in policy.tags}
    assert_answers(expected)
