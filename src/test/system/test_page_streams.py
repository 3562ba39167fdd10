"""The status page's list of streams."""

import re

from pages import DESKTOP_WIDTH, PHONE_WIDTH, read
from processes import eventually

MARKUP = '<b class="injected">bold</b>'


def readings(page, place=1):
    entry = f"#streams li:nth-child({place})"
    return dict(zip(page.texts(f"{entry} dt"), page.texts(f"{entry} dd"), strict=True))


def listed(name, **status):
    usual = {"state": "running", "lag": 0, "keys": 12_000, "partitions": 12, "restoring": 0, "records": 0}
    usual |= {"dead_letters": 0, "state_bytes": 3 << 20, "problem": None}
    route = {"source": "plant.sensors", "pipeline": "level", "sinks": [f"plant.{name}", "plant.alarms"]}
    return {"name": name, **route, "status": usual | status}


def test_a_stream_is_shown_while_it_exists(page, page_service):
    path = "/v1/streams/totals"
    stream = {
        "pipeline": "sum",
        "source": {"topic": "plant.sensors", "format": "json"},
        "inputs": {"x": {"field": "/x"}},
        "sinks": [{"topic": "plant.totals"}],
    }
    assert page.texts("#streams-card") == []
    assert page_service.send("PUT", path, stream)[0] == 201
    try:
        # The service has no broker.
        page.wait_for("#streams .badge", "Failing")
        page.wait_for("#streams .notice", read(page_service, path)["status"]["problem"]["detail"])
        assert page.texts("#streams h3") == ["totals"]
        assert page.text("#streams .route") == "plant.sensors → sum → plant.totals"
        assert readings(page)["Lag"] == "\N{EN DASH}"
        assert not re.search("NaN|undefined|null", page.text("#streams"))
    finally:
        assert page_service.send("DELETE", path)[0] == 204
    eventually(lambda: not page.texts("#streams-card"))


def test_streams_show_their_figures_and_the_failing_come_first(page):
    problem = {"code": "malformed", "detail": f"The field /x is {MARKUP}.", "at": "2026-01-05T10:00:00Z"}
    outage = problem | {"code": "unavailable", "detail": "The topic plant.sensors does not exist."}
    others = [
        listed("spectra", restoring=3),
        listed("drift", state="paused"),
        listed("wear", state="failing", lag=None, keys=None, problem=outage),
    ]

    def show(records):
        page.amend(
            "v1/streams",
            streams=[listed("levels", records=records, lag=4200, dead_letters=3, problem=problem), *others],
        )

    show(records=7_000_000)
    eventually(lambda: page.texts("#streams h3") == ["wear", "levels", "spectra", "drift"])
    assert page.texts("#streams .badge") == ["Failing", "Running", "Running", "Paused"]
    assert page.text("#streams .tag.warning") == "Restoring 3 of 12 partitions"
    assert MARKUP in page.text("#streams .problem")
    assert page.texts(".injected") == []
    figures = {"Records/s": "0", "Lag": "4,200", "Keys": "12,000", "State size": "3 MiB", "Dead letters": "3"}
    eventually(lambda: readings(page, 2) == figures)

    show(records=7_500_000)
    eventually(lambda: re.fullmatch(r"[\d.]+[KM]", readings(page, 2)["Records/s"]))
    for name, width in [("streams", DESKTOP_WIDTH), ("streams-phone", PHONE_WIDTH)]:
        page.emulate(width)
        assert not page.overflows()
        page.screenshot(name, "#streams-card")

    # The stream has started again, and its rate must not go below zero.
    page.amend("v1/streams", streams=[listed("levels")])
    eventually(lambda: page.texts("#streams h3") == ["levels"])
    assert readings(page)["Records/s"] in ("\N{EN DASH}", "0")
