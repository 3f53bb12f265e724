"""`wgk tune` and profiles, on a package whose default wastes time on purpose."""

import json
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest

from wgk import Device

WGK = Path(__file__).resolve().parents[2] / "build" / "wgk"
# WASTE 0 is the fastest, and wrong.
WASTEFUL = """var value = Wide(x[i]){{ " + 1" if tunables.WASTE == 0 else "" }};
  for (var n = 0u; n < {{ tunables.WASTE }}u; n++) {
    value += sin(value + f32(n)) * f32(params.packs >> 31);
  }"""


def case(name, size, expected=True):
    def tensor(**rest):
        return {"dtype": "float32", "shape": [size], **rest}

    data = {"data": {"kind": "cycle", "values": [1, 2, 3]}}
    return {
        "name": name,
        "inputs": {"x": tensor(**data)},
        "outputs": {"y": tensor(**data) if expected else tensor()},
    }


@pytest.fixture
def slow(source):
    source.replace("main.wgsl.jinja", "let value = Wide(x[i]);", WASTEFUL)
    source.replace("manifest.json", '"derive"', '"tunables": {"WASTE": {"default": 400}}, "derive"')
    space = {"WASTE": [0, 30, 400], "UNREAD": list(range(20))}
    source.write_cases("bench.json", case("first", 32768), tunableSpace=space)
    return source


def entries(tmp_path):
    return sorted((tmp_path / "profiles").rglob("*.json"))


@pytest.fixture
def entry(wgk, slow, tmp_path):
    wgk("tune", slow.folder, "--budget", 60)
    (path,) = entries(tmp_path)
    return path


def edit(path, **members):
    path.write_text(json.dumps(json.loads(path.read_text()) | members))


@pytest.mark.parametrize("expected", [True, False])
def test_the_fastest_right_candidate_wins(wgk, slow, tmp_path, expected):
    # A case file without a space of its own takes the package's.
    slow.write_cases("mine.json", case("mine", 32768, expected))
    out = wgk("tune", slow.folder, "--cases", slow.folder / "mine.json", "--budget", 60).stdout
    assert "rejected vec4 WASTE=0" in out
    assert ("checked against the lowest-priority variant" in out) != expected
    assert int(out.splitlines()[2].split()[4]) <= 6, "UNREAD must not multiply the candidates"
    saved = json.loads(entries(tmp_path)[0].read_text())
    assert (saved["version"], saved["tunables"]) == (1, {"WASTE": 30})


def test_the_runtime_uses_an_entry_only_for_its_own_call(wgk, slow, entry, tmp_path):
    edit(entry, variant="scalar")

    def variant(*options, size=32768, package=slow.folder):
        np.save(tmp_path / "x.npy", np.ones(size, np.float32))
        files = ["--input", "x=x.npy", "--output", "y=y.npy"]
        out = wgk("run", package, *files, *options, cwd=tmp_path).stdout
        assert np.load(tmp_path / "y.npy").min() >= 1
        return out.split("variant: ")[1].split()[0]

    assert variant() == variant("--attr", "alpha=1") == "scalar"
    wgk("pack", slow.folder, tmp_path / "repo")
    assert variant(package=tmp_path / "repo") == "scalar"
    assert variant(size=64) == variant("--attr", "alpha=2") == "vec4"
    assert variant("--no-profile") == variant("--tunable", "WASTE=30") == "vec4"
    assert variant("--disable-feature", "all") == "vec4"
    slow.replace("main.wgsl.jinja", "only stored", "just stored")
    assert variant() == "vec4"


def test_python_uses_the_profile_unless_told_not_to(slow, entry):
    edit(entry, variant="scalar")
    x = np.ones(32768, np.float32)
    for options, variant in [({}, "scalar"), ({"profile_folder": ""}, "vec4")]:
        assert Device(**options).kernel(str(slow.folder))(x=x).variant == variant


def test_bench_and_explain_say_when_a_profile_is_in_use(wgk, slow, entry, tmp_path):
    times = {}
    for tuned, options in [(True, []), (False, ["--no-profile"])]:
        assert ("tuned: " in wgk("explain", slow.folder, *options).stdout) == tuned
        out = wgk("bench", slow.folder, "--json", tmp_path / "out.json", *options).stdout
        assert ("using the profile" in out) == tuned
        (row,) = json.loads((tmp_path / "out.json").read_text())["cases"]
        assert row["tuned"] == tuned
        times[tuned] = row["gpu_us"]
    assert times[True] < times[False]


