"""The package's HTTP, against a server that answers with given bytes."""

import contextlib
import io
import shutil
import socket
import ssl
import subprocess
import threading

import numpy as np
import pytest

import warpline as wl
from warpline._service import connection
from warpline._service.bodies import npy_body, read_arrays
from warpline._service.client import Client

VALUES = np.arange(3000.0)
np.save(_file := io.BytesIO(), VALUES)
FILE = _file.getvalue()
OK = b"HTTP/1.1 200 OK\r\n"
WHOLE = OK + b"Content-Length: %d\r\n\r\n%s" % (len(FILE), FILE)


def chunked(content, size):
    chunks = [content[start : start + size] for start in range(0, len(content), size)]
    body = b"".join(b"%X;note=1\r\n%s\r\n" % (len(chunk), chunk) for chunk in chunks)
    return OK + b"transfer-encoding: Chunked\r\n\r\n" + body + b"0\r\nTrailer: 1\r\n\r\n"


@contextlib.contextmanager
def serving(*answers, tls=None, host="127.0.0.1", root=""):
    """A client of a server that takes one connection, answers each head that comes, and hangs up."""
    heads = []

    def serve():
        with contextlib.suppress(OSError), server.accept()[0] as plain:
            peer = tls.wrap_socket(plain, server_side=True) if tls else plain
            with peer, peer.makefile("rb") as source:
                for answer in answers:
                    heads.append(b"".join(iter(lambda: source.readline() or b"\r\n", b"\r\n")))
                    peer.sendall(answer)

    with socket.create_server(("127.0.0.1", 0)) as server:
        (thread := threading.Thread(target=serve, daemon=True)).start()
        client = Client(f"{'https' if tls else 'http'}://{host}:{server.getsockname()[1]}{root}", None, 240, 0)
        client.heads = heads
        yield client
        client.close()
        thread.join()


def fetch(client):
    return client.request("GET", "/", None, read_arrays)


@pytest.mark.parametrize(
    "answer",
    [WHOLE, b"HTTP/1.1 103 Early Hints\r\nLink: a\r\n\r\n" + WHOLE, chunked(FILE, 7), chunked(FILE, 10_000)],
    ids=["whole", "after-hints", "short-chunks", "long-chunks"],
)
@pytest.mark.parametrize("may_poll", [False, True])
def test_a_connection_serves_one_request_after_another(answer, may_poll, monkeypatch):
    monkeypatch.setattr(connection, "MAY_POLL", may_poll)
    monkeypatch.setattr(connection, "POLL_SECONDS", 240)
    with serving(answer, b"HTTP/1.1 204\r\n\r\n", answer) as client:
        np.testing.assert_equal([fetch(client), fetch(client), fetch(client)], [[VALUES], [], [VALUES]])


def test_a_body_may_end_with_its_connection():
    with serving(b"HTTP/1.0 200 OK\n\n" + FILE + FILE) as client:
        np.testing.assert_equal(fetch(client), [VALUES, VALUES])


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (b"", "closed"),
        (OK, "closed"),
        (WHOLE[:-1], "incomplete"),
        (chunked(FILE, 100)[:5000], "incomplete"),
        (OK + b"\r\n" + FILE[:-1], "incomplete"),
        (b"SSH-2.0\r\n\r\n", "not HTTP"),
        (OK + b"Content-Length: -1\r\n\r\n", "not HTTP"),
        (OK + b"Name: value\r\n" * 30_000, "too long"),
    ],
    ids=range(8),
)
def test_a_broken_answer_is_never_taken_for_a_result(answer, cause):
    with serving(answer) as client, pytest.raises(wl.UnreachableError, match=cause):
        fetch(client)


def test_a_refusal_is_heard_while_the_body_is_still_being_sent():
    with (
        serving(b"HTTP/1.1 413 Too Large\r\nContent-Length: 0\r\n\r\n") as client,
        pytest.raises(wl.ServiceError, match="413 Too Large"),
    ):
        client.request("POST", "/", npy_body([np.zeros(1 << 23)]), read_arrays)


def test_a_path_in_the_url_is_escaped_once():
    with serving(WHOLE, root="/a b/%C3%A9é/") as client:
        fetch(client)
    assert client.heads[0].startswith(b"GET /a%20b/%C3%A9%C3%A9/ HTTP/1.1\r\nHost: 127.0.0.1:")


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")
def test_tls_checks_the_certificate_and_its_name(tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    command = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*command.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    monkeypatch.setattr(connection, "_tls", ssl.create_default_context)
    with serving(WHOLE, tls=tls) as client, pytest.raises(wl.UnreachableError, match="self.signed"):
        fetch(client)

    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    with serving(WHOLE, tls=tls, host="localhost") as client, pytest.raises(wl.UnreachableError, match="mismatch"):
        fetch(client)
    with serving(WHOLE, WHOLE, tls=tls) as client:
        np.testing.assert_equal([fetch(client), fetch(client)], [[VALUES], [VALUES]])
