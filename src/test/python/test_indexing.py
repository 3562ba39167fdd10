import itertools
import string

import numpy as np
import pytest

from client import SEED, dtypes, random, refused, run
from exactly import distinct, equal, kernels_of, last_of, same, step

KEYS_OF_A_CASE = 25
INDEX_DTYPES = ["int8", "uint16", "int32", "int64", "uint64"]


def spelt(key):
    """The text of a key, and the arrays that it names."""
    texts, arrays = [], []
    for entry in key:
        if isinstance(entry, np.ndarray):
            texts.append(string.ascii_lowercase[len(arrays)])
            arrays.append(entry)
        elif isinstance(entry, slice):
            texts.append(":".join("" if part is None else str(part) for part in (entry.start, entry.stop, entry.step)))
        else:
            texts.append("..." if entry is Ellipsis else str(entry))
    return ", ".join(texts) or "()", arrays


def reads(x, *key):
    text, arrays = spelt(key)
    same("index", lambda *_, **__: x[key], x, *arrays, key=text)


def writes(x, value, *key):
    def assigned(*_, **__):
        copy = x.copy()
        copy[key] = value
        return copy

    text, arrays = spelt(key)
    same("assign", assigned, x, value, *arrays, key=text)


class RandomKeys:
    """Most keys fit their tensor, and their arrays broadcast. A few do not."""

    def __init__(self, *seed):
        self.rng = np.random.default_rng([SEED, *seed])

    def one_of(self, *choices):
        return choices[self.rng.integers(len(choices))]

    def shape(self, most):
        return tuple(self.one_of(0, *[1, 2, 3, 4, 5] * 5) for _ in range(self.rng.integers(most + 1)))

    def broadcasting_to(self, shape):
        tail = shape[self.one_of(0, self.rng.integers(len(shape) + 1)) :]
        return tuple(self.one_of(1, length, length) for length in tail)

    def indices(self, length, shape, dtype):
        reach = max(1, length + (self.rng.random() < 0.05))
        return np.asarray(self.rng.integers(0 if dtype[0] == "u" else -reach, reach, shape)).astype(dtype)

    def mask(self, shape, count):
        size = int(np.prod(shape))
        return np.asarray(
            self.rng.permutation(size) < self.one_of(count, count, 1, self.rng.integers(size + 1))
        ).reshape(shape)

    def key(self, shape, kinds):
        joint, rest, key = self.shape(2), list(shape), []
        while self.rng.random() < (0.9 if rest else 0.2):
            kind = self.one_of(*kinds)
            if kind == "new":
                key.append(None)
            elif kind == "flag":
                key.append(self.one_of(True, True, False))
            elif kind == "ellipsis" and not any(entry is Ellipsis for entry in key):
                key.append(Ellipsis)
                del rest[: self.rng.integers(len(rest) + 1)]
            elif kind == "mask":
                rank = self.rng.integers(min(len(rest), 3) + 1)
                key.append(self.mask(rest[:rank], joint[-1] if joint else 2))
                del rest[:rank]
            elif kind == "slice" and rest:
                bounds = [self.one_of(None, int(self.rng.integers(-6, 7))) for _ in range(2)]
                key.append(slice(*bounds, self.one_of(None, None, -1, 2, -2, 3)))
                rest.pop(0)
            elif kind == "integer" and rest:
                key.append(int(self.indices(rest.pop(0), (), "int64")))
            elif kind == "array" and rest:
                key.append(self.indices(rest.pop(0), self.broadcasting_to(joint), self.one_of(*INDEX_DTYPES)))
        return key


BASIC = ["new", "ellipsis", "slice", "slice", "integer"]
KINDS = {
    "basic": BASIC,
    "arrays": [*BASIC, "array", "array", "array"],
    "masks": [*BASIC, "mask", "mask"],
    "all": [*BASIC, "array", "array", "mask", "mask", "flag"],
}


@pytest.mark.parametrize("number", range(4))
@pytest.mark.parametrize("kinds", KINDS)
def test_random_keys(kinds, number):
    keys = RandomKeys(list(KINDS).index(kinds), number)
    for _ in range(KEYS_OF_A_CASE):
        x = np.asarray(distinct(keys.shape(4), "int64"), order=keys.one_of("C", "F"))
        key = keys.key(x.shape, KINDS[kinds])
        reads(x, *key)
        try:
            selected = x[tuple(key)].shape
        except IndexError:
            selected = ()
        writes(x, distinct(keys.broadcasting_to(selected), "int32"), *key)


