"""Text generation: in token ids, or with the extra `text` in messages."""

from __future__ import annotations

import functools
import json
import operator
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, SupportsIndex

from wgk._default import default_device
from wgk._native import Device, GenerateOptions, Generation, LoadedLanguageModel
from wgk._text import Conversation
from wgk.errors import ArgumentError, RequestError

TokenIds = Iterable[SupportsIndex]


def _tokens(given: TokenIds, what: str) -> list[int]:
    if isinstance(given, str | bytes):
        raise ArgumentError(f"{what} must be token ids, not text; `chat` takes text")
    try:
        tokens = [operator.index(token) for token in given]
    except TypeError as error:
        raise ArgumentError(f"{what} must be a flat list of token ids: {error}") from None
    if any(abs(token) >= 2**63 for token in tokens):
        raise RequestError(f"{what} has a token that lies far outside the vocabulary")
    return tokens


def _options(
    *,
    max_new_tokens: int | None = None,
    temperature: float = 0,
    top_k: int = 0,
    top_p: float = 1,
    repetition_penalty: float = 1,
    seed: int | None = None,
    stop_tokens: TokenIds | None = None,
    **unknown: object,
) -> GenerateOptions:
    if unknown:
        known = ", ".join(_options.__kwdefaults__ or ())
        raise ArgumentError(f"there is no option {next(iter(unknown))}; there are {known}")
    stops = None if stop_tokens is None else _tokens(stop_tokens, "stop_tokens")
    try:
        word = None if seed is None else operator.index(seed) % 2**64
        return GenerateOptions(
            max_new_tokens, temperature, top_k, top_p, repetition_penalty, word, stops
        )
    except TypeError:
        raise ArgumentError(
            "max_new_tokens, top_k and seed must be integers, and temperature, top_p and "
            "repetition_penalty numbers"
        ) from None


class LanguageModel:
    """Loads a folder of onnxruntime-genai's or transformers.js's, or "OWNER/NAME" from the Hub.

    file: the ONNX file's path in the folder. By default the smallest that suits the device.
    on_progress: gets the bytes of weights that are on the GPU so far, and those of all.

    The methods that generate take these options:

    max_new_tokens: by default, tokens come until one stops them or the context is full.
    temperature: 0, the default, picks the likeliest token. top_k and top_p then have no effect.
    repetition_penalty: for the tokens of the prompt, and the new ones.
    seed: by default a random one.
    stop_tokens: in the place of `end_tokens`.
    """

    def __init__(
        self,
        source: str | os.PathLike[str],
        *,
        device: Device | None = None,
        file: str = "",
        on_progress: Callable[[int, int], object] | None = None,
    ) -> None:
        if not isinstance(source, str | os.PathLike):
            raise ArgumentError(f"a language model is a folder, got {type(source).__name__}")
        # A path object is never a name on the Hub.
        name = os.fsencode(source if isinstance(source, str) else os.path.abspath(source))
        self.device = device or default_device()
        self._loaded = LoadedLanguageModel(self.device, name, file, on_progress)
        self.vocabulary_size = self._loaded.vocabulary_size
        self.context_length = self._loaded.context_length
        self.end_tokens = tuple(self._loaded.end_tokens)

    def generate(self, prompt: TokenIds, **options: Any) -> Generation:
        """Streams the tokens that follow the prompt, up to and with one that stops them.

        A prompt that goes on from the last one and its answer costs only its new tokens.
        """
        return self._loaded.generate(_tokens(prompt, "the prompt"), _options(**options))

    def generate_batch(self, prompts: Iterable[TokenIds], **options: Any) -> list[list[int]]:
        """The new tokens of each prompt. Up to 16 run at once."""
        batch = [_tokens(prompt, "each prompt") for prompt in prompts]
        return self._loaded.generate_batch(batch, _options(**options))

    @functools.cached_property
    def conversation(self) -> Conversation:
        """The tokenizer, and the counts of the latest answer. It needs the extra `text`."""
        return Conversation(self._loaded.file)

    def chat(self, messages: Sequence[Mapping[str, Any]], **options: Any) -> Iterator[str]:
        """Streams the answer to messages such as {"role": "user", "content": "Hello"}."""
        conversation = self.conversation
        if options.get("stop_tokens") is None:
            options["stop_tokens"] = {*self.end_tokens, *conversation.end_tokens}
        options["stop_tokens"] = stops = _tokens(options["stop_tokens"], "stop_tokens")
        return conversation.answer(self.generate(conversation.prompt(messages), **options), stops)

    def reset(self) -> None:
        """Forgets the past, and frees its cache."""
        self._loaded.reset()

    def profile(self) -> str:
        """A table of the latest step's calls, with the GPU time of each."""
        return self._loaded.profile()

    def report(self, *, timed: bool = False) -> dict[str, Any]:
        """The latest step's calls as data; with `timed`, what `profile` shows."""
        return dict(json.loads(self._loaded.report(timed)))
