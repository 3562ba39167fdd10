"""The status page in headless Chromium, against the packaged service. Leaves screenshots in target/screenshots."""

import base64
import contextlib
import functools
import http.server
import json
import math
import os
import re
import time

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.select import Select

import processes
from processes import eventually

SCREENSHOTS = processes.ROOT / "target/screenshots"
CATALOGUE_SECONDS = 600
# Long enough for two polls, had there been any.
SILENCE_SECONDS = 2.2
DESKTOP_WIDTH = 1280
PHONE_WIDTH = 360
MARKUP = '<img src="x" class="injected"><b class="injected">bold</b>'
BROWSER_FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]

# One script for them all, since a WebDriver call for each step would take minutes.
RUN_EVERY_EXAMPLE = """
const [names, done] = arguments;
const find = (selector) => document.querySelector(selector);
const until = async (ready) => { while (!ready()) await new Promise((resolve) => setTimeout(resolve, 2)); };
(async () => {
  const results = {};
  for (const name of names) {
    find("#operations").value = name;
    find("#operations").dispatchEvent(new Event("change"));
    await until(() => find("#operation-name").textContent === name);
    find("#run").click();
    await until(() => find("#result").dataset.state !== "running");
    results[name] = {
      note: find("#example-note").textContent,
      outcome: find("#outcome").textContent,
      outputs: [...document.querySelectorAll(".output")].map((output) => ({
        name: output.dataset.name,
        drawn: output.querySelector(".chart path, canvas, .scalar") !== null,
        elements: [...output.querySelectorAll(".element")].map((element) => element.textContent),
      })),
    };
  }
  done(results);
})();
"""

# Adds fields to the first entry of a list in the service's answers, for what it says only with a GPU or Kafka.
AMEND_ANSWERS = """
const amendments = arguments[0];
const original = window.fetch;
window.fetch = async (path, options) => {
  const response = await original(path, options);
  if (!(path in amendments)) return response;
  const [list, fields] = amendments[path];
  const answer = await response.json();
  answer[list][0] = { ...answer[list][0], ...fields };
  return Response.json(answer);
};
"""


class Page:
    def __init__(self, browser):
        self.browser = browser
        self.origins = set()
        self.expected_errors = []
        self._requests = []

    def open(self, url, op="solve"):
        self.origins.add(url)
        self.browser.get(f"{url}/#op={op}")
        return self

    def find(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        """Of the visible matches. One script reads them all, so that a poll cannot replace one meanwhile."""
        script = "return [...document.querySelectorAll(arguments[0])].filter((e) => e.checkVisibility())"
        return self.browser.execute_script(script + ".map((e) => e.textContent)", selector)

    def text(self, selector):
        return " ".join(self.texts(selector))

    def wait_for(self, selector, text):
        eventually(lambda: text in self.text(selector))

    def total(self, name):
        totals = dict(zip(self.texts("#totals dt"), self.texts("#totals dd"), strict=True))
        return int(totals[name].replace(",", ""))

    def throughput(self):
        """NaN until the page has two answers of one process to compare."""
        return float(self.text("#throughput .headline b").replace("\N{EN DASH}", "nan"))

    def choose(self, op):
        self.browser.execute_script("location.hash = arguments[0]", f"op={op}")
        eventually(lambda: self.text("#operation-name") == op)

    def run(self, op, **fields):
        """Returns how it ended. Fields replace the example's inputs and parameters."""
        self.choose(op)
        for name, value in fields.items():
            text = value if isinstance(value, str) else json.dumps(value)
            field = self.find(f'#job [data-name="{name}"]')
            self.browser.execute_script("arguments[0].value = arguments[1]", field, text)
        self.find("#run").click()
        return self.ending()

    def ending(self):
        result = self.find("#result")
        eventually(lambda: result.get_attribute("data-state") in ("succeeded", "failed"))
        return result.get_attribute("data-state")

    def numbers(self, output="result"):
        return self.texts(f'.output[data-name="{output}"] .element')

    def press(self, *keys):
        self.browser.switch_to.active_element.send_keys(*keys)

    def expect_errors(self, *patterns):
        """Chromium logs each refusal and failed connection, however the page handles it."""
        self.expected_errors += [f"Failed to load resource: .*{pattern}" for pattern in patterns]

    def requests(self):
        events = [json.loads(entry["message"])["message"] for entry in self.browser.get_log("performance")]
        self._requests += [e["params"]["request"]["url"] for e in events if e["method"] == "Network.requestWillBeSent"]
        return list(self._requests)

    def emulate(self, width=DESKTOP_WIDTH, scheme="light"):
        screen = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})

    def overflows(self):
        return self.browser.execute_script("const e = document.documentElement; return e.scrollWidth > e.clientWidth")

    def screenshot(self, name, selector="html"):
        width = self.browser.execute_script("scrollTo(0, 0); return innerWidth")
        clip = self.find(selector).rect | {"x": 0, "width": width, "scale": 1}
        shot = self.browser.execute_cdp_cmd("Page.captureScreenshot", {"clip": clip, "captureBeyondViewport": True})
        SCREENSHOTS.mkdir(parents=True, exist_ok=True)
        (SCREENSHOTS / f"{name}.png").write_bytes(base64.b64decode(shot["data"]))


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    options = webdriver.ChromeOptions()
    options.binary_location = processes.program("chromium")
    sandbox = ["--no-sandbox"] if os.geteuid() == 0 else []
    for flag in [*BROWSER_FLAGS, *sandbox, f"--user-data-dir={tmp_path_factory.mktemp('profile')}"]:
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(processes.program("chromedriver"))) as driver:
        driver.set_script_timeout(CATALOGUE_SECONDS)
        # The browser's own start page is not under test.
        driver.get("about:blank")
        driver.get_log("browser")
        driver.get_log("performance")
        yield driver


