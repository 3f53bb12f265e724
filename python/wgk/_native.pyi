import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Generic, TypeVar, final, overload

import numpy as np
from numpy.typing import DTypeLike, NDArray

from wgk._host import TensorLike
from wgk._results import Results

_Outputs = TypeVar("_Outputs")

__version__: str

def adapters() -> list[DeviceInfo]: ...
def bundled_ops() -> list[str]: ...
def run_op(op_id: str, /, **arguments: object) -> list[Tensor]: ...

@final
class Tensor:
    @property
    def shape(self) -> tuple[int, ...]: ...
    @property
    def dtype(self) -> np.dtype[Any]: ...
    @property
    def ndim(self) -> int: ...
    @property
    def size(self) -> int: ...
    @property
    def is_constant(self) -> bool: ...
    @property
    def device(self) -> Device: ...
    def numpy(self, out: NDArray[Any] | None = None) -> NDArray[Any]: ...
    def __array__(
        self, dtype: DTypeLike | None = None, copy: bool | None = None
    ) -> NDArray[Any]: ...
    def __bool__(self) -> bool: ...
    def __eq__(self, other: object) -> Tensor: ...  # type: ignore[override]
    def __ne__(self, other: object) -> Tensor: ...  # type: ignore[override]
    def __hash__(self) -> int: ...
    def write(self, data: TensorLike) -> None: ...
    @overload
    def reshape(self, shape: Sequence[int], /) -> Tensor: ...
    @overload
    def reshape(self, *shape: int) -> Tensor: ...

class Output:
    def __init__(
        self, dtype: DTypeLike | None = None, shape: int | Sequence[int] | None = None
    ) -> None: ...

class Kernel:
    @property
    def op_id(self) -> str: ...
    @property
    def device(self) -> Device: ...
    def __call__(self, /, **arguments: object) -> Results: ...

class Graph(Generic[_Outputs]):
    outputs: _Outputs
    def replay(self) -> None: ...

class State:
    def __getitem__(self, input: str, /) -> Tensor: ...

class LoadedModel:
    def __init__(
        self, on: Device, source: bytes, is_name: bool, packages: list[str], /
    ) -> None: ...
    def input_rows(self) -> list[tuple[str, str, list[int], list[str]]]: ...
    def output_rows(self) -> list[tuple[str, str, list[int], list[str]]]: ...
    def run(
        self, inputs: dict[str, Any], into: dict[str, Tensor], state: State | None
    ) -> list[tuple[str, Tensor]]: ...
    def state(self, links: list[tuple[str, str]], capacity: int, /) -> State: ...
    def prepare(self, shapes: list[tuple[str, list[int]]], /) -> None: ...
    def explain(self) -> str: ...
    def profile(self) -> str: ...
    def report(self, timed: bool, /) -> str: ...

class Device:
    def __init__(
        self,
        adapter: int | str | None = None,
        *,
        disabled_features: Sequence[str] = (),
        default_limits: bool = False,
        cache_folder: str | os.PathLike[str] | None = None,
        profile_folder: str | os.PathLike[str] | None = None,
        pool_bytes: int = ...,
    ) -> None: ...
    @property
    def info(self) -> DeviceInfo: ...
    def stats(self) -> DeviceStats: ...
    def kernel(
        self,
        package: str | os.PathLike[str],
        *,
        variant: str = "",
        tunables: Mapping[str, object] | None = None,
    ) -> Kernel: ...
    def upload(self, data: TensorLike, dtype: DTypeLike | None = None) -> Tensor: ...
    def constant(self, data: TensorLike, dtype: DTypeLike | None = None) -> Tensor: ...
    def zeros(self, shape: int | Sequence[int], dtype: DTypeLike = "float32") -> Tensor: ...
    def record(self, calls: Callable[[], _Outputs]) -> Graph[_Outputs]: ...
    def time(self, calls: Callable[[], object]) -> float: ...
    def flush(self) -> None: ...
    def wait(self) -> None: ...
    def trim(self) -> None: ...

class MatrixConfig:
    component_type: str
    result_type: str
    m: int
    n: int
    k: int

class DeviceInfo:
    name: str
    vendor: str
    architecture: str
    driver: str
    backend: str
    kind: str
    features: set[str]
    language_features: set[str]
    limits: dict[str, int]
    subgroup_min_size: int
    subgroup_max_size: int
    multiprocessors: int
    matrix_speedup: int
    matrix_configs: list[MatrixConfig]
    is_software: bool

class DeviceStats:
    plans: int
    renders: int
    pipelines: int
    compiled_pipelines: int
    dispatches: int
    submissions: int
    allocations: int
    live_bytes: int
    peak_bytes: int
    pooled_bytes: int
