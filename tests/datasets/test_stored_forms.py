"""The literal JSON of a stored delivery."""

from datetime import date

from onewell.datasets.definitions.requirements import Requirements
from onewell.datasets.deliveries.delivery import Delivery, DeliveryState
from onewell.datasets.deliveries.encoding import decode_delivery, encode_delivery

TERMS = {
    "expected": {"*": 9},
    "checks": [{"name": "priced", "expression": "required('PRICE')"}],
    "holiday": False,
    "zone": "EU1",
    "timezone": "EU2",
    "time": "10:00",
    "late": "12:00",
    "missing": "18:00",
    "smart": True,
}
FOUND = {
    "status": "loaded",
    "score": 3,
    "minutes_late": 20,
    "actual": {"*": 11},
    "rows": 10,
    "rejected_rows": 2,
    "failures": ["no price"],
    "quality": "warning",
    "last_load": "2025-01-15T12:30:00Z",
    "completed": "2025-01-15T12:20:00Z",
    "corrections": 4,
}
REST = {
    "dsid": "ACME.GAS.NBP",
    "initialised": "2025-01-15T00:00:00Z",
    "timestamp": "2025-01-15T12:31:00Z",
    "journal": {"timeline": ["a line"]},
    "pages": 5,
    "reset_at_page": 1,
    "timer": "a timer",
    "notices": 6,
    "alerts": 7,
    "open_alerts": [{"_id": "an alert"}],
}


def test_a_delivery_is_stored_under_fixed_names():
    stored = {**REST, "ondate": "2025-01-15", "terms": TERMS, "found": {**FOUND, "announced": True}}
    delivery = Delivery(
        **REST,
        ondate=date(2025, 1, 15),
        requirements=Requirements(**TERMS),
        state=DeliveryState(**FOUND, complete_notified=True),
    )

    assert encode_delivery(delivery) == stored
    assert decode_delivery(stored) == delivery
