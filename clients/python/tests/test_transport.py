"""Retries, keys and broken connections, through a proxy of the test's own in front of the service."""

import http.client
import http.server
import io
import json
import socket
import sys
import threading
import urllib.parse

import numpy as np
import pytest

import warpline as wl
from service import URL, noise, same
from warpline._service import client, progress


class Proxy(http.server.BaseHTTPRequestHandler):
    """Gives the answers in the server's `script` first, and then the service's."""

    protocol_version = "HTTP/1.1"

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        path = self.path.removeprefix("/behind")
        if path != "/v1/kept":
            self.server.seen.append((path, self.headers, body))
        if self.server.script and path != "/v1/kept":
            status, headers, content = self.server.script.pop(0)
        else:
            onward = http.client.HTTPConnection(urllib.parse.urlsplit(URL).netloc)
            onward.request(
                "POST", path, body, {k: v for k, v in self.headers.items() if k not in ("Authorization", "Host")}
            )
            answer = onward.getresponse()
            status, headers, content = answer.status, {"Content-Type": answer.headers["Content-Type"]}, answer.read()
            onward.close()
        self.send_response(status)
        chunked = self.server.is_chunked
        framing = {"Transfer-Encoding": "chunked"} if chunked else {"Content-Length": len(content)}
        for name, value in (headers | framing).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(
            (b"%x\r\n%s\r\n" % (len(content), content)) * bool(content) + b"0\r\n\r\n" if chunked else content
        )
        self.close_connection = self.server.hangs_up

    def log_message(self, *_):
        pass


@pytest.fixture
def proxy():
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as server:
        server.script, server.seen, server.hangs_up, server.is_chunked = [], [], False, False
        threading.Thread(target=server.serve_forever).start()
        wl.connect(f"http://127.0.0.1:{server.server_port}/behind/", key="secret\n", retry_for=10)
        yield server
        wl.connect()
        server.shutdown()


@pytest.fixture
def pauses(monkeypatch):
    monkeypatch.setattr(client, "sleep", (seconds := []).append)
    return seconds


def problem(status, code, headers=None, **more):
    content = json.dumps({"code": code, "detail": f"It is {code}.", **more}).encode()
    return status, {"Content-Type": "application/problem+json", **(headers or {})}, content


def test_a_busy_service_is_asked_again_when_it_says(proxy, pauses):
    proxy.script += [problem(429, "overloaded", {"Retry-After": "3"}), (503, {}, b"<html>")]
    same(wl.asarray(noise(100_000)) * 2, noise(100_000) * 2)
    assert [int(pause) for pause in pauses] == [3, 1]
    assert {headers["Authorization"] for _, headers, _ in proxy.seen} == {"Bearer secret"}


def test_but_not_for_ever(proxy, pauses):
    proxy.script += [problem(429, "overloaded", {"Retry-After": "4"})] * 9
    with pytest.raises(wl.ServiceError, match="It is overloaded"):
        np.asarray(wl.ones(1))
    assert len(pauses) == 2


def test_other_refusals_are_final(proxy):
    proxy.script.append(problem(401, "unauthenticated"))
    with pytest.raises(wl.ServiceError, match="It is unauthenticated"):
        np.asarray(wl.ones(1))
    assert len(proxy.seen) == 1


@pytest.mark.parametrize("habit", ["hangs_up", "is_chunked"])
def test_a_proxy_may_close_connections_and_chunk_answers(proxy, habit):
    setattr(proxy, habit, True)
    for i in range(3):
        same(wl.ones(2) * i, [float(i)] * 2)
    assert len(wl.run("qr", np.eye(2))) == 2


def test_a_jit_call_sends_no_steps_and_is_prepared_again_if_forgotten(proxy):
    double = wl.jit(lambda x: x * 2)
    same(double(wl.asarray(1)), 2)
    proxy.script.append(problem(404, "not-found", missing=double(wl.asarray(1))._node.step.prepared.name()))
    same(double(wl.asarray(2)), 4)
    assert [path for path, _, _ in proxy.seen] == ["/v1/prepared", "/v1/jobs", "/v1/jobs", "/v1/prepared", "/v1/jobs"]
    assert all(b"steps" not in body and headers["Prefer"] == "compiled" for _, headers, body in proxy.seen[1:3])


def test_no_service_is_an_error_that_says_what_to_do(proxy):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        wl.connect(f"http://127.0.0.1:{unused.getsockname()[1]}")
        with pytest.raises(ConnectionError, match="WARPLINE_URL"):
            np.asarray(wl.ones(1))


@pytest.mark.parametrize(
    "settings", [{"url": "localhost:8080"}, {"url": "http://me:secret@127.0.0.1"}, {"key": "secret\r\nX: 1"}]
)
def test_bad_settings_are_refused_without_repeating_a_secret(settings):
    with pytest.raises(ValueError, match="must|cannot|may") as caught:
        wl.connect(**settings)
    assert "secret" not in str(caught.value)


@pytest.mark.parametrize("is_terminal", [True, False])
def test_a_long_transfer_shows_progress_on_a_terminal(monkeypatch, is_terminal):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    monkeypatch.setattr(sys, "stderr", shown := type("Stream", (io.StringIO,), {"isatty": lambda _: is_terminal})())
    np.asarray(wl.asarray(np.ones(1 << 20)) + 1)
    assert [verb in shown.getvalue() and "of 8 MiB" in shown.getvalue() for verb in ("Sending", "Fetching")] == [
        is_terminal
    ] * 2
