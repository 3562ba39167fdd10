"""The Unix socket and its shared memory: a client that goes wrong harms only its own answer, and all is freed."""

import contextlib
import ctypes
import json
import os
import platform
import re
import socket
import stat
import subprocess
import tempfile
import threading
import time
from pathlib import Path

import numpy as np
import pytest

from jobs import ASYNC, slow_job
from processes import (
    APP,
    PATIENCE_SECONDS,
    ROOT,
    command_of,
    commands_and_answers,
    eventually,
    program,
    service,
    shell,
    total,
)
from unix_client import F_SEAL_GROW, F_SEAL_SHRINK, F_SEAL_WRITE, MFD_HUGETLB, UnixClient, memory_file

pytestmark = pytest.mark.skipif((platform.system(), platform.machine()) != ("Linux", "x86_64"), reason="no socket here")
MIB = 1 << 20
NORTH = {"Authorization": "Bearer north-key"}
TIMEOUT_SECONDS = 3


@contextlib.contextmanager
def socket_path():
    """pytest's own folders have names too long for a socket."""
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder, "socket")


@pytest.fixture(scope="module")
def warpline(tmp_path_factory):
    settings = {
        "WARPLINE_API_KEYS": "north:north-key,south:south-key",
        "WARPLINE_HOST_MEMORY": "1G",
        "WARPLINE_TENANT_SHARE": "50",
        "WARPLINE_IDLE_TIMEOUT": "20s",
        "WARPLINE_TRANSFER_TIMEOUT": f"{TIMEOUT_SECONDS}s",
    }
    with socket_path() as path, service(tmp_path_factory.mktemp("s"), WARPLINE_SOCKET=str(path), **settings) as started:
        started.socket = path
        yield started


def held_files(warpline):
    """How often the service has the tests' files open or mapped."""
    names = [Path(f"/proc/{warpline.pid}/maps").read_text()]
    for descriptor in Path(f"/proc/{warpline.pid}/fd").iterdir():
        with contextlib.suppress(FileNotFoundError):
            names.append(os.readlink(descriptor))
    return "".join(names).count("test-region")


def holdings(warpline):
    metrics = warpline.scrape()
    names = ["host_memory_shared_bytes", "host_memory_used_bytes", "jobs_in_flight"]
    return [*(total(metrics, name) for name in names), held_files(warpline)]


@pytest.fixture
def north(warpline):
    """Afterwards the service holds nothing, has logged no error, and works."""
    with UnixClient(warpline.socket, "north-key") as client:
        yield client
    with UnixClient(warpline.socket, "south-key") as other:
        require_working(other)
    eventually(lambda: not any(holdings(warpline)))
    assert " ERROR " not in warpline.log.read_text()


def require_working(client):
    region = client.share(4096)
    (x, given), (y, wanted) = region.place(8, "float64", 3), region.place(1001, "float64", 3)
    x[:] = [1, 2, 3]
    status, answer = client.run({"op": "negative", "inputs": [given], "into": [wanted]})
    assert (status, answer["outputs"], y.tolist()) == (200, {"result": wanted | {"shape": [3]}}, [-1, -2, -3])


def test_the_socket_is_its_owners_and_its_groups_alone(warpline):
    assert stat.filemode(warpline.socket.stat().st_mode) == "srw-rw----"


def test_there_is_no_socket_unless_one_is_asked_for(tmp_path):
    with service(tmp_path, WARPLINE_SOCKET="") as plain:
        assert "unix:" not in plain.log.read_text()


def test_a_dead_socket_is_replaced_but_no_live_one_and_no_file(warpline, tmp_path):
    def refusal(path):
        settings = {"WARPLINE_SOCKET": str(path), "WARPLINE_DATA_DIR": str(tmp_path / "d"), "QUARKUS_HTTP_PORT": "0"}
        ended = subprocess.run(
            command_of(APP), env=os.environ | settings, capture_output=True, timeout=PATIENCE_SECONDS
        )
        assert ended.returncode == 1
        return (ended.stdout + ended.stderr).decode()

    assert "Another process is listening" in refusal(warpline.socket)
    with socket_path() as path:
        path.write_text("precious")
        assert "no socket is there already" in refusal(path)
        assert path.read_text() == "precious"
        path.unlink()
        with socket.socket(socket.AF_UNIX) as dead:
            dead.bind(str(path))
        with service(tmp_path, WARPLINE_SOCKET=str(path)), UnixClient(path) as client:
            require_working(client)


def test_the_manuals_clients_work(tmp_path):
    with socket_path() as path, service(tmp_path, WARPLINE_SOCKET=str(path)) as plain:
        page = (ROOT / "docs/reference/socket.md").read_text().replace("/tmp/warpline.sock", str(path))
        [(command, _)] = commands_and_answers(page)
        assert json.loads(shell(command, plain))["outputs"]["result"]["data"] == 6
        [(source, shown)] = re.findall(r"^```c\n(.*?)^```\n```text\n(.*?)^```", page, re.M | re.S)
        client = tmp_path / "client"
        subprocess.run([program("cc"), "-Wall", "-Werror", "-xc", "-o", client, "-"], input=source.encode(), check=True)
        assert subprocess.check_output(client, text=True, timeout=PATIENCE_SECONDS) == shown


