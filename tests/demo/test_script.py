"""scripts/demo, which stops by itself if any of its commands has the wrong exit status."""

import pytest

from support.programs import ROOT, WHEELSEAL, run

pytestmark = pytest.mark.full


def test_the_repaired_wheel_computes_without_its_build_machine(tmp_path):
    output = run(ROOT / "scripts/demo", tmp_path, WHEELSEAL).stdout
    assert not (tmp_path / "builder").exists()
    assert "[[19.0, 22.0], [43.0, 50.0]]\n" in output
    assert "{'OpenBLAS threading': 'OpenMP', 'cuDNN': 91000, 'cuBLAS': 120800}\n" in output
