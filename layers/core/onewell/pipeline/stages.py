"""Takes batches of records through the stages. A record that breaks a stage is set aside, and the others go on."""

import logging
from collections.abc import Callable, Iterable
from typing import NamedTuple

from onewell.core.errors import Unavailable
from onewell.mastering.checkpoint import hand_over
from onewell.osdu.kinds import is_transformed, parse_kind
from onewell.records.statuses import index_statuses
from onewell.services import Services

_MOST_FAILURES = 60
"""Enough to single out a handful among a thousand. With more, the fault is hardly in the records."""

_log = logging.getLogger(__name__)


class _Sifted(NamedTuple):
    results: list[str]
    culprits: list[str]
    failed: list[list[str]]


def transform(services: Services, ids: list[str]) -> list[str]:
    """Returns the ids of the WKS records."""
    sifted = _sift(ids, services.transformation.run)
    if sifted.culprits:
        services.context.send("transform", [{"ids": sifted.culprits, "alone": True}])
    return sifted.results


def master(services: Services, ids: list[str], *, rebuild: bool = False, retry_key: str = "") -> list[str]:
    """Returns the ids of the masters that changed."""
    sifted = _sift(
        ids, lambda some: services.mastering.run(some, rebuild=rebuild, retry_key=retry_key if some is ids else "")
    )
    if sifted.failed:
        hand_over(services.context.documents, [*sifted.failed, [retry_key]], sifted.culprits)
        services.context.send("master", [{"ids": sifted.culprits, "alone": True}])
    return sifted.results


def carry(
    services: Services, kinds: dict[str, str], passed_over: Iterable[str] = (), *, retry_key: str, rebuild: bool = False
) -> list[str]:
    """Take records of any kinds, given by id, all the way to their masters. Returns those that changed.

    `passed_over` are other records that have had a status in this context. `errand` is the same for every try
    at this work, though the records may differ.
    """
    wks = [id for id, kind in kinds.items() if parse_kind(kind).is_mastered]
    if raw := [id for id, kind in kinds.items() if is_transformed(parse_kind(kind))]:
        wks += mastered(transform(services, raw))
    changed = master(services, wks, rebuild=rebuild, retry_key=retry_key) if wks else []
    index_statuses(services.context, services.context.deferred_statuses or (), [*kinds, *passed_over])
    return changed


def mastered(wks_ids: Iterable[str]) -> list[str]:
    return [id for id in wks_ids if ":master-data--" in id]


def _sift(ids: list[str], run: Callable[[list[str]], Iterable[str]]) -> _Sifted:
    """Halves a batch that fails until what breaks it stands alone."""
    sifted, batches = _Sifted([], [], []), [ids]
    while batches and len(sifted.failed) < _MOST_FAILURES:
        batch = batches.pop()
        try:
            sifted.results.extend(run(batch))
        except Unavailable:
            raise
        except Exception as error:
            _log.warning("a batch of %d records failed with %s", len(batch), type(error).__name__)
            sifted.failed.append(batch)
            if half := len(batch) // 2:
                batches += [batch[half:], batch[:half]]
            else:
                sifted.culprits.extend(batch)
    sifted.culprits.extend(id for batch in batches for id in batch)
    return sifted
