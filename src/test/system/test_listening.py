"""Where the service listens, and whom it answers there."""

import io
import json
import os
import socket
import ssl
import subprocess
import urllib.request

import numpy as np
import pytest

from processes import APP, PATIENCE_SECONDS, ROOT, Service, command_of, eventually, free_port, program, running, service

JOB = {"op": "sum", "inputs": {"x": [1, 2]}}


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
    ],
)
def test_it_refuses_to_start_and_says_why(settings, given, reason):
    ended = subprocess.run(
        command_of(APP), env=os.environ | settings | given, capture_output=True, timeout=PATIENCE_SECONDS
    )
    output = (ended.stdout + ended.stderr).decode()
    assert ended.returncode == 1
    assert reason in output
    assert "-secret" not in output
    assert "Listening" not in output


@pytest.mark.parametrize("given", [{"WARPLINE_ALLOW_UNAUTHENTICATED": "true"}, {"WARPLINE_API_KEYS": "north:key"}])
def test_a_key_or_the_setting_lets_it_listen_everywhere(tmp_path, settings, given):
    without_network = [program("unshare"), "--net", "--map-root-user", *command_of(APP)]
    log = tmp_path / "log"
    with running(without_network, log, "Listening on: http://0.0.0.0", QUARKUS_HTTP_HOST="0.0.0.0", **settings | given):
        assert ("Anyone who can connect" in log.read_text()) == ("WARPLINE_ALLOW_UNAUTHENTICATED" in given)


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
    certificate, key = tmp_path / "tls.crt", tmp_path / "tls.key"
    request = ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=warpline"]
    request += ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run([program("openssl"), *request], check=True, capture_output=True)
    plain = free_port()
    settings |= {
        "QUARKUS_HTTP_PORT": str(plain),
        "QUARKUS_HTTP_SSL_PORT": "0",
        "QUARKUS_HTTP_SSL_CERTIFICATE_FILES": str(certificate),
        "QUARKUS_HTTP_SSL_CERTIFICATE_KEY_FILES": str(key),
        "QUARKUS_HTTP_INSECURE_REQUESTS": "disabled",
        "WARPLINE_API_KEYS": "north:key",
    }
    with running(command_of(APP), tmp_path / "log", r"Listening on: (https://127.0.0.1:\d+)", **settings) as listening:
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
    with running(command_of(ROOT / "target/management-app"), log, ready, **settings) as listening:
        clients, operators = Service(listening[1], log), Service(port, log)
        key = {"Authorization": "Bearer key"}
        for path in ["/q/metrics", "/q/health/live", "/q/health/ready", "/q/openapi"]:
            assert (operators.send("GET", path)[0], clients.send("GET", path, None, key)[0]) == (200, 404), path
        assert [clients.send("POST", "/v1/jobs", JOB, headers)[0] for headers in [{}, key]] == [401, 200]
        assert operators.send("POST", "/v1/jobs", JOB, key)[0] == 404
        assert clients.send("GET", "/")[0] == 200
