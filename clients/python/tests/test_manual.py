"""The package's examples and tables in the manual, as they stand but for the service's address."""

import operator
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import scipy

import warpline as wl
from service import PATIENCE_SECONDS, URL, request, same

ROOT = Path(__file__).parents[3]
NUMPY = "docs/reference/numpy.md"
PAGES = ["README.md", "clients/python/README.md", "docs/guides/python.md", "docs/guides/programs.md", NUMPY]
SOCKET = os.environ.get("WARPLINE_SOCKET", "")
PAGES += ["docs/reference/random.md", *(["docs/guides/shared-memory.md"] if SOCKET else [])]
INPUTS = {"x": np.array([[4.125, -1.5, 2], [0.507, 3, -2.5], [1, 0.25, 6]]), "v": np.array([3.0, 1, 3, 0, 2])}


def rows_under(heading):
    """Each row of that section's table, as the pieces of code in each of its cells."""
    section = (ROOT / NUMPY).read_text().partition(f"## {heading}\n")[2].partition("\n## ")[0]
    rows = re.findall(r"^\| (`.*) \|$", section, re.M)
    assert rows
    return [[re.findall(r"`(.*?)`", cell) for cell in row.split(" | ")] for row in rows]


def parts_of(result):
    return result if isinstance(result, tuple | list) else [result]


@pytest.mark.parametrize("page", PAGES)
def test_a_page_is_a_program_that_prints_what_it_shows(page):
    examples = re.findall(r"^```python\n(.*?)^```\n(?:```text\n(.*?)^```$)?", (ROOT / page).read_text(), re.M | re.S)
    assert examples
    program = "print(end='\\f')\n".join(code for code, _ in examples).replace("http://localhost:8080", URL)
    program = program.replace("/tmp/warpline.sock", SOCKET)
    environment = os.environ | {"PYTHONPATH": str(Path(wl.__file__).parents[1])}
    ended = subprocess.run(
        [sys.executable, "-c", program], env=environment, capture_output=True, text=True, timeout=PATIENCE_SECONDS
    )
    assert (ended.returncode, ended.stderr) == (0, "")
    for (_, shown), printed in zip(examples, ended.stdout.split("\f"), strict=True):
        assert printed == shown or not shown


@pytest.mark.parametrize(("names", "operations"), rows_under("Names that only the package has"), ids=" ".join)
def test_numpys_name_is_in_the_package(names, operations):
    for name in names:
        assert all(callable(operator.attrgetter(name)(module)) for module in (np, wl))
    for operation in operations:
        request("GET", f"/v1/ops/builtin:{operation}")


@pytest.mark.parametrize(("theirs", "ours", "operations"), rows_under("Names that are different"), ids=" ".join)
def test_another_spelling_gives_numpys_answer(theirs, ours, operations):
    result = eval(*ours, {"wl": wl} | {name: wl.asarray(value) for name, value in INPUTS.items()})
    for expression in theirs:
        wanted = eval(expression, {"np": np, "scipy": scipy} | INPUTS)
        for got, want in zip(parts_of(result), parts_of(wanted), strict=True):
            same(got, want)
    for operation in operations:
        request("GET", f"/v1/ops/builtin:{operation}")
