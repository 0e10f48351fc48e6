"""A broker that is down, hangs, forgets or repeats itself, and the order in which it hands out work."""

import json
import subprocess
import uuid

from tests.fixtures.servers import BAREMO, eventually

from .programs import frozen


def health_check(site):
    done = subprocess.run([BAREMO, "health", "--worker"], env=site.worker.env, capture_output=True, text=True)
    return done.returncode, done.stdout.splitlines()[0]


def test_redis_down_during_an_upload(production):
    site = production
    site.redis.kill()
    run = site.send()
    eventually(lambda: site.health()["workers_alive"] == 0)
    eventually(lambda: site.health()["oldest_fresh_job_seconds"] >= 2)
    assert site.is_up()
    assert site.worker.is_running
    assert health_check(site) == (1, "Workers alive on this machine: 0")
    site.redis.start()
    site.assert_scored_once(run)
    eventually(lambda: health_check(site) == (0, "Workers alive on this machine: 1"))


def test_redis_down_just_as_every_process_finishes_a_job(production):
    site, redis = production, production.redis.client
    with site.pool_frozen():
        redis.flushall()
        first = site.send()
        assert site.api("POST", "challenges/task/rescore/", site.tokens["organizer"]).ok
        eventually(lambda: redis.hlen("unacked") == 2)
        start = len(site.log.read_text())
        site.redis.kill()
    site.end_of(first)
    eventually(lambda: "Couldn't ack" in site.log.read_text()[start:])
    site.redis.start()
    site.assert_scored_once(first, site.send())
    assert site.worker.is_running


def test_redis_hung_during_an_upload(production):
    site = production
    with frozen(site.redis.pid):
        runs = [site.send(), site.send()]
        eventually(lambda: site.health()["workers_alive"] == 0)
    site.assert_scored_once(*runs)
    eventually(lambda: site.health()["workers_alive"] == 1)


def send_to_redis(site):
    """With no worker, a run and its message. Just after an outage, the old web process would send none."""
    site.web.kill()
    site.web.start()
    eventually(site.is_up)
    runs = [site.send()]
    assert site.redis.client.llen("fresh") == 1
    return runs


def test_redis_flushed_after_an_upload(production):
    site = production
    site.worker.kill()
    runs = send_to_redis(site)
    site.redis.client.flushall()
    site.start()
    site.assert_scored_once(*runs)
    site.redis.client.flushall()
    site.assert_scored_once(site.send())


def test_a_message_delivered_twice_at_once_and_again_later(production):
    site, redis = production, production.redis.client
    site.worker.kill()
    runs = send_to_redis(site)
    message = redis.lindex("fresh", 0)
    # Celery's Redis transport tells deliveries apart by this tag, and would merge true copies.
    copies = [json.dumps(json.loads(message) | {"properties": _tagged(message)}) for _ in range(4)]
    redis.lpush("fresh", *copies[:3])
    site.start()
    site.assert_scored_once(*runs)
    redis.lpush("fresh", copies[3])
    site.assert_scored_once(*runs, site.send())
    assert redis.llen("fresh") == 0
    assert site.job_of(runs[-1], "attempt") == (1,)


def _tagged(message):
    return json.loads(message)["properties"] | {"delivery_tag": str(uuid.uuid4())}


def test_a_worker_whose_pool_takes_nothing_does_not_look_alive(site):
    with site.pool_frozen():
        run = site.send()
        eventually(lambda: site.health()["workers_alive"] == 0)
        assert site.worker.is_running
    site.assert_scored_once(run)
    eventually(lambda: site.health()["workers_alive"] == 1)


def test_a_worker_that_is_stopped_says_so(embedded):
    site, pid = embedded, embedded.worker.pid
    site.worker.child.terminate()
    assert site.worker.child.wait(timeout=90) == 0
    assert site.sql(f"SELECT 1 FROM jobs_worker WHERE pid = {pid}") == []


def test_uploads_wait_for_one_bulk_job_at_most(site):
    with site.other_worker(processes=1):
        with site.pool_frozen():
            while site.health()["jobs_waiting"] < 20:
                assert site.api("POST", "challenges/task/rescore/", site.tokens["organizer"]).ok
            runs = [site.send() for _ in range(3)]
        site.assert_scored_once(*runs)
    (since,), (until,) = site.job_of(runs[0], "created_at"), site.job_of(runs[-1], "started_at")
    bulk = f"SELECT count(*) FROM jobs_job WHERE queue = 'bulk' AND lane != 'mail' AND started_at > '{since}'"
    ((ahead,),), ((behind,),) = site.sql(f"{bulk} AND started_at < '{until}'"), site.sql(bulk)
    assert (ahead, behind >= 20) == (1, True)
