import pytest

from support.wheels import make_wheel


@pytest.fixture
def wheel(tmp_path):
    """A sound pure wheel in dist/."""
    return make_wheel(tmp_path / "dist", {"demo.py": ""}, python="py3", abi="none", platform="any")
