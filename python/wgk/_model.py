"""An ONNX model, run whole on the GPU."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from wgk._default import default_device
from wgk._host import TensorLike, dimensions
from wgk._native import Device, LoadedModel, State, Tensor
from wgk._results import Results
from wgk.errors import ArgumentError


class TensorInfo(NamedTuple):
    """An input or an output of a model. A size that varies is its name in the file, or None."""

    name: str
    dtype: np.dtype[Any]
    shape: tuple[int | str | None, ...]


def _infos(rows: Iterable[tuple[str, str, list[int], list[str]]]) -> list[TensorInfo]:
    def sizes(shape: list[int], names: list[str]) -> tuple[int | str | None, ...]:
        return tuple(n if n >= 0 else name or None for n, name in zip(shape, names, strict=True))

    return [
        TensorInfo(name, np.dtype(dtype), sizes(shape, names)) for name, dtype, shape, names in rows
    ]


def _by_name(tensors: Mapping[str, Any], what: str) -> dict[str, Any]:
    if not isinstance(tensors, Mapping):
        raise ArgumentError(f"{what} must be a dict by name, got {type(tensors).__name__}")
    return dict(tensors)


class Model:
    """Loads a path, the bytes of a file, or "OWNER/NAME/path/in/repo.onnx" from the Hub.

    packages: further kernel packages. They win over bundled ones for the same op.
    """

    def __init__(
        self,
        source: str | os.PathLike[str] | bytes | bytearray | memoryview,
        *,
        device: Device | None = None,
        packages: Iterable[str | os.PathLike[str]] = (),
    ) -> None:
        if isinstance(packages, str):
            raise ArgumentError("packages takes a list of folders, not one string")
        if isinstance(source, bytes | bytearray | memoryview):
            encoded, is_name = bytes(source), False
        elif isinstance(source, str | os.PathLike):
            # A path object is never a name on the Hub.
            encoded = os.fsencode(source if isinstance(source, str) else os.path.abspath(source))
            is_name = True
        else:
            raise ArgumentError(f"a model is a path or bytes, got {type(source).__name__}")
        self.device = device or default_device()
        folders = [os.fspath(package) for package in packages]
        self._loaded = LoadedModel(self.device, encoded, is_name, folders)
        self.inputs = _infos(self._loaded.input_rows())
        self.outputs = _infos(self._loaded.output_rows())

    def run(
        self,
        inputs: Mapping[str, TensorLike],
        *,
        into: Mapping[str, Tensor] | None = None,
        state: State | None = None,
    ) -> dict[str, Tensor]:
        """Queues a run, and returns the outputs by name.

        into: tensors to write outputs to. One may be an input's.
        state: gives its inputs and keeps their outputs. Those that `inputs` has start afresh.
        """
        targets = _by_name(into or {}, "into")
        if not all(isinstance(target, Tensor) for target in targets.values()):
            raise ArgumentError("an output can only be written into a wgk.Tensor")
        return Results(self._loaded.run(_by_name(inputs, "inputs"), targets, state))

    def state(self, links: Mapping[str, str], *, capacity: int = 0) -> State:
        """A state that feeds each of these inputs from its output, in place.

        One that grows gets room for `capacity` along that axis, and doubles when it outgrows that.
        """
        return self._loaded.state(list(links.items()), capacity)

    def prepare(self, shapes: Mapping[str, Sequence[int]] | None = None) -> None:
        """Plans and compiles for these input shapes, as their first run would."""
        self._loaded.prepare([(name, dimensions(shape)) for name, shape in (shapes or {}).items()])

    def explain(self) -> str:
        """A table of the latest run's calls and the nodes of each, and a line on its memory."""
        return self._loaded.explain()

    def profile(self) -> str:
        """A table of the latest run's calls, with the GPU time of each."""
        return self._loaded.profile()

    def report(self, *, timed: bool = False) -> dict[str, Any]:
        """What `explain` or, with `timed`, `profile` shows, as data."""
        return dict(json.loads(self._loaded.report(timed)))
