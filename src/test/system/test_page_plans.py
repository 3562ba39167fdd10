"""A job's plan and its profile on the status page."""

from pages import PHONE_WIDTH, read, save_pipeline

STEPS = [
    {"id": "size", "op": "abs", "inputs": {"x": "x"}},
    {"id": "gram", "op": "matmul", "inputs": {"a": "size", "b": "size"}},
    {"id": "total", "op": "sum", "inputs": {"x": "gram"}, "params": {"axis": "$axis"}},
]
KERNELS = [["1", "map", "size"], ["2", "gemm", "gram"], ["3", "reduce", "total"]]


def rows(page, table, width):
    cells = page.texts(f".plan.{table} td:nth-child(-n + {width})")
    return [cells[first : first + width] for first in range(0, len(cells), width)]


def test_a_pipeline_is_planned_without_running_and_then_profiled(page, page_service):
    save_pipeline(page_service, "explained", {"inputs": ["x"], "params": {"axis": 0}, "steps": STEPS})
    accepted = read(page_service, "/v1/status")["jobs"]["accepted"]

    assert page.run("explained", "#plan", x={"dtype": "float32", "shape": [5, 30, 30]}, axis="1") == "succeeded"
    assert page.text("#outcome").startswith("Planned, not run")
    assert rows(page, "kernels", 3) == KERNELS
    assert rows(page, "shapes", 4)[-1] == ["total", "result", "float32", "5 × 30"]
    assert read(page_service, "/v1/status")["jobs"]["accepted"] == accepted
    page.screenshot("plan", ".catalogue")

    assert page.run("explained", "#profile", x=[[1, -2], [3, 4]], axis="0") == "succeeded"
    assert rows(page, "kernels", 3) == KERNELS
    assert all(time.endswith("s") for time in page.texts(".plan td:nth-child(4)"))
    assert page.numbers() == ["22", "32"]
    page.screenshot("profile", ".catalogue")
    page.emulate(PHONE_WIDTH)
    assert not page.overflows()

    assert page.run("explained") == "succeeded"
    assert page.texts(".plan") == []


def test_a_long_plan_is_bounded_and_a_wrong_one_explained(page, page_service):
    names = ["x", *(f"s{index}" for index in range(120))]
    pairs = zip(names, names[1:], strict=False)
    steps = [{"id": name, "op": "matmul", "inputs": {"a": last, "b": "x"}} for last, name in pairs]
    save_pipeline(page_service, "lengthy", {"inputs": ["x"], "steps": steps})

    assert page.run("lengthy", "#plan", x=[[0, 1], [1, 0]]) == "succeeded"
    assert len(rows(page, "kernels", 1)) == len(rows(page, "shapes", 1)) == 100
    assert "The slowest 100 of 120 kernels." in page.text(".plan")

    page.expect_errors("status of 400")
    assert page.run("lengthy", "#plan", x=[[0, 1]]) == "failed"
    assert "in step s0" in page.text("#outcome")
