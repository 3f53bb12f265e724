"""From messages to tokens and back, with the tokenizer and chat template of transformers."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from wgk.errors import ArgumentError, Error, FileError, RequestError

_OTHER_FILES = ("tokenizer_config.json", "special_tokens_map.json", "chat_template.jinja")
_UNFINISHED = "\N{REPLACEMENT CHARACTER}"  # What the first bytes of a character decode to.


def _load_tokenizer(find: Callable[[str], Path | None]) -> Any:
    os.environ.setdefault("TRANSFORMERS_NO_ADVISORY_WARNINGS", "1")  # That PyTorch is missing.
    try:
        from transformers import PreTrainedTokenizerFast
    except ImportError as error:
        raise Error(
            f'text needs the extra: in wgk\'s sources, `pip install ".[text]"` ({error})'
        ) from None
    path = find("tokenizer.json")
    if path is None:
        raise FileError("the model's folder has no tokenizer.json")
    for name in _OTHER_FILES:
        find(name)  # On the Hub, that downloads it.
    try:
        # This class runs no code of the folder's, and renders templates in Jinja's sandbox.
        return PreTrainedTokenizerFast.from_pretrained(path.parent, local_files_only=True)
    except Exception as error:
        raise FileError(f"cannot load the tokenizer in {path.parent}: {error}") from error


class Conversation:
    """`tokens` are those of the latest prompt, and `new_tokens` those of its answer so far."""

    def __init__(self, find: Callable[[str], Path | None]) -> None:
        self.tokenizer = _load_tokenizer(find)
        end = self.tokenizer.eos_token_id
        self.end_tokens: tuple[int, ...] = () if end is None else (end,)
        self.tokens: list[int] = []
        self.new_tokens: list[int] = []
        self._text = ""  # That of `tokens`.

    def prompt(self, messages: Sequence[Mapping[str, Any]]) -> list[int]:
        if not isinstance(messages, Sequence) or not all(isinstance(m, Mapping) for m in messages):
            raise ArgumentError('messages must be a list like [{"role": "user", "content": "Hi"}]')
        try:
            text = self.tokenizer.apply_chat_template(
                list(messages), add_generation_prompt=True, tokenize=False
            )
        except Exception as error:
            raise RequestError(f"the chat template fails on these messages: {error}") from error
        # A model may spell its answer in other tokens than the tokenizer would. Keeping those lets
        # it go on from its cache.
        said = self._text + self.tokenizer.decode(self.new_tokens)
        goes_on = self.new_tokens and text.startswith(said)
        kept, rest = (self.tokens + self.new_tokens, text[len(said) :]) if goes_on else ([], text)
        self.tokens = [*kept, *self.tokenizer.encode(rest, add_special_tokens=False)]
        self.new_tokens, self._text = [], text
        return self.tokens

    def answer(self, tokens: Iterable[int], stop_tokens: Container[int]) -> Iterator[str]:
        """Pieces of text, none of which ends within a character."""
        new_tokens = self.new_tokens
        window: list[
            int
        ] = []  # The last piece's tokens, since they shape the next, and the next's.
        shown = 0

        def unshown() -> str:
            decode = functools.partial(self.tokenizer.decode, skip_special_tokens=True)
            return str(decode(window)[len(decode(window[:shown])) :])

        for token in tokens:
            new_tokens.append(token)
            if token in stop_tokens:
                break
            window.append(token)
            if (piece := unshown()) and not piece.endswith(_UNFINISHED):
                del window[:shown]
                shown = len(window)
                yield piece
        if piece := unshown():
            yield piece
