"""Recorded calls go through the same passes as a model's nodes."""

import numpy as np
import pytest
from onnx_support import normal

import wgk


def dispatches_of(graph):
    gpu = wgk.default_device()
    gpu.wait()
    before = gpu.stats().dispatches
    graph.replay()
    return gpu.stats().dispatches - before


def test_calls_are_fused_unless_the_caller_holds_what_is_between_them():
    x, w = wgk.upload(normal(1, 4, 6, 6)), wgk.constant(normal(4, 4, 3, 3))

    def block():
        convolved = wgk.conv2d(x, w, padding=1)
        return convolved, wgk.mul(wgk.relu(wgk.add(convolved, x)), 2)

    fused, held = wgk.record(lambda: block()[1]), wgk.record(block)
    assert (dispatches_of(fused), dispatches_of(held)) == (1, 2)
    for actual, expected in zip(
        (fused.outputs, *held.outputs), (block()[1], *block()), strict=True
    ):
        np.testing.assert_allclose(actual, expected.numpy(), atol=1e-5)


def test_a_write_between_two_calls_is_not_fused_over():
    x = wgk.upload([1.0, -2.0])

    def calls():
        early = wgk.relu(x)
        x.write(wgk.mul(x, -3))
        return wgk.add(early, x)

    graph = wgk.record(calls)
    graph.replay()
    assert (graph.outputs.numpy().tolist(), x.numpy().tolist()) == ([-2, 6], [-3, 6])


@pytest.mark.parametrize("make", [wgk.zeros, lambda shape: wgk.upload(np.zeros(shape, "f"))])
def test_what_the_function_makes_starts_afresh_at_each_replay(make):
    x, w = wgk.upload(np.ones((1, 1), "f")), np.ones((1, 1, 2), "f")

    def step():
        return wgk.causal_conv1d(x, w, cu_seqlens=[0, 1], state=make((1, 1, 1)), inplace=True)

    for graph in (wgk.record(step), wgk.record(lambda: step()[:1])):
        for _ in range(2):
            graph.replay()
            assert graph.outputs[0].numpy().item() == 1


def test_a_state_from_outside_goes_on_from_replay_to_replay():
    x, w, state = wgk.upload(np.ones((1, 1), "f")), np.ones((1, 1, 3), "f"), wgk.zeros((1, 1, 2))
    graph = wgk.record(
        lambda: wgk.causal_conv1d(x, w, cu_seqlens=[0, 1], state=state, inplace=True)
    )
    assert [(dispatches_of(graph), graph.outputs[0].numpy().item()) for _ in range(3)] == [
        (1, 1),
        (1, 2),
        (1, 3),
    ]


def test_a_tensor_has_a_truth_and_compares_by_value():
    zeros, ramp = wgk.zeros((2,)), wgk.upload([0.0, 1.0])
    assert (bool(wgk.zeros((1,))), bool(wgk.upload([np.nan]))) == (False, True)
    assert (zeros == ramp).numpy().tolist() == [True, False]
    assert (ramp != 1).numpy().tolist() == [True, False]
    assert len({zeros, ramp, zeros}) == 2
    with pytest.raises(ValueError, match="neither true nor false"):
        bool(zeros)
