"""What `verify` makes of cases that the least device refuses."""

import json

import pytest

MATRIX = {"componentType": "f16", "resultComponentType": "f32", "M": 16, "N": 16, "K": 16}


def on_every_variant(folder, **members):
    path = folder / "manifest.json"
    manifest = json.loads(path.read_text())
    manifest["variants"] = [variant | members for variant in manifest["variants"]]
    path.write_text(json.dumps(manifest))
    return folder


def test_a_case_that_no_variant_serves_is_an_error(wgk, doubler, ones_case):
    package = doubler(ones_case("short"), ones_case("long", length=100))
    done = wgk("verify", on_every_variant(package, when=["n > 50"]), ok=False)
    assert "every device refuses the case short" in done.stderr
    assert "the case long" not in done.stderr
    assert done.stdout == ""


def test_a_case_that_breaks_the_contract_is_an_error_unless_skipped(wgk, doubler, ones_case):
    case = ones_case("whole")
    case["inputs"]["x"]["dtype"] = "int32"
    assert "every device refuses the case whole" in wgk("verify", doubler(case), ok=False).stderr
    wgk("verify", doubler(case | {"skipGpu": {"category": "todo", "reason": "later"}}))


@pytest.mark.parametrize(
    "need",
    [
        {"when": ["f16Ok('float16')"]},
        {"when": ["device.adapterInfo.subgroupMinSize == 64"]},
        {"when": ["device.adapterInfo.vendor == 'apple'"]},
        {"when": ["device.limits.maxComputeWorkgroupStorageSize > 16384"]},
        {"requires": {"features": ["novel"], "limits": {"maxBindGroups": 8}}},
        {"requires": {"subgroupMatrixConfigs": [MATRIX]}},
    ],
)
def test_a_case_may_need_a_better_device_and_is_rendered_for_it(wgk, doubler, ones_case, need):
    package = on_every_variant(doubler(ones_case("demanding")), **need)
    assert wgk("verify", package).stderr == ""
    (package / "scale.wgsl.jinja").write_text("{{ nothing + 1 }}")
    assert "undefined" in wgk("verify", package, ok=False).stderr


def test_a_case_may_be_too_large_for_the_least_device(wgk, doubler, ones_case):
    step = {"id": "scale", "shader": "scale.wgsl.jinja", "bindings": ["x", "y"]}
    package = doubler(ones_case("256 MiB", length=2**26))
    on_every_variant(package, passes=[step | {"dispatch": {"x": 1}}])
    assert wgk("verify", package).stderr == ""
