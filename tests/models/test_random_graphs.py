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

    def build(self):
        steps = [self.unary, self.binary, self.scale, self.transpose, self.slice, self.concat]
        self.unary("x")
        for _ in range(10):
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
