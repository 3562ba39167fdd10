import warpline as wl


def cfar(power, *, training=4, guard=1, false_alarm_rate=1e-3):
    """Lists the cells of each row that stand out from the mean of their neighbours, at a constant false alarm rate."""
    # On each side, a cell has `guard` neighbours that its own echo may reach, and then `training` that measure noise.
    reach = guard + training
    around = wl.frame(power, 2 * reach + 1)
    noise = (wl.sum(around[..., :training], axis=-1) + wl.sum(around[..., -training:], axis=-1)) / (2 * training)
    threshold = 2 * training * (false_alarm_rate ** (-1 / (2 * training)) - 1)

    ratio = around[..., reach] / noise
    # Cells near the ends lack neighbours, and are never reported.
    ratio = wl.pad(ratio, ((0, 0), (reach, reach)))
    is_target = ratio > threshold
    row, cell = wl.nonzero(is_target)
    return {"row": row, "cell": cell, "ratio": ratio[is_target]}


wl.save_pipeline("cfar", cfar, power=("float64", (-1, -1)))
