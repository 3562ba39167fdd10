import warpline as wl


def kalman_step(state, covariance, position, *, dt=1.0, acceleration_variance=0.1, sensor_variance=1.0):
    """Moves each track on by dt at a constant velocity, and corrects it with a measured position."""
    # A state is x, y and their velocities. The sensor sees the first two.
    motion = wl.eye(4) + dt * wl.eye(4, k=2)
    push = dt**2 / 2 * wl.eye(4, 2) + dt * wl.eye(4, 2, k=-2)

    state = state @ motion.T
    covariance = motion @ covariance @ motion.T + acceleration_variance * (push @ push.T)

    seen = covariance[:, :2, :]
    gain = wl.linalg.solve(seen[:, :, :2] + sensor_variance * wl.eye(2), seen).mT
    return {
        "state": state + wl.einsum("tij,tj->ti", gain, position - state[:, :2]),
        "covariance": covariance - gain @ seen,
    }


wl.save_pipeline(
    "kalman-step",
    kalman_step,
    state=("float64", (-1, 4)),
    covariance=("float64", (-1, 4, 4)),
    position=("float64", (-1, 2)),
)
