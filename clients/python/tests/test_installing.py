"""The package installs, and works outside the checkout. No test here needs the network."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1]
PIP = [sys.executable, "-m", "pip", "--quiet"]
OFFLINE = ["--no-deps", "--no-index", "--no-build-isolation"]


def wheel(folder):
    subprocess.run([*PIP, "wheel", *OFFLINE, "--wheel-dir", folder, PACKAGE], check=True)
    return next(folder.glob("warpline-*-py3-none-any.whl"))


def git_url(folder):
    shutil.copytree(PACKAGE, folder / "clients/python", ignore=shutil.ignore_patterns(".*", "__pycache__"))
    for command in ["init"], ["add", "."], ["-c", "user.name=test", "-c", "user.email=", "commit", "-m", "test"]:
        subprocess.run(["git", "-C", folder, *command], check=True, capture_output=True)
    return f"warpline @ git+{folder.as_uri()}#subdirectory=clients/python"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_it_installs_with_its_types(tmp_path, source):
    site = tmp_path / "site"
    subprocess.run([*PIP, "install", *OFFLINE, "--target", site, source(tmp_path / "source")], check=True)
    program = "import warpline as wl; print(wl.__file__, int(wl.sum(wl.arange(5))))"
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=site, text=True)
    assert printed.split() == [str(site / "warpline/__init__.py"), "10"]
    assert (site / "warpline/py.typed").exists()
