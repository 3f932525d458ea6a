import random
import shutil

import pytest

from support.programs import WHEELSEAL, run
from support.wheels import make_wheel, tamper

NAME = "demo-1.0-py3-none-any.whl"
MODES = {
    "new folder": [],
    "over an earlier output": [],
    "in place": ["--in-place"],
    "in place, renamed": ["--in-place", "--build=1"],
}


class Scene:
    """A folder in which one `reseal` can be run over and over."""

    def __init__(self, folder, mode):
        self.folder, self.mode = folder, mode
        self.input = folder / "dist" / NAME
        self.arguments = ["reseal", f"dist/{NAME}", "--temp-dir", "temp", *MODES[mode]]
        members = {"demo/noise": random.Random(0).randbytes(120_000), "demo/text": "text" * 999}
        tags = {"python": "py3", "abi": "none", "platform": "any"}
        make_wheel(self.input.parent, members, stored=["demo/text"], **tags)
        self.original = tamper(self.input, {"demo/new": ""}).read_bytes()
        self.before = self.reset()
        run(WHEELSEAL, *self.arguments, cwd=folder)
        self.after = self.files()
        assert self.reset() != self.after

    def reset(self):
        shutil.rmtree(self.folder)
        self.input.parent.mkdir(parents=True)
        self.input.write_bytes(self.original)
        (self.folder / "temp").mkdir()
        if self.mode == "over an earlier output":
            (self.folder / "wheelhouse").mkdir()
            (self.folder / "wheelhouse" / NAME).write_text("an earlier output")
        return self.files()

    def files(self):
        return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}

    @property
    def safe_states(self):
        """Renaming in place writes the new wheel before it removes the old."""
        return self.before, self.before | self.after, self.after


@pytest.fixture(params=MODES)
def each_scene(request, tmp_path):
    return Scene(tmp_path / "scene", request.param)


@pytest.fixture
def scene(tmp_path):
    return Scene(tmp_path / "scene", "new folder")
