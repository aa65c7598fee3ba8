"""What a load, a change of configuration or an operator does to a delivery."""

import uuid
from bisect import bisect_left
from collections.abc import Sequence
from datetime import datetime
from functools import cache

from onewell.core.json import Json
from onewell.datasets.checks.functions import Day
from onewell.datasets.checks.runner import CheckResult, run_checks
from onewell.datasets.checks.tenors import INVALID, TOTAL, count_tenors, read_tenor, tenor_of
from onewell.datasets.deliveries.reported_load import ReportedLoad
from onewell.datasets.deliveries.update import Update
from onewell.datasets.ids import shown, stamp

QUALITIES = ("unchecked", "valid", "warning", "failed", "severe")

_LINES = {"valid": ("info", "valid"), "warning": ("warning", "has a warning"), "failed": ("fatal", "has failed")}
_LISTED = 10


def receive(update: Update, load: ReportedLoad) -> None:
    if update.holdings.has(load):
        return
    update.quiet = load.history
    delivery, found = update.delivery, update.found
    changed, corrections = update.holdings.merge(load)
    if load.rows and (load.rows.accepted or load.rows.rejected):
        changed, found.rows, found.rejected_rows = True, found.rows + load.rows.accepted, load.rows.rejected
    new = _count(update, load)
    if changed:
        found.last_load = max(found.last_load, stamp(load.at))
        update.notify("update")
    if corrections:
        _record_corrections(update, corrections)
    _judge_completeness(update, load.id, stamp(load.at))
    if load.rows and load.rows.no_news and not delivery.complete:
        update.log("info", "completeness", "The source was read, and has no changes")
        update.complete(load.at)
    update.follow(phase="completeness")
    if new:
        status = "loaded" if delivery.complete else delivery.terms.status(delivery.ondate, load.at, arrived=True)
        update.note("arrivals", {delivery.terms.time_of_day(delivery.ondate, load.at): status})
    if changed:
        judge_quality(update)
    update.announce()


def adopt_terms(update: Update) -> None:
    """Judge an incomplete delivery by the present configuration."""
    delivery = update.delivery
    if delivery.complete or (terms := update.dataset.terms(delivery.ondate)) == delivery.terms:
        update.follow()
        return
    delivery.terms = terms
    if update.found.arrived:
        _judge_completeness(update, str(uuid.uuid4()), update.found.last_load)
    update.follow(afresh=True)
    update.announce()


def reset(update: Update) -> None:
    delivery = update.delivery
    update.holdings.discard()
    update.close_alerts(["late", "missing", "quality"], "The delivery was reset")
    delivery.terms = update.dataset.terms(delivery.ondate)
    delivery.journal, delivery.reset_at_page = {"timeline": delivery.journal.get("timeline", [])}, delivery.pages
    update.begin()


def mark_delivered(update: Update) -> None:
    if not update.delivery.complete:
        update.complete(update.now)
    update.announce()


def judge_quality(update: Update) -> None:
    found, checks = update.found, update.dataset.quality_checks()
    events = update.holdings.events()
    results = run_checks(checks, _day(update, events)) if events else []
    if (rejected := found.rejected_rows) is not None:
        failures = [f"{rejected:,} of the latest load's rows could not be taken"] if rejected else []
        results.append(CheckResult({"name": "rejected rows"}, "warning" if rejected else "valid", failures))
    for group in dict.fromkeys(result.check["group"] for result in results if "group" in result.check):
        update.log("info", "quality", f"Running quality checks from group: {group}", "qualityChecks")
    _record_run(update, "quality", str(uuid.uuid4()), results)
    before, found.quality = found.quality, max(map(_quality, results), key=QUALITIES.index, default="unchecked")
    if found.quality in ("failed", "severe"):
        if found.quality != before:
            _report_failure(update, results)
    else:
        update.close_alerts(["quality"], "No check fails any longer")
        if found.quality == "warning" != before:
            update.notify("warning")
    update.announce()


def _quality(result: CheckResult) -> str:
    return "severe" if result.status == "failed" and result.check.get("critical") else result.status


