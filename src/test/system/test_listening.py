"""Where the service listens, and whom it answers there."""

import http.client
import io
import json
import os
import re
import socket
import ssl
import subprocess
import urllib.request

import numpy as np
import pytest

from processes import (
    APP,
    PATIENCE_SECONDS,
    ROOT,
    Service,
    command_of,
    eventually,
    free_port,
    program,
    running,
    self_signed,
    service,
    total,
)

JOB = {"op": "sum", "inputs": {"x": [1, 2]}}
LONG_KEY = "sixteen-letters!"


@pytest.fixture
def settings(tmp_path):
    return {"QUARKUS_HTTP_PORT": "0", "WARPLINE_DATA_DIR": str(tmp_path / "data"), "WARPLINE_DEVICES": "cpu"}


@pytest.mark.parametrize(
    ("given", "reason"),
    [
        ({"QUARKUS_HTTP_HOST": "0.0.0.0"}, "WARPLINE_ALLOW_UNAUTHENTICATED=true"),
        ({"QUARKUS_HTTP_HOST": "::", "WARPLINE_API_KEYS": ""}, "without authentication"),
        ({"WARPLINE_API_KEYS": "north:good${a-secret},lone-secret"}, "Entry 2 on line 1 of WARPLINE_API_KEYS"),
        ({"WARPLINE_API_KEYS_FILE": "absent.txt"}, "NoSuchFileException"),
        ({"WARPLINE_OIDC_ISSUER": "https://127.0.0.1:1"}, "WARPLINE_OIDC_AUDIENCE"),
        ({"WARPLINE_API_KEY": "north:a-secret"}, "WARPLINE_API_KEY is not a setting. Did you mean WARPLINE_API_KEYS?"),
        ({"WARPLINE_DATABASE_URL": "", "WARPLINE_RETENTION": "7"}, "WARPLINE_RETENTION cannot be '7'."),
    ],
)
def test_it_refuses_to_start_and_says_why(settings, given, reason):
    assert reason in refusal_of(command_of(APP), settings | given)


def refusal_of(command, settings):
    ended = subprocess.run(command, env=os.environ | settings, capture_output=True, timeout=PATIENCE_SECONDS)
    output = (ended.stdout + ended.stderr).decode()
    assert ended.returncode == 1
    assert "-secret" not in output
    assert "Listening" not in output
    return output


def everywhere():
    """The command of a service that may listen on every address, since it has a network to itself."""
    return [program("unshare"), "--net", "--map-root-user", "env", "QUARKUS_HTTP_HOST=0.0.0.0", *command_of(APP)]


@pytest.mark.parametrize("short", ["WARPLINE_API_KEYS", "WARPLINE_METRICS_KEY"])
def test_beyond_loopback_a_short_key_is_refused(settings, short):
    settings |= {"WARPLINE_API_KEYS": f"north:{LONG_KEY}", short: "north:a-secret"}
    assert f"{short} has a key that could be guessed" in refusal_of(everywhere(), settings)


@pytest.mark.parametrize(
    ("given", "foreign_status"),
    [({"WARPLINE_ALLOW_UNAUTHENTICATED": "true"}, 403), ({"WARPLINE_API_KEYS": f"north:{LONG_KEY}"}, 200)],
)
def test_beyond_loopback_a_foreign_name_needs_authentication(tmp_path, settings, given, foreign_status):
    log, way_in = tmp_path / "log", tmp_path / "socket"
    settings |= {"QUARKUS_HTTP_DOMAIN_SOCKET_ENABLED": "true", "QUARKUS_HTTP_DOMAIN_SOCKET": str(way_in)}

    def status_under(name):
        command = [program("curl"), "-s", "-o", os.devnull, "-w", "%{http_code}", "--unix-socket", way_in]
        command += ["--noproxy", "*", "--oauth2-bearer", LONG_KEY, f"http://{name}:8080/v1/tensors"]
        return int(subprocess.check_output(command, timeout=PATIENCE_SECONDS))

    with running(everywhere(), log, "Listening on: http://0.0.0.0", **settings | given):
        assert ("Anyone who can connect" in log.read_text()) == ("WARPLINE_ALLOW_UNAUTHENTICATED" in given)
        assert status_under("rebound.example") == foreign_status
        for name in ["localhost", "warpline", "warpline.default", "warpline.jobs.svc.cluster.local"]:
            assert status_under(name) == 200, name


def test_the_first_lines_of_the_log_say_what_is_in_use(tmp_path):
    others = {"WARPLINE_PORT": "tcp://10.0.0.1:8080", "WARPLINE_URL": "http://localhost:8080"}
    with service(tmp_path, WARPLINE_MAX_STORED_SIZE="1.5Gi", **others) as warpline:
        assert total(warpline.scrape(), "stored_limit_bytes") == 1.5 * 2**30
        assert re.findall(r" INFO +(.*)", warpline.log.read_text())[:3] == [
            "Authentication: none, so every client is the tenant 'default'.",
            f"Store: SQLite in {tmp_path}/data.",
            "Kafka: off, since KAFKA_BOOTSTRAP_SERVERS is not set.",
        ]


