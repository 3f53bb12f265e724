"""Times whole networks on wgk's execution provider and on ONNX Runtime's WebGPU one.

Every side of every case gets a process. They compile together, and are timed one at a time.
"""

import argparse
import itertools
import json
import multiprocessing
import os
import statistics
import sys
import tempfile
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor, wait
from functools import partial
from pathlib import Path
from typing import Any

import networks_export as models
import networks_worker as worker
from compare import PEER_ENVIRONMENT
from networks_worker import SIDES, Case

ROOT = Path(__file__).resolve().parent.parent
ROUNDS = 5  # The sides take turns, so that a slow spell of the machine hits neither alone.
Row = dict[str, Any]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--library", type=Path, default=ROOT / "build" / "libwgk_ort.so", help="the provider")
    add("--networks", nargs="+", default=models.NETWORKS, help="by their names in torchvision")
    add("--dtypes", nargs="+", choices=("f32", "f16"), default=("f32", "f16"))
    add("--batches", nargs="+", type=int, default=(1, 16))
    add("--sides", nargs="+", choices=SIDES, default=SIDES[:2])
    add("--size", type=int, default=224, help="of the images")
    add("--profile", action="store_true", help="print wgk's GPU time for each node")
    add("--models", type=Path, help="keep the exported models here, and reuse them")
    add("--json", type=Path, help="write all figures here, with wgk's calls and their times")
    return parser.parse_args()


def new_processes(count: int = 1) -> ProcessPoolExecutor:
    return ProcessPoolExecutor(count, multiprocessing.get_context("spawn"))


def make_cases(arguments: argparse.Namespace, folder: Path) -> list[Case]:
    cases = [
        Case(folder, network, arguments.size, dtype, batch)
        for network, dtype, batch in itertools.product(
            arguments.networks, arguments.dtypes, arguments.batches
        )
    ]
    threads = max((os.cpu_count() or 1) // len(arguments.networks), 1)
    with new_processes(min(len(cases), os.cpu_count() or 1)) as pool:
        missing = {case.source: case for case in cases if not case.source.exists()}.values()
        exports = [
            pool.submit(models.export, case.network, case.size, case.source, threads)
            for case in missing
        ]
        for export in exports:
            export.result()
        list(pool.map(worker.write_case, cases))
    return cases


def measure(cases: list[Case], arguments: argparse.Namespace) -> dict[Case, dict[str, Row]]:
    results: dict[Case, dict[str, Row]] = {case: {} for case in cases}

    def collect(case: Case, side: str, step: Future[Row]) -> None:
        row = results[case].setdefault(side, {})
        try:
            row.update(step.result())
        except Exception as error:  # noqa: BLE001
            row.setdefault("error", " ".join(str(error).split()))

    processes = {(case, side): new_processes() for case in cases for side in arguments.sides}
    prepared = {
        (case, side): process.submit(worker.prepare, case, side, arguments.library)
        for (case, side), process in processes.items()
    }
    # These import now, and touch no GPU until the cache is warm.
    fresh = {case: new_processes() for case, side in processes if side == "wgk" and case.batch == 1}
    wait([process.submit(worker.load_wgk) for process in fresh.values()])
    for (case, side), step in prepared.items():
        collect(case, side, step)
    detailed = arguments.profile or arguments.json is not None
    for task in [partial(worker.measure)] * ROUNDS + [partial(worker.conclude, detailed)]:
        for (case, side), process in processes.items():
            if "error" not in results[case][side]:  # Its process may have died.
                collect(case, side, process.submit(task))
    with ThreadPoolExecutor(len(processes)) as threads:
        threads.map(ProcessPoolExecutor.shutdown, processes.values())
    for case, process in fresh.items():
        with process:
            collect(case, "wgk", process.submit(worker.start, case, arguments.library))
    return results


def print_table(results: dict[Case, dict[str, Row]]) -> None:
    def cell(value: float | None, digits: int, width: int = 8) -> str:
        return f"{'-' if value is None else format(value, f'.{digits}f'):>{width}}"

    print(f"{'':24}{'resident, ms':>24}{'NumPy to NumPy, ms':>24}{'first':>8}{'memory, MiB':>16}")
    titles = ("wgk", "webgpu", "ratio") * 2 + ("s", "wgk", "bound", "error", "peer's")
    print(f"{'':24}" + "".join(f"{title:>8}" for title in titles))
    ratios: dict[str, list[float]] = {"resident_ms": [], "numpy_ms": []}
    for case, sides in results.items():
        ours = sides.get("wgk", {})
        peers = [row for side, row in sides.items() if side != "wgk"]
        line = f"{case.name:24}"
        for figure, found in ratios.items():
            own = ours.get(figure)
            best = min((row[figure] for row in peers if figure in row), default=None)
            ratio = best / own if own and best else None
            found += [ratio] if ratio else []
            line += cell(own, 3) + cell(best, 3) + cell(ratio, 2)
        line += cell(ours.get("first_result_s"), 2)
        line += cell(ours.get("memory_mib"), 1) + cell(ours.get("bound_mib"), 1)
        errors = [row.get("relative_error") for row in (ours, *peers[:1])]
        print(
            line
            + "".join(f"{error:8.0e}" if error is not None else f"{'-':>8}" for error in errors)
        )
    for figure, found in ratios.items():
        if found:
            print(f"{figure}: ratios from {min(found):.2f}, geometric mean", end=" ")
            print(f"{statistics.geometric_mean(found):.2f}")


def main() -> int:
    arguments = parse_arguments()
    if "wgk" in arguments.sides and not arguments.library.is_file():
        sys.exit(f"{arguments.library} is missing: build the target wgk_ort, or give --library")
    os.environ.update(PEER_ENVIRONMENT)
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.models or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        results = measure(make_cases(arguments, folder), arguments)
    rows = [
        {"case": case.name, "side": side} | row
        for case, sides in results.items()
        for side, row in sides.items()
    ]
    for row in rows:
        table = row.pop("profile", None)
        if table and arguments.profile:
            print(f"{row['case']}\n{table}\n")
    if arguments.json:
        arguments.json.write_text(json.dumps({"version": 1, "results": rows}), encoding="utf-8")
    for device in dict.fromkeys(row["device"] for row in rows if "device" in row):
        print(device)
    print_table(results)
    problems = [(row, row[key]) for row in rows for key in ("error", "wrong") if key in row]
    for row, problem in problems:
        print(f"FAILED {row['case']} on {row['side']}: {problem}")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
