"""The package's random numbers. The service's own tests check the generator."""

import numpy as np
import pytest

import warpline as wl
from service import jobs, same, tensors


def test_a_value_depends_only_on_its_seed_stream_and_position():
    whole = np.asarray(wl.random.normal(60, seed=2**64 - 1, stream=3, dtype="f4"))
    same(wl.random.normal((5, 12), seed=wl.asarray(-1), stream=3, dtype="f4"), whole.reshape(5, 12), 0)
    same(wl.random.normal(20, seed=2**64 - 1, stream=[2, 3], offset=40, dtype="f4")[1], whole[40:], 0)
    same(wl.random.uniform(seed=1), np.asarray(wl.random.uniform(3, seed=1))[0], 0)


def test_a_seed_and_a_length_may_be_numbers_of_a_pipeline():
    def noisy(x, *, seed=0, top=2):
        return x + wl.random.uniform(x.shape, seed=seed), wl.random.integers(top, shape=x.shape, seed=seed + 1)

    wl.save_pipeline("noisy", noisy, x=("float64", (-1,)))
    uniform, integers = wl.run("noisy", np.zeros(7), seed=2**60 + 1, top=99)
    same(uniform, wl.random.uniform(7, seed=2**60 + 1), 0)
    same(integers, wl.random.integers(0, 99, 7, seed=2**60 + 2))
    same(wl.jit(lambda seed: wl.random.uniform(7, seed=seed))(wl.asarray(2**60 + 1)), uniform, 0)


def test_numbers_that_the_program_still_holds_are_not_stored():
    before = tensors()
    z = wl.random.normal(1_000_000, seed=1, dtype="f4")
    assert len(wl.explain(wl.sum(wl.exp(z))).plan["kernels"]) == 1
    with jobs(1):
        mean = float(wl.mean(wl.exp(z)))
    assert mean == pytest.approx(np.exp(0.5), rel=0.01)
    assert tensors() <= before


def test_integers_take_numpys_bounds():
    def seen(*bounds, **options):
        return set(np.asarray(wl.random.integers(*bounds, shape=99, seed=1, **options)).tolist())

    assert seen(3) == seen(0, 2, endpoint=True) == seen(np.uint8(0), wl.asarray(3)) == {0, 1, 2}
    assert seen(2**64 - 2, 2**64, dtype="u8") == {2**64 - 2, 2**64 - 1}
    assert seen(2, dtype=bool) == {False, True}
    same(wl.random.integers([1, 5], [2, 6], seed=1, dtype="i1"), np.int8([1, 5]))


@pytest.mark.parametrize(
    ("error", "cause", "call"),
    [
        (ValueError, "seed must be from 0", lambda: wl.random.normal(3, seed=-1)),
        (TypeError, "seed must be an integer", lambda: wl.random.normal(3, seed=None)),
        (TypeError, "stream must be an integer", lambda: wl.random.normal(3, seed=1, stream=0.5)),
        (TypeError, "float64", lambda: wl.random.uniform(3, seed=1, dtype=int)),
        (ValueError, "negative", lambda: wl.random.uniform(-3, seed=1)),
        (ValueError, "no number", lambda: wl.random.integers(3, 3, seed=1)),
        (ValueError, "uint8 cannot hold", lambda: wl.random.integers(257, seed=1, dtype="u1")),
        (ValueError, "broadcast", lambda: wl.random.integers(0, [1, 2], 3, seed=1)),
    ],
)
def test_a_mistake_names_its_cause(error, cause, call):
    with pytest.raises(error, match=cause):
        call()


def test_each_reader_makes_its_own():
    z, dice = wl.random.normal(1_000_000, seed=1), wl.random.integers(1, 7, 1_000_000, seed=1)
    assert wl.explain(wl.std(z), wl.max(z), wl.mean(dice), wl.min(dice)).plan["device_bytes"] < 500_000
