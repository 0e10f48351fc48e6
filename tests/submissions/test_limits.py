"""Input that would take long is refused at once, by a stated limit."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from challenges.models import Announcement, Challenge
from evaluation.model.findings import Refused
from submissions.intake.checking import request_check
from submissions.intake.submitting import submit_runs
from submissions.models import Check
from tests.fixtures.task import case, work, zipped
from tests.organizers.desk import Desk, complaints


def archive(paths):
    return SimpleUploadedFile("all.zip", zipped(dict.fromkeys(paths, case("clean.tsv").read())))


def checked(task, paths):
    check = request_check(sender=task.member, phase=task.phase, subtrack=None, file=archive(paths))
    work()
    return Check.objects.get(pk=check.pk)


def test_an_archive_may_hold_a_hundred_runs(task):
    assert len(checked(task, [f"coding/{n}.tsv" for n in range(100)]).runs) == 100


@pytest.mark.parametrize("count", [101, 4000])
def test_more_are_refused(task, count):
    (error,) = checked(task, [f"coding/{n}.tsv" for n in range(count)]).errors
    assert (error["kind"], "more runs than the limit of 100." in error["message"]) == ("limit", True)


def test_a_file_may_lie_32_folders_deep_and_no_deeper(task):
    assert checked(task, ["a/" * 31 + "coding/run.tsv"]).status == "passed"
    for depth in (32, 30_000):
        file = archive(["a/" * depth + "coding/run.tsv"])
        with pytest.raises(Refused, match="deeper than the limit of 32 folders"):
            submit_runs(sender=task.member, phase=task.phase, subtrack=None, file=file)


def test_markdown_past_its_limit_is_refused_and_stays_in_the_form(task):
    desk = Desk(task.challenge, task.organizer)
    assert complaints(desk.fill("add-announcement", title="Long", body="abcd\r\n" * 9_999 + "abcde")) == []
    reply = desk.fill("add-announcement", title="Longer", body="a" * 50_001)
    assert complaints(reply)[0].startswith("It has 50,001 characters, and the limit is 50,000.")
    assert ("a" * 50_001 in reply.text, Announcement.objects.count()) == (True, 1)


def test_a_longer_text_from_before_the_limit_does_not_block_other_edits(task):
    Challenge.objects.update(description="word\n" * 20_000 + "end")
    assert complaints(Desk(task.challenge, task.organizer).fill("edit-challenge", title="New")) == []
