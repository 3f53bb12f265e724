"""Says what a picture shows, with a pretrained ResNet from the Hugging Face Hub, on wgk.

pip install onnx pillow safetensors huggingface_hub  # and onnxruntime, for --check
python examples/classify.py photo.jpg
"""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt
from huggingface_hub import hf_hub_download
from onnx import TensorProto, helper, numpy_helper
from PIL import Image, ImageOps
from safetensors.numpy import load_file

import wgk

RESNETS = ("resnet18", "resnet34", "resnet50", "resnet101", "resnet152")
LABELS = "microsoft/resnet-50"  # timm's repositories do not name ImageNet's classes; this one does.
EPSILON = 1e-5  # Of their batch normalisations.

Array = npt.NDArray[np.float32]


def hub_config(name: str) -> Any:
    return json.loads(Path(hf_hub_download(name, "config.json")).read_bytes())


def resnet_as_onnx(weights: dict[str, Any]) -> bytes:
    """The graph that exporting timm's ResNet gives, built here so that PyTorch is not needed."""
    nodes: list[Any] = []
    constants = {name: weights[name] for name in ("fc.weight", "fc.bias")}

    def node(op: str, *inputs: str, **attributes: Any) -> str:
        nodes.append(helper.make_node(op, inputs, [f"{op}{len(nodes)}"], **attributes))
        return str(nodes[-1].output[0])

    def conv(x: str, name: str, norm: str, stride: int) -> str:
        """With its batch normalisation folded in, as exporters do."""
        scale = weights[f"{norm}.weight"] / np.sqrt(weights[f"{norm}.running_var"] + EPSILON)
        w = weights[f"{name}.weight"] * scale[:, None, None, None]
        bias = weights[f"{norm}.bias"] - weights[f"{norm}.running_mean"] * scale
        folded = {f"{name}.weight": w, f"{name}.bias": bias}
        constants.update(folded)
        return node("Conv", x, *folded, strides=[stride] * 2, pads=[w.shape[-1] // 2] * 4)

    x = node("Relu", conv("images", "conv1", "bn1", 2))
    x = node("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
    for layer in range(1, 5):
        index = 0
        while f"{(block := f'layer{layer}.{index}')}.conv1.weight" in weights:
            stride = 2 if layer > 1 and index == 0 else 1
            depth = 3 if f"{block}.conv3.weight" in weights else 2
            y = x
            for i in range(1, depth + 1):
                y = conv(y, f"{block}.conv{i}", f"{block}.bn{i}", stride if i == depth - 1 else 1)
                y = node("Relu", y) if i < depth else y
            if f"{block}.downsample.0.weight" in weights:
                x = conv(x, f"{block}.downsample.0", f"{block}.downsample.1", stride)
            x = node("Relu", node("Add", y, x))
            index += 1
    x = node("Flatten", node("GlobalAveragePool", x))
    nodes.append(helper.make_node("Gemm", [x, "fc.weight", "fc.bias"], ["logits"], transB=1))

    graph = helper.make_graph(
        nodes,
        "resnet",
        [helper.make_tensor_value_info("images", TensorProto.FLOAT, ["n", 3, "h", "w"])],
        [helper.make_tensor_value_info("logits", TensorProto.FLOAT, ["n", "classes"])],
        [numpy_helper.from_array(array, name) for name, array in constants.items()],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    return bytes(model.SerializeToString())


def read_picture(path: Path) -> Image.Image:
    """Upright, and with 8 bits a channel."""
    with Image.open(path) as file:
        picture = ImageOps.exif_transpose(file)
    if picture.mode.startswith("I;16"):  # Which convert() would clip to 8 bits, not scale.
        picture = Image.fromarray((np.asarray(picture) >> 8).astype(np.uint8))
    return picture.convert("RGB")


def as_input(picture: Image.Image, settings: dict[str, Any]) -> Array:
    """Cropped to its middle and scaled as the model was trained."""
    bleed = (1 - settings["crop_pct"]) / 2
    size = settings["input_size"][-1]
    picture = ImageOps.fit(picture, (size, size), bleed=bleed)
    pixels = (np.asarray(picture) / 255 - settings["mean"]) / settings["std"]
    return np.ascontiguousarray(pixels.transpose(2, 0, 1)[None], np.float32)


def classify(arguments: argparse.Namespace) -> None:
    picture = read_picture(arguments.picture)
    config = hub_config(arguments.model)
    if config.get("architecture") not in RESNETS:
        raise ValueError(f"{arguments.model} is none of timm's {', '.join(RESNETS)}")
    inputs = {"images": as_input(picture, config["pretrained_cfg"])}
    file = resnet_as_onnx(load_file(hf_hub_download(arguments.model, "model.safetensors")))

    model = wgk.Model(file, device=wgk.Device(arguments.adapter))
    logits = model.run(inputs)["logits"].numpy()[0]

    labels = hub_config(LABELS)["id2label"] if len(logits) == 1000 else {}
    odds = np.exp(logits - logits.max())
    for index in np.argsort(-logits)[:5]:
        print(f"{odds[index] / odds.sum():6.1%}  {labels.get(str(index), f'class {index}')}")
    if arguments.check:
        import onnxruntime

        expected = onnxruntime.InferenceSession(file).run(None, inputs)[0][0]
        print(f"largest difference from the CPU's logits: {np.abs(logits - expected).max():.1e}")
    if arguments.profile:
        print(model.profile())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("picture", type=Path)
    parser.add_argument("--model", default="timm/resnet18.a1_in1k", help="a ResNet of timm's")
    parser.add_argument("--adapter", help="as `wgk devices` lists them")
    parser.add_argument("--check", action="store_true", help="compare with ONNX Runtime")
    parser.add_argument("--profile", action="store_true", help="print each node's GPU time")
    try:
        classify(parser.parse_args())
    except (OSError, ValueError, wgk.Error) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
