"""What keys let a tenant do, and that it reaches nothing of another's."""

import contextlib
import json
import re
import socket
import subprocess

from jobs import ASYNC, pipeline_adding, slow_job
from processes import PATIENCE_SECONDS, ROOT, broker, eventually, program, service

PUBLIC = re.compile(r"/|/q/.*|/v2/health/.*")
SECRET = 271828.0


class Tenant:
    def __init__(self, warpline, name):
        self.warpline = warpline
        self.headers = {"Authorization": f"Bearer {name}-key"}
        self.requests = []

    def ask(self, status, method, path, body=None, **headers):
        self.requests.append((method, path.split("?")[0]))
        got, reply = self.warpline.send(method, path, body, self.headers | {"Accept": "application/json"} | headers)
        assert got == status, (method, path, reply)
        return json.loads(reply or "null")

    def run(self, path, body):
        return self.ask(200, "POST", path, body)["outputs"]["result"]["data"]

    def submit(self, path, body, **headers):
        return "/v1/jobs/" + self.ask(202, "POST", path, body, **ASYNC, **headers)["id"]


@contextlib.contextmanager
def tenants(folder, **settings):
    keys = "north:north-key,south:south-key"
    with service(folder, WARPLINE_API_KEYS=keys, WARPLINE_DEVICES="cpu", **settings) as warpline:
        yield Tenant(warpline, "north"), Tenant(warpline, "south")


def stream_of(pipeline, owner):
    topics = {"source": {"topic": f"{owner}.in"}, "sinks": [{"topic": f"{owner}.out"}]}
    return {"pipeline": pipeline, "inputs": {"x": {}}, **topics}


def routes_of(warpline):
    paths = json.loads(warpline.send("GET", "/q/openapi?format=json")[1])["paths"]
    return [(method.upper(), path) for path, methods in paths.items() for method in methods]


def test_every_route_but_the_public_ones_needs_a_key(tmp_path):
    with tenants(tmp_path) as (north, _):
        warpline = north.warpline
        for method, route in routes_of(warpline):
            for headers in [{}, {"Authorization": "Bearer north-ke"}, {"Authorization": "Basic north-key"}]:
                status, _ = warpline.send(method, re.sub(r"\{\w+}", "1", route), None, headers)
                assert status == (200 if PUBLIC.fullmatch(route) else 401), (method, route)
        for path in ["/q/../v1/devices", "/q/%2e%2e/v1/devices", "/page/../v1/devices", "//v1/devices", "/absent"]:
            assert warpline.send("GET", path)[0] == 401, path
        assert warpline.send("POST", "/v1/ops/sum", bytes(20 << 20))[0] == 401
        assert warpline.send("GET", "/v1/devices", None, {"Authorization": "bearer  north-key"})[0] == 200
        assert north.ask(403, "POST", "/v1/jobs", Origin="https://other.example")["code"] == "forbidden"
        assert "north-k" not in warpline.log.read_text()


