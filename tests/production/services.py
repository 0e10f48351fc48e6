"""Commands and services of a production set-up, as real processes on loopback."""

import json
import os
import shutil
import subprocess
import uuid
from contextlib import contextmanager, suppress
from pathlib import Path

import boto3
import pytest
import requests
from botocore.exceptions import BotoCoreError, ClientError

from tests.fixtures.servers import BAREMO, Server, eventually, free_port, plain_environment, process
from tests.fixtures.task import case

ROOT = Path(__file__).parents[2]
RUNS = "challenges/task/phases/test/runs/"
KEY = "0123456789abcdef" * 4


def program(name):
    return shutil.which(name) or pytest.skip(f"{name} is not on the PATH")


def environment(folder, env=None):
    """That of a process whose data folder is inside `folder`. It knows of no account at Amazon."""
    folder.mkdir(parents=True, exist_ok=True)
    plain = {name: value for name, value in plain_environment().items() if not name.startswith("AWS_")}
    own = {
        "BAREMO_DATA_DIR": str(folder / "data"),
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    }
    return plain | own | (env or {})


def run(folder, *command, env=None, **options):
    command, env = list(map(str, command)), environment(folder, env)
    return subprocess.run(command, env=env, cwd=ROOT, capture_output=True, text=True, timeout=300, **options)


def baremo(folder, *arguments, **options):
    """What a command that must succeed prints."""
    done = run(folder, BAREMO, *arguments, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def refusal(folder, *arguments, **options):
    done = run(folder, BAREMO, *arguments, **options)
    assert done.returncode in (1, 2), done.stdout
    assert "Traceback" not in done.stderr, done.stderr
    return done.stderr


@contextmanager
def started(folder, *command, env=None):
    """A process whose output is `log` in its folder."""
    env = environment(folder, env)
    with (
        (folder / "log").open("w") as log,
        process(list(map(str, command)), env=env, cwd=folder, stdout=log, stderr=log) as child,
    ):
        yield child


def once_up(folder, port, child):
    server = Server(f"http://127.0.0.1:{port}", folder / "data", folder / "log")
    eventually(lambda: child.poll() is not None or server.is_up(), seconds=300)
    assert child.poll() is None, server.log.read_text()
    return server


def send(server, token, name="clean", subtrack="norm", **options):
    file = case(name)
    data, files = {"subtrack": subtrack, "name": name}, {"file": (file.name, file.read())}
    reply = server.api("POST", RUNS, token, data=data, files=files, **options)
    assert reply.status_code == 202, reply.text
    return reply.json()["id"]


def logged_in(url, email, password, verify=True, headers=()):
    session = requests.Session()
    session.headers.update(headers)
    session.trust_env, session.verify, session.headers["Origin"] = False, verify, url
    page = session.get(f"{url}/accounts/login/")
    form = {"login": email, "password": password, "csrfmiddlewaretoken": session.cookies["csrftoken"]}
    session.post(page.url, form).raise_for_status()
    assert "sessionid" in session.cookies
    return session


class ObjectStore:
    """An S3 service. Anybody may read its bucket `public`, and nobody without the keys any other."""

    def __init__(self, endpoint):
        self.endpoint, self.access_key, self.secret_key = endpoint, "baremo", uuid.uuid4().hex
        self.client = boto3.client(
            "s3",
            endpoint_url=endpoint,
            region_name="us-east-1",
            aws_access_key_id=self.access_key,
            aws_secret_access_key=self.secret_key,
        )

    def new_bucket(self, name=None):
        """The variables that make Baremo use it."""
        name = name or f"baremo-{uuid.uuid4().hex}"
        self.client.create_bucket(Bucket=name)
        return {
            "BAREMO_S3_BUCKET": name,
            "BAREMO_S3_ENDPOINT": self.endpoint,
            "BAREMO_S3_ACCESS_KEY": self.access_key,
            "BAREMO_S3_SECRET_KEY": self.secret_key,
        }

    def files(self, env):
        bucket = env["BAREMO_S3_BUCKET"]
        keys = [each["Key"] for each in self.client.list_objects_v2(Bucket=bucket).get("Contents", [])]
        return {key: self.client.get_object(Bucket=bucket, Key=key)["Body"].read() for key in keys}

    def is_up(self):
        with suppress(BotoCoreError, ClientError):
            return self.client.put_object(Bucket=self.new_bucket()["BAREMO_S3_BUCKET"], Key="a", Body=b"a")
        return False


@contextmanager
def seaweedfs(folder):
    weed, port = program("weed"), free_port()
    store = ObjectStore(f"http://127.0.0.1:{port}")
    keys = {"accessKey": store.access_key, "secretKey": store.secret_key}
    identities = [
        {"name": "baremo", "credentials": [keys], "actions": ["Admin", "Read", "Write", "List"]},
        {"name": "anonymous", "actions": ["Read:public"]},
    ]
    (folder / "s3.json").write_text(json.dumps({"identities": identities}))
    command = [
        *(weed, "server", f"-dir={folder}", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false"),
        *("-s3", f"-s3.port={port}", f"-s3.config={folder}/s3.json", "-s3.port.iceberg=0"),
        *(f"-{part}.port={free_port()}" for part in ("master", "volume", "filer")),
        *(f"-{part}.port.grpc={free_port()}" for part in ("master", "volume", "filer", "s3")),
        *("-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock", "-volume.preStopSeconds=0"),
        *("-master.volumeSizeLimitMB=64", "-volume.max=200", "-volume.minFreeSpace=100MiB"),
        *("-master.raftHashicorp", "-master.electionTimeout=1s"),
    ]
    with started(folder, *command) as child:
        eventually(lambda: child.poll() is not None or store.is_up())
        assert child.poll() is None, (folder / "log").read_text()
        yield store
        child.kill()
