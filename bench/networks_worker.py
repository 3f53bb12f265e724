"""What networks.py runs in the process of one side of one case."""

import functools
import importlib.util
import math
import statistics
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import networks_export as models
import numpy as np
import numpy.typing as npt
import onnxruntime as ort

SIDES = ("wgk", "webgpu", "webgpu-nchw")
DTYPES = {"f32": "float32", "f16": "float16"}
# Of the largest logit. A peer that sums in f16 needs the room.
TOLERANCES = {"f32": 1e-3, "f16": 5e-2}
LOAD_SECONDS = 0.15  # An idle GPU lowers its clocks.
BATCH_SECONDS = 0.02
BATCHES = 5

Array = npt.NDArray[Any]


@dataclass(frozen=True)
class Case:
    folder: Path
    network: str
    size: int
    dtype: str
    batch: int

    @property
    def name(self) -> str:
        return f"{self.network}-{self.dtype}-b{self.batch}"

    @property
    def source(self) -> Path:
        return self.folder / f"{self.network}-{self.size}.onnx"

    def file(self, suffix: str) -> Path:
        return self.folder / f"{self.name}-{self.size}{suffix}"

    def images(self) -> Array:
        return models.images(self.batch, self.size).astype(DTYPES[self.dtype])


def write_case(case: Case) -> None:
    """The model, and the logits that the CPU provider gives in float32."""
    if case.file(".npy").exists():
        return
    models.specialize(case.source, DTYPES[case.dtype], case.batch, case.file(".onnx"))
    options = ort.SessionOptions()
    options.intra_op_num_threads = 2
    session = ort.InferenceSession(case.source, options, providers=["CPUExecutionProvider"])
    np.save(case.file(".npy"), session.run(None, {"images": case.images().astype(np.float32)})[0])


@functools.cache
def wgk_ort() -> Any:
    """wgk.ort from the checkout, without the compiled module that the package would import."""
    path = Path(__file__).resolve().parent.parent / "python" / "wgk" / "ort.py"
    spec = importlib.util.spec_from_file_location("wgk_ort", path)
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def load_wgk() -> None:
    wgk_ort()


def _wgk_session(case: Case, library: Path) -> Any:
    wgk_ort().register(library)
    options = wgk_ort().session_options(cpu_fallback=False)
    options.intra_op_num_threads = 1
    return ort.InferenceSession(case.file(".onnx"), options, enable_fallback=False)


def peer_options(channels_last: bool, capture: bool = True) -> Any:
    import onnxruntime_ep_webgpu as plugin
    from peers.ort_peer import _options

    ort.register_execution_provider_library("webgpu", plugin.get_library_path())
    device = next(d for d in ort.get_ep_devices() if d.ep_name == plugin.get_ep_name())
    options = _options(device, channels_last, capture)
    options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_ALL
    return options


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
    calls = max(math.ceil(BATCH_SECONDS / seconds), 3)
    return statistics.median(batch(calls) for _ in range(BATCHES))


class Side:
    """A session with its input and its output bound on the GPU."""

    current: ClassVar["Side"]

    def __init__(self, case: Case, side: str, library: Path) -> None:
        self.case = case
        self.ours = side == "wgk"
        self.rounds: defaultdict[str, list[float]] = defaultdict(list)
        self.images = case.images()
        self.expected = np.load(case.file(".npy"))
        self.logits = np.zeros(self.expected.shape, self.images.dtype)
        self.host = [ort.OrtValue.ortvalue_from_numpy(a) for a in (self.images, self.logits)]
        if self.ours:
            self.session = _wgk_session(case, library)
            self.bound = [wgk_ort().upload(a) for a in (self.images, self.logits)]
        else:
            options = peer_options(channels_last=side == "webgpu")
            self.session = ort.InferenceSession(case.file(".onnx"), options, enable_fallback=False)
            allocate = self.session.create_ortvalue_from_shape_and_type
            self.bound = [allocate(a.shape, a.dtype, "webgpu") for a in (self.images, self.logits)]
        self.binding = self.session.io_binding()
        self.binding.bind_ortvalue_input("images", self.bound[0])
        self.binding.bind_ortvalue_output("logits", self.bound[1])

    def launch(self) -> None:
        self.session.run_with_iobinding(self.binding)

    def read(self) -> Array:
        ort.copy_tensors(self.bound[1:], self.host[1:])
        return self.logits

    def through_binding(self) -> Array:
        ort.copy_tensors(self.host[:1], self.bound[:1])
        self.launch()
        return self.read()

    def numpy_to_numpy(self) -> Array:
        if not self.ours:
            return self.through_binding()  # A captured graph runs only on its bound buffers.
        return np.asarray(self.session.run(None, {"images": self.images})[0])

    def error(self, run: Callable[[], Array]) -> float:
        """Wipes the output first, so that only work done now can pass."""
        self.logits[...] = 0
        ort.copy_tensors(self.host[1:], self.bound[1:])
        return float(np.abs(run() - self.expected).max() / np.abs(self.expected).max())


def prepare(case: Case, side: str, library: Path) -> dict[str, Any]:
    Side.current = ready = Side(case, side, library)
    ready.through_binding()
    if not ready.ours:
        return {"device": f"webgpu: ONNX Runtime {ort.__version__}"}
    report = wgk_ort().report(ready.session)
    (partition,) = report["partitions"]
    bound = (
        partition["weight_bytes"] + partition["packed_bytes"] + 2 * partition["activation_bytes"]
    )
    callers = ready.images.nbytes + ready.logits.nbytes
    return {
        "device": f"wgk: {report['device']['name']}, ONNX Runtime {ort.__version__}",
        "memory_mib": (report["device"]["live_bytes"] - callers) / 2**20,
        "bound_mib": bound / 2**20,
    }


def measure() -> dict[str, Any]:
    """Times one more round, and gives the medians of the rounds so far."""
    side = Side.current
    side.rounds["resident_ms"].append(1e3 * _seconds_each(side.launch, side.read))
    if side.case.batch == 1:
        side.rounds["numpy_ms"].append(1e3 * _seconds_each(side.numpy_to_numpy, lambda: None))
    medians = {figure: statistics.median(times) for figure, times in side.rounds.items()}
    return medians | {"rounds": dict(side.rounds)}


def conclude(detailed: bool) -> dict[str, Any]:
    """Checks the logits, and with `detailed` takes wgk's profile."""
    side = Side.current
    row: dict[str, Any] = {}
    if side.ours and detailed:
        (row["partition"],) = wgk_ort().report(side.session, timed=True)["partitions"]
        row["profile"] = wgk_ort().profile(side.session)
    error = float(np.max([side.error(side.through_binding), side.error(side.numpy_to_numpy)]))
    if not error <= TOLERANCES[side.case.dtype]:
        row["wrong"] = f"its logits are off by {error:.2g} of the largest"
    return row | {"relative_error": error}


def start(case: Case, library: Path) -> dict[str, Any]:
    """For a new process: the time from making the options to having the first logits."""
    images = case.images()
    begin = time.perf_counter()
    session = _wgk_session(case, library)
    created = time.perf_counter()
    session.run(None, {"images": images})
    return {"session_s": created - begin, "first_result_s": time.perf_counter() - begin}
