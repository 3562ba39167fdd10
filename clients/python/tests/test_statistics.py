"""Statistics, interpolation and padding: NumPy's arguments, dtypes and errors, at once, in jit and in pipelines."""

import numpy as np
import pytest
import scipy.special

import warpline as wl
from service import SEED, jobs, noise, same

X = noise(3, 4, 20, dtype="f4")
GAPS = np.where(X > 1, np.nan, X)
COUNTS = np.abs(X[0, 0] * 3).astype("i2")


def special(xp):
    return wl.special if xp is wl else scipy.special


USES = [
    lambda xp, x: (xp.quantile(x, 0.3), xp.quantile(x, np.array([0.1, 0.9]), (0, 2), keepdims=True)),
    lambda xp, x: (xp.quantile(x, [0.5], -1, method="nearest"), xp.percentile(x, 97.5, 1), xp.median(x, 2)),
    lambda xp, x: (xp.nanquantile(x + GAPS, 0.3, 2), xp.nanpercentile(x + GAPS, 10), xp.nanmedian(x + GAPS)),
    lambda xp, x: (xp.nanmin(x + GAPS, 2), xp.nanmax(x + GAPS), xp.nanvar(x + GAPS, ddof=1), xp.nanstd(x + GAPS, 2)),
    lambda xp, x: (xp.cov(x[0], bias=True), xp.cov(x[0, 0]), xp.cov(x[0].T, x[1, 0], False, aweights=COUNTS)),
    lambda xp, x: (xp.corrcoef(x[0], x[1]), xp.corrcoef(x[0], rowvar=False, dtype="f4")),
    lambda xp, x: (xp.interp(x, [-1, 0, 2], x[0, 0, :3], right=9), xp.interp(0.5, x[0, 0], x[0, 1], period=1)),
    lambda xp, x: (xp.pad(x, 1), xp.pad(x, (1, 2), "wrap"), xp.pad(x, [[0], [1], [30]], "reflect")),
    lambda xp, x: (xp.pad(x[0], 1, constant_values=((1, 2), (3, 4))), xp.pad(x, 2, constant_values=np.nan)),
    lambda xp, x: (special(xp).erf(x), special(xp).erfc(x), special(xp).softmax(x, 1), special(xp).log_softmax(x)),
]


@pytest.mark.parametrize("use", USES)
def test_as_numpy_does_at_once_and_with_open_lengths(use):
    wanted = use(np, X)
    with jobs(1):
        results = use(wl, wl.asarray(X))
        wl.eval(*results)
    wl.save_pipeline("statistics", lambda x: use(wl, x), x=("float32", (-1, -1, -1)))
    for got, saved, want in zip(results, wl.run("statistics", X), wanted, strict=True):
        same(got, want)
        same(saved, want)


def test_the_dtypes_of_integers_and_the_shape_of_one_variable():
    same(wl.quantile(COUNTS, 0.4), np.quantile(COUNTS, 0.4))
    same(wl.quantile(COUNTS, [0, 1]), np.quantile(COUNTS, [0, 1]))
    same(wl.special.erf(COUNTS), scipy.special.erf(COUNTS.astype("f4")))
    same(wl.cov(X[0, :1]), np.cov(X[0, :1]))
    same(wl.pad(X, {-1: (1, 2), 0: 1}), np.pad(X, [(1, 1), (0, 0), (1, 2)]))


def test_numbers_of_a_pipeline_may_be_shares_widths_and_values():
    def summary(x, *, q=0.5, width=1, filler=0.0):
        return wl.quantile(wl.pad(x, (width, x.shape[0]), constant_values=filler), q)

    wl.save_pipeline("summary", summary, x=("float32", (-1,)))
    want = np.quantile(np.pad(X[0, 0], (3, 20), constant_values=2), 0.25)
    same(wl.run("summary", X[0, 0], q=0.25, width=3, filler=2), want)