@pytest.fixture(scope="module")
def service(browser, tmp_path_factory):
    with processes.service(tmp_path_factory.mktemp("service"), WARPLINE_PRELOAD_DIR="seeds/preload") as started:
        yield started


@pytest.fixture
def tab(browser):
    """Whatever a test does, no request may leave the origins that it opened, and the console must stay clean."""
    page = Page(browser)
    page.emulate()
    yield page
    browser.get("about:blank")
    requests, console = page.requests(), browser.get_log("browser")
    allowed = ("data:", *(f"{origin}/" for origin in page.origins))
    assert requests
    assert [url for url in requests if not url.startswith(allowed)] == []
    errors = [entry["message"] for entry in console if entry["level"] in ("SEVERE", "WARNING")]
    assert [error for error in errors if not any(re.search(known, error) for known in page.expected_errors)] == []


@pytest.fixture
def page(tab, service):
    tab.open(service.url).wait_for("#operation-name", "solve")
    return tab


def read(service, path):
    status, body = service.send("GET", path)
    assert status == 200, body
    return json.loads(body)


def save_pipeline(service, name, document):
    status, body = service.send("PUT", f"/v1/pipelines/{name}", document)
    assert status == 201, body


def test_every_built_in_has_an_example_that_runs_and_is_drawn(page, service):
    built_ins = {op["name"]: op for op in read(service, "/v1/ops")["ops"] if "revision" not in op}
    results = page.browser.execute_async_script(RUN_EVERY_EXAMPLE, list(built_ins))

    assert len(results) == len(built_ins) > 100
    for name, result in results.items():
        assert result["outcome"].startswith("Ran on"), (name, result["outcome"])
        assert "guess" not in result["note"], f"{name} needs an entry in examples.js"
        assert [output["name"] for output in result["outputs"]] == built_ins[name]["outputs"]
        for output in result["outputs"]:
            assert output["drawn"] and output["elements"], name
            assert not re.search("NaN|Infinity|undefined", " ".join(output["elements"])), name
            assert set(output["elements"]) != {"0"}, name

    claimed_in_notes = {
        "solve": ["2", "3", "-1"],
        "solve_triangular": ["1", "2", "3"],
        "lu_solve": ["2", "3"],
        "matrix_power": ["89", "55", "55", "34"],
        "matrix_rank": ["2"],
        "vector_norm": ["5", "13", "17"],
        "median_filter": ["1", "1", "1", "5", "5", "5"] * 5,
        "histogram": ["1", "2", "3", "4", "5", "6", "5", "4", "3", "2", "1"],
        "any": ["false", "true", "true"],
    }
    assert {name: results[name]["outputs"][0]["elements"] for name in claimed_in_notes} == claimed_in_notes


