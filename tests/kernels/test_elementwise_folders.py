"""An element-wise op is a few lines, and its packages stand alone once they are packed."""

import json

import pytest


def tensor(values):
    return {"dtype": "float32", "shape": [3], "data": {"kind": "values", "values": values}}


def test_a_new_op_needs_only_a_manifest_and_its_function(wgk, tmp_path):
    manifest = {
        "domain": "com.example",
        "name": "Shrink",
        "$include": "common/unary.json",
        "attributes": {"bias": {"default": 1}},
        "derive": {"elementwise": "['Shrink', 'x', attrs.bias]"},
    }
    case = {
        "name": "known",
        "inputs": {"x": tensor([-3, 0.5, 2])},
        "outputs": {"y": tensor([-2, 0, 1])},
    }
    (tmp_path / "manifest.json").write_text(json.dumps(manifest))
    (tmp_path / "test.json").write_text(json.dumps({"cases": [case]}))
    (tmp_path / "function.wgsl").write_text(
        "fn Shrink(x: f32, bias: f32) -> f32 { return keep_nan(x, x - clamp(x, -bias, bias)); }\n"
    )
    assert "1 passed" in wgk("test", tmp_path).stdout


@pytest.mark.parametrize("op", ["wgk.Chain", "ai.onnx.Elu"])
def test_a_packed_package_carries_its_functions(wgk, tmp_path, op):
    wgk("pack", op, tmp_path)
    assert " passed, 0 failed" in wgk("test", tmp_path).stdout
