"""The manual's code that needs a model file, which it fences as `py`, works as it is written."""

import json
import re
import shutil
from pathlib import Path

import jsonschema
import numpy as np
import pytest
from onnx_support import check, model, normal, ops

import wgk as library

ROOT = Path(__file__).resolve().parents[2]

MODELS = {
    "model.onnx": model(
        """(float[batch, 3, height, width] image) => (float[batch, 4] logits) {
            c = Conv(image, w) p = GlobalAveragePool(c) logits = Flatten(p) }""",
        w=normal(4, 3, 3, 3),
    ),
    "decoder.onnx": model(
        """(float[2, length, 8] past, float[2, 1, 8] token)
            => (float[2, ?, 8] present, float[2, ?, 8] scores) {
            key = Tanh(token) present = Concat<axis = 1>(past, key)
            scores = Mul(present, token) }"""
    ),
    "sums.onnx": model(
        "(float[n, length] x) => (float[n] y) { y = ReduceSum<keepdims = 0>(x, axes) }",
        axes=np.array([-1]),
    ),
}


@pytest.fixture(autouse=True)
def among_the_models(tmp_path, monkeypatch):
    for name, serialized in MODELS.items():
        (tmp_path / name).write_bytes(serialized)
    monkeypatch.chdir(tmp_path)


def each_block(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.S)


def blocks(page, language):
    return "\n".join(each_block(page, language))


def run_python(page):
    names = {"np": np, "wgk": library}
    exec(blocks(page, "py"), names)
    return names


def test_the_readme():
    assert run_python("README.md")["logits"].shape == (1, 4)


def test_the_python_of_the_page_on_models():
    names = run_python("docs/models.md")
    assert names["model"].inputs[0].shape == ("batch", 3, "height", "width")
    assert names["state"]["past"].shape == (2, 10, 8)


def test_every_key_of_a_report_is_described():
    ours = library.Model("model.onnx")
    ours.prepare({"image": (1, 3, 8, 8)})
    report, page = ours.report(), (ROOT / "docs/models.md").read_text("utf-8")
    assert [key for key in [*report, *report["calls"][0]] if f"`{key}`" not in page] == []


def test_the_commands(wgk, tmp_path):
    np.save("image.npy", normal(1, 3, 8, 8))
    for line in blocks("docs/models.md", "sh").splitlines():
        wgk(*line.split()[1:], env={"WGK_PROFILE_DIR": str(tmp_path / "profiles")})
    assert np.load("logits.npy").shape == (1, 4)


def test_the_example_of_a_rule():
    shutil.copytree(ROOT / "examples/row-sum", "row-sum")
    Path("row-sum/graph.json").write_text(each_block("docs/graph-rules.md", "json")[0])
    ours = run_python("docs/graph-rules.md")["model"]
    check(ours, MODELS["sums.onnx"], x=normal(3, 10))
    assert ops(ours) == ["RowSum"]


def test_the_schema_takes_every_rule_file_and_refuses_a_mistyped_key():
    schema = jsonschema.Draft7Validator(
        json.loads((ROOT / "schemas/graph.schema.json").read_text())
    )
    bundled = [path.read_text() for path in ROOT.glob("kernels/*/graph.json")]
    for text in [*each_block("docs/graph-rules.md", "json"), *bundled]:
        schema.validate(json.loads(text))
    schema.validate({"$schema": "graph.schema.json", "version": 1})
    assert not schema.is_valid({"version": 1, "replaces": [{"nodes": ["y = F(x)"], "atrs": {}}]})
