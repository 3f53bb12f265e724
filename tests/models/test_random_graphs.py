"""Seeded random graphs, with fan-out, views, empty tensors and changing sizes, against the CPU."""

import os

import numpy as np
import pytest
from onnx_support import check, model

# Each value is followed at all of these sizes of the input's first axis at once.
ROWS = (3, 1, 4, 0)
COUNT = 40 * int(os.environ.get("WGK_TEST_SCALE", "1"))


class Builder:
    def __init__(self, seed):
        self.random = np.random.default_rng(seed)
        self.nodes = []
        self.constants = {}
        self.shapes = {"x": [(rows, 4, 6) for rows in ROWS]}

    def pick(self, items):
        return list(items)[self.random.integers(len(items))]

    def constant(self, value):
        self.constants[name := f"k{len(self.constants)}"] = np.asarray(value)
        return name

    def weights(self, *shape):
        return self.constant(self.random.uniform(-0.6, 0.6, shape).astype(np.float32))

    def add(self, op, inputs, shape_of, *sources):
        name = f"v{len(self.nodes)}"
        self.nodes.append(f"{name} = {op}({', '.join(inputs)})")
        if shape_of:
            self.shapes[name] = [
                tuple(shape_of(*each)) for each in zip(*map(self.shapes.get, sources), strict=True)
            ]
        return name

    def fixed_axes(self, x):
        return [
            i
            for i, sizes in enumerate(zip(*self.shapes[x], strict=True))
            if len(set(sizes)) == 1 and sizes[0]
        ]

    def unary(self, x):
        op = self.pick(["Relu", "Tanh", "Sigmoid", "LeakyRelu<alpha = 0.3>", "Identity"])
        self.add(op, [x], tuple, x)

    def binary(self, x):
        def broadcasts(other):
            try:
                return [
                    np.broadcast_shapes(*pair)
                    for pair in zip(self.shapes[x], self.shapes[other], strict=True)
                ]
            except ValueError:
                return None

        other = self.pick([name for name in self.shapes if broadcasts(name) is not None])
        self.add(self.pick(["Add", "Mul", "Sub"]), [x, other], np.broadcast_shapes, x, other)

    def scale(self, x):
        shape = [
            size if axis in self.fixed_axes(x) and self.random.random() < 0.4 else 1
            for axis, size in enumerate(self.shapes[x][0])
        ]
        self.add(
            self.pick(["Add", "Mul"]),
            [self.weights(*shape[self.random.integers(3) :]), x],
            tuple,
            x,
        )

    def transpose(self, x):
        order = self.random.permutation(len(self.shapes[x][0])).tolist()
        self.add(f"Transpose<perm = {order}>", [x], lambda shape: [shape[i] for i in order], x)

    def slice(self, x):
        axis = int(self.random.integers(len(self.shapes[x][0])))
        start, end, step = self.pick(
            [(0, 2, 1), (1, 99, 1), (1, 99, 2), (-1, -99, -1), (-2, 99, 1)]
        )
        bounds = [self.constant([bound]) for bound in (start, end, axis, step)]
        self.add(
            "Slice",
            [x, *bounds],
            lambda s: np.empty(s)[(np.s_[:],) * axis + (np.s_[start:end:step],)].shape,
            x,
        )

    def concat(self, x):
        axis = int(self.random.integers(len(self.shapes[x][0])))

        def rest(name):
            return [(len(shape), *shape[:axis], *shape[axis + 1 :]) for shape in self.shapes[name]]

        other = self.pick([name for name in self.shapes if rest(name) == rest(x)])
        self.add(
            f"Concat<axis = {axis}>",
            [x, other],
            lambda a, b: (*a[:axis], a[axis] + b[axis], *a[axis + 1 :]),
            x,
            other,
        )

    def reshape(self, x):
        """Swaps two sizes, as an exporter would write it."""
        order = self.random.permutation(len(self.shapes[x][0]))
        sizes = self.add("Gather", [self.add("Shape", [x], None), self.constant(order)], None)
        self.add("Reshape<allowzero = 1>", [x, sizes], lambda shape: [shape[i] for i in order], x)

    def convolve(self, x):
        if {1, 2} <= set(self.fixed_axes(x)):
            weights = self.weights(4, self.shapes[x][0][1], 3)
            self.add("Conv<pads = [1, 1]>", [x, weights], lambda shape: (shape[0], 4, shape[2]), x)

    def multiply(self, x):
        """By weights, twice so that the two may merge, or by its own transpose."""
        if 2 in self.fixed_axes(x) and self.random.random() < 0.6:
            for _ in range(2):
                weights = self.weights(self.shapes[x][0][2], 8)
                self.add("MatMul", [x, weights], lambda shape: (*shape[:2], 8), x)
            return
        other = self.add("Transpose<perm = [0, 2, 1]>", [x], None)
        scores = self.add("MatMul", [x, other], lambda shape: (*shape[:2], shape[1]), x)
        if self.random.random() < 0.5:
            self.add("MatMul", [self.add("Softmax", [scores], None), x], tuple, x)

    def normalize(self, x):
        if 2 in self.fixed_axes(x) and self.shapes[x][0][2] > 2 and self.random.random() < 0.5:
            scale, bias = (self.weights(self.shapes[x][0][2]) for _ in range(2))
            self.add("LayerNormalization<epsilon = 0.1>", [x, scale, bias], tuple, x)
        else:
            self.add(f"Softmax<axis = {self.random.integers(3)}>", [x], tuple, x)

    def reduce(self, x):
        axis = int(self.random.integers(3))
        if self.random.random() < 0.3:
            self.add("CumSum", [x, self.constant(axis)], tuple, x)
        else:
            op = self.pick(["ReduceSum", "ReduceL1"])
            self.add(op, [x, self.constant([axis])], lambda s: (*s[:axis], 1, *s[axis + 1 :]), x)

    def gather(self, x):
        if axes := self.fixed_axes(x):
            axis = self.pick(axes)
            size = self.shapes[x][0][axis]
            indices = self.random.integers(-size, size, self.pick([1, 3]))
            op = f"Gather<axis = {axis}>"
            self.add(
                op,
                [x, self.constant(indices)],
                lambda s: (*s[:axis], len(indices), *s[axis + 1 :]),
                x,
            )

    def mask(self, x):
        """By position, as exporters build a causal mask."""
        length = self.add("Gather", [self.add("Shape", [x], None), self.constant(2)], None)
        positions = self.add("Range", [self.constant(0), length, self.constant(1)], None)
        wide = self.add("Expand", [positions, self.add("Shape", [x], None)], None)
        early = self.add("Less", [wide, self.constant(3)], None)
        self.add("Where", [early, x, self.weights()], tuple, x)

    def grow(self, x):
        counts = self.random.integers(1, 3, 3)
        if self.random.random() < 0.5:
            self.add("Tile", [x, self.constant(counts)], lambda shape: shape * counts, x)
        else:
            pads = self.constant([0, 0, 0, *counts])
            self.add("Pad", [x, pads], lambda shape: shape + counts, x)

    def merge(self, x):
        """Joins the first two axes, and parts them again after a transpose."""
        shape = self.add("Shape", [x], None)
        flat = self.add("Flatten<axis = 2>", [x], None)
        sizes = self.add("Gather", [shape, self.constant([2, 0, 1])], None)
        turned = self.add("Transpose", [flat], None)
        self.add("Reshape<allowzero = 1>", [turned, sizes], lambda s: (s[2], s[0], s[1]), x)

    def build(self):
        steps = [self.unary, self.binary, self.scale, self.transpose, self.slice, self.concat]
        steps += [
            self.multiply,
            self.normalize,
            self.reduce,
            self.gather,
            self.mask,
            self.grow,
            self.merge,
        ]
        self.unary("x")
        for _ in range(12):
            self.pick([*steps, self.binary, self.reshape, self.convolve])(
                self.pick(list(self.shapes)[-3:])
            )
        names = list(self.shapes)[1:]
        outputs = ", ".join(
            f"float[?, ?, ?] {name}" for name in {names[-1]: 0, self.pick(names): 0}
        )
        return f"(float[n, 4, 6] x) => ({outputs}) {{ {' '.join(self.nodes)} }}"


@pytest.mark.parametrize("seed", range(COUNT))
def test_a_random_graph_agrees_with_the_cpu(seed, load):
    builder = Builder(seed)
    serialized = model(builder.build(), **builder.constants)
    ours = load(serialized)
    for rows in ROWS:
        check(ours, serialized, x=builder.random.standard_normal((rows, 4, 6)).astype(np.float32))
