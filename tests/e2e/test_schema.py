"""Schemathesis against a real server. Some requests name what exists, so that they get past the 404s."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.fixtures.servers import seeded, serving
from tests.fixtures.task import CASES

PHASE = "challenges/task/phases/test"


@pytest.fixture(scope="module")
def installation(tmp_path_factory, description):
    folder = tmp_path_factory.mktemp("schema")
    tokens = seeded(folder, description)
    with serving(folder, "serve", env={"BAREMO_UPLOADS_PER_HOUR": "100000"}) as server:
        yield server, tokens


def ids_of_each_kind(server, tokens):
    upload = {
        "data": {"subtrack": "coding"},
        "files": {"file": ("a.tsv", (CASES / "runs/clean.tsv").read_bytes())},
    }
    requests = {
        "get_run": (f"{PHASE}/runs/", "member", upload),
        "get_check": (f"{PHASE}/checks/", "member", upload),
        "get_rescoring": ("challenges/task/rescore/", "organizer", {}),
    }
    return {
        operation: server.outcome(
            server.api("POST", path, tokens[role], **options).json()["url"], tokens[role]
        )["id"]
        for operation, (path, role, options) in requests.items()
    }


@pytest.fixture(scope="module")
def known_names(installation, tmp_path_factory):
    lines = ["[parameters]", 'challenge = "task"', 'phase = "test"', '"path.subtrack" = "coding"']
    for operation, known_id in ids_of_each_kind(*installation).items():
        lines += [
            "[[operations]]",
            f'include-operation-id = "{operation}"',
            f'parameters = {{ id = "{known_id}" }}',
        ]
    path = tmp_path_factory.mktemp("names") / "schemathesis.toml"
    path.write_text("\n".join(lines))
    return path


@pytest.mark.parametrize(("role", "known"), [("member", True), ("organizer", True), ("member", False)])
def test_schemathesis_finds_nothing(installation, known_names, tmp_path, role, known):
    server, tokens = installation
    command = [
        Path(sys.executable).with_name("schemathesis"),
        *(["--config-file", known_names] if known else []),
        *("run", f"{server.url}/api/schema/", "--checks=all", "--max-examples=15", "--seed=1"),
        *("--generation-database=none", f"--header=Authorization: Token {tokens[role]}"),
    ]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
