"""What IAM asks of a call, and what `template.yaml` grants. Resources go by their logical names."""

import re
from fnmatch import fnmatchcase
from functools import cache
from itertools import product
from typing import NamedTuple

from tests.support.template import functions, named, resources

_LANDING = "arn:${AWS::Partition}:s3:::" + resources("S3::Bucket")["LandingBucket"]["BucketName"]["Fn::Sub"]
_SAME_NAME = ("Publish", "GetSecretValue", "ChangeMessageVisibility")


class Need(NamedTuple):
    action: str
    resource: str
    key: str = ""
    """The partition key, in a call to the table."""


class Grant(NamedTuple):
    action: str
    resource: str
    keys: tuple[bool, str] = (True, "*")
    """Whether partition keys must be like a pattern, or unlike it."""

    def covers(self, need):
        like, pattern = self.keys
        on_resource = need.action == self.action and fnmatchcase(need.resource, self.resource)
        return on_resource and fnmatchcase(need.key, pattern) == like


def needs(operation, call, names):
    """`names` gives the logical name for each physical one. An operation that is not known here is an error."""
    if "Bucket" in call:
        return _of_bucket(operation, call, names[call["Bucket"]])
    if operation == "SendMessageBatch":
        return [Need("sqs:SendMessage", names[call["QueueUrl"]])]
    for field, service in {"TopicArn": "sns", "SecretId": "secretsmanager", "QueueUrl": "sqs"}.items():
        if field in call and operation in _SAME_NAME:
            return [Need(f"{service}:{operation}", names[call[field]])]
    return [Need(f"dynamodb:{action}", "Table", key["S"]) for action, key in _of_table(operation, call)]


def _of_bucket(operation, call, bucket):
    if operation == "ListObjectsV2":
        return [Need("s3:ListBucket", bucket)]
    if operation == "DeleteObjects":
        return [Need("s3:DeleteObject", f"{bucket}/{each['Key']}") for each in call["Delete"]["Objects"]]
    return [Need(f"s3:{operation}{'Version' * ('VersionId' in call)}", f"{bucket}/{call['Key']}")]


def _of_table(operation, call):
    match operation:
        case "Query":
            return [(operation, call["ExpressionAttributeValues"][":pk"])]
        case "PutItem" | "DeleteItem":
            return [(operation, (call.get("Item") or call["Key"])["pk"])]
        case "BatchGetItem":
            return [(operation, key["pk"]) for each in call["RequestItems"].values() for key in each["Keys"]]
        case "BatchWriteItem":
            puts = (put["PutRequest"] for each in call["RequestItems"].values() for put in each)
            return [(operation, put["Item"]["pk"]) for put in puts]
        case "TransactWriteItems":
            actions = (action for each in call["TransactItems"] for action in each.items())
            return [need for verb, action in actions for need in _of_table(f"{verb}Item", action)]
    raise LookupError(f"what {operation} needs is not known")


def statements(function):
    """With every condition of the template true."""
    for policy in functions()[function]["Policies"]:
        document = resources("IAM::ManagedPolicy")[policy["Ref"]]["PolicyDocument"] if "Ref" in policy else policy
        yield from (each["Fn::If"][1] if "Fn::If" in each else each for each in document["Statement"])


@cache
def grants(function):
    allowing = (each for each in statements(function) if each["Effect"] == "Allow")
    return [
        Grant(action, _resource(resource), *_keys(each.get("Condition", {})))
        for each in allowing
        for action, resource in product(listed(each["Action"]), listed(each["Resource"]))
    ]


@cache
def is_allowed(function, need):
    return any(grant.covers(need) for grant in grants(function))


def listed(value):
    return value if isinstance(value, list) else [value]


def _resource(reference):
    if "Fn::Sub" not in reference:
        return named(reference)
    return re.sub(r"\$\{(\w+)\.Arn\}", r"\1", reference["Fn::Sub"].replace(_LANDING, "LandingBucket"))


def _keys(condition):
    likes = {"ForAllValues:StringLike": True, "ForAllValues:StringNotLike": False}
    return [(likes[test], terms["dynamodb:LeadingKeys"]) for test, terms in condition.items()]
