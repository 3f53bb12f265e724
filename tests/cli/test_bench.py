import json

import pytest


def test_results_hold_times_and_the_cases_own_metrics(wgk, doubler, ones_case, tmp_path):
    metrics = [{"type": "bandwidth", "value": "args.bytes * numel(shapes.x)"}]
    package = doubler(
        ones_case("measured", vars={"bytes": 8}, bench={"metrics": metrics}),
        ones_case("open", expected=None),
    )
    wgk("bench", package, "--json", tmp_path / "results.json")
    results = json.loads((tmp_path / "results.json").read_text())
    measured, unjudged = results["cases"]
    assert results["device"]["name"] in wgk("devices").stdout
    assert (measured["name"], measured["variant"]) == ("measured", "plain")
    assert (measured["checked"], unjudged["checked"]) == (True, False)
    assert measured["host_us"] > 0
    assert measured["metrics"][0]["rate"] == pytest.approx(24 / measured["gpu_us"] / 1e3, rel=1e-3)


def test_a_wrong_result_is_not_timed(wgk, doubler, ones_case, tmp_path):
    results = tmp_path / "results.json"
    wgk("bench", doubler(ones_case("c")), "--variant", "wrong", "--json", results, ok=False)
    (case,) = json.loads(results.read_text())["cases"]
    assert "elements differ" in case["error"]
    assert case.get("gpu_us") is None


@pytest.mark.parametrize(
    "op", ["ai.onnx.RotaryEmbedding", "com.microsoft.VarlenCausalConvWithState"]
)
def test_published_cases_are_judged_by_the_reference(wgk, shared, op):
    cases = shared / "workloads" / f"{op}.bench.json"
    name = json.loads(cases.read_text())["cases"][0]["name"]
    done = wgk("bench", op, "--cases", cases, "--case", name)
    assert done.stdout.endswith("1 passed, 0 failed, 0 skipped\n")


def test_it_needs_a_case_to_time_but_none_to_judge(wgk, doubler, ones_case):
    skipped = ones_case("demanding", requires={"features": ["novel"]})
    assert "1 unjudged" in wgk("bench", doubler(skipped, ones_case("open", expected=None))).stdout
    done = wgk("bench", doubler(skipped), ok=False)
    assert done.returncode == 1
    assert "nothing was timed" in done.stderr
