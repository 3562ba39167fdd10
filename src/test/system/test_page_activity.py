"""The status page's plots, devices and failures."""

import json
import re
import time

from pages import DESKTOP_WIDTH, PHONE_WIDTH, SILENCE_SECONDS, read
from processes import eventually


def test_devices_traffic_and_failures_appear_live(page, page_service):
    eventually(lambda: page.text("#connection") == "Healthy")
    assert page.texts("#devices h3") == [device["name"] for device in read(page_service, "/v1/devices")["devices"]]

    # A sample in which a busy machine ran no job, or a slow one, is followed by others.
    def plotted_under_traffic():
        assert page_service.send("POST", "/v1/ops/solve", {"a": [[3, 1], [1, 2]], "b": [9, 8]})[0] == 200
        return (
            all(page.texts(f"#{plot} .blue .line") for plot in ("throughput", "latency", "memory"))
            and 0 < page.throughput() < 20
            and re.fullmatch(r"[\d.]+ (µs|ms)", page.text("#latency .headline b"))
        )

    eventually(plotted_under_traffic)

    status, problem = page_service.send("POST", "/v1/ops/inv", {"a": [[1, 2], [2, 4]]})
    assert status == 422
    page.wait_for("#failures li:first-child", json.loads(problem)["detail"])
    assert page.texts("#failures li:first-child code") == ["singular", "inv"]
    jobs = read(page_service, "/v1/status")["jobs"]
    eventually(lambda: (page.total("Succeeded"), page.total("Failed")) == (jobs["succeeded"], jobs["failed"]))

    assert page.run("rfft") == "succeeded"
    screens = [("light", DESKTOP_WIDTH, "light"), ("dark", DESKTOP_WIDTH, "dark"), ("phone", PHONE_WIDTH, "light")]
    backgrounds = set()
    for name, width, scheme in screens:
        page.emulate(width, scheme)
        assert not page.overflows()
        backgrounds.add(page.find("body").value_of_css_property("background-color"))
        page.screenshot(name)
    assert len(backgrounds) == 2


def test_sensors_and_a_failed_device(page):
    sensors = {"utilization": 0.83, "temperature_celsius": 41, "power_watts": 312.4}
    device = {"sensors": sensors, "healthy": False, "failure": "It fell off the bus."}
    page.amend("v1/devices", "devices", **device)
    page.wait_for("#connection", "down")
    assert {"83%", "312 W", "41 °C"} <= set(page.texts("#devices li:first-child dd"))
    assert page.text("#devices .notice") == "It fell off the bus."
    assert not re.search("NaN|undefined", page.text("#devices"))


def test_a_hidden_page_does_not_poll(page):
    with page.hidden():
        polls = sum(url.endswith("/v1/status") for url in page.requests())
        time.sleep(SILENCE_SECONDS)
        assert sum(url.endswith("/v1/status") for url in page.requests()) == polls
    eventually(lambda: sum(url.endswith("/v1/status") for url in page.requests()) > polls)


def test_jobs_from_before_the_page_was_opened_are_plotted(tab, page_service):
    assert page_service.send("POST", "/v1/ops/sum", {"x": [1, 2]})[0] == 200
    assert page_service.send("POST", "/v1/ops/inv", {"a": [[0]]})[0] == 422
    tab.open(page_service.url).wait_for("#connection", "Healthy")

    tab.wait_for("#latency .headline", "median")
    eventually(lambda: tab.texts("#latency .blue path") and tab.texts("#throughput .red .line"))


def test_an_old_latency_says_how_old_it_is(page):
    fields = ["succeeded_per_second", "failed_per_second", "device_used_bytes", "device_held_bytes", "host_used_bytes"]
    history = {"age_seconds": [150.5, 0.5], "median_seconds": [0.002, None], "p99_seconds": [0.004, None]}
    page.amend("v1/status", history=history | dict.fromkeys(fields, (1, 0)))
    page.wait_for("#latency .headline", "2 ms median, estimated, 2 min ago")
