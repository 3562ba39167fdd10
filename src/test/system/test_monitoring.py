"""The dashboard and the alerts, against promtool and a real Prometheus.

That Prometheus is started as Compose starts it, and has two targets: the service under traffic, and a scrape that was
recorded on a GPU. Each has a namespace of its own, and a query is put to one of them, so neither can stand in for
the other.
"""

import contextlib
import functools
import http.server
import json
import math
import re
import shutil
import subprocess
import urllib.parse
from pathlib import Path
from string import Template

import pytest
import yaml

from processes import (
    METRICS_KEY,
    PATIENCE_SECONDS,
    ROOT,
    Service,
    broker,
    eventually,
    free_port,
    program,
    running,
    service,
    serving,
)

MONITORING = ROOT / "deploy/monitoring"
COMPOSE = ROOT / "deploy/compose"
DASHBOARD = json.loads((MONITORING / "dashboard.json").read_text())
PANELS = [panel for panel in DASHBOARD["panels"] if panel["type"] != "row"]
GROUPS = yaml.safe_load((MONITORING / "alerts.yaml").read_text())["spec"]["groups"]
ALERTS = {rule["alert"]: rule for group in GROUPS for rule in group["rules"]}
[START_SCRIPT] = yaml.safe_load((COMPOSE / "compose.yaml").read_text())["services"]["prometheus"]["command"]

GPU_SCRAPE = Path(__file__).with_name("gpu-scrape.txt")
GPU_ONLY = re.compile('warpline_(gpu|kernel)_|device=~"gpu')

# These two need more than their document: files for the inputs, and tensors that an earlier job kept.
SEEDS = [
    path for path in sorted(ROOT.glob("seeds/*/job.json")) if path.parent.name not in ("solve-batch", "factor-once")
]
SINGULAR = {"op": "inv", "inputs": {"a": [[1, 2], [2, 4]]}}
STREAM = {
    "pipeline": "add",
    "source": {"topic": "counts", "format": "json"},
    "inputs": {"a": {"field": "/count"}},
    "state": {"b": {"initial": 0, "next": "result"}},
    "sinks": [{"topic": "totals", "outputs": ["result"]}],
}


def selectors(expression):
    """The name and the matchers of each series in a PromQL expression."""
    groupings = r"\b(?:by|without|on|ignoring)\s*\([^)]*\)|\[[^]]*\]"
    keywords = {"and", "or", "unless", "offset", "bool", "group_left", "group_right"}
    words = re.findall(r"\b([a-zA-Z_]\w*)\b(?!\s*\()(?:\{([^}]*)\})?", re.sub(groupings, "", expression))
    return [(name, matchers) for name, matchers in words if name not in keywords]


def namespace_for(expression):
    return "recorded" if GPU_ONLY.search(expression) else "live"


class Prometheus(Service):
    def ask(self, path, **parameters):
        status, body = self.send("GET", f"/api/v1/{path}?{urllib.parse.urlencode(parameters)}")
        assert status == 200, body
        return json.loads(body)["data"]

    def query(self, expression):
        """The labels of each result that is a number."""
        results = self.ask("query", query=expression)["result"]
        return [result["metric"] for result in results if math.isfinite(float(result["value"][1]))]

    def missing(self, expression):
        return [
            f"{name}{{{matchers}}}"
            for name, matchers in selectors(expression)
            if not self.query(f'{name}{{namespace="{namespace_for(name + matchers)}", {matchers}}}')
        ]


def recording():
    """Serves the GPU's scrape, and yields the address."""
    scrape = GPU_SCRAPE.read_bytes()
    kind = "application/openmetrics-text; version=1.0.0" if scrape.endswith(b"# EOF\n") else "text/plain; version=0.0.4"

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", kind)
            self.end_headers()
            self.wfile.write(scrape)

        def log_message(self, *_):
            pass

    return serving(Handler)


def start_script(folder):
    """Compose's command for Prometheus, with the container's folders replaced by this one."""
    shutil.copy(MONITORING / "alerts.yaml", folder)
    return re.sub("(/etc)?/prometheus/", f"{folder}/", START_SCRIPT)


