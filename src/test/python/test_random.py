"""Random numbers, against their definition in the manual and against Philox's published answers."""

import hashlib
import json

import numpy as np
import pytest
import scipy.special
import scipy.stats

from client import INTEGERS, refused, request, run, step

# From Random123's kat_vectors: the counter's words, the key's, and those of the answer.
KNOWN_ANSWERS = [
    "00000000 00000000 00000000 00000000 00000000 00000000 6627e8d5 e169c58d bc57ac4c 9b00dbd8",
    "ffffffff ffffffff ffffffff ffffffff ffffffff ffffffff 408f276d 41c83b0e a20bc7c6 6d5451fd",
    "243f6a88 85a308d3 13198a2e 03707344 a4093822 299f31d0 d16cfe09 94fdcceb 5001e420 24126ea1",
]
SEED, STREAM = np.uint64(0xFEDCBA9876543210), np.uint64(0x3000000100000002)
WORD = 2**32 - 1


def block(seed, stream, positions):
    """The two halves of each block."""
    a, b, c, d, low, high = (
        np.array(half, np.uint64, ndmin=1) >> shift & WORD for half in (positions, stream, seed) for shift in (0, 32)
    )
    for _ in range(10):
        of_a, of_c = a * 0xD2511F53, c * 0xCD9E8D57
        a, b, c, d = of_c >> 32 ^ b ^ low, of_c & WORD, of_a >> 32 ^ d ^ high, of_a & WORD
        low, high = (low + 0x9E3779B9) & WORD, (high + 0xBB67AE85) & WORD
    return b << 32 | a, d << 32 | c


def philox(seed, stream, positions):
    positions = np.array(positions, np.uint64)
    return np.choose(positions % 2 == 1, block(seed, stream, positions - positions % 2))


def deviates(bits):
    odd = (bits | 1).astype(np.int64).astype(np.float64)
    return np.copysign(np.sqrt(2) * scipy.special.erfcinv(np.abs(odd) / 2**63), odd)


def job(*steps):
    return json.loads(request("POST", "/v1/jobs", {"inputs": {}, "steps": steps})[1])


@pytest.mark.parametrize("line", KNOWN_ANSWERS)
def test_the_generator_gives_the_published_answers(line):
    halves = np.array([int(word, 16) for word in line.split()], "<u4").view("<u8")
    position, stream, seed, first, second = halves
    everything = np.uint64(0), np.uint64(2**64 - 1)
    assert block(seed, stream, position) == (first, second)
    even = position - position % 2
    got = run("random_integers", seed, *everything, stream, even, shape=2, dtype="uint64", endpoint=True)
    np.testing.assert_array_equal(got, np.ravel(block(seed, stream, even)))


