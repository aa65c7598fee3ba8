"""Real threads, and large masters, on the DynamoDB adapter."""

import uuid
from concurrent.futures import ThreadPoolExecutor

import boto3
import pytest

from onewell.backends.aws.connection import connect
from tests.mastering.test_concurrency import ONE_MASTER, eight_of_one_well, master
from tests.support.platform import Client, record
from tests.support.template import template


@pytest.fixture
def client(endpoint):
    name, table = uuid.uuid4().hex, template()["Resources"]["Table"]["Properties"]
    shape = {field: table[field] for field in ("AttributeDefinitions", "KeySchema", "BillingMode")}
    boto3.client("dynamodb").create_table(TableName=name, **shape)
    boto3.client("s3").create_bucket(Bucket=name)
    topic = boto3.client("sns").create_topic(Name=name)["TopicArn"]
    made = Client()
    names = dict.fromkeys(["ONEWELL_TABLE", "ONEWELL_BUCKET", "ONEWELL_LANDING_BUCKET"], name)
    made.backend = connect({**names, "ONEWELL_STATUSES_TOPIC": topic})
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
