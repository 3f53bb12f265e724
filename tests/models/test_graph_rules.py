"""A fault in a package's graph.json is reported with its line, before any model needs the rule."""

import json
import shutil
from pathlib import Path

import pytest
from onnx_support import model

import wgk as library

ROW_SUM = Path(__file__).resolve().parents[2] / "examples" / "row-sum"
RELU = model("(float[2] x) => (float[2] y) { y = Relu(x) }")


def rule(**members):
    return {"replaces": [{"nodes": ["y = ReduceSum(x, axes)"]} | members]}


def package_with(tmp_path, members):
    """They stand on the file's second line."""
    folder = shutil.copytree(ROW_SUM, tmp_path / "row-sum")
    (folder / "graph.json").write_text('{"version": 1,\n' + json.dumps(members)[1:])
    return folder


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"replace": []}, 'unknown key "replace"'),
        ({"flops": "ranks.x"}, 'unknown name "ranks"'),
        ({"dtypes": {"y": "shapes.x"}}, 'unknown name "shapes"'),
        ({"dtypes": {"z": 1}}, 'RowSum: there is no output "z"'),
        ({"epilogue": ["z"]}, 'RowSum: there is no input "z"'),
        (rule(nodes=["z = ReduceSum(x, axes)"]), 'RowSum: there is no output "z"'),
        (rule(nodes=["a = Relu(x)", "y = ReduceSum(x)"]), 'no later node reads "a"'),
        (rule(nodes=["y = ReduceSum (x, axes)"]), "a node is written like"),
        (rule(nodes=["y = ReduceSum(x,\xa0axes)"]), "a node is written like"),
        (rule(when=["rank.x == 2"]), 'unknown name "rank"'),
        (rule(when=["f16Ok('float16')"]), 'unknown function "f16Ok"'),
        (rule(derive={"a": ["b"], "b": 1}), 'unknown name "b"'),
        (rule(attrs={"keepdims": 0}), 'RowSum has no attribute "keepdims"'),
        (rule(tensors={"x": "nought"}), 'unknown name "nought"'),
        (rule(tensors={"z": 0}), 'RowSum: there is no input "z"'),
        (rule(attrsOf="x"), 'no node has the first output "x"'),
    ],
)
def test_loading_verify_and_pack_refuse_it(wgk, tmp_path, members, message):
    folder, expected = package_with(tmp_path, members), f"graph.json:2: {message}"
    assert expected in wgk("verify", folder, ok=False).stderr
    assert expected in wgk("pack", folder, tmp_path / "repo", ok=False).stderr
    with pytest.raises(library.PackageError, match=expected):
        library.Model(RELU, packages=[str(folder)])


@pytest.mark.parametrize(
    ("members", "name"),
    [
        ({"flops": "numel(shapes.z)"}, "shapes.z"),
        (rule(when=["values.axis == 1"]), "values.axis"),
        (rule(derive={"kept": "attrs.keepdims"}), "attrs.keepdims"),
    ],
)
def test_verify_finds_a_mistyped_member(wgk, tmp_path, members, name):
    done = wgk("verify", package_with(tmp_path, members), ok=False)
    assert f'graph.json:2: unknown name "{name}"' in done.stderr


def test_the_file_may_name_its_schema(tmp_path):
    folder = package_with(tmp_path, {"$schema": ".schemas/graph.schema.json"})
    assert library.Model(RELU, packages=[str(folder)]).outputs[0].name == "y"
