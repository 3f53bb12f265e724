"""Exports models with both of PyTorch's exporters, and holds wgk to the CPU provider on each.

Every export must run whole, through wgk.Model and the provider, on two sizes of input. A model is
given as NAME,KIND,SIZE, with ",fixed" if it takes no other size; zoo.py explains the names.
"""

import argparse
import logging
import tempfile
from pathlib import Path

import numpy as np
import onnxruntime as ort
import zoo

import wgk
import wgk.ort

TOLERANCE = 1e-3  # Of the largest output.
LIST = Path(__file__).with_suffix(".txt")


def parse(text: str) -> zoo.Architecture:
    name, kind, size, *flags = text.split(",")
    return zoo.Architecture(name, kind, int(size), resizes="fixed" not in flags)


def compare(architecture: zoo.Architecture, path: Path) -> str:
    """Raises unless both ways to run it agree with the CPU provider."""
    cpu = ort.InferenceSession(path)
    model = wgk.Model(path)
    session = ort.InferenceSession(path, wgk.ort.session_options(cpu_fallback=False))
    other_size = architecture.size + {"image": 32, "wave": 1000}.get(architecture.kind, 7)
    errors = []
    for batch, size in ((1, other_size if architecture.resizes else None), (2, None)):
        arrays = architecture.inputs(batch, size)
        inputs = {each.name: arrays[each.name] for each in cpu.get_inputs()}
        try:
            (expected,) = cpu.run(["output"], inputs)
        except Exception:
            if size is None and batch == 2:
                raise
            continue  # The exporter has baked a size in.
        for output in (model.run(inputs)["output"].numpy(), session.run(["output"], inputs)[0]):
            assert output.shape == expected.shape, f"{output.shape} is not {expected.shape}"
            errors.append(np.abs(output - expected).max() / np.abs(expected).max())
    assert np.max(errors) <= TOLERANCE, f"it is off by {np.max(errors):.2g} of the largest output"
    dispatches = sum(call["dispatches"] for call in model.report()["calls"])
    return f"ok at {len(errors) // 2} sizes, off by {np.max(errors):.0e}, {dispatches} dispatches"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("models", nargs="*", type=parse, help=f"by default those in {LIST.name}")
    add("--traced", nargs="*", type=int, default=[17], help="opsets for the TorchScript exporter")
    add("--dynamo", nargs="*", type=int, default=[21], help="opsets for the other")
    add("--keep", type=Path, help="keep the exports here, and reuse them")
    arguments = parser.parse_args()
    listed = [line.partition("#")[0] for line in LIST.read_text(encoding="utf-8").splitlines()]
    forms = [(False, n) for n in arguments.traced] + [(True, n) for n in arguments.dynamo]
    logging.disable(logging.WARNING)
    ort.set_default_logger_severity(4)
    failures = 0
    for architecture in arguments.models or map(parse, " ".join(listed).split()):
        for dynamo, opset in forms:
            name = f"{architecture.stem}-{'dynamo' if dynamo else 'traced'}{opset}"
            with tempfile.TemporaryDirectory() as scratch:
                path = Path(arguments.keep or scratch, f"{name}.onnx")
                try:
                    if not path.exists():
                        model = zoo.build(architecture, shallow=True)
                        zoo.export(architecture, model, path, opset, dynamo)
                    ort.InferenceSession(path)
                except Exception as error:  # noqa: BLE001
                    print(
                        f"{name}: no valid export: {' '.join(str(error).split())[:150]}", flush=True
                    )
                    continue
                try:
                    print(f"{name}: {compare(architecture, path)}", flush=True)
                except Exception as error:  # noqa: BLE001
                    print(f"{name}: FAILED: {error}", flush=True)
                    failures += 1
    return 1 if failures else 0


if __name__ == "__main__":
    raise SystemExit(main())
