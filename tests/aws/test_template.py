"""What the template promises. `make scan` adds checkov's view."""

import json
import re

import cfnlint.api
import pytest

from onewell.lambdas.queues import RETRY_SECONDS
from onewell.storage.ports import MAX_TRIES
from tests.support.policies import Need, is_allowed, listed, statements
from tests.support.template import ROOT, functions, named, resources, template, triggers

QUEUES = resources("SQS::Queue")
CONSUMED = {named(trigger["Queue"]): (function, trigger) for function, trigger in triggers("SQS")}
[(RELAY, STREAM)] = triggers("DynamoDB")


def test_cfn_lint_has_no_complaint():
    assert cfnlint.api.lint((ROOT / "template.yaml").read_text()) == []


def test_data_is_kept_when_the_stack_is_deleted_and_can_be_turned_back():
    for name in (*resources("DynamoDB::Table"), *resources("S3::Bucket")):
        resource = template()["Resources"][name]
        assert (resource["DeletionPolicy"], resource["UpdateReplacePolicy"]) == ("RetainExceptOnCreate", "Retain")
    assert resources("DynamoDB::Table")["Table"]["PointInTimeRecoverySpecification"]["PointInTimeRecoveryEnabled"]
    assert {each["VersioningConfiguration"]["Status"] for each in resources("S3::Bucket").values()} == {"Enabled"}


def test_everything_that_holds_data_is_encrypted():
    assert resources("DynamoDB::Table")["Table"]["SSESpecification"]["SSEEnabled"]
    assert all("BucketEncryption" in each for each in resources("S3::Bucket").values())
    assert all(each["SqsManagedSseEnabled"] for each in QUEUES.values())
    assert [name for name, each in resources("SNS::Topic").items() if "KmsMasterKeyId" not in each] == ["AlarmsTopic"]


@pytest.mark.parametrize("name", resources("S3::Bucket"))
def test_a_bucket_is_private_and_only_for_tls(name):
    [policy] = (each for each in resources("S3::BucketPolicy").values() if named(each["Bucket"]) == name)
    [rule] = policy["PolicyDocument"]["Statement"]

    assert list(resources("S3::Bucket")[name]["PublicAccessBlockConfiguration"].values()) == [True] * 4
    assert (rule["Effect"], rule["Condition"]) == ("Deny", {"Bool": {"aws:SecureTransport": "false"}})


def test_every_function_logs_to_a_group_that_expires():
    group = named(template()["Globals"]["Function"]["LoggingConfig"]["LogGroup"])

    assert resources("Logs::LogGroup")[group]["RetentionInDays"] == 90
    assert not [name for name, each in functions().items() if "LoggingConfig" in each]


def test_the_api_is_throttled_and_only_three_routes_are_open():
    api = resources("Serverless::Api")["Api"]
    [every] = api["MethodSettings"]
    unguarded = {(event["Method"], event["Path"]) for _, event in triggers("Api") if "Auth" in event}

    assert (every["ResourcePath"], every["HttpMethod"], every["ThrottlingRateLimit"]) == ("/*", "*", 200)
    assert api["Auth"]["DefaultAuthorizer"] in api["Auth"]["Authorizers"]
    assert unguarded == {("GET", "/health"), ("GET", "/"), ("GET", "/console/{proxy+}")}


@pytest.mark.parametrize("name", CONSUMED)
def test_a_queue_outlasts_its_function_caps_it_and_has_dead_letters(name):
    queue, (function, trigger) = QUEUES[name], CONSUMED[name]
    has_statuses = name != "DeliveriesQueue"

    assert queue["VisibilityTimeout"] >= 6 * function["Timeout"]
    assert queue["RedrivePolicy"]["maxReceiveCount"] == MAX_TRIES + has_statuses
    assert trigger["BatchSize"] == 1 or not has_statuses, "a message that kills its function would take others along"
    assert trigger["FunctionResponseTypes"] == ["ReportBatchItemFailures"]
    assert "MaximumConcurrency" in trigger["ScalingConfig"]


def test_there_is_a_pause_between_any_two_tries():
    assert len(RETRY_SECONDS) == MAX_TRIES - 1


def test_a_function_may_read_no_queue_or_stream_but_its_own():
    readers = [(function, trigger["Queue"], "sqs:ReceiveMessage") for function, trigger in CONSUMED.values()]
    for function, source, action in [*readers, (RELAY, STREAM["Stream"], "dynamodb:GetRecords")]:
        [denial] = (each for each in statements(function["Name"]) if each["Effect"] == "Deny")
        assert (denial["NotResource"], action in listed(denial["Action"])) == (source, True)


def test_no_function_may_write_an_api_key_and_only_two_may_read_one():
    def allowed(*actions):
        needs = [Need(f"dynamodb:{action}", "Table", "|keys") for action in actions]
        return [name for name in functions() if any(is_allowed(name, need) for need in needs)]

    assert allowed("PutItem", "DeleteItem", "BatchWriteItem", "Query") == []
    assert allowed("BatchGetItem") == ["AuthorizerFunction", "ConsoleFunction"]


def test_a_change_that_cannot_be_relayed_is_set_aside_alone():
    assert STREAM["BisectBatchOnFunctionError"]
    assert 0 < STREAM["MaximumRetryAttempts"] < 100
    assert named(STREAM["DestinationConfig"]["OnFailure"]["Destination"]) in QUEUES


def test_alarms_cover_every_dead_letter_queue_and_the_age_of_every_other():
    alarms = resources("CloudWatch::Alarm")

    def queues_in(alarm, metric):
        assert len(alarms[alarm]["Metrics"]) <= 11, "CloudWatch takes ten metrics in an alarm"
        metrics = (each["MetricStat"]["Metric"] for each in alarms[alarm]["Metrics"][1:])
        return {named(each["Dimensions"][0]["Value"]) for each in metrics if each["MetricName"] == metric}

    dead = QUEUES.keys() - CONSUMED.keys() - {"LoadersQueue"}
    assert queues_in("DeadLettersAlarm", "ApproximateNumberOfMessagesVisible") == dead
    assert queues_in("QueueAgeAlarm", "ApproximateAgeOfOldestMessage") == CONSUMED.keys()
    assert all(each["AlarmActions"] == [{"Ref": "AlarmsTopic"}] for each in alarms.values())


def test_the_dashboard_is_json_and_shows_every_alarm():
    body = resources("CloudWatch::Dashboard")["Dashboard"]["DashboardBody"]["Fn::Sub"]

    shown = json.loads(body)["widgets"][0]["properties"]["alarms"]

    assert re.findall(r"(\w+)\.Arn", " ".join(shown)) == list(resources("CloudWatch::Alarm"))
