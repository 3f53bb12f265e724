import json

from wgk import default_device


def test_the_listing_is_free_of_driver_warnings(wgk):
    done = wgk("devices")
    assert done.stdout.startswith("0: ")
    assert done.stderr == ""


def test_a_software_adapter_is_marked(wgk, software_adapter):
    assert "a software adapter: no GPU is in use" in wgk("devices").stdout


def test_a_saved_description_is_that_of_the_device_as_opened(wgk, tmp_path):
    saved = tmp_path / "device.json"
    wgk("devices", "--save", saved, "--default-limits", "--disable-feature", "all")
    device = json.loads(saved.read_text())
    assert device["kind"] == default_device().info.kind
    assert device["limits"]["maxStorageBuffersPerShaderStage"] == 8
    assert "subgroups" not in device["features"]
    explained = wgk("explain", "ai.onnx.RotaryEmbedding", "--case", "f32", "--device", saved)
    assert device["name"] in explained.stdout


def test_an_unknown_adapter_is_refused_with_those_that_there_are(wgk):
    done = wgk("test", "ai.onnx.RotaryEmbedding", env={"WGK_ADAPTER": "absent"}, ok=False)
    assert 'no adapter matches "absent"; the adapters are 0: ' in done.stderr


def test_list_shows_the_ops_and_a_contract(wgk):
    assert "com.microsoft.VarlenCausalConvWithState" in wgk("list").stdout
    assert "positionIds" in wgk("list", "ai.onnx.RotaryEmbedding").stdout
    assert "neither a folder" in wgk("list", "./absent", ok=False).stderr
