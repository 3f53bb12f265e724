"""Times whole models on wgk, on ONNX Runtime's WebGPU provider, and on PyTorch with CUDA graphs.

Each side of each model gets a process. They compile together, and are timed one at a time.
"""

import argparse
import json
import multiprocessing
import os
import statistics
import sys
import tempfile
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import networks_sides as sides
from compare import PEER_ENVIRONMENT
from networks_sides import SIDES, Case, Row
from zoo import Architecture

ROOT = Path(__file__).resolve().parent.parent

# Each with its large batch.
CONVOLUTIONAL = {
    Architecture(f"torchvision/{name}", "image", 224, resizes=False): 16
    for name in ("resnet50", "mobilenet_v2", "efficientnet_b0")
}
FAMILIES = {
    Architecture("transformers/BertModel", "text", 128): 32,
    Architecture("transformers/BertModel:minilm", "text", 128): 32,
    Architecture("transformers/GPT2Model", "text", 128): 16,
    Architecture("transformers/ViTModel", "image", 224): 16,
    Architecture("transformers/Dinov2Model", "image", 224): 16,
    Architecture("transformers/WhisperModel", "spectrum", 3000, resizes=False): 8,
    Architecture("transformers/DetrModel", "image", 640): 4,
    Architecture("torchvision/convnext_tiny", "image", 224): 16,
    Architecture("torchvision/densenet121", "image", 224): 16,
    Architecture("torchvision/deeplabv3_resnet50", "image", 512): 4,
    Architecture("unet", "image", 512): 4,
}
MODELS = {architecture.stem: architecture for architecture in CONVOLUTIONAL | FAMILIES}
Results = dict[Case, dict[str, Row]]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--library", type=Path, default=ROOT / "build" / "libwgk_ort.so", help="the provider")
    add("--networks", nargs="+", choices=MODELS, default=list(MODELS))
    add("--dtypes", nargs="+", choices=sides.DTYPES, default=list(sides.DTYPES))
    add("--batches", nargs="+", type=int, help="by default 1 and a large one")
    add("--sides", nargs="+", choices=SIDES, default=("provider", "webgpu", "torch"))
    add("--fixed", action="store_true", help="fix the symbolic sizes for wgk too")
    add("--rounds", type=int, default=3, help="in which the sides take turns")
    add("--models", type=Path, help="keep the exported models here, and reuse them")
    add("--json", type=Path, help="write all figures here, with wgk's calls and their times")
    return parser.parse_args()


def new_processes(count: int = 1) -> ProcessPoolExecutor:
    return ProcessPoolExecutor(count, multiprocessing.get_context("spawn"))


def measure(arguments: argparse.Namespace, folder: Path) -> Results:
    cases = {
        model: [
            Case(folder, model, dtype, batch, arguments.fixed or model in CONVOLUTIONAL)
            for dtype in arguments.dtypes
            for batch in arguments.batches or (1, (CONVOLUTIONAL | FAMILIES)[model])
        ]
        for model in map(MODELS.__getitem__, arguments.networks)
    }
    results: Results = {case: {} for group in cases.values() for case in group}
    # PyTorch's process exports the model, whether or not it is timed.
    processes = {
        (model, side): new_processes() for model in cases for side in {*arguments.sides, "torch"}
    }

    def collect(case: Case, side: str, step: Future[Row]) -> None:
        row = results[case].setdefault(side, {})
        try:
            row.update(step.result())
        except Exception as error:  # noqa: BLE001
            row.setdefault("error", " ".join(str(error).split()))

    def prepare(model: Architecture) -> None:
        processes[model, "torch"].submit(sides.write_files, cases[model]).result()
        steps = [
            (case, side, processes[model, side].submit(sides.start, case, side, arguments.library))
            for case in cases[model]
            for side in arguments.sides
        ]
        for step in steps:
            collect(*step)

    with ThreadPoolExecutor(len(processes)) as threads:
        list(threads.map(prepare, cases))
        detailed = arguments.json is not None
        for task, *rest in [(sides.measure,)] * arguments.rounds + [(sides.conclude, detailed)]:
            for case, rows in results.items():
                for side in (side for side, row in rows.items() if "error" not in row):
                    collect(case, side, processes[case.model, side].submit(task, case, *rest))
        threads.map(ProcessPoolExecutor.shutdown, processes.values())
    return results


def print_table(results: Results, ours: str) -> None:
    comparisons = [("numpy_ms", "webgpu"), ("resident_ms", "webgpu"), ("resident_ms", "torch")]
    ratios: dict[tuple[str, str], list[float]] = {each: [] for each in comparisons}

    def cell(value: Any, form: str) -> str:
        return f"{'-' if value is None else format(value, form):>8}"

    print(f"{'':28}{'NumPy to NumPy, ms':>24}{'resident, ms':>48}")
    titles = [title for _, peer in comparisons for title in (ours, peer, "ratio")]
    print(f"{'':28}" + "".join(f"{title:>8}" for title in (*titles, "MiB", "error", "peer's")))
    for case, rows in results.items():
        line = f"{case.name:28}"
        for (figure, peer), found in ratios.items():
            own, theirs = (rows.get(side, {}).get(figure) for side in (ours, peer))
            ratio = theirs / own if own and theirs else None
            found += [ratio] if ratio else []
            line += cell(own, ".3f") + cell(theirs, ".3f") + cell(ratio, ".2f")
        line += cell(rows[ours].get("memory_mib"), ".0f")
        errors = [rows.get(side, {}).get("relative_error") for side in (ours, "webgpu")]
        print(line + "".join(cell(error, ".0e") for error in errors))
    for (figure, peer), found in ratios.items():
        if found:
            mean = statistics.geometric_mean(found)
            print(f"{figure} of {peer} over {ours}: from {min(found):.2f}, {mean:.2f} in the mean")


def main() -> int:
    arguments = parse_arguments()
    if "provider" in arguments.sides and not arguments.library.is_file():
        sys.exit(f"{arguments.library} is missing: build the target wgk_ort, or give --library")
    os.environ.update(PEER_ENVIRONMENT)
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.models or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        results = measure(arguments, folder)
    rows = [
        {"case": case.name, "side": side} | row
        for case, by_side in results.items()
        for side, row in by_side.items()
    ]
    if arguments.json:
        arguments.json.write_text(json.dumps({"version": 1, "results": rows}), encoding="utf-8")
    for device in dict.fromkeys(row["device"] for row in rows if "device" in row):
        print(device)
    for ours in (side for side in ("provider", "model") if side in arguments.sides):
        print_table(results, ours)
    problems = [(row, row[key]) for row in rows for key in ("error", "wrong") if key in row]
    for row, problem in problems:
        print(f"FAILED {row['case']} on {row['side']}: {problem}")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
