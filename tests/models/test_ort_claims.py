import itertools
import json
import shutil
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
from onnx_support import check, cpu_nodes, model, normal, ops, session

import wgk.ort

KERNELS = Path(__file__).resolve().parents[2] / "kernels"
HEAVY = " ".join(f"h{i + 1} = Conv<pads = [2, 2, 2, 2]>(h{i}, w)" for i in range(8))
HEAVY_WEIGHTS = normal(256, 256, 5, 5) / 80


def test_cheap_islands_stay_on_the_cpu_and_one_line_says_why(capfd):
    serialized = model(
        """(float[n, 6] x, double[2] d) => (float[n, 6] y, double[2] e) {
            a = Relu(x) b = ai.onnx.ml.Binarizer(a) c = Tanh(a) m = Mul(b, c)
            s = ai.onnx.ml.Binarizer(m) y = Add(s, a)
            e = Mul(d, d) }"""
    )
    ours = session(serialized, cpu_fallback=True)
    check(ours, serialized, x=normal(3, 6), d=np.array([1.0, 2.0]))
    assert wgk.ort.report(ours)["partitions"] == []
    reasons = {node["node"]: node["reason"] for node in wgk.ort.report(ours)["cpu_nodes"]}
    assert reasons["b"] == reasons["s"] == "no package has this op"
    assert reasons["e"] == "d is not a tensor of a type that wgk has"
    assert all("would not repay its copies" in reasons[node] for node in "acmy")
    (line,) = [line for line in capfd.readouterr().err.splitlines() if "the CPU" in line]
    assert "7 of 7 nodes stay on the CPU; " in line
    assert "Binarizer: no package has this op" in line
    assert "4 would not repay their copies" in line


def test_a_stretch_that_pays_is_claimed():
    serialized = model(
        f"""(float[1, 256, 32, 32] x) => (float[1, 256, 32, 32] y) {{
            r = Relu(x) h0 = ai.onnx.ml.Binarizer(r) {HEAVY}
            s = ai.onnx.ml.Binarizer(h8) y = Relu(s) }}""",
        w=HEAVY_WEIGHTS,
    )
    report = wgk.ort.report(session(serialized, cpu_fallback=True))
    assert len(report["partitions"]) == 1
    assert sorted(node["node"] for node in report["cpu_nodes"]) == ["h0", "r", "s", "y"]


def test_stretches_run_between_nodes_of_the_cpu():
    """The sizes are symbolic, so the claim is for large images and the run can be of small ones."""
    serialized = model(
        f"""(float[n, 256, h, w] x) => (float[n, 256, h, w] y, int64[4] shape) {{
            h0 = ai.onnx.ml.Binarizer(x) {HEAVY} shape = Shape(h8)
            s = ai.onnx.ml.Binarizer(h8) y = Add(s, h8) }}""",
        w=HEAVY_WEIGHTS,
    )
    ours = session(serialized, cpu_fallback=True)
    for size in (2, 3, 2):
        check(ours, serialized, 1e-4, x=normal(1, 256, size, 2))
    assert ops(ours) == ["FusedConv"] * 8
    report = wgk.ort.report(ours)
    assert (report["uploads"]["bytes"], report["downloads"]["bytes"]) == (4096, 4096 + 32)
    assert "with the waits for the GPU" in wgk.ort.profile(ours).splitlines()[-1]


def test_a_package_s_refusal_is_the_reason():
    serialized = model(
        "(int8[1, 1, n] x) => (int8[1, 1, m] y) { y = MaxPool<kernel_shape = [2]>(x) }"
    )
    ours = session(serialized, cpu_fallback=True)
    check(ours, serialized, x=np.arange(4, dtype=np.int8).reshape(1, 1, 4))
    assert "must have one of the dtypes float32, float16" in cpu_nodes(ours)["ai.onnx.MaxPool"]


def test_without_fallback_the_refusal_names_the_node(capfd):
    with pytest.raises(Exception, match="fallback to CPU EP has been explicitly disabled"):
        session(model("(float[2] x) => (float[2] wave) { wave = ai.onnx.ml.Binarizer(x) }"))
    assert (
        "node wave (ai.onnx.ml.Binarizer) to the CPU: no package has this op"
        in capfd.readouterr().err
    )


