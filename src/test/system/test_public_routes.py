"""The routes that need no key say nothing of tenants, pipelines, tensors or streams."""

import json
import re
import subprocess

import pytest

from jobs import ASYNC, pipeline_adding
from processes import METRICS_KEY, OPERATOR, PATIENCE_SECONDS, eventually, program, service, total

KEYS = {"private-north": "north-key", "private-south": "south-key"}
PLAIN = {"Accept": "text/plain"}
STRANGERS = [{}, {"Authorization": "Bearer north-key"}, {"Authorization": f"Bearer {METRICS_KEY[:-1]}"}]


def stream_of(tenant):
    return {
        "pipeline": "private-pipeline",
        "source": {"topic": f"{tenant}.private-source", "format": "json"},
        "inputs": {"x": {"field": "/x"}},
        "sinks": [{"topic": f"{tenant}.private-sink"}],
    }


def work(warpline, tenant, headers):
    assert warpline.send("PUT", "/v1/tensors/private-tensor", {"data": [1]}, headers)[0] == 201
    assert warpline.send("PUT", "/v1/pipelines/private-pipeline", pipeline_adding(1), headers)[0] == 201
    assert warpline.send("PUT", "/v1/streams/private-stream", stream_of(tenant), headers)[0] == 201
    job = {"x": {"tensor": "private-tensor"}}
    for path in ["/v1/ops/private-pipeline", "/v1/ops/abs"]:
        assert warpline.send("POST", path, job, headers)[0] == 200
    assert warpline.send("POST", "/v1/ops/private-mistake", job, headers | ASYNC)[0] == 404


def text_of(warpline, path, headers=None):
    return warpline.send("GET", path, None, headers)[1].decode()


@pytest.fixture(scope="module")
def warpline(tmp_path_factory):
    """Two tenants have worked, and a dependency is down for a cause that has a name in it."""
    folder = tmp_path_factory.mktemp("public")
    keys = folder / "private-keys"
    keys.write_text("".join(f"{tenant}:{key}\n" for tenant, key in KEYS.items()))
    with service(folder, WARPLINE_API_KEYS_FILE=str(keys), WARPLINE_DEVICES="cpu") as running:
        for tenant, key in KEYS.items():
            work(running, tenant, {"Authorization": f"Bearer {key}"})
        keys.unlink()
        eventually(lambda: "down" in text_of(running, "/q/health/ready"))
        yield running


def test_no_public_route_has_a_name(warpline):
    routes = json.loads(text_of(warpline, "/q/openapi?format=json"))["paths"]
    paths = [path for path, methods in routes.items() if methods.get("get", {}).get("security") == [{}]]
    assert {"/", "/q/metrics", "/q/health/ready", "/v2/health/ready"} <= set(paths)
    paths += ["/q/health", "/q/health/started", "/q/health/well", "/q/health/group", "/q/health/ready/", "/q/absent"]
    paths += ["/q/metrics/", "/q/metrics/prometheus", "//q/metrics", "/q/./metrics", "/q/%6detrics", "/q/%68ealth"]
    for path in paths:
        for headers in STRANGERS:
            assert "private-" not in text_of(warpline, path, headers), (path, headers)


def test_the_metrics_key_shows_names_and_causes_and_nothing_else(warpline):
    metrics = warpline.scrape()
    assert total(metrics, "jobs_accepted_total", 'tenant="private-north"') == 2
    assert total(metrics, "jobs_total", 'op="private-pipeline"') == 2
    assert 'stream="private-stream"' in metrics
    assert "private-keys" in text_of(warpline, "/q/health/ready", OPERATOR)
    assert '"api-keys-file": "down"' in text_of(warpline, "/q/health/ready")
    assert warpline.send("GET", "/v1/tensors", None, OPERATOR)[0] == 401


@pytest.mark.parametrize("accept", [{}, PLAIN], ids=["openmetrics", "plain"])
def test_without_it_the_same_series_come_summed(warpline, accept):
    named, summed = (text_of(warpline, "/q/metrics", accept | key) for key in [OPERATOR, {}])

    def families(metrics):
        return sorted(re.findall(r"^# (?:TYPE .*|EOF)", metrics, re.MULTILINE))

    assert families(summed) == families(named)
    for name, amount in [("jobs_total", 6), ("job_duration_seconds_count", 4), ("stored_bytes", 16)]:
        assert total(summed, name) == total(named, name) == amount
    assert total(summed, "job_duration_seconds_count", 'op="other"') == 2
    assert total(summed, "jobs_total", 'op="abs"') == 2
    series = re.findall(r"^([^#].*) \S+$", summed, re.MULTILINE)
    assert len(series) == len(set(series))


def test_prometheus_can_read_the_summed_series(warpline):
    scrape = text_of(warpline, "/q/metrics", PLAIN)
    check = [program("promtool"), "check", "metrics"]
    done = subprocess.run(check, input=scrape, capture_output=True, text=True, timeout=PATIENCE_SECONDS)
    # Status 3 is for advice on names, which the JVM's series draw.
    assert done.returncode in (0, 3), done.stderr


def test_without_authentication_only_a_page_under_a_foreign_name_is_a_stranger(tmp_path):
    with service(tmp_path, WARPLINE_DEVICES="cpu") as warpline:
        work(warpline, "default", {})
        assert "private-pipeline" in text_of(warpline, "/q/metrics")
        foreign = text_of(warpline, "/q/metrics", {"Host": "rebound.example"})
        assert "private-" not in foreign
        assert total(foreign, "jobs_accepted_total") == 2
