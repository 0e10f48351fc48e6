"""Whose job reaches the broker next."""

import pytest

from jobs.execution.claims import claim_job
from jobs.execution.running import perform
from jobs.handlers import JOB_TYPES, JobType, queue_job
from jobs.lanes import release_all
from jobs.mail import queue_mail
from jobs.models import Job, Queue
from jobs.upkeep.health import report_alive
from jobs.upkeep.sweeping import sweep
from leaderboard.analysis.boards import board_analysis_request
from leaderboard.result_cache import result_of

pytestmark = pytest.mark.django_db


def example(claim, *, title):
    if title == "fails":
        raise ValueError
    with claim.finishing():
        pass


@pytest.fixture
def queue(monkeypatch, django_capture_on_commit_callbacks):
    monkeypatch.setitem(JOB_TYPES, "example", JobType("example", "An example", example))

    def add(lane, *titles, queue=Queue.FRESH):
        with django_capture_on_commit_callbacks(execute=True):
            return [queue_job("example", queue=queue, lane=lane, title=title) for title in titles]

    return add


def at_the_broker():
    sent = Job.objects.filter(state="queued", attempt=0).exclude(sent_at=None).order_by("sent_at")
    return {job.arguments.get("title", job.name): job.id for job in sent}


def test_busy_lanes_take_turns(queue):
    queue("a", "a1", "a2", "a3", "a4")
    queue("b", "b1", "b2")
    order = []
    while waiting := at_the_broker():
        order.append(next(iter(waiting)))
        perform(waiting[order[-1]])
    assert order == ["a1", "b1", "a2", "b2", "a3", "a4"]


@pytest.mark.parametrize(("processes", "sent"), [(0, 1), (1, 1), (2, 1), (4, 3)])
def test_a_lane_leaves_one_process_free(queue, processes, sent):
    report_alive(fresh_processes=processes)
    first, *_ = queue("a", *"12345")
    claim_job(first.id)
    sweep()
    assert len(at_the_broker()) == sent - 1


def test_what_somebody_waits_for_goes_first_in_its_lane(queue):
    first, _ = queue("a", "first", "bulk", queue=Queue.BULK)
    queue("a", "fresh")
    perform(first.id)
    assert list(at_the_broker()) == ["fresh"]


def test_bulk_work_that_a_fresh_job_waits_behind_is_sent_again_as_fresh(queue):
    report_alive(fresh_processes=2)
    first, second = queue("a", "first", "second", queue=Queue.BULK)
    sent_at = Job.objects.get(id=first.id).sent_at

    queue("a", "fresh")

    first.refresh_from_db()
    second.refresh_from_db()
    assert (first.queue, first.sent_at > sent_at, second.queue) == ("fresh", True, "bulk")
    assert list(at_the_broker()) == ["first"]


def test_a_job_that_a_sweep_has_released_but_not_sent_is_sent_when_the_one_before_ends(queue):
    first, second = queue("a", "first", "second")
    Job.objects.filter(id=second.id).update(is_held=False)
    perform(first.id)
    assert list(at_the_broker()) == ["second"]


def test_a_job_that_waits_for_another_attempt_holds_up_nothing(queue):
    first, _ = queue("a", "fails", "next")
    perform(first.id)
    assert list(at_the_broker()) == ["next"]


def test_the_sweep_releases_what_a_crash_left_held_but_never_mail(queue):
    first, _ = queue("a", "first", "second")
    queue_mail(to=["ana@example.org"], subject="Hola", body="", scope="")
    Job.objects.filter(id=first.id).update(state="done")
    sweep()
    assert list(at_the_broker()) == ["second"]


def test_the_sweep_spends_no_query_on_a_full_lane_and_fills_it_once_it_has_room(
    queue, django_assert_num_queries
):
    for lane in "abc":
        queue(lane, f"{lane}1", f"{lane}2")
    with django_assert_num_queries(3):
        release_all()
    report_alive(fresh_processes=3)
    release_all()
    assert sorted(at_the_broker()) == ["a1", "a2", "b1", "b2", "c1", "c2"]


def test_analyses_share_one_lane(task):
    task.score()
    task.score(sender=task.rival)
    report_alive(fresh_processes=2)
    for top in (1, 2):
        result_of(board_analysis_request(task.phase, task.subtrack("norm"), top=top))
    release_all()
    assert sorted(Job.objects.filter(name="analyse_board").values_list("is_held", flat=True)) == [False, True]
