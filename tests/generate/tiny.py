"""Tiny language models of each family, and ONNX Runtime's CPU provider as their reference."""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnxruntime

sys.path.append(str(Path(__file__).resolve().parents[2] / "bench"))
from decoders import Decoder, write

LLAMA = Decoder("llama", 64, 96, "AA", 4, 2, 16, 200, context=700, dtype="float32")
FAMILIES = {
    "llama": LLAMA,
    "qwen3": replace(LLAMA, family="qwen3"),
    "gemma3": replace(LLAMA, family="gemma3", layers="WA", window=6),
    "lfm2": replace(LLAMA, family="lfm2", layers="CA"),
    "qwen3.5": replace(
        LLAMA, family="qwen3.5", layers="LA", head_size=32, linear_heads=8, linear_size=8
    ),
}


def prompt_of(length, seed=0):
    return np.random.default_rng([length, seed]).integers(3, LLAMA.vocabulary, length).tolist()


def empty_past(session, head_size, batch=1):
    def size(name):
        return (
            name if isinstance(name, int) else head_size if "dim" in name or "head" in name else 0
        )

    return {
        each.name: np.zeros([batch, *map(size, each.shape[1:])], "e" if "16" in each.type else "f")
        for each in session.get_inputs()
        if each.name.startswith("past")
    }


def feeds_for(session, tokens, past=0):
    feeds = {
        "input_ids": np.array([tokens]),
        "attention_mask": np.ones((1, past + len(tokens)), np.int64),
    }
    for each in session.get_inputs():
        if each.name == "position_ids":
            shape = [3] * (len(each.shape) - 2) + [1, len(tokens)]
            feeds[each.name] = np.broadcast_to(past + np.arange(len(tokens)), shape).copy()
    return feeds


class Reference:
    def __init__(self, path, head_size):
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3
        self.session = onnxruntime.InferenceSession(path, options)
        self.head_size = head_size

    @classmethod
    def of(cls, shape, folder):
        plain = replace(
            shape, dtype="float32", fuses_norms=False, evicts=False, last_logits_only=False
        )
        return cls(write(plain, folder), shape.head_size)

    def logits(self, tokens):
        """At every position."""
        feeds = feeds_for(self.session, tokens) | empty_past(self.session, self.head_size)
        return self.session.run(["logits"], feeds)[0][0].astype(np.float32)

    def check_greedy(self, prompt, answer, tolerance=1e-3, penalty=1):
        """Each token is the likeliest after those before it, or tied with that."""
        logits = self.logits(prompt + answer[:-1])[len(prompt) - 1 :]
        for i, row in enumerate(logits):
            seen = prompt + answer[:i]
            row[seen] = np.minimum(row[seen] / penalty, row[seen] * penalty)
        shortfall = logits.max(axis=1) - logits[np.arange(len(answer)), answer]
        assert len(answer) > 0
        assert shortfall.max() <= tolerance, f"token {shortfall.argmax()} of {answer}"
