"""Loops, against the same functions run by Python on NumPy's arrays."""

import random
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest

import warpline as wl
from service import SEED, jobs, noise, same, tensors


def python_while(condition, body, start, *, max_trips):
    while condition(*start):
        start = body(*start)
    return start


def python_fori(trips, body, start):
    for i in range(trips):
        start = body(np.int64(i), *start)
    return start


PYTHON = SimpleNamespace(**{**vars(np), "fft": np.fft}, while_loop=python_while, fori_loop=python_fori)


def agrees(program, *arrays, roundings=200):
    with jobs(1):
        got = program(wl, *map(wl.asarray, arrays))
        wl.eval(*got)
    # On a GPU, only jit is sure to run the program's own kernels.
    compiled = wl.jit(lambda *given: program(wl, *given))(*arrays)
    for *ours, theirs in zip(got, compiled, program(PYTHON, *(array.copy() for array in arrays)), strict=True):
        for result in ours:
            same(result, theirs, roundings)


def conjugate_gradients(xp, a, b):
    a = a @ a.mT + 40 * xp.eye(40)

    def step(x, r, p):
        size = xp.vecdot(r, r) / xp.vecdot(p, a @ p)
        rest = r - size * (a @ p)
        return x + size * p, rest, rest + xp.vecdot(rest, rest) / xp.vecdot(r, r) * p

    return xp.while_loop(lambda x, r, p: xp.vecdot(r, r) > 1e-28, step, (xp.zeros_like(b), b, b), max_trips=200)[:1]


def rotation(xp, a, b):
    return xp.fori_loop(7, lambda i, x, y, z, same: (y, z, x + i, same), (a[0], a[1], b, b))


def exchange(xp, a, b):
    return xp.fori_loop(5, lambda _, x, y: (x + y, x - y), (a[0], b))


def neighbours(xp, a, b):
    return xp.fori_loop(9, lambda _, x, y: ((x.mT + x[::-1]) / 2, y[xp.argsort(b)] + xp.roll(y, 1)), (a, b))


def one_value_for_two(xp, a, b):
    return xp.fori_loop(3, lambda _, x, y, z: (x * y,) * 2 + (b,), (a[0], a[1], a[2]))


def history(xp, a, b):
    def step(i, rows, x):
        rows[i] = x
        return rows, xp.tanh(x + a[i])

    return xp.fori_loop(40, step, (xp.zeros_like(a), b))


def libraries(xp, a, b):
    """The inverse transform and the factorisations destroy what they read, which is the same in every trip."""
    spectrum, system = xp.fft.rfft(a), a + 40 * xp.eye(40)

    def step(_, x, m):
        return xp.linalg.solve(system, x) + xp.fft.irfft(spectrum * xp.fft.rfft(x))[0] / 40, xp.linalg.inv(m) + system

    return xp.fori_loop(4, step, (b, system))


def nested(xp, a, b):
    def halvings(x):
        return xp.while_loop(lambda y, n: xp.max(xp.abs(y)) > 1, lambda y, n: (y / 2, n + 1), (x, 0), max_trips=99)

    def step(i, x, total):
        (grown,) = xp.fori_loop(3, lambda j, y: (y * (i + j + 1),), (x,))
        y, count = halvings(grown)
        return y + b, total + count

    return xp.fori_loop(6, step, (b, 0))


def loop_in_a_condition(xp, a, b):
    def is_small(x):
        return xp.fori_loop(3, lambda _, y: (y * y,), (xp.sum(xp.abs(x)),))[0] < 1e30

    return xp.while_loop(is_small, lambda x: (x * 3,), (b,), max_trips=50)


def condition_on_the_next_value(xp, a, b):
    def step(x):
        return xp.cos(x)

    return xp.while_loop(lambda x: xp.any(xp.abs(step(x) - x) > 1e-6), lambda x: (step(x),), (b,), max_trips=500)


