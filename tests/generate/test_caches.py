"""GroupQueryAttention's caches that are quantised, or evict, are held to its plain ones."""

import numpy as np
import pytest

import wgk

BATCH, HEADS, KEY_HEADS, SIZE = 2, 4, 2, 16
RANDOM = np.random.default_rng(0)


def normal(*shape):
    return RANDOM.standard_normal(shape, np.float32)


def attend(fresh, total, keys, values, **more):
    results = wgk.get_kernel("com.microsoft.GroupQueryAttention")(
        **fresh,
        pastKeyT=keys,
        pastValueT=values,
        seqlensKT=np.full(BATCH, total - 1, np.int32),
        num_heads=HEADS,
        kv_num_heads=KEY_HEADS,
        **more,
    )
    return [results[name].numpy() for name in ("outputT", "presentKeyT", "presentValueT")]


def fresh_tokens(count):
    heads = {"queryT": HEADS, "keyT": KEY_HEADS, "valueT": KEY_HEADS}
    return {name: normal(BATCH, count, heads[name] * SIZE) for name in heads}


@pytest.mark.parametrize("capacity", [4, 6])
def test_a_cache_that_evicts_keeps_the_window_from_its_first_row_on(capacity):
    common = {"local_window_size": 4, "do_rotary": 1}
    common |= {"cosCacheT": normal(30, 8), "sinCacheT": normal(30, 8)}
    whole, kept = ([np.zeros((BATCH, KEY_HEADS, n, SIZE), "f")] * 2 for n in (30, capacity))
    total = 0
    for count in (3, 1, 1, 1, 1, 9, 1, 3):
        fresh, total = fresh_tokens(count), total + count
        expected, *whole = attend(fresh, total, *whole, **common)
        output, *kept = attend(fresh, total, *kept, sliding_window_cache=1, **common)
        np.testing.assert_allclose(output, expected, atol=1e-4)
        first = next(n for n in range(0, total, capacity - 3) if total - n <= capacity)
        for ours, plain in zip(kept, whole, strict=True):
            np.testing.assert_allclose(ours[:, :, : total - first], plain[:, :, first:total], 1e-5)


@pytest.mark.parametrize("bits", [4, 8])
@pytest.mark.parametrize("kind", ["PER_TENSOR", "PER_CHANNEL"])
def test_a_quantised_cache_stands_for_its_levels_times_their_unit(bits, kind):
    most = 2 ** (bits - 1)
    shape = (1, KEY_HEADS, 1, SIZE) if kind == "PER_CHANNEL" else (1,)
    unit = RANDOM.uniform(1.5, 3, shape).astype("f") / most

    def stored(cache):
        levels = np.round(cache / unit)
        if bits == 8:
            return levels.astype(np.int8)
        return (levels[..., ::2] + 8 + 16 * (levels[..., 1::2] + 8)).astype(np.uint8)

    def rounded(tensor, step):
        return np.clip(np.round(tensor / step), -most, most - 1) * step

    plain = [rounded(normal(BATCH, KEY_HEADS, 9, SIZE), unit) for _ in "kv"]
    fresh = fresh_tokens(3)
    output, *caches = attend(
        fresh,
        8,
        *map(stored, plain),
        **dict.fromkeys(["kScaleT", "vScaleT"], unit),
        **dict.fromkeys(["k_quant_type", "v_quant_type"], kind),
        kv_cache_bit_width=bits,
    )
    fresh |= {name: rounded(fresh[name], unit.ravel()) for name in ("keyT", "valueT")}
    expected, *plain = attend(fresh, 8, *plain)
    np.testing.assert_allclose(output, expected, atol=1e-4)
    np.testing.assert_array_equal(caches, list(map(stored, plain)))
