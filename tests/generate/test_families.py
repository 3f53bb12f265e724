"""Each family gives the CPU provider's tokens, however its prompt is cut."""

from dataclasses import replace

import numpy as np
import onnx
import onnxruntime
import pytest
from tiny import FAMILIES, LLAMA, Reference, empty_past, feeds_for, prompt_of, write

import wgk
import wgk.ort

ENDLESS = {"stop_tokens": []}
FORMS = {
    "genai": {},
    "f16-last-logits": {"dtype": "float16", "last_logits_only": True, "capturable": True},
    "web": {"layout": "transformers.js"},
    "unquantised": {"quantized": False, "evicts": True},
}


def greedy(model, prompt, count):
    return list(model.generate(prompt, max_new_tokens=count, **ENDLESS))


def weight_bytes(folder):
    (path,) = folder.rglob("*.onnx")
    return sum(len(each.raw_data) for each in onnx.load(path).graph.initializer)


def ops_of(model):
    return [call["op"].rpartition(".")[2] for call in model.report()["calls"]]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("family", FAMILIES)
def test_prefill_and_decoding_give_the_cpu_s_tokens(tiny, family, form):
    model, reference = tiny(family, **FORMS[form])
    prompt = prompt_of(11)
    # Random models repeat one token otherwise.
    answer = list(model.generate(prompt, max_new_tokens=12, repetition_penalty=4, **ENDLESS))
    reference.check_greedy(prompt, answer, 0.05 if "f16" in form else 1e-3, penalty=4)
    assert len(set(answer)) > 8


@pytest.mark.parametrize("family", FAMILIES)
def test_any_split_between_prefill_and_decoding_agrees(tiny, family):
    model, _ = tiny(family)
    prompt = prompt_of(1)
    whole = prompt + greedy(model, prompt, 20)
    for split in (2, 3, 9, 17):
        model.reset()
        assert whole[:split] + greedy(model, whole[:split], len(whole) - split) == whole


@pytest.mark.parametrize("family", ["llama", "qwen3.5"])
def test_a_long_prompt_is_filled_in_pieces_and_the_cache_grows(tiny, family):
    model, reference = tiny(family)
    for prompt in (prompt_of(250), prompt_of(530)):
        reference.check_greedy(prompt, greedy(model, prompt, 10))


@pytest.mark.parametrize("family", FAMILIES)
def test_each_prompt_of_a_batch_gets_what_it_gets_alone(tiny, family):
    model, reference = tiny(family)
    prompts = [prompt_of(length) for length in (11, 1, 9, 17, 2)]
    answers = model.generate_batch(prompts, max_new_tokens=6, **ENDLESS)
    for prompt, answer in zip(prompts, answers, strict=True):
        assert len(answer) == 6
        reference.check_greedy(prompt, answer)


@pytest.mark.parametrize("layout", ["genai", "transformers.js"])
def test_a_layer_decodes_in_five_calls_and_tied_weights_are_there_once(tiny, tiny_folder, layout):
    model, _ = tiny(layout=layout)
    greedy(model, prompt_of(11), 2)
    layer = [op for op in ops_of(model) if op.endswith(("NBits", "Attention"))][5:10]
    fused = "NormMatMulNBits"
    if model.device.info.limits["maxStorageBuffersPerShaderStage"] >= 12:
        assert layer == [fused, "GroupQueryAttention", "MatMulNBits", fused, "MatMulNBits"]
    assert model.report()["weight_bytes"] <= weight_bytes(tiny_folder(layout=layout))


def test_gemma_s_norms_and_casts_between_two_branches_are_one_call(tiny):
    model, _ = tiny("gemma3", **FORMS["f16-last-logits"])
    greedy(model, prompt_of(11), 2)
    half = ["MatMulNBits", "SandwichNorm"]
    layer = ["MatMulNBits", "GroupQueryAttention", *half, "NormMatMulNBits", *half]
    assert ops_of(model)[-8:-1] == layer


def test_a_tied_matrix_that_is_not_quantised_is_there_once(tiny, tiny_folder):
    model, _ = tiny(quantized=False)
    greedy(model, prompt_of(11), 2)
    assert model.report()["weight_bytes"] <= weight_bytes(tiny_folder(quantized=False))


def test_float16_stays_finite_on_activations_in_the_tens_of_thousands(tmp_path, skip_without_f16):
    skip_without_f16()
    shape = replace(LLAMA, tied=False)
    paths = [
        write(replace(shape, dtype=dtype), tmp_path / dtype) for dtype in ("float16", "float32")
    ]
    for path in paths:
        graph = onnx.load(path)
        (gather,) = (
            n for n in graph.graph.node if n.op_type == "Gather" and "input_ids" in n.input
        )
        (table,) = (each for each in graph.graph.initializer if each.name == gather.input[0])
        values = onnx.numpy_helper.to_array(table)
        table.raw_data = (
            (values.astype(np.float16).astype(np.float64) * 2**18).astype(values.dtype).tobytes()
        )
        onnx.save(graph, path)
    prompt = prompt_of(11)
    answer = greedy(wgk.LanguageModel(paths[0].parent), prompt, 8)
    Reference(paths[1], shape.head_size).check_greedy(prompt, answer, 0.05)


