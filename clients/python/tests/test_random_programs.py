"""Seeded random programs against NumPy: views, indexing, assignment and exact arithmetic, computed in any order."""

import operator

import numpy as np
import pytest

import warpline as wl
from calls import ANY, Draw, random_key
from service import SEED, same

STEPS = 25
# Beyond this, float16 rounds a whole number, and the order of a sum would matter.
LARGEST = 2000
MAX_ELEMENTS = 20_000


def rearrangement(d, a):
    axes, order, count = d.axes(a), d.axes(a, a.ndim), d.int(0, 2)
    return d.one(
        lambda xp, x: xp.permute_dims(x, order),
        lambda xp, x: xp.flip(x, axis=axes),
        lambda xp, x: xp.reshape(x, a.shape[::-1]),
        lambda xp, x: xp.broadcast_to(x, (count, *a.shape)),
        lambda xp, x: xp.roll(x, count),
        lambda xp, x: xp.tile(x, (count, 2)),
        lambda xp, x: xp.repeat(x, count),
        lambda xp, x: xp.concat([x, x[..., None]], axis=None),
        lambda xp, x: xp.stack([x, xp.ones_like(x)], axis=-1),
    )


def reduction(d, a):
    axes, keepdims, name = d.axes(a), d.flag(), d.one("sum", "any", "count_nonzero", "max" if a.size else "all")
    return lambda xp, x: getattr(xp, name)(x, axis=axes, keepdims=keepdims)


def along_an_axis(d, a):
    axis = d.axis(a) if a.ndim else -1
    return d.one(
        lambda xp, x: xp.sort(x[None], axis=axis),
        lambda xp, x: xp.argsort(x[None], axis=axis, stable=True),
        lambda xp, x: xp.cumulative_sum(x[None], axis=axis),
        lambda xp, x: xp.nonzero(x[None])[axis],
        lambda xp, x: xp.unique_counts(x).counts,
    )


def arithmetic(d, _):
    dtype, function = d.dtype(["bool", "int16", "int64", "float32", "complex128"]), d.one(operator.add, operator.mul)
    return d.one(
        lambda xp, x, y: function(x, y),
        lambda xp, x, y: xp.where(x != y, x, 3),
        lambda xp, x, y: xp.astype(abs(xp.real(x)), dtype),
        lambda xp, x, y: x[..., None, None] @ y[..., None, None],
    )


def selection(d, a):
    key = random_key(d, a.shape)
    return lambda xp, x: x[key_in(xp, key)]


def assignment(d, a):
    key, is_in_place = random_key(d, a.shape), d.flag()
    value = d.rng.integers(0, 2, d.smaller(a[key].shape)[-1:]).astype(a.dtype)

    def assign(xp, x):
        x = x.copy()
        if is_in_place:
            x[key_in(xp, key)] += value
        else:
            x[key_in(xp, key)] = value
        return x

    return assign


def key_in(xp, key):
    """With arrays that are not yet computed."""
    return tuple(xp.flip(xp.asarray(item), axis=()) if isinstance(item, np.ndarray) else item for item in key)


def broadcasts(a, b):
    return all(m == n or 1 in (m, n) for m, n in zip(a.shape[::-1], b.shape[::-1], strict=False))


def run_program(d):
    shapes = [d.shape(), d.shape(1, 1), d.one((70, 80), (5000,), (3, 1, 2000))]
    theirs = [d.rng.integers(0, 4, shape).astype(d.dtype([*ANY, "float16"])) for shape in shapes]
    pairs = [(wl.asarray(a), np.asarray(a)) for a in theirs]
    for _ in range(STEPS):
        operands = [d.one(*pairs[-4:])]
        a = operands[0][1]
        kind = d.one(
            rearrangement, rearrangement, reduction, along_an_axis, arithmetic, arithmetic, selection, assignment
        )
        if kind is arithmetic:
            operands.append(d.one(*(pair for pair in pairs if broadcasts(a, pair[1]))))
            if np.broadcast(a, operands[1][1]).size > MAX_ELEMENTS:
                continue
        step = kind(d, a)
        with np.errstate(over="ignore"):
            want = np.array(step(np, *(pair[1] for pair in operands)))
        if want.size <= MAX_ELEMENTS and want.ndim <= 5 and np.all(abs(want) <= LARGEST):
            pairs.append((step(wl, *(pair[0] for pair in operands)), want))
        match d.int(0, 14):
            case 0:
                same(*d.one(*pairs), 0)
            case 1:
                wl.eval(d.one(*pairs)[0])
            case fate if fate < 8 and len(pairs) > 3:
                del pairs[d.int(0, len(pairs) - 2)]
    for got, want in reversed(pairs):
        same(got, want, 0)


@pytest.mark.parametrize("case", range(60))
def test_a_random_program_gives_numpys_results(case):
    run_program(Draw([SEED, case]))
