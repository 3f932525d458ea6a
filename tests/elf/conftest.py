import pytest

pytest.register_assert_rewrite("elf.judges", "elf.workshop")

from elf.workshop import Target, Workshop  # noqa: E402


@pytest.fixture(scope="session")
def shop(tmp_path_factory):
    """For this machine."""
    return Workshop(tmp_path_factory.mktemp("elf"), Target())
