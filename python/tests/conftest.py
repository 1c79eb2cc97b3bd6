import json
import os
import subprocess
from pathlib import Path

import pytest

import solve2048

PROJECT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def recorded():
    return PROJECT / "results/recorded"


@pytest.fixture(scope="session")
def run(tmp_path_factory):
    return solve2048.odds(board="2x3", target=32, out=tmp_path_factory.mktemp("odds"))


@pytest.fixture(scope="session")
def command():
    """Runs the command line, which `cargo build` makes unless SOLVE2048 names another, and gives its JSON."""
    binary = os.environ.get("SOLVE2048", PROJECT / "target/debug/solve2048")
    return lambda *words: json.loads(subprocess.check_output([binary, *words, "--json"]))
