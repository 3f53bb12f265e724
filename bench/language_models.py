"""Times text generation on wgk, on ONNX Runtime WebGPU and on llama.cpp, with random weights."""

import argparse
import json
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from compare import PEER_ENVIRONMENT
from decoders import Decoder, write

PROMPT, TOKENS, ROUNDS = 512, 128, 3
MODELS = {
    "smollm2-135m": Decoder("llama", 576, 1536, "A" * 30, 9, 3, 64, 49152),
    "qwen3-0.6b": Decoder("qwen3", 1024, 3072, "A" * 28, 16, 8, 128, 151936),
    "llama-1b": Decoder("llama", 2048, 8192, "A" * 16, 32, 8, 64, 128256),
    "llama-8b": Decoder("llama", 4096, 14336, "A" * 32, 32, 8, 128, 128256, tied=False),
    "lfm2-1.2b": Decoder("lfm2", 2048, 8192, "CCACCACCACACACAC", 32, 8, 64, 65536),
    "qwen3.5-0.8b": Decoder("qwen3.5", 1024, 3584, "LLLA" * 6, 8, 2, 256, 248320, linear_heads=16),
    "gemma3-1b": Decoder("gemma3", 1152, 6912, ("WWWWWA" * 5)[:26], 4, 1, 256, 262144),
}
# Those of `wgk bench`.
WGK_OPTIONS = {
    "wgk": [],
    "long": ["--prompt", "4096"],
    "batch": ["--batch", "16"],
    "f16-only": ["--disable-feature", "subgroups"],
}
SIDES = (*WGK_OPTIONS, "python", "webgpu", "llama.cpp")
Row = dict[str, Any]