def test_one_tenant_reaches_nothing_of_anothers_on_any_route(tmp_path):
    with tenants(tmp_path) as (north, south):
        north.ask(201, "PUT", "/v1/tensors/private-tensor", {"data": [SECRET]})
        north.ask(201, "PUT", "/v1/pipelines/private-pipeline", pipeline_adding(SECRET))
        north.ask(200, "POST", "/v1/ops/abs?store=private-scratch", {"x": [SECRET]})
        north.ask(404, "POST", "/v1/ops/private-mistake", {"x": 1})
        inference = {"inputs": [{"name": "x", "datatype": "FP64", "shape": [1], "data": [1]}]}
        for model in ["private-pipeline", "sum"]:
            north.ask(200, "POST", f"/v2/models/{model}/infer", inference)
        north.ask(201, "PUT", "/v1/streams/private-stream", stream_of("private-pipeline", "north"))
        ended = north.submit("/v1/ops/abs", {"x": [SECRET]}, **{"Idempotency-Key": "same"})
        assert north.ask(200, "GET", ended + "?wait=200")["state"] == "succeeded"
        unfinished = north.submit("/v1/jobs", slow_job(5000))

        # Reading and listing. A near miss must not bring the name as a suggestion.
        seen = [south.ask(200, "GET", f"/v1/{kind}") for kind in ["tensors", "pipelines", "jobs", "ops", "devices"]]
        seen += [south.ask(200, "GET", path) for path in ["/v1/streams", "/v1/status", "/v2"]]
        seen += [south.ask(200, "GET", "/v2/models/stats"), south.ask(200, "POST", "/v2/repository/index")]
        seen += [south.ask(404, "GET", f"/v1/{kind}/privat") for kind in ["tensors", "pipelines", "streams", "ops"]]
        assert not re.search(f"private|{ended[9:]}|{unfinished[9:]}", json.dumps(seen))
        assert set(seen[6]["jobs"].values()) == {0}
        assert south.ask(200, "GET", "/v2/models/sum/stats")["model_stats"][0]["inference_count"] == 0
        south.ask(404, "GET", "/v1/ops/private-pipeline")
        for model in ["/v2/models/private-pipeline", "/v2/models/private-pipeline/versions/1"]:
            for part in ["", "/ready", "/config", "/stats"]:
                north.ask(200, "GET", model + part)
                south.ask(404, "GET", model + part)
            south.ask(404, "POST", model + "/infer", inference)
        for job in [ended, unfinished]:
            for path in [job, job + "?wait=60", job + "/result"]:
                south.ask(404, "GET", path)

        # Using.
        calls = {"inputs": {"x": 1}, "steps": [{"id": "y", "op": "private-pipeline", "inputs": {"x": "x"}}]}
        for headers in [{}, ASYNC]:
            south.ask(404, "POST", "/v1/ops/private-pipeline", {"x": 1}, **headers)
            south.ask(404, "POST", "/v1/jobs", {"op": "private-pipeline", "inputs": {"x": 1}}, **headers)
            south.ask(404, "POST", "/v1/jobs", calls, **headers)
            for name in ["private-tensor", "private-scratch"]:
                south.ask(404, "POST", "/v1/ops/abs", {"x": {"tensor": name}}, **headers)
        documents = [{"op": "abs", "inputs": {"x": {"tensor": name}}} for name in ["private-tensor", "private-scratch"]]
        for document in [calls, *documents]:
            north.ask(200, "POST", "/v1/plans", document)
            south.ask(404, "POST", "/v1/plans", document)
        south.ask(404, "PUT", "/v1/pipelines/caller", calls | {"inputs": ["x"]})
        south.ask(201, "PUT", "/v1/pipelines/reader", pipeline_adding({"tensor": "private-tensor"}))
        south.ask(404, "POST", "/v1/ops/reader", {"x": 0})
        south.ask(404, "POST", "/v2/models/reader/infer", inference)
        south.ask(404, "POST", "/v1/streams/private-stream/try", b"0")
        south.ask(400, "PUT", "/v1/streams/caller", stream_of("private-pipeline", "south"))
        south.ask(403, "PUT", "/v1/streams/reader", stream_of("reader", "north"))
        south.ask(201, "PUT", "/v1/streams/reader", stream_of("reader", "south"))
        south.ask(404, "POST", "/v1/streams/reader/try", b"0")

        prepared = north.ask(200, "POST", "/v1/prepared", pipeline_adding(SECRET))["op"]
        assert north.run(f"/v1/ops/{prepared}", {"x": 0}) == SECRET
        for path in ["/v1/jobs", "/v1/plans"]:
            south.ask(404, "POST", path, {"op": prepared, "inputs": {"x": 0}})
        south.ask(404, "GET", f"/v1/ops/{prepared}")
        shared = [north.ask(200, "POST", "/v1/prepared", pipeline_adding({"tensor": "private-tensor"}))["op"]]
        shared += [south.ask(200, "POST", "/v1/prepared", pipeline_adding({"tensor": "private-tensor"}))["op"]]
        assert north.run(f"/v1/ops/{shared[0]}", {"x": 0}) == [SECRET]
        south.ask(404, "POST", f"/v1/ops/{shared[1]}", {"x": 0})

        # Cancelling, releasing and deleting.
        names = ["private-tensor", "private-scratch"]
        assert south.ask(200, "POST", "/v1/kept", {"renew": names, "describe": names}) == {
            "missing": names,
            "tensors": {},
        }
        south.ask(200, "POST", "/v1/kept", {"release": names})
        south.ask(200, "POST", "/v1/ops/abs", {"x": 1}, **{"Warpline-Release": "private-scratch"})
        named = [f"/v1/tensors/{name}" for name in names]
        named += ["/v1/streams/private-stream", "/v1/pipelines/private-pipeline"]
        for path in [*named, ended, unfinished]:
            south.ask(404, "GET", path)
            south.ask(404, "DELETE", path)

        # Replacing: the same names and keys are its own.
        south.ask(201, "PUT", "/v1/tensors/private-tensor", {"data": [1]})
        south.ask(201, "PUT", "/v1/pipelines/private-pipeline", pipeline_adding(1))
        south.ask(201, "PUT", "/v1/streams/private-stream", stream_of("private-pipeline", "south"))
        south.ask(200, "POST", "/v1/ops/abs?store=private-scratch", {"x": [1]})
        assert south.submit("/v1/ops/abs", {"x": [1]}, **{"Idempotency-Key": "same"}) != ended
        for tenant, value in [(south, 1), (north, SECRET)]:
            for name in ["private-tensor", "private-scratch"]:
                assert tenant.run("/v1/ops/private-pipeline", {"x": {"tensor": name}}) == [2 * value]
            (sink,) = tenant.ask(200, "POST", "/v1/streams/private-stream/try", b"0")["sinks"]
            assert sink["value"] == {"result": value}
        for path in named:
            south.ask(204, "DELETE", path)
            north.ask(200, "GET", path)
        assert north.ask(200, "GET", ended + "/result")["outputs"]["result"]["data"] == [SECRET]
        assert north.ask(200, "GET", unfinished)["state"] == "running"

        # Without Kafka there are none. DeadLettersIT shows who may reach them.
        south.ask(404, "GET", "/v1/dead-letters")
        south.ask(404, "POST", "/v1/dead-letters/replay")

        # Memory is shared only over the Unix socket. test_socket.py shows who may reach it.
        south.ask(400, "POST", "/v1/regions")

        # A new route fails this until it is tried above. The built-in operations share one.
        for method, route in routes_of(north.warpline):
            pattern = re.sub(r"\{\w+}", "[^/]+", re.sub(r"^/v1/ops/\w+$", "/v1/ops/abs", route))
            tried = any(method == used and re.fullmatch(pattern, path) for used, path in south.requests)
            assert tried or PUBLIC.fullmatch(route), (method, route)


