"""Kubernetes' own API server and etcd, on loopback. There is no node and no controller, so nothing runs in it."""

import contextlib
import json
import secrets
import ssl
import urllib.error
import urllib.request
from dataclasses import dataclass

from processes import PATIENCE_SECONDS, eventually, free_port, program, running, self_signed


@dataclass
class Answer:
    status: int
    body: dict
    warnings: list[str]


class ApiServer:
    def __init__(self, port, certificate, token):
        self.url = f"https://127.0.0.1:{port}"
        self.trust = ssl.create_default_context(cafile=certificate)
        self.headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}

    def send(self, path, document=None):
        request = urllib.request.Request(self.url + path, document and json.dumps(document).encode(), self.headers)
        try:
            reply = urllib.request.urlopen(request, context=self.trust, timeout=PATIENCE_SECONDS)
        except urllib.error.HTTPError as refusal:
            reply = refusal
        with reply:
            body = json.load(reply) if reply.headers.get_content_type() == "application/json" else {}
            return Answer(reply.status, body, reply.headers.get_all("Warning", []))

    def create(self, document, namespace=None):
        """An unknown field is an error, as it is for kubectl."""
        version = document["apiVersion"]
        group = f"/apis/{version}" if "/" in version else f"/api/{version}"
        scope = f"/namespaces/{namespace}" if namespace else ""
        return self.send(f"{group}{scope}/{plural_of(document['kind'])}?fieldValidation=Strict", document)

    def accept(self, document, namespace=None):
        answer = self.create(document, namespace)
        assert (answer.status, answer.warnings) == (201, []), (document["kind"], answer.body.get("message"))

    def define(self, group, version, kind):
        """Adds a custom kind whose `spec` may hold anything."""
        schema = {
            "type": "object",
            "properties": {"spec": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}},
        }
        self.accept(
            {
                "apiVersion": "apiextensions.k8s.io/v1",
                "kind": "CustomResourceDefinition",
                "metadata": {"name": f"{plural_of(kind)}.{group}"},
                "spec": {
                    "group": group,
                    "scope": "Namespaced",
                    "names": {"kind": kind, "plural": plural_of(kind)},
                    "versions": [
                        {"name": version, "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}}
                    ],
                },
            }
        )
        eventually(lambda: self.send(f"/apis/{group}/{version}/{plural_of(kind)}").status == 200)

    def is_ready(self):
        try:
            return self.send("/readyz").status == 200
        except urllib.error.URLError:
            return False


def plural_of(kind):
    return kind.lower() + ("es" if kind.endswith("s") else "s")


@contextlib.contextmanager
def api_server(folder):
    etcd, server = program("etcd"), program("kube-apiserver")
    certificate, key = self_signed(folder)
    tokens, token = folder / "tokens", secrets.token_hex()
    tokens.write_text(f"{token},admin,admin,system:masters\n")
    port, clients, peers = free_port(), f"http://127.0.0.1:{free_port()}", f"http://127.0.0.1:{free_port()}"
    store = [
        etcd,
        f"--data-dir={folder}/etcd",
        "--unsafe-no-fsync",
        f"--listen-client-urls={clients}",
        f"--advertise-client-urls={clients}",
        f"--listen-peer-urls={peers}",
        f"--initial-advertise-peer-urls={peers}",
        f"--initial-cluster=default={peers}",
    ]
    command = [
        server,
        f"--etcd-servers={clients}",
        "--bind-address=127.0.0.1",
        f"--secure-port={port}",
        "--advertise-address=127.0.0.1",
        # It would publish that address to pods, and refuses to for loopback.
        "--endpoint-reconciler-type=none",
        "--service-cluster-ip-range=10.0.0.0/24",
        f"--tls-cert-file={certificate}",
        f"--tls-private-key-file={key}",
        f"--token-auth-file={tokens}",
        "--authorization-mode=RBAC",
        "--service-account-issuer=https://127.0.0.1",
        f"--service-account-key-file={key}",
        f"--service-account-signing-key-file={key}",
    ]
    with (
        running(store, folder / "etcd.log", "ready to serve client requests"),
        running(command, folder / "apiserver.log", "Serving securely"),
    ):
        cluster = ApiServer(port, certificate, token)
        eventually(cluster.is_ready)
        yield cluster
