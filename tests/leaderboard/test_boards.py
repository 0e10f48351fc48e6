import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from challenges.models import SubtrackGold, Team
from submissions.runs.rulings import set_disqualification, set_unofficial
from tests.fixtures.boards import board, board_reply
from tests.fixtures.task import client_of, perfect, person, team_with

PAGE = "/challenges/task/phases/test/leaderboard/norm/"


@pytest.fixture
def filled(task):
    """Roble has 6/11 and 1; Sauce has 6/11."""
    task.score(name="first")
    task.score(perfect(), name="second")
    task.score(sender=task.rival, name="only")
    return task


def test_the_board_has_each_teams_best_run_and_the_baseline(filled):
    rows = [(row["rank"], row["team"], row["kind"]) for row in board_reply()["results"]]
    assert rows == [(1, "Roble", "official"), (None, "Baseline", "baseline"), (2, "Sauce", "official")]


def test_every_run_with_ties(filled):
    assert board(runs="all") == [(1, "Roble", 1.0), (2, "Roble", 0.545), (2, "Sauce", 0.545)]


def test_the_variant_without_a_code(filled):
    assert board(variant="without 8000/6") == [(1, "Roble", 1.0), (2, "Sauce", 0.5)]


def test_sorting_by_another_metric(filled):
    # The baseline finds three of six mentions and nothing else; Sauce has three right of five.
    teams = [row["team"] for row in board_reply(sort="precision")["results"]]
    assert teams == ["Roble", "Baseline", "Sauce"]


def test_the_page_marks_best_and_second_best(filled):
    page = client_of(None).get(PAGE).text
    assert "<strong>1.000</strong>" in page
    assert "<u>0.545</u>" in page


def test_a_wrong_query_gives_the_default_board(filled):
    assert board(sort="\0", variant="none", runs="some", page="x") == board()


def test_an_unofficial_run_has_no_rank_and_a_disqualified_one_no_row(filled):
    set_unofficial(run=filled.team.runs.get(name="second"), unofficial=True, actor=filled.organizer)
    set_disqualification(run=filled.rivals.runs.get(), reason="Late paper", actor=filled.organizer)
    assert board() == [(None, "Roble", 1.0), (1, "Roble", 0.545)]


def test_rules_that_can_be_gamed_rank_no_phase_that_takes_runs(filled):
    gold = SubtrackGold.objects.get(version=filled.phase.split.gold, subtrack__slug="norm")
    gold.scoring["rules"] = "cantemist-2020"
    gold.save()
    assert [rank for rank, *_ in board()] == [None, None]
    filled.edit_phase(runs_per_team=0)
    assert [rank for rank, *_ in board()] == [1, 2]


def test_names_stay_text(task):
    Team.objects.filter(pk=task.team.pk).update(name="<i>R&D</i>")
    run = task.score(name="<script>x</script>")
    for url in (PAGE, run.get_absolute_url()):
        page = client_of(None).get(url).text
        assert "&lt;i&gt;R&amp;D&lt;/i&gt;" in page
        assert "<script>x" not in page


@pytest.mark.parametrize("route", ["board", "api-board"])
def test_more_runs_take_no_more_queries(task, route):
    def queries():
        client_of(None).get(url := reverse(route, args=["task", "test", "norm"]))
        with CaptureQueriesContext(connection) as captured:
            client_of(None).get(url)
        return len(captured)

    task.score()
    few = queries()
    for number in range(4):
        member = person(f"member{number}")
        team_with(task.challenge, f"Team {number}", member)
        task.score(sender=member)
    assert queries() == few
