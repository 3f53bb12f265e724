"""Times the provider on models that it can run only in part, beside the CPU provider alone."""

import argparse
import statistics
import tempfile
import timeit
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime as ort
from networks import ROOT, new_processes
from networks_worker import wgk_ort

# By their names in torchvision, with the side of the image.
VISION = {
    "densenet121": 224,
    "convnext_tiny": 224,
    "shufflenet_v2_x1_0": 224,
    "vit_b_16": 224,
    "swin_t": 224,
    "deeplabv3_resnet50": 512,
}
# Encoders with BERT's layers: how many, how wide, and the batch.
TEXT = {"bert-base": (12, 768, 1), "minilm-l6": (6, 384, 32)}
TOKENS = 128


def export(name: str, path: Path) -> Any:
    """With random weights. Gives an input."""
    import torch
    import torchvision

    torch.set_num_threads(2)
    if name in VISION:
        options = {"weights_backbone": None} if name.startswith("deeplab") else {}
        model = torchvision.models.get_model(name, **options)
        sample = torch.randn(1, 3, VISION[name], VISION[name])
    else:
        layers, width, batch = TEXT[name]
        layer = torch.nn.TransformerEncoderLayer(width, 12, 4 * width, 0, "gelu", batch_first=True)
        model = torch.nn.TransformerEncoder(layer, layers)
        sample = torch.randn(batch, TOKENS, width)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        torch.onnx.export(
            model.eval(), (sample,), str(path), input_names=["x"], opset_version=17, dynamo=False
        )
    return sample.numpy()


def measure(session: ort.InferenceSession, sample: Any) -> tuple[float, Any]:
    output = session.run(None, {"x": sample})[0]
    times = timeit.repeat(lambda: session.run(None, {"x": sample}), number=1, repeat=9)
    return 1e3 * statistics.median(times), output


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--library", type=Path, default=ROOT / "build" / "libwgk_ort.so", help="the provider")
    add("--models", nargs="+", choices=[*VISION, *TEXT], default=[*VISION, *TEXT])
    arguments = parser.parse_args()
    ort.set_default_logger_severity(3)
    provider = wgk_ort()
    provider.register(arguments.library)

    print(f"{'':20}{'CPU, ms':>10}{'with wgk':>10}{'partitions':>12}{'error':>8}")
    errors = []
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{name}.onnx") for name in arguments.models]
        with new_processes(len(paths)) as pool:
            samples = list(pool.map(export, arguments.models, paths))
        for name, path, sample in zip(arguments.models, paths, samples, strict=True):
            alone, expected = measure(ort.InferenceSession(path), sample)
            session = ort.InferenceSession(path, provider.session_options())
            ours, output = measure(session, sample)
            parts = len(provider.report(session)["partitions"])
            del session  # Its threads would spin through the next timing.
            errors.append(np.abs(output - expected).max() / max(np.abs(expected).max(), 1e-30))
            print(f"{name:20}{alone:10.1f}{ours:10.1f}{parts:12}{errors[-1]:8.0e}", flush=True)
    return 0 if all(error <= 1e-3 for error in errors) else 1


if __name__ == "__main__":
    raise SystemExit(main())
