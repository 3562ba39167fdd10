"""The examples in docs/start and docs/guides as they stand, but for the ports, and the OpenAPI document."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from openapi_spec_validator import validate

from processes import PATIENCE_SECONDS, ROOT, broker, commands_and_answers, eventually, program, service, shell

CLIENTS = (ROOT / "docs/start/clients.md").read_text()
EXAMPLES = re.findall(r"^## ([^\n]+)$.*?^```(\w+)\n(.*?)^```$", CLIENTS, re.M | re.S)


def make_results_topic(kafka):
    """kcat gives up on a topic that the broker is still making."""
    listing = [program("kcat"), "-b", kafka, "-L", "-t", "warpline.results", "-X", "allow.auto.create.topics=true"]
    eventually(lambda: "partition 0" in subprocess.run(listing, capture_output=True, text=True).stdout)


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples")
    with (
        broker(folder) as kafka,
        service(folder, WARPLINE_API_KEYS="docs:key", KAFKA_BOOTSTRAP_SERVERS=kafka) as warpline,
    ):
        yield warpline, kafka


def test_each_client_has_an_example():
    titles = [title for title, _, _ in EXAMPLES]
    assert titles == ["curl", "Python without the package", "Java", "Node", "kcat", "tritonclient"]


@pytest.mark.parametrize(("title", "language", "code"), EXAMPLES, ids=[title for title, _, _ in EXAMPLES])
def test_the_example_solves_its_system(started, tmp_path, title, language, code):
    warpline, kafka = started
    if language in ("sh", "js"):
        program(title.lower())
    if title == "kcat":
        make_results_topic(kafka)
    name, *runner = {
        "sh": ["solve.sh", "bash", "-eo", "pipefail"],
        "python": ["solve.py", sys.executable],
        "js": ["solve.mjs", "node"],
        "java": ["Solve.java", Path(os.environ["JAVA_HOME"], "bin/java"), "--source", "17"],
    }[language]
    (tmp_path / name).write_text(code.replace("localhost:8080", warpline.address).replace("127.0.0.1:9092", kafka))
    environment = os.environ | {"WARPLINE_KEY": "key"}
    ended = subprocess.run(
        [*runner, name], cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=PATIENCE_SECONDS
    )
    assert ended.returncode == 0, ended.stderr
    assert ("[2,3]" if language == "js" else "[2.0,3.0]") in ended.stdout.replace(" ", "")


def test_the_first_job_gives_what_the_page_says(tmp_path):
    program("curl")
    page = (ROOT / "docs/start/first-job.md").read_text()
    _start, *commands = re.findall(r"^```sh\n(.*?)^```$", page, re.M | re.S)
    [shown] = re.findall(r"^```json\n(.*?)^```$", page, re.M | re.S)
    (tmp_path / "seeds").symlink_to(ROOT / "seeds")
    with service(tmp_path) as warpline:
        solved, summed, _ = (
            subprocess.check_output(
                ["bash", "-c", command.replace("localhost:8080", warpline.address)],
                cwd=tmp_path,
                timeout=PATIENCE_SECONDS,
            )
            for command in commands
        )
    assert json.loads(solved)["outputs"] == json.loads(shown)["outputs"]
    assert json.loads(summed)["outputs"]["result"]["data"] == [3, 7]
    a, b = (np.load(ROOT / "seeds/solve-batch" / name) for name in ["a.npy", "b.npy"])
    np.testing.assert_allclose(np.load(tmp_path / "x.npy"), np.linalg.solve(a, b[..., None])[..., 0], atol=1e-5)


@pytest.mark.parametrize("guide", ["indexing", "pipelines", "tensors"])
def test_a_guide_gives_what_it_shows(tmp_path, guide):
    program("curl")
    with service(tmp_path) as warpline:
        for commands, shown in commands_and_answers((ROOT / f"docs/guides/{guide}.md").read_text()):
            answer = shell(commands, warpline)
            assert {field: json.loads(answer)[field] for field in shown} == shown


def save_the_guides_function(warpline):
    """Returns the commands that call it with curl and with kcat, and its outputs. The package's tests run the rest."""
    page = (ROOT / "docs/guides/python.md").read_text()
    [saving] = [code for code in re.findall(r"^```python\n(.*?)^```$", page, re.M | re.S) if "save_pipeline" in code]
    environment = os.environ | {"WARPLINE_URL": warpline.url, "PYTHONPATH": str(ROOT / "clients/python/src")}
    saver = [sys.executable, "-c", "import warpline as wl\n" + saving]
    subprocess.run(saver, env=environment, check=True, timeout=PATIENCE_SECONDS)
    (curl, shown), (kcat, _) = commands_and_answers(page)
    return curl, kcat, shown["outputs"]


def test_curl_calls_the_function_that_python_saved(tmp_path):
    program("curl")
    with service(tmp_path) as warpline:
        curl, _, outputs = save_the_guides_function(warpline)
        assert json.loads(shell(curl, warpline))["outputs"] == outputs


def test_kafka_calls_the_function_that_python_saved(tmp_path):
    program("kcat")
    with broker(tmp_path) as kafka, service(tmp_path, KAFKA_BOOTSTRAP_SERVERS=kafka) as warpline:
        _, kcat, outputs = save_the_guides_function(warpline)
        make_results_topic(kafka)
        assert json.loads(shell(kcat, warpline, kafka))["outputs"] == outputs


def test_openapi_is_valid_and_has_every_documented_route(started):
    warpline, _ = started
    api = json.loads(warpline.send("GET", "/q/openapi?format=json")[1])
    validate(api)
    assert all(route["summary"] and route["operationId"] for item in api["paths"].values() for route in item.values())
    tables = "".join((ROOT / "docs/reference" / page).read_text() for page in ["api.md", "inference.md"])
    documented = set(re.findall(r"[ `](/(?:v\d|q)/[\w/{}]+)`", "".join(re.findall(r"^\| `[A-Z][^|]+", tables, re.M))))
    assert len(documented) > 20
    assert documented <= set(api["paths"])