def no_trips(xp, a, b):
    (x,) = xp.fori_loop(0, lambda _, x: (x + 1,), (a,))
    return xp.while_loop(lambda x, y: xp.sum(b * b) < 0, lambda x, y: (x + 1, y * 2), (x, b), max_trips=0)


def empty(xp, a, b):
    return xp.fori_loop(3, lambda _, x, y: (x + 1, y + xp.sum(x)), (a[:0], b))


@pytest.mark.parametrize(
    "program",
    [
        *(conjugate_gradients, rotation, exchange, neighbours, one_value_for_two, history, libraries, nested),
        *(loop_in_a_condition, condition_on_the_next_value, no_trips, empty),
    ],
)
def test_a_program_gives_what_python_does(program):
    agrees(program, noise(40, 40), noise(40), roundings=2000)


@pytest.mark.parametrize("number", range(30))
def test_random_loops_of_integers_give_what_python_does(number):
    def program(xp, *arrays):
        def value(rng, known):
            x, y = rng.choice(known), rng.choice(known)
            return rng.choice(
                [
                    *(lambda: x, lambda: x + y, lambda: x * 3 - y, lambda: x.mT, lambda: x[::-1] ^ y),
                    *(lambda: x - xp.sum(y, axis=0), lambda: xp.cumulative_sum(x, axis=1), lambda: xp.sort(x)),
                    *(lambda: xp.concat([x[1:], y[:1]]), lambda: xp.take_along_axis(x, y % 5, axis=0)),
                ]
            )()

        def loop(seed, known, depth):
            def body(*carried):
                rng, values = random.Random(seed), [*known[:2], *carried]
                for _ in range(rng.randint(1, 5)):
                    is_loop = depth < 2 and rng.random() < 0.2
                    values += loop(rng.random(), values, depth + 1) if is_loop else [value(rng, values)]
                return [rng.choice(values[-6:]) for _ in carried]

            rng = random.Random(seed + 1)
            start = [rng.choice(known) for _ in range(rng.randint(1, 4))]
            if rng.random() < 0.5:
                return list(xp.fori_loop(rng.randint(0, 4), lambda _, *carried: body(*carried), start))
            *last, _ = xp.while_loop(
                lambda *all: (all[-1] < 5) & (xp.sum(all[0]) % 7 != 0),
                lambda *all: (*body(*all[:-1]), all[-1] + 1),
                (*start, 0),
                max_trips=5,
            )
            return last

        return loop(SEED * 1000 + number, list(arrays), 0)

    agrees(program, *(noise(3, 5, 5) * 100).astype("i8"))


def test_a_long_loop_runs_in_pieces():
    def program(xp, x):
        def step(i, x, total):
            x, count = xp.while_loop(lambda x, n: x < i, lambda x, n: (x + 1, n + 1), (x, 0), max_trips=10**5)
            return x - 3, total + count

        return xp.while_loop(
            lambda x, n: n < 20_000, lambda x, n: (x + 1, n + 1), xp.fori_loop(30, step, (x, 0)), max_trips=10**6
        )

    agrees(program, np.array(0.5))


def test_passing_max_trips_names_the_line():
    (x,) = wl.while_loop(lambda x: x < 5, lambda x: x + 1, (0,), max_trips=4)

    with pytest.raises(wl.NoConvergenceError, match=r"(?s)max_trips, which is 4.*test_loops\.py.*x < 5"):
        int(x)
    assert int(wl.while_loop(lambda x: x < 5, lambda x: x + 1, (0,), max_trips=5)[0]) == 5


def test_a_failure_in_any_trip_names_its_line():
    table = wl.asarray(noise(4))

    def step(i, total):
        return total + table[(i * 3) % 7]

    same(wl.fori_loop(2, step, (0.0,))[0], noise(4)[0] + noise(4)[3])
    with pytest.raises(IndexError, match=r"table\[\(i \* 3\) % 7\]"):
        float(wl.fori_loop(4, step, (0.0,))[0])


