import json

import numpy as np
import pytest

from client import SEED, close, dtypes, random, refused, request, run, wide

CASES = [
    ("ij,jk", (3, 4), (4, 5)),
    ("ij,jk->ki", (3, 4), (4, 5)),
    ("ba", (2, 3)),
    ("aB", (2, 3)),
    ("ii", (4, 4)),
    ("iji->ji", (3, 2, 3)),
    ("iiii,i->i", (3, 3, 3, 3), (3,)),
    ("i,j", (3,), (4,)),
    (",i->", (), (4,)),
    ("i , i,i ->", (5,), (5,), (5,)),
    ("...ij,...jk", (2, 1, 3, 4), (5, 4, 2)),
    ("i...i->...i", (3, 2, 4, 3)),
    ("...i,i->i...", (3,), (3,)),
    ("ij,jk->ik", (3, 1), (4, 5)),
    ("ij,ij->ij", (1, 4), (3, 1)),
    ("ij,jk", (3, 0), (0, 5)),
    ("ij,jk", (0, 1), (1, 5)),
    ("bijk,bjl,km->bilm", (3, 4, 5, 6), (3, 5, 2), (6, 7)),
    ("ab,bc,cd,de,ef,fg,gh,ha", *[(3, 3)] * 8),
]


def operands(shapes, dtype="float64"):
    return [random(shape, dtype, salt) for salt, shape in enumerate(shapes)]


def check(subscripts, arrays, **options):
    want = np.einsum(subscripts, *map(wide, arrays))
    got = run("einsum", *arrays, subscripts=subscripts, **options)
    dtype = np.result_type(*arrays)
    if dtype.kind not in "fc":
        close(got, want)
        return
    # A sum can cancel, so the error is relative to the sum of the magnitudes.
    bound = np.einsum(subscripts, *(abs(wide(array)) for array in arrays)) * 8 * np.finfo(dtype).eps
    assert (got.dtype, got.shape) == (dtype, want.shape)
    assert np.all(abs(got - want) <= bound), subscripts


@pytest.mark.parametrize("dtype", ["float32", "complex128", "int8"])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case[0])
def test_as_numpy_does(case, dtype):
    check(case[0], operands(case[1:], dtype), integers="numpy")


@dtypes
def test_dtypes(dtype):
    check("ijl,jk,k->i", operands([(3, 4, 2), (4, 5), (5,)], dtype), integers="numpy")
    check("ij,jk", [random((3, 4), dtype), random((4, 2), "float32")])


def test_integers_are_guarded():
    x = np.int8([100, 100])
    close(run("einsum", x, x, subscripts="i,i"), np.float64(20_000))
    close(run("einsum", x, subscripts="i->"), np.int64(200))


def test_random_expressions():
    rng = np.random.default_rng(SEED)
    for _ in range(40):
        lengths = dict(zip("abcdef", rng.integers(1, 5, 6), strict=True))
        terms = ["".join(rng.choice(list(lengths), rng.integers(0, 5))) for _ in range(rng.integers(1, 8))]
        used = sorted(set("".join(terms)))
        output = "".join(rng.permutation(used)[: rng.integers(0, len(used) + 1)])
        check(f"{','.join(terms)}->{output}", operands([tuple(map(lengths.get, term)) for term in terms]))


@pytest.mark.parametrize("count", [2, 4, 20])
def test_a_chain_of_matrices_starts_at_its_vector(count):
    """Any other order would hold a product of two matrices."""
    side, letters = 2000, "abcdefghijklmnopqrstuvwxyz"
    subscripts = ",".join([*(letters[at : at + 2] for at in range(count)), letters[count]])
    document = {
        "inputs": {"m": {"dtype": "float32", "shape": [side, side]}, "v": {"dtype": "float32", "shape": [side]}},
        "steps": [{"id": "y", "op": "einsum", "inputs": ["m"] * count + ["v"], "params": {"subscripts": subscripts}}],
    }
    assert json.loads(request("POST", "/v1/plans", document)[1])["device_bytes"] < 1.5 * side * side * 4


@pytest.mark.parametrize(
    ("subscripts", "shapes", "words"),
    [
        ("i1", [(2, 2)], "not valid"),
        ("...i...", [(2, 2)], "not valid"),
        ("i->i->i", [(2,)], "not valid"),
        ("i,j", [(2,)], "for 2 inputs"),
        ("i", [(2, 2)], "do not fit"),
        ("ij...", [(2,)], "do not fit"),
        ("i->j", [(2,)], "'j'"),
        ("i->ii", [(2,)], "only once"),
        ("...i->i", [(2, 2)], "need '...'"),
        ("ij,jk", [(2, 3), (4, 2)], "'j' has length 4 in the input 'b'"),
        ("ii", [(1, 3)], "'i' has length 3"),
        ("...,...", [(2,), (3,)], "under '...'"),
    ],
)
def test_mistakes(subscripts, shapes, words):
    assert words in refused("einsum", *operands(shapes), subscripts=subscripts)["detail"]


def test_the_number_of_inputs_is_limited():
    x = np.float64([1, 2])
    close(run("einsum", *[x] * 64, subscripts=",".join("i" * 64)), np.float64(2**64))
    refused("einsum", *[x] * 65, subscripts=",".join("i" * 65), code="too-large")
