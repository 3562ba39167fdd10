"""Has a released build write both kinds of store, kills it, and packs what it left. README.md says how to run it."""

import io
import json
import os
import re
import socket
import subprocess
import sys
import tempfile
import time
import urllib.error
import urllib.request
import zipfile
from pathlib import Path

import numpy as np

JAR, POSTGRES, TARGET = sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])
KEYS = {"radar": "radar-key-for-tests", "imaging": "imaging-key-for-tests"}


def npy(array):
    body = io.BytesIO()
    np.save(body, array)
    return body.getvalue()


def pipeline(op):
    return {"inputs": ["x"], "steps": [{"id": "y", "op": op, "inputs": {"a": "x", "b": {"tensor": "gain"}}}]}


def until(condition):
    for _ in range(1200):
        if value := condition():
            return value
        time.sleep(0.1)
    raise TimeoutError


def fill(port):
    """Returns the addresses of the jobs, and the ETags of what is saved."""
    names = {}

    def call(method, path, body=None, tenant="radar", headers=()):
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        headers = {"Authorization": f"Bearer {KEYS[tenant]}", **dict(headers)}
        request = urllib.request.Request(f"http://127.0.0.1:{port}{path}", data, headers, method=method)
        with urllib.request.urlopen(request) as response:
            return response.headers, response.read()

    def put(path, body, tenant="radar"):
        names[f"{tenant}/{path}"] = call("PUT", f"/v1/{path}", body, tenant)[0]["ETag"]

    def submit(name, state, op, body, tenant="radar"):
        headers = {"Prefer": "respond-async", "Idempotency-Key": name}
        names[name] = call("POST", f"/v1/ops/{op}", body, tenant, headers)[0]["Location"]
        until(lambda: json.loads(call("GET", names[name], tenant=tenant)[1])["state"] == state)

    # More than 32 KiB, so it lies in a file.
    large = np.arange(5000, dtype="<f8") % 100
    put("tensors/gain", [2, 3])
    put("tensors/deleted", [20, 22])
    put("tensors/matrix", npy(np.asfortranarray(np.int16([[1, 2, 3], [4, 5, 6]]))))
    put("pipelines/apply", pipeline("subtract"))
    put("tensors/gain", [10, 100], "imaging")
    put("pipelines/apply", pipeline("add"), "imaging")
    submit("succeeded", "succeeded", "solve", {"a": [[3, 1], [1, 2]], "b": [9, 8]})
    submit("succeeded-large", "succeeded", "negative", npy(large))
    submit("succeeded-imaging", "succeeded", "apply", {"x": [1, 2]}, "imaging")
    submit("failed", "failed", "solve", {"a": [[[1, 0], [0, 1]], [[1, 1], [1, 1]]], "b": [1, 2]})

    # This job keeps the only small lane past its timeout. So at the kill the next two run, and the rest are queued.
    line = np.ones(20_000)
    inputs = {"a": line[:, None, None].tolist(), "b": line[:, None].tolist(), "c": line.tolist()}
    steps = [
        {"id": "ab", "op": "add", "inputs": {"a": "a", "b": "b"}},
        {"id": "abc", "op": "add", "inputs": {"a": "ab", "b": "c"}},
        {"id": "sum", "op": "sum", "inputs": {"x": "abc"}},
    ]
    try:
        call("POST", "/v1/jobs?timeout=2", {"inputs": inputs, "steps": steps})
    except urllib.error.HTTPError as error:
        assert error.code == 504, error.read()
    submit("running", "running", "sum", {"x": [1, 2, 3]})
    submit("running-large", "running", "sum", npy(large))
    submit("queued-old-versions", "queued", "apply", {"x": [1, 1]})
    submit("queued-deleted-tensor", "queued", "sum", {"x": {"tensor": "deleted"}})
    submit("queued-large", "queued", "square", npy(large))
    submit("queued-imaging", "queued", "apply", {"x": [3, 4]}, "imaging")
    submit("cancelled", "queued", "sum", {"x": [4]})
    call("DELETE", names["cancelled"])
    call("DELETE", "/v1/tensors/deleted")
    del names["radar/tensors/deleted"]
    put("tensors/gain", [5, 7])
    put("pipelines/apply", pipeline("multiply"))
    states = [job["state"] for job in json.loads(call("GET", "/v1/jobs")[1])["jobs"]]
    assert (states.count("running"), states.count("queued")) == (2, 3), states
    return names


def serve_and_kill(work, **settings):
    log = work / "service.log"
    settings |= {
        "QUARKUS_HTTP_PORT": "0",
        "WARPLINE_DEVICES": "cpu",
        "WARPLINE_DATA_DIR": str(work / "data"),
        "WARPLINE_API_KEYS": ",".join(f"{tenant}:{key}" for tenant, key in KEYS.items()),
        "WARPLINE_SMALL_LANES": "1",
        "WARPLINE_MAX_JOBS": "8",
    }
    with log.open("w") as output:
        service = subprocess.Popen(["java", "-jar", JAR], env=os.environ | settings, stdout=output, stderr=output)
    try:
        return fill(until(lambda: re.search(r"Listening on: http://127.0.0.1:(\d+)", log.read_text()))[1])
    finally:
        service.kill()
        service.wait()


def pack(name, folder, names):
    (folder / "names.json").write_text(json.dumps(names, indent=2))
    with zipfile.ZipFile(TARGET / name, "w", zipfile.ZIP_DEFLATED, compresslevel=9) as archive:
        for file in sorted(folder.rglob("*")):
            if file.is_file() and file.name != "reserve":
                archive.write(file, file.relative_to(folder))


def write_embedded(work):
    pack("sqlite.zip", work / "data", serve_and_kill(work))


def write_shared(work):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = str(probe.getsockname()[1])
    address = ["--host=127.0.0.1", f"--port={port}", "--username=warpline", "--dbname=postgres"]
    server = subprocess.Popen(["bin/postgres", port, work / "postgres"])
    try:
        until(lambda: subprocess.call([POSTGRES / "pg_isready", "--quiet", *address]) == 0)
        url = f"jdbc:postgresql://127.0.0.1:{port}/postgres?user=warpline"
        names = serve_and_kill(work, WARPLINE_DATABASE_URL=url, WARPLINE_PAYLOADS=str(work / "payloads"))
        dump = subprocess.check_output([POSTGRES / "pg_dump", "--inserts", "--no-owner", *address], text=True)
    finally:
        server.terminate()
        server.wait()
    # Lines that begin with a backslash are psql's commands, which JDBC cannot run.
    (work / "payloads/dump.sql").write_text(re.sub(r"(?m)^\\.*\n", "", dump))
    pack("postgresql.zip", work / "payloads", names)


TARGET.mkdir(exist_ok=True)
for write in write_embedded, write_shared:
    with tempfile.TemporaryDirectory() as temporary:
        write(Path(temporary))
