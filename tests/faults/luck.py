"""What can go wrong with one call, as it looks after botocore's own retries."""

from collections import Counter
from contextlib import suppress

from botocore.exceptions import ClientError, ReadTimeoutError

from tests.faults.services import refusal

_READS = ("BatchGetItem", "Query", "GetObject", "ListObjectsV2")


class Crash(BaseException):
    """The process is gone, so no handler of errors may see this."""


def throttled(answer, call, luck):
    raise refusal("ThrottlingException")


def timed_out_after_writing(answer, call, luck):
    with suppress(ClientError):
        answer(**call)
    raise ReadTimeoutError(endpoint_url="")


def repeated_after_a_lost_reply(answer, call, luck):
    with suppress(ClientError):
        reply = answer(**call)
        if "TransactItems" in call:  # botocore gives it a token, by which DynamoDB knows the repeat.
            return reply
    luck.pause()
    return answer(**call)


def crashed_before(answer, call, luck):
    raise Crash


def crashed_after(answer, call, luck):
    with suppress(ClientError):
        answer(**call)
    raise Crash


def unprocessed_keys(answer, call, luck):
    [(table, request)] = call["RequestItems"].items()
    done, left = luck.split(request["Keys"])
    return {**answer(RequestItems={table: {"Keys": done}}), "UnprocessedKeys": {table: {"Keys": left}}}


def unprocessed_items(answer, call, luck):
    [(table, requests)] = call["RequestItems"].items()
    done, left = luck.split(requests)
    return {**answer(RequestItems={table: done}), "UnprocessedItems": {table: left}}


def failed_entries(answer, call, luck):
    done, left = luck.split(call["Entries"])
    failed = [{"Id": each["Id"], "SenderFault": False, "Code": "InternalError"} for each in left]
    return {"Failed": answer(**{**call, "Entries": done})["Failed"] + failed}


def failed_deletions(answer, call, luck):
    done, left = luck.split(call["Delete"]["Objects"])
    answer(**{**call, "Delete": {"Objects": done}})
    return {"Errors": [{**each, "Code": "InternalError"} for each in left]}


def in_conflict(answer, call, luck):
    if "TransactItems" not in call:
        raise refusal("TransactionConflictException")
    code = luck.chance.choice(["TransactionConflict", "ThrottlingError"])
    raise refusal("TransactionCanceledException", CancellationReasons=[{"Code": "None"}, {"Code": code}])


_OF_ANY_CALL = [throttled, crashed_before]
_OF_A_WRITE = [timed_out_after_writing, repeated_after_a_lost_reply, crashed_after]
_PARTICULAR = {
    "BatchGetItem": unprocessed_keys,
    "BatchWriteItem": unprocessed_items,
    "SendMessageBatch": failed_entries,
    "DeleteObjects": failed_deletions,
    **dict.fromkeys(["PutItem", "DeleteItem", "TransactWriteItems"], in_conflict),
}
FAULTS = {fault.__name__ for fault in (*_OF_ANY_CALL, *_OF_A_WRITE, *_PARTICULAR.values())}


class Luck:
    """That of one invocation. `pause` lets the others run."""

    def __init__(self, chance, risk, pause, met: Counter):
        self.chance, self._risk, self.pause, self._met = chance, risk, pause, met
        self._has_crashed = False

    def call(self, answer, operation, call):
        if self._has_crashed:  # A `finally` is running, which a dead process would not.
            raise Crash
        self.pause()
        is_read = operation in _READS
        # Reads are many, and a fault in one is much like a fault in the next.
        if self.chance.random() >= self._risk / (4 if is_read else 1):
            return answer(**call)
        particular = [_PARTICULAR[operation]] * 2 if operation in _PARTICULAR else []
        fault = self.chance.choice(_OF_ANY_CALL + particular + ([] if is_read else _OF_A_WRITE))
        self._met[fault.__name__] += 1
        self._has_crashed = fault in (crashed_before, crashed_after)
        return fault(answer, call, self)

    def split(self, entries):
        """Those that get through, and at least one that does not."""
        shuffled, cut = self.chance.sample(entries, len(entries)), self.chance.randrange(len(entries))
        return shuffled[:cut], shuffled[cut:]