def test_devices_traffic_and_failures_appear_live(page, service):
    eventually(lambda: page.text("#connection") == "Healthy")
    assert page.texts("#devices h3") == [device["name"] for device in read(service, "/v1/devices")["devices"]]

    # A sample in which a busy machine ran no job, or a slow one, is followed by others.
    def plotted_under_traffic():
        assert service.send("POST", "/v1/ops/solve", {"a": [[3, 1], [1, 2]], "b": [9, 8]})[0] == 200
        return (
            all(page.texts(f"#{plot} .blue .line") for plot in ("throughput", "latency", "memory"))
            and 0 < page.throughput() < 20
            and re.fullmatch(r"[\d.]+ (µs|ms)", page.text("#latency .headline b"))
        )

    eventually(plotted_under_traffic)

    status, problem = service.send("POST", "/v1/ops/inv", {"a": [[1, 2], [2, 4]]})
    assert status == 422
    page.wait_for("#failures li:first-child", json.loads(problem)["detail"])
    assert page.texts("#failures li:first-child code") == ["singular", "inv"]
    jobs = read(service, "/v1/status")["jobs"]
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


def test_rates_and_quantiles_come_from_differences_and_history_is_bounded(page):
    samples, kept = page.browser.execute_async_script("""
        import("./page/timeline.js").then(({ Timeline }) => {
          const timeline = new Timeline();
          const record = (time, uptime_seconds, succeeded, counts) => timeline.record({
            uptime_seconds,
            jobs: { succeeded, failed: 0, rejected: 0 },
            latency: { bounds_seconds: [1, 2], counts },
            host_memory: { used_bytes: 0 },
          }, [], time);
          record(0, 10, 500, [500, 0, 0]);
          record(2, 12, 600, [500, 80, 20]);
          record(3, 13, 5, [5, 0, 0]);
          record(4, 14, 9, [9, 0, 0]);
          const samples = timeline.samples.map(({ succeeded, median, p99 }) => `${succeeded} ${median} ${p99}`);
          for (let time = 5; time < 2000; time++) record(time, time + 10, 9, [9, 0, 0]);
          arguments[0]([samples, timeline.samples.length]);
        });""")
    unknown = "NaN NaN NaN"
    assert samples == [unknown, "50 1.625 2", unknown, unknown, "4 0.5 0.99"]
    assert kept == 301


def test_results_of_every_form(page):
    assert page.run("fft", x=[0, 1, 0, 0]) == "succeeded"
    assert page.numbers() == ["1 + 0i", "0 - 1i", "-1 + 0i", "0 + 1i"]
    views = Select(page.find(".output select"))
    for view in [option.text for option in views.options]:
        views.select_by_visible_text(view)
        assert page.find(".output svg").get_attribute("aria-label") == f"result: {view.lower()}"

    assert page.run("svd", a=[[[3, 0], [0, 2]], [[7, 0], [0, 5]]]) == "succeeded"
    assert page.texts(".output h4") == ["U", "S", "Vh"]
    assert page.numbers("S") == ["3", "2", "7", "5"]
    page.screenshot("several-outputs", ".catalogue")

    assert page.run("negative", x=[[[1, -2]], [[3, -6]]]) == "succeeded"
    page.find(".output input").send_keys(Keys.ARROW_UP)
    assert page.numbers() == ["-3", "6"]
    pixels = "return [...document.querySelector('canvas').getContext('2d').getImageData(0, 0, 2, 1).data]"
    red, _, blue, opacity, next_red, _, next_blue, next_opacity = page.browser.execute_script(pixels)
    assert (red > blue, opacity, next_red < next_blue, next_opacity) == (True, 128, True, 255)

    assert page.run("negative", x="[1, NaN, -Infinity, 1.7e308, -1.7e308]") == "succeeded"
    assert page.numbers() == ["-1", "NaN", "Infinity", "-1.7e308", "1.7e308"]
    assert "2 not finite" in page.text(".output")
    assert page.find(".output .dots").get_attribute("d").count("M") == 3
    page.screenshot("not-finite", ".catalogue")

    assert page.run("negative", x=[5e-324, 0]) == "succeeded"
    assert page.run("negative", x=["NaN"]) == "succeeded"
    assert page.run("negative", x={"dtype": "int64", "data": 2**53 + 1}) == "succeeded"
    assert page.numbers() == ["-9007199254740993"]
    assert page.run("negative", x={"shape": [3, 0], "data": []}) == "succeeded"
    assert "3 × 0" in page.text(".output") and "no elements" in page.text(".output")


