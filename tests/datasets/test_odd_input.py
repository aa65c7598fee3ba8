from urllib.parse import urlencode

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.datasets.service import DAY, DSID, check

TEXTS = [
    "",
    "\x00",
    "é\n",
    "*",
    "M01",
    "A.B",
    DSID,
    DAY,
    "09:00",
    "UTC",
    "default",
    "common",
    "group",
    "closed",
    "x" * 999,
]
FIELDS = """
_id _type dsid ondate source name expected checks qualityGroup calendar time late timezone smartFeed loaders id type
process start expression group days rules events tenors relative absolute history timestamp message status reason
dom month * PRICE
"""
VALUES = st.recursive(
    st.sampled_from([None, True, 0, -1, 2**63, 1.5, *TEXTS]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(FIELDS.split()), inner, max_size=3),
    max_leaves=4,
)
VALID = [
    ("/info", {"_id": DSID, "checks": [check("changeCheck('PRICE', 1)")]}),
    ("/feed", {"_id": "ACME.GAS", "smartFeed": True, "loaders": [{"id": "a", "process": "P"}]}),
    (f"/delivery/{DSID}:{DAY}", {"events": [{"relative": "M01", "PRICE": 1}]}),
    ("/alert", {"dsid": DSID, "ondate": DAY, "message": "odd"}),
    ("/api/calendar/v1", {"_id": "OURS", "rules": [{"type": "actual", "dom": 1, "month": 1}]}),
    ("/api/group/v1", {"type": "quality", "name": "default", "checks": [check("zeroCheck('PRICE')")]}),
]
PIECES = st.lists(st.sampled_from([*"()=,|-'\"{}.\\ \x00", "score", "timings", "in(", "gt(", "regex(", " or ", "1"]))


@settings(max_examples=300)
@given(st.sampled_from(VALID), st.sampled_from(FIELDS.split()), VALUES, st.booleans())
def test_an_odd_field_is_taken_or_refused_and_breaks_no_later_check(monitored, caplog, valid, field, value, nested):
    path, body = valid
    inner = {name: [{**each[0], field: value}] for name, each in body.items() if isinstance(each, list)}
    body = {**body, **(inner if nested else {field: value})}

    assert monitored.call("POST", path, body).status < 500
    assert monitored.call("POST", "/api/wells/v1/apply", [body]).status < 500
    monitored.tick()
    assert not caplog.records


@settings(max_examples=300)
@given(st.sampled_from(["_filter", "_search", "_sort", "_project", "_distinct", "dsid", "_id", "ondate"]), PIECES)
def test_an_odd_query_is_answered_or_refused(monitored, name, pieces):
    for path in ("/info", "/delivery", "/alert"):
        assert monitored.call("GET", f"{path}?{urlencode({name: ''.join(pieces)})}").status in (200, 400)
