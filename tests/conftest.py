import pytest

pytest.register_assert_rewrite("support")

from support.command import Wheelseal  # noqa: E402


@pytest.fixture
def wheelseal(tmp_path):
    """Runs the program in this test's own folder, so no settings file is found by chance."""
    return Wheelseal(tmp_path)