def test_by_default_only_this_machine_and_its_own_page_get_in(tmp_path):
    with service(tmp_path, WARPLINE_ALLOWED_HOSTS="gpu.example") as warpline:
        port = warpline.address.split(":")[1]
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection(("127.0.0.2", port))
        for status, headers in [
            (200, {"Origin": warpline.url}),
            (200, {"Host": "gpu.example", "Origin": "https://gpu.example"}),
            (403, {"Origin": "https://other.example"}),
            (403, {"Origin": "http://127.0.0.1:1"}),
            (403, {"Host": f"rebound.example:{port}", "Origin": f"http://rebound.example:{port}"}),
            (403, {"Host": f"rebound.example:{port}"}),
        ]:
            assert warpline.send("POST", "/v1/jobs", JOB, headers)[0] == status, headers
            assert warpline.send("GET", "/v1/tensors", None, headers)[0] == status, headers
        assert json.loads(warpline.send("GET", "/v1/status")[1])["jobs"]["accepted"] == 2


def test_a_file_of_keys_is_followed(tmp_path):
    keys = tmp_path / "keys"
    keys.write_text("north:old\n")
    with service(tmp_path, WARPLINE_API_KEYS_FILE=str(keys)) as warpline:

        def status_with(key):
            return warpline.send("POST", "/v1/jobs", JOB, {"Authorization": f"Bearer {key}"})[0]

        assert (status_with("old"), status_with("new")) == (200, 401)
        keys.write_text("north:new\n")
        eventually(lambda: (status_with("old"), status_with("new")) == (401, 200))


def test_tls_carries_large_bodies_and_closes_the_plain_port(tmp_path, settings):
    certificate, key = self_signed(tmp_path)
    plain = free_port()
    settings |= {
        "QUARKUS_HTTP_PORT": str(plain),
        "QUARKUS_HTTP_SSL_PORT": "0",
        "QUARKUS_HTTP_SSL_CERTIFICATE_FILES": str(certificate),
        "QUARKUS_HTTP_SSL_CERTIFICATE_KEY_FILES": str(key),
        "QUARKUS_HTTP_INSECURE_REQUESTS": "disabled",
        "WARPLINE_API_KEYS": "north:key",
    }
    with running(command_of(APP), tmp_path / "log", r"Listening on: (https://127.0.0.1:\d+)", **settings) as (
        listening,
        _,
    ):
        x = np.random.default_rng(0).random(3 << 20)
        body = io.BytesIO()
        np.save(body, x)
        job = urllib.request.Request(
            listening[1] + "/v1/ops/negative", body.getvalue(), {"Authorization": "Bearer key"}
        )
        with urllib.request.urlopen(
            job, context=ssl.create_default_context(cafile=certificate), timeout=PATIENCE_SECONDS
        ) as reply:
            np.testing.assert_array_equal(np.load(io.BytesIO(reply.read())), -x)
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection(("127.0.0.1", plain))


def test_the_management_build_keeps_metrics_and_probes_off_the_clients_port(tmp_path, settings):
    port = free_port()
    settings |= {"QUARKUS_MANAGEMENT_PORT": str(port), "WARPLINE_API_KEYS": "north:key"}
    ready = rf"Listening on: http://127.0.0.1:(\d+)\. Management interface listening on http://127.0.0.1:{port}"
    log = tmp_path / "log"
    with running(command_of(ROOT / "target/management-app"), log, ready, **settings) as (listening, _):
        clients, operators = Service(listening[1], log), Service(port, log)
        key = {"Authorization": "Bearer key"}
        for path in ["/q/metrics", "/q/health/live", "/q/health/ready", "/q/openapi"]:
            assert (operators.send("GET", path)[0], clients.send("GET", path, None, key)[0]) == (200, 404), path
        assert [clients.send("POST", "/v1/jobs", JOB, headers)[0] for headers in [{}, key]] == [401, 200]
        assert 'tenant="north"' in operators.send("GET", "/q/metrics")[1].decode()
        assert operators.send("POST", "/v1/jobs", JOB, key)[0] == 404
        assert clients.send("GET", "/")[0] == 200


def test_a_loop_of_small_jobs_is_served_where_there_are_cores_to_poll_with(tmp_path):
    with service(tmp_path, JAVA_TOOL_OPTIONS="-XX:ActiveProcessorCount=4") as warpline:
        connection = http.client.HTTPConnection(warpline.address, timeout=PATIENCE_SECONDS)
        for number in range(300):
            connection.request("POST", "/v1/ops/sum", json.dumps({"x": [number, 1]}))
            assert json.load(connection.getresponse())["outputs"]["result"]["data"] == number + 1
        connection.close()
