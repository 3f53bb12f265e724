"""ONNX's own test data, for every op that the provider can claim."""

import warnings

import numpy as np
import onnx
import onnxruntime
import pytest
from onnx.backend.test.loader import load_model_tests
from onnx_support import run
from onnxruntime.capi.onnxruntime_pybind11_state import NotImplemented as NotImplemented_

import wgk

VIEWS = {"Reshape", "Flatten", "Squeeze", "Unsqueeze", "Identity", "Shape", "Size"}
VIEWS |= {"Transpose", "Slice", "Split", "Expand", "Concat", "Constant", "ConstantOfShape"}
OPS = {op.removeprefix("ai.onnx.") for op in wgk.bundled_ops() if "ai.onnx" in op}
OPS |= {"Conv"} | VIEWS
OPS -= {"SimplifiedLayerNormalization"}  # ONNX Runtime's own, in ONNX's domain.
DTYPES = ("float32", "float16", "int64", "int32", "uint32", "int16", "int8", "uint8", "bool")
TYPES = {onnx.helper.np_dtype_to_tensor_dtype(np.dtype(name)) for name in DTYPES}
ONLY_IN_27 = {"CausalConvWithState", "LinearAttention"}
OPS -= ONLY_IN_27
NEWEST_OPSET = 24  # ONNX releases newer ones before ONNX Runtime loads them.

# Where ONNX's data and the CPU provider contradict each other, wgk follows one of them.
FOLLOWS_ONLY = {
    # The CPU provider leaves the dilation out of the padding that it adds.
    "test_averagepool_1d_dilations_same_upper": "onnx",
    "test_averagepool_1d_dilations_same_lower": "onnx",
    # The data rounds each step to float16.
    "test_attention_4d_fp16": "cpu",
    "test_attention_4d_causal_fp16": "cpu",
    # The CPU provider has no maximum of no bools.
    "test_reduce_max_empty_set_bool": "onnx",
    # The CPU provider refuses a mask that is shorter than the keys.
    "test_attention_4d_diff_heads_mask4d_padded_kv": "onnx",
    # Older releases of the data take the output's size before it is rounded.
    "test_resize_downsample_scales_linear_align_corners": "cpu",
    "test_resize_downsample_scales_cubic_align_corners": "cpu",
    # The data counts taps beyond the padding.
    "test_averagepool_3d_dilations_large_count_include_pad_is_1_ceil_mode_is_True": "cpu",
}
# What wgk refuses, by a part of the case's name.
REFUSED = (
    "training_mode",
    "maxpool_2d_uint8",
    "maxpool_with_argmax",
    "scatter_elements_mean",
    "scatternd_mean",
    "qk_matmul",
    "local_window_gqa_rank4_mask",
)


def element_types(graph):
    return {value.type.tensor_type.elem_type for value in (*graph.input, *graph.output)}


def exists_in_newest_opset(case):
    if case.name.startswith("test_mod_float") and "fmod_0" in case.name:
        return False
    model = case.model
    model.opset_import[0].version = min(max(model.opset_import[0].version, 9), NEWEST_OPSET)
    model.ir_version = min(model.ir_version, 11)
    try:
        onnx.checker.check_model(model, full_check=True)
    except (onnx.checker.ValidationError, onnx.shape_inference.InferenceError):
        return False
    return True


def is_for_wgk(case):
    graph = case.model.graph
    if len(graph.node) != 1 or graph.node[0].op_type not in OPS or "expanded" in case.name:
        return False
    if any(part in case.name for part in REFUSED):
        return False
    return element_types(graph) <= TYPES and exists_in_newest_opset(case)


with warnings.catch_warnings():
    warnings.simplefilter("ignore")
    ALL = load_model_tests(kind="node")
    CASES = [case for case in ALL if is_for_wgk(case)]
    LATER = [
        case
        for case in ALL
        if [node.op_type in ONLY_IN_27 for node in case.model.graph.node] == [True]
        and case.model.opset_import[0].version == 27
    ]


def test_every_op_has_cases():
    assert {case.model.graph.node[0].op_type for case in CASES} == OPS


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_onnx_s_data_and_the_cpu_provider_agree_with_wgk(case, load, skip_without_f16):
    skip_without_f16(onnx.TensorProto.FLOAT16 in element_types(case.model.graph))
    model = case.model
    serialized = model.SerializeToString()
    sources = [FOLLOWS_ONLY[case.name]] if case.name in FOLLOWS_ONLY else ["onnx", "cpu"]
    try:
        cpu = onnxruntime.InferenceSession(serialized)
    except NotImplemented_:
        sources = ["onnx"]

    def as_array(value):
        is_proto = isinstance(value, onnx.TensorProto)
        return onnx.numpy_helper.to_array(value) if is_proto else np.asarray(value)

    for inputs, outputs in case.data_sets:
        feeds = {v.name: as_array(x) for v, x in zip(model.graph.input, inputs, strict=True)}
        results = run(load(serialized), feeds)
        for source in sources:
            expected = map(as_array, outputs) if source == "onnx" else cpu.run(None, feeds)
            for actual, wanted in zip(results, expected, strict=True):
                np.testing.assert_allclose(actual, wanted, case.rtol, 1e-6, strict=True)


@pytest.mark.parametrize("case", LATER, ids=lambda case: case.name)
def test_ops_that_onnx_runtime_cannot_load_agree_with_onnx_s_data(case, skip_without_f16):
    half = onnx.TensorProto.FLOAT16 in element_types(case.model.graph)
    skip_without_f16(half)
    ((inputs, expected),) = case.data_sets
    feeds = dict(zip((each.name for each in case.model.graph.input), inputs, strict=True))
    outputs = run(wgk.Model(case.model.SerializeToString()), feeds)
    for actual, wanted in zip(outputs, expected, strict=True):
        room = (2e-3 if half else 2e-5) * np.abs(wanted).max(initial=1)
        np.testing.assert_allclose(actual, wanted, rtol=0, atol=room, strict=True)
