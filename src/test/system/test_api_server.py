"""Kubernetes' API server accepts every folder of deploy/, under the restricted pod security level.

It knows the fields of its own kinds. The custom kinds are defined here without a schema, so only their metadata is
checked.
"""

import itertools
import os
import subprocess
import uuid

import pytest
import yaml

from api_server import api_server
from processes import PATIENCE_SECONDS, ROOT, program

KINDS = {
    path.parent: yaml.safe_load(path.read_text())["kind"] for path in sorted(ROOT.glob("deploy/**/kustomization.yaml"))
}
COMPONENTS = [folder for folder, kind in KINDS.items() if kind == "Component"]
OVERLAYS = [folder for folder, kind in KINDS.items() if kind == "Kustomization" and folder.parent.name == "kubernetes"]
BASE = ROOT / "deploy/kubernetes/base"
CHOICES = [
    (overlay, *components)
    for overlay in OVERLAYS
    for count in range(len(COMPONENTS) + 1)
    for components in itertools.combinations(COMPONENTS, count)
]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """It has what the docs ask of a cluster: the Prometheus operator's kinds, KEDA's, and NVIDIA's runtime class."""
    with api_server(tmp_path_factory.mktemp("kubernetes")) as server:
        server.define("monitoring.coreos.com", "v1", "ServiceMonitor")
        server.define("monitoring.coreos.com", "v1", "PrometheusRule")
        server.define("keda.sh", "v1alpha1", "ScaledObject")
        runtime = {"apiVersion": "node.k8s.io/v1", "kind": "RuntimeClass", "metadata": {"name": "nvidia"}}
        server.accept(runtime | {"handler": "nvidia"})
        yield server


@pytest.fixture
def namespace(cluster):
    """It refuses a pod that is not restricted. Of a workload that would make one, it can only warn."""
    name = f"test-{uuid.uuid4()}"
    labels = {f"pod-security.kubernetes.io/{mode}": "restricted" for mode in ["enforce", "warn"]}
    cluster.accept({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": labels}})
    cluster.accept({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "default"}}, name)
    return name


def build(folder, overlay, *components):
    paths = [os.path.relpath(path, folder) for path in [overlay, *components]]
    (folder / "kustomization.yaml").write_text(yaml.safe_dump({"resources": paths[:1], "components": paths[1:]}))
    built = subprocess.check_output([program("kustomize"), "build", folder], timeout=PATIENCE_SECONDS)
    return list(yaml.safe_load_all(built))


def stateful_set_in(objects):
    [found] = [each for each in objects if each["kind"] == "StatefulSet"]
    return found


def claims_of(stateful_set):
    claim = {"apiVersion": "v1", "kind": "PersistentVolumeClaim"}
    return [claim | template for template in stateful_set["spec"]["volumeClaimTemplates"]]


def pod_of(stateful_set):
    """What its controller would create. The server enforces the security level only on this."""
    template = stateful_set["spec"]["template"]
    names = [claim["metadata"]["name"] for claim in claims_of(stateful_set)]
    volumes = [{"name": name, "persistentVolumeClaim": {"claimName": name}} for name in names]
    return {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": template["metadata"] | {"name": "warpline-0"},
        "spec": template["spec"] | {"volumes": template["spec"]["volumes"] + volumes},
    }


@pytest.mark.parametrize("choice", CHOICES, ids=lambda choice: "+".join(folder.name for folder in choice))
def test_the_server_accepts_an_overlay_and_its_pod(cluster, namespace, tmp_path, choice):
    objects = build(tmp_path, *choice)
    stateful_set = stateful_set_in(objects)
    for each in [*objects, *claims_of(stateful_set), pod_of(stateful_set)]:
        cluster.accept(each, namespace)


def test_the_server_refuses_a_pod_that_is_not_restricted(cluster, namespace, tmp_path):
    stateful_set = stateful_set_in(build(tmp_path, BASE))
    del stateful_set["spec"]["template"]["spec"]["securityContext"]["seccompProfile"]
    [warning] = cluster.create(stateful_set, namespace).warnings
    assert "seccompProfile" in warning
    refusal = cluster.create(pod_of(stateful_set), namespace)
    assert refusal.status == 403
    assert 'violates PodSecurity "restricted' in refusal.body["message"]


def test_the_server_refuses_a_misspelt_field(cluster, namespace, tmp_path):
    stateful_set = stateful_set_in(build(tmp_path, BASE))
    stateful_set["spec"]["template"]["spec"]["tolerances"] = []
    refusal = cluster.create(stateful_set, namespace)
    assert refusal.status == 400
    assert "tolerances" in refusal.body["message"]