@pytest.mark.parametrize(("dtype", "digits"), [("float16", 11), ("float32", 24), ("float64", 53)])
def test_uniform_numbers_are_the_leading_bits(dtype, digits):
    got = run("random_uniform", SEED, STREAM, shape=[30, 100], dtype=dtype)
    bits = philox(SEED, STREAM + 2**62, np.arange(3000))
    np.testing.assert_array_equal(got.ravel(), ((bits >> 64 - digits) / 2**digits).astype(dtype), strict=True)


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
def test_normal_numbers_are_quantiles(dtype):
    got = run("random_normal", SEED, STREAM, shape=200_000, dtype=dtype)
    want, eps = deviates(philox(SEED, STREAM + 2**63, np.arange(200_000))), np.finfo(dtype).eps
    assert got.dtype == dtype
    # SciPy itself is up to 4 roundings of float64 from the truth.
    np.testing.assert_allclose(got, want, 2 * float(eps) + 4 * np.finfo(float).eps, eps)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_the_far_tails_are_as_accurate(dtype):
    """The rounds are undone, to find the counters whose bits are as near to 0 as can be."""
    bits = np.array([sign * (3**power // 2) for power in range(40) for sign in (1, -1) * 8]).astype(np.uint64)
    a, b, c, d = bits & WORD, bits >> 32, np.arange(bits.size, dtype=np.uint64), 0 * bits
    for bumps in reversed(range(10)):
        before_a, before_c = d * pow(0xD2511F53, -1, 2**32) & WORD, b * pow(0xCD9E8D57, -1, 2**32) & WORD
        b = a ^ before_c * 0xCD9E8D57 >> 32 ^ bumps * 0x9E3779B9 & WORD
        d = c ^ before_a * 0xD2511F53 >> 32 ^ bumps * 0xBB67AE85 & WORD
        a, c = before_a, before_c
    got = run("random_normal", np.uint64(0), (d << 32 | c) ^ 2**63, b << 32 | a, shape=[], dtype=dtype)[a % 2 == 0]
    assert got.max() > 9
    np.testing.assert_allclose(got, deviates(bits[a % 2 == 0]), 4 * np.finfo(dtype).eps)


@pytest.mark.parametrize(("dtype", "digest"), [("float32", "77c5df6fff6ad3ab"), ("float64", "76bbdf9d2e17ce51")])
def test_normal_numbers_keep_their_bits_on_every_device_and_in_every_release(dtype, digest):
    assert hashlib.sha256(run("random_normal", SEED, shape=1 << 20, dtype=dtype)).hexdigest().startswith(digest)


@pytest.mark.parametrize("dtype", ["bool", *INTEGERS])
def test_integers_scale_all_128_bits(dtype):
    least, most = (0, 1) if dtype == "bool" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    lows, lasts = [least, least, least + 1, most, 0], [most, most - 1, most, most, most // 3 * 2]
    bounds = [np.array(ends, "uint8" if dtype == "bool" else dtype) for ends in (lows, lasts)]
    got = run("random_integers", SEED, *bounds, shape=[100, 5], dtype=dtype, endpoint=True)
    leading = philox(SEED, 0, np.arange(500))
    first, second = (half.astype(object).reshape(100, 5) for half in (leading, philox(leading, 0, np.arange(500))))
    low, last = (ends.astype(object) for ends in bounds)
    np.testing.assert_array_equal(
        got, (low + ((first << 64 | second) * (last - low + 1) >> 128)).astype(dtype), strict=True
    )


@pytest.mark.parametrize("offset", [None, 0, 7])
@pytest.mark.parametrize("length", [300_000, 300_001])
def test_neighbours_of_a_large_draw_share_blocks(offset, length):
    seeds, positions = np.uint64([5, 6]), np.arange(length) + (offset or 0)
    got = run("random_uniform", seeds, *([] if offset is None else [0, offset]), shape=length)
    np.testing.assert_array_equal(got, (philox(seeds[:, None], 2**62, positions) >> 11) / 2**53)


def test_high_may_lie_one_past_the_dtype():
    assert set(run("random_integers", SEED, 254, 256, shape=99, dtype="uint8")) == {254, 255}
    assert set(run("random_integers", SEED, 2**63 - 2, np.uint64(2**63), shape=99)) == {2**63 - 2, 2**63 - 1}


def test_distributions_seeds_and_streams_are_unrelated():
    seeds, streams = np.arange(3), np.arange(3)[:, None]
    uniform = run("random_uniform", seeds, streams, shape=20_000)
    normal = scipy.special.ndtr(run("random_normal", seeds, streams, shape=20_000))
    integers = run("random_integers", seeds, 0, 2**40, streams, shape=20_000) / 2**40
    rows = np.reshape([uniform, normal, integers], (27, -1))
    assert scipy.stats.kstest(rows.ravel(), "uniform").pvalue > 1e-3
    for values in rows, np.abs(rows - 0.5):
        assert np.abs(np.corrcoef(values) - np.eye(27)).max() < 0.03


def test_a_job_needs_no_tensor_and_reaches_far_positions():
    drawn = step("z", "random_uniform", {"shape": [2**20, 2**20]}, seed=int(SEED), offset=5)
    answer = job(drawn, step("end", "index", {"key": "-1, -3:"}, x="z"))
    bits = philox(SEED, 2**62, np.arange(3) + 2**40 + 2)
    assert answer["outputs"]["result"]["data"] == ((bits >> 11) / 2**53).tolist()


def test_each_seed_of_a_batch_fills_the_shape():
    got = run("random_normal", np.int8([[3], [-1]]), shape=[2, 5])
    assert got.shape == (2, 1, 2, 5)
    np.testing.assert_array_equal(got[1].ravel(), run("random_normal", np.uint64(2**64 - 1), shape=10))
    assert run("random_integers", np.arange(2), 0, 5, shape=[0, 3]).shape == (2, 0, 3)


@pytest.mark.parametrize(
    ("op", "inputs", "params", "cause"),
    [
        ("random_normal", [1.0], {}, "'seed' must hold integers"),
        ("random_normal", [[1, 2], [1, 2, 3]], {}, "do not broadcast"),
        ("random_uniform", [1], {"dtype": "complex64"}, "'dtype'"),
        ("random_integers", [1, 0, 5], {"dtype": "float32"}, "'dtype'"),
        ("random_integers", [1, 0.0, 5], {}, "'low' must hold integers"),
        ("random_integers", [1, 0, [5, 5]], {}, "does not broadcast"),
        ("random_integers", [1, 5, 5], {}, "less than 'high'"),
        ("random_integers", [1, 6, 5], {"endpoint": True}, "at most 'high'"),
        ("random_integers", [1, -(2**63), -(2**63)], {}, "less than 'high'"),
        ("random_integers", [1, np.uint64(0), np.uint64(0)], {"dtype": "uint64"}, "less than 'high'"),
        ("random_integers", [1, 0, 257], {"dtype": "uint8"}, "uint8 cannot hold"),
        ("random_integers", [1, -1, 5], {"dtype": "uint64"}, "uint64 cannot hold"),
        ("random_integers", [1, 0, np.uint64(2**63 + 1)], {}, "int64 cannot hold"),
    ],
)
def test_refusals(op, inputs, params, cause):
    assert cause in refused(op, *inputs, shape=3, **params)["detail"]
