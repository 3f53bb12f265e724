"""`wgk chat`: a conversation in the terminal."""

import argparse
import contextlib
import re
import sys
import time
from collections.abc import Sequence
from typing import Any

from wgk import errors
from wgk._language_model import LanguageModel
from wgk._native import Device

# A model's words must not steer the terminal.
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
# As the wgk program has them.
_EXIT_STATUSES = {errors.RequestError: 3, errors.FileError: 5, errors.DeviceError: 6}


def _parse(arguments: Sequence[str]) -> dict[str, Any]:
    parser = argparse.ArgumentParser(
        "wgk chat",
        description="Talk with a language model. Ctrl-C stops an answer, and Ctrl-D the program.",
        argument_default=argparse.SUPPRESS,
    )
    add = parser.add_argument
    add("folder", metavar="FOLDER", help="a language model's folder, or OWNER/NAME on the Hub")
    add("--file", help="the ONNX file's path in the folder")
    add("--adapter", help="an index from `wgk devices`, or part of a name")
    add("--system", metavar="TEXT", help="a system message")
    add("--max-new-tokens", type=int, default=1024, metavar="N", help="default: %(default)s")
    add("--temperature", type=float, metavar="T", help="default: 0, the likeliest token")
    add("--top-k", type=int, metavar="K")
    add("--top-p", type=float, metavar="P")
    add("--repetition-penalty", type=float, metavar="FACTOR")
    add("--seed", type=int)
    return vars(parser.parse_args(arguments))


def _note(text: str, end: str = "\n") -> None:
    print(text, end=end, file=sys.stderr, flush=True)


def _load(folder: str, file: str, adapter: str | None) -> LanguageModel:
    def show(done: int, total: int) -> None:
        if sys.stderr.isatty() or done == total:
            _note(f"\r{done / 2**20:.0f} of {total / 2**20:.0f} MiB of weights", end="")

    _note(f"Loading {folder}")
    model = LanguageModel(folder, device=Device(adapter), file=file, on_progress=show)
    _note(f" on {model.device.info.name}")
    return model


def _answer(model: LanguageModel, messages: list[dict[str, str]], options: dict[str, Any]) -> str:
    pieces: list[str] = []
    first, uncounted = None, 0
    begin = time.perf_counter()
    with contextlib.suppress(KeyboardInterrupt):
        for piece in model.chat(messages, **options):
            if first is None:
                first, uncounted = time.perf_counter(), len(model.conversation.new_tokens)
            pieces.append(piece)
            print(_CONTROL_CHARACTERS.sub("", piece), end="", flush=True)
    print(flush=True)
    count = len(model.conversation.new_tokens)
    if first is not None:
        rate = (count - uncounted) / (time.perf_counter() - first)
        _note(f"[{count} tokens, {rate:.0f} tokens/s; the first after {first - begin:.2f} s]")
    return "".join(pieces)


def _converse(options: dict[str, Any]) -> None:
    model = _load(options.pop("folder"), options.pop("file", ""), options.pop("adapter", None))
    _ = model.conversation  # Fails now if it must, before anything is typed.
    system = options.pop("system", None)
    messages = [{"role": "system", "content": system}] if system else []
    while True:
        line = input("> " if sys.stdin.isatty() else "")
        if line.strip():
            messages.append({"role": "user", "content": line})
            messages.append({"role": "assistant", "content": _answer(model, messages, options)})


def main(arguments: Sequence[str]) -> int:
    options = _parse(arguments)
    with contextlib.suppress(ImportError):
        import readline  # noqa: F401  (It gives `input` its editing keys, where it exists.)
    try:
        _converse(options)
    except (EOFError, KeyboardInterrupt):
        _note("")
    except errors.Error as error:
        _note(f"wgk: {error}")
        return next((n for kind, n in _EXIT_STATUSES.items() if isinstance(error, kind)), 7)
    return 0
