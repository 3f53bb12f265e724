"""Writes language models with random weights, node for node as their exporters do.

The layout "genai" is that of onnxruntime-genai's builder, and "transformers.js" that of the
onnx-community repositories. It needs no PyTorch, and writes a model of 8B weights in seconds.
"""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt
import onnx
from onnx import helper

BLOCK = 32
Array = npt.NDArray[Any]


@dataclass(frozen=True)
class Decoder:
    family: str  # "llama", "qwen3", "gemma3", "lfm2" or "qwen3.5".
    hidden: int
    ffn: int
    layers: str  # A letter each: A attends to all tokens, W to a window; C convolves, L is linear.
    heads: int
    kv_heads: int
    head_size: int
    vocabulary: int
    tied: bool = True
    linear_heads: int = 0
    linear_size: int = 128
    window: int = 512
    context: int = 8192
    dtype: str = "float16"
    quantized: bool = True
    layout: str = "genai"
    # ONNX Runtime's CPU provider refuses norms inside GroupQueryAttention.
    fuses_norms: bool = True
    evicts: bool = False  # As the builder has it for the CPU.
    last_logits_only: bool = False
    capturable: bool = False  # With no Shape node, so that ONNX Runtime can capture its graph.


class _Writer:
    def __init__(self, shape: Decoder, data: Any) -> None:
        self.shape, self.data = shape, data
        self.for_web = shape.layout == "transformers.js"
        self.random = np.random.default_rng(0)
        self.graph = helper.make_graph([], "decoder", [], [])
        self.element = helper.np_dtype_to_tensor_dtype(np.dtype(shape.dtype))
        self.noise = self.random.integers(0, 256, (1 << 24) + 7, np.uint8)

    def constant(self, values: Any) -> str:
        array = np.asarray(values)
        tensor = self.graph.initializer.add(
            name=f"c{len(self.graph.initializer)}", dims=array.shape
        )
        tensor.data_type = helper.np_dtype_to_tensor_dtype(array.dtype)
        if array.nbytes < 1024:
            tensor.raw_data = array.tobytes()
            return str(tensor.name)
        tensor.data_location = onnx.TensorProto.EXTERNAL
        place = {
            "location": Path(self.data.name).name,
            "offset": self.data.tell(),
            "length": array.nbytes,
        }
        for key, value in place.items():
            tensor.external_data.add(key=key, value=str(value))
        array.tofile(self.data)
        return str(tensor.name)

    def bytes(self, *shape: int) -> Array:
        start = int(self.random.integers(len(self.noise) // 2))
        return np.resize(self.noise[start : start + np.prod(shape)], shape)

    def floats(self, *shape: int, spread: float, mean: float = 0, dtype: str = "") -> str:
        levels = (np.linspace(-1, 1, 256) * spread * 3**0.5 + mean).astype(
            dtype or self.shape.dtype
        )
        return self.constant(levels[self.bytes(*shape)])

    def nodes(
        self, op: str, inputs: list[str], outputs: list[str | None], **attributes: Any
    ) -> list[str]:
        """An output that is None gets a name."""
        number = len(self.graph.node)
        names = [f"{op}{number}.{i}" if name is None else name for i, name in enumerate(outputs)]
        domain, _, op = op.rpartition(".")
        domain = domain and "com.microsoft"
        self.graph.node.append(
            helper.make_node(op, inputs, names, f"{op}{number}", domain=domain, **attributes)
        )
        return names

    def op(self, op: str, *inputs: str, **attributes: Any) -> str:
        return self.nodes(op, list(inputs), [None], **attributes)[0]

    def reshape(self, x: str, *sizes: int) -> str:
        return self.op("Reshape", x, self.constant([0, *sizes]))

    def split(self, x: str, sizes: list[int], axis: int = -1) -> list[str]:
        return self.nodes("Split", [x, self.constant(sizes)], [None] * len(sizes), axis=axis)

    def port(self, ports: Any, name: str, shape: list[Any], element: int = 0) -> str:
        ports.append(helper.make_tensor_value_info(name, element or self.element, shape))
        return name

    def state(self, names: tuple[str, str], shape: list[Any]) -> tuple[str, str]:
        later = ["total" if size == "past" else size for size in shape]
        return self.port(self.graph.input, names[0], ["batch", *shape]), self.port(
            self.graph.output, names[1], ["batch", *later]
        )

    def fixed_state(self, kind: str, layer: int, shape: list[int]) -> tuple[str, str]:
        tail = f"_{kind}.{layer}" if self.for_web else f".{layer}.{kind}"
        return self.state((f"past{tail}", f"present{tail}"), shape)

    def weights(self, depth: int, columns: int) -> list[str]:
        """The same numbers in either layout."""
        if not self.shape.quantized:
            return [self.floats(depth, columns, spread=depth**-0.5)]
        blocks = depth // BLOCK
        levels = self.constant(self.bytes(columns, blocks, BLOCK // 2))
        scales = self.floats(columns, blocks, spread=0.2 * depth**-0.5)
        return [levels, scales] + [
            self.constant(self.bytes(columns, -(-blocks // 2)) & 0x11 | 0x66)
        ] * self.for_web

    def linear(self, x: str, depth: int, columns: int, weights: list[str] | None = None) -> str:
        weights = weights or self.weights(depth, columns)
        if not self.shape.quantized:
            return self.op("MatMul", x, *weights)
        return self.op("ms.MatMulNBits", x, *weights, K=depth, N=columns, bits=4, block_size=BLOCK)

    def gains(self, size: int, dtype: str = "") -> str:
        return self.floats(size, spread=0.1, mean=1, dtype=dtype)

    def head_norm(self, x: str, gains: str, heads: int) -> str:
        normed = self.op(
            "SimplifiedLayerNormalization",
            self.reshape(x, -1, self.shape.head_size),
            gains,
            epsilon=1e-6,
        )
        return self.reshape(normed, -1, heads * self.shape.head_size)

    def attention(self, x: str, layer: int, kind: str) -> str:
        s = self.shape
        gated = s.family == "qwen3.5"
        sizes = [s.heads * s.head_size * (1 + gated), *[s.kv_heads * s.head_size] * 2]
        gains = [] if s.family == "llama" else [self.gains(s.head_size) for _ in "qk"]
        if self.for_web:
            q, k, v = (self.linear(x, s.hidden, size) for size in sizes)
        else:
            packed = self.linear(x, s.hidden, sum(sizes))
            q, k, v = self.split(packed, sizes) if gains else (packed, "", "")
        if gated:
            halves = self.split(self.reshape(q, 0, s.heads, 2 * s.head_size), [s.head_size] * 2)
            q, gate = (self.reshape(half, 0, s.heads * s.head_size) for half in halves)
        rotates_apart = gated or self.for_web
        if gains and (rotates_apart or not s.fuses_norms):
            q, k, gains = (
                self.head_norm(q, gains[0], s.heads),
                self.head_norm(k, gains[1], s.kv_heads),
                [],
            )
        if rotates_apart:
            q, k = self.rotate(q, s.heads), self.rotate(k, s.kv_heads)
        shape = [s.kv_heads, "past", s.head_size if self.for_web else "head_size"]
        pasts, presents = zip(
            *(
                self.state((f"past_key_values.{layer}.{part}", f"present.{layer}.{part}"), shape)
                for part in ("key", "value")
            ),
            strict=True,
        )
        inputs = [q, k, v, *pasts, *self.lengths, *([] if rotates_apart else self.angles)]
        y = self.nodes(
            "ms.GroupQueryAttention",
            inputs + [""] * 5 * bool(gains) + gains,
            [None, *presents],
            num_heads=s.heads,
            kv_num_heads=s.kv_heads,
            do_rotary=int(not rotates_apart),
            local_window_size=s.window if kind == "W" else -1,
            **{"sliding_window_cache": 1} if kind == "W" and s.evicts else {},
        )[0]
        if gated:
            y = self.op("Mul", y, self.op("Sigmoid", gate))
        return self.linear(y, s.heads * s.head_size, s.hidden)

    def rotate(self, x: str, heads: int) -> str:
        if self.shape.family != "qwen3.5":
            return self.op("ms.RotaryEmbedding", x, "position_ids", *self.angles)
        pairs = self.shape.head_size // 8
        sections = [pairs - 2 * (pairs // 3), pairs // 3, pairs // 3]
        wide = self.op("Cast", x, to=onnx.TensorProto.FLOAT)
        turned = self.op(
            "ms.MRotaryEmbedding",
            wide,
            "position_ids",
            *self.angles,
            num_heads=heads,
            rotary_embedding_dim=2 * pairs,
            mrope_section=sections,
            mrope_layout=1,
        )
        return self.op("Cast", turned, to=self.element)

    def convolve(self, x: str, layer: int, channels: int, taps: int, activation: str) -> str:
        past, present = self.fixed_state("conv", layer, [channels, taps - 1])
        inputs = [x, self.floats(channels, 1, taps, spread=0.6), "", past]
        return self.nodes("ms.CausalConvWithState", inputs, [None, present], activation=activation)[
            0
        ]

    def turned(self, x: str) -> str:
        return self.op("Transpose", x, perm=[0, 2, 1])

    def convolution(self, x: str, layer: int) -> str:
        size = self.shape.hidden
        before, after, x = self.split(self.turned(self.linear(x, size, 3 * size)), [size] * 3, 1)
        y = self.convolve(self.op("Mul", before, x), layer, size, 3, "none")
        return self.linear(self.turned(self.op("Mul", after, y)), size, size)

    def linear_attention(self, x: str, layer: int) -> str:
        hidden, heads, size = self.shape.hidden, self.shape.linear_heads, self.shape.linear_size
        width = heads * size
        mixed, gate = self.linear(x, hidden, 3 * width), self.linear(x, hidden, width)
        b, a = (self.op("MatMul", x, self.floats(hidden, heads, spread=hidden**-0.5)) for _ in "ba")
        q, k, v = self.split(
            self.turned(self.convolve(self.turned(mixed), layer, 3 * width, 4, "silu")), [width] * 3
        )
        q, k = (
            self.reshape(self.op("LpNormalization", self.reshape(each, 0, heads, size)), 0, width)
            for each in (q, k)
        )
        q = self.op("Mul", q, self.constant(np.array(size**-0.5, self.shape.dtype)))
        rates = [self.floats(heads, spread=0.02, mean=mean, dtype="float32") for mean in (0, -0.1)]
        gates = self.nodes("ms.LinearAttentionGate", [a, *rates, b], [None, None])
        past, present = self.fixed_state("recurrent", layer, [heads, size, size])
        y = self.nodes(
            "ms.LinearAttention",
            [q, k, v, past, *gates],
            [None, present],
            q_num_heads=heads,
            kv_num_heads=heads,
            scale=1.0,
        )[0]
        return self.linear(self.op("ms.GatedRMSNorm", y, self.gains(size), gate), width, hidden)

    def feed_forward(self, x: str) -> str:
        s = self.shape
        gate, up = self.linear(x, s.hidden, s.ffn), self.linear(x, s.hidden, s.ffn)
        if s.family == "gemma3":
            gate = self.op("Gelu", gate, approximate="tanh")
        else:
            gate = self.op("Mul", gate, self.op("Sigmoid", gate))
        return self.linear(self.op("Mul", gate, up), s.ffn, s.hidden)

    def add_and_norm(self, stream: str, branch: str) -> tuple[str, str]:
        """The normed sum, and the sum. Gemma keeps that in float32, and norms each branch too."""
        wide = "float32" if self.shape.family == "gemma3" else ""
        gains = self.gains(self.shape.hidden, wide)
        if branch and wide:
            branch = self.op("Cast", branch, to=onnx.TensorProto.FLOAT)
            branch = self.op(
                "SimplifiedLayerNormalization",
                branch,
                self.gains(self.shape.hidden, wide),
                epsilon=1e-6,
            )
        if branch:
            normed, _, _, stream = self.nodes(
                "ms.SkipSimplifiedLayerNormalization",
                [stream, branch, gains],
                [None, "", "", None],
                epsilon=1e-6,
            )
        else:
            normed = self.op("SimplifiedLayerNormalization", stream, gains, epsilon=1e-6)
        return self.op("Cast", normed, to=self.element) if wide else normed, stream

    def embedding(self, head: list[str]) -> str:
        s = self.shape
        if not s.tied or s.family == "qwen3.5":
            return self.op("Gather", self.floats(s.vocabulary, s.hidden, spread=0.1), "input_ids")
        if not s.quantized:
            return self.op("Gather", self.op("Transpose", head[0], perm=[1, 0]), "input_ids")
        table = self.op("Reshape", head[0], self.constant([s.vocabulary, s.hidden // 2]))
        return self.op(
            "ms.GatherBlockQuantized", table, "input_ids", *head[1:], bits=4, block_size=BLOCK
        )

    def begin(self) -> None:
        """The inputs, and what every layer of attention takes."""
        s, int32, int64 = self.shape, onnx.TensorProto.INT32, onnx.TensorProto.INT64
        multimodal = s.family == "qwen3.5"
        self.port(self.graph.input, "input_ids", ["batch", "tokens"], int64)
        mask = self.port(self.graph.input, "attention_mask", ["batch", "total"], int64)
        if multimodal or self.for_web:
            self.port(
                self.graph.input, "position_ids", [3] * multimodal + ["batch", "tokens"], int64
            )
        axes = self.constant([1])
        if s.capturable:
            counts = self.op("ReduceSum", self.op("Cast", mask, to=int32), axes, keepdims=0)
            last = self.op("Sub", counts, self.constant(np.ones(1, np.int32)))
            self.lengths = [last, self.op("ReduceMax", counts, keepdims=0)]
        else:
            last = self.op("Sub", self.op("ReduceSum", mask, axes, keepdims=self.for_web), axes)
            total = self.op("Gather", self.op("Shape", mask), self.constant(1))
            self.lengths = [self.op("Cast", each, to=int32) for each in (last, total)]
        pairs = s.head_size // (8 if multimodal else 2)
        turns = np.arange(s.context)[:, None] * 1e4 ** -(np.arange(pairs) / pairs)
        self.angles = [
            self.constant(f(turns).astype("float32" if multimodal else s.dtype))
            for f in (np.cos, np.sin)
        ]

    def model(self) -> onnx.ModelProto:
        s = self.shape
        self.begin()
        head = self.weights(s.hidden, s.vocabulary)
        stream, branch = self.embedding(head), ""
        if s.family == "gemma3":
            stream = self.op("Mul", stream, self.constant(np.array(s.hidden**0.5, s.dtype)))
            stream = self.op("Cast", stream, to=onnx.TensorProto.FLOAT)
        for layer, kind in enumerate(s.layers):
            x, stream = self.add_and_norm(stream, branch)
            mixers = {"C": self.convolution, "L": self.linear_attention}
            branch = mixers[kind](x, layer) if kind in mixers else self.attention(x, layer, kind)
            x, stream = self.add_and_norm(stream, branch)
            branch = self.feed_forward(x)
        x, _ = self.add_and_norm(stream, branch)
        if s.last_logits_only:
            x = self.op(
                "Unsqueeze", self.op("Gather", x, self.constant(-1), axis=1), self.constant([1])
            )
        element = onnx.TensorProto.FLOAT if self.for_web else self.element
        logits = self.linear(x, s.hidden, s.vocabulary, head)
        if element != self.element:
            self.op("Cast", logits, to=element)
        self.graph.node[-1].output[0] = "logits"
        self.port(
            self.graph.output,
            "logits",
            ["batch", 1 if s.last_logits_only else "tokens", s.vocabulary],
            element,
        )
        opsets = [helper.make_opsetid("", 21), helper.make_opsetid("com.microsoft", 1)]
        return helper.make_model(self.graph, opset_imports=opsets, ir_version=10)


def _genai_config(s: Decoder) -> dict[str, Any]:
    inputs = {name: name for name in ("input_ids", "attention_mask")}
    outputs = {"logits": "logits"}
    kinds = (
        ["key", "value"]
        + ["conv"] * (s.family in ("lfm2", "qwen3.5"))
        + ["recurrent"] * ("L" in s.layers)
    )
    for kind in kinds:
        inputs[f"past_{kind}_names"] = f"past{'_key_values' * (kind in ('key', 'value'))}.%d.{kind}"
        outputs[f"present_{kind}_names"] = f"present.%d.{kind}"
    if s.family == "qwen3.5":
        inputs["position_ids"] = "position_ids"
    decoder = {
        "filename": "model.onnx",
        "head_size": s.head_size,
        "inputs": inputs,
        "outputs": outputs,
    }
    decoder |= {
        "hidden_size": s.hidden,
        "num_hidden_layers": len(s.layers),
        "num_attention_heads": s.heads,
        "num_key_value_heads": s.kv_heads,
    }
    if s.family == "lfm2":
        decoder |= {
            "conv_cache_size": 2,
            "layer_types": ["conv" if kind == "C" else "full_attention" for kind in s.layers],
        }
    model = {
        "type": {"qwen3.5": "qwen3_5_text", "gemma3": "gemma3_text"}.get(s.family, s.family),
        "decoder": decoder,
        "context_length": s.context,
        "vocab_size": s.vocabulary,
        "bos_token_id": 1,
        "eos_token_id": 2,
        "pad_token_id": 0,
    }
    return {"model": model, "search": {"past_present_share_buffer": True}}


def write(shape: Decoder, folder: Path) -> Path:
    """Gives the ONNX file."""
    if shape.layout == "genai":
        path, config_name, config = folder / "model.onnx", "genai_config.json", _genai_config(shape)
    else:
        suffixes = {"float16": ("_fp16", "_q4f16"), "float32": ("", "_q4")}
        path = folder / "onnx" / f"model{suffixes[shape.dtype][shape.quantized]}.onnx"
        config_name = "config.json"
        config = {
            "max_position_embeddings": shape.context,
            "head_dim": shape.head_size,
            "eos_token_id": [2],
        }
    path.parent.mkdir(parents=True, exist_ok=True)
    (folder / config_name).write_text(json.dumps(config), encoding="utf-8")
    with path.with_suffix(".onnx_data").open("wb") as data:
        path.write_bytes(_Writer(shape, data).model().SerializeToString())
    return path