def test_large_results_are_bounded(page):
    assert page.run("irfft", n="100000") == "succeeded"
    assert len(page.numbers()) == 256
    assert "The first 256 of 100,000" in page.text(".numbers")
    assert 600 < page.find(".output .line").get_attribute("d").count(",") <= 1200

    assert page.run("irfft2", s="300,400") == "succeeded"
    assert len(page.numbers()) == 32 * 32
    assert page.find("canvas").get_attribute("width") == "192"
    page.screenshot("large-result", ".catalogue")
    page.emulate(PHONE_WIDTH)
    assert not page.overflows()

    assert page.run("irfft", n="500000") == "failed"
    assert "too large to show" in page.text("#outcome")


def test_problems_are_explained_and_reset_restores_the_example(page):
    page.expect_errors("status of 422")
    assert page.run("solve", a="[[1, 2]") == "failed"
    assert "The input 'a' is not JSON" in page.text("#outcome")
    assert page.run("solve", a=[[1, 2], [2, 4]], b=[1, 1]) == "failed"
    assert "422 singular" in page.text("#outcome")
    page.screenshot("problem", ".catalogue")

    assert page.run("solve", on_error="nan") == "succeeded"
    assert (page.numbers(), page.numbers("status")) == (["NaN", "NaN"], ["1"])
    page.find("#job [type=reset]").click()
    assert page.run("solve") == "succeeded"
    assert page.numbers() == ["2", "3", "-1"]


def test_saved_pipelines_get_a_template(page, service):
    steps = [{"id": "factor", "op": "cholesky", "inputs": {"a": "covariance"}}]
    declared = {"name": "covariance", "dtype": "complex64", "shape": [-1, -1, -1]}
    # Also the name of a property that every JavaScript object has.
    save_pipeline(service, "constructor", {"inputs": [declared], "steps": steps})
    save_pipeline(service, "untyped", {"inputs": ["covariance"], "steps": steps})
    for name in ["constructor", "untyped", "matched-filter", "welch-alarms"]:
        assert page.run(name) == "succeeded", page.text("#outcome")
    assert page.texts(".output h4") == ["alarm", "bands", "density"]
    page.screenshot("pipeline", ".catalogue")


def test_a_link_and_the_keyboard_choose_and_run(tab, service):
    tab.open(service.url, "eigvals").wait_for("#operation-name", "eigvals")
    tab.press(Keys.TAB)
    # The list of failures comes first once it is long enough to scroll.
    if tab.browser.switch_to.active_element == tab.find("#failures"):
        tab.press(Keys.TAB)
    tab.press("cumul", Keys.ENTER)
    assert tab.texts("#operations option") == ["cumulative_sum", "cumulative_prod"]
    tab.press(Keys.ARROW_DOWN)
    tab.wait_for("#operation-name", "cumulative_prod")
    assert tab.browser.current_url.endswith("/#op=cumulative_prod")
    tab.press(Keys.TAB)
    tab.press(Keys.CONTROL, "a")
    tab.press("[2, 3, 4]")
    tab.press(Keys.CONTROL, Keys.ENTER)
    assert tab.ending() == "succeeded"
    assert tab.numbers() == ["2", "6", "24"]


