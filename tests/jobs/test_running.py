from datetime import timedelta

import pytest
from celery.exceptions import SoftTimeLimitExceeded
from django.db import transaction
from django.utils import timezone

from accounts.models import User
from jobs.claims import MAX_ATTEMPTS, ClaimLost, claim_job
from jobs.handlers import FAILURE_HANDLERS, HANDLERS, queue_job
from jobs.models import Job, Queue
from jobs.running import perform
from jobs.sweeping import sweep

pytestmark = pytest.mark.django_db


@pytest.fixture
def job_that(monkeypatch):
    """Queues a job with that handler. Giving it up makes the account failed@example.org."""

    def queue(handler):
        monkeypatch.setitem(HANDLERS, "example", handler)
        monkeypatch.setitem(
            FAILURE_HANDLERS, "example", lambda: User.objects.create(email="failed@example.org")
        )
        return queue_job("example", queue=Queue.FRESH)

    return queue


def writes(claim):
    with claim.finishing():
        User.objects.create(email=f"attempt{claim.job.attempt}@example.org")


def raises(error):
    def handler(claim):
        raise error

    return handler


def written():
    return list(User.objects.values_list("email", flat=True))


def state(job):
    job.refresh_from_db()
    return job.state, job.attempt


def let_time_pass():
    long_ago = timezone.now() - timedelta(hours=1)
    Job.objects.update(lease_until=long_ago, sent_at=long_ago)
    return long_ago


def test_a_message_that_comes_twice_is_carried_out_once(job_that):
    job = job_that(writes)
    perform(job.id)
    perform(job.id)
    assert (state(job), written()) == (("done", 1), ["attempt1@example.org"])


def test_a_job_under_lease_cannot_be_claimed(job_that):
    job = job_that(writes)
    assert claim_job(job.id)
    assert claim_job(job.id) is None


def test_a_worker_that_lost_its_lease_writes_nothing(job_that):
    job = job_that(writes)
    slow = claim_job(job.id)
    let_time_pass()
    perform(job.id)
    with pytest.raises(ClaimLost):
        writes(slow)
    assert (state(job), written()) == (("done", 2), ["attempt2@example.org"])


def test_a_result_and_the_end_of_its_job_are_one_transaction(job_that):
    def half_writes(claim):
        with claim.finishing():
            User.objects.create(email="half@example.org")
            raise OSError

    job = job_that(half_writes)
    perform(job.id)
    assert (state(job), written()) == (("queued", 1), [])


def test_an_error_is_tried_again_and_then_made_visible(job_that):
    job = job_that(raises(OSError("no disk")))
    for _ in range(MAX_ATTEMPTS + 1):
        perform(job.id)
    assert (state(job), written()) == (("failed", MAX_ATTEMPTS), ["failed@example.org"])
    assert "no disk" in job.error


@pytest.mark.parametrize(("error", "word"), [(SoftTimeLimitExceeded(), "time"), (MemoryError(), "memory")])
def test_a_job_past_a_limit_is_not_tried_again(job_that, error, word):
    job = job_that(raises(error))
    perform(job.id)
    assert state(job) == ("failed", 1)
    assert f"{word} limit" in job.error


def test_the_sweep_gives_up_a_job_that_keeps_killing_its_worker(job_that):
    job = job_that(writes)
    for _ in range(MAX_ATTEMPTS):
        assert claim_job(job.id)
        let_time_pass()
    sweep()
    assert (state(job), written()) == (("failed", MAX_ATTEMPTS), ["failed@example.org"])


def test_the_sweep_sends_just_what_is_lost_and_counts_no_attempt(job_that):
    unclaimed, abandoned, finished, held = (job_that(writes) for _ in range(4))
    claim_job(abandoned.id)
    perform(finished.id)
    long_ago = let_time_pass()
    claim_job(held.id)
    sweep()
    assert set(Job.objects.filter(sent_at__gt=long_ago)) == {unclaimed, abandoned}
    assert state(unclaimed) == ("queued", 0)


def test_a_job_is_sent_only_once_it_is_committed(transactional_db, job_that):
    with transaction.atomic():
        job = job_that(writes)
        assert Job.objects.get(pk=job.pk).sent_at is None
    assert Job.objects.get(pk=job.pk).sent_at
