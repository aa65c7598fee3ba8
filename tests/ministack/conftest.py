"""These tests are run by `make ministack`, which builds the application and installs the emulator."""

import json
import os
import socket
import subprocess
import time
from contextlib import suppress

import boto3
import httpx
import psutil
import pytest
from cfnlint.decode import cfn_yaml

from tests.support.lambda_runtime import BUILD
from tests.support.template import ROOT, resources

STACK = "onewell"


def eventually(look, seconds=120):
    """Poll until the answer is not empty, and return it."""
    deadline = time.monotonic() + seconds
    while not (found := look()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.3)
    return found


@pytest.fixture(scope="session")
def endpoint(tmp_path_factory):
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    folder, url = tmp_path_factory.mktemp("ministack"), f"http://127.0.0.1:{port}"
    settings = {
        "GATEWAY_PORT": str(port),
        "BIND_HOST": "127.0.0.1",
        "MINISTACK_HOST": "127.0.0.1",
        "IOT_MTLS_ENABLED": "0",
        "SFTP_ENABLED": "0",
        "DOCKER_HOST": f"unix://{folder}/no-docker.sock",
        "AWS_ENDPOINT_URL": url,
        "TMPDIR": str(folder),
    }

    def health():
        with suppress(httpx.TransportError):
            return httpx.get(f"{url}/_ministack/health")

    command, environment = [ROOT / ".tools/ministack/bin/ministack"], {**os.environ, **settings}
    with (
        (folder / "log").open("w") as log,
        subprocess.Popen(command, env=environment, cwd=folder, stdout=log, stderr=log) as server,
        pytest.MonkeyPatch.context() as monkeypatch,
    ):
        try:
            monkeypatch.setenv("AWS_ENDPOINT_URL", url)
            eventually(health)
            yield url
        finally:
            for process in (*psutil.Process(server.pid).children(recursive=True), server):
                with suppress(psutil.NoSuchProcess):
                    process.kill()


def _deployable():
    """Write the built template without what ministack lacks: metric math in alarms, and a numeric parameter."""
    built = cfn_yaml.load(str(BUILD / "template.yaml"))
    lacking = ["Dashboard", *(name for name, each in resources("CloudWatch::Alarm").items() if "Metrics" in each)]
    built["Resources"] = {name: each for name, each in built["Resources"].items() if name not in lacking}
    text = json.dumps(built).replace('{"Ref": "Workers"}', str(built["Parameters"]["Workers"]["Default"]))
    (file := BUILD / "ministack.json").write_text(text)
    return file


class Deployment:
    def __init__(self, endpoint):
        sam = [
            ROOT / ".tools/sam/bin/sam",
            "deploy",
            "--no-confirm-changeset",
            "--no-progressbar",
            "--region",
            "us-east-1",
        ]
        subprocess.run(
            [*sam, "--template-file", _deployable(), "--config-file", ROOT / "samconfig.toml"],
            cwd=ROOT,
            check=True,
            timeout=600,
        )
        self._formation, self.sqs = boto3.client("cloudformation"), boto3.client("sqs")
        [stack] = self._formation.describe_stacks(StackName=STACK)["Stacks"]
        self.outputs = {each["OutputKey"]: each["OutputValue"] for each in stack["Outputs"]}
        # The output names AWS's own host, so only the API's id and stage are taken from it.
        public = httpx.URL(self.outputs["ApiUrl"])
        self.url = f"{endpoint}/_aws/execute-api/{public.host.partition('.')[0]}{public.path}"

    def physical(self, name):
        described = self._formation.describe_stack_resource(StackName=STACK, LogicalResourceId=name)
        return described["StackResourceDetail"]["PhysicalResourceId"]

    def subscribe(self, output):
        """Subscribe to a topic, and return a function that gives all its messages so far."""
        url, heard = self.sqs.create_queue(QueueName=output)["QueueUrl"], []
        arn = self.sqs.get_queue_attributes(QueueUrl=url, AttributeNames=["QueueArn"])["Attributes"]["QueueArn"]
        boto3.client("sns").subscribe(TopicArn=self.outputs[output], Protocol="sqs", Endpoint=arn)

        def messages():
            while some := self.sqs.receive_message(QueueUrl=url, MaxNumberOfMessages=10, VisibilityTimeout=3600).get(
                "Messages"
            ):
                heard.extend(json.loads(each["Body"]) for each in some)
            return heard

        return messages


@pytest.fixture(scope="session")
def deployment(endpoint):
    return Deployment(endpoint)
