"""What networks.py runs in the process of one side of one model."""

import copy
import functools
import importlib.util
import math
import statistics
import time
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt
import onnx
import onnxruntime as ort
import zoo

DTYPES = {"f32": "float32", "f16": "float16"}
# Of the largest output. A peer that sums in f16 needs the room.
TOLERANCES = {"f32": 1e-3, "f16": 5e-2}
LOAD_SECONDS = 0.05  # An idle GPU lowers its clocks.
BATCH_SECONDS = 0.01
BATCHES = 3

Array = npt.NDArray[Any]
Row = dict[str, Any]


@dataclass(frozen=True)
class Case:
    folder: Path
    model: zoo.Architecture
    dtype: str
    batch: int
    fixed: bool

    @property
    def name(self) -> str:
        return f"{self.model.stem}-{self.dtype}-b{self.batch}"

    @property
    def onnx(self) -> Path:
        return self.folder / f"{self.model.stem}-{self.dtype}.onnx"

    @property
    def expected(self) -> Path:
        return self.folder / f"{self.model.stem}-b{self.batch}.npy"

    def inputs(self) -> zoo.Arrays:
        return self.model.inputs(self.batch, dtype=DTYPES[self.dtype])

    def fix_sizes(self, options: Any) -> None:
        shape = next(iter(self.inputs().values())).shape
        for axis, name in self.model.varying_axes().items():
            options.add_free_dimension_override_by_name(name, shape[axis])


@functools.cache
def torch_model(model: zoo.Architecture, dtype: str) -> Any:
    import torch

    torch.set_num_threads(2)
    torch.set_grad_enabled(False)
    torch.backends.cudnn.allow_tf32 = False
    if dtype == "f16":
        return copy.deepcopy(torch_model(model, "f32")).half()
    return zoo.build(model, device="cuda" if torch.cuda.is_available() else "cpu")


def write_files(cases: list[Case]) -> None:
    """The models, and the outputs that PyTorch gives in float32."""
    for case in cases:
        if not case.onnx.exists():
            with zoo.spelled_out_attention(torch_model(case.model, case.dtype)) as model:
                zoo.export(case.model, model, case.onnx)
        if not case.expected.exists():
            model = torch_model(case.model, "f32")
            np.save(case.expected, model(*zoo.tensors(model, case.model.inputs(case.batch))).cpu())


@functools.cache
def wgk_ort() -> Any:
    """wgk.ort from the checkout, without the compiled module that the package would import."""
    path = Path(__file__).resolve().parent.parent / "python" / "wgk" / "ort.py"
    spec = importlib.util.spec_from_file_location("wgk_ort", path)
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@functools.cache
def _peer_device() -> Any:
    import onnxruntime_ep_webgpu as plugin

    ort.register_execution_provider_library("webgpu", plugin.get_library_path())
    return next(d for d in ort.get_ep_devices() if d.ep_name == plugin.get_ep_name())


def peer_options(capture: bool = True) -> Any:
    from peers.ort_peer import _options

    options = _options(_peer_device(), channels_last=True, capture=capture)
    options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_ALL
    return options


def for_capture(path: Path, inputs: zoo.Arrays) -> bytes:
    """The peer captures only what it runs whole, and lacks the ops that build masks. So it
    gets its mask as a constant."""
    model = onnx.load(path)
    graph = model.graph
    for mask in [each for each in graph.input if each.name == "attention_mask"]:
        graph.initializer.append(onnx.numpy_helper.from_array(inputs[mask.name], mask.name))
        graph.input.remove(mask)
    return bytes(model.SerializeToString())


class Side(ABC):
    """Runs one case: on tensors that stay on the GPU, and from NumPy to NumPy."""

    figures: tuple[str, ...] = ("resident_ms", "numpy_ms")

    def __init__(self, case: Case, library: Path) -> None:
        self.inputs = case.inputs()
        self.rounds: defaultdict[str, list[float]] = defaultdict(list)

    @abstractmethod
    def launch(self) -> None: ...

    @abstractmethod
    def wait(self) -> object: ...

    @abstractmethod
    def numpy_to_numpy(self) -> Array: ...

    def describe(self, timed: bool) -> Row:
        return {}


class Bound(Side):
    """A session with its inputs and its output bound on the GPU."""

    def bind(
        self, case: Case, model: Path | bytes, options: Any, allocate: Callable[[Array], Any]
    ) -> None:
        options.log_severity_level = 3
        self.session = ort.InferenceSession(model, options, enable_fallback=False)
        self.inputs = {each.name: self.inputs[each.name] for each in self.session.get_inputs()}
        self.output = np.zeros_like(np.load(case.expected), DTYPES[case.dtype])
        arrays = [*self.inputs.values(), self.output, np.zeros(4, np.float32)]
        *self.host, self.host_marker = map(ort.OrtValue.ortvalue_from_numpy, arrays)
        *self.bound, self.marker = map(allocate, arrays)
        self.binding = self.session.io_binding()
        for name, value in zip(self.inputs, self.bound, strict=False):
            self.binding.bind_ortvalue_input(name, value)
        self.binding.bind_ortvalue_output("output", self.bound[-1])
        ort.copy_tensors(self.host, self.bound)

    def launch(self) -> None:
        self.session.run_with_iobinding(self.binding)

    def wait(self) -> None:
        """A read waits for all that was queued before it."""
        ort.copy_tensors([self.marker], [self.host_marker])