def test_a_condition_fails_at_its_last_test_but_the_body_does_not():
    table = wl.asarray([1, 1, 1, 0])

    assert int(wl.while_loop(lambda i: i < 4, lambda i: i + 1 + 0 * table[i], (0,), max_trips=9)[0]) == 4
    with pytest.raises(IndexError):
        int(wl.while_loop(lambda i: table[i] > 0, lambda i: i + 2, (0,), max_trips=9)[0])


def test_what_a_loop_reads_is_not_kept_for_it():
    x = wl.asarray(noise(100_000))
    wl.eval(x)
    before = tensors()
    total = (lambda doubled: wl.fori_loop(3, lambda i, total: total + wl.sum(doubled * i), (0.0,))[0])(x * 2)

    same(total, 6 * noise(100_000).sum(), 20_000)
    assert tensors() <= before


def test_jit_holds_a_loop():
    inner = wl.jit(lambda x, y: (x + y / x) / 2)
    root = wl.jit(lambda y: wl.fori_loop(30, lambda _, x: inner(x, y), (wl.ones_like(y),))[0])

    for y in noise(3, 7) ** 2:
        same(root(y), np.sqrt(y))


def test_saved_loops_take_parameters_and_lengths_and_merge():
    def collatz(n, x, *, limit=200):
        _, count = wl.while_loop(
            lambda n, count: n != 1,
            lambda n, count: (wl.where(n % 2 == 0, n // 2, 3 * n + 1), count + 1),
            (n, 0),
            max_trips=limit,
        )
        return count, wl.fori_loop(x.shape[0], lambda i, y: y + x[i], (x,))[0]

    def count(n):
        return 0 if n == 1 else 1 + count(3 * n + 1 if n % 2 else n // 2)

    wl.save_pipeline("test-collatz", collatz, n=("int64", ()), x=("int64", (-1,)))
    with ThreadPoolExecutor(16) as pool:
        got = list(pool.map(lambda n: wl.run("test-collatz", np.array(n), np.arange(n % 2 + 3)), range(1, 200)))

    for n, (trips, y) in enumerate(got, 1):
        assert (trips, y.tolist()) == (count(n), [6, 7, 8, 9] if n % 2 else [3, 4, 5])
    with pytest.raises(wl.ServiceError, match="max_trips, which is 110"):
        wl.run("test-collatz", np.array(27), np.arange(3), limit=110)


def test_explain_shows_the_loop():
    (x,) = wl.fori_loop(10, lambda _, x: wl.sin(x), (noise(5),))

    assert [kernel["kind"] for kernel in wl.explain(x).plan["kernels"]] == ["map", "map", "loop_test", "map"]
    assert "fori_loop" in wl.explain(x)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda x: wl.fori_loop(2, lambda i, x: x, x), "tuple"),
        (lambda x: wl.fori_loop(2, lambda i, x: (x, x), (x,)), "as many values"),
        (lambda x: wl.fori_loop(2, lambda i, x: None, (x,)), "as many values"),
        (lambda x: wl.fori_loop(2, lambda i, x: x[1:], (x,)), r"shape \(2,\)"),
        (lambda x: wl.fori_loop(2, lambda i, n: n + x[0], (0,)), "starts as int64"),
        (lambda x: wl.fori_loop(2, lambda i, n: 0.5, (0,)), "starts as int64"),
        (lambda x: wl.fori_loop(2, lambda i, x: x if i else -x, (x,)), "wl.where"),
        (lambda x: wl.while_loop(lambda x: x > 0, lambda x: x, (x,), max_trips=2), "wl.any"),
    ],
)
def test_a_mistake_is_refused_where_it_is_made(call, message):
    with jobs(0), pytest.raises(TypeError, match=message):
        call(wl.asarray(noise(3)))
