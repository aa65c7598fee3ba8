"""Whatever goes wrong on AWS, the day ends the same. `make faults` runs 1,000 schedules."""

import logging
import os
from collections import Counter

import pytest

from onewell.ingest import partitioner
from tests.faults.cloud import Cloud
from tests.faults.injection import FAULTS
from tests.faults.scenario import Scenario

SCHEDULES = int(os.environ.get("SCHEDULES", 12))


def play(seed):
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setattr(partitioner, "IDS_PER_MESSAGE", 3)  # so that a load has several parts
        monkeypatch.setattr(logging.Logger, "isEnabledFor", lambda *_: False)
        scenario = Scenario(cloud := Cloud(monkeypatch, seed)).play()
        assert (scenario.unreported_changes(), cloud.denied()) == ([], set())
        return scenario.outcome(), scenario.reported_statuses(), cloud.faults_met


@pytest.fixture(scope="module")
def without_faults():
    return play(None)


def test_the_day_without_faults_has_wells_alerts_and_loaders(without_faults):
    outcome, statuses, met = without_faults

    assert met.total() == 0
    assert [state for state, *_ in outcome["loads"]] == ["done"] * 7
    assert [f"{each['dsid']} {each['kind']} {each['status']}" for each in outcome["alerts"]] == [
        "ACME.GAS.NBP late closed",
        "ACME.GAS.TTF late open",
        "ACME.GAS.TTF late open",
        "ACME.GAS.TTF missing open",
        "state.WELLS.HEADERS late closed",
    ]
    assert (len(outcome["golden records"]), len(statuses), outcome["loaders"]) == (15, 79, {1, 2, 3, 4})


@pytest.mark.parametrize("seed", range(SCHEDULES))
def test_a_day_of_faults_ends_like_one_without(without_faults, seed):
    outcome, statuses, _ = play(seed)

    assert outcome == without_faults[0]
    assert without_faults[1] - statuses == set()


def test_a_few_schedules_meet_every_fault():
    met = Counter()
    for seed in range(100):
        met += play(seed)[2]
        if met.keys() == FAULTS | {"repeated", "reordered", "dead letter"}:
            return
    pytest.fail(f"only these were met: {met}")