class Provider(Bound):
    def __init__(self, case: Case, library: Path) -> None:
        super().__init__(case, library)
        wgk_ort().register(library)
        options = wgk_ort().session_options(cpu_fallback=False)
        options.intra_op_num_threads = 1
        if case.fixed:
            case.fix_sizes(options)
        self.bind(case, case.onnx, options, wgk_ort().upload)

    def numpy_to_numpy(self) -> Array:
        return np.asarray(self.session.run(None, self.inputs)[0])

    def describe(self, timed: bool) -> Row:
        report = wgk_ort().report(self.session, timed=timed)
        return _described(report["partitions"][0]) | {"device": f"wgk: {report['device']['name']}"}


class Peer(Bound):
    def __init__(self, case: Case, library: Path) -> None:
        super().__init__(case, library)
        options = peer_options()
        case.fix_sizes(options)  # A captured graph has fixed sizes, and only its bound buffers.

        def allocate(array: Array) -> Any:
            shape, dtype = array.shape, array.dtype
            return self.session.create_ortvalue_from_shape_and_type(shape, dtype, "webgpu")

        self.bind(case, for_capture(case.onnx, self.inputs), options, allocate)

    def numpy_to_numpy(self) -> Array:
        ort.copy_tensors(self.host[:-1], self.bound[:-1])
        self.launch()
        ort.copy_tensors(self.bound[-1:], self.host[-1:])
        return self.output

    def describe(self, timed: bool) -> Row:
        return {"device": f"webgpu: ONNX Runtime {ort.__version__}"}


class Model(Side):
    def __init__(self, case: Case, library: Path) -> None:
        import wgk

        super().__init__(case, library)
        self.model = wgk.Model(case.onnx)
        self.inputs = {each.name: self.inputs[each.name] for each in self.model.inputs}
        self.resident = {name: wgk.upload(array) for name, array in self.inputs.items()}
        self.device = wgk.default_device()

    def launch(self) -> None:
        self.model.run(self.resident)

    def wait(self) -> None:
        self.device.wait()

    def numpy_to_numpy(self) -> Array:
        return self.model.run(self.inputs)["output"].numpy()

    def describe(self, timed: bool) -> Row:
        return _described(self.model.report(timed=timed))


class Torch(Side):
    figures = ("resident_ms",)

    def __init__(self, case: Case, library: Path) -> None:
        import torch

        super().__init__(case, library)
        model = torch_model(case.model, case.dtype)
        self.resident = zoo.tensors(model, self.inputs)
        self.stream = torch.cuda.Stream()
        with torch.cuda.stream(self.stream):
            model(*self.resident)
        self.graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(self.graph, stream=self.stream):
            self.output = model(*self.resident)
        self.synchronize = torch.cuda.synchronize

    def launch(self) -> None:
        self.graph.replay()

    def wait(self) -> None:
        self.synchronize()

    def numpy_to_numpy(self) -> Array:
        self.launch()
        return np.asarray(self.output.cpu())


SIDES: dict[str, Callable[[Case, Path], Side]] = {
    "provider": Provider,
    "model": Model,
    "webgpu": Peer,
    "torch": Torch,
}
_started: dict[Case, Side] = {}


def _described(report: Row) -> Row:
    weights = report["weight_bytes"] - report["freed_bytes"] + report["packed_bytes"]
    return {"memory_mib": (weights + report["slot_bytes"]) / 2**20, "report": report}


def _seconds_each(call: Callable[[], object], wait: Callable[[], object]) -> float:
    """The median of several batches, each of calls back to back and one wait."""

    def batch(calls: int) -> float:
        begin = time.perf_counter()
        for _ in range(calls):
            call()
        wait()
        return (time.perf_counter() - begin) / calls

    end = time.perf_counter() + LOAD_SECONDS
    seconds = batch(1)
    while time.perf_counter() < end:
        seconds = batch(math.ceil(BATCH_SECONDS / seconds))
    return statistics.median(batch(math.ceil(BATCH_SECONDS / seconds)) for _ in range(BATCHES))


def start(case: Case, side: str, library: Path) -> Row:
    begin = time.perf_counter()
    _started[case] = SIDES[side](case, library)
    _started[case].numpy_to_numpy()
    return {"start_s": time.perf_counter() - begin}


def measure(case: Case) -> Row:
    """Times one more round, and gives the medians of the rounds so far."""
    side = _started[case]
    ways = {"resident_ms": (side.launch, side.wait), "numpy_ms": (side.numpy_to_numpy, tuple)}
    for figure in side.figures:
        side.rounds[figure].append(1e3 * _seconds_each(*ways[figure]))
    medians = {figure: statistics.median(times) for figure, times in side.rounds.items()}
    return medians | {"rounds": dict(side.rounds)}


def conclude(case: Case, detailed: bool) -> Row:
    """Checks the output, and with `detailed` takes wgk's profile."""
    expected = np.load(case.expected)
    error = float(np.abs(_started[case].numpy_to_numpy() - expected).max() / np.abs(expected).max())
    row = _started[case].describe(detailed) | {"relative_error": error}
    if not error <= TOLERANCES[case.dtype]:
        row["wrong"] = f"its output is off by {error:.2g} of the largest"
    return row
