"""Models with pretrained weights, which are downloaded, and the examples that run them."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from onnx_support import check, ops
from PIL import Image

import wgk

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"


def example(name, *arguments):
    return subprocess.run(
        [sys.executable, EXAMPLES / name, *arguments],
        env=os.environ | {"PYTHONPATH": str(Path(wgk.__file__).parent.parent)},
        capture_output=True,
        text=True,
        check=False,
    )


def test_the_logits_of_a_real_network_match_the_cpu_s(tmp_path, real_hub):
    rows, columns = np.indices((300, 400))
    mesh = np.where((rows % 6 < 2) | (columns % 6 < 2), 40, 220).astype(np.uint8)
    Image.fromarray(mesh).save(tmp_path / "mesh.png")
    done = example("classify.py", tmp_path / "mesh.png", "--check")
    assert done.returncode == 0, done.stderr
    *guesses, difference = done.stdout.splitlines()
    assert "window screen" in guesses[0]
    assert float(difference.split()[-1]) <= 1e-3


def test_a_file_that_is_no_picture_is_reported_before_any_download(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "empty"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    (tmp_path / "notes.jpg").write_text("not a picture")
    done = example("classify.py", tmp_path / "notes.jpg")
    assert done.returncode == 1
    assert "error: cannot identify image file" in done.stderr


def test_minilm_matches_the_cpu_on_padded_batches_in_few_dispatches(load, real_hub):
    serialized = Path(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")).read_bytes()
    ours = load(serialized)
    for lengths in ([9, 4, 1], [13]):
        mask = (np.arange(lengths[0]) < np.array(lengths)[:, None]).astype(np.int64)
        ids = np.random.default_rng(0).integers(1000, 30000, mask.shape) * mask
        check(ours, serialized, 1e-4, input_ids=ids, attention_mask=mask, token_type_ids=0 * ids)
    assert len(ops(ours)) <= 6 * 7 + 8


def test_sentences_are_ranked_by_their_meaning(real_hub):
    sentences = ["The bus is late again.", "Knead the dough, and let it rise.", "Shares fell."]
    done = example("rank_sentences.py", "How do I bake bread?", *sentences)
    assert done.returncode == 0, done.stderr
    assert done.stdout.splitlines()[0].endswith(sentences[1])
