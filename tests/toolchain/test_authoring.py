"""What authors build on: the common parts, and the worked reduction."""

import re
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
ROW_SUM = ROOT / "examples/row-sum"


def test_a_package_from_the_first_starter_still_passes(wgk, has_f16):
    """Its files are as `wgk new` once wrote them, and must not follow the starter."""
    folder = ROOT / "tests/toolchain/early-starter"
    passes = 5 if has_f16 else 3
    assert f"{passes} passed, 0 failed" in wgk("test", folder, "--all-variants").stdout
    assert wgk("verify", folder).stderr == ""


def test_the_row_sum_passes_as_source_and_packed(wgk, tmp_path, has_f16):
    wgk("pack", ROW_SUM, tmp_path / "repo")
    for package in (ROW_SUM, tmp_path / "repo"):
        assert f"{5 if has_f16 else 4} passed, 0 failed" in wgk("test", package).stdout


@pytest.mark.parametrize("shape", [(7,), (33, 20), (2, 3, 1001)])
def test_the_row_sum_agrees_with_numpy(wgk, tmp_path, shape):
    x = np.random.default_rng(0).normal(size=shape).astype(np.float32)
    np.save(tmp_path / "x.npy", x)
    wgk("run", ROW_SUM, "--input", f"x={tmp_path}/x.npy", "--output", f"y={tmp_path}/y.npy")
    np.testing.assert_allclose(np.load(tmp_path / "y.npy"), x.sum(axis=-1), atol=1e-4)


def test_each_documented_part_exists():
    named = re.findall(r"`common/([a-z./-]+)`", (ROOT / "docs/parts.md").read_text())
    assert len(named) >= 10
    assert [name for name in named if not (ROOT / "kernels/common" / name).exists()] == []
