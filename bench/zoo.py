"""Builds models of torchvision, timm and transformers with random weights, and exports them.

A model is named "unet", "torchvision/NAME", "timm/NAME", "transformers/CLASS" or, with its own
weights from the Hub, "pretrained/OWNER/NAME".
"""

import contextlib
import io
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt

Arrays = dict[str, npt.NDArray[Any]]

# What a shallow model has in place of its configuration's figures.
LAYER_COUNTS = ("num_hidden_layers", "encoder_layers", "decoder_layers", "num_layers", "n_layer")
SMALL_VOCABULARY = 1000
SETTINGS: dict[str, dict[str, Any]] = {
    "BertModel:minilm": {"hidden_size": 384, "intermediate_size": 1536, "num_hidden_layers": 6},
    "Dinov2Model": {"hidden_size": 384, "num_attention_heads": 6, "image_size": 518},
    "WhisperModel": {
        "d_model": 512,
        "encoder_layers": 6,
        "encoder_attention_heads": 8,
        "decoder_attention_heads": 8,
        "encoder_ffn_dim": 2048,
    },
}


@dataclass(frozen=True)
class Architecture:
    name: str
    kind: str  # Of its input: "text", "image", "spectrum" or "wave".
    size: int  # The length, or the height and width.
    resizes: bool = True

    @property
    def stem(self) -> str:
        return self.name.replace(":", "/").split("/")[-1]

    def inputs(self, batch: int, size: int | None = None, dtype: str = "float32") -> Arrays:
        arrays = self._inputs(batch, size or self.size).items()
        return {name: a.astype(dtype) if a.dtype.kind == "f" else a for name, a in arrays}

    def _inputs(self, batch: int, size: int) -> Arrays:
        random = np.random.default_rng(0)
        if self.kind == "text":
            lengths = np.linspace(size, size // 2 + 1, batch).astype(int)  # A padded batch.
            return {
                "input_ids": random.integers(3, SMALL_VOCABULARY, (batch, size)),
                "attention_mask": (np.arange(size) < lengths[:, None]).astype(np.int64),
            }
        if self.kind == "spectrum":
            return {"input_features": random.standard_normal((batch, 80, size), np.float32)}
        if self.kind == "wave":
            return {"input_values": random.standard_normal((batch, size), np.float32)}
        # Noise over patches of colour, so that the images differ by more than pooling removes.
        patches = random.standard_normal((batch, 3, 4, 4), np.float32)
        cell = np.arange(size) * 4 // size
        noise = random.standard_normal((batch, 3, size, size), np.float32)
        return {"pixel_values": np.ascontiguousarray(patches[:, :, cell][..., cell] + noise / 2)}

    def varying_axes(self) -> dict[int, str]:
        sizes = {2: "height", 3: "width"} if self.kind == "image" else {1: "length"}
        return {0: "batch"} | (sizes if self.resizes else {})


def _unet() -> Any:
    import torch
    from torch import nn

    def block(before: int, after: int) -> Any:
        layers = [
            (nn.Conv2d(channels, after, 3, padding=1), nn.GroupNorm(8, after), nn.SiLU())
            for channels in (before, after)
        ]
        return nn.Sequential(*layers[0], *layers[1])

    class UNet(nn.Module):  # type: ignore[misc]
        def __init__(self) -> None:
            super().__init__()
            self.down = nn.ModuleList(map(block, (3, 32, 64, 128), (32, 64, 128, 256)))
            self.grow = nn.ModuleList(nn.ConvTranspose2d(2 * c, c, 2, 2) for c in (128, 64, 32))
            self.up = nn.ModuleList(block(2 * c, c) for c in (128, 64, 32))
            self.head = nn.Conv2d(32, 2, 1)

        def forward(self, x: Any) -> Any:
            skips = [self.down[0](x)]
            for down in self.down[1:]:
                skips.append(down(nn.functional.max_pool2d(skips[-1], 2)))
            x = skips.pop()
            for grow, up in zip(self.grow, self.up, strict=True):
                x = up(torch.cat([grow(x), skips.pop()], 1))
            return self.head(x)

    return UNet()


def _transformer(name: str, shallow: bool, sees_images: bool) -> Any:
    import transformers

    model_class = getattr(transformers, name.split(":")[0])
    config = model_class.config_class(**SETTINGS.get(name, {}))
    config.use_cache = False
    if shallow:
        if getattr(config, "vocab_size", 0) > SMALL_VOCABULARY:
            config.vocab_size, config.pad_token_id = SMALL_VOCABULARY, 1
        for key in LAYER_COUNTS:
            with contextlib.suppress(NotImplementedError):
                if isinstance(getattr(config, key, None), int):
                    setattr(config, key, 2)
    model = model_class(config)
    return model.get_encoder() if config.is_encoder_decoder and not sees_images else model


def build(architecture: Architecture, shallow: bool = False, device: str = "cpu") -> Any:
    """The model in float32, as a function of its inputs in order that gives its first output."""
    import torch

    torch.manual_seed(0)
    library, _, name = architecture.name.partition("/")
    keywords: dict[str, Any] = {}
    if library == "torchvision":
        import torchvision

        has_backbone = name in torchvision.models.list_models(torchvision.models.segmentation)
        options = {"weights_backbone": None} if has_backbone else {}
        inner = torchvision.models.get_model(name, **options)
    elif library == "timm":
        import timm

        inner = timm.create_model(name)
    elif library == "pretrained":
        import transformers

        inner = transformers.AutoModel.from_pretrained(name)
        inner = inner.encoder if architecture.kind == "spectrum" else inner
    elif library == "transformers":
        inner = _transformer(name, shallow, architecture.kind == "image")
        if name == "ViTModel":
            keywords = {"interpolate_pos_encoding": True}
    else:
        inner = _unet()
    names = list(architecture.inputs(1))

    class FirstOutput(torch.nn.Module):  # type: ignore[misc]
        def __init__(self) -> None:
            super().__init__()
            self.inner = inner

        def forward(self, *inputs: Any) -> Any:
            if library in ("transformers", "pretrained"):
                result = self.inner(**dict(zip(names, inputs, strict=True)), **keywords)
            else:
                result = self.inner(*inputs)
            return next(iter(result.values())) if isinstance(result, dict) else result

    model = FirstOutput().eval().to(device)
    if library != "pretrained":
        _make_lifelike(model, architecture)
    return model


def tensors(model: Any, inputs: Arrays) -> tuple[Any, ...]:
    """On the model's device, and its floats in the model's dtype."""
    import torch

    weight = next(model.parameters())
    moved = [torch.from_numpy(array).to(weight.device) for array in inputs.values()]
    return tuple(each.to(weight.dtype) if each.is_floating_point() else each for each in moved)


def _make_lifelike(model: Any, architecture: Architecture) -> None:
    """Exporters drop a bias of zeros and merge equal tensors, which no trained model has."""
    import torch

    norms = [module for module in model.modules() if isinstance(module, torch.nn.BatchNorm2d)]
    with torch.no_grad():
        for tensor in model.state_dict().values():
            if tensor.is_floating_point() and tensor.numel() > 1 and tensor.min() == tensor.max():
                tensor += 0.02 * torch.randn_like(tensor)
        for norm in norms:
            # With the default scale and shift, a random network amplifies rounding errors a
            # hundredfold.
            torch.nn.init.uniform_(norm.weight, 0.3, 0.7)
            torch.nn.init.uniform_(norm.bias, 0.2, 0.8)
            norm.momentum, norm.training = None, True
        if norms:  # They take the statistics of their real inputs.
            size = min(architecture.size, 224) if architecture.resizes else None
            model(*tensors(model, architecture.inputs(4, size)))
    model.eval()


@contextlib.contextmanager
def spelled_out_attention(model: Any) -> Iterator[Any]:
    """Traced, PyTorch's own attention has guards against NaN that ONNX Runtime's WebGPU provider
    cannot run, and a mask that turns a float16 model into a float32 one."""
    configs = [module.config for module in model.modules() if hasattr(module, "config")]
    before = [config._attn_implementation for config in configs]
    for config in configs:
        config._attn_implementation = "eager"
    yield model
    for config, implementation in zip(configs, before, strict=True):
        config._attn_implementation = implementation


def export(
    architecture: Architecture, model: Any, path: Path, opset: int = 17, dynamo: bool = False
) -> None:
    """With a symbolic batch, and length or image size where the model takes others."""
    import torch

    samples = architecture.inputs(2)
    axes = architecture.varying_axes()
    shapes = (tuple(dict.fromkeys(axes, torch.export.Dim.AUTO) for _ in samples),)
    options = (
        {"dynamic_shapes": shapes, "external_data": False}
        if dynamo
        else {"dynamic_axes": dict.fromkeys(samples, axes)}
    )
    with torch.no_grad(), warnings.catch_warnings(), contextlib.redirect_stdout(io.StringIO()):
        warnings.simplefilter("ignore")
        torch.onnx.export(
            model,
            tensors(model, samples),
            str(path),
            input_names=list(samples),
            output_names=["output"],
            opset_version=opset,
            dynamo=dynamo,
            **options,
        )
