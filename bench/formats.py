"""A job of one output in each wire format, and the reading of its answer."""

import io
import json
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from workloads import Job, npy_of, read_npy

BOUNDARY = "4f1c9b7e2d6a48e0b35a"
JSON = "application/json"
INFERENCE_JSON_LENGTH = "Inference-Header-Content-Length"


@dataclass
class Encoded:
    path: str
    body: bytes
    read: Callable[[bytes], np.ndarray]
    headers: dict[str, str] = field(default_factory=dict)


def inputs_of(job: Job) -> dict[str, np.ndarray]:
    return dict(zip("ab" if job.op in ("solve", "matmul", "inv") else "x", job.arrays, strict=False))


def as_npy(job: Job) -> Encoded:
    return Encoded(job.path, job.body, read_npy, {"Content-Type": "application/x-npy"})


def as_npz(job: Job, save: Callable[..., None] = np.savez) -> Encoded:
    def read(answer: bytes) -> np.ndarray:
        return np.asarray(np.load(io.BytesIO(answer))["result"])

    body = io.BytesIO()
    save(body, *job.arrays)
    return Encoded(job.path, body.getvalue(), read, {"Content-Type": "application/x-npz"})


def as_form(job: Job) -> Encoded:
    parts = (
        f'--{BOUNDARY}\r\nContent-Disposition: form-data; name="{name}"\r\n\r\n'.encode() + npy_of(array) + b"\r\n"
        for name, array in inputs_of(job).items()
    )
    body = b"".join(parts) + f"--{BOUNDARY}--\r\n".encode()
    return Encoded(job.path, body, read_npy, {"Content-Type": f"multipart/form-data; boundary={BOUNDARY}"})


def as_json(job: Job) -> Encoded:
    def read(answer: bytes) -> np.ndarray:
        return np.array(json.loads(answer)["outputs"]["result"]["data"])

    document = {name: {"dtype": a.dtype.name, "data": a.tolist()} for name, a in inputs_of(job).items()}
    return Encoded(job.path, json.dumps(document).encode(), read, {"Content-Type": JSON})


def as_inference_json(job: Job) -> Encoded:
    def read(answer: bytes) -> np.ndarray:
        output = json.loads(answer)["outputs"][0]
        return np.array(output["data"]).reshape(output["shape"])

    inputs = [
        {"name": name, "datatype": "FP32", "shape": a.shape, "data": a.ravel().tolist()}
        for name, a in inputs_of(job).items()
    ]
    return Encoded(f"/v2/models/{job.op}/infer", json.dumps({"inputs": inputs}).encode(), read, {"Content-Type": JSON})


def as_inference_binary(job: Job) -> Encoded:
    def read(answer: bytes) -> np.ndarray:
        start = len(answer) - job.expected.nbytes
        return np.frombuffer(answer, np.float32, offset=start).reshape(
            json.loads(answer[:start])["outputs"][0]["shape"]
        )

    inputs = [
        {"name": name, "datatype": "FP32", "shape": a.shape, "parameters": {"binary_data_size": a.nbytes}}
        for name, a in inputs_of(job).items()
    ]
    document = json.dumps({"inputs": inputs, "parameters": {"binary_data_output": True}}).encode()
    body = b"".join([document, *(a.tobytes() for a in job.arrays)])
    headers = {"Content-Type": "application/octet-stream", INFERENCE_JSON_LENGTH: str(len(document))}
    return Encoded(f"/v2/models/{job.op}/infer", body, read, headers)


FORMATS: dict[str, Callable[[Job], Encoded]] = {
    "npy": as_npy,
    "npz": as_npz,
    "npz, deflated": lambda job: as_npz(job, np.savez_compressed),
    "multipart": as_form,
    "json": as_json,
    "v2 json": as_inference_json,
    "v2 binary": as_inference_binary,
}
"""Each of them takes a float32 job without parameters."""
