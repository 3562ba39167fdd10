"""How the status page runs a job and shows its end."""

import re
import string

import pytest
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.select import Select

from pages import PHONE_HEIGHT, PHONE_WIDTH, read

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


def test_every_built_in_has_an_example_that_runs_and_is_drawn(page, page_service):
    built_ins = {op["name"]: op for op in read(page_service, "/v1/ops")["ops"] if "revision" not in op}
    results = page.browser.execute_async_script(RUN_EVERY_EXAMPLE, list(built_ins))

    assert len(results) == len(built_ins) > 100
    for name, result in results.items():
        assert result["outcome"].startswith("Ran on"), (name, result["outcome"])
        assert "guess" not in result["note"], name
        names = [output["name"] for output in result["outputs"]]
        has_more = built_ins[name].get("more_outputs")
        assert names == (list(string.ascii_lowercase[: len(names)]) if has_more else built_ins[name]["outputs"])
        for output in result["outputs"]:
            assert output["drawn"] and output["elements"], name
            assert not re.search("NaN|Infinity|undefined", " ".join(output["elements"])), name
            assert (set(output["elements"]) == {"0"}) == name.startswith(("zeros", "empty")), name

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


@pytest.mark.parametrize("number", ["2", "12", "-1", ""])
def test_a_matrix_number_that_is_out_of_range_shows_no_matrix(page, number):
    assert page.run("negative", x=[[[1, -2]], [[3, -6]]]) == "succeeded"
    choice = page.find(".output input")
    choice.send_keys(Keys.END, Keys.BACKSPACE, number)
    assert page.numbers() == []
    assert "Choose a matrix from 0 to 1." in page.text(".output")
    choice.send_keys(Keys.CONTROL, "a")
    choice.send_keys("1")
    assert page.numbers() == ["-3", "6"]


def test_on_a_phone_the_result_comes_into_view(page):
    page.expect_errors("status of 422")
    page.emulate(PHONE_WIDTH, height=PHONE_HEIGHT)
    for op in ["solve", "rfft", "svd", "matched-filter"]:
        assert page.run(op) == "succeeded"
        assert page.is_on_screen("#outcome") and page.is_on_screen(".output"), op
    page.screenshot("phone-result", ".catalogue")
    assert page.run("inv", a=[[0]]) == "failed"
    assert page.is_on_screen("#outcome")
