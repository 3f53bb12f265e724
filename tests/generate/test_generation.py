"""Sampling, stopping, going on, and what is refused."""

import json
import shutil
import signal
from collections import Counter

import numpy as np
import pytest
from tiny import LLAMA, prompt_of

import wgk

LIVELY = {"temperature": 1.5, "seed": 7, "stop_tokens": []}
RECURRENT = ["llama", "lfm2", "qwen3.5"]


def softmax(logits):
    weights = np.exp(logits - logits.max())
    return weights / weights.sum()


def test_a_seed_repeats_its_tokens_and_others_do_not(tiny):
    model, _ = tiny()
    seeds = (1, 1, 2, None, None)
    answers = [
        tuple(model.generate(prompt_of(11), max_new_tokens=12, **LIVELY | {"seed": seed}))
        for seed in seeds
    ]
    assert answers[0] == answers[1]
    assert len(set(answers)) == 4


@pytest.mark.parametrize("cut", [{"top_k": 3}, {"top_p": 0.5}, {"top_k": 4, "top_p": 0.7}, {}])
def test_samples_follow_the_cut_distribution(tiny, cut):
    model, reference = tiny()
    prompt, count, temperature = prompt_of(1), 240, 0.25
    logits = reference.logits(prompt)[-1] / temperature
    kept = np.argsort(-logits)[: cut.get("top_k")]
    shares = softmax(logits[kept])
    kept = kept[np.cumsum(shares) - shares < cut.get("top_p", 2)]
    options = {"max_new_tokens": 1, "temperature": temperature} | cut
    drawn = Counter(next(model.generate(prompt, seed=seed, **options)) for seed in range(count))
    assert set(drawn) <= set(kept)
    for token, share in zip(kept[:4], softmax(logits[kept]), strict=False):
        assert abs(drawn[token] - count * share) <= 4 * np.sqrt(count * share * (1 - share)) + 1e-3


def test_tokens_stop_with_the_model_s_end_token_or_the_caller_s(tiny, tiny_folder, tmp_path):
    model, _ = tiny()
    prompts = [prompt_of(11), prompt_of(9)]
    endless, other = (list(model.generate(p, max_new_tokens=9, **LIVELY)) for p in prompts)
    end = endless[4]
    stopped = endless[: endless.index(end) + 1]
    options = LIVELY | {"stop_tokens": [end], "max_new_tokens": 9}
    assert list(model.generate(prompts[0], **options)) == stopped
    assert model.generate_batch(prompts, **options) == [stopped, other]

    config = shutil.copytree(tiny_folder(), tmp_path / "ending") / "genai_config.json"
    settings = json.loads(config.read_text())
    settings["model"]["eos_token_id"] = [2, end]
    config.write_bytes(b"\xef\xbb\xbf" + json.dumps(settings, indent=1).encode())
    ending = wgk.LanguageModel(config.parent)
    assert list(ending.generate(prompts[0], **options | {"stop_tokens": None})) == stopped


@pytest.mark.parametrize("family", RECURRENT)
@pytest.mark.parametrize("taken", [1, 2, 5])
def test_after_an_early_stop_a_conversation_goes_on_from_its_state(tiny, family, taken):
    model, reference = tiny(family)
    prompt = prompt_of(11)
    stream = model.generate(prompt, **LIVELY)
    prompt += [next(stream) for _ in range(taken)]
    said = len(prompt)
    prompt += prompt_of(3)
    stream = model.generate(prompt, max_new_tokens=6, repetition_penalty=4, stop_tokens=[])
    assert said - 1 <= stream.reused_tokens <= said
    reference.check_greedy(prompt, list(stream), penalty=4)


@pytest.mark.parametrize("family", RECURRENT)
def test_a_prompt_that_departs_from_the_past_is_not_misled_by_it(tiny, family):
    model, reference = tiny(family)
    list(model.generate(prompt_of(11), max_new_tokens=5, **LIVELY))
    prompt = prompt_of(11)[:8] + prompt_of(9)
    answer = model.generate(prompt, max_new_tokens=6, repetition_penalty=4, stop_tokens=[])
    reference.check_greedy(prompt, list(answer), penalty=4)


