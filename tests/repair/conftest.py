import pytest

pytest.register_assert_rewrite("repair.machine")

from repair.machine import Machine  # noqa: E402


@pytest.fixture
def machine(wheelseal, tmp_path):
    return Machine(wheelseal, tmp_path)
