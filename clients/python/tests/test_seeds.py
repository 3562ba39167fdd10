"""The examples in seeds/ that are written in Python."""

import json
import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import warpline as wl
from service import request, same

SEEDS = Path(__file__).parents[3] / "seeds"
TOOL = SimpleNamespace(**runpy.run_path(str(SEEDS / "regenerate.py")))
ADVICE = "Run seeds/regenerate.py."


def assert_near(outputs, expected):
    assert list(outputs) == list(expected)
    for name, want in expected.items():
        assert outputs[name] | {"data": None} == want | {"data": None}
        np.testing.assert_allclose(outputs[name]["data"], want["data"], rtol=0, atol=2e-6, err_msg=name)


@pytest.mark.parametrize("folder", TOOL.FOLDERS, ids=lambda folder: folder.name)
def test_the_files_are_what_the_python_gives(folder):
    pipeline = TOOL.pipeline_of(folder)
    assert json.loads(TOOL.pipeline_path(folder).read_text()) == pipeline, ADVICE
    expected = json.loads((folder / "expected.json").read_text())
    assert_near(TOOL.expected_of(folder, pipeline), expected)
    assert_near(request("POST", "/v1/jobs", json.loads((folder / "job.json").read_text()))["outputs"], expected)


def test_aes_gives_every_published_answer():
    TOOL.pipeline_of(SEEDS / "aes-128")
    for texts, answer in runpy.run_path(str(SEEDS / "aes-128/reference.py"))["PUBLISHED"].items():
        key, block, want = (np.frombuffer(bytes.fromhex(text), np.uint8) for text in (*texts, answer))
        same(wl.run("aes-128", block[None], key), want[None])
