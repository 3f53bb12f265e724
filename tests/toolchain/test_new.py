"""`wgk new`, and the references that an author can bring."""

import numpy as np
import pytest

SHADER = "main.wgsl.jinja"
TENSOR = {"dtype": "float32", "shape": [64]}
NO_REFERENCE = {"name": "noise", "inputs": {"x": TENSOR}, "outputs": {"y": TENSOR}}


@pytest.mark.parametrize("op", ["com.example.Scale", "ai.onnx.RotaryEmbedding"])
def test_a_new_package_passes_as_it_is(wgk, tmp_path, op, has_f16):
    wgk("new", op, tmp_path)
    passes = 5 if has_f16 else 3
    assert f"{passes} passed, 0 failed" in wgk("test", tmp_path, "--all-variants").stdout
    assert "1 passed, 0 failed" in wgk("bench", tmp_path).stdout
    assert wgk("verify", tmp_path).stderr == ""


def test_new_replaces_nothing(wgk, tmp_path):
    (tmp_path / "test.json").write_text("mine")
    assert "test.json exists" in wgk("new", "a.B", tmp_path, ok=False).stderr
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("test.json", "mine")]


@pytest.mark.parametrize("op", ["Scale", "a..b", 'a."b', "a.b/c", ".a"])
def test_a_bad_op_id_is_refused(wgk, tmp_path, op):
    assert "is not an op id" in wgk("new", op, tmp_path / "out", ok=False).stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("manifest.json", "count / width", "cuont / width"),
        (SHADER, "width == 4 else", "width == else"),
        (SHADER, "params.alpha", "params.beta"),
    ],
)
def test_a_mistake_is_placed_where_it_was_written(wgk, source, file, old, new):
    place = source.replace(file, old, new)
    assert f"{place}: " in wgk("test", source.folder, ok=False).stderr


def npy_case(x="data/x.npy", **stated):
    return {
        "name": "arrays",
        "attrs": {"alpha": 3},
        "inputs": {"x": {"data": {"kind": "npy", "file": x}, **stated}},
        "outputs": {"y": {"data": {"kind": "npy", "file": "y.npy"}, "relTolerance": 1e-6}},
    }


@pytest.fixture
def arrays(source):
    x = np.random.default_rng(0).normal(size=(5, 8)).astype(np.float32)
    (source.folder / "data").mkdir()
    np.save(source.folder / "data/x.npy", np.asfortranarray(x))
    np.save(source.folder / "y.npy", 3 * x)
    source.write_cases("test.json", npy_case())
    return x


def test_npy_files_judge_a_case(wgk, source, arrays, tmp_path):
    assert "1 passed" in wgk("test", source.folder).stdout
    assert "1 passed" in wgk("test", source.folder, "--cases", source.folder / "test.json").stdout
    wgk("pack", source.folder, tmp_path / "repo")
    np.save(source.folder / "y.npy", 4 * arrays)
    assert "40 of 40 elements differ" in wgk("test", source.folder, ok=False).stderr
    assert "1 passed" in wgk("test", tmp_path / "repo").stdout


@pytest.mark.parametrize(
    ("case", "message"),
    [
        (npy_case("gone.npy"), "gone.npy is missing"),
        (npy_case("../x.npy"), "outside the package"),
        (npy_case("manifest.json"), "not a .npy file"),
        (npy_case(shape=[8, 5]), "data/x.npy holds float32 [5, 8]"),
    ],
)
def test_a_bad_npy_entry_is_named(wgk, source, arrays, case, message):
    source.write_cases("test.json", case)
    assert message in wgk("test", source.folder, ok=False).stderr


def test_without_a_reference_variants_are_compared_but_do_not_pass(wgk, source):
    source.write_cases("test.json", NO_REFERENCE)
    out = wgk("test", source.folder, "--all-variants").stdout
    assert "compared with the lowest-priority variant, scalar" in out
    assert "0 passed, 0 failed, 0 skipped, 1 agreed with the lowest-priority variant, 1 unj" in out

    source.replace(SHADER, "* value", '* value{{ " * 1.001" if width == 4 else "" }}')
    assert "against the lowest-priority variant" in wgk("test", source.folder, ok=False).stderr
