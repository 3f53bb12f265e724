"""Whatever state the disk cache is in, it costs speed at most."""

from concurrent.futures import ThreadPoolExecutor

import pytest

ROTARY = "ai.onnx.RotaryEmbedding"


def entries(cache):
    """Dawn stores what it compiles, and each store makes a new file."""
    return {path.name: path.stat().st_ino for path in (cache / "pipelines").iterdir()}


@pytest.fixture
def run_with(wgk):
    return lambda cache: wgk("test", ROTARY, "--case", "f32", env={"WGK_CACHE_DIR": str(cache)})


def test_a_second_process_compiles_nothing(run_with, tmp_path):
    run_with(tmp_path)
    first = entries(tmp_path)
    run_with(tmp_path)
    assert first
    assert entries(tmp_path) == first


def test_processes_share_a_cold_cache(run_with, tmp_path):
    with ThreadPoolExecutor(4) as pool:
        assert len({done.stdout for done in pool.map(run_with, [tmp_path] * 4)}) == 1
    assert all(name.endswith(".blob") for name in entries(tmp_path))


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: data[:-1] + bytes([data[-1] ^ 1]),
    ],
    ids=["emptied", "truncated", "altered"],
)
def test_damaged_entries_are_replaced_in_silence(run_with, tmp_path, damage):
    expected = run_with(tmp_path).stdout
    damaged = {path: damage(path.read_bytes()) for path in (tmp_path / "pipelines").iterdir()}
    for path, data in damaged.items():
        path.write_bytes(data)
    done = run_with(tmp_path)
    assert (done.stdout, done.stderr) == (expected, "")
    assert all(path.read_bytes() != data for path, data in damaged.items())
    healed = entries(tmp_path)
    run_with(tmp_path)
    assert entries(tmp_path) == healed


def test_a_cache_folder_that_cannot_be_made(run_with, tmp_path):
    (tmp_path / "home").write_text("a file, so that not even root can make a folder in it")
    assert run_with(tmp_path / "home" / "cache").stderr == ""
