"""The status page among keys, tenants, other sites and clients' text."""

import contextlib
import functools
import http.server
import json
import time

from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

import processes
from pages import SILENCE_SECONDS, read, save_pipeline
from processes import eventually

MARKUP = '<img src="x" class="injected"><b class="injected">bold</b>'


def test_clients_text_stays_text(page, page_service):
    page.expect_errors("status of 400")
    steps = [{"id": "size", "op": "abs", "inputs": {"x": "x"}}]
    save_pipeline(page_service, "marked", {"summary": MARKUP, "inputs": ["x"], "params": {"p": MARKUP}, "steps": steps})
    page.choose("marked")
    assert page.text("#operation-summary") == MARKUP
    assert page.texts(".injected") == []

    short_markup = "<b class=injected>"
    assert page.run("sum", axis=short_markup) == "failed"
    assert short_markup in page.text("#outcome")
    page.wait_for("#failures li:first-child", short_markup)
    assert page.texts(".injected") == []

    # A job's id is a client's only through Kafka, and the service refuses such a name for a pipeline.
    page.amend("v1/ops", "ops", name=MARKUP)
    page.amend("v1/status", "failures", id=f"id{MARKUP}", op=f"op{MARKUP}")
    page.amend("v1/status", pipelines_digest="changed")
    page.wait_for("#failures", f"id{MARKUP}")
    page.wait_for("#failures", f"op{MARKUP}")
    page.wait_for("#operations option", MARKUP)
    assert page.browser.find_elements(By.CSS_SELECTOR, ".injected") == []
    page.screenshot("markup")


def test_the_key_prompt_and_a_restart(tab, tmp_path):
    tab.expect_errors("status of 401", "net::ERR_(CONNECTION_|EMPTY_RESPONSE)")
    key, other_key = "a-key-that-only-this-test-uses", "the-key-of-another-tenant"
    settings = {"WARPLINE_API_KEYS": f"acme:{key},other:{other_key}", "QUARKUS_HTTP_PORT": str(processes.free_port())}
    with processes.service(tmp_path, **settings) as guarded:
        tab.open(guarded.url).wait_for("#connection", "Needs a key")
        assert tab.texts("#content") == []
        tab.press("not-the-key", Keys.ENTER)
        tab.wait_for("#key-refusal", "That key was refused.")
        tab.screenshot("needs-a-key")
        requests = tab.requests()
        time.sleep(SILENCE_SECONDS)
        assert tab.requests() == requests

        tab.press(key, Keys.ENTER)
        tab.wait_for("#identity", "Tenant acme")
        tab.browser.refresh()
        assert tab.run("solve") == "succeeded"
        eventually(lambda: tab.total("Succeeded") == 1)
        tab.wait_for("#latency .headline", "median")
        others = json.loads(guarded.send("GET", "/v1/status", headers={"Authorization": f"Bearer {other_key}"})[1])
        assert set(others["history"]["succeeded_per_second"]) == {0}
        assert set(others["history"]["median_seconds"]) == {None}
        assert tab.browser.execute_script("return [localStorage.length, document.cookie]") == [0, ""]
        assert not any(key in url for url in tab.requests())

    tab.wait_for("#unreachable", "The service is unreachable.")
    assert tab.run("solve", b=[16, -22, -6]) == "failed"
    tab.screenshot("unreachable")

    with processes.service(tmp_path, **settings):
        tab.wait_for("#connection", "Healthy")
        assert tab.texts("#unreachable") == []
        assert tab.total("Succeeded") == 0
        assert tab.throughput() == 0
        assert tab.run("solve") == "succeeded"
        assert tab.numbers() == ["4", "6", "-2"]

        tab.find("#forget-key").click()
        tab.wait_for("#connection", "Needs a key")
        assert tab.browser.execute_script("return sessionStorage.length") == 0


@contextlib.contextmanager
def another_site(folder):
    (folder / "index.html").write_text('<!doctype html><title>Elsewhere</title><link rel="icon" href="data:,">')
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with processes.serving(handler) as address:
        yield f"http://{address}"


def forbidden_requests(service):
    return processes.total(service.scrape(), "rejections_total", 'reason="forbidden"')


def test_a_page_of_another_origin_cannot_submit(tab, page_service, tmp_path):
    tab.expect_errors("status of 403")
    tab.origins.add(page_service.url)
    jobs = {"/v1/ops/sum": {"x": [1, 2]}, "/v1/jobs": {"op": "sum", "inputs": {"x": [1, 2]}}}
    forbidden, accepted = forbidden_requests(page_service), read(page_service, "/v1/status")["jobs"]["accepted"]
    with another_site(tmp_path) as url:
        tab.open(url)
        # A body without a content type needs no preflight, so only the service can stop it.
        submit = """const [url, job, done] = arguments;
            fetch(url, { method: "POST", mode: "no-cors", body: new Blob([job]) }).then(() => done(), () => done());"""
        for path, job in jobs.items():
            tab.browser.execute_async_script(submit, page_service.url + path, json.dumps(job))

    assert forbidden_requests(page_service) == forbidden + len(jobs)
    assert read(page_service, "/v1/status")["jobs"]["accepted"] == accepted
    assert [page_service.send("POST", path, job)[0] for path, job in jobs.items()] == [200, 200]
