"""A record that breaks a stage fails alone, and can be tried again."""

from functools import partial

import pytest

from onewell.mastering.reconciler import Reconciler
from onewell.transformation.transformer import Transformer
from onewell.worker import consume
from tests.support.platform import record

WELLS = "API,Name\n" + "".join(f"33053000{number},W {number}\n" for number in range(10, 17))


def drain(platform):
    platform.embedded.queues.drain(partial(consume, platform.backend))


def poison(monkeypatch, stage, method):
    healthy = getattr(stage, method)

    def poisoned(self, *arguments, **named):
        result = healthy(self, *arguments, **named)
        if "W 13" in str(result.plans if stage is Reconciler else arguments[1]):
            raise ZeroDivisionError
        return result

    monkeypatch.setattr(stage, method, poisoned)


@pytest.mark.parametrize(("stage", "method"), [(Transformer, "_transform"), (Reconciler, "compare")])
def test_a_poison_row_of_a_load_is_the_one_dead_letter(platform, monkeypatch, stage, method):
    with monkeypatch.context() as patch:
        poison(patch, stage, method)
        platform.load(WELLS, settle=False)
        drain(platform)

    assert (len(platform.golden()), platform.embedded.queues.dead_letters()) == (6, 1)
    assert {each["errorCode"] for each in platform.statuses(status="FAILED")} == {500}
    assert len(platform.statuses(status="FAILED")) == (2 if stage is Reconciler else 1)

    platform.embedded.queues.redrive()
    platform.settle()
    assert (len(platform.golden()), len(platform.golden("Wellbore"))) == (7, 7)


def test_a_poison_record_in_a_message_does_not_hold_up_the_others(platform, monkeypatch):
    poison(monkeypatch, Reconciler, "compare")

    platform.put(*(record(name, "s", FacilityID=name, FacilityName=f"W 1{name}") for name in "1234"), settle=False)
    drain(platform)

    assert platform.groups() == ["1", "2", "4"]
    assert [each["recordId"] for each in platform.statuses(status="FAILED")] == ["main:master-data--Wellbore:3"]
