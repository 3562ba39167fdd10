"""The streams that `streams.py` runs: their pipelines, their records, and what NumPy answers."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import warpline as wl

from workloads import read_npy

FIRST_KEY = 10_000_000
"""As in Readings.java."""

DISTINCT_VALUES = 1009
"""A prime, so that each key meets many of them."""

STEP_SECONDS = 0.1
MOTION = np.kron([[1, STEP_SECONDS], [0, 1]], np.eye(3))
MOTION_NOISE = np.kron([[STEP_SECONDS**3 / 3, STEP_SECONDS**2 / 2], [STEP_SECONDS**2 / 2, STEP_SECONDS]], np.eye(3))
SENSOR = np.eye(3, 6)
SENSOR_NOISE = 4 * np.eye(3)
FIRST_COVARIANCE = 100 * np.eye(6)

FRAME_SAMPLES = 4096
SEGMENT_SAMPLES = 256


@dataclass
class Workload:
    """`answers` gives a key's results from its inputs, and `parse` reads one from a record."""

    document: Callable[[str, str], dict[str, Any]]
    inputs: np.ndarray
    values: list[bytes]
    answers: Callable[[np.ndarray], np.ndarray]
    parse: Callable[[bytes], Any]
    tolerance: float

    def require_right(self, key: str, results: list[bytes], keys: int, records: int) -> None:
        numbers = np.arange(int(key) - FIRST_KEY, records, keys)
        expected = self.answers(self.inputs[numbers % DISTINCT_VALUES])
        got = np.array([self.parse(result) for result in results])
        np.testing.assert_allclose(got, expected, rtol=0, atol=self.tolerance * np.abs(expected).max())


def kalman_step(xp: Any, z: Any, x: Any, p: Any) -> tuple[Any, Any]:
    """Position and velocity in three dimensions, from a measurement of the position."""
    f, q, h, r = (xp.asarray(matrix) for matrix in (MOTION, MOTION_NOISE, SENSOR, SENSOR_NOISE))
    x, p = f @ x, f @ p @ f.mT + q
    gain = xp.linalg.solve(h @ p @ h.mT + r, h @ p).mT
    return x + gain @ (z - h @ x), p - gain @ (h @ p)


def kalman() -> Workload:
    """Saves the pipeline too."""

    def track(z: Any, x: Any, p: Any) -> dict[str, Any]:
        x, p = kalman_step(wl, z, x, p)
        return {"estimate": x, "next_x": x, "next_p": p}

    def document(source: str, sink: str) -> dict[str, Any]:
        return {
            "pipeline": "track",
            "source": {"topic": source, "format": "json"},
            "inputs": {"z": {"field": "/position", "dtype": "float64"}},
            "state": {
                "x": {"initial": 0, "next": "next_x"},
                "p": {"initial": FIRST_COVARIANCE.tolist(), "next": "next_p"},
            },
            "sinks": [{"topic": sink, "outputs": ["estimate"]}],
        }

    def answers(positions: np.ndarray) -> np.ndarray:
        x, p, estimates = np.zeros(6), FIRST_COVARIANCE, []
        for z in positions:
            x, p = kalman_step(np, z, x, p)
            estimates.append(x)
        return np.array(estimates)

    wl.save_pipeline("track", track, z=("float64", (3,)), x=("float64", (6,)), p=("float64", (6, 6)))
    positions = np.random.default_rng(1).normal(500, 2, (DISTINCT_VALUES, 3)).round(3)
    values = [json.dumps({"sensor": "radar-7", "position": z.tolist()}).encode() for z in positions]
    return Workload(document, positions, values, answers, lambda value: json.loads(value)["estimate"], 1e-10)


def welch() -> Workload:
    """Saves the pipeline too."""

    def spectrum(frame: Any) -> dict[str, Any]:
        return {"power": wl.signal.welch(wl.astype(frame, wl.float32), nperseg=SEGMENT_SAMPLES)[1]}

    def document(source: str, sink: str) -> dict[str, Any]:
        return {
            "pipeline": "spectrum",
            "source": {"topic": source, "format": "raw"},
            "inputs": {"frame": {"dtype": "int16"}},
            "sinks": [{"topic": sink, "format": "npy"}],
        }

    def answers(frames: np.ndarray) -> np.ndarray:
        window = np.hanning(SEGMENT_SAMPLES + 1)[:-1]
        segments = np.lib.stride_tricks.sliding_window_view(frames, SEGMENT_SAMPLES, -1)[:, :: SEGMENT_SAMPLES // 2]
        bins = np.fft.rfft((segments - segments.mean(-1, keepdims=True)) * window)
        power: np.ndarray = np.mean(np.abs(bins) ** 2, axis=1) / np.sum(window**2)
        power[:, 1:-1] *= 2
        return power

    wl.save_pipeline("spectrum", spectrum, frame=("int16", (FRAME_SAMPLES,)))
    frames = np.random.default_rng(2).normal(0, 3000, (DISTINCT_VALUES, FRAME_SAMPLES)).astype("<i2")
    return Workload(document, frames, [frame.tobytes() for frame in frames], answers, read_npy, 1e-4)