@dtypes
def test_every_dtype_is_read_and_written(dtype):
    x, row = distinct((4, 5), dtype), distinct((5,), dtype)
    for key in slice(None, None, -2), np.int64([3, -4, 3]), np.array([True, False, True, True]):
        reads(x, key)
        writes(x, row, key)
        writes(x, random(x[key].shape, "uint8"), key)


def test_the_arrays_axes_come_first_unless_they_are_neighbours():
    x, a = distinct((2, 3, 4, 5)), np.int64([[1, 0, 1]])
    everything = slice(None)
    for key in (
        (everything, a, 2),
        (everything, a, None, a),
        (everything, a, ..., a, 1),
        (1, everything, a),
        (..., a, True),
    ):
        reads(x, *key)
        writes(x, random(x[key].shape), *key)


def test_the_last_of_repeated_indices_wins():
    indices = np.random.default_rng(SEED).integers(-7, 7, 5000)
    writes(np.zeros((7, 2), "int32"), np.arange(10_000, dtype="int32").reshape(-1, 2), indices)


def test_a_mask_with_a_size_gives_its_count():
    x = np.arange(1.0, 13).reshape(2, 3, 2)
    mask = np.array([True, False, True])
    equal(run("index", x, mask, key=":, a", size=1), [x[:, :1], np.int64(2)])
    equal(run("index", x, mask, key=":, a", size=4), [np.pad(x[:, mask], [(0, 0), (0, 2), (0, 0)]), np.int64(2)])


def test_keys_are_spelt_as_in_python():
    x = distinct((4, 5))
    for text, want in ("(1,)", x[1]), ("1,", x[1]), (f"-{10**30}:{10**30}", x), ("None:2:None, newaxis", x[:2, None]):
        equal(run("index", x, key=text), want)


@pytest.mark.parametrize(
    ("key", "cause"),
    [
        ("4", "out of range"),
        ("1, 2, 3", "3 axes"),
        ("..., ...", "ellipsis"),
        ("::0", "step"),
        ("1:2:3:4", "entry"),
        ("1.5", "entry"),
        ("1,,2", "entry"),
        (str(2**64), "entry"),
        ("a", "'a'"),
        ("None," * 200, "entries"),
    ],
)
def test_a_wrong_key_is_refused(key, cause):
    assert cause in refused("index", random((4, 5)), key=key)["detail"]


def test_wrong_arrays_are_refused():
    x, mask = random((4, 5)), np.array([True, False, True, False])
    for wild in np.int64([-(2**63)]), np.int64([2**63 - 1]), np.uint64([2**64 - 1]), np.int8([4]):
        assert "out of range" in refused("index", x, wild, key="a")["detail"]
        assert "out of range" in refused("assign", x, x[0], wild, key="a")["detail"]
    assert "integers" in refused("index", x, x, key="a")["detail"]
    assert "mask" in refused("index", x, mask, key=":, a")["detail"]
    assert "does not name" in refused("index", x, mask, key="1")["detail"]
    assert "true" in refused("assign", x, x[:3], mask, key="a")["detail"]
    assert "broadcast" in refused("assign", x, x, key="1:")["detail"]


def test_a_value_may_have_more_first_axes_of_length_one():
    writes(random((4, 5)), random((1, 1, 5)), 2)


def test_slices_and_masks_are_assigned_by_one_fused_kernel():
    inputs = {"x": random((8, 9)), "v": random((3, 4)), "m": random((8,), "bool"), "i": np.array(2)}
    for sources, key in (["v"], "1:4, 7::-2"), ([1.5], "2, 3"), ([0, "m"], "a"), ([0, "i"], ":, a"):
        steps = step("new", "assign", "x", *sources, key=key), step("y", "abs", "new")
        assert kernels_of(*steps, **inputs).count("map") == 1
        assert set(kernels_of(*steps, **inputs)) <= {"map", "reduce"}


def test_a_chain_of_thousands_of_assignments():
    want, steps = np.zeros((50, 40)), [step("x0", "zeros", shape=[50, 40])]
    for number, (row, column) in enumerate(itertools.product(range(50), range(40))):
        want[row, column] = want[row - 1, column] + number
        steps += [
            step(f"above{number}", "index", f"x{number}", key=f"{row - 1}, {column}"),
            step(f"sum{number}", "add", f"above{number}", number),
            step(f"x{number + 1}", "assign", f"x{number}", f"sum{number}", key=f"{row}, {column}"),
        ]
    equal(last_of(*steps), want)
