import pytest

from support.wheels import make_wheel


@pytest.fixture
def pure(tmp_path):
    """Makes a pure wheel in dist/, as `make_wheel` does."""

    def make(members=None, **options):
        tags = {"python": "py3", "abi": "none", "platform": "any"}
        members = {"demo/__init__.py": "value = 1\n"} | (members or {})
        return make_wheel(tmp_path / "dist", members, **tags | options)

    return make
