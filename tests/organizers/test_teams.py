"""What organizers decide about a team: whether it takes part, its members and its extensions."""

import pytest
from django.core.exceptions import PermissionDenied

from accounts.models import User
from challenges import teams
from challenges.errors import NotAllowed
from challenges.models import Challenge, Team
from challenges.roles import participating_team, team_of
from jobs.execution.claims import claim_job
from jobs.execution.running import give_up
from jobs.models import Job
from leaderboard.publishing import publish_results
from tests.fixtures.boards import board
from tests.fixtures.forms import sent_from
from tests.fixtures.mail import inbox
from tests.fixtures.task import client_of, perfect, person, work
from tests.organizers.desk import complaints, confirmed, rows_of

LATER = "2090-07-01T12:00"


def opened(desk, route, *arguments, action=""):
    return sent_from(desk.client, desk.url(route, *arguments), action)


@pytest.fixture
def waiting(task):
    """The rivals await approval."""
    Challenge.objects.update(needs_approval=True)
    Team.objects.filter(name="Sauce").update(is_approved=False)
    return task.rivals


def test_a_declined_team_is_told_why_and_waits_no_longer(task, desk, waiting):
    opened(desk, "unapprove-team", waiting.pk)(reason="No affiliation.")
    assert desk.last_action() == "Declined the team Sauce: No affiliation."
    (message,) = inbox(task.rival.email)
    assert (message.subject, "No affiliation." in message.body) == ("[Test task] Your team is declined", True)
    page = client_of(task.rival).get(waiting.get_absolute_url()).text
    assert ("No affiliation." in page, "awaits" in page) == (True, False)
    assert "Declined" in client_of(task.rival).get("/accounts/").text
    assert desk.get("manage").context["unapproved"] == 0
    row = rows_of(desk.post("export-registrations").getvalue())[-1]
    assert (row["state"], row["reason"]) == ("Declined", "No affiliation.")
    Challenge.objects.update(needs_approval=False)
    with pytest.raises(PermissionDenied, match="declined your team"):
        task.send(sender=task.rival)


@pytest.mark.parametrize("needs_approval", [True, False])
def test_a_suspended_team_keeps_its_runs_and_can_be_let_in_again(task, desk, needs_approval):
    Challenge.objects.update(needs_approval=needs_approval)
    task.score()
    opened(desk, "unapprove-team", task.team.pk)()
    assert inbox(task.teammate.email)[-1].subject == "[Test task] Your team is suspended"
    assert "suspended your team" in client_of(task.member).get(desk.url("data")).text
    assert [team for _, team, _ in board()] == ["Roble"]
    assert "suspended" in complaints(desk.fill("manage-team", task.team.pk, extra_runs=1))[0]
    opened(desk, "manage-team", task.team.pk, action="/approve/")()
    assert task.score().status == "scored"


def test_an_excluded_team_takes_no_new_member(task, desk):
    invitation = teams.invite(team=task.team, email=task.outsider.email, actor=task.member)
    desk.post("unapprove-team", task.team.pk)
    with pytest.raises(NotAllowed, match="no new members"):
        teams.accept_invitation(invitation=invitation, user=task.outsider)
    with pytest.raises(NotAllowed, match="no new members"):
        teams.invite(team=task.team, email="new@example.org", actor=task.member)


def test_a_stale_page_overturns_no_other_decision(desk, waiting):
    approve, decline = (
        opened(desk, "manage-teams", action="/approve/"),
        opened(desk, "unapprove-team", waiting.pk),
    )
    desk.post("unapprove-team", waiting.pk)
    assert "changed to “Declined”" in approve().text
    desk.post("approve-team", waiting.pk)
    assert "changed to “Approved”" in decline().text
    assert Team.objects.get(pk=waiting.pk).state == "Approved"


def test_removing_a_team_without_runs_deletes_it_and_tells_its_members(task, desk):
    opened(desk, "remove-team", task.rivals.pk)(reason="A double.")
    assert list(Team.objects.all()) == [task.team]
    assert desk.last_action() == "Removed the team Sauce (rival@example.org): A double."
    assert "A double." in inbox(task.rival.email)[0].body


def test_removing_a_team_takes_its_runs_off_the_live_board_only(task, desk, client):
    run = task.score(perfect())
    task.score(sender=task.rival)
    publish_results(phase=task.close(), actor=task.organizer)
    assert "perfect (Test phase, Norm)" in desk.get("remove-team", task.team.pk).text
    opened(desk, "remove-team", task.team.pk)(reason="It had the gold.")
    assert [(rank, team) for rank, team, _ in board()] == [(1, "Sauce")]
    assert "Roble" in client.get("/challenges/task/phases/test/publications/1/norm/").text
    assert (list(task.team.runs.all()), team_of(task.member, task.challenge)) == ([run], None)
    assert [each.subject for each in inbox(task.member.email)][1:] == ["[Test task] Your team is removed"]

    desk.post("approve-team", task.team.pk)
    desk.post("manage-members", task.team.pk, email=task.member.email)
    desk.post("reinstate-run", run.pk)
    work()
    assert [team for _, team, _ in board()] == ["Roble", "Sauce"]
    assert participating_team(task.member, task.challenge) == task.team


