import warpline as wl


def k_means(points, centres, *, max_rounds=100):
    """Moves the centres to the means of their nearest points, until no point changes its centre."""

    def nearest(centres):
        return wl.argmin(wl.sum((points[:, None] - centres) ** 2, axis=-1), axis=1)

    def move(centres, labels, _):
        members = wl.astype(labels[:, None] == wl.arange(centres.shape[0]), points.dtype)
        counts = wl.sum(members, axis=0)[:, None]
        # A centre with no points stays where it is.
        centres = wl.where(counts > 0, members.T @ points / counts, centres)
        new_labels = nearest(centres)
        return centres, new_labels, wl.any(new_labels != labels)

    start = centres, nearest(centres), True
    centres, labels, _ = wl.while_loop(lambda centres, labels, changed: changed, move, start, max_trips=max_rounds)
    return {"centres": centres, "labels": labels}


wl.save_pipeline("k-means", k_means, points=("float64", (-1, -1)), centres=("float64", (-1, -1)))
