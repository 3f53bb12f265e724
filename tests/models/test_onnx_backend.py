"""ONNX's own test data, for every op that the provider can claim."""

import warnings

import numpy as np
import onnx
import onnxruntime
import pytest
from onnx.backend.test.loader import load_model_tests
from onnx_support import run

import wgk

VIEWS = {"Reshape", "Flatten", "Squeeze", "Unsqueeze", "Identity", "Shape", "Size"}
VIEWS |= {"Transpose", "Slice", "Split", "Expand", "Concat", "Constant", "ConstantOfShape"}
OPS = {op.removeprefix("ai.onnx.") for op in wgk.bundled_ops() if "ai.onnx" in op}
OPS |= {"Conv"} | VIEWS
FLOATS = {onnx.TensorProto.FLOAT, onnx.TensorProto.FLOAT16}
NEWEST_OPSET = 24  # ONNX releases newer ones before ONNX Runtime loads them.

# Where ONNX's data and the CPU provider contradict each other, wgk follows one of them.
FOLLOWS_ONLY = {
    # The CPU provider leaves the dilation out of the padding that it adds.
    "test_averagepool_1d_dilations_same_upper": "onnx",
    "test_averagepool_1d_dilations_same_lower": "onnx",
    # The data counts taps beyond the padding.
    "test_averagepool_3d_dilations_large_count_include_pad_is_1_ceil_mode_is_True": "cpu",
}


def element_types(graph):
    return {value.type.tensor_type.elem_type for value in (*graph.input[:1], *graph.output)}


def is_for_wgk(case):
    graph = case.model.graph
    if len(graph.node) != 1 or graph.node[0].op_type not in OPS or "expanded" in case.name:
        return False
    if graph.node[0].op_type == "Gemm" and len(graph.input[0].type.tensor_type.shape.dim) != 2:
        return False  # Allowed only after NEWEST_OPSET.
    return element_types(graph) <= FLOATS or graph.node[0].op_type in (
        "Shape",
        "Size",
        "ConstantOfShape",
    )


with warnings.catch_warnings():
    warnings.simplefilter("ignore")
    CASES = [case for case in load_model_tests(kind="node") if is_for_wgk(case)]


def test_every_op_has_cases():
    assert {case.model.graph.node[0].op_type for case in CASES} == OPS


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_onnx_s_data_and_the_cpu_provider_agree_with_wgk(case, load, skip_without_f16):
    skip_without_f16(onnx.TensorProto.FLOAT16 in element_types(case.model.graph))
    model = case.model
    model.opset_import[0].version = min(model.opset_import[0].version, NEWEST_OPSET)
    model.ir_version = min(model.ir_version, 11)
    serialized = model.SerializeToString()
    cpu = onnxruntime.InferenceSession(serialized)

    def as_array(value):
        is_proto = isinstance(value, onnx.TensorProto)
        return onnx.numpy_helper.to_array(value) if is_proto else np.asarray(value)

    for inputs, outputs in case.data_sets:
        feeds = {v.name: as_array(x) for v, x in zip(model.graph.input, inputs, strict=True)}
        results = run(load(serialized), feeds)
        expected = {"onnx": map(as_array, outputs), "cpu": cpu.run(None, feeds)}
        for source in [FOLLOWS_ONLY[case.name]] if case.name in FOLLOWS_ONLY else expected:
            for actual, wanted in zip(results, expected[source], strict=True):
                np.testing.assert_allclose(actual, wanted, case.rtol, 1e-6, strict=True)
