"""Jobs that take too long, or too much memory."""

import io
import zipfile

from tests.fixtures.servers import eventually

from .programs import has_ended

LARGE_FILES = {"BAREMO_MAX_UPLOAD_MIB": "512", "BAREMO_MAX_FILE_MIB": "512"}


def nested_zip(size):
    """A small upload whose inner archive a worker must hold in memory."""
    outer = io.BytesIO()
    with (
        zipfile.ZipFile(outer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("inner.zip", "w") as stream,
        zipfile.ZipFile(stream, "w") as inner,
    ):
        inner.writestr("run.tsv", bytes(size))
    return outer.getvalue()


def assert_failed(site, run, reason):
    ended = site.end_of(run)
    assert (ended["status"], ended["errors"][0]["kind"]) == ("failed", "failed")
    assert site.job_of(run, "state, attempt, error") == ("failed", 1, reason)
    assert f"run_id={run['id']}: given up. {reason}" in site.log.read_text()


def test_a_job_past_its_time_limit(site):
    with (
        site.costing_nothing(),
        site.other_worker(BAREMO_JOB_TIME_LIMIT_SECONDS="5"),
        site.run_being_read() as run,
    ):
        assert_failed(site, run, "It passed the time limit of 5 seconds.")


def test_a_job_past_its_time_limit_in_the_middle_of_a_query(production):
    site = production
    with site.costing_nothing(), site.other_worker(BAREMO_JOB_TIME_LIMIT_SECONDS="5"), site.locked():
        run = site.send()
        assert_failed(site, run, "It passed the time limit of 5 seconds.")


def test_a_job_past_its_memory_limit_leaves_its_worker_fit_for_the_next(production):
    site = production
    with (
        site.other_worker(processes=1, BAREMO_JOB_MEMORY_LIMIT_MIB="256", **LARGE_FILES),
        site.costing_nothing(),
    ):
        assert_failed(site, site.send(nested_zip(300 * 2**20)), "It passed the memory limit of 256 MiB.")
    # The next run's statistics used numpy under that limit.
    assert site.sql("SELECT DISTINCT state FROM jobs_job WHERE name = 'board_statistics'") == [("done",)]


def test_a_process_that_a_job_has_swollen_is_replaced(embedded):
    site = embedded
    with site.other_worker(processes=1, **LARGE_FILES):
        run = site.send(nested_zip(480 * 2**20))
        assert site.end_of(run)["status"] == "refused"
        swollen = site.process_of(run)
        eventually(lambda: has_ended(swollen))
        site.assert_scored_once(site.send())