@contextlib.contextmanager
def scraping(folder, targets, **environment):
    config = yaml.safe_load((COMPOSE / "prometheus.yaml").read_text().replace("/prometheus/", f"{folder}/"))
    config["global"] = {"scrape_interval": "2s", "evaluation_interval": "2s"}
    config["scrape_configs"][0]["static_configs"] = [
        {"targets": [address], "labels": {"namespace": namespace}} for namespace, address in targets.items()
    ]
    (folder / "prometheus.yaml").write_text(yaml.safe_dump(config))
    port, log = free_port(), folder / "prometheus.log"
    script = f"{start_script(folder).strip()} --web.listen-address=127.0.0.1:{port}"
    with running(["sh", "-ec", script], log, "ready to receive web requests", **environment):
        yield Prometheus(port, log)


def send_seeds(warpline, kcat):
    for seed in SEEDS:
        assert warpline.send("POST", "/v1/jobs", seed.read_bytes())[0] == 200, seed
        assert warpline.send("POST", "/v1/jobs", seed.read_bytes(), {"Prefer": "respond-async, wait=200"})[0] == 200, (
            seed
        )
    assert warpline.send("POST", "/v1/jobs", SINGULAR)[0] == 422
    assert warpline.send("POST", "/v1/jobs", b"{")[0] == 400
    subprocess.run([*kcat, "-P", "-t", "warpline.jobs", *SEEDS], check=True, timeout=PATIENCE_SECONDS)


def feed_stream(warpline, kcat):
    record = b'pump|{"count": 1}'
    subprocess.run([*kcat, "-P", "-t", "counts", "-K", "|"], input=record, check=True, timeout=PATIENCE_SECONDS)
    assert warpline.send("PUT", "/v1/streams/totals", STREAM)[0] in (200, 201)


@pytest.fixture(scope="module")
def prometheus(tmp_path_factory):
    """A Prometheus that has scraped the service before and after it ran the seeds and a stream."""
    program("prometheus")
    kcat = program("kcat")
    folder = tmp_path_factory.mktemp("monitoring")
    with (
        recording() as recorded,
        broker(folder) as kafka,
        service(folder, KAFKA_BOOTSTRAP_SERVERS=kafka, WARPLINE_PRELOAD_DIR=str(ROOT / "seeds/preload")) as warpline,
        scraping(tmp_path_factory.mktemp("prometheus"), {"live": warpline.address, "recorded": recorded}) as server,
    ):
        # A rate needs a sample before the jobs that it counts, and some series only appear with their first job.
        answered = 'sum(warpline_jobs_total{namespace="live", source="kafka", outcome="succeeded"})'
        for rounds in (1, 2):
            feed_stream(warpline, [kcat, "-b", kafka])
            send_seeds(warpline, [kcat, "-b", kafka])
            eventually(functools.partial(server.query, f"{answered} == {rounds * len(SEEDS)}"))
            eventually(functools.partial(server.query, f"warpline_stream_records_total == {rounds}"))
        eventually(lambda: server.query("warpline_stream_keys == 1 and warpline_stream_lag_records == 0"))
        eventually(lambda: server.query('warpline_kafka_lag_records{namespace="live"} == 0'))
        eventually(lambda: server.query('sum_over_time(up{namespace="recorded"}[5m]) >= 2'))
        yield server


def test_prometheus_gets_the_tenants_names_with_the_metrics_key(tmp_path):
    program("prometheus")
    with (
        service(tmp_path, WARPLINE_API_KEYS="radar:key", WARPLINE_DEVICES="cpu") as warpline,
        scraping(tmp_path, {"live": warpline.address}, WARPLINE_METRICS_KEY=METRICS_KEY) as server,
    ):
        assert warpline.send("POST", "/v1/ops/abs", {"x": 1}, {"Authorization": "Bearer key"})[0] == 200
        [series] = eventually(lambda: server.query("warpline_jobs_accepted_total == 1"))
        assert series["tenant"] == "radar"


