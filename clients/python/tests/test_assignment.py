"""Which arrays an assignment changes."""

import copy
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import warpline as wl
from calls import Draw
from service import SEED, noise, same, steps_of, tensors


def test_it_leaves_derived_arrays_alone():
    x = wl.arange(4.0)
    alias, part, twin = x, x[1:], copy.deepcopy(x)
    x += 1
    x[1] = 9
    same(alias, [1.0, 9, 3, 4])
    same(part, [1.0, 2, 3])
    same(twin, [0.0, 1, 2, 3])
    turned, head = x.T, x[:1]
    x[:2] += 1
    same(turned.T, [1.0, 9, 3, 4])
    same(head, [1.0])


def through_parts(xp, x):
    x[0][1][2] = 5
    x[:, 0][x[:, 1] > 0] = 6
    x[xp.argmax(x[:, 1, 1])][2] = 7
    x[1, 1, 1, ...][...] = 8
    xp.reshape(x, (-1,))[::5] += 1
    for row in x[1].mT:
        row *= 2


def through_siblings(xp, x):
    place, speed = xp.unstack(x)
    for _ in range(3):
        speed -= place
        place += speed
    return place, speed


def through_a_whole_that_is_gone(xp, x):
    rows = xp.reshape(x * 2, (6, 4))
    rows[1][2] = 5
    return (rows,)


def after_the_whole_has_changed(xp, x):
    part = x[0]
    x += 1
    part[1] *= 2
    return (part,)


def through_a_part_that_shrinks(xp, x):
    rest = x[..., ::-1]
    while rest.shape[-1] > 1:
        rest[..., 1] += rest[..., 0]
        rest = rest[::-1, :, 1:]
    rest[1][:0][::-1][:][...] = 5
    rest[1][::-2][1][...][0] = 6


def beside_a_transpose_that_is_undone(xp, x):
    turned = x.T
    back = turned.T
    turned[0] = 5
    return (back,)


def to_copies(xp, x):
    for part in x[[0, 1]], x[x > 0], x.flatten(), x.T.reshape(-1), x[0, :, 0].ravel(), x[0].copy(), x[0, 0, 0], +x:
        part += 1


def with_a_key_that_moves(xp, x):
    at = xp.asarray([0, 1])[0]
    part = x[at]
    part += 1
    at += 1
    x[at] = part


@pytest.mark.parametrize(
    "program",
    [
        through_parts,
        through_siblings,
        through_a_whole_that_is_gone,
        after_the_whole_has_changed,
        through_a_part_that_shrinks,
        beside_a_transpose_that_is_undone,
        to_copies,
        with_a_key_that_moves,
    ],
)
@pytest.mark.parametrize("is_traced", [False, True])
def test_it_reaches_the_arrays_that_it_does_in_numpy(program, is_traced):
    a = noise(2, 3, 4)
    x = wl.asarray(a)
    results = (wl.jit(program) if is_traced and program is not to_copies else program)(wl, x)
    for got, want in zip([x, *(results or ())], [a, *(program(np, a) or ())], strict=True):
        same(got, want)


def random_view(draw, x):
    axis, axes = draw.axis(x), draw.axes(x, x.ndim)
    key = (*[slice(None)] * (axis % x.ndim), draw.one(slice(1, None), slice(None, None, -2), None, ...))
    return draw.one(
        lambda xp, x: x[key],
        lambda xp, x: x[-1] if x.ndim > 1 and x.size else x,
        lambda xp, x: xp.permute_dims(x, axes),
        lambda xp, x: xp.flip(x, axis=axis),
        lambda xp, x: xp.squeeze(xp.expand_dims(x, axis=(0, -1)), axis=0),
        lambda xp, x: xp.reshape(x, (2, x.shape[0] // 2, *x.shape[1:])) if x.shape[0] % 2 == 0 else x,
    )


def test_it_passes_through_any_chain_of_views():
    for case in range(60):
        draw, a = Draw([SEED, case]), noise(4, 3, 6)
        ours, theirs = [wl.asarray(a)], [a]
        for _ in range(draw.int(1, 5)):
            view = random_view(draw, theirs[-1])
            ours.append(view(wl, ours[-1]))
            theirs.append(view(np, theirs[-1]))
            if len(ours) > 2 and draw.flag():
                del ours[-2], theirs[-2]
        ours[-1] += noise(*theirs[-1].shape)
        theirs[-1] += noise(*theirs[-1].shape)
        wl.eval(*ours)
        for got, want in zip(ours, theirs, strict=True):
            same(got, want, 0)


def test_an_operator_on_a_slice_assigns_once():
    x = wl.eye(100)
    x[1:, 0] += 1
    assert steps_of(x) == ["eye", "index", "add", "assign"]


def test_slices_of_slices_do_not_add_up():
    rest = x = wl.eye(100)
    for _ in range(50):
        rest = rest[1:, 1:]
    rest += 1
    assert steps_of(x).count("assign") <= 3


def test_a_part_does_not_keep_its_whole():
    before = tensors()
    same(wl.exp(wl.asarray(noise(100, 100)))[0], np.exp(noise(100, 100))[0])
    assert tensors() <= before


def test_threads_may_fill_one_array():
    x, interval = wl.zeros((400, 2)), sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda row: x[row].__setitem__(1, row), range(400)))
    finally:
        sys.setswitchinterval(interval)
    same(x[:, 1], np.arange(400.0))
