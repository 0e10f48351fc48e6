"""PostgreSQL going away."""

from contextlib import ExitStack, closing

import requests

from baremo.commands.processes import web_command
from jobs.execution.claims import MAX_ATTEMPTS
from tests.fixtures.servers import Server, eventually, free_port

from .programs import Relay


def test_postgresql_restarted_while_a_result_is_written(production):
    site, worker = production, production.worker.pid
    with site.locked():
        run = site.send()
        site.blocked()
        site.postgres.kill()
    eventually(lambda: f"{run['id']}: attempt 1 met an outage" in site.log.read_text())
    site.postgres.start()
    site.assert_scored_once(run, site.send())
    assert site.job_of(run, "attempt, excused") == (2, 1)
    assert (site.worker.pid, site.worker.is_running) == (worker, True)


def test_jobs_share_a_connection_and_one_that_died_between_them_costs_no_attempt(production):
    site = production
    # A job's last query asks for the next one of its lane.
    kept = "FROM pg_stat_activity WHERE query ~ 'jobs_job.*lane' AND state_change < now() - interval '2 s'"
    with site.other_worker():  # Its connections are too young to be dropped for their age.
        site.assert_scored_once(site.send())
        eventually(lambda: site.sql(f"SELECT pg_terminate_backend(pid, 60000) {kept}"))
        site.assert_scored_once(run := site.send())
    job, attempt, excused = site.job_of(run, "id, attempt, excused")
    assert (attempt, excused) == (1, 0)
    assert f"Job {job} could not be claimed" not in site.log.read_text()


def test_outages_use_up_no_attempt(production):
    site = production
    with site.locked():
        run = site.send()
        for attempt in range(1, MAX_ATTEMPTS + 1):
            site.process_of(run, attempt)
            site.sql(f"SELECT pg_terminate_backend({site.blocked()}, 60000)")
    site.assert_scored_once(run)
    assert site.job_of(run, "attempt, excused") == (MAX_ATTEMPTS + 1, MAX_ATTEMPTS)


def test_with_the_database_down_every_reply_is_a_clear_503(production):
    site, sentence = production, "The server can’t use its database just now"
    with site.costing_nothing():
        site.postgres.kill()
        upload = site.post(bytes(20 * 2**20))
        cookies = {"sessionid": "a" * 32}
        paths = ("/", "/challenges/task/", "/no-such-page/", "/accounts/login/")
        pages = [requests.get(site.url + path, cookies=cookies, timeout=60) for path in paths]
        health = requests.get(f"{site.url}/healthz", timeout=60)
        site.postgres.start()
    assert (upload.status_code, upload.headers["Retry-After"]) == (503, "30")
    assert upload.json()["detail"].startswith(sentence)
    assert [(page.status_code, f"<h1>{sentence}" in page.text) for page in pages] == [(503, True)] * len(
        paths
    )
    assert (health.status_code, health.json()) == (503, {"database": False})


def test_a_request_to_a_host_that_has_vanished_ends(production):
    site, port = production, free_port()
    with ExitStack() as stack:
        relay = stack.enter_context(closing(Relay(site.postgres.port)))
        through = site.postgres.url.replace(str(site.postgres.port), str(relay.port))
        web = site.program(web_command(host="127.0.0.1", port=port, processes=1), DATABASE_URL=through)
        stack.callback(web.kill)
        web.start()
        eventually(Server(f"http://127.0.0.1:{port}", site.data_dir, site.log).is_up)
        relay.vanish()
        assert requests.get(f"http://127.0.0.1:{port}/healthz", timeout=120).status_code == 503
