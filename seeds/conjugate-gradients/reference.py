import scipy.sparse.linalg


def reference(indptr, indices, data, b, **_):
    """A direct solve, which needs no tolerance."""
    return {"x": scipy.sparse.linalg.spsolve(scipy.sparse.csr_array((data, indices, indptr)), b)}