def test_a_tenant_that_is_full_leaves_room_for_others(tmp_path):
    limits = {"WARPLINE_MAX_STORED_SIZE": "1K", "WARPLINE_MAX_JOBS": "8", "WARPLINE_HOST_MEMORY": "64M"}
    with tenants(tmp_path, **limits) as (north, south), contextlib.ExitStack() as uploads:

        def start_upload(size):
            host, port = north.warpline.address.split(":")
            upload = uploads.enter_context(socket.create_connection((host, port)))
            head = f"Host: {host}\r\nAuthorization: Bearer north-key\r\nExpect: 100-continue\r\nContent-Length: {size}"
            upload.sendall(f"POST /v1/ops/sum HTTP/1.1\r\n{head}\r\n\r\n".encode())
            return int(upload.recv(4096).split()[1])

        north.ask(201, "PUT", "/v1/tensors/a", {"data": [0] * 100})
        north.ask(413, "PUT", "/v1/tensors/b", {"data": [0] * 100})
        south.ask(201, "PUT", "/v1/tensors/b", {"data": [0] * 100})

        # Three quarters of the 60 MiB for large bodies, and then of the eight places.
        assert [start_upload(size << 20) for size in [40, 8]] == [100, 429]
        assert south.run("/v1/ops/sum", b'{"x": [1]}' + b" " * (8 << 20)) == 1
        assert [start_upload(10) for _ in range(6)] == [100] * 5 + [429]
        assert "WARPLINE_TENANT_SHARE" in north.ask(429, "POST", "/v1/ops/sum", {"x": 1})["detail"]
        assert south.run("/v1/ops/sum", {"x": [1, 2]}) == 3
        uploads.close()
        eventually(lambda: north.ask(200, "GET", "/v1/status")["host_memory"]["used_bytes"] == 0)
        assert north.run("/v1/ops/sum", {"x": [1, 2]}) == 3


def test_a_backlog_neither_fills_nor_holds_up_another_tenants_queue(tmp_path):
    with tenants(tmp_path, WARPLINE_MAX_QUEUED_SIZE="200K", WARPLINE_LARGE_LANES="1") as (north, south):
        job = slow_job(600)
        while (status := north.warpline.send("POST", "/v1/jobs?priority=9", job, north.headers | ASYNC)[0]) == 202:
            pass
        assert status == 429
        latecomer = south.submit("/v1/jobs?priority=0", job)
        assert south.ask(200, "GET", latecomer + "?wait=200")["state"] == "succeeded"
        assert len(north.ask(200, "GET", "/v1/jobs?state=queued")["jobs"]) > 50


def test_kafka_jobs_and_preloaded_files_are_the_configured_tenants(tmp_path):
    kcat = program("kcat")
    with broker(tmp_path) as address:
        settings = {"KAFKA_BOOTSTRAP_SERVERS": address, "WARPLINE_PRELOAD_DIR": "seeds/preload"}
        with tenants(tmp_path, WARPLINE_KAFKA_TENANT="south", **settings) as (north, south):
            north.ask(201, "PUT", "/v1/tensors/private", {"data": [SECRET]})
            north.ask(404, "GET", "/v1/ops/matched-filter")
            send = [kcat, "-b", address, "-P", "-t", "warpline.jobs"]
            subprocess.run([*send, ROOT / "seeds/matched-filter/job.json"], check=True, timeout=PATIENCE_SECONDS)
            subprocess.run(
                [*send, "-H", "op=abs"], input=b'{"x": {"tensor": "private"}}', check=True, timeout=PATIENCE_SECONDS
            )
            eventually(lambda: south.ask(200, "GET", "/v1/status")["jobs"]["succeeded"] == 1)
            (failure,) = eventually(lambda: south.ask(200, "GET", "/v1/status")["failures"])
            assert (failure["source"], failure["code"]) == ("kafka", "not-found")
            assert north.ask(200, "GET", "/v1/status")["jobs"]["accepted"] == 0
