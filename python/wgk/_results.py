from typing import TYPE_CHECKING, NoReturn

from wgk.errors import UnknownOutputError

if TYPE_CHECKING:
    from wgk._native import Tensor


class Results(dict[str, "Tensor"]):
    """The outputs of a call, by name. `variant` is the id of the variant that served it."""

    __slots__ = ("variant",)
    variant: str

    def __missing__(self, name: object) -> NoReturn:
        raise UnknownOutputError(
            f"the results have no output {name!r}; they have {', '.join(self)}"
        )
