"""Real threads, and large masters, on the DynamoDB adapter. Run by `make ministack`, which installs the emulator."""

import os
import socket
import subprocess
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import boto3
import httpx
import pytest

from onewell.backends.aws import connect
from tests.mastering.test_concurrency import ONE_MASTER, eight_of_one_well, master
from tests.support.platform import Client, record
from tests.support.template import ROOT, template


@pytest.fixture(scope="module")
def endpoint(tmp_path_factory):
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    folder = tmp_path_factory.mktemp("ministack")
    settings = {
        "GATEWAY_PORT": str(port),
        "BIND_HOST": "127.0.0.1",
        "IOT_MTLS_ENABLED": "0",
        "SFTP_ENABLED": "0",
        "DOCKER_HOST": f"unix://{folder}/no-docker.sock",
    }
    command = [ROOT / ".tools/ministack/bin/ministack"]
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, env={**os.environ, **settings}, cwd=folder, stdout=quiet, stderr=quiet) as server:
        try:
            yield wait_for(f"http://127.0.0.1:{port}")
        finally:
            server.terminate()


def wait_for(url):
    deadline = time.monotonic() + 60
    while time.monotonic() < deadline:
        with suppress(httpx.TransportError):
            httpx.get(f"{url}/_ministack/health")
            return url
        time.sleep(0.1)
    raise TimeoutError("ministack did not start")


@pytest.fixture
def client(endpoint, monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL", endpoint)
    name, table = uuid.uuid4().hex, template()["Resources"]["Table"]["Properties"]
    shape = {field: table[field] for field in ("AttributeDefinitions", "KeySchema", "BillingMode")}
    boto3.client("dynamodb").create_table(TableName=name, **shape)
    boto3.client("s3").create_bucket(Bucket=name)
    topic = boto3.client("sns").create_topic(Name=name)["TopicArn"]
    made = Client()
    made.backend = connect({"ONEWELL_TABLE": name, "ONEWELL_BUCKET": name, "ONEWELL_STATUSES_TOPIC": topic})
    return made


@pytest.mark.parametrize("attempt", range(3))
def test_eight_real_threads_make_one_master(client, attempt):
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(lambda work: work(client.backend), eight_of_one_well(client)))

    assert client.groups() == ONE_MASTER


def test_a_master_of_500_is_made_and_split_into_500(client):
    names = [f"r{number}" for number in range(500)]

    client.put(*(record(name, "A", FacilityID="1") for name in names), settle=False)
    master(names, client.backend)
    [whole] = client.golden("Wellbore")
    client.put(*(record(name, "A", FacilityID=name) for name in names), settle=False)
    master(names, client.backend)

    assert len(whole["ancestry"]["parents"]) == 500
    assert client.groups() == sorted(names)
    assert whole["id"] in {each["id"] for each in client.golden("Wellbore")}
