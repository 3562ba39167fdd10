"""A saved pipeline keeps its name when a release adds a built-in operation of that name."""

import json
import subprocess

from jobs import ASYNC, pipeline_adding
from processes import PATIENCE_SECONDS, broker, eventually, program, service, total


def calling(op):
    return {"inputs": ["x"], "steps": [{"id": "y", "op": op, "inputs": {"x": "x"}}]}


def ask(warpline, status, method, path, body=None, headers=None):
    got, reply = warpline.send(method, path, body, headers)
    assert got == status, reply
    return json.loads(reply or "null")


def results_of(warpline, op):
    """For -3, from a synchronous and an asynchronous job."""
    job = "/v1/jobs/" + ask(warpline, 202, "POST", f"/v1/ops/{op}", {"x": -3}, ASYNC)["id"]
    assert ask(warpline, 200, "GET", job + "?wait=200")["state"] == "succeeded"
    answers = [ask(warpline, 200, "POST", f"/v1/ops/{op}", {"x": -3}), ask(warpline, 200, "GET", job + "/result")]
    return {answer["outputs"]["result"]["data"] for answer in answers}


def test_a_pipeline_that_hides_a_built_in_lives_as_any_other(tmp_path):
    preload = tmp_path / "preload"
    preload.mkdir()
    (preload / "abs.json").write_text(json.dumps(pipeline_adding(10)))
    (preload / "a-caller.json").write_text(json.dumps(calling("abs")))
    with service(tmp_path, WARPLINE_DEVICES="cpu", WARPLINE_PRELOAD_DIR=str(preload)) as warpline:
        assert results_of(warpline, "abs") == results_of(warpline, "a-caller") == {7}
        assert "builtin:abs" in warpline.log.read_text()

    with service(tmp_path, WARPLINE_DEVICES="cpu") as warpline:
        assert results_of(warpline, "abs") == results_of(warpline, "a-caller") == {7}
        assert results_of(warpline, "builtin:abs") == {3}
        assert total(warpline.scrape(), "jobs_total", 'op="abs"') == 4
        assert "builtin" not in warpline.scrape()
        listed = [entry for entry in ask(warpline, 200, "GET", "/v1/ops")["ops"] if entry["name"] == "abs"]
        assert ["revision" in entry for entry in listed] == [True]
        assert [model["name"] for model in ask(warpline, 200, "POST", "/v2/repository/index")].count("abs") == 1

        assert "'builtin:abs'" in ask(warpline, 400, "PUT", "/v1/pipelines/abs", calling("abs"))["detail"]
        ask(warpline, 200, "PUT", "/v1/pipelines/abs", pipeline_adding(20))
        assert results_of(warpline, "a-caller") == {17}
        ask(warpline, 201, "PUT", "/v1/pipelines/direct", calling("builtin:abs"))
        assert results_of(warpline, "direct") == {3}

        assert "by 'a-caller'." in ask(warpline, 409, "DELETE", "/v1/pipelines/abs")["detail"]
        ask(warpline, 204, "DELETE", "/v1/pipelines/a-caller")
        ask(warpline, 204, "DELETE", "/v1/pipelines/abs")
        assert results_of(warpline, "abs") == {3}
        assert "built-in" in ask(warpline, 400, "PUT", "/v1/pipelines/abs", pipeline_adding(1))["detail"]


def test_a_kafka_job_may_name_a_built_in_but_no_prepared_pipeline(tmp_path):
    kcat = program("kcat")
    with broker(tmp_path) as address, service(tmp_path, KAFKA_BOOTSTRAP_SERVERS=address) as warpline:
        for op in ["builtin:abs", ask(warpline, 200, "POST", "/v1/prepared", calling("abs"))["op"]]:
            send = [kcat, "-b", address, "-P", "-t", "warpline.jobs", "-H", f"op={op}"]
            subprocess.run(send, input=b'{"x": 1}', check=True, timeout=PATIENCE_SECONDS)
        eventually(lambda: ask(warpline, 200, "GET", "/v1/status")["jobs"]["succeeded"] == 1)
        (failure,) = eventually(lambda: ask(warpline, 200, "GET", "/v1/status")["failures"])
        assert failure["code"] == "invalid-argument"


def test_an_operation_has_its_counters_at_once_and_its_histogram_from_its_first_job(tmp_path):
    with service(tmp_path, WARPLINE_DEVICES="cpu") as warpline:
        ask(warpline, 200, "POST", "/v1/ops/abs", {"x": 1})
        lines = warpline.scrape().splitlines()
        assert [line.split("{")[0] for line in lines if 'op="solve"' in line] == ["warpline_jobs_total"] * 4
        timed = [line for line in lines if line.startswith("warpline_job_duration_seconds_count")]
        assert [line.split('"')[1] for line in timed] == ["abs", "other"]
