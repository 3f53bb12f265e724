"""An op is one folder: what it holds, where that goes, and how its cases are shared."""

import json
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
OPS = sorted(file.parent.name for file in ROOT.glob("kernels/*/manifest.json"))


def test_each_op_has_cases_and_a_reference():
    needed = ("test.json", "bench.json", "reference.cpp")
    files = [ROOT / "kernels" / op / name for op in OPS for name in needed]
    assert [file for file in files if not file.is_file()] == []


def test_cases_are_in_the_program_but_not_in_the_library():
    (library,) = (f for f in ROOT.glob("build/*wgk.*") if f.suffix in (".so", ".dylib", ".dll"))
    for text in (b"window-larger-than-input", b"resnet-stem-b1-f32"):
        assert text in (ROOT / "build/wgk").read_bytes()
        assert text not in library.read_bytes()


def test_the_manual_lists_exactly_the_bundled_ops():
    page = (ROOT / "docs/kernels.md").read_text().split("\n## ")[0]
    listed = []
    for cell in re.findall(r"^\| (`.*?) \|", page, re.M):
        for name in re.findall(r"`(.*?)`", cell):
            # A name without a domain has that of the one before it.
            listed.append(name if "." in name else f"{listed[-1].rpartition('.')[0]}.{name}")
    assert sorted(listed) == OPS


@pytest.fixture
def scale(wgk, tmp_path):
    wgk("new", "com.example.Scale", tmp_path / "scale")
    return tmp_path / "scale"


def test_cases_are_included_and_packed_plain(wgk, scale, tmp_path):
    def tensor(value):
        return {"dtype": "float32", "shape": ["${n}"], "data": {"kind": "constant", "value": value}}

    case = {"name": "of-${n}", "inputs": {"x": tensor(2)}, "outputs": {"y": tensor(2)}}
    shared = {"cases": [{"$for": {"n": [3, 8]}, "$item": case}]}
    (scale / "shared.json").write_text(json.dumps(shared))
    (scale / "test.json").write_text('{"$include": "shared.json"}')
    assert "2 passed" in wgk("test", scale).stdout
    assert "2 passed" in wgk("test", scale, "--cases", scale / "test.json").stdout

    wgk("pack", scale, tmp_path / "repo")
    packed = json.loads((tmp_path / "repo/build/webgpu/test.json").read_text())
    assert [case["inputs"]["x"]["shape"] for case in packed["cases"]] == [[3], [8]]


@pytest.mark.parametrize(
    ("part", "message"),
    [
        ("common/none.test.json", "is missing"),
        ("../outside.json", "leads outside the package's folder"),
        ("test.json", "cycle"),
    ],
)
def test_a_bad_include_is_refused_with_its_line(wgk, scale, part, message):
    (scale.parent / "outside.json").write_text('{"cases": []}')
    (scale / "test.json").write_text(json.dumps({"$include": part}))
    error = wgk("test", scale, ok=False).stderr
    assert "test.json:1" in error
    assert message in error


def test_graph_rules_are_published(wgk, scale, tmp_path):
    (scale / "graph.json").write_text('{"$schema": "graph.schema.json", "version": 1}')
    wgk("pack", scale, tmp_path / "repo")
    folder = tmp_path / "repo/build/webgpu"
    assert json.loads((folder / "graph.json").read_text()) == {"version": 1}
    assert "graph.json" in json.loads((folder / "metadata.json").read_text())["digest"]["files"]
