"""The packaged service, a Kafka broker and plain HTTP servers, of a test's own on free loopback ports."""

import contextlib
import http.server
import json
import os
import re
import shutil
import socket
import subprocess
import threading
import time
import urllib.error
import urllib.request
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[3]
APP = Path(os.environ.get("WARPLINE_TEST_APP", ROOT / "target/quarkus-app"))
# For whatever must happen sooner or later. Only a test that fails waits so long.
PATIENCE_SECONDS = 240
QUICK_JIT = "-XX:TieredStopAtLevel=1"
METRICS_KEY = "the-metrics-key-of-the-tests"
OPERATOR = {"Authorization": f"Bearer {METRICS_KEY}"}


def program(name):
    """Skips the test if the program is not installed, unless WARPLINE_TEST_SERVERS promises everything."""
    path = shutil.which(name)
    if path is None:
        (pytest.fail if os.environ.get("WARPLINE_TEST_SERVERS") == "true" else pytest.skip)(f"{name} is not installed")
    return path


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def self_signed(folder):
    """Makes a certificate for 127.0.0.1. Returns its file and its key's."""
    certificate, key = folder / "tls.crt", folder / "tls.key"
    request = ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=loopback"]
    request += ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run([program("openssl"), *request], check=True, capture_output=True)
    return certificate, key


def eventually(probe):
    """Returns the probe's first true value."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (value := probe()):
        assert time.monotonic() < deadline, f"still {value!r} after {PATIENCE_SECONDS} s"
        time.sleep(0.1)
    return value


@contextlib.contextmanager
def running(command, log, ready, **environment):
    """Yields the match of the pattern `ready` in the command's output, and its process id. It is killed afterwards."""
    with log.open("w") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output, env=os.environ | environment, cwd=ROOT)
    try:
        eventually(lambda: process.poll() is not None or re.search(ready, log.read_text()))
        assert process.poll() is None, log.read_text()
        yield re.search(ready, log.read_text()), process.pid
    finally:
        process.kill()
        process.wait()


class Service:
    def __init__(self, port, log, pid=None):
        self.address = f"127.0.0.1:{port}"
        self.url = f"http://{self.address}"
        self.log = log
        self.pid = pid

    def send(self, method, path, body=None, headers=None):
        """Returns the status and the body. A dict is sent as JSON."""
        data = json.dumps(body).encode() if isinstance(body, dict) else body
        request = urllib.request.Request(self.url + path, data, headers or {}, method=method)
        try:
            with urllib.request.urlopen(request, timeout=PATIENCE_SECONDS) as reply:
                return reply.status, reply.read()
        except urllib.error.HTTPError as refusal:
            with refusal:
                return refusal.code, refusal.read()

    def scrape(self):
        return self.send("GET", "/q/metrics", None, OPERATOR)[1].decode()


def total(metrics, name, label=""):
    """The sum of those series of a scrape whose labels have this text."""
    values = re.findall(rf"^warpline_{name}(\{{.*}})? (\S+)$", metrics, re.M)
    assert values, name
    return sum(float(value) for labels, value in values if label in labels)


def command_of(app):
    java = Path(os.environ["JAVA_HOME"], "bin/java")
    # An AOT cache starts the build that recorded it, whichever jar is named.
    cached = [f"@{ROOT}/src/test/service.options"] if app == APP else []
    return [java, *cached, "-Xmx1g", QUICK_JIT, "-jar", app / "quarkus-run.jar"]


@contextlib.contextmanager
def service(folder, **settings):
    log = folder / "service.log"
    defaults = {
        "QUARKUS_HTTP_PORT": "0",
        "WARPLINE_DATA_DIR": str(folder / "data"),
        "WARPLINE_METRICS_KEY": METRICS_KEY,
    }
    with running(command_of(APP), log, r"Listening on: http://[\d.]+:(\d+)", **defaults | settings) as (listening, pid):
        yield Service(listening.group(1), log, pid)


def running_broker(command, folder):
    settings = {"WARPLINE_BROKER_DIR": str(folder / "broker"), "JAVA_OPTS": QUICK_JIT}
    return running(command, folder / "broker.log", "Kafka Server started", **settings)


@contextlib.contextmanager
def broker(folder):
    """Yields its address. It makes topics on first use."""
    port, controller = free_port(), free_port()
    command = [
        ROOT / "bin/kafka",
        str(port),
        f"listeners=PLAINTEXT://127.0.0.1:{port},CONTROLLER://127.0.0.1:{controller}",
        f"controller.quorum.voters=1@127.0.0.1:{controller}",
    ]
    with running_broker(command, folder):
        yield f"127.0.0.1:{port}"


def shell(commands, warpline, kafka="", folder=None):
    """The output of a page's commands, with these servers in the place of the usual ones."""
    commands = commands.replace("localhost:8080", warpline.address).replace("127.0.0.1:9092", kafka)
    strict = 'curl() { command curl --silent --fail-with-body "$@"; }\n'
    bash = ["bash", "-eo", "pipefail", "-c", strict + commands]
    return subprocess.check_output(bash, cwd=folder, timeout=PATIENCE_SECONDS)


def commands_and_answers(page):
    """Each block of commands, and the fields of the last one's answer that the page shows."""
    blocks = re.findall(r"^```sh\n(.*?)^```\n(?:```json\n(.*?)^```$)?", page, re.M | re.S)
    assert blocks
    return [(commands, json.loads(shown or "{}")) for commands, shown in blocks]


@contextlib.contextmanager
def serving(handler):
    """Yields the address of an HTTP server."""
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            yield f"127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