def test_bincount_finds_its_length_or_is_given_it():
    same(wl.bincount(COUNTS, X[0, 1], 30), np.bincount(COUNTS, X[0, 1], 30))
    same(wl.bincount([10**6]), np.bincount([10**6]))
    same(wl.bincount([]), np.zeros(0, int))
    same(wl.jit(wl.bincount)(COUNTS), np.bincount(COUNTS))
    with jobs(1):
        same(wl.bincount(COUNTS, size=2) + 1, np.bincount(COUNTS)[:2] + 1)


def test_scatter_add_gives_a_new_array():
    x, want = wl.zeros((4, 12), dtype="f4"), np.zeros((4, 12), "f4")
    np.add.at(want, (slice(None), COUNTS % 12), X[0])
    same(wl.jit(lambda x, picks: wl.scatter_add(x, picks, X[0], axis=-1))(x, COUNTS % 12), want)
    same(wl.scatter_add(np.int8([0, 127]), [1, 0, 0], 1), np.int8([2, -128]))
    assert not wl.any(x)


@pytest.mark.parametrize("shape", [(1000,), (30, 30)])
def test_a_stencil_is_one_kernel_after_at_most_one_copy(shape):
    padded = wl.pad(noise(*shape), 1)
    middle = [slice(1, -1)] * len(shape)
    total = 2.5 * padded[tuple(middle)]
    for axis in range(len(shape)):
        for side in slice(2, None), slice(None, -2):
            total = total - padded[(*middle[:axis], side, *middle[axis + 1 :])]
    del padded
    assert len(wl.explain(total).plan["kernels"]) <= len(shape)


@pytest.mark.parametrize(
    ("error", "cause", "call"),
    [
        (ValueError, "from 0 to 1", lambda: wl.quantile(X, [0.5, 2])),
        (ValueError, "from 0 to 100", lambda: wl.percentile(X, -1)),
        (ValueError, "method", lambda: wl.quantile(X, 0.5, method="cubic")),
        (TypeError, "real", lambda: wl.quantile(X * 1j, 0.5)),
        (ValueError, "observations", lambda: wl.cov(X, fweights=[1, 2])),
        (TypeError, "cannot give", lambda: wl.corrcoef(X, dtype=int)),
        (TypeError, "integers", lambda: wl.bincount(X)),
        (ValueError, "negative", lambda: np.asarray(wl.bincount([-5]))),
        (TypeError, "cannot add", lambda: wl.scatter_add(COUNTS, [0], 0.5)),
        (ValueError, "broadcast", lambda: wl.scatter_add(X, [0], np.ones(3))),
        (ValueError, "as many values", lambda: wl.interp(X, [1, 2], [1])),
        (ValueError, "mode", lambda: wl.pad(X, 1, "mean")),
        (ValueError, "negative", lambda: wl.pad(X, -1)),
        (ValueError, "pair", lambda: wl.pad(X, (1, 2, 3))),
        (TypeError, "integer", lambda: wl.pad(X, 1.5)),
        (TypeError, "real", lambda: wl.special.erf(1j)),
    ],
)
def test_a_mistake_names_its_cause(error, cause, call):
    with pytest.raises(error, match=cause):
        call()


@pytest.mark.parametrize("mode", ["constant", "edge", "reflect", "symmetric", "wrap"])
def test_any_slice_of_a_padded_array(mode):
    rng = np.random.default_rng(SEED)
    for options in [{}, {"constant_values": 7}] if mode == "constant" else [{}]:
        widths = rng.integers(0, 8, (3, 2))
        ours, theirs = wl.pad(X, widths, mode, **options), np.pad(X, widths, mode, **options)
        boxes = [tuple(slice(*sorted(rng.integers(0, n + 1, 2).tolist())) for n in theirs.shape) for _ in range(25)]
        slices = [ours[box] for box in boxes]
        wl.eval(*slices)
        for got, box in zip(slices, boxes, strict=True):
            same(got, theirs[box], 0)
