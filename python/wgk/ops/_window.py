"""PyTorch's ways to describe a sliding window, as ONNX's attributes."""

from collections.abc import Callable, Sequence
from types import MethodType
from typing import Concatenate, ParamSpec, TypeAlias

from wgk._native import Tensor
from wgk.errors import RequestError

#: One value for all spatial axes, or one for each.
Sizes: TypeAlias = int | Sequence[int]

_Arguments = ParamSpec("_Arguments")


def for_each_rank(
    op: Callable[Concatenate[int, _Arguments], Tensor],
) -> list[Callable[_Arguments, Tensor]]:
    """The 1-D, 2-D and 3-D forms of a function whose first argument is the rank.

    Unlike a partial, a bound method shows its signature and text in help(), and costs no time.
    """
    return [MethodType(op, rank) for rank in (1, 2, 3)]


def per_axis(rank: int, sizes: Sizes, name: str, least: int = 1) -> tuple[int, ...]:
    """The argument `name`, with a value for each spatial axis."""
    if type(sizes) is int and sizes >= least:
        return (sizes,) * rank
    values = tuple(sizes) if hasattr(sizes, "__iter__") else (sizes,)
    if len(values) in (1, rank) and all(_is_whole(n) and n >= least for n in values):
        return values * (rank // len(values))
    raise RequestError(
        f"{name} must be an integer from {least} up, or one for each of {rank} axes, got {sizes!r}"
    )


def _is_whole(value: object) -> bool:
    return hasattr(value, "__index__") or (isinstance(value, float) and value.is_integer())


def lacks_batch(rank: int, shape: tuple[int, ...]) -> bool:
    """Whether an input of this shape is one image, with no batch axis."""
    if len(shape) - rank not in (1, 2) or 0 in shape[-rank:]:
        raise RequestError(
            f"input must be [batch, channels] or [channels], then {rank} spatial axes "
            f"that are not empty; got the shape {list(shape)}"
        )
    return len(shape) == rank + 1
