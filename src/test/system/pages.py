"""Drives the status page in headless Chromium. Screenshots go to target/screenshots."""

import base64
import contextlib
import json
import os

from selenium import webdriver
from selenium.webdriver.common.by import By

import processes
from processes import eventually

SCREENSHOTS = processes.ROOT / "target/screenshots"
CATALOGUE_SECONDS = 600
# Long enough for two polls, had there been any.
SILENCE_SECONDS = 2.2
DESKTOP_WIDTH = 1280
PHONE_WIDTH = 360
PHONE_HEIGHT = 640
BROWSER_FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]

AMEND_ANSWERS = """
const [amended, list, fields] = arguments;
const original = window.fetch;
window.fetch = async (path, options) => {
  const response = await original(path, options);
  if (path !== amended) return response;
  const answer = await response.json();
  Object.assign(list ? answer[list][0] : answer, fields);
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
        return float(self.text("#throughput .headline b"))

    def choose(self, op):
        self.browser.execute_script("location.hash = arguments[0]", f"op={op}")
        eventually(lambda: self.text("#operation-name") == op)

    def run(self, op, button="#run", /, **fields):
        """Returns how it ended. Fields replace the example's inputs and parameters."""
        self.choose(op)
        for name, value in fields.items():
            text = value if isinstance(value, str) else json.dumps(value)
            self.browser.execute_script("arguments[0].value = arguments[1]", self.field(name), text)
        self.find(button).click()
        return self.ending()

    def field(self, name):
        return self.find(f'#job [data-name="{name}"]')

    def ending(self):
        result = self.find("#result")
        eventually(lambda: result.get_attribute("data-state") in ("succeeded", "failed"))
        return result.get_attribute("data-state")

    def numbers(self, output="result"):
        return self.texts(f'.output[data-name="{output}"] .element')

    def press(self, *keys):
        self.browser.switch_to.active_element.send_keys(*keys)

    def amend(self, path, first_of=None, **fields):
        """Changes the service's answers, or the first entry of a list in them, to what no test can wait for."""
        self.browser.execute_script(AMEND_ANSWERS, path, first_of, fields)

    @contextlib.contextmanager
    def hidden(self):
        self.browser.minimize_window()
        try:
            eventually(lambda: self.browser.execute_script("return document.hidden"))
            yield
        finally:
            self.browser.maximize_window()

    def expect_errors(self, *patterns):
        """Chromium logs each refusal and failed connection, however the page handles it."""
        self.expected_errors += [f"Failed to load resource: .*{pattern}" for pattern in patterns]

    def requests(self):
        events = [json.loads(entry["message"])["message"] for entry in self.browser.get_log("performance")]
        self._requests += [e["params"]["request"]["url"] for e in events if e["method"] == "Network.requestWillBeSent"]
        return list(self._requests)

    def emulate(self, width=DESKTOP_WIDTH, scheme="light", height=900):
        screen = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})

    def is_on_screen(self, selector):
        script = (
            "const box = arguments[0].getBoundingClientRect(); return box.top >= 0 && box.bottom <= innerHeight + 1"
        )
        return self.browser.execute_script(script, self.find(selector))

    def overflows(self):
        return self.browser.execute_script("const e = document.documentElement; return e.scrollWidth > e.clientWidth")

    def screenshot(self, name, selector="html"):
        width = self.browser.execute_script("scrollTo(0, 0); return innerWidth")
        clip = self.find(selector).rect | {"x": 0, "width": width, "scale": 1}
        shot = self.browser.execute_cdp_cmd("Page.captureScreenshot", {"clip": clip, "captureBeyondViewport": True})
        SCREENSHOTS.mkdir(parents=True, exist_ok=True)
        (SCREENSHOTS / f"{name}.png").write_bytes(base64.b64decode(shot["data"]))


@contextlib.contextmanager
def chromium(profile):
    options = webdriver.ChromeOptions()
    options.binary_location = processes.program("chromium")
    sandbox = ["--no-sandbox"] if os.geteuid() == 0 else []
    for flag in [*BROWSER_FLAGS, *sandbox, f"--user-data-dir={profile}"]:
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(processes.program("chromedriver"))) as driver:
        driver.set_script_timeout(CATALOGUE_SECONDS)
        # The browser's own start page is not under test.
        driver.get("about:blank")
        driver.get_log("browser")
        driver.get_log("performance")
        yield driver


def read(service, path):
    status, body = service.send("GET", path)
    assert status == 200, body
    return json.loads(body)


def save_pipeline(service, name, document):
    status, body = service.send("PUT", f"/v1/pipelines/{name}", document)
    assert status == 201, body
