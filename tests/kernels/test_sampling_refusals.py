"""An impossible request to an op that indexes or resamples names the rule and the values."""

import re

import numpy as np
import pytest

import wgk


def ones(*shape):
    return np.ones(shape, np.float32)


POSSIBLE = {
    "Gather": {"data": ones(3, 4), "indices": [0]},
    "GatherElements": {"data": ones(3, 4), "indices": [[0]]},
    "GatherND": {"data": ones(3, 4), "indices": [[0]]},
    "ScatterND": {"data": ones(3, 4), "indices": [[0]], "updates": ones(1, 4)},
    "OneHot": {"indices": [0], "values": ones(2), "depth": 3},
    "TopK": {"x": ones(3, 4), "k": 2},
    "Resize": {"x": ones(1, 2, 3, 4), "scales": [1, 1, 2, 2]},
    "GridSample": {"x": ones(1, 2, 3, 4), "grid": ones(1, 5, 5, 2)},
    "ConvTranspose": {"x": ones(1, 4, 3, 3), "w": ones(4, 2, 2, 2)},
}

CHANGES = [
    ("Gather", {"axis": 2}, "axis must be an axis of data [3, 4], got 2"),
    ("Gather", {"data": ones()}, "data must have 1 to 8 axes"),
    ("Gather", {"data": ones(0, 4)}, "element 0 is 0, and must be below 0"),
    ("GatherElements", {"indices": [[0] * 5]}, "indices [1, 5] must fit in data [3, 4]"),
    ("GatherND", {"indices": [0, 0, 0]}, "must have a size from 1 to 2"),
    ("GatherND", {"batch_dims": 1}, "batch_dims must count first axes"),
    ("ScatterND", {"updates": ones(4)}, "updates must have the shape [1, 4], got [4]"),
    ("OneHot", {"depth": 0}, "must give at least one class"),
    ("OneHot", {"values": ones(3)}, "values must be [off, on]"),
    ("TopK", {"k": 5}, "k must be at most 4"),
    ("TopK", {"axis": -3}, "axis must be an axis of x"),
    ("Resize", {"scales": None}, "one of scales, sizes and the shape of y must be given"),
    ("Resize", {"sizes": [1, 2, 3, 4]}, "one of scales, sizes and the shape of y must be given"),
    ("Resize", {"scales": [2, 2]}, "scales must be 4 positive numbers, got [2, 2]"),
    ("Resize", {"scales": [1, 1, -1, 2]}, "scales must be 4 positive numbers"),
    ("Resize", {"scales": [2, 2], "axes": [3, -1]}, "axes must be different axes"),
    ("Resize", {"scales": [2, 2, 2, 2]}, "must be among three neighbours"),
    ("Resize", {"x": np.ones((1, 1, 2, 2), np.uint8), "mode": "linear"}, "needs float32 or"),
    ("Resize", {"x": ones(0), "scales": None, "sizes": [2]}, "is empty, and cannot fill"),
    ("GridSample", {"grid": ones(1, 5, 5, 3)}, "grid must be [1, 2 sizes, 2]"),
    ("ConvTranspose", {"group": 3}, "divides the 4 channels, got 3"),
    ("ConvTranspose", {"w": ones(2, 2, 2, 2)}, "x has 4 channels"),
    ("ConvTranspose", {"w": ones(4, 2, 2)}, "the kernel needs 2 positive sizes"),
    ("ConvTranspose", {"strides": [2]}, "strides needs 2 positive integers"),
    ("ConvTranspose", {"pads": [3, 3, 3, 3]}, "crop more than there is"),
    ("ConvTranspose", {"output_padding": [1]}, "output_padding needs 2 integers"),
    ("ConvTranspose", {"output_shape": [4, -1]}, "output_shape needs 2 sizes"),
    ("ConvTranspose", {"bias": ones(4)}, "bias must have the shape [2]"),
]


@pytest.mark.parametrize(("op", "change", "message"), CHANGES)
def test_the_cause_is_named(op, change, message):
    with pytest.raises(wgk.RequestError, match=re.escape(message)):
        wgk.get_kernel(f"ai.onnx.{op}")(**{**POSSIBLE[op], **change})