def write_gguf(s: Decoder, path: Path) -> None:
    """The same shapes in Q4_0."""
    import gguf

    out = gguf.GGUFWriter(path, s.family)
    out.add_tokenizer_model("no_vocab")
    out.add_vocab_size(s.vocabulary)
    out.add_context_length(s.context)
    out.add_embedding_length(s.hidden)
    out.add_feed_forward_length(s.ffn)
    out.add_block_count(len(s.layers))
    out.add_head_count(s.heads)
    out.add_head_count_kv(s.kv_heads)
    out.add_layer_norm_rms_eps(1e-5)
    for add in (out.add_key_length, out.add_value_length, out.add_rope_dimension_count):
        add(s.head_size)

    wide, narrow = s.heads * s.head_size, s.kv_heads * s.head_size
    layer = {"attn_norm": [s.hidden], "attn_q": [wide, s.hidden], "attn_output": [s.hidden, wide]}
    layer |= {"ffn_norm": [s.hidden], "ffn_down": [s.hidden, s.ffn]}
    for pair, shape in {
        ("attn_k", "attn_v"): [narrow, s.hidden],
        ("ffn_gate", "ffn_up"): [s.ffn, s.hidden],
        ("attn_q_norm", "attn_k_norm") * (s.family == "qwen3"): [s.head_size],
    }.items():
        layer |= dict.fromkeys(pair, shape)
    shapes = {f"blk.{i}.{name}": layer[name] for i in range(len(s.layers)) for name in layer}
    for name in ["token_embd"] + ["output"] * (not s.tied):
        shapes[name] = [s.vocabulary, s.hidden]
    blocks = np.random.default_rng(0).integers(0, 256, (65537, 18), np.uint8)
    blocks[:, :2] = np.array([0.004], np.float16).view(np.uint8)  # Each one's scale.
    for name, (rows, *depth) in (shapes | {"output_norm": [s.hidden]}).items():
        if depth:
            levels = np.resize(blocks, (rows, depth[0] // 32 * 18))
            out.add_tensor(f"{name}.weight", levels, raw_dtype=gguf.GGMLQuantizationType.Q4_0)
        else:
            out.add_tensor(f"{name}.weight", np.ones(rows, np.float32))
    out.write_header_to_file()
    out.write_kv_data_to_file()
    out.write_tensors_to_file()
    out.close()


def output_of(*command: object) -> str:
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise RuntimeError(done.stderr[-300:])
    return done.stdout


def time_wgk(program: Path, folder: Path, side: str) -> Row:
    results = folder / f"{side}.json"
    profile = output_of(program, "bench", folder, "--json", results, *WGK_OPTIONS[side])
    row: Row = json.loads(results.read_text(encoding="utf-8"))
    rates = {phase: row[f"{phase}_tokens_per_s"] for phase in ("prefill", "decode")}
    return row | rates | {"profile": profile}


def time_llama_cpp(program: Path, folder: Path) -> Row:
    """Its best repetitions, since they vary widely. It samples nothing."""
    options = ["-p", PROMPT, "-n", TOKENS, "-fa", 1, "-r", 1 + ROUNDS, "-o", "json"]
    tests = json.loads(output_of(program, "-m", folder / "model.gguf", *options))
    return {"prefill" if each["n_prompt"] else "decode": max(each["samples_ts"]) for each in tests}


def time_stream(generate: Callable[[list[int]], Iterator[object]]) -> Row:
    rates = []
    for seed in range(1 + ROUNDS):
        prompt = np.random.default_rng(seed).integers(3, 1000, PROMPT).tolist()
        begin = time.perf_counter()
        times = [time.perf_counter() for _ in generate(prompt)]
        rates.append((PROMPT / (times[0] - begin), TOKENS / (times[TOKENS] - times[0])))
    return dict(zip(("prefill", "decode"), map(median, zip(*rates[1:], strict=True)), strict=True))


def time_python(folder: Path) -> Row:
    import wgk

    generate = wgk.LanguageModel(folder).generate
    return time_stream(partial(generate, max_new_tokens=1 + TOKENS, stop_tokens=[]))


def time_webgpu(folder: Path) -> Row:
    """Under onnxruntime-genai, with its graph captured."""
    import onnxruntime_ep_webgpu as plugin
    import onnxruntime_genai as genai

    genai.register_execution_provider_library(plugin.get_ep_name(), plugin.get_library_path())
    config = genai.Config(str(folder))
    config.append_provider("webgpu")
    config.set_provider_option("webgpu", "enableGraphCapture", "1")
    config.set_provider_option("webgpu", "validationMode", "disabled")
    model = genai.Model(config)

    def generate(prompt: list[int]) -> Iterator[object]:
        options, length = genai.GeneratorParams(model), PROMPT + TOKENS + 2
        options.set_search_options(max_length=length, min_length=length, do_sample=False)
        generator = genai.Generator(model, options)
        generator.append_tokens(np.array(prompt))
        return (generator.generate_next_token() for _ in range(1 + TOKENS))

    return time_stream(generate)


def apart(task: Callable[..., Any], *arguments: object) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(task, *arguments).result()


def measure(arguments: argparse.Namespace, root: Path) -> Iterator[Row]:
    def sides_of(name: str) -> list[str]:
        has_gguf = MODELS[name].family in ("llama", "qwen3")
        return [side for side in arguments.sides if side != "llama.cpp" or has_gguf]

    def run(name: str, side: str) -> Row:
        ways = {
            "python": partial(apart, time_python),
            "webgpu": partial(apart, time_webgpu),
            "llama.cpp": partial(time_llama_cpp, arguments.llama_bench),
        }
        try:
            row = ways.get(side, partial(time_wgk, arguments.wgk, side=side))(root / name)
        except Exception as error:  # noqa: BLE001
            row = {"error": " ".join(str(error).split())}
        return dict(row, model=name, side=side)

    def prepare(name: str) -> None:
        if not (root / name).exists():
            write(replace(MODELS[name], last_logits_only=True, capturable=True), root / name)
        if "llama.cpp" in sides_of(name) and not (root / name / "model.gguf").exists():
            write_gguf(MODELS[name], root / name / "model.gguf")

    with ThreadPoolExecutor() as threads:
        list(threads.map(prepare, arguments.networks))
    return (run(name, side) for name in arguments.networks for side in sides_of(name))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--networks", nargs="+", choices=MODELS, default=list(MODELS))
    add("--sides", nargs="+", choices=SIDES, default=SIDES)
    add("--wgk", type=Path, default="build/wgk", help="default: %(default)s")
    add("--llama-bench", type=Path, default="llama-bench", help="one with the Vulkan back end")
    add("--models", type=Path, help="keep the models here, and reuse them")
    add("--json", type=Path, help="write all figures here")
    arguments = parser.parse_args()
    os.environ.update(PEER_ENVIRONMENT)
    rows = []
    print(f"{'tokens a second':26}{'prefill':>9}{'decode':>9}")
    with tempfile.TemporaryDirectory() as scratch:
        for row in measure(arguments, arguments.models or Path(scratch)):
            figures = row.get("error") or f"{row['prefill']:9.0f}{row['decode']:9.0f}"
            print(f"{row['model']:15}{row['side']:11}{figures}", flush=True)
            rows.append(row)
            if arguments.json:
                arguments.json.write_text(json.dumps({"version": 1, "results": rows}), "utf-8")
    return 1 if any("error" in row for row in rows) else 0


if __name__ == "__main__":
    sys.exit(main())
