import warpline as wl


def conjugate_gradients(indptr, indices, data, b, *, rtol=1e-10, max_rounds=1000):
    """Solves a x = b for a sparse, symmetric, positive definite matrix in compressed rows."""
    start = wl.vecdot(b, b)

    def is_rough(x, residual, direction, error):
        # NaN counts as rough too, so that it ends in an error and not in a wrong x.
        return ~(error <= rtol**2 * start)

    def improve(x, residual, direction, error):
        image = wl.linalg.sparse_matmul(indptr, indices, data, direction)
        step = error / wl.vecdot(direction, image)
        residual = residual - step * image
        new_error = wl.vecdot(residual, residual)
        return x + step * direction, residual, residual + new_error / error * direction, new_error

    x, *_ = wl.while_loop(is_rough, improve, (wl.zeros_like(b), b, b, start), max_trips=max_rounds)
    return {"x": x}


wl.save_pipeline(
    "conjugate-gradients",
    conjugate_gradients,
    indptr=("int32", (-1,)),
    indices=("int32", (-1,)),
    data=("float64", (-1,)),
    b=("float64", (-1,)),
)
