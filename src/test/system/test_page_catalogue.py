"""Finding an operation or a pipeline on the status page, and editing its example."""

import json

import numpy as np
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.select import Select

from pages import read, save_pipeline
from processes import eventually


def test_saved_pipelines_get_a_template(page, page_service):
    steps = [{"id": "factor", "op": "cholesky", "inputs": {"a": "covariance"}}]
    declared = {"name": "covariance", "dtype": "complex64", "shape": [-1, -1, -1]}
    # Also the name of a property that every JavaScript object has.
    save_pipeline(page_service, "constructor", {"inputs": [declared], "steps": steps})
    save_pipeline(page_service, "untyped", {"inputs": ["covariance"], "steps": steps})
    for name in ["constructor", "untyped", "matched-filter", "welch-alarms"]:
        assert page.run(name) == "succeeded", page.text("#outcome")
    assert page.texts(".output h4") == ["alarm", "bands", "density"]
    page.screenshot("pipeline", ".catalogue")


def test_an_operation_that_the_page_does_not_know_has_its_declared_example(page, page_service):
    declared = read(page_service, "/v1/ops/matmul")["example"]["inputs"]
    # The service takes this spelling, and the page's own examples do not.
    page.amend("v1/ops", "ops", name="MatMul", family="Novelties")
    page.browser.execute_script("location.hash = 'op=not-listed'")
    eventually(lambda: "MatMul" in page.texts('#operations [label="Novelties"] option'))

    assert page.run("MatMul") == "succeeded"
    assert json.loads(page.field("a").get_property("value")) == declared["a"]
    assert (
        page.numbers()
        == [str(number) for number in np.matmul(declared["a"], declared["b"]).flat][: len(page.numbers())]
    )


def test_a_link_and_the_keyboard_choose_and_run(tab, page_service):
    tab.open(page_service.url, "eigvals").wait_for("#operation-name", "eigvals")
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


def test_search_knows_what_textbooks_call_things(page):
    searches = {
        "singular value decomposition": ["svd", "svdvals"],
        "linear system": ["solve", "solve_triangular", "lu_solve", "lstsq"],
        "System of linear equations": ["solve", "solve_triangular", "lu_solve", "lstsq"],
        "least-squares": ["lstsq"],
        "QR factorization": ["qr"],
        "cumsum": ["cumulative_sum"],
        "matched-filter": ["matched-filter"],
        "no such thing": [],
    }
    for query, names in searches.items():
        page.find("#search").clear()
        page.find("#search").send_keys(query)
        assert page.texts("#operations option") == names, query


def test_edits_outlast_a_visit_to_another_operation_until_a_reset(page):
    def values():
        page.choose("det")
        page.choose("sum")
        return [page.field(name).get_property("value") for name in ("x", "axis", "keepdims")]

    example = values()
    for name, text in {"x": "[[1, 2], [3, 4]]", "axis": "0"}.items():
        page.field(name).clear()
        page.field(name).send_keys(text)
    Select(page.field("keepdims")).select_by_visible_text("true")

    assert values() == ["[[1, 2], [3, 4]]", "0", "true"]
    assert page.run("sum") == "succeeded"
    assert page.numbers() == ["4", "6"]
    page.choose("prod")
    assert page.field("x").get_property("value") != "[[1, 2], [3, 4]]"

    page.choose("sum")
    page.find("#job [type=reset]").click()
    assert page.field("x").get_property("value") == example[0]
    assert values() == example


def test_the_list_follows_the_saved_pipelines(page, page_service):
    save_pipeline(
        page_service, "newcomer", {"inputs": ["x"], "steps": [{"id": "y", "op": "abs", "inputs": {"x": "x"}}]}
    )
    eventually(lambda: "newcomer" in page.texts("#operations option"))
    assert page_service.send("DELETE", "/v1/pipelines/newcomer")[0] == 204
    eventually(lambda: "newcomer" not in page.texts("#operations option"))


def test_a_loop_shows_the_steps_within_it(page, page_service):
    inner = {"id": "more", "op": "multiply", "inputs": ["y", {"tensor": "growth"}]}
    loop = {"id": "grown", "inputs": {"y": "x"}, "params": {"trips": 3}, "steps": [inner], "next": {"y": "more"}}
    save_pipeline(page_service, "growing", {"inputs": ["x"], "steps": [loop]})
    page.choose("growing")
    assert page.texts("#steps li li") == ["more = multiply(y, growth)"]
    assert page.texts("#steps > li")[0].startswith("grown = loop(y=x, trips=3)")
    page.wait_for("#tensors", "growth not stored")


def test_a_pipeline_shows_its_steps_and_stored_tensors(page, page_service):
    steps = [
        {"id": "scaled", "op": "multiply", "inputs": {"a": "x", "b": {"tensor": "gains"}}},
        {"id": "total", "op": "sum", "inputs": {"x": "scaled"}, "params": {"axis": -1}},
    ]
    save_pipeline(page_service, "weighted", {"inputs": ["x"], "steps": steps})
    page.choose("weighted")
    assert page.texts("#steps li") == ["scaled = multiply(a=x, b=gains)", "total = sum(x=scaled, axis=-1)"]
    page.wait_for("#tensors", "gains not stored")
    assert page_service.send("PUT", "/v1/tensors/gains", b"[[1.5, 2, 3]]")[0] == 201
    page.wait_for("#tensors", "gains float64 · 1 × 3")

    page.find("#steps a").click()
    page.wait_for("#operation-name", "multiply")
    assert page.texts("#definition") == []
