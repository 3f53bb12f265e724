import pydoc

import numpy as np
import pytest

import wgk

X = np.array([[[[1, 2, 3, 4]]]], np.float32)
QUARTER_TURN = {"cos": np.zeros((1, 1, 2), np.float32), "sin": np.ones((1, 1, 2), np.float32)}
CONV_INPUTS = {
    "inputT": [[1.0], [2.0]],
    "weightT": [[[10.0, 1.0]]],
    "cumulativeSequenceLengthT": [0, 2],
}


@pytest.fixture
def rope():
    return wgk.get_kernel("ai.onnx.RotaryEmbedding")


@pytest.fixture
def conv():
    return wgk.get_kernel("com.microsoft.VarlenCausalConvWithState")


def values(tensor):
    return tensor.numpy().ravel().tolist()


def test_results_feed_the_next_call(rope):
    results = rope(x=X, positionIds=None, **QUARTER_TURN)
    assert list(results) == ["y"]
    assert values(results["y"]) == [-3, -4, 1, 2]
    assert values(rope(x=results["y"], **QUARTER_TURN)["y"]) == [-1, -2, -3, -4]


@pytest.mark.parametrize("one", [1, True, 1.0, np.int64(1), np.True_])
def test_attribute_types(rope, one):
    assert values(rope(x=X, interleaved=one, **QUARTER_TURN)["y"]) == [-2, 1, -4, 3]


def test_bad_attribute_values(rope):
    endless = []
    endless.append(endless)
    for value, message in [(object(), "must be a number"), (endless, "nested"), (2, "interleaved")]:
        with pytest.raises(wgk.RequestError, match=message):
            rope(x=X, interleaved=value, **QUARTER_TURN)


def test_wrong_names_list_the_right_ones(rope):
    with pytest.raises(TypeError, match=r'"cosine".*x, cos, sin, positionIds.*interleaved.*: y'):
        rope(x=X, cosine=X)
    with pytest.raises(TypeError, match="by keyword"):
        rope(X)
    with pytest.raises(KeyError, match="no output 'z'; they have y"):
        rope(x=X, **QUARTER_TURN)["z"]
    with pytest.raises(wgk.Error, match=r"ai\.onnx\.RotaryEmbedding"):
        wgk.get_kernel("ai.onnx.Rotary")
    with pytest.raises(ValueError, match="sin"):
        rope(x=X, cos=QUARTER_TURN["cos"])


def test_help_shows_the_contract(rope):
    text = pydoc.render_doc(rope)
    assert "positionIds (int64" in text
    assert "interleaved (default 0" in text


def test_outputs_can_be_requested_or_given(conv):
    state = wgk.upload([[[3.0]]])
    inputs = CONV_INPUTS | {"initialStateT": state}
    capture = {"captureCountT": [1], "state_update_capacity": 2}
    assert "stateUpdateT" not in conv(**inputs, **capture, stateUpdateT=False)
    assert values(conv(**inputs, **capture, stateUpdateT=True)["stateUpdateT"]) == [1, 0]
    assert values(conv(**inputs, finalStateT=state)["outputT"]) == [31, 12]
    assert values(state) == [2]
    with pytest.raises(TypeError, match="finalStateT is an output"):
        conv(**inputs, finalStateT=state.numpy())


def test_a_described_output_is_checked(rope):
    assert rope(x=X, **QUARTER_TURN, y=wgk.Output("float32", X.shape))["y"].shape == X.shape
    with pytest.raises(ValueError, match="shape"):
        rope(x=X, **QUARTER_TURN, y=wgk.Output(shape=4))


def test_variant_and_tunables(rope):
    variant = rope(x=X, **QUARTER_TURN).variant
    forced = wgk.get_kernel(rope.op_id, variant=variant, tunables={"WORKGROUP_SIZE": 32})
    assert values(forced(x=X, **QUARTER_TURN)["y"]) == [-3, -4, 1, 2]
    for override in ({"variant": "unheard"}, {"tunables": {"unheard": 1}}):
        with pytest.raises(ValueError, match="unheard"):
            wgk.get_kernel(rope.op_id, **override)(x=X, **QUARTER_TURN)


def test_zero_sized_input(rope):
    empty = {name: cache[:0] for name, cache in QUARTER_TURN.items()}
    assert rope(x=X[:0], **empty)["y"].numpy().shape == (0, 1, 1, 4)


def test_a_broken_package(tmp_path):
    (tmp_path / "manifest.json").write_text("{\n]")
    with pytest.raises(wgk.PackageError, match=r"manifest\.json"):
        wgk.get_kernel(tmp_path)


def test_graph_replays_on_new_inputs(rope):
    x = wgk.zeros(X.shape)
    graph = wgk.record(lambda: rope(x=x, **QUARTER_TURN))
    for scale in (1, 2):
        x.write(X * scale)
        graph.replay()
        assert values(graph.outputs["y"]) == [value * scale for value in (-3, -4, 1, 2)]
    assert 0 < wgk.time(graph.replay) < 10


@pytest.mark.parametrize("around", [wgk.record, wgk.time])
def test_an_exception_in_a_callback_leaves_the_device_usable(rope, around):
    with pytest.raises(ZeroDivisionError):
        around(lambda: (rope(x=X, **QUARTER_TURN), 1 / 0))
    assert values(rope(x=X, **QUARTER_TURN)["y"]) == [-3, -4, 1, 2]


def test_devices(rope):
    best = wgk.adapters()[0]
    other = wgk.Device(0, disabled_features=["all"], default_limits=True, cache_folder="")
    assert other.info.name == best.name
    assert "shader-f16" not in other.info.features
    assert other.info.limits["maxBufferSize"] == 256 << 20
    assert other != wgk.default_device()

    x = other.upload(X)
    assert wgk.rotary_embedding(x, **QUARTER_TURN).device == other
    assert other.stats().plans == 1
    with pytest.raises(ValueError, match="another device"):
        rope(x=x, **QUARTER_TURN)
    with pytest.raises(wgk.DeviceError, match="the adapters are 0: "):
        wgk.Device("no such adapter")

    del other
    assert values(x) == [1, 2, 3, 4]


def test_memory_is_returned(rope):
    gpu = wgk.default_device()
    before = gpu.stats().live_bytes
    for _ in range(100):
        rope(x=X, **QUARTER_TURN)
    gpu.wait()
    assert gpu.stats().live_bytes <= before
