import random
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from functools import partial
from itertools import count

import pytest

from onewell.services import Services
from onewell.storage.context import Context
from tests.matching.reference import Reference
from tests.matching.worlds import SOURCES, as_payload, as_wks, random_record, random_rules
from tests.support.interleaving import Killed, dying_after, interleave
from tests.support.platform import OPERATOR, Platform, header_row, match_rules, record, table


def master(names, backend):
    Services(Context(backend, "main")).mastering.run([f"main:master-data--Wellbore:{name}" for name in names])


def eight_of_one_well(client):
    client.put(*(record(f"r{number}", f"S{number}", FacilityID="1") for number in range(8)), settle=False)
    return [partial(master, [f"r{number}"]) for number in range(8)]


ONE_MASTER = [" ".join(f"r{number}" for number in range(8))]


@pytest.mark.parametrize("seed", range(10))
def test_eight_interleaved_workers_make_one_master(platform, seed):
    interleave(platform.backend, eight_of_one_well(platform), random.Random(seed), mortality=0.01 * (seed % 2))

    assert platform.groups() == ONE_MASTER


def test_eight_interleaved_workers_make_one_master_on_dynamodb(stack):
    interleave(stack.backend, eight_of_one_well(stack), random.Random(1))

    assert stack.groups() == ONE_MASTER


def test_eight_real_threads_make_one_master(platform):
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(lambda work: work(platform.backend), eight_of_one_well(platform)))

    assert platform.groups() == ONE_MASTER


@pytest.mark.parametrize("seed", range(30))
def test_workers_that_race_with_updates_and_die_leave_the_right_masters(platform, seed):
    chance = random.Random(seed)
    rules = {source: random_rules(chance) for source in SOURCES}
    live = {f"r{number}": random_record(chance, f"r{number}") for number in range(7)}
    platform.apply(*(as_payload(source, each) for source, each in rules.items()))
    platform.put(*map(as_wks, live.values()))

    def change(name, to, backend):
        storage = platform.services.storage(OPERATOR)
        if to:
            storage.put([as_wks(to)], skip_unchanged=True)
            live[name] = to
        elif live.pop(name, None):
            storage.delete(f"main:master-data--Wellbore:{name}")
        master([name], backend)

    names = chance.choices(sorted(live), k=6)
    workers = [partial(change, name, chance.random() < 0.75 and random_record(chance, name)) for name in names]
    interleave(platform.backend, workers, chance, mortality=0.01)

    assert platform.groups() == Reference(list(live.values()), rules).group().groups


def split_and_join(platform):
    platform.apply(match_rules("A", ["Aliases[#]"]))
    platform.put(
        *(
            record(name, "A", Aliases=list(aliases))
            for name, aliases in {"a": "1", "b": "1", "c": "2", "d": "3"}.items()
        )
    )
    platform.put(record("b", "A", Aliases=["2"]), record("e", "A", Aliases=["1", "2"]), settle=False)
    platform.delete("d", settle=False)
    return [f"main:master-data--Wellbore:{name}" for name in "bde"]


def wells_that_wellbores_follow(platform):
    """Declare two wells the same. Their wellbores, which have not changed, must follow."""
    platform.load(
        table(
            header_row("1", "a", WELL_NAME="SMITH 1", SURFACE_LATITUDE="48", SURFACE_LONGITUDE="-103"),
            header_row("1", "b", WELL_NAME="JONES 1"),
        )
    )
    ids = [each["ancestry"]["parents"][0].rpartition(":")[0] for each in platform.golden()]
    platform.http("POST", "/data-mastering/v1/decisions", {"type": "same", "recordIds": ids, "reason": "checked"})
    return ids


@pytest.mark.parametrize("prepare", [split_and_join, wells_that_wellbores_follow])
def test_a_worker_killed_between_any_two_store_calls_is_repaired_by_its_retry(tmp_path, prepare):
    def state(platform):
        return platform.groups("Well"), platform.groups(), len(platform.cases())

    with closing(Platform(tmp_path / "start")) as platform:
        ids = prepare(platform)
        before = state(platform)
    states = []
    for calls in count():
        with closing(Platform(shutil.copytree(tmp_path / "start", tmp_path / str(calls)))) as platform:
            survived = False
            with suppress(Killed):
                Services(Context(dying_after(platform.backend, calls), "main")).mastering.run(ids)
                survived = True
            if not survived:
                platform.services.mastering.run(ids)
            states.append(state(platform))
        if survived:
            break

    assert len(states) > 30
    assert states == [states[-1]] * len(states)
    assert states[-1] != before
