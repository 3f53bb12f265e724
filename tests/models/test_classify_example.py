"""examples/classify.py with pretrained weights, which it downloads."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
from PIL import Image

import wgk

EXAMPLE = Path(__file__).resolve().parents[2] / "examples" / "classify.py"


def classify(*arguments):
    return subprocess.run(
        [sys.executable, EXAMPLE, *arguments],
        env=os.environ | {"PYTHONPATH": str(Path(wgk.__file__).parent.parent)},
        capture_output=True,
        text=True,
        check=False,
    )


def test_the_logits_of_a_real_network_match_the_cpu_s(tmp_path, real_hub):
    rows, columns = np.indices((300, 400))
    mesh = np.where((rows % 6 < 2) | (columns % 6 < 2), 40, 220).astype(np.uint8)
    Image.fromarray(mesh).save(tmp_path / "mesh.png")
    done = classify(tmp_path / "mesh.png", "--check")
    assert done.returncode == 0, done.stderr
    *guesses, difference = done.stdout.splitlines()
    assert "window screen" in guesses[0]
    assert float(difference.split()[-1]) <= 1e-3


def test_a_file_that_is_no_picture_is_reported_before_any_download(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "empty"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    (tmp_path / "notes.jpg").write_text("not a picture")
    done = classify(tmp_path / "notes.jpg")
    assert done.returncode == 1
    assert "error: cannot identify image file" in done.stderr
