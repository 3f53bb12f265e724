"""Chat, the benchmark, the Hub and the C++ example, on a tiny model with a tokenizer of bytes."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

import wgk as package

ROOT = Path(__file__).resolve().parents[2]
TEMPLATE = (
    "{% for m in messages %}<{{ m.role }}>{{ m.content }}</s>{% endfor %}"
    "{% if add_generation_prompt %}<assistant>{% endif %}"
)
HELLO = [{"role": "user", "content": "Grüße 🌍"}]


@pytest.fixture
def talker(tiny_folder, tmp_path):
    folder = shutil.copytree(
        tiny_folder(vocabulary=259, layout="transformers.js"), tmp_path / "a b"
    )
    special = ["<pad>", "<s>", "</s>"]
    words = special + sorted(pre_tokenizers.ByteLevel.alphabet())
    tokenizer = Tokenizer(models.BPE({word: i for i, word in enumerate(words)}, []))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    tokenizer.add_special_tokens(special)
    tokenizer.save(str(folder / "tokenizer.json"))
    (folder / "tokenizer_config.json").write_text('{"eos_token": "</s>"}')
    (folder / "chat_template.jinja").write_text(TEMPLATE)
    return folder


def chat(*arguments, typed="", env=None):
    return subprocess.run(
        [sys.executable, "-m", "wgk", "chat", *map(str, arguments)],
        input=typed,
        env=os.environ | {"PYTHONPATH": str(Path(package.__file__).parent.parent)} | (env or {}),
        capture_output=True,
        encoding="utf-8",
        check=False,
    )


def test_pieces_add_up_to_the_answer_and_the_next_turn_keeps_its_tokens(talker):
    model = package.LanguageModel(talker)
    options = {"temperature": 3, "seed": 1, "max_new_tokens": 40, "stop_tokens": []}
    answer = "".join(model.chat(HELLO, **options))
    said = model.conversation
    assert said.tokenizer.decode(said.tokens) == "<user>Grüße 🌍</s><assistant>"
    assert answer == said.tokenizer.decode(said.new_tokens, skip_special_tokens=True)
    answer, before = said.tokenizer.decode(said.new_tokens), said.tokens + said.new_tokens
    list(model.chat([*HELLO, {"role": "assistant", "content": answer}, *HELLO], **options))
    assert said.tokens[: len(before)] == before


def test_the_python_of_the_manual(talker, monkeypatch):
    page = (ROOT / "docs/language-models.md").read_text("utf-8")
    monkeypatch.chdir(talker.rename(talker.with_name("smollm2")).parent)
    names = {}
    exec("\n".join(re.findall(r"```py\n(.*?)```", page, re.S)), names)
    assert len(names["answers"]) == 2
    assert names["model"].conversation.new_tokens


def test_a_template_cannot_reach_python(talker):
    (talker / "chat_template.jinja").write_text("{{ messages.__class__.__mro__[1].__name__ }}")
    with pytest.raises(package.RequestError, match="unsafe"):
        package.LanguageModel(talker).chat(HELLO)


def test_chat_answers_each_line_from_a_model_on_the_hub(talker, tmp_path):
    repository = tmp_path / "models--someone--tiny"
    shutil.copytree(talker, repository / "snapshots" / ("a" * 40))
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text("a" * 40)
    env = {"HF_HUB_CACHE": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    options = ["--max-new-tokens", 30, "--temperature", 3, "--seed", 1]
    done = chat("someone/tiny", *options, typed="Hello\n\nAgain\n", env=env)
    assert done.returncode == 0, done.stderr
    assert "MiB of weights" in done.stderr
    assert done.stderr.count("tokens/s") == 2
    assert done.stdout.strip()
    assert "\x1b" not in done.stdout


def test_chat_says_what_a_folder_lacks(tiny_folder):
    done = chat(tiny_folder())
    assert done.returncode == 5
    assert "has no tokenizer.json" in done.stderr


@pytest.mark.parametrize("batch", [1, 2])
def test_bench_gives_both_rates(wgk, tiny_folder, tmp_path, batch):
    options = ["--prompt", 11, "--tokens", 40, "--batch", batch, "--json", tmp_path / "rates.json"]
    assert "tokens/s" in wgk("bench", tiny_folder(), *options).stdout
    rates = json.loads((tmp_path / "rates.json").read_text())
    assert rates["prefill_tokens_per_s"] > 0
    assert rates["decode_tokens_per_s"] > 0


def test_the_cpp_example_gives_the_cpu_s_tokens(tiny, tiny_folder):
    _, reference = tiny()
    example = ROOT / "build" / "example_generate"
    printed = subprocess.check_output([example, tiny_folder(), "5", "17", "90"], text=True)
    reference.check_greedy([5, 17, 90], list(map(int, printed.split())))
