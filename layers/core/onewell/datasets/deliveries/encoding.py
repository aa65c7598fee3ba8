"""The stored JSON of a delivery. Its names are part of the stored format, whatever the classes call them."""

from datetime import date

from onewell.core.json import Json
from onewell.datasets.definitions.requirements import Requirements
from onewell.datasets.deliveries.delivery import Delivery, DeliveryState


def encode_delivery(delivery: Delivery) -> Json:
    return {
        "dsid": delivery.dsid,
        "ondate": delivery.ondate.isoformat(),
        "terms": _encode_requirements(delivery.requirements),
        "initialised": delivery.initialised,
        "timestamp": delivery.timestamp,
        "found": _encode_state(delivery.state),
        "journal": delivery.journal,
        "pages": delivery.pages,
        "reset_at_page": delivery.reset_at_page,
        "timer": delivery.timer,
        "notices": delivery.notices,
        "alerts": delivery.alerts,
        "open_alerts": delivery.open_alerts,
    }


def decode_delivery(stored: Json) -> Delivery:
    return Delivery(
        dsid=stored["dsid"],
        ondate=date.fromisoformat(stored["ondate"]),
        requirements=_decode_requirements(stored["terms"]),
        initialised=stored["initialised"],
        timestamp=stored["timestamp"],
        state=_decode_state(stored["found"]),
        journal=stored["journal"],
        pages=stored["pages"],
        reset_at_page=stored["reset_at_page"],
        timer=stored["timer"],
        notices=stored["notices"],
        alerts=stored["alerts"],
        open_alerts=stored["open_alerts"],
    )


def _encode_requirements(requirements: Requirements) -> Json:
    return {
        "expected": requirements.expected,
        "checks": requirements.checks,
        "holiday": requirements.holiday,
        "zone": requirements.zone,
        "timezone": requirements.timezone,
        "time": requirements.time,
        "late": requirements.late,
        "missing": requirements.missing,
        "smart": requirements.smart,
    }


def _decode_requirements(stored: Json) -> Requirements:
    return Requirements(
        expected=stored["expected"],
        checks=stored["checks"],
        holiday=stored["holiday"],
        zone=stored["zone"],
        timezone=stored["timezone"],
        time=stored["time"],
        late=stored["late"],
        missing=stored["missing"],
        smart=stored["smart"],
    )


def _encode_state(state: DeliveryState) -> Json:
    return {
        "status": state.status,
        "score": state.score,
        "minutes_late": state.minutes_late,
        "actual": state.actual,
        "rows": state.rows,
        "rejected_rows": state.rejected_rows,
        "failures": state.failures,
        "quality": state.quality,
        "last_load": state.last_load,
        "completed": state.completed,
        "announced": state.complete_notified,
        "corrections": state.corrections,
    }


def _decode_state(stored: Json) -> DeliveryState:
    return DeliveryState(
        status=stored["status"],
        score=stored["score"],
        minutes_late=stored["minutes_late"],
        actual=stored["actual"],
        rows=stored["rows"],
        rejected_rows=stored["rejected_rows"],
        failures=stored["failures"],
        quality=stored["quality"],
        last_load=stored["last_load"],
        completed=stored["completed"],
        complete_notified=stored["announced"],
        corrections=stored["corrections"],
    )
