"""Each built function answers its samples under awslambdaric, with the deployed stack for its AWS."""

import subprocess

import boto3
import pytest

from tests.support.lambda_runtime import folders, python, running
from tests.support.template import ROOT, functions, sample_event

_UNZIPPED_BYTES = 250 * 1024 * 1024
_SERVED, _HANDLED = {"statusCode": 200}, {"batchItemFailures": []}
_SAMPLES = {
    "StorageApi": {"api-storage": _SERVED},
    "MasteringApi": {"api-mastering": _SERVED},
    "WellsApi": {"api": _SERVED},
    "DatasetsApi": {"api-datasets": _SERVED},
    "Console": {"api-console": _SERVED},
    "Authorizer": {"authorizer": {"errorMessage": "Unauthorized"}},
    "Ingest": {"s3": None, "s3-test": None},
    "Planning": {"sqs-planning": _HANDLED},
    "Sync": {"schedule-sync": None},
    "Relay": {"dynamodb": None},
    "Transform": {"sqs": _HANDLED},
    "Master": {"sqs-master": _HANDLED},
    "Jobs": {"sqs-jobs": _HANDLED},
    "Deliveries": {"sqs-deliveries": _HANDLED},
    "Monitoring": {"sqs-monitoring": _HANDLED},
    "Schedule": {"schedule": None},
}


@pytest.mark.parametrize("name", functions())
def test_a_built_function_answers_its_samples(deployment, name):
    deployed = boto3.client("lambda").get_function_configuration(FunctionName=deployment.physical(name))

    with running(name, deployed["Environment"]["Variables"]) as invoke:
        for sample, expected in _SAMPLES[name.removesuffix("Function")].items():
            _, answer = invoke(sample_event(sample))
            assert answer is None if expected is None else expected.items() <= answer.items(), answer


@pytest.mark.parametrize(
    ("name", "modules"),
    [
        ("SyncFunction", "snowflake.connector, onewell.backends.snowflake"),
        ("AuthorizerFunction", "onewell.auth.tokens"),
        ("MonitoringFunction", "holidays"),
        ("JobsFunction", "pyproj, rapidfuzz, re2"),
    ],
)
def test_what_a_function_imports_only_when_needed_is_in_its_layers(name, modules):
    interpreter, path = python(name)

    subprocess.run([*interpreter, "-c", f"import {modules}"], env=path, check=True)


def test_the_layer_keeps_the_model_of_a_service_that_only_a_read_of_a_share_calls():
    interpreter, path = python("SyncFunction")
    code = "import botocore.session as s; s.Session().get_service_model('secretsmanager')"

    subprocess.run([*interpreter, "-c", code], env=path, check=True)


def test_every_sample_is_some_functions():
    assert {file.stem for file in (ROOT / "events").iterdir()} == {name for each in _SAMPLES.values() for name in each}


@pytest.mark.parametrize("name", functions())
def test_a_function_and_its_layers_fit_in_lambda(name):
    files = [file for folder in folders(name) for file in folder.rglob("*") if file.is_file()]

    assert 0 < sum(file.stat().st_size for file in files) < _UNZIPPED_BYTES
