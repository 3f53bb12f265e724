"""ONNX Runtime's WebGPU plugin, replaying captured graphs over bound buffers."""

from functools import partial
from importlib import metadata
from typing import Any

import numpy as np
import onnxruntime as ort  # type: ignore[import-untyped, unused-ignore]
import onnxruntime_ep_webgpu as plugin  # type: ignore[import-untyped, unused-ignore]
from onnx import NodeProto, ValueInfoProto, helper, numpy_helper

from .case import Array, Case
from .interface import Peer, Setup
from .ort_ops import CONTRIB, NHWC, OPS, Model

MAX_COPIES = 128
# Every copy of a convolution packs its own weights; many would push them out of the L2 cache.
PACKED_WEIGHT_BYTES = 8 << 20
MIN_WEIGHT_COPIES = 16


def _serialize(model: Model, dtypes: dict[str, np.dtype[Any]], copies: int) -> bytes:
    def value(name: str, dtype: np.dtype[Any], shape: tuple[int, ...]) -> ValueInfoProto:
        return helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(dtype), shape)

    produced = {name for node in model.nodes for name in node.output if name}
    nodes = []
    for copy in range(copies):
        for original in model.nodes:
            node = NodeProto()
            node.CopyFrom(original)
            for names in (node.input, node.output):
                names[:] = [f"{name}.{copy}" if name in produced else name for name in names]
            nodes.append(node)
    graph = helper.make_graph(
        nodes,
        "copies",
        [value(k, v.dtype, v.shape) for k, v in model.inputs.items() if k not in model.constants],
        [
            value(f"{name}.{copy}", dtypes[name], shape)
            for copy in range(copies)
            for name, shape in model.output_shapes.items()
        ],
        [numpy_helper.from_array(v, k) for k, v in model.inputs.items() if k in model.constants],
    )
    versions = {"": model.opset, NHWC: model.opset, CONTRIB: 1}
    opsets = [helper.make_opsetid(domain, version) for domain, version in versions.items()]
    return bytes(helper.make_model(graph, opset_imports=opsets, ir_version=11).SerializeToString())


def _options(device: Any, channels_last: bool, capture: bool = True) -> Any:
    options = ort.SessionOptions()
    # The optimizer would merge the copies. The models arrive fused and laid out already.
    options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.enable_mem_pattern = False  # graph capture asks for this
    options.intra_op_num_threads = 1
    options.add_session_config_entry("session.disable_cpu_ep_fallback", "1")
    options.add_provider_for_devices(
        [device],
        {
            "enableGraphCapture": str(int(capture)),
            "preferredLayout": "NHWC" if channels_last else "NCHW",
            "powerPreference": "high-performance",
            "validationMode": "disabled",
            "maxNumPendingDispatches": "64",  # a quarter of the submits that the default makes
        },
    )
    return options


def _upload(array: Array, value: Any) -> None:
    if array.size:
        ort.copy_tensors([ort.OrtValue.ortvalue_from_numpy(np.ascontiguousarray(array))], [value])


class OrtGraph:
    def __init__(
        self, device: Any, model: Model, dtypes: dict[str, np.dtype[Any]], copies: int
    ) -> None:
        self._channels_last = model.channels_last
        self._session = ort.InferenceSession(
            _serialize(model, dtypes, copies),
            _options(device, model.channels_last),
            enable_fallback=False,
        )
        self._binding = self._session.io_binding()
        for name, array in model.inputs.items():
            if name not in model.constants:
                value = self._allocate(array)
                _upload(array, value)
                self._binding.bind_ortvalue_input(name, value)
        self._host = {k: np.zeros(shape, dtypes[k]) for k, shape in model.output_shapes.items()}
        self._outputs = {name: self._allocate(array) for name, array in self._host.items()}
        # The copies share their output buffers, so that they cannot overlap.
        for copy in range(copies):
            for name, value in self._outputs.items():
                self._binding.bind_ortvalue_output(f"{name}.{copy}", value)
        # The first run captures. Wipe its results, so that only a replay can pass the check.
        self.launch()
        for name, value in self._outputs.items():
            _upload(self._host[name], value)

    def _allocate(self, like: Array) -> Any:
        return self._session.create_ortvalue_from_shape_and_type(like.shape, like.dtype, "webgpu")

    def launch(self) -> None:
        self._session.run_with_iobinding(self._binding)

    def read(self) -> dict[str, Array]:
        for name, array in self._host.items():
            if array.size:
                ort.copy_tensors([self._outputs[name]], [ort.OrtValue.ortvalue_from_numpy(array)])
        if self._channels_last:
            return {name: np.moveaxis(array, -1, 1) for name, array in self._host.items()}
        return self._host


class OrtPeer:
    def __init__(self) -> None:
        self.version = f"{ort.__version__}, plugin {metadata.version('onnxruntime-ep-webgpu')}"
        ort.register_execution_provider_library("webgpu", plugin.get_library_path())
        devices = [d for d in ort.get_ep_devices() if d.ep_name == plugin.get_ep_name()]
        if not devices:
            raise RuntimeError("the WebGPU plugin lists no device")
        self._device = devices[0]
        # synchronize_outputs() returns at once on this provider; only a read-back waits.
        # This graph also keeps the device and its compiled shaders alive between cases.
        x = np.ones(4, np.float32)
        node = helper.make_node("Neg", ["x"], ["y"])
        model = Model("fence", [node], {"x": x}, frozenset(), {"y": x.shape})
        self._fence = OrtGraph(self._device, model, {"y": x.dtype}, 1)

    def setups(self, case: Case) -> list[Setup]:
        if case.op not in OPS:
            raise NotImplementedError(f"no ONNX Runtime mapping for {case.op}")
        copies = MAX_COPIES
        if "w" in case.inputs:
            fitting = PACKED_WEIGHT_BYTES // max(case.inputs["w"].nbytes, 1)
            copies = min(copies, max(fitting, MIN_WEIGHT_COPIES))
        dtypes = {name: output.dtype for name, output in case.outputs.items()}
        return [
            Setup(model.text, partial(OrtGraph, self._device, model, dtypes), copies)
            for model in OPS[case.op](case)
        ]

    def wait(self) -> None:
        self._fence.read()


def create() -> Peer:
    return OrtPeer()
