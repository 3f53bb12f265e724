"""Ranks sentences by how close their meaning is to a query's, with MiniLM on wgk.

pip install ".[text]"
python examples/rank_sentences.py "How do I bake bread?" "Knead the dough." "The bus is late."
"""

import argparse

import numpy as np
import numpy.typing as npt
from transformers import AutoTokenizer

import wgk

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
MOST_TOKENS = 256  # What the model was trained on.


def embed(sentences: list[str]) -> npt.NDArray[np.float32]:
    """A vector of length 1 for each sentence."""
    tokenizer = AutoTokenizer.from_pretrained(REPOSITORY)
    inputs = tokenizer(
        sentences, padding=True, truncation=True, max_length=MOST_TOKENS, return_tensors="np"
    )
    model = wgk.Model(f"{REPOSITORY}/onnx/model.onnx")
    tokens = model.run(inputs)["last_hidden_state"].numpy()
    sums = np.sum(tokens, axis=1, where=inputs["attention_mask"][:, :, None] == 1)
    return np.asarray(sums / np.linalg.norm(sums, axis=1, keepdims=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("query")
    parser.add_argument("sentences", nargs="+")
    arguments = parser.parse_args()
    query, *candidates = embed([arguments.query, *arguments.sentences])
    scores = [float(query @ candidate) for candidate in candidates]
    for score, sentence in sorted(zip(scores, arguments.sentences, strict=True), reverse=True):
        print(f"{score:6.3f}  {sentence}")


if __name__ == "__main__":
    main()
