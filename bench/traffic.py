"""The soak's clients. They check every answer against NumPy, and some of them vanish."""

import random
import socket
import struct
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection

from clients import PATIENCE_SECONDS, head_of
from formats import FORMATS, Encoded, as_npy
from workloads import PIPELINE_NAME, Job, fifty_signatures, product, real, row_sums, signal_of, solve

VANISHING_SHARE = 0.05
PAUSE_AFTER_REFUSAL_SECONDS = 0.01
RESET_ON_CLOSE = struct.pack("ii", 1, 0)

type Request = tuple[Job, Encoded]


def small_requests() -> list[Request]:
    """Jobs of one signature have different data, so that an answer to the wrong job is a wrong answer."""
    plain = [*fifty_signatures(), *fifty_signatures(), *(Job(PIPELINE_NAME, real(8, 512)) for _ in range(10))]
    return [(job, as_npy(job)) for job in plain] + in_every_format(0)


def medium_requests() -> list[Request]:
    plain = [product(256), product(256), product(700), Job("fft", signal_of(100, 1000)), row_sums(300, 2000)]
    return [(job, as_npy(job)) for job in plain] + in_every_format(40)


def large_requests() -> list[Request]:
    plain = [solve(8192), product(2048), Job("fft", signal_of(4096, 1024)), row_sums(4096, 4096)]
    return [(job, as_npy(job)) for job in plain]


def in_every_format(extra_systems: int) -> list[Request]:
    jobs = [solve(1 + extra_systems) for _ in FORMATS]
    return [(job, encode(job)) for job, encode in zip(jobs, FORMATS.values(), strict=True)]


KINDS = {"small": small_requests, "medium": medium_requests, "large": large_requests}


def vanish(port: int, request: Encoded) -> str:
    """Leaves in the middle of the upload, of the job or of the download, with a close or a reset."""
    moment = random.choice(["upload", "job", "download"])
    with socket.create_connection(("127.0.0.1", port), PATIENCE_SECONDS) as peer:
        if random.random() < 0.5:
            peer.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, RESET_ON_CLOSE)
        peer.sendall(head_of(request.path, len(request.body), request.headers))
        peer.sendall(memoryview(request.body)[: random.randrange(len(request.body)) if moment == "upload" else None])
        if moment == "download":
            peer.recv(1)
    return f"vanished in the {moment}"


def ask(connection: HTTPConnection, job: Job, request: Encoded) -> str:
    connection.request("POST", request.path, request.body, request.headers)
    response = connection.getresponse()
    answer = response.read()
    if response.status == 429 and response.getheader("Retry-After"):
        time.sleep(PAUSE_AFTER_REFUSAL_SECONDS)
        return "refused with 429"
    if response.status != 200:
        raise RuntimeError(f"{response.status}: {answer[:300]!r}")
    job.require_right(request.read(answer))
    return "right"


def talk(port: int, requests: list[Request], until: float) -> Counter[str]:
    outcomes: Counter[str] = Counter()
    connection = HTTPConnection("127.0.0.1", port, timeout=PATIENCE_SECONDS)
    while time.monotonic() < until:
        job, request = random.choice(requests)
        try:
            outcomes[vanish(port, request) if random.random() < VANISHING_SHARE else ask(connection, job, request)] += 1
        except Exception as failure:
            outcomes[f"FAILED {failure!r}"] += 1
            connection.close()
    connection.close()
    return outcomes


def run_clients(port: int, kind: str, count: int, seconds: int) -> Counter[str]:
    requests = KINDS[kind]()
    until = time.monotonic() + seconds
    with ThreadPoolExecutor(count) as clients:
        return sum(clients.map(lambda _: talk(port, requests, until), range(count)), Counter())
