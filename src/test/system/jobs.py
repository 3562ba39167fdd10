"""Documents that several tests send."""

ASYNC = {"Prefer": "respond-async"}


def pipeline_adding(number):
    return {"inputs": ["x"], "steps": [{"id": "y", "op": "add", "inputs": {"a": "x", "b": number}}]}


def slow_job(size):
    """Thirty products of square matrices."""
    steps = [
        {"id": "long", "op": "hfft", "inputs": {"x": "x"}, "params": {"n": size}},
        {"id": "square", "op": "outer", "inputs": {"a": "long", "b": "long"}},
        {"id": "power", "op": "matrix_power", "inputs": {"a": "square"}, "params": {"n": 2**30}},
        {"id": "total", "op": "sum", "inputs": {"x": "power"}},
    ]
    return {"inputs": {"x": [0]}, "steps": steps}
