"""The queue messages, and their JSON. A waiting message is stored data, so the JSON is part of the stored format.

Messages name records and carry no content: a consumer reads the current state, so any may come twice, or late.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from onewell.core.errors import UnknownFormat
from onewell.core.json import Json
from onewell.storage.ports import QueueName

IDS_PER_MESSAGE = 1000


@dataclass(frozen=True)
class TransformRecords:
    """Make the WKS records of some raw records."""

    queue: ClassVar[QueueName] = "transform"
    ids: Sequence[str]
    alone: bool = False
    """These made a larger batch fail. If they fail again, so does the message."""


@dataclass(frozen=True)
class TransformReferrers:
    """Transform the raw records that refer to these, which have gained or lost a WKS record."""

    queue: ClassVar[QueueName] = "transform"
    ids: Sequence[str]


@dataclass(frozen=True)
class MasterRecords:
    """Update the golden records of some WKS records."""

    queue: ClassVar[QueueName] = "master"
    ids: Sequence[str]
    alone: bool = False
    """These made a larger batch fail. If they fail again, so does the message."""


@dataclass(frozen=True)
class JobTask:
    """Which records a job puts through the pipeline again, and how."""

    kinds: Sequence[str] | None = None
    ids: Sequence[str] | None = None
    """With neither these nor `kinds`, every record."""
    source: str | None = None
    """Only this source's well rows, to which its source document is applied again first."""
    rebuild: bool = False
    """Merge even the masters that seem up to date."""
    republish: bool = False
    """Publish each record's change event again."""
    rework: bool = False
    """Normalise every well row again first."""


@dataclass(frozen=True)
class PlanJob:
    """Split a job's records into parts, and send a message for each."""

    queue: ClassVar[QueueName] = "planning"
    job: str
    task: JobTask


@dataclass(frozen=True)
class PreviewRules:
    """Work out what the rules stored with a job would change."""

    queue: ClassVar[QueueName] = "planning"
    job: str


@dataclass(frozen=True)
class RunJobPart:
    """Put one part of a job's records through the pipeline, with the options of its `JobTask`."""

    queue: ClassVar[QueueName] = "jobs"
    job: str
    part: str
    ids: Sequence[str]
    source: str | None
    rebuild: bool
    republish: bool
    rework: bool = False


@dataclass(frozen=True)
class LoadMessage:
    """A step of the load with this id."""

    load: str


@dataclass(frozen=True)
class ReadFiles(LoadMessage):
    """Read a load's files, and split their rows into parts."""

    queue: ClassVar[QueueName] = "planning"


@dataclass(frozen=True)
class PlanShareRead(LoadMessage):
    """Count the share's rows to be read, and split the read into slices."""

    queue: ClassVar[QueueName] = "sync"


@dataclass(frozen=True)
class ReadShareSlice(LoadMessage):
    """Read one slice of the share, and split its rows into parts."""

    queue: ClassVar[QueueName] = "sync"
    plan: str
    number: int


@dataclass(frozen=True)
class SendParts(LoadMessage):
    """Send a message for each part of a plan."""

    queue: ClassVar[QueueName] = "planning"
    plan: str


@dataclass(frozen=True)
class CheckPart(LoadMessage):
    """Compare the rows of one part with those stored."""

    queue: ClassVar[QueueName] = "jobs"
    plan: str
    number: int


@dataclass(frozen=True)
class LoadPart(LoadMessage):
    """Store, transform and master the rows of one part."""

    queue: ClassVar[QueueName] = "jobs"
    plan: str
    number: int


@dataclass(frozen=True)
class FinishLoad(LoadMessage):
    """Take a load to its next step or its end, once its parts are done."""

    queue: ClassVar[QueueName] = "planning"


@dataclass(frozen=True)
class FireTimers:
    """Check the deliveries and other subjects whose timers are due."""

    queue: ClassVar[QueueName] = "monitoring"
    timers: Sequence[str]


@dataclass(frozen=True)
class SendNotifications:
    """Publish notifications of dataset monitoring."""

    queue: ClassVar[QueueName] = "monitoring"
    notifications: Sequence[Json]