def test_clients_text_stays_text(page, service):
    page.expect_errors("status of 400")
    steps = [{"id": "size", "op": "abs", "inputs": {"x": "x"}}]
    save_pipeline(service, "marked", {"summary": MARKUP, "inputs": ["x"], "params": {"p": MARKUP}, "steps": steps})
    page.choose("marked")
    assert page.text("#operation-summary") == MARKUP
    assert page.texts(".injected") == []

    short_markup = "<b class=injected>"
    assert page.run("sum", axis=short_markup) == "failed"
    assert short_markup in page.text("#outcome")
    page.wait_for("#failures li:first-child", short_markup)
    assert page.texts(".injected") == []

    # A job's id is a client's only through Kafka, and the service refuses such a name for a pipeline.
    amendments = {
        "v1/status": ["failures", {"id": f"id{MARKUP}", "op": f"op{MARKUP}"}],
        "v1/ops": ["ops", {"name": MARKUP}],
    }
    page.browser.execute_script(AMEND_ANSWERS + "dispatchEvent(new Event('focus'));", amendments)
    page.wait_for("#failures", f"id{MARKUP}")
    page.wait_for("#failures", f"op{MARKUP}")
    page.wait_for("#operations option", MARKUP)
    assert page.browser.find_elements(By.CSS_SELECTOR, ".injected") == []
    page.screenshot("markup")


def test_sensors_and_a_failed_device(page):
    sensors = {"utilization": 0.83, "temperature_celsius": 41, "power_watts": 312.4}
    device = {"sensors": sensors, "healthy": False, "failure": "It fell off the bus."}
    page.browser.execute_script(AMEND_ANSWERS, {"v1/devices": ["devices", device]})
    page.wait_for("#connection", "down")
    assert {"83%", "312 W", "41 °C"} <= set(page.texts("#devices li:first-child dd"))
    assert page.text("#devices .notice") == "It fell off the bus."
    assert not re.search("NaN|undefined", page.text("#devices"))


def test_a_hidden_page_does_not_poll(page):
    page.browser.minimize_window()
    try:
        eventually(lambda: page.browser.execute_script("return document.hidden"))
        polls = sum(url.endswith("/v1/status") for url in page.requests())
        time.sleep(SILENCE_SECONDS)
        assert sum(url.endswith("/v1/status") for url in page.requests()) == polls
    finally:
        page.browser.maximize_window()
    eventually(lambda: sum(url.endswith("/v1/status") for url in page.requests()) > polls)


def test_the_key_prompt_and_a_restart(tab, tmp_path):
    tab.expect_errors("status of 401", "net::ERR_(CONNECTION_|EMPTY_RESPONSE)")
    key = "a-key-that-only-this-test-uses"
    settings = {"WARPLINE_API_KEYS": f"acme:{key}", "QUARKUS_HTTP_PORT": str(processes.free_port())}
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
        assert tab.browser.execute_script("return [localStorage.length, document.cookie]") == [0, ""]
        assert not any(key in url for url in tab.requests())

    tab.wait_for("#unreachable", "The service is unreachable.")
    assert tab.run("solve", b=[16, -22, -6]) == "failed"
    tab.screenshot("unreachable")

    with processes.service(tmp_path, **settings):
        tab.wait_for("#connection", "Healthy")
        assert tab.texts("#unreachable") == []
        assert tab.total("Succeeded") == 0
        eventually(lambda: not math.isnan(tab.throughput()))
        assert tab.throughput() >= 0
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


def test_a_page_of_another_origin_cannot_submit(tab, service, tmp_path):
    tab.expect_errors("status of 403")
    tab.origins.add(service.url)
    jobs = {"/v1/ops/sum": {"x": [1, 2]}, "/v1/jobs": {"op": "sum", "inputs": {"x": [1, 2]}}}
    forbidden, accepted = forbidden_requests(service), read(service, "/v1/status")["jobs"]["accepted"]
    with another_site(tmp_path) as url:
        tab.open(url)
        # A body without a content type needs no preflight, so only the service can stop it.
        submit = """const [url, job, done] = arguments;
            fetch(url, { method: "POST", mode: "no-cors", body: new Blob([job]) }).then(() => done(), () => done());"""
        for path, job in jobs.items():
            tab.browser.execute_async_script(submit, service.url + path, json.dumps(job))

    assert forbidden_requests(service) == forbidden + len(jobs)
    assert read(service, "/v1/status")["jobs"]["accepted"] == accepted
    assert [service.send("POST", path, job)[0] for path, job in jobs.items()] == [200, 200]