def test_a_shape_computed_from_the_input_costs_no_call():
    serialized = model(
        """(float[n, c, 4] x) => (float[a, b, 2, 2] y, int64[4] target) {
            r = Relu(x) shape = Shape(r) first = Gather(shape, one) listed = Unsqueeze(first, axes)
            rest = Shape<end = 1>(x) target = Concat<axis = 0>(listed, rest, tail)
            v = Reshape(r, target) y = Tanh(v) }""",
        one=np.array(1),
        axes=np.array([0]),
        tail=np.array([2, 2]),
    )
    ours = session(serialized)
    for shape in ((2, 3, 4), (5, 1, 4)):
        check(ours, serialized, x=normal(*shape))
    assert ops(ours) == ["Relu", "Tanh"]


def test_a_shape_given_at_run_time_is_part_of_the_plan():
    serialized = model(
        "(float[12] x, int64[2] s) => (float[a, b] y) { r = Relu(x) y = Reshape(r, s) }"
    )
    ours = session(serialized)
    for shape in ([3, 4], [-1, 2], [3, 4]):
        check(ours, serialized, x=normal(12), s=np.array(shape))
    with pytest.raises(Exception, match=r"node y: cannot reshape \[12\] to \[5, -1\]"):
        ours.run(None, {"x": normal(12), "s": np.array([5, -1])})


def test_a_view_between_cpu_nodes_stays_there():
    serialized = model(
        "(float[2, 3, 1] x) => (float[2, 3] y) { s = ai.onnx.ml.Binarizer(x) y = Flatten(s) }"
    )
    assert "would not repay" in cpu_nodes(session(serialized, cpu_fallback=True))["ai.onnx.Flatten"]


def test_the_branches_of_an_if():
    serialized = model(
        """(float[4] x, bool flag) => (float[4] y) {
            r = Relu(x)
            b = If(flag) <
                then_branch = yes () => (float[4] p) { p = Mul(r, k) },
                else_branch = no () => (float[4] q) { t = ai.onnx.ml.Binarizer(r) q = Add(t, k) }>
            y = Add(b, r) }""",
        k=normal(4),
    )
    ours = session(serialized, cpu_fallback=True)
    for flag in (True, False):
        check(ours, serialized, x=normal(4) + 1, flag=np.array(flag))
    assert "ai.onnx.If" in cpu_nodes(ours)


def test_an_initializer_that_may_be_overridden_is_no_constant():
    text = "(float[4] x, float[4] k) => (float[4] y) { y = Mul(x, k) }"
    serialized = model(text, k=normal(4))
    ours = session(serialized)
    check(ours, serialized, x=normal(4))
    check(ours, serialized, x=normal(4), k=np.ones(4, np.float32))


def test_a_new_package_is_claimed_by_its_manifest_alone(tmp_path):
    """Tile takes `repeats` as an attribute, and leaves the output's shape to the caller."""
    manifest = {
        "domain": "ai.onnx",
        "name": "Tile",
        "inputs": {"x": {"onnx": "input", "dtype": "float32", "rank": 1}},
        "outputs": {"y": {"onnx": "output", "dtype": "float32"}},
        "attributes": {"repeats": {}},
        "when": ["numel(shapes.y) == numel(shapes.x) * attrs.repeats[0]"],
        "variants": [
            {
                "id": "plain",
                "passes": [
                    {
                        "id": "main",
                        "shader": "tile.wgsl.jinja",
                        "bindings": ["x", "y"],
                        "dispatch": {"x": "numel(shapes.y)"},
                    }
                ],
            }
        ],
    }
    (tmp_path / "manifest.json").write_text(json.dumps(manifest))
    (tmp_path / "tile.wgsl.jinja").write_text(
        """{{ env.wgsl.resourceDeclarations }}
        @compute @workgroup_size(1) fn main(@builtin(workgroup_id) id: vec3u) {
          y[id.x] = x[id.x % {{ shapes.x[0] }}u];
        }"""
    )
    serialized = model("(float[3] x) => (float[12] y) { y = Tile(x, r) }", r=np.array([4]))
    ours = session(serialized, packages=[tmp_path])
    check(ours, serialized, x=normal(3))
    assert ops(ours) == ["Tile"]

    varying = model("(float[3] x, int64[1] r) => (float[n] y) { y = Tile(x, r) }")
    reason = cpu_nodes(session(varying, cpu_fallback=True, packages=[tmp_path]))["ai.onnx.Tile"]
    assert reason == "its input repeats must be a short list that follows from constants and shapes"


