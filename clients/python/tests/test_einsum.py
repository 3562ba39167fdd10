"""einsum, and the functions of linalg that are made of others."""

import numpy as np
import pytest
import scipy.linalg

import warpline as wl
from service import jobs, noise, same

A, B, SQUARE = noise(2, 3, 4), noise(4, 5, dtype="f4"), noise(2, 4, 4)


@pytest.mark.parametrize(
    ("operands", "options"),
    [
        (("bij, jk -> kbi", A, B), {"optimize": True}),
        (("...j,jA", A, B), {}),
        (("b...,b...->...", A, A[:1, 0]), {}),
        (("bii", SQUARE), {}),
        (("", 2.0), {}),
        (("i,", np.int8([100, 3]), 2), {}),
        (("i,i", np.int8([100, 3]), np.int8([100, 3])), {}),
        (("i,i", np.int8([100, 3]), np.int8([100, 3])), {"dtype": "i4"}),
        (("bij->b", A), {"dtype": "f4", "casting": "same_kind"}),
        ((A, [..., 30], B, [30, 1]), {}),
        ((A, [0, 1, 2], [2, 0]), {}),
    ],
)
def test_einsum(operands, options):
    same(wl.einsum(*operands, **options), np.einsum(*operands, **options))


def test_open_lengths():
    def whiten(x, a):
        return wl.einsum("...i,...i", x, wl.linalg.cho_solve(wl.linalg.cho_factor(a), x.T).T) / wl.linalg.cond(a)

    a = SQUARE[0] @ SQUARE[0].T + np.eye(4)
    wl.save_pipeline("whiten", whiten, x=("f8", (-1, -1)), a=("f8", (-1, -1)))
    same(wl.run("whiten", A[0], a), np.sum(A[0] @ np.linalg.inv(a) * A[0], axis=1) / np.linalg.cond(a))


@pytest.mark.parametrize("lower", [False, True])
def test_cho_solve(lower):
    # Only one triangle is read.
    a = SQUARE + 1j * np.tri(4, k=-1) + 9 * np.eye(4)
    want = scipy.linalg.cho_solve(scipy.linalg.cho_factor(a, lower), B)
    same(wl.linalg.cho_solve(wl.linalg.cho_factor(a, lower), B), want)
    same(wl.linalg.cho_solve(scipy.linalg.cho_factor(a, lower), B), want)


def test_cond():
    same(wl.linalg.cond(B), np.linalg.cond(B))
    same(wl.linalg.cond(SQUARE, -np.inf), np.linalg.cond(SQUARE, -np.inf))


@pytest.mark.parametrize(
    ("error", "words", "mistake"),
    [
        (ValueError, "only letters", lambda: wl.einsum("i.j", B)),
        (ValueError, "for 2 arrays", lambda: wl.einsum("ij,jk", B)),
        (ValueError, "do not fit", lambda: wl.einsum("i", B)),
        (ValueError, "stands for both", lambda: wl.einsum("ij,jk", B, B)),
        (ValueError, "differ in length", lambda: wl.einsum("ii", B)),
        (ValueError, "must occur in an input", lambda: wl.einsum("ij->k", B)),
        (ValueError, "need '...' too", lambda: wl.einsum("...j->j", B)),
        (ValueError, "from 0 to 51", lambda: wl.einsum(B, [0, 52])),
        (ValueError, "optimize", lambda: wl.einsum("ij", B, optimize=["einsum_path", (0,)])),
        (TypeError, "cannot cast", lambda: wl.einsum("ij", B, dtype="i4")),
        (wl.linalg.LinAlgError, "square", lambda: wl.linalg.cond(B, 1)),
        (wl.linalg.LinAlgError, "at least one element", lambda: wl.linalg.cond(B[:0])),
    ],
)
def test_a_mistake_is_found_at_once(error, words, mistake):
    with jobs(0), pytest.raises(error, match=words):
        mistake()
