"""Takes batches of records through the stages. A record that breaks a stage is set aside, and the others go on."""

import logging
from collections.abc import Callable, Iterable
from typing import NamedTuple

from onewell.errors import Unavailable
from onewell.mapping.transformation import is_transformed
from onewell.mastering.todo import hand_over
from onewell.records.kinds import parse_kind
from onewell.status.log import point_at
from onewell.workspace import Workspace

_MOST_FAILURES = 60
"""Enough to single out a handful among a thousand. With more, the fault is hardly in the records."""

_log = logging.getLogger(__name__)


class _Sifted(NamedTuple):
    results: list[str]
    culprits: list[str]
    failed: list[list[str]]


def transform(workspace: Workspace, ids: list[str]) -> list[str]:
    """Returns the ids of the WKS records."""
    sifted = _sift(ids, workspace.transformation.run)
    if sifted.culprits:
        workspace.context.send("transform", [{"ids": sifted.culprits, "alone": True}])
    return sifted.results


def master(workspace: Workspace, ids: list[str], *, rebuild: bool = False) -> list[str]:
    """Returns the ids of the masters that changed."""
    sifted = _sift(ids, lambda some: workspace.mastering.run(some, rebuild=rebuild))
    if sifted.failed:
        hand_over(workspace.context.documents, sifted.failed, sifted.culprits)
        workspace.context.send("master", [{"ids": sifted.culprits, "alone": True}])
    return sifted.results


def carry(
    workspace: Workspace, kinds: dict[str, str], passed_over: Iterable[str] = (), *, rebuild: bool = False
) -> list[str]:
    """Take records of any kinds, given by id, all the way to their masters. Returns those that changed.

    `passed_over` are other records that have had a status in this context.
    """
    wks = [id for id, kind in kinds.items() if parse_kind(kind).is_mastered]
    if raw := [id for id, kind in kinds.items() if is_transformed(parse_kind(kind))]:
        wks += mastered(transform(workspace, raw))
    changed = master(workspace, wks, rebuild=rebuild) if wks else []
    point_at(workspace.context, workspace.context.trail or (), [*kinds, *passed_over])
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
