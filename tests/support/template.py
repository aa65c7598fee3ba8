"""What `template.yaml` says."""

import importlib
import json
from functools import cache
from pathlib import Path

from cfnlint.decode import cfn_yaml

ROOT = Path(__file__).parents[2]


@cache
def template():
    return json.loads(json.dumps(cfn_yaml.load(str(ROOT / "template.yaml"))))


@cache
def resources(type):
    """The properties of each resource of a type, such as `SQS::Queue`, with its `Name` added."""
    found = {name: each for name, each in template()["Resources"].items() if each["Type"] == f"AWS::{type}"}
    return {name: {**each.get("Properties", {}), "Name": name} for name, each in found.items()}


def functions():
    return resources("Serverless::Function")


def named(reference):
    """The resource that a `Ref` or `GetAtt` is to."""
    return reference.get("Ref") or reference["Fn::GetAtt"][0]


@cache
def triggers(type):
    """Each event of a type, with its function's properties."""
    events = [(function, event) for function in functions().values() for event in function.get("Events", {}).values()]
    return [(function, event["Properties"]) for function, event in events if event["Type"] == type]


def module_of(function):
    return importlib.import_module(function["CodeUri"].replace("/", ".") + ".app")


def api_function(method, path):
    for function, event in triggers("Api"):
        prefix, proxy, _ = event["Path"].partition("{proxy+}")
        if event["Method"] == method and (path.startswith(prefix) if proxy else path == prefix):
            return function, event
    raise LookupError(f"template.yaml has no route for {method} {path}")


def sample_event(name):
    return json.loads((ROOT / "events" / f"{name}.json").read_text())
