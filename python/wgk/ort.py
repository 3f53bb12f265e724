"""Runs ONNX models on wgk's kernels, as an execution provider of ONNX Runtime.

session = onnxruntime.InferenceSession("resnet50.onnx", wgk.ort.session_options())
"""

# This file imports nothing of wgk's, so that bench/networks.py can use it with the library alone.

import json
import os
import sys
import tempfile
import threading
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt

try:
    import onnxruntime
except ModuleNotFoundError as error:
    error.msg += "; wgk.ort needs it: pip install 'wgk[onnxruntime]'"
    raise

PROVIDER = "wgk"

_registration = threading.Lock()


def library_path() -> Path:
    """The provider's shared library, which ONNX Runtime can register from any language."""
    return Path(__file__).with_name("wgk_ort.dll" if sys.platform == "win32" else "libwgk_ort.so")


def register(library: str | os.PathLike[str] | None = None) -> Any:
    """Registers the provider unless that was done, and returns its `onnxruntime.OrtEpDevice`."""

    def devices() -> list[Any]:
        return [device for device in onnxruntime.get_ep_devices() if device.ep_name == PROVIDER]

    with _registration:
        if not devices():
            path = Path(library or library_path()).resolve(strict=True)
            onnxruntime.register_execution_provider_library(PROVIDER, str(path))
        return devices()[0]


def session_options(
    options: onnxruntime.SessionOptions | None = None,
    *,
    adapter: str | int | None = None,
    cpu_fallback: bool = True,
    packages: Iterable[str | os.PathLike[str]] = (),
    max_plans: int | None = None,
) -> onnxruntime.SessionOptions:
    """Options that make a session run on wgk: new ones, or `options` with the provider added.

    adapter: an index into `wgk.adapters()`, a part of a name, or a kind such as "software".
    cpu_fallback: with False, a model with a node that wgk cannot run is refused.
    packages: folders of further kernel packages. They win over bundled ones for the same op.
    max_plans: for how many sets of input shapes a schedule is kept. The default is 32.
    """
    if isinstance(packages, str):
        raise TypeError("packages takes a list of folders, not one string")
    folders = [os.fspath(package) for package in packages]
    if any("\n" in folder for folder in folders):
        raise ValueError(f"a package's folder cannot have a line break in its name: {folders}")
    settings = {"adapter": adapter, "max_plans": max_plans, "packages": "\n".join(folders) or None}
    options = options or onnxruntime.SessionOptions()
    options.add_provider_for_devices(
        [register()], {key: str(value) for key, value in settings.items() if value is not None}
    )
    if not cpu_fallback:
        options.add_session_config_entry("session.disable_cpu_ep_fallback", "1")
    return options


def report(session: onnxruntime.InferenceSession, *, timed: bool = False) -> dict[str, Any]:
    """The nodes that were left to the CPU and why, and the calls and memory of the latest run.

    With `timed`, that run is repeated, and each call gets its GPU time as "gpu_us".
    """
    if PROVIDER not in session.get_providers():
        raise ValueError(f"this session does not use wgk, only {session.get_providers()}")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "report.json")
        session.set_ep_dynamic_options({"ep.wgk.profile" if timed else "ep.wgk.report": str(path)})
        return dict(json.loads(path.read_bytes()))


def profile(session: onnxruntime.InferenceSession) -> str:
    """A table of the latest run's calls with the GPU time of each, then its transfers and waits."""
    timed = report(session, timed=True)
    if not any(partition["calls"] for partition in timed["partitions"]):
        raise ValueError("there is nothing to profile: the session has run no node on wgk yet")
    return str(timed["table"])


def zeros(shape: Sequence[int], dtype: npt.DTypeLike) -> onnxruntime.OrtValue:
    """A tensor on the GPU, to bind as an output."""
    return upload(np.zeros(shape, dtype))


def upload(array: npt.ArrayLike, into: onnxruntime.OrtValue | None = None) -> onnxruntime.OrtValue:
    """Copies an array into a new tensor on the GPU, or into one of its shape and dtype."""
    host = np.asarray(array, order="C")
    host = host.astype(host.dtype.newbyteorder("="), copy=False)
    if into is None:
        memory = register().memory_info(onnxruntime.OrtDeviceMemoryType.DEFAULT)
        into = onnxruntime.OrtValue.ortvalue_from_shape_and_type(
            host.shape, host.dtype, memory_info=memory
        )
    elif tuple(into.shape()) != host.shape:
        raise ValueError(f"cannot upload the shape {list(host.shape)} into {into.shape()}")
    if host.size:
        onnxruntime.copy_tensors([onnxruntime.OrtValue.ortvalue_from_numpy(host)], [into])
    return into


def download(tensor: onnxruntime.OrtValue) -> npt.NDArray[Any]:
    """Waits for the run that computes a tensor, and copies it into a new array."""
    host = onnxruntime.OrtValue.ortvalue_from_shape_and_type(tensor.shape(), tensor.element_type())
    if all(tensor.shape()):
        onnxruntime.copy_tensors([tensor], [host])
    return np.array(host.numpy())