def test_a_removal_takes_no_run_that_its_page_did_not_list(task, desk):
    remove = opened(desk, "remove-team", task.team.pk)
    task.send(name="new")
    refused = remove(reason="Idle.")
    assert ("Nothing was done" in refused.text, "new (Test phase, Norm)" in refused.text) == (True, True)
    assert task.team.memberships.count() == 2


def test_organizers_change_the_members_of_a_team_that_has_runs(task, desk):
    task.send()
    desk.post("manage-members", task.team.pk, email=task.outsider.email)
    assert desk.last_action() == "Added outsider@example.org to the team Roble"
    leaving = task.team.memberships.get(user=task.teammate).pk
    desk.post("remove-team-member", leaving)
    assert desk.last_action() == "Removed teammate@example.org from the team Roble"
    assert "no longer a member" in complaints(desk.post("remove-team-member", leaving))[0]
    assert set(task.team.members.all()) == {task.member, task.outsider}
    assert [each.body.splitlines()[0] for each in inbox(task.teammate.email)][1:] == [
        "The organizers added outsider@example.org to the team Roble.",
        "The organizers removed teammate@example.org from the team Roble.",
    ]


def test_an_added_member_accepts_the_terms_themselves(task, desk):
    Challenge.objects.update(terms="For research.")
    desk.post("manage-members", task.team.pk, email=task.outsider.email)
    with pytest.raises(PermissionDenied, match="data terms"):
        participating_team(task.outsider, Challenge.objects.get())


def test_a_change_of_members_leaves_nobody_in_two_teams_and_no_team_empty(task, desk):
    assert "only one team" in complaints(desk.post("manage-members", task.team.pk, email=task.rival.email))[0]
    assert "last member" in complaints(desk.post("remove-team-member", task.rivals.memberships.get().pk))[0]


def test_adding_an_organizer_to_a_team_asks_first(task, desk):
    asked = desk.post("manage-members", task.team.pk, email=task.organizer.email)
    assert "unofficial for good" in complaints(asked)[0]
    assert not Team.objects.filter(is_unofficial=True).exists()
    desk.post("manage-members", task.team.pk, email=task.organizer.email, shown=confirmed(asked))
    assert Team.objects.get(is_unofficial=True) == task.team


def test_more_runs_on_a_closed_phase_need_more_time(task, desk):
    def grant(**typed):
        return complaints(desk.fill("manage-team", task.team.pk, **typed))

    task.close()
    assert "later deadline too" in grant(extra_runs=1)[0]
    assert (task.team.extensions.count(), inbox(task.member.email)) == (0, [])
    assert grant(closes_at=LATER, subtrack=task.subtrack("ner").pk) == []
    assert "in Norm, Coding, so" in grant(extra_runs=1)[0]
    assert grant(extra_runs=1, subtrack=task.subtrack("ner").pk) == []
    assert (
        "later deadline already" in grant(closes_at="2089-01-01T00:00", subtrack=task.subtrack("ner").pk)[0]
    )


def test_a_failed_run_can_be_given_room_after_closing(task, desk):
    task.edit_phase(runs_per_team=1)
    run = task.send()
    job = Job.objects.get(name="score_upload", state="queued")
    give_up(claim_job(job.id), "It passed the memory limit.")
    task.score()
    task.close()
    assert complaints(desk.fill("manage-team", task.team.pk, extra_runs=1, subtrack=run.subtrack_id)) == []
    assert complaints(desk.post("retry-job", job.pk)) == []


def test_an_extension_is_for_a_subtrack_that_the_phase_offers(task, desk):
    task.phase.subtracks.set([task.subtrack("norm")])
    reply = desk.fill("manage-team", task.team.pk, extra_runs=1, subtrack=task.subtrack("ner").pk)
    assert complaints(reply) == ["Test phase takes no runs for NER."]


def test_more_time_for_a_team_with_no_runs_left_asks_first(task, desk):
    task.edit_phase(runs_per_team=0)
    task.close()
    asked = desk.fill("manage-team", task.team.pk, closes_at=LATER)
    assert "no runs left" in complaints(asked)[0]
    assert complaints(desk.fill("manage-team", task.team.pk, closes_at=LATER, shown=confirmed(asked))) == []


def test_an_extension_is_taken_back_once(task, desk):
    pk = task.team.extensions.create(phase=task.phase, extra_runs=1).pk
    assert [complaints(desk.post("revoke-extension", pk)) for _ in range(2)] == [
        [],
        ["That extension was taken back already."],
    ]


@pytest.mark.parametrize(
    ("query", "found"), [("eva@ pino", 1), ("ÚRSULA", 1), ("pino", 2), ("(pino", 0), ("e.a@", 0)]
)
def test_the_log_is_searched_by_author_too(draft, query, found):
    User.objects.filter(pk=(eva := person("eva")).pk).update(name="Úrsula")
    for actor in (eva, draft.challenge.organizers.get()):
        draft.challenge.audit_entries.create(actor=actor, action="Approved the team Pino")
    assert len(draft.get("audit-log", q=query).context["page"]) == found
