"""run, explain, bench and tune on a model."""

import json

import numpy as np
import pytest
from onnx_support import model, normal


@pytest.fixture
def path(tmp_path):
    text = "(float[n, 8] x) => (float[n, 4] y) { p = Gemm(x, w) y = Relu(p) }"
    (tmp_path / "model.onnx").write_bytes(model(text, w=normal(8, 4)))
    return tmp_path / "model.onnx"


def test_run(wgk, path, tmp_path):
    np.save(tmp_path / "x.npy", normal(3, 8))
    wgk("run", path, "--input", f"x={tmp_path}/x.npy", "--output", f"y={tmp_path}/y.npy")
    expected = np.maximum(normal(3, 8) @ normal(8, 4), 0)
    np.testing.assert_allclose(np.load(tmp_path / "y.npy"), expected, atol=1e-5)


def test_explain(wgk, path):
    text = wgk("explain", path, "--shape", "x=3x8").stdout
    assert "Gemm+Relu" in text and "p, y" in text and "1 dispatches" in text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "the input x is [?, 8]: give its shape"),
        (["--shape", "x=3by8"], "a shape is written like x=1x3x224x224"),
        (["--shape", "x=3x9"], "x must be float32 [?, 8]"),
        (["--shape", "x=3x8", "--wgsl"], "--wgsl is for a package, not a model"),
    ],
)
def test_a_bad_option_is_named(wgk, path, options, message):
    assert message in wgk("explain", path, *options, ok=False).stderr


def test_bench_saves_results_that_report_opens(wgk, path, tmp_path):
    wgk("bench", path, "--shape", "x=3x8", "--json", tmp_path / "results.json")
    (case,) = json.loads((tmp_path / "results.json").read_text())["cases"]
    assert case["name"] == "x=3x8" and case["wall_us"] > 0
    wgk("report", tmp_path / "results.json", "-o", tmp_path / "report.html")


def test_tune_goes_through_the_fused_calls(wgk, path, tmp_path):
    env = {"WGK_PROFILE_DIR": str(tmp_path / "profiles")}
    text = wgk("tune", path, "--shape", "x=3x8", "--budget", "0.2", env=env).stdout
    assert "ai.onnx.Gemm on" in text and "of 1 cases got faster" in text


def test_a_model_is_found_on_the_hub_by_its_name(wgk, real_hub):
    shapes = [f"--shape={name}=1x8" for name in ("input_ids", "attention_mask", "token_type_ids")]
    assert "Attention" in wgk("explain", "Xenova/all-MiniLM-L6-v2/onnx/model.onnx", *shapes).stdout
