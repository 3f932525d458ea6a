import signal

import pytest

pytest.register_assert_rewrite("support")

from support.command import Wheelseal  # noqa: E402

pytest_plugins = ["support.tiers"]

# A shell ignores SIGINT in a background job, and the programs under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def wheelseal(tmp_path):
    """Runs the program in this test's own folder, so no settings file is found by chance."""
    return Wheelseal(tmp_path)
