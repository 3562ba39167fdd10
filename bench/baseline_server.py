#!/usr/bin/env python3
"""The service a capable Python team would write instead of using Warpline.

    baseline_server.py --engine torch|numpy --workers N --port P

aiohttp on uvloop, N processes on one port (and each on one of its own, P+1 on, so that a few
connections can be spread evenly), the same .npy wire format as POST /v1/ops/{op}.
Small same-shaped requests that arrive together are stacked into one call. Large bodies are read
straight into pinned memory and run on a thread with a stream of their own.
"""

import argparse
import ast
import asyncio
import functools
import io
import math
import multiprocessing
import os
from collections import defaultdict
from collections.abc import Callable
from typing import Any

os.environ.setdefault("OMP_NUM_THREADS", "1")

import numpy as np
from aiohttp import web

LARGE = 1 << 20

# An operation, and the dtype and shape of each input.
type Signature = tuple[str, tuple[tuple[np.dtype, tuple[int, ...]], ...]]


@functools.cache
def parse_header(header: bytes) -> tuple[np.dtype, tuple[int, ...]]:
    fields = ast.literal_eval(header.decode())
    return np.dtype(fields["descr"]), fields["shape"]


@functools.cache
def make_header(dtype: np.dtype, shape: tuple[int, ...]) -> bytes:
    out = io.BytesIO()
    np.lib.format.write_array_header_1_0(out, {"descr": dtype.str, "fortran_order": False, "shape": shape})
    return out.getvalue()


def read_arrays(body: bytes | memoryview) -> list[np.ndarray]:
    arrays, at = [], 0
    while at < len(body):
        start = at + 10 + int.from_bytes(body[at + 8 : at + 10], "little")
        dtype, shape = parse_header(bytes(body[at + 10 : start]))
        arrays.append(np.frombuffer(body, dtype, math.prod(shape), start).reshape(shape))
        at = start + arrays[-1].nbytes
    return arrays


class NumpyEngine:
    def __init__(self) -> None:
        import scipy.fft

        self.ops: dict[str, Callable[..., np.ndarray]] = {
            "solve": np.linalg.solve,
            "fft": scipy.fft.fft,
            "matmul": np.matmul,
            "sum": lambda x: x.sum(-1),
            "power-spectrum": lambda x: np.log10(np.square(np.abs(scipy.fft.rfft(x))).mean(-2)),
        }

    def buffer(self, size: int) -> np.ndarray:
        return np.empty(size, np.uint8)

    def run(self, op: str, arrays: list[np.ndarray]) -> np.ndarray:
        return self.ops[op](*arrays)

    run_large = run


class TorchEngine:
    def __init__(self) -> None:
        import torch

        self.torch = torch
        self.ops: dict[str, Callable[..., Any]] = {
            "solve": lambda a, b: torch.linalg.solve_ex(a, b).result,
            "fft": torch.fft.fft,
            "matmul": torch.matmul,
            "sum": lambda x: x.sum(-1),
            "power-spectrum": lambda x: torch.fft.rfft(x).abs().square().mean(-2).log10(),
        }

    def buffer(self, size: int) -> np.ndarray:
        return np.asarray(self.torch.empty(size, dtype=self.torch.uint8, pin_memory=True).numpy())

    def launch(self, op: str, arrays: list[np.ndarray]) -> Any:
        return self.ops[op](*(self.torch.from_numpy(a).to("cuda", non_blocking=True) for a in arrays))

    def run(self, op: str, arrays: list[np.ndarray]) -> np.ndarray:
        return np.asarray(self.launch(op, arrays).cpu().numpy())

    def run_large(self, op: str, arrays: list[np.ndarray]) -> np.ndarray:
        with self.torch.cuda.stream(self.torch.cuda.Stream()):
            result = self.launch(op, arrays)
            return np.asarray(self.torch.empty(result.shape, dtype=result.dtype, pin_memory=True).copy_(result).numpy())


def serve(engine_name: str, port: int, own_port: int) -> None:
    import uvloop

    engine = TorchEngine() if engine_name == "torch" else NumpyEngine()
    waiting: dict[Signature, list[tuple[list[np.ndarray], asyncio.Future[np.ndarray]]]] = defaultdict(list)

    def flush(key: Signature) -> None:
        batch = waiting.pop(key)
        results = engine.run(
            key[0], [np.stack(column) for column in zip(*(arrays for arrays, _ in batch), strict=True)]
        )
        for (_, future), result in zip(batch, results, strict=True):
            if not future.done():
                future.set_result(result)

    async def small(request: web.BaseRequest, op: str) -> web.Response:
        arrays = read_arrays(await request.read())
        key = (op, tuple((a.dtype, a.shape) for a in arrays))
        loop = asyncio.get_running_loop()
        if key not in waiting:
            loop.call_soon(flush, key)
        future = loop.create_future()
        waiting[key].append((arrays, future))
        result = await future
        return web.Response(body=make_header(result.dtype, result.shape) + result.tobytes())

    async def large(request: web.BaseRequest, op: str) -> web.StreamResponse:
        body, at = engine.buffer(request.content_length or 0).data, 0
        async for chunk, _ in request.content.iter_chunks():
            body[at : at + len(chunk)] = chunk
            at += len(chunk)
        result = np.ascontiguousarray(await asyncio.to_thread(engine.run_large, op, read_arrays(body)))
        header = make_header(result.dtype, result.shape)
        response = web.StreamResponse(headers={"Content-Length": str(len(header) + result.nbytes)})
        await response.prepare(request)
        await response.write(header)
        await response.write(result.reshape(-1).view(np.uint8).data)
        return response

    async def handle(request: web.BaseRequest) -> web.StreamResponse:
        if request.method == "GET":
            return web.Response()
        path = large if (request.content_length or 0) > LARGE else small
        return await path(request, request.path.rsplit("/", 1)[1])

    async def main() -> None:
        runner = web.ServerRunner(web.Server(handle, access_log=None, read_bufsize=4 << 20))
        await runner.setup()
        for each in port, own_port:
            await web.TCPSite(runner, "127.0.0.1", each, reuse_port=True, backlog=1024).start()
        print("ready", flush=True)
        await asyncio.Event().wait()

    uvloop.run(main())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--engine", choices=["torch", "numpy"], required=True)
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--port", type=int, required=True)
    args = parser.parse_args()
    for worker in range(args.workers):
        multiprocessing.Process(target=serve, args=(args.engine, args.port, args.port + 1 + worker)).start()