def test_positions_are_checked_against_the_cache():
    serialized = model(
        """(float[b, 2, t, 8] x, int64[b, t] p) => (float[b, 2, t, 8] y) {
            y = RotaryEmbedding(x, cos, sin, p) }""",
        opset=23,
        cos=normal(9, 4),
        sin=-normal(9, 4),
    )
    ours = session(serialized)
    check(ours, serialized, x=normal(1, 2, 3, 8), p=np.array([[8, 0, 3]]))
    with pytest.raises(Exception, match="element 1 is 9, and must be below 9"):
        ours.run(None, {"x": normal(1, 2, 3, 8), "p": np.array([[8, 9, 3]])})


def test_the_contrib_convolutions():
    text = """(float[1, 2, 5, 5] x, float[1, 2, 5, 5] z) => (float[1, 2, 5, 5] y) {
        y = com.microsoft.FusedConv<activation = "Relu">(x, w, b, z) }"""
    serialized = model(text, w=normal(2, 2, 1, 1), b=normal(2))
    check(session(serialized), serialized, x=normal(1, 2, 5, 5), z=-normal(1, 2, 5, 5))

    text = """(float[t, 4] x, int32[o] offsets, float[s, 4, 2] state)
        => (float[t, 4] y, float[s, 4, 2] next) {
        y, next = com.microsoft.VarlenCausalConvWithState(x, w, offsets, , state) }"""
    x, w, state = normal(5, 4), normal(4, 1, 3), normal(1, 4, 2)
    inputs = {"x": x, "offsets": np.array([0, 5], np.int32), "state": state}
    y, following = session(model(text, w=w)).run(None, inputs)
    samples = np.concatenate([state[0].T, x])
    np.testing.assert_allclose(y, sum(samples[k : k + 5] * w[:, 0, k] for k in range(3)), atol=1e-5)
    np.testing.assert_array_equal(following[0], x[-2:].T)


def test_a_session_without_wgk_has_no_report():
    plain = onnxruntime.InferenceSession(model("(float[1] x) => (float[1] y) { y = Relu(x) }"))
    with pytest.raises(ValueError, match="does not use wgk"):
        wgk.ort.report(plain)


def package_of(folder, name, since):
    """Relu under another name."""
    manifest = json.loads((KERNELS / "ai.onnx.Relu" / "manifest.json").read_text())
    shutil.copytree(KERNELS / "ai.onnx.Relu", folder)
    (folder / "manifest.json").write_text(
        json.dumps(manifest | {"name": name, "sinceVersion": since})
    )
    return folder


@pytest.mark.parametrize(
    ("op", "since", "opset", "reason"),
    [
        ("Hardmax", 13, 11, "the op was different before opset 13"),
        ("Hardmax", 11, 13, "the op was different after opset 12"),
        ("Softsign", 22, 9, None),  # It has only gained dtypes.
    ],
)
def test_a_package_serves_only_the_opsets_that_mean_the_same(tmp_path, op, since, opset, reason):
    serialized = model(f"(float[2, 3] x) => (float[2, 3] y) {{ y = {op}(x) }}", opset=opset)
    packages = [package_of(tmp_path / op, op, since)]
    if reason is None:
        assert wgk.Model(serialized, packages=packages).outputs[0].shape == (2, 3)
        return
    assert (
        reason
        in cpu_nodes(session(serialized, cpu_fallback=True, packages=packages))[f"ai.onnx.{op}"]
    )
    with pytest.raises(wgk.RequestError, match=reason):
        wgk.Model(serialized, packages=packages)


def test_the_table_of_changes_has_all_that_onnx_s_schemas_show():
    def signature(schema):
        attributes = {
            name: (each.type, each.required, each.default_value.SerializeToString())
            for name, each in schema.attributes.items()
        }
        return [
            [(x.name, x.option) for x in side] for side in (schema.inputs, schema.outputs)
        ], attributes

    table = json.loads((KERNELS / "common" / "onnx-changes.json").read_text())
    schemas = [schema for schema in onnx.defs.get_all_schemas_with_history() if not schema.domain]
    schemas.sort(key=lambda schema: (schema.name, schema.since_version))
    changes = [
        (new.name, new.since_version)
        for old, new in itertools.pairwise(schemas)
        if old.name == new.name and 6 < new.since_version <= 29 and signature(old) != signature(new)
    ]
    assert ("RoiAlign", 16) in changes
    assert [(name, opset) for name, opset in changes if opset not in table.get(name, [])] == []
