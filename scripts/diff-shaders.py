#!/usr/bin/env python3
"""Shows that a change to manifests or templates leaves what the GPU runs as it was.

    scripts/diff-shaders.py record before.json kernels/ai.onnx.Gemm kernels/com.microsoft.FusedConv
    (make the change, and build)
    scripts/diff-shaders.py record after.json kernels/ai.onnx.Gemm kernels/com.microsoft.FusedConv
    scripts/diff-shaders.py compare before.json after.json

`record` plans every test and benchmark case with `wgk explain --wgsl`, so it needs no GPU. It does
so as they are, with no constant tensors, and with each value in the package's `tunableSpace`. It
keeps the variant, scratch, dispatches, uniforms and WGSL, without white space and comments.
`compare` shows the first differences, and exits with 1 if there are any.
"""

import argparse
import difflib
import itertools
import json
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SHOWN_PLANS = 3
SHOWN_LINES = 30


def settings(package: Path) -> Iterator[list[str]]:
    """Tunables mostly belong to different variants, so each run steps them all at once."""
    yield []
    yield ["--no-constants"]
    space = json.loads((package / "bench.json").read_text()).get("tunableSpace", {})
    longest = max(map(len, space.values()), default=0)
    # The second round pairs each value of the longest lists with other values of the rest.
    for shift, turn in itertools.product([0, 1], range(longest)):
        yield [
            f"--tunable={name}={values[(turn + shift * (len(values) < longest)) % len(values)]}"
            for name, values in space.items()
        ]


def essence(report: str) -> str:
    """One case of `wgk explain`, with a line for each statement of its WGSL."""
    text = re.sub(r"^  not .*|//.*", "", report, flags=re.MULTILINE)
    return re.sub(r"([;{}]) ", "\\1\n", " ".join(re.findall(r"\w+|\S", text)))


def record(options: argparse.Namespace) -> int:
    plans = {}
    for package in options.packages:
        for cases, setting in itertools.product(["test.json", "bench.json"], settings(package)):
            command = [options.wgk, "explain", package, "--cases", package / cases, "--wgsl"]
            command += ["--device", options.device, "--no-profile", *setting]
            done = subprocess.run(command, capture_output=True, text=True, check=False)
            reports = done.stdout.split("\ncase ")[1:]
            if not reports:
                sys.exit(done.stderr)
            for report in reports:
                name, _, plan = report.partition("\n")
                plans[" ".join([package.name, cases, name, *setting])] = essence(plan) or "refused"
    options.file.write_text(json.dumps(plans))
    refused = sum(plan == "refused" for plan in plans.values())
    print(f"recorded {len(plans)} plans, of which {refused} are refusals")
    return 0


def compare(options: argparse.Namespace) -> int:
    before, after = (json.loads(path.read_text()) for path in (options.before, options.after))
    changed = [name for name in before | after if before.get(name) != after.get(name)]
    for name in changed[:SHOWN_PLANS]:
        old, new = (plans.get(name, "").splitlines() for plans in (before, after))
        lines = difflib.unified_diff(old, new, name, "after", n=1, lineterm="")
        print("\n".join(itertools.islice(lines, SHOWN_LINES)))
    print(f"{len(changed)} of {len(before | after)} plans differ")
    return 1 if changed else 0


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    commands = parser.add_subparsers(required=True)
    recording = commands.add_parser("record")
    recording.add_argument("file", type=Path)
    recording.add_argument("packages", type=Path, nargs="+", help="folders")
    recording.add_argument("--wgk", default=ROOT / "build/wgk")
    recording.add_argument("--device", default=ROOT / "bench/h100/device.json")
    recording.set_defaults(run=record)
    comparing = commands.add_parser("compare")
    comparing.add_argument("before", type=Path)
    comparing.add_argument("after", type=Path)
    comparing.set_defaults(run=compare)
    options = parser.parse_args()
    return int(options.run(options))


if __name__ == "__main__":
    sys.exit(main())
