import warpline as wl


def harmonic(r, depth, rest):
    return depth * ((r / rest - 1) ** 2 - 1)


def lennard_jones(r, depth, rest):
    attraction = (rest / r) ** 6
    return depth * attraction * (attraction - 2)


def morse(r, depth, rest):
    return depth * (wl.expm1(6 * (1 - r / rest)) ** 2 - 1)


def potentials(kind, distances, depth, rest):
    """The energy of each row of distances, in a harmonic (kind 0), Lennard-Jones (1) or Morse (2) potential."""
    # Every row gets every potential, and its kind picks one. They are fused, so the others take no memory.
    energy = wl.nan
    for number, potential in enumerate([harmonic, lennard_jones, morse]):
        energy = wl.where(kind[:, None] == number, potential(distances, depth[:, None], rest[:, None]), energy)
    return {"energy": wl.sum(energy, axis=1)}


wl.save_pipeline(
    "potentials",
    potentials,
    kind=("int32", (-1,)),
    distances=("float64", (-1, -1)),
    depth=("float64", (-1,)),
    rest=("float64", (-1,)),
)
