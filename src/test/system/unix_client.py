"""A client of the Unix socket, written from the manual's page on the protocol."""

import ctypes
import fcntl
import http.client
import json
import mmap
import os
import socket

import numpy as np

from processes import PATIENCE_SECONDS

MFD_ALLOW_SEALING, MFD_HUGETLB = 2, 4
F_ADD_SEALS, F_SEAL_SHRINK, F_SEAL_GROW, F_SEAL_WRITE = 1033, 2, 4, 8


def memory_file(size, seals=F_SEAL_SHRINK | F_SEAL_GROW, flags=0):
    file = open(ctypes.CDLL(None).memfd_create(b"test-region", MFD_ALLOW_SEALING | flags), "r+b", 0)  # noqa: SIM115
    os.ftruncate(file.fileno(), size)
    fcntl.fcntl(file, F_ADD_SEALS, seals)
    return file


class Region:
    def __init__(self, name, file):
        self.id, self.file, self.memory = name, file, mmap.mmap(file.fileno(), 0)

    def place(self, offset, dtype, *shape):
        """An array in the region, and the tensor that names it."""
        tensor = {"region": self.id, "offset": offset, "dtype": dtype, "shape": shape}
        return np.ndarray(shape, dtype, self.memory, offset), tensor


class UnixClient:
    def __init__(self, path, key=None):
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.settimeout(PATIENCE_SECONDS)
        self.socket.connect(str(path))
        self.headers = {"Host": "localhost"} | ({"Authorization": f"Bearer {key}"} if key else {})

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.socket.close()

    def send_head(self, path, headers):
        fields = "".join(f"{name}: {value}\r\n" for name, value in (self.headers | headers).items())
        self.socket.sendall(f"POST {path} HTTP/1.1\r\n{fields}\r\n".encode())

    def answer(self):
        reply = http.client.HTTPResponse(self.socket)
        reply.begin()
        return reply.status, json.loads(reply.read())

    def send_job(self, document, path="/v1/jobs", **headers):
        body = json.dumps(document).encode()
        self.send_head(path, {"Content-Length": len(body)} | headers)
        self.socket.sendall(body)

    def run(self, document, path="/v1/jobs", **headers):
        self.send_job(document, path, **headers)
        return self.answer()

    def begin_sharing(self):
        """Returns whether the service says to go on."""
        self.send_head("/v1/regions", {"Content-Length": 1, "Expect": "100-continue"})
        goes_on = self.socket.recv(12, socket.MSG_PEEK | socket.MSG_WAITALL) == b"HTTP/1.1 100"
        if goes_on:
            self.socket.recv(1000)
        return goes_on

    def offer(self, *files):
        if self.begin_sharing():
            socket.send_fds(self.socket, [b"x"], [file.fileno() for file in files])
        return self.answer()

    def share(self, size):
        file = memory_file(size)
        status, answer = self.offer(file)
        assert (status, answer.get("size")) == (201, size), answer
        assert file.tell() == 0
        return Region(answer["region"], file)
