"""A feed or dataset that watches a source has that source's ACL, and a held load raises an alert."""

import pytest

from tests.datasets.service import DAY
from tests.support.platform import header_row, table

READERS, OWNERS = "data.readers@main.onewell.local", "data.owners@main.onewell.local"
SOURCE, FEED, DSID = "big vendor", "big_vendor.WELLS", "big_vendor.WELLS.HEADERS"
REPORT = f"_function=report&from={DAY}&to={DAY}&name="
READS = [
    *("/info", "/allds", "/feed", "/alldf", "/private", f"/info?_id={DSID}", "/info?_distinct=provider"),
    *("/delivery", f"/delivery/{DAY}", f"/delivery?dsid={DSID}", "/alert", f"/alert?ondate={DAY}"),
    *(f"/alert?_id={DSID}:{DAY}:001", "?_function=expected", "/big?_function=expected"),
    *(f"?{REPORT}{name}" for name in ("scores", "tenors", "summary")),
    *(f"/info/{DSID}", f"/feed/{FEED}", f"/private/{DSID}", f"/delivery/{DSID}:{DAY}", f"/{DSID}?{REPORT}tenors"),
]
CHANGES = [
    ("POST", f"/delivery/{DSID}:{DAY}", {"tenors": ["M01"]}),
    *(
        ("POST", f"/delivery/{DSID}:{DAY}?_function={each}")
        for each in ("reset", "delivered", "quality", "saveExpected")
    ),
    ("POST", "/alert", {"dsid": DSID, "ondate": DAY, "message": "look"}),
    ("POST", "/alert", {"_id": f"{DSID}:{DAY}:001", "status": "closed", "reason": "seen"}),
    ("GET", f"/{DSID}?_function=expected&_save=true"),
    ("GET", f"/2025-01-20?_function=initialise&dsid={DSID}"),
]


@pytest.fixture
def watched(service):
    service.apply({"source": SOURCE, "acl": {"viewers": [READERS], "owners": [OWNERS]}})
    service.feed(FEED, late="07:00")
    service.load(table(header_row("1", SOURCE, API10="3305300001")))
    return service


def test_only_a_sources_readers_learn_of_its_deliveries(watched):
    reader, outsider = watched.key("viewer", [READERS]), watched.key("steward")

    for path in READS:
        assert "big_vendor" in str(watched.call("GET", path, key=reader).body), path
        answer = watched.call("GET", path, key=outsider)
        assert answer.status in (403, 404) or "big_vendor" not in str(answer.body), path
    assert watched.call("GET", f"/info/{DSID}?_function=audit", key=outsider).status == 403
    assert watched.call("GET", "/delivery", key=outsider).headers["x-total-count"] == ["0"]


@pytest.mark.parametrize("change", CHANGES)
def test_only_a_sources_owners_change_its_deliveries(watched, change):
    reader, outsider, owner = (watched.key("editor", groups) for groups in ([READERS], (), [OWNERS]))
    before = watched.stored()

    assert watched.call(*change, key=reader).status == 403
    assert watched.call(*change, key=outsider).status in (403, 404)
    assert watched.stored() == before
    assert watched.call(*change, key=owner).status == 200


def test_a_function_on_every_dataset_leaves_out_those_of_other_owners(watched):
    watched.dataset()

    answer = watched.call("GET", "/2025-01-20?_function=initialise", key=watched.key("editor", [READERS]))

    assert answer.body["created"] == 1
    assert watched.ids("/delivery/2025-01-20") == ["ACME.GAS.NBP:2025-01-20"]


def test_a_held_load_raises_one_alert_even_if_its_source_is_not_monitored(service):
    holds = service.services.hold_alerts
    holds.raise_hold_alert("state", "load-1", "It would delete 898 wells")
    service.at("2025-01-16 08:00")
    holds.raise_hold_alert("state", "load-1", "It would delete 898 wells")
    holds.clear_hold_alert("state", "load-2")
    service.tick()

    assert service.alerts() == [("held", "high", "open")]
    [email] = service.sent["alerts"]
    assert "It would delete 898 wells" in email

    holds.clear_hold_alert("state", "load-1")
    holds.raise_hold_alert("state", "load-1", "It would delete 898 wells")

    assert service.alerts() == [("held", "high", "closed")]
