"""Times the provider on models that it can run only in part, beside the CPU provider alone.

Each model is given a node that wgk lacks, and that changes nothing, after every node of one op.
"""

import argparse
import statistics
import tempfile
import timeit
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime as ort
import zoo
from networks import MODELS, ROOT, new_processes
from networks_sides import wgk_ort

BROKEN_AFTER = {
    "BertModel": "Softmax",
    "minilm": "Softmax",
    "ViTModel": "LayerNormalization",
    "convnext_tiny": "LayerNormalization",
    "densenet121": "BatchNormalization",
    "deeplabv3_resnet50": "Resize",
}


def export(name: str, path: Path) -> None:
    zoo.export(MODELS[name], zoo.build(MODELS[name]), path)
    model = onnx.shape_inference.infer_shapes(onnx.load(path), data_prop=True)
    model.opset_import.append(onnx.helper.make_opsetid("ai.onnx.ml", 1))
    nodes = []
    for node in model.graph.node:
        nodes.append(node)
        if node.op_type == BROKEN_AFTER[name]:
            result, node.output[0] = node.output[0], f"{node.output[0]}/before"
            nodes.append(
                onnx.helper.make_node(
                    "Imputer",
                    node.output[:1],
                    [result],
                    domain="ai.onnx.ml",
                    imputed_value_floats=[0.0],
                )
            )
    graph = model.graph
    graph.CopyFrom(
        onnx.helper.make_graph(
            nodes, name, graph.input, graph.output, graph.initializer, value_info=graph.value_info
        )
    )
    onnx.save(model, path)


def measure(session: ort.InferenceSession, sample: zoo.Arrays) -> tuple[float, Any]:
    output = session.run(None, sample)[0]
    times = timeit.repeat(lambda: session.run(None, sample), number=1, repeat=9)
    return 1e3 * statistics.median(times), output


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--library", type=Path, default=ROOT / "build" / "libwgk_ort.so", help="the provider")
    add("--models", nargs="+", choices=BROKEN_AFTER, default=list(BROKEN_AFTER))
    arguments = parser.parse_args()
    ort.set_default_logger_severity(3)
    provider = wgk_ort()
    provider.register(arguments.library)

    print(f"{'':20}{'CPU, ms':>10}{'with wgk':>10}{'partitions':>12}{'error':>8}")
    errors = []
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{name}.onnx") for name in arguments.models]
        with new_processes(len(paths)) as pool:
            list(pool.map(export, arguments.models, paths))
        for name, path in zip(arguments.models, paths, strict=True):
            sample = MODELS[name].inputs(1)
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
