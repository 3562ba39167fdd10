#!/usr/bin/env python3
"""Rewrites the saved pipeline and expected.json of each example that has a program.py.

It needs SciPy, the package warpline, and a service at $WARPLINE_URL, on which it saves those pipelines.
"""

import json
import os
import runpy
import urllib.request
from pathlib import Path

import numpy as np

SEEDS = Path(__file__).parent
FOLDERS = sorted(program.parent for program in SEEDS.glob("*/program.py"))


def pipeline_path(folder):
    return SEEDS / "preload" / f"{folder.name}.json"


def pipeline_of(folder):
    """Runs the program, and returns the document that it has saved."""
    runpy.run_path(str(folder / "program.py"))
    url = os.environ.get("WARPLINE_URL", "http://127.0.0.1:8080")
    with urllib.request.urlopen(f"{url}/v1/pipelines/{folder.name}") as answer:
        return json.load(answer)


def expected_of(folder, pipeline):
    """What reference.py gives for job.json, in the form of a job's outputs."""
    job = json.loads((folder / "job.json").read_text())
    inputs = {given["name"]: np.array(job["inputs"][given["name"]], given["dtype"]) for given in pipeline["inputs"]}
    reference = runpy.run_path(str(folder / "reference.py"))["reference"]
    outputs = reference(**inputs, **pipeline["params"] | job.get("params", {}))
    return {
        name: {"dtype": value.dtype.name, "shape": list(value.shape), "data": (value.round(6) + 0).tolist()}
        for name, value in zip(outputs, map(np.asarray, outputs.values()), strict=True)
    }


def laid_out(document, indent=""):
    """JSON with a line for each field, and for each input, step and output."""
    inner, fields = indent + "  ", []
    for name, value in document.items():
        if value and isinstance(value, list):
            items = [laid_out(item, inner + "  ") if "steps" in item else json.dumps(item) for item in value]
            fields.append(f'"{name}": [\n{inner}  ' + f",\n{inner}  ".join(items) + f"\n{inner}]")
        else:
            fields.append(f'"{name}": {json.dumps(value)}')
    return f"{{\n{inner}" + f",\n{inner}".join(fields) + f"\n{indent}}}"


if __name__ == "__main__":
    for folder in FOLDERS:
        pipeline = pipeline_of(folder)
        pipeline_path(folder).write_text(laid_out(pipeline) + "\n")
        (folder / "expected.json").write_text(laid_out(expected_of(folder, pipeline)) + "\n")
