"""The options through which bin/test chooses among the tests."""

import collections
import inspect
import math
import random
import re

from client import SEED

SAMPLED_SHARE = 1 / 10


def pytest_addoption(parser):
    parser.addoption("--op", help="run only the tests that name this operation")
    parser.addoption("--sample", action="store_true", help="run a tenth of each test's cases, chosen by $SEED")


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: takes seconds, and is left out of --sample")


def text_of(item):
    """Where a test may name an operation: its parameters, its code, and its module's tables and helpers."""
    if hasattr(item, "callspec") and "op" in item.callspec.params:
        return str(item.callspec.params["op"])
    module = vars(item.module)
    used = [module[name] for name in item.function.__code__.co_names if name in module]
    helpers = [value for value in used if inspect.isfunction(value) and value.__module__ == item.module.__name__]
    tables = [value for value in used if isinstance(value, list | tuple | dict)]
    return " ".join([item.name, *map(inspect.getsource, [item.function, *helpers]), *map(str, tables)])


def sample_of(items):
    cases = collections.defaultdict(list)
    for item in items:
        if not item.get_closest_marker("slow"):
            cases[item.function].append(item)
    chosen = set()
    for function, group in cases.items():
        chosen.update(random.Random(f"{SEED} {function.__name__}").sample(group, math.ceil(len(group) * SAMPLED_SHARE)))
    return [item for item in items if item in chosen]


def pytest_collection_modifyitems(config, items):
    if op := config.getoption("--op"):
        items[:] = [item for item in items if re.search(rf"\b{re.escape(op)}\b", text_of(item))]
    if config.getoption("--sample"):
        items[:] = sample_of(items)