def test_selectors_are_found_with_and_without_matchers():
    expression = 'sum by (le) (rate(a_total{b="c"}[5m])) / ignoring (d) group_left e offset 10m > 1e3 or absent(up)'
    assert selectors(expression) == [("a_total", 'b="c"'), ("e", ""), ("up", "")]


def test_the_alerts_pass_their_unit_tests(tmp_path):
    make_rules = start_script(tmp_path).splitlines()[0]
    subprocess.run(["sh", "-ec", make_rules], check=True)
    shutil.copy(MONITORING / "alerts.test.yaml", tmp_path)
    for arguments in (["check", "rules", "--lint-fatal", "rules.yaml"], ["test", "rules", "alerts.test.yaml"]):
        subprocess.run([program("promtool"), *arguments], cwd=tmp_path, check=True, timeout=PATIENCE_SECONDS)


def test_every_alert_is_tested_firing_and_silent_and_has_advice():
    tests = yaml.safe_load((MONITORING / "alerts.test.yaml").read_text())["tests"]
    cases = [case for test in tests for case in test["alert_rule_test"]]
    assert {case["alertname"] for case in cases if "exp_alerts" in case} == set(ALERTS)
    assert {case["alertname"] for case in cases if "exp_alerts" not in case} == set(ALERTS)
    runbook = (ROOT / "docs/operate/monitoring.md").read_text()
    assert re.findall(r"^### (\w+)\n\n\w", runbook, re.MULTILINE) == list(ALERTS)


def test_panels_have_their_own_ids_and_places():
    panels = DASHBOARD["panels"]
    assert len({panel["id"] for panel in panels}) == len(panels)
    cells = [
        (place["x"] + x, place["y"] + y)
        for place in (panel["gridPos"] for panel in panels)
        for x in range(place["w"])
        for y in range(place["h"])
    ]
    assert sorted(cells) == [(x, y) for x in range(24) for y in range(len(cells) // 24)]


@pytest.mark.parametrize("panel", PANELS, ids=lambda panel: panel["title"])
def test_every_query_of_a_panel_returns_data(prometheus, panel):
    assert panel["targets"]
    for target in panel["targets"]:
        assert all("$namespace" in matchers and "$instance" in matchers for _, matchers in selectors(target["expr"]))
        variables = {
            "namespace": namespace_for(target["expr"]),
            "instance": ".*",
            "__rate_interval": "5m",
            "__range": "1h",
        }
        expression = Template(target["expr"]).substitute(variables)
        assert prometheus.missing(expression) == []
        results = prometheus.query(expression)
        assert results, expression
        assert all(set(re.findall(r"{{(\w+)}}", target["legendFormat"])) <= set(labels) for labels in results)


def test_the_variables_have_values(prometheus):
    queries = [variable["query"] for variable in DASHBOARD["templating"]["list"] if variable["type"] == "query"]
    assert len(queries) == 2
    for query in queries:
        selector, label = re.fullmatch(r"label_values\((.*), (\w+)\)", query.replace("$namespace", ".*")).groups()
        assert len(prometheus.ask(f"label/{label}/values", **{"match[]": selector})) == 2


@pytest.mark.parametrize("alert", ALERTS)
def test_every_series_of_an_alert_exists(prometheus, alert):
    expression = ALERTS[alert]["expr"]
    assert selectors(expression)
    assert prometheus.missing(expression) == []


def test_the_alerts_load_and_none_is_raised_by_a_healthy_service(prometheus):
    def rules():
        return [rule for group in prometheus.ask("rules")["groups"] for rule in group["rules"]]

    eventually(lambda: {rule["name"]: rule["health"] for rule in rules()} == dict.fromkeys(ALERTS, "ok"))

    # Those that were pending before the first scrape, or while Kafka connected, take an evaluation to clear.
    def raised():
        return [alert for alert in prometheus.ask("alerts")["alerts"] if alert["labels"].get("namespace") != "recorded"]

    eventually(lambda: not raised())
