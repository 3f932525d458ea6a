import pytest

from support.compilers import HOST

pytest.register_assert_rewrite("elf.judges", "elf.workshop")

from elf.workshop import Workshop  # noqa: E402


@pytest.fixture(scope="session")
def shop(tmp_path_factory):
    """For this machine."""
    return Workshop(tmp_path_factory.mktemp("elf"), HOST)
