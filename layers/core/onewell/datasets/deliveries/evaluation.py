"""Updates a delivery for a load, a change of configuration or an operator's action."""

import uuid
from bisect import bisect_left
from collections.abc import Sequence
from datetime import datetime
from functools import cache
from typing import Literal, cast

from onewell.core.json import Json
from onewell.datasets.checks.functions import CheckInput
from onewell.datasets.checks.runner import CheckResult, run_checks
from onewell.datasets.checks.tenors import INVALID, TOTAL, count_tenors, read_tenor, tenor_of
from onewell.datasets.deliveries.reported_load import ReportedLoad
from onewell.datasets.deliveries.types import AlertImpact, CheckRun, DeliveryCorrection, QualityStatus
from onewell.datasets.deliveries.update import Update
from onewell.datasets.ids import format_instant
from onewell.datasets.text import quoted

_QUALITIES = ("unchecked", "valid", "warning", "failed", "severe")

_LEVELS_AND_VERDICTS = {
    "valid": ("info", "valid"),
    "warning": ("warning", "has a warning"),
    "failed": ("fatal", "has failed"),
}
_MAX_LISTED = 10


def receive(update: Update, load: ReportedLoad) -> None:
    if update.events.has(load):
        return
    update.quiet = load.history
    delivery, state = update.delivery, update.state
    changed, corrections = update.events.merge(load)
    if load.rows and (load.rows.accepted or load.rows.rejected):
        changed, state.rows, state.rejected_rows = True, state.rows + load.rows.accepted, load.rows.rejected
    new = _count_load(update, load)
    if changed:
        state.last_load = max(state.last_load, format_instant(load.at))
        update.notify("update")
    if corrections:
        _record_corrections(update, corrections)
    _check_completeness(update, load.id, format_instant(load.at))
    if load.rows and load.rows.unchanged and not delivery.complete:
        update.log("info", "completeness", "The source was read, and has no changes")
        update.complete(load.at)
    update.update_lateness(phase="completeness")
    if new:
        status = "loaded" if delivery.complete else delivery.requirements.status(delivery.ondate, load.at, arrived=True)
        update.journal.setdefault("arrivals", []).append(
            {delivery.requirements.time_of_day(delivery.ondate, load.at): status}
        )
    if changed:
        check_quality(update)
    update.notify_if_complete()


def apply_requirements(update: Update) -> None:
    """Judge an incomplete delivery by the present configuration."""
    delivery = update.delivery
    if delivery.complete or (requirements := update.dataset.requirements(delivery.ondate)) == delivery.requirements:
        update.update_lateness()
        return
    delivery.requirements = requirements
    if update.state.arrived:
        _check_completeness(update, str(uuid.uuid4()), update.state.last_load)
    update.update_lateness(recalculate=True)
    update.notify_if_complete()


def reset(update: Update) -> None:
    delivery = update.delivery
    update.events.discard()
    update.close_alerts(["late", "missing", "quality"], "The delivery was reset")
    delivery.requirements = update.dataset.requirements(delivery.ondate)
    delivery.journal, delivery.reset_at_page = {"timeline": delivery.journal.get("timeline", [])}, delivery.pages
    update.begin()


def mark_delivered(update: Update) -> None:
    if not update.delivery.complete:
        update.complete(update.now)
    update.notify_if_complete()


def check_quality(update: Update) -> None:
    state, checks = update.state, update.dataset.quality_checks()
    events = update.events.list_events()
    results = run_checks(checks, _check_input(update, events)) if events else []
    if (rejected := state.rejected_rows) is not None:
        failures = [f"{rejected:,} of the latest load's rows could not be taken"] if rejected else []
        results.append(CheckResult({"name": "rejected rows"}, "warning" if rejected else "valid", failures))
    for group in dict.fromkeys(result.check["group"] for result in results if "group" in result.check):
        update.log("info", "quality", f"Running quality checks from group: {group}", "qualityChecks")
    _record_run(update, "quality", str(uuid.uuid4()), results)
    before, state.quality = state.quality, max(map(_quality, results), key=_QUALITIES.index, default="unchecked")
    if state.quality in ("failed", "severe"):
        if state.quality != before:
            _report_failure(update, results)
    else:
        update.close_alerts(["quality"], "No check fails any longer")
        if state.quality == "warning" != before:
            update.notify("warning")
    update.notify_if_complete()


def _quality(result: CheckResult) -> QualityStatus:
    return "severe" if result.status == "failed" and result.check.get("critical") else result.status


