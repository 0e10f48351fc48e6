import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from evaluation.cli import main


@pytest.fixture
def in_cases(monkeypatch):
    monkeypatch.chdir(Path(__file__).parents[2] / "cases")


@pytest.fixture(scope="session")
def baremo():
    def run(*args):
        return CliRunner().invoke(main, list(map(str, args)), catch_exceptions=False)

    return run


@pytest.fixture(scope="session")
def baremo_json(baremo):
    def run(*args, exit_code=0):
        outcome = baremo(*args, "--json")
        assert outcome.exit_code == exit_code, outcome.output
        return json.loads(outcome.stdout)

    return run


@pytest.fixture(scope="session")
def cantemist(reference, tmp_path_factory):
    """The corpus, unpacked."""
    folder = tmp_path_factory.mktemp("cantemist")
    shutil.unpack_archive(reference / "data/cantemist.zip", folder)
    return folder