@pytest.mark.parametrize("quantized", [True, False])
def test_a_vocabulary_larger_than_a_binding_is_split(tmp_path, quantized):
    shape = replace(
        LLAMA,
        layers="A",
        hidden=1024,
        vocabulary=270_000 if quantized else 34_000,
        quantized=quantized,
    )
    reference = Reference(write(shape, tmp_path), shape.head_size)
    model = wgk.LanguageModel(tmp_path, device=wgk.Device(default_limits=True))
    prompt = [shape.vocabulary - 1, 5]
    reference.check_greedy(prompt, greedy(model, prompt, 2))
    heads = [call for call in model.report()["calls"] if "MatMul" in call["op"]][-2:]
    assert (
        sum(next(iter(call["outputs"].values()))["shape"][-1] for call in heads) == shape.vocabulary
    )


def test_a_model_that_reads_the_length_of_its_past_gets_a_cache_that_grows(tmp_path):
    path = write(replace(LLAMA, layout="transformers.js"), tmp_path)
    reference = Reference(path, LLAMA.head_size)
    model = onnx.load(path)
    positions = onnx.parser.parse_graph(
        """positions () => () {
            first = Shape<start = 2, end = 3>(past) last = Shape<start = 1>(attention_mask)
            from = Squeeze(first) to = Squeeze(last) one = Constant<value_int = 1>()
            row = Range(from, to, one) shape = Shape(input_ids)
            position_ids = Expand(row, shape) }"""
    ).node
    positions[0].input[0] = "past_key_values.0.key"
    nodes = [*positions, *model.graph.node]
    del model.graph.node[:], model.graph.input[2]
    model.graph.node.extend(nodes)
    onnx.save(model, path)

    ours = wgk.LanguageModel(tmp_path)
    prompt = prompt_of(11)
    stream = ours.generate(prompt, **ENDLESS)
    prompt += [next(stream), next(stream), *prompt_of(3)]
    reference.check_greedy(prompt, greedy(ours, prompt, 5))
    prompts = [prompt_of(11), prompt_of(2)]
    for prompt, answer in zip(prompts, ours.generate_batch(prompts, max_new_tokens=3), strict=True):
        reference.check_greedy(prompt, answer)


def test_a_model_with_two_sets_of_rotations_gets_the_short_context(tmp_path):
    path = write(replace(LLAMA, context=32), tmp_path / "short")
    reference = Reference(path, LLAMA.head_size)
    model = onnx.load(path)
    attention = next(node for node in model.graph.node if node.op_type == "GroupQueryAttention")
    names = attention.input[7:9]
    tables = [each for each in model.graph.initializer if each.name in names]
    text = "(float[?, ?] c, float[?, ?] s) { c = Constant<value = 0>() s = Constant<value = 0>() }"
    branch = onnx.parser.parse_graph(f"tables () => {text}")
    for node, table in zip(branch.node, tables, strict=True):
        node.attribute[0].CopyFrom(onnx.helper.make_attribute("value", table))
        model.graph.initializer.remove(table)
    choice = onnx.helper.make_node("If", ["long"], names, then_branch=branch, else_branch=branch)
    length = "n = Shape<start = 1>(attention_mask) most = Constant<value_int = 32>()"
    is_long = onnx.parser.parse_graph(f"g () => () {{ {length} long = Greater(n, most) }}").node
    model.graph.node.extend([*is_long, choice])
    onnx.save(model, write(LLAMA, tmp_path / "both"))

    ours = wgk.LanguageModel(tmp_path / "both")
    assert ours.context_length == 32
    reference.check_greedy(prompt_of(11), greedy(ours, prompt_of(11), 5))


@pytest.mark.parametrize("family", FAMILIES)
def test_the_provider_runs_the_same_graphs_with_a_resident_cache(tiny, tiny_folder, family):
    _, reference = tiny(family)
    options = wgk.ort.session_options(cpu_fallback=False)
    session = onnxruntime.InferenceSession(tiny_folder(family) / "model.onnx", options)
    binding = session.io_binding()
    binding.bind_output("logits")
    for name, past in empty_past(session, FAMILIES[family].head_size).items():
        room = np.zeros([size or 32 for size in past.shape], past.dtype)
        resident = wgk.ort.upload(room)
        binding.bind_ortvalue_input(name, resident)
        binding.bind_ortvalue_output("present" + name[name.index(".") :], resident)
    tokens = prompt_of(13)
    expected = reference.logits(tokens)
    for first, last in ((0, 11), (11, 12), (12, 13)):
        for name, array in feeds_for(session, tokens[first:last], first).items():
            binding.bind_cpu_input(name, array)
        binding.bind_output("logits")
        session.run_with_iobinding(binding)
        np.testing.assert_allclose(
            binding.get_outputs()[0].numpy()[0], expected[first:last], atol=1e-3
        )
    (partition,) = wgk.ort.report(session)["partitions"]
    attention = [call for call in partition["calls"] if "GroupQuery" in call["op"]]
    assert attention[0]["dispatches"] == 1
