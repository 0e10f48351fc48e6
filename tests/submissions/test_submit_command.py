"""The `baremo submit` command that the upload page shows, and runs that don't state their training data."""

import html
import re
import shlex

import pytest
from django.urls import reverse

from challenges.models import Split
from evaluation.commands.submit import submit
from tests.fixtures.task import case, client_of, work

CORPUS = "Ward notes, Ana's"


@pytest.fixture
def corpora(task):
    Split.objects.filter(challenge=task.challenge, slug="test").update(corpus_name=CORPUS)
    return task


def upload_page(task):
    return client_of(task.member).get(reverse("upload", args=["task", "test"])).text


def shown_options(task):
    """The command's options, as its own parser reads them."""
    command = html.unescape(re.search(r'id="submit-command">(.*?)</pre>', upload_page(task), re.DOTALL)[1])
    words = shlex.split(command.replace("\\\n", ""))
    return submit.make_context("submit", words[2:], resilient_parsing=True).params


def send(task, **fields):
    address = reverse("api-runs", args=["task", "test"])
    reply = client_of(task.member).post(address, {"subtrack": "ner", "file": case("clean"), **fields})
    work()
    return reply


def test_the_command_asks_for_no_corpus_where_the_form_does_not(task):
    options = shown_options(task)
    assert (options["challenge"], options["phase"], options["only_check"]) == ("task", "test", False)
    assert not options["trained_on"]


def test_the_command_only_checks_once_the_phase_has_closed(task):
    task.close()
    assert shown_options(task)["only_check"]


def test_the_commands_statement_of_training_data_must_be_filled_in(corpora):
    refusal = send(corpora, trained_on=shown_options(corpora)["trained_on"])
    assert (refusal.status_code, CORPUS in refusal.json()["detail"]) == (409, True)


def test_the_corpora_are_listed_as_a_shell_takes_them(corpora):
    listed = re.search(r"went into it: <code>(.*?)</code>", upload_page(corpora))[1]
    assert shlex.split(html.unescape(listed)) == [CORPUS]


@pytest.mark.parametrize(
    ("given", "stated", "badges"),
    [([], None, ["Training not stated"]), (["none"], [], []), ([CORPUS], [CORPUS], ["In-corpus"])],
)
def test_a_board_leaves_unmarked_only_a_run_that_says_it_is_cross_corpus(corpora, given, stated, badges):
    send(corpora, trained_on=given)
    visitor, board = client_of(None), ["task", "test", "ner"]
    row = re.search(r'<th scope="row">Roble(.*?)</th>', visitor.get(reverse("board", args=board)).text, re.S)
    assert re.findall(r'class="badge">([^<]+)', row[1]) == badges
    rows = visitor.get(reverse("api-board", args=board)).json()["results"]
    assert [row["trained_on"] for row in rows if row["team"] == "Roble"] == [stated]