type Message = (
    TransformRecords
    | TransformReferrers
    | MasterRecords
    | PlanJob
    | PreviewRules
    | RunJobPart
    | ReadFiles
    | PlanShareRead
    | ReadShareSlice
    | SendParts
    | CheckPart
    | LoadPart
    | FinishLoad
    | FireTimers
    | SendNotifications
)


def encode_message(message: Message) -> Json:
    """Return a message's JSON, without the partition and correlation id."""
    match message:
        case TransformRecords(ids=ids, alone=alone) | MasterRecords(ids=ids, alone=alone):
            return {"ids": ids, "alone": True} if alone else {"ids": ids}
        case TransformReferrers(ids=ids):
            return {"linksTo": ids}
        case PlanJob(job=job, task=task):
            return {"job": job, "task": {"kinds": task.kinds, "ids": task.ids, **_encode_job_options(task)}}
        case PreviewRules(job=job):
            return {"job": job, "task": {}}
        case RunJobPart(job=job, part=part, ids=ids):
            return {"job": job, **_encode_job_options(message), "part": part, "ids": ids}
        case ReadFiles(load=load):
            return {"load": load, "step": "read"}
        case PlanShareRead(load=load):
            return {"load": load, "step": "survey"}
        case ReadShareSlice(load=load, plan=plan, number=number):
            return {"load": load, "step": "slice", "plan": plan, "number": number}
        case SendParts(load=load, plan=plan):
            return {"load": load, "step": "spread", "plan": plan}
        case CheckPart(load=load, plan=plan, number=number):
            return {"load": load, "step": "check", "plan": plan, "number": number}
        case LoadPart(load=load, plan=plan, number=number):
            return {"load": load, "step": "part", "plan": plan, "number": number}
        case FinishLoad(load=load):
            return {"load": load, "step": "finish"}
        case FireTimers(timers=timers):
            return {"timers": timers}
        case SendNotifications(notifications=notifications):
            return {"outgoing": notifications}


def decode_message(queue: str, body: Any) -> Message:
    """Read a message from its JSON, or raise `UnknownFormat`. Only the queue tells two of the classes apart."""
    match body:
        case {"job": job, "task": task} if task:
            return PlanJob(job, JobTask(task.get("kinds"), task.get("ids"), *_decode_job_options(task)))
        case {"job": job, "task": _}:
            return PreviewRules(job)
        case {"job": job, "part": part, "ids": ids}:
            return RunJobPart(job, part, ids, *_decode_job_options(body))
        case {"step": "read", "load": load}:
            return ReadFiles(load)
        case {"step": "survey", "load": load}:
            return PlanShareRead(load)
        case {"step": "slice", "load": load, "plan": plan, "number": number}:
            return ReadShareSlice(load, plan, number)
        case {"step": "spread", "load": load, "plan": plan}:
            return SendParts(load, plan)
        case {"step": "check", "load": load, "plan": plan, "number": number}:
            return CheckPart(load, plan, number)
        case {"step": "part", "load": load, "plan": plan, "number": number}:
            return LoadPart(load, plan, number)
        case {"step": "finish", "load": load}:
            return FinishLoad(load)
        case {"timers": timers}:
            return FireTimers(timers)
        case {"outgoing": notifications}:
            return SendNotifications(notifications)
        case {"linksTo": ids}:
            return TransformReferrers(ids)
        case {"ids": ids}:
            return (MasterRecords if queue == "master" else TransformRecords)(ids, alone="alone" in body)
    raise UnknownFormat(f"the message is not one that the {queue} queue takes")


def _encode_job_options(options: JobTask | RunJobPart) -> Json:
    stored = {"source": options.source, "rebuild": options.rebuild, "announce": options.republish}
    return {**stored, "rework": True} if options.rework else stored


def _decode_job_options(body: Any) -> tuple[str | None, bool, bool, bool]:
    return body.get("source"), bool(body.get("rebuild")), bool(body.get("announce")), bool(body.get("rework"))
