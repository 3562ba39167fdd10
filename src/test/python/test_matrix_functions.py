import numpy as np
import pytest
import scipy.linalg

from client import RefusedError, floats, random, run


def assert_near(got, want, tolerance):
    assert (got.dtype, got.shape) == (want.dtype, want.shape)
    errors = np.abs(got - want).max(axis=(-2, -1), initial=0)
    assert (errors <= tolerance * np.abs(want).max(axis=(-2, -1), initial=0)).all()


@floats
@pytest.mark.parametrize("order", [0, 1, 3, 40])
def test_expm_gives_each_matrix_its_own_squarings(dtype, order):
    a = (random((9, order, order), dtype) * np.logspace(-8, 1, 9)[:, None, None] / max(order, 1) ** 0.5).astype(dtype)
    want = scipy.linalg.expm(a.astype(np.result_type(dtype, "f8"))).astype(dtype)

    assert_near(run("expm", a), want, max(4 * np.finfo(dtype).eps, 1e-12))


@pytest.mark.parametrize(
    ("a", "want"),
    [
        ([[0, 0], [0, 0]], np.eye(2)),
        ([[0, 1e30], [0, 0]], [[1, 1e30], [0, 1]]),
        ([[1, 1e12], [0, -1]], [[np.e, 1e12 * np.sinh(1)], [0, 1 / np.e]]),
        ([[0, -50], [50, 0]], [[np.cos(50), -np.sin(50)], [np.sin(50), np.cos(50)]]),
        ([[-1e20, 0], [0, -1e25]], np.zeros((2, 2))),
    ],
)
@pytest.mark.parametrize(("dtype", "tolerance"), [("float64", 1e-13), ("float32", 2e-7)])
def test_expm_of_matrices_whose_answer_is_known(a, want, dtype, tolerance):
    assert_near(run("expm", np.array(a, dtype)), np.array(want, dtype), tolerance)


def test_expm_in_single_precision_keeps_its_digits_through_many_squarings():
    angles = np.array([2.2, 4.2, 1e3, 1e6], "float32")
    want = np.exp(1j * angles.astype(float)).astype("complex64")
    assert_near(run("expm", 1j * angles[:, None, None]), want[:, None, None], 2e-7)
    result, statuses = run("expm", np.array([-3e38 * np.eye(2), [[1, np.inf], [0, 1]]], "float32"), on_error="nan")
    assert statuses.tolist() == [0, 3] and not result[0].any() and np.isnan(result[1]).all()


def test_expm_takes_integers():
    assert_near(run("expm", np.eye(2, dtype="i8")), np.e * np.eye(2), 1e-15)


def test_expm_reports_the_matrices_that_it_cannot_do():
    a = np.array([np.eye(2), [[1, np.nan], [0, 1]], -1e60 * np.eye(2)])
    result, statuses = run("expm", a, on_error="nan")

    assert statuses.tolist() == [0, 3, 4] and np.isnan(result[1:]).all()
    assert_near(result[0], np.e * np.eye(2), 1e-15)
    with pytest.raises(RefusedError, match="index 1 holds NaN"):
        run("expm", a)
