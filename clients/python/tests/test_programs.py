"""Whole programs, written to the standard, give NumPy's results."""

import numpy as np
import pytest

import warpline as wl
from service import noise, same


def k_means(xp):
    points = xp.asarray(noise(2000, 3))
    centres = xp.asarray(points[:4, :], copy=True)
    for _ in range(8):
        nearest = xp.argmin(xp.sum((points[:, None, :] - centres[None, ...]) ** 2, axis=-1), axis=1)
        for k in range(4):
            centres[k, :] = xp.mean(points[nearest == k], axis=0)
    return centres


def conjugate_gradients(xp):
    residual = xp.asarray(noise(5000))
    solution, direction, error = xp.zeros_like(residual), +residual, residual @ residual
    while error > 1e-20:
        image = 3 * direction
        image[1:] -= direction[:-1]
        image[:-1] -= direction[1:]
        length = error / (direction @ image)
        solution += length * direction
        residual -= length * image
        error, before = residual @ residual, error
        direction = residual + error / before * direction
    return solution


def heat_for_more_steps_than_a_job_has(xp):
    plate = xp.zeros((12, 12))
    plate[0, :] = 1
    for _ in range(1200):
        plate[1:-1, 1:-1] = (plate[2:, 1:-1] + plate[:-2, 1:-1] + plate[1:-1, 2:] + plate[1:-1, :-2]) / 4
    return plate


def elimination_with_pivots(xp):
    rest = matrix = xp.asarray(noise(12, 12))
    while rest.shape[0] > 1:
        best = xp.argmax(xp.abs(rest[:, 0]))
        rest[0, :], rest[best, :] = +rest[best, :], +rest[0, :]
        rest[1:, :] -= rest[1:, :1] / rest[0, 0] * rest[:1, :]
        rest = rest[1:, 1:]
    return matrix


def suppression_of_neighbours(xp):
    places, order, chosen = xp.asarray(noise(100, 2)), xp.argsort(xp.asarray(noise(100))), []
    while order.shape[0]:
        chosen.append(order[0])
        order = order[xp.max(xp.abs(xp.take(places, order, axis=0) - places[order[0], :]), axis=1) > 0.5]
    return xp.stack(chosen)


def mandelbrot(xp):
    c = xp.linspace(-2, 1, 90)[None, :] + 1j * xp.linspace(-1, 1, 60)[:, None]
    z, trips = xp.zeros_like(c), xp.zeros(c.shape, dtype=xp.int32)
    for _ in range(12):
        inside = xp.abs(z) < 1.99
        z[inside] = z[inside] ** 2 + c[inside]
        trips[inside] += 1
    return trips


@pytest.mark.parametrize(
    "program",
    [
        k_means,
        conjugate_gradients,
        heat_for_more_steps_than_a_job_has,
        elimination_with_pivots,
        suppression_of_neighbours,
        mandelbrot,
    ],
)
def test_a_program_gives_numpys_result(program):
    same(program(wl), program(np), 1e5)