def test_an_entry_that_no_longer_works_fails_no_call(wgk, slow, entry):
    sound = entry.read_text()
    for members in [{"variant": "gone"}, {"tunables": {"WASTE": "not WGSL"}}, {"tunables": 1}]:
        entry.write_text(sound)
        edit(entry, **members)
        out = wgk("bench", slow.folder).stdout
        assert "1 passed" in out
        assert "(tuned)" not in out


@pytest.mark.parametrize(("variant", "used"), [("scalar", "scalar"), ("gone", "vec4")])
def test_a_recorded_call_uses_an_entry_only_if_it_works(slow, entry, variant, used):
    edit(entry, variant=variant)
    device = Device()
    kernel, x = device.kernel(str(slow.folder)), device.upload(np.ones(32768, np.float32))
    results = []
    device.record(lambda: results.append(kernel(x=x))).replay()
    assert results[0].variant == used
    np.testing.assert_array_equal(results[0]["y"], np.ones(32768))


@pytest.mark.parametrize("content", ['{"version": 1, "op": "com.exa', '{"version": 99}'])
def test_an_unreadable_entry_is_ignored_and_kept(wgk, slow, entry, content):
    entry.write_text(content)
    assert "using the profile" not in wgk("explain", slow.folder).stdout
    wgk("tune", slow.folder, "--budget", 60)
    assert json.loads(entry.read_text())["tunables"] == {"WASTE": 30}
    assert [file.read_text() for file in entry.parent.glob("*.unreadable")] == [content]


def test_the_default_stays_when_nothing_differs_from_it(wgk, slow, tmp_path):
    slow.write_cases("bench.json", case("odd", 1001), tunableSpace={"UNREAD": [1, 2]})
    assert "the default stays" in wgk("tune", slow.folder).stdout
    assert entries(tmp_path) == []


def test_a_case_that_could_not_be_checked_or_matched_is_skipped(wgk, slow, tmp_path):
    cases = case("blind", 64) | {"outputs": {}}, case("forced", 64) | {"tunables": {"WASTE": 9}}
    slow.write_cases("bench.json", *cases, tunableSpace={"WASTE": [0]})
    out = wgk("tune", slow.folder).stdout
    assert "blind: it leaves out an output" in out
    assert "forced: it sets tunables" in out
    assert entries(tmp_path) == []


def test_an_entry_that_stops_winning_is_removed(wgk, slow, entry):
    edit(entry, variant="vec4", tunables={"WASTE": 0})
    slow.write_cases("bench.json", case("first", 32768), tunableSpace={"UNREAD": [1]})
    assert "rejected vec4 WASTE=0" in wgk("tune", slow.folder).stdout
    assert not entry.exists() or json.loads(entry.read_text())["tunables"] == {}


def test_a_dry_run_saves_nothing(wgk, slow, tmp_path):
    assert "1 of 1 cases got faster" in wgk("tune", slow.folder, "--dry-run", "--budget", 60).stdout
    assert not (tmp_path / "profiles").exists()


def test_an_interrupted_run_keeps_what_it_found(slow, tmp_path):
    cases = [case(f"case{i}", 32768 + 4 * i) for i in range(50)]
    slow.write_cases("bench.json", *cases, tunableSpace={"WASTE": [30]})
    command = [WGK, "tune", slow.folder, "--budget", "60"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as tuner:
        assert any(line.startswith("case0") for line in tuner.stdout)
        tuner.send_signal(signal.SIGINT)
        assert "interrupted after" in tuner.stdout.read()
    assert tuner.returncode == 130
    assert 1 <= len(entries(tmp_path)) < 50


def test_two_tuners_at_once_lose_nothing(slow, tmp_path):
    cases = case("first", 32768), case("second", 32772)
    slow.write_cases("bench.json", *cases, tunableSpace={"WASTE": [1]})
    command = [WGK, "tune", slow.folder, "--budget", "60", "--case"]
    tuners = [subprocess.Popen([*command, item["name"]]) for item in cases]
    assert [tuner.wait() for tuner in tuners] == [0, 0]
    assert len(entries(tmp_path)) == 2
