"""Every function of the standard against array-api-strict, on seeded random calls. $SEED gives others."""

import inspect
import operator
import zlib

import array_api_strict as strict
import numpy as np
import pytest

import warpline as wl
from calls import ANY, CALLS, Draw, random_key
from service import SEED, same

CASES = 12
WITHOUT_VALUES = {"asarray", "from_dlpack", "empty", "empty_like", "broadcast_shapes"}
ABOUT_DTYPES = {"can_cast", "finfo", "iinfo", "isdtype", "result_type"}


def by_real_part(values):
    return np.take_along_axis(values, np.argsort(values.real), axis=-1)


# Each of these is free to choose an order, or the phases of its vectors.
CANONICAL = {
    "unique_values": lambda values: [np.sort(values)],
    "linalg.qr": lambda q, r: [abs(q), abs(r), q @ r],
    "linalg.svd": lambda u, s, vh: [abs(u), s, u @ vh],
    "linalg.eigh": lambda values, vectors: [values, abs(vectors)],
    "linalg.eigvals": lambda values: [by_real_part(values)],
    "linalg.eig": lambda values, vectors: [
        by_real_part(values),
        vectors * values[..., None, :] @ np.linalg.inv(vectors),
    ],
}


def adopt(value, xp):
    if isinstance(value, np.ndarray | np.generic):
        array = xp.asarray(np.asarray(value))
        # Not yet computed, so that it is the service that indexes and reshapes it.
        return wl.flip(array, axis=()) if xp is wl else array
    if isinstance(value, np.dtype):
        return getattr(xp, value.name)
    return type(value)(adopt(item, xp) for item in value) if isinstance(value, list | tuple) else value


def results_of(function, xp, args, kwargs):
    with np.errstate(all="ignore"):
        result = function(*adopt(args, xp), **{key: adopt(value, xp) for key, value in kwargs.items()})
    return list(result) if isinstance(result, list | tuple) else [result]


def draws(name):
    return [Draw([SEED, zlib.crc32(name.encode()), case]) for case in range(CASES)]


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("name", CALLS)
def test_a_function_agrees_with_the_reference(name):
    for draw in draws(name):
        args, kwargs = CALLS[name](draw)
        print(name, args, kwargs)
        ours = results_of(operator.attrgetter(name)(wl), wl, args, kwargs)
        theirs = [np.from_dlpack(x) for x in results_of(operator.attrgetter(name)(strict), strict, args, kwargs)]
        assert [(x.dtype, x.shape) for x in ours] == [(x.dtype, x.shape) for x in theirs]
        canonical = CANONICAL.get(name, lambda *results: results)
        for got, want in zip(canonical(*map(np.asarray, ours)), canonical(*theirs), strict=True):
            same(got, want)


def functions_of(namespace):
    names = [name for name in namespace.__all__ if inspect.isfunction(getattr(namespace, name))]
    return [name for name in names if "array_api_strict" not in name and not name.startswith("_")]


def test_every_function_is_covered():
    wanted = {*functions_of(strict), *(f"fft.{name}" for name in functions_of(strict.fft))}
    wanted |= {f"linalg.{name}" for name in functions_of(strict.linalg) if name not in wanted}
    assert wanted - set(CALLS) == WITHOUT_VALUES | ABOUT_DTYPES


@pytest.mark.parametrize("path", ["", "linalg", "fft"])
def test_every_function_has_the_standards_parameters(path):
    ours, theirs = (getattr(xp, path) if path else xp for xp in (wl, strict))
    for name in functions_of(theirs):
        own = inspect.signature(getattr(ours, name)).parameters
        named = [
            one
            for one in inspect.signature(getattr(theirs, name)).parameters.values()
            if one.kind != one.POSITIONAL_ONLY
        ]
        assert [one.name for one in named if one.kind != one.VAR_POSITIONAL and one.name not in own] == [], name
        assert getattr(ours, name).__doc__


def test_dtypes_promote_and_measure_as_in_the_reference():
    for a in ANY:
        for b in ANY:
            if strict.can_cast(getattr(strict, a), getattr(strict, b)):
                assert wl.can_cast(getattr(wl, a), getattr(wl, b))
                assert wl.result_type(wl.zeros(1, dtype=a), getattr(wl, b)) == getattr(wl, b)
    assert wl.result_type(wl.float32, 1.0, 1j) == wl.complex64
    assert (wl.finfo(wl.complex64).eps, wl.finfo(wl.complex64).dtype) == (2.0**-23, wl.float32)
    assert wl.iinfo(wl.ones(1, dtype=wl.uint64)).max == 2**64 - 1
    assert set(wl.__array_namespace_info__().dtypes(kind="real floating")) == {"float32", "float64"}


@pytest.mark.parametrize("case", range(20))
def test_any_key_reads_and_writes_as_in_numpy(case):
    for draw in draws(f"keys {case}"):
        a = draw.array(ANY, (*draw.shape(), draw.int(1, 4)))
        key = random_key(draw, a.shape)
        print(a.shape, key)
        x, sent = adopt(a, wl), draw.one(key, adopt(key, wl))
        same(x[sent], a[key], 0)
        value = draw.array(a.dtype, draw.smaller(a[key].shape))
        if value.ndim > 1 and len(key) == 1 and np.ndim(key[0]) == a.ndim:
            continue
        x[sent], a[key] = wl.asarray(value), value
        same(x, a, 0)