def test_outputs_fill_a_room_or_come_in_the_answer(north):
    region = north.share(4096)
    a, given = region.place(0, "float64", 2, 2)
    a[...] = [[2, 0], [0, 3]]
    job = {"inputs": [given], "op": "eigh", "into": {"region": region.id, "offset": 100, "size": 288}}
    values, vectors = north.run(job)[1]["outputs"].values()
    assert (values["offset"], vectors["offset"]) == (100, 356)
    assert region.place(100, "float64", 2)[0].tolist() == [2, 3]
    assert north.run({"op": "sum", "inputs": {"x": values}})[1]["outputs"]["result"]["data"] == 5
    job["into"]["size"] -= 1
    assert next(iter(north.run(job)[1]["outputs"].values()))["data"] == [2, 3]


WRONG_PLACES = [
    ({"offset": 4090}, "do not lie within"),
    ({"offset": 2**63 - 1}, "do not lie within"),
    ({"shape": [513]}, "do not lie within"),
    ({"offset": -8}, "whole number of bytes"),
    ({"offset": 2**64}, "whole number of bytes"),
    ({"offset": 1.5}, "whole number of bytes"),
    ({"offset": [0]}, "single value"),
    ({"shape": [-1]}, "shape"),
    ({"shape": [2**40, 2**40]}, "elements"),
    ({"dtype": None}, "'dtype'"),
    ({"shape": None}, "'shape'"),
    ({"region": None}, "'region'"),
    ({"data": [1]}, "'data'"),
]


@pytest.mark.parametrize(("change", "cause"), WRONG_PLACES, ids=str)
def test_a_wrong_place_is_refused_and_nothing_is_written(north, change, cause):
    region = north.share(4096)
    given, wanted = region.place(0, "float64", 1)[1], region.place(2048, "float64", 1)[1]
    for job in [{"inputs": [given | change], "into": [wanted]}, {"inputs": [given], "into": [wanted | change]}]:
        status, problem = north.run({"op": "exp"} | job)
        assert status in (400, 413) and cause in problem["detail"], problem
    assert not any(region.memory[:])


def test_places_must_be_those_of_the_outputs(north):
    region = north.share(4096)
    given, wanted = region.place(0, "float64", 4)[1], region.place(32, "float64", 4)[1]
    for op, into, cause in [
        ("exp", [wanted | {"offset": 31}], "an input or another output"),
        ("exp", {"region": region.id, "size": 4096}, "an input or another output"),
        ("exp", [wanted, wanted], "an input or another output"),
        ("exp", {"region": region.id, "offset": 32, "size": 4065}, "do not lie within"),
        ("exp", [], "which is 1, but has 0"),
        ("exp", [wanted | {"dtype": "int64"}], "is float64 of shape (4,)"),
        ("exp", [wanted | {"shape": [2, 2]}], "is float64 of shape (4,)"),
        ("unique_values", [wanted], "depends on the data"),
    ]:
        status, problem = north.run({"op": op, "inputs": [given], "into": into})
        assert status == 400 and cause in problem["detail"], problem
    assert not any(region.memory[:])


def test_another_tenant_cannot_tell_a_region_from_none(north, warpline):
    region = north.share(4096)
    secret, tensor = region.place(0, "float64", 1)
    secret[0] = 271828
    with UnixClient(warpline.socket, "south-key") as south:
        for job in [{"inputs": [tensor]}, {"inputs": {"x": [1]}, "into": [tensor]}]:
            status, problem = south.run({"op": "abs"} | job)
            assert (status, problem["missing"]) == (404, region.id)
    with UnixClient(warpline.socket) as stranger, memory_file(4096) as file:
        assert stranger.offer(file)[0] == 401
    with UnixClient(warpline.socket, "north-key") as same_tenant:
        assert same_tenant.run({"op": "abs", "inputs": [tensor]})[1]["outputs"]["result"]["data"] == [271828]


def test_only_a_synchronous_job_on_the_socket_names_a_region(north, warpline):
    tensor = north.share(4096).place(0, "float64", 1)[1]
    job = {"op": "abs", "inputs": [tensor]}
    step = {"steps": [{"id": "y", "op": "abs", "inputs": {"x": tensor}}]}
    over_tcp = warpline.send("POST", "/v1/jobs", job, NORTH)
    for status, problem in [(over_tcp[0], json.loads(over_tcp[1])), north.run(job, **ASYNC), north.run(step)]:
        assert status == 400 and "only a synchronous job on the Unix socket" in problem["detail"]
    assert warpline.send("POST", "/v1/regions", b"x", NORTH)[0] == 400
    assert warpline.send("PUT", "/v1/tensors/t", tensor, NORTH)[0] == 400
    assert north.run(job | {"into": [tensor]}, "/v1/plans")[0] == 200


