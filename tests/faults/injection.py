"""Injects faults into calls to AWS, as they look after botocore's own retries."""

from collections import Counter
from contextlib import suppress

from botocore.exceptions import ClientError, ReadTimeoutError

from tests.faults.services import client_error

_READS = ("BatchGetItem", "Query", "GetObject", "ListObjectsV2")


class Crash(BaseException):
    """Simulates the death of the process, so no handler of errors may catch it."""


def throttled(answer, call, injector):
    raise client_error("ThrottlingException")


def timed_out_after_writing(answer, call, injector):
    with suppress(ClientError):
        answer(**call)
    raise ReadTimeoutError(endpoint_url="")


def repeated_after_a_lost_reply(answer, call, injector):
    with suppress(ClientError):
        reply = answer(**call)
        if "TransactItems" in call:  # botocore gives it a token, by which DynamoDB knows the repeat.
            return reply
    injector.pause()
    return answer(**call)


def crashed_before(answer, call, injector):
    raise Crash


def crashed_after(answer, call, injector):
    with suppress(ClientError):
        answer(**call)
    raise Crash


def unprocessed_keys(answer, call, injector):
    [(table, request)] = call["RequestItems"].items()
    done, left = injector.split(request["Keys"])
    return {**answer(RequestItems={table: {"Keys": done}}), "UnprocessedKeys": {table: {"Keys": left}}}


def unprocessed_items(answer, call, injector):
    [(table, requests)] = call["RequestItems"].items()
    done, left = injector.split(requests)
    return {**answer(RequestItems={table: done}), "UnprocessedItems": {table: left}}


def failed_entries(answer, call, injector):
    done, left = injector.split(call["Entries"])
    failed = [{"Id": each["Id"], "SenderFault": False, "Code": "InternalError"} for each in left]
    return {"Failed": answer(**{**call, "Entries": done})["Failed"] + failed}


def failed_deletions(answer, call, injector):
    done, left = injector.split(call["Delete"]["Objects"])
    answer(**{**call, "Delete": {"Objects": done}})
    return {"Errors": [{**each, "Code": "InternalError"} for each in left]}


def in_conflict(answer, call, injector):
    if "TransactItems" not in call:
        raise client_error("TransactionConflictException")
    code = injector.random.choice(["TransactionConflict", "ThrottlingError"])
    raise client_error("TransactionCanceledException", CancellationReasons=[{"Code": "None"}, {"Code": code}])


_ANY_CALL_FAULTS = [throttled, crashed_before]
_WRITE_FAULTS = [timed_out_after_writing, repeated_after_a_lost_reply, crashed_after]
_OPERATION_FAULTS = {
    "BatchGetItem": unprocessed_keys,
    "BatchWriteItem": unprocessed_items,
    "SendMessageBatch": failed_entries,
    "DeleteObjects": failed_deletions,
    **dict.fromkeys(["PutItem", "DeleteItem", "TransactWriteItems"], in_conflict),
}
FAULTS = {fault.__name__ for fault in (*_ANY_CALL_FAULTS, *_WRITE_FAULTS, *_OPERATION_FAULTS.values())}


class FaultInjector:
    """Injects faults into the calls of one invocation. `pause` lets the other invocations run."""

    def __init__(self, random, risk, pause, injected: Counter):
        self.random, self._risk, self.pause, self._injected = random, risk, pause, injected
        self._has_crashed = False

    def call(self, answer, operation, call):
        if self._has_crashed:  # A `finally` is running, which a dead process would not.
            raise Crash
        self.pause()
        is_read = operation in _READS
        # Reads are many, and a fault in one is much like a fault in the next.
        # Files are deleted at the very end of a load, which few risky invocations live to see.
        if self.random.random() >= self._risk * (0.25 if is_read else 10 if operation == "DeleteObjects" else 1):
            return answer(**call)
        particular = [_OPERATION_FAULTS[operation]] * 2 if operation in _OPERATION_FAULTS else []
        fault = self.random.choice(_ANY_CALL_FAULTS + particular + ([] if is_read else _WRITE_FAULTS))
        self._injected[fault.__name__] += 1
        self._has_crashed = fault in (crashed_before, crashed_after)
        return fault(answer, call, self)

    def split(self, entries):
        """Split a batch at random into the entries that get through, and at least one that does not."""
        shuffled, count = self.random.sample(entries, len(entries)), self.random.randrange(len(entries))
        return shuffled[:count], shuffled[count:]