@pytest.mark.parametrize("family", ["llama", "qwen3.5"])
def test_interruptions_lose_no_token(tiny, family):
    model, _ = tiny(family)
    expected = list(model.generate(prompt_of(11), max_new_tokens=200, **LIVELY))
    stream, tokens, interruptions = (
        model.generate(prompt_of(11), max_new_tokens=200, **LIVELY),
        [],
        0,
    )
    before = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        while len(tokens) < len(expected):
            try:
                signal.setitimer(signal.ITIMER_REAL, 0.003)
                tokens.extend(stream)
                signal.setitimer(signal.ITIMER_REAL, 0)
            except KeyboardInterrupt:
                interruptions += 1
    finally:
        signal.signal(signal.SIGALRM, before)
    assert interruptions > 0
    assert tokens == expected


def test_a_generation_ends_when_the_next_begins(tiny):
    model, _ = tiny()
    first = model.generate(prompt_of(11), **LIVELY)
    next(first)
    model.generate(prompt_of(9), **LIVELY)
    with pytest.raises(wgk.RequestError, match="another"):
        next(first)


def test_a_full_context_is_an_error_after_the_last_token_that_fits(tiny):
    model, reference = tiny(context=24)
    prompt, tokens = prompt_of(11), []
    with pytest.raises(wgk.RequestError, match="context is full: the model takes 24"):
        tokens.extend(model.generate(prompt, stop_tokens=[]))
    assert len(tokens) == 13
    reference.check_greedy(prompt, tokens)


@pytest.mark.parametrize(
    ("prompt", "options", "cause"),
    [
        ([], {}, "is empty"),
        ([3, LLAMA.vocabulary], {}, "token 200.*0 to 199"),
        ([-1], {}, "token -1"),
        ([2**70], {}, "outside the vocabulary"),
        ([3] * LLAMA.context, {}, "no room"),
        ("hello", {}, "not text"),
        ([[3, 4]], {}, "flat list"),
        ([3], {"temperature": float("nan")}, "temperature"),
        ([3], {"top_p": 0}, "top_p"),
        ([3], {"top_k": -1}, "top_k"),
        ([3], {"repetition_penalty": 0}, "repetition_penalty"),
        ([3], {"max_new_tokens": -1}, "max_new_tokens"),
        ([3], {"max_tokens": 1}, "no option max_tokens"),
    ],
)
def test_a_bad_request_names_its_cause_and_ends_nothing(tiny, prompt, options, cause):
    model, _ = tiny()
    stream = model.generate(prompt_of(11), max_new_tokens=2, **LIVELY)
    with pytest.raises(wgk.Error, match=cause):
        model.generate(prompt, **options)
    assert len(list(stream)) == 2


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("genai_config.json", None, "genai_config.json"),
        ("genai_config.json", "{", "genai_config.json"),
        ("genai_config.json", '{"model": {}}', "decoder"),
        ("model.onnx", None, "model.onnx"),
        ("model.onnx_data", "short", "model.onnx_data"),
    ],
)
def test_a_damaged_folder_is_refused_by_name(tiny_folder, tmp_path, name, content, cause):
    file = shutil.copytree(tiny_folder(), tmp_path / "copy") / name
    file.unlink() if content is None else file.write_text(content)
    with pytest.raises(wgk.Error, match=cause):
        wgk.LanguageModel(file.parent)


def test_a_configuration_cannot_name_a_model_outside_its_folder(tiny_folder, tmp_path):
    settings = json.loads((tiny_folder() / "genai_config.json").read_text())
    settings["model"]["decoder"]["filename"] = str(tiny_folder() / "model.onnx")
    (tmp_path / "genai_config.json").write_text(json.dumps(settings))
    with pytest.raises(wgk.Error, match="folder"):
        wgk.LanguageModel(tmp_path)


def test_a_cache_that_cannot_fit_is_an_error_and_the_model_goes_on(tiny_folder):
    folder = tiny_folder(head_size=256, heads=16, kv_heads=16, layers="A", context=10_000)
    model = wgk.LanguageModel(folder, device=wgk.Device(default_limits=True))
    with pytest.raises(wgk.RequestError, match=r"room for 9001 tokens.*holds 8192"):
        model.generate([3] * 9000)
    assert len(list(model.generate([3], max_new_tokens=1))) == 1