def test_only_one_sealed_memory_file_is_taken(north, tmp_path):
    def refusal(*files):
        status, problem = north.offer(*files)
        assert status == 400, problem
        return problem["detail"]

    plain = tmp_path / "test-region"
    plain.write_bytes(bytes(4096))
    sealed = memory_file(4096)
    assert "sealed at its size" in refusal(memory_file(4096, F_SEAL_GROW))
    assert "sealed at its size" in refusal(memory_file(4096, F_SEAL_SHRINK))
    assert "empty" in refusal(memory_file(0))
    assert "cannot be mapped" in refusal(memory_file(4096, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_WRITE))
    assert "exactly one descriptor" in refusal()
    assert "exactly one descriptor" in refusal(sealed, sealed)
    assert "exactly one descriptor" in refusal(*[sealed] * 9)
    with plain.open("r+b") as file, socket.socket(socket.AF_UNIX) as other:
        assert "memfd_create" in refusal(file) or "sealed at its size" in refusal(file)
        assert "memfd_create" in refusal(other)
    with contextlib.suppress(OSError, ValueError):
        assert "MFD_HUGETLB" in refusal(memory_file(2 * MIB, flags=MFD_HUGETLB))
    assert north.run({}, "/v1/regions")[0] == 400
    require_working(north)


def test_a_descriptor_that_never_comes(north, warpline):
    with UnixClient(warpline.socket, "north-key") as leaving:
        assert leaving.begin_sharing()
    with UnixClient(warpline.socket, "north-key") as leaving, memory_file(MIB) as file:
        assert leaving.begin_sharing()
        socket.send_fds(leaving.socket, [b"x"], [file.fileno()])
    assert north.begin_sharing()
    assert north.answer()[0] == 408


def test_regions_count_against_their_tenants_memory(north, warpline):
    assert north.offer(memory_file(1 << 40))[0] == 413
    north.share(200 * MIB)
    status, problem = north.offer(memory_file(100 * MIB))
    assert status == 429 and "WARPLINE_TENANT_SHARE" in problem["detail"]
    with UnixClient(warpline.socket, "south-key") as south:
        south.share(100 * MIB)
        assert total(warpline.scrape(), "host_memory_shared_bytes") == 300 * MIB


def test_a_connection_with_a_region_outlasts_the_idle_timeout(north, warpline):
    tensor = north.share(4096).place(0, "float64", 1)[1]
    with UnixClient(warpline.socket, "north-key") as idle:
        time.sleep(TIMEOUT_SECONDS / 2)
        assert idle.run({"op": "abs", "inputs": [tensor]})[0] == 200
        assert idle.socket.recv(1) == b""
    assert north.run({"op": "abs", "inputs": [tensor]})[0] == 200


def slow_job_in(region, size):
    total, wanted = region.place(64, "float64")
    total[...] = 1
    return slow_job(size) | {"inputs": {"x": region.place(0, "float64", 1)[1]}, "into": [wanted]}, total


def test_a_region_lives_until_its_last_job_ends(north, warpline):
    with UnixClient(warpline.socket, "north-key") as owner:
        region = owner.share(4096)
        job, result = slow_job_in(region, 1500)
        accepted = total(warpline.scrape(), "jobs_accepted_total")
        north.send_job(job)
        eventually(lambda: total(warpline.scrape(), "jobs_accepted_total") > accepted)
    assert (north.answer()[0], result) == (200, 0)
    eventually(lambda: north.run({"op": "abs", "inputs": [job["inputs"]["x"]]})[0] == 404)


def test_a_client_that_dies_during_its_job(north, warpline):
    north.send_job(slow_job_in(north.share(4096), 4000)[0])
    eventually(lambda: total(warpline.scrape(), "jobs_running") == 1)


def test_a_client_that_rewrites_its_region_during_jobs(north, warpline):
    """Indices flip between valid and wild, and pages are taken from under the service."""
    count = 2 * MIB
    region = north.share(32 * MIB + 8000)
    indices, picks = region.place(0, "int64", count)
    picked, wanted = region.place(16 * MIB, "float64", count)
    table = {"dtype": "float64", "data": [7, 7, 7]}
    is_over = threading.Event()

    def rewrite():
        punch_hole = ctypes.CDLL(None).fallocate
        while not is_over.is_set():
            indices[:: count // 64] = 1 << 40
            indices[:: count // 64] = 1
            punch_hole(region.file.fileno(), 3, ctypes.c_long(MIB), ctypes.c_long(MIB))

    rewriter = threading.Thread(target=rewrite)
    rewriter.start()
    try:
        with UnixClient(warpline.socket, "south-key") as south:
            for _ in range(30):
                picked[...] = 0
                status, answer = north.run({"op": "take", "inputs": [table, picks], "into": [wanted]})
                assert np.all(picked == 7) if status == 200 else "out of range" in answer["detail"]
                require_working(south)
    finally:
        is_over.set()
        rewriter.join()
