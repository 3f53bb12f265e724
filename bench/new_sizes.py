"""Times a model's first result and its first run at each of many sizes, beside the peer.

Each side runs in a new process: once with empty caches (wgk's and the driver's), then again.
"""

import argparse
import json
import os
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime as ort
import zoo
from compare import PEER_ENVIRONMENT
from networks import MODELS, ROOT, new_processes
from networks_sides import Array, peer_options, wgk_ort

SIDES = ("provider", "model", "webgpu")
NETWORKS = {
    name: zoo.Architecture(f"torchvision/{name}", "image", 224)
    for name in ("resnet50", "mobilenet_v3_large")
} | {name: MODELS[name] for name in ("BertModel", "minilm", "GPT2Model")}
Run = Callable[[zoo.Arrays], Array]


def export(network: str, folder: Path) -> Path:
    path = folder / f"{network}-any.onnx"
    if not path.exists():
        zoo.export(NETWORKS[network], zoo.build(NETWORKS[network]), path)
    return path


def loader(side: str, library: Path) -> Callable[[Path], Run]:
    """Does the imports, which are not timed."""
    if side == "model":
        import wgk

        def load_model(path: Path) -> Run:
            model = wgk.Model(path)
            return lambda inputs: model.run(inputs)["output"].numpy()

        return load_model

    def load_session(path: Path) -> Run:
        if side == "provider":
            wgk_ort().register(library)
            options = wgk_ort().session_options(cpu_fallback=False)
        else:
            options = peer_options(capture=False)
            options.add_session_config_entry("session.disable_cpu_ep_fallback", "0")
        session = ort.InferenceSession(path, options, enable_fallback=False)
        return lambda inputs: np.asarray(session.run(None, inputs)[0])

    return load_session


def measure(
    side: str, network: str, path: Path, library: Path, cache: Path, count: int
) -> dict[str, Any]:
    os.environ.update(WGK_CACHE_DIR=str(cache), __GL_SHADER_DISK_CACHE_PATH=str(cache))
    random = np.random.default_rng(0)
    if NETWORKS[network].kind == "text":
        feeds = [NETWORKS[network].inputs(1, size) for size in 8 + random.permutation(505)[:count]]
    else:
        sizes = random.integers(160, 641, (count, 2))
        feeds = [
            {"pixel_values": random.standard_normal((1, 3, *size), np.float32)} for size in sizes
        ]
    load = loader(side, library)
    begin = time.perf_counter()
    run = load(path)
    load_ms = 1e3 * (time.perf_counter() - begin)
    first: list[float] = []
    again: list[float] = []
    for inputs in feeds:
        for times in (first, again):
            begin = time.perf_counter()
            output = run(inputs)
            times.append(1e3 * (time.perf_counter() - begin))
    expected = ort.InferenceSession(path).run(None, feeds[-1])[0]
    error = float(np.abs(output - expected).max() / np.abs(expected).max())
    return {"load_ms": load_ms, "runs_ms": first, "again_ms": again, "relative_error": error}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--library", type=Path, default=ROOT / "build" / "libwgk_ort.so", help="the provider")
    add("--networks", nargs="+", choices=NETWORKS, default=list(NETWORKS)[:3])
    add("--sides", nargs="+", choices=SIDES, default=SIDES)
    add("--sizes", type=int, default=30, help="how many, at least 6")
    add("--models", type=Path, help="keep the exported models here, and reuse them")
    add("--json", type=Path, help="write all figures here")
    arguments = parser.parse_args()
    os.environ.update(PEER_ENVIRONMENT)

    titles = ("load", "first run", "both", "median", "worst 6+", "known")
    print(f"{'milliseconds':40}" + "".join(f"{title:>10}" for title in titles))
    rows: list[dict[str, Any]] = []
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.models or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        with new_processes(len(arguments.networks)) as pool:
            paths = list(pool.map(export, arguments.networks, [folder] * len(arguments.networks)))
        # Untimed, so that no side is the first to read the driver and its own libraries from disk.
        with new_processes(len(arguments.sides)) as pool:
            rest = (
                arguments.networks[-1],
                paths[-1],
                arguments.library,
                Path(tempfile.mkdtemp(dir=scratch)),
                1,
            )
            for warming in [pool.submit(measure, side, *rest) for side in arguments.sides]:
                warming.result()
        for network, path in zip(arguments.networks, paths, strict=True):
            for side in arguments.sides:
                cache = Path(tempfile.mkdtemp(dir=scratch))
                for caches in ("empty", "warm"):
                    with new_processes() as process:
                        task = (side, network, path, arguments.library, cache, arguments.sizes)
                        row = process.submit(measure, *task).result()
                    load, (first, *later) = row["load_ms"], row["runs_ms"]
                    cells = (
                        load,
                        first,
                        load + first,
                        statistics.median(later),
                        max(later[4:]),
                        statistics.median(row["again_ms"][1:]),
                    )
                    name = f"{network} {side} {caches}"
                    print(f"{name:40}" + "".join(f"{cell:10.2f}" for cell in cells), flush=True)
                    rows.append({"case": name} | row)
    if arguments.json:
        arguments.json.write_text(json.dumps({"version": 1, "results": rows}), encoding="utf-8")
    wrong = [row["case"] for row in rows if not row["relative_error"] <= 1e-3]
    if wrong:
        print("FAILED, with wrong results:", ", ".join(wrong))
    return 1 if wrong else 0


if __name__ == "__main__":
    raise SystemExit(main())
