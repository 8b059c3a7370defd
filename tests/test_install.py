"""The package works outside its checkout, however it was installed."""

import subprocess
import sys

import pytest
from helpers import ROOT

pytestmark = pytest.mark.slow


def wheel(pip, folder):
    """Built from a clone, so that it holds only what is committed and the checkout stays clean."""
    subprocess.run(["git", "clone", "-q", ROOT, folder / "clone"], check=True)
    subprocess.run([pip, "wheel", "-q", "--no-deps", "-w", folder, folder / "clone"], check=True)
    return next(folder.glob("*.whl"))


def git_url(pip, folder):
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("requirement", [wheel, git_url])
def test_the_demo_runs_once_installed(tmp_path, requirement):
    programs = tmp_path / "venv" / "bin"
    subprocess.run([sys.executable, "-m", "venv", programs.parent], check=True)
    subprocess.run([programs / "pip", "install", "-q", requirement(programs / "pip", tmp_path)], check=True)
    done = subprocess.run([programs / "duckfuse", "demo"], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert "overlap(5, 5)" in done.stdout