def _report_failure(update: Update, results: Sequence[CheckResult]) -> None:
    delivery = update.delivery
    impact: AlertImpact = "critical" if update.state.quality == "severe" else "high"
    update.notify("failed")
    if not any(alert["kind"] == "quality" and alert["impact"] == impact for alert in delivery.open_alerts):
        failed = [f"{each.check['name']} ({each.failures[0]})" for each in results if each.status == "failed"]
        message = f"{delivery.dsid} for {delivery.ondate} failed its checks: {'; '.join(failed)}"
        update.raise_alert("quality", impact, message[:1000])


def _count_load(update: Update, load: ReportedLoad) -> bool:
    """Count a load's tenors into the delivery, and tell whether any were new."""
    state, before = update.state, update.state.actual
    state.actual = count_tenors(update.events.list_events())
    state.actual[TOTAL] += state.rows
    new = {type: gain for type, count in state.actual.items() if (gain := count - before.get(type, 0)) > 0}
    update.journal.setdefault("deliveries", []).append(
        {
            "id": load.id,
            "timestamp": format_instant(load.at),
            "reason": load.reason,
            "origin": load.origin,
            "tenors": {TOTAL: 0, **new},
        }
    )
    counts = count_tenors(load.events.values())
    brought = load.rows.accepted if load.rows else counts[TOTAL] + counts.get(INVALID, 0)
    update.log("info", "delivery", f"Got delivery {load.id} with {brought} tenors")
    update.log("info", "delivery", f"Delivery {load.id} had {new.get(TOTAL, 0)} new tenors")
    if INVALID in counts:
        codes = filter(None, map(tenor_of, load.events.values()))
        invalid = [code for code in dict.fromkeys(codes) if read_tenor(code)[1] == INVALID]
        update.log("warning", "delivery", f"Invalid tenors ({len(invalid)}): {', '.join(invalid[:_MAX_LISTED])}")
    return bool(new)


def _record_corrections(update: Update, corrections: Sequence[DeliveryCorrection]) -> None:
    update.journal.setdefault("corrections", []).extend(corrections)
    update.state.corrections += len(corrections)
    for each in corrections[:_MAX_LISTED]:
        change = f"{each['property'][:80]} changed from {quoted(each['old'])} to {quoted(each['new'])}"
        update.log("warning", "delivery", f"Correction to {each['event']}: {change}")
    if len(corrections) > _MAX_LISTED:
        update.log("warning", "delivery", f"And {len(corrections) - _MAX_LISTED} more corrections")
    update.notify("correction")


def _check_completeness(update: Update, run: str, at: str) -> None:
    delivery, requirements = update.delivery, update.delivery.requirements
    results = (
        run_checks(requirements.checks, _check_input(update, update.events.list_events()))
        if requirements.checks
        else []
    )
    _record_run(update, "completeness", run, results)
    update.state.failures = _failures(results)
    if not (delivery.complete or update.state.failures or requirements.missing_tenors(update.state.actual)):
        update.complete(datetime.fromisoformat(_when_complete(update, at)))


def _when_complete(update: Update, at: str) -> str:
    """Find when the delivery became complete. If loads came out of order, later ones count only if needed."""
    requirements, last = update.delivery.requirements, update.state.last_load
    if at >= last:
        return at

    def suffices(until: str) -> bool:
        events = update.events.list_events(until)
        return not (
            requirements.missing_tenors(count_tenors(events))
            or _failures(run_checks(requirements.checks, _check_input(update, events)))
        )

    times = sorted(time for time in {at, last, *update.events.arrivals()} if at <= time <= last)
    return times[bisect_left(times, True, hi=len(times) - 1, key=suffices)]


def _failures(results: Sequence[CheckResult]) -> list[str]:
    return [text for result in results if result.status == "failed" for text in result.failures]


def _check_input(update: Update, events: Sequence[Json]) -> CheckInput:
    return CheckInput(
        update.delivery.ondate, events, update.dataset.configuration.calendar, cache(update.read_previous)
    )


def _record_run(update: Update, phase: str, id: str, results: Sequence[CheckResult]) -> None:
    if not results:
        return
    lines = []
    for result in results:
        level, verdict = _LEVELS_AND_VERDICTS[result.status]
        if level == "fatal" and phase == "completeness" and update.delivery.complete:
            level = "warning"
        lines.append(f"Check: {result.check['name']} {verdict}")
        update.log("severe" if _quality(result) == "severe" else level, phase, lines[-1])
    by_name = {result.check["name"]: result.to_json() for result in results}
    run = {**by_name, "id": id, "timestamp": format_instant(update.now), "log": lines}
    page: Literal["checks", "expectedChecks"] = "checks" if phase == "quality" else "expectedChecks"
    update.journal.setdefault(page, []).append(cast("CheckRun", run))
