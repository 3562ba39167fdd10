import numpy as np

# In units of the well's depth, and of the distance at its bottom.
SHAPES = [
    lambda x: x**2 - 2 * x,
    lambda x: x**-12 - 2 * x**-6,
    lambda x: np.exp(12 * (1 - x)) - 2 * np.exp(6 * (1 - x)),
]


def reference(kind, distances, depth, rest):
    return {"energy": [depth[row] * SHAPES[kind[row]](distances[row] / rest[row]).sum() for row in range(len(kind))]}