def _report_failure(update: Update, results: Sequence[CheckResult]) -> None:
    delivery, impact = update.delivery, "critical" if update.found.quality == "severe" else "high"
    update.notify("failed")
    if not any(alert["kind"] == "quality" and alert["impact"] == impact for alert in delivery.open_alerts):
        failed = [f"{each.check['name']} ({each.failures[0]})" for each in results if each.status == "failed"]
        message = f"{delivery.dsid} for {delivery.ondate} failed its checks: {'; '.join(failed)}"
        update.raise_alert("quality", impact, message[:1000])


def _count(update: Update, load: ReportedLoad) -> bool:
    """Returns whether the load brought new tenors."""
    found, before = update.found, update.found.actual
    found.actual = count_tenors(update.holdings.events())
    found.actual[TOTAL] += found.rows
    new = {type: gain for type, count in found.actual.items() if (gain := count - before.get(type, 0)) > 0}
    entry = {"id": load.id, "timestamp": stamp(load.at), "reason": load.reason, "origin": load.origin}
    update.note("deliveries", {**entry, "tenors": {TOTAL: 0, **new}})
    counts = count_tenors(load.events.values())
    brought = load.rows.accepted if load.rows else counts[TOTAL] + counts.get(INVALID, 0)
    update.log("info", "delivery", f"Got delivery {load.id} with {brought} tenors")
    update.log("info", "delivery", f"Delivery {load.id} had {new.get(TOTAL, 0)} new tenors")
    if INVALID in counts:
        codes = filter(None, map(tenor_of, load.events.values()))
        invalid = [code for code in dict.fromkeys(codes) if read_tenor(code)[1] == INVALID]
        update.log("warning", "delivery", f"Invalid tenors ({len(invalid)}): {', '.join(invalid[:_LISTED])}")
    return bool(new)


def _record_corrections(update: Update, corrections: Sequence[Json]) -> None:
    update.note("corrections", *corrections)
    update.found.corrections += len(corrections)
    for each in corrections[:_LISTED]:
        change = f"{each['property'][:80]} changed from {shown(each['old'])} to {shown(each['new'])}"
        update.log("warning", "delivery", f"Correction to {each['event']}: {change}")
    if len(corrections) > _LISTED:
        update.log("warning", "delivery", f"And {len(corrections) - _LISTED} more corrections")
    update.notify("correction")


def _judge_completeness(update: Update, run: str, at: str) -> None:
    delivery, terms = update.delivery, update.delivery.terms
    results = run_checks(terms.checks, _day(update, update.holdings.events())) if terms.checks else []
    _record_run(update, "completeness", run, results)
    update.found.failures = _failures(results)
    if not (delivery.complete or update.found.failures or terms.shortfall(update.found.actual)):
        update.complete(datetime.fromisoformat(_when_complete(update, at)))


def _when_complete(update: Update, at: str) -> str:
    """A queue may hand loads over out of order. Then the later ones count only if they were needed."""
    terms, last = update.delivery.terms, update.found.last_load
    if at >= last:
        return at

    def suffices(until: str) -> bool:
        events = update.holdings.events(until)
        return not (terms.shortfall(count_tenors(events)) or _failures(run_checks(terms.checks, _day(update, events))))

    times = sorted(time for time in {at, last, *update.holdings.arrivals()} if at <= time <= last)
    return times[bisect_left(times, True, hi=len(times) - 1, key=suffices)]


def _failures(results: Sequence[CheckResult]) -> list[str]:
    return [text for result in results if result.status == "failed" for text in result.failures]


def _day(update: Update, events: Sequence[Json]) -> Day:
    return Day(update.delivery.ondate, events, update.dataset.configuration.calendar, cache(update.read_previous))


def _record_run(update: Update, phase: str, id: str, results: Sequence[CheckResult]) -> None:
    if not results:
        return
    lines = []
    for result in results:
        level, verdict = _LINES[result.status]
        if level == "fatal" and phase == "completeness" and update.delivery.complete:
            level = "warning"
        lines.append(f"Check: {result.check['name']} {verdict}")
        update.log("severe" if _quality(result) == "severe" else level, phase, lines[-1])
    by_name = {result.check["name"]: result.to_json() for result in results}
    run = {**by_name, "id": id, "timestamp": stamp(update.now), "log": lines}
    update.note("checks" if phase == "quality" else "expectedChecks", run)
