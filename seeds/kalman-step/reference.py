import numpy as np


def reference(state, covariance, position, dt, acceleration_variance, sensor_variance):
    """The textbook equations, for one track at a time."""
    f = np.kron([[1, dt], [0, 1]], np.eye(2))
    q = np.kron([[dt**4 / 4, dt**3 / 2], [dt**3 / 2, dt**2]], np.eye(2)) * acceleration_variance
    h = np.eye(2, 4)
    states, covariances = [], []
    for x, before, z in zip(state, covariance, position, strict=True):
        p = f @ before @ f.T + q
        k = p @ h.T @ np.linalg.inv(h @ p @ h.T + sensor_variance * np.eye(2))
        states.append(f @ x + k @ (z - h @ f @ x))
        covariances.append((np.eye(4) - k @ h) @ p)
    return {"state": states, "covariance": covariances}
