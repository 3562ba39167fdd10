"""Jobs on data that is on the GPU, each with the same call in PyTorch and in CuPy."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import cupy as cp
import torch

type Peer = Callable[..., Any]


@dataclass
class Case:
    job: dict[str, Any]
    make: Callable[[], dict[str, Any]]
    with_torch: Peer | None
    with_cupy: Peer
    checked: tuple[str, int] = ("result", 0)
    """The output that is compared: its name, and its place among the peers' outputs."""
    signed: bool = True


def op(name: str, **params: Any) -> dict[str, Any]:
    return {"op": name, "params": params}


def noise(*shape: int, dtype: str = "float32") -> Any:
    return torch.randn(shape, dtype=getattr(torch, dtype), device="cuda")


def regular(batch: int, n: int, dtype: str) -> Any:
    """Well conditioned, and upside down, so that most steps must pivot."""
    return (noise(batch, n, n, dtype=dtype) + (4 + 3 * n**0.5) * torch.eye(n, device="cuda")).flip(1)


def definite(batch: int, n: int, dtype: str) -> Any:
    x = noise(batch, n, n, dtype=dtype)
    return x @ x.mH + n * torch.eye(n, device="cuda")


def solve(batch: int, n: int, dtype: str = "float32", sides: int = 1) -> Case:
    return Case(
        op("solve", rhs="matrix"),
        lambda: {"a": regular(batch, n, dtype), "b": noise(batch, n, sides, dtype=dtype)},
        lambda a, b: torch.linalg.solve_ex(a, b)[0],
        cp.linalg.solve,
    )


def inv(batch: int, n: int, dtype: str = "float32") -> Case:
    return Case(op("inv"), lambda: {"a": regular(batch, n, dtype)}, lambda a: torch.linalg.inv_ex(a)[0], cp.linalg.inv)


def det(batch: int, n: int, dtype: str = "float32") -> Case:
    """Scaled, so that the determinants fit."""
    return Case(op("det"), lambda: {"a": regular(batch, n, dtype) / (4 + 3 * n**0.5)}, torch.linalg.det, cp.linalg.det)


def cholesky(batch: int, n: int, dtype: str = "float32") -> Case:
    return Case(
        op("cholesky"),
        lambda: {"a": definite(batch, n, dtype)},
        lambda a: torch.linalg.cholesky_ex(a)[0],
        cp.linalg.cholesky,
    )


def eigh(batch: int, n: int, dtype: str = "float32") -> Case:
    return Case(
        op("eigh"), lambda: {"a": definite(batch, n, dtype)}, torch.linalg.eigh, cp.linalg.eigh, ("eigenvalues", 0)
    )


def qr(batch: int, n: int, dtype: str = "float32") -> Case:
    return Case(
        op("qr"), lambda: {"a": noise(batch, n, n, dtype=dtype)}, torch.linalg.qr, cp.linalg.qr, ("R", 1), signed=False
    )


def svd(batch: int, n: int, dtype: str = "float32") -> Case:
    return Case(op("svd"), lambda: {"a": noise(batch, n, n, dtype=dtype)}, torch.linalg.svd, cp.linalg.svd, ("S", 1))


def svdvals(batch: int, n: int, dtype: str = "float32") -> Case:
    return Case(
        op("svdvals"),
        lambda: {"a": noise(batch, n, n, dtype=dtype)},
        torch.linalg.svdvals,
        lambda a: cp.linalg.svd(a, compute_uv=False),
    )


def matmul(batch: int, n: int, dtype: str = "float32") -> Case:
    shape = (n, n) if batch == 1 else (batch, n, n)
    return Case(op("matmul"), lambda: {name: noise(*shape, dtype=dtype) for name in "ab"}, torch.matmul, cp.matmul)


def reduction(kind: str, axis: int | None, *shape: int) -> Case:
    extra = {"correction": 0} if kind == "var" else {}
    return Case(
        op(kind, axis=axis),
        lambda: {"x": noise(*shape)},
        lambda x: getattr(torch, kind)(x, dim=axis, **extra),
        lambda x: getattr(cp, kind)(x, axis),
    )
