import csv
import io
import json

from tests.cli.test_commands import rows
from tests.support.platform import merge_rules


def test_a_steward_reviews_decides_and_undoes(onewell):
    onewell.write("a.csv", "id,name,status,lat,lon\nA1,SMITH 1,A,48,-103\nA2,SMITH 1,A,48.0001,-103\n")
    onewell.write("b.csv", "id,name,status,lat,lon\nB1,SMITH #1,PA,48.00005,-103\n")
    onewell("load", "a.csv", "b.csv")

    assert "b/B1" in onewell("cases")
    assert "review case" in onewell("explain", "b/B1", "--other", "a/A2")
    decision = onewell("decide", "same", "b/B1", "a/A2", "--reason", "the permit says so").strip()
    assert "the permit says so" in onewell("explain", "B1")
    assert "a/A2" in onewell("links", "b/B1")
    assert json.loads(onewell("cases", "--json")) == []

    onewell("prefer", "b", "--for", "STATUS")
    onewell("override", "b/B1", "SPUD_DATE", "5 Jan 1980", "--reason", "from the log")
    assert [(each["LEAD_CHOSEN_ID"], each["STATUS"], each["SPUD_DATE"]) for each in rows(onewell("export"))] == [
        ("A1", "A", ""),
        ("A2", "PA", "1980-01-05"),
    ]
    assert "2 decisions" in onewell("decisions")

    onewell("undo", decision)
    assert len(rows(onewell("export"))) == 3


def test_records_and_rules_are_tried_without_changing_anything(onewell):
    onewell.write("a.csv", "api,name\n3305300001,A\n")
    onewell.write("b.csv", "api,name\n3305300001,B\n")
    onewell("load", "a.csv", "b.csv")
    before = onewell("export")
    probe = {"kind": "osdu:wks:master-data--Well:1.0.0", "data": {"Source": "c", "FacilityID": "7"}}

    preview = onewell("preview", onewell.write("rules.json", json.dumps(merge_rules(("data.*", ["b"]), entity="Well"))))

    assert "Golden records with other values: 1" in preview
    assert "new golden record" in onewell("match", onewell.write("probe.json", json.dumps(probe)))
    assert "2 records checked, 0 golden records changed" in onewell("remaster")
    assert onewell("export") == before


def test_a_kept_column_is_preferred_overridden_and_explained_like_any_other(onewell):
    for source, centre in (("erp", "100"), ("land", "200")):
        rows = f"API,Cost Center\n3308999901,{centre}\n"
        onewell("load", onewell.write(f"{source}.csv", rows), "--source", source, "--keep", "Cost Center")

    def exported():
        return next(csv.DictReader(io.StringIO(onewell("export"))))["COST_CENTER"]

    onewell("prefer", "land", "--for", "COST_CENTER")
    assert exported() == "200"
    onewell("override", "3308999901", "cost_center", "300", "--reason", "moved")
    assert exported() == "300"
    assert "COST_CENTER" in onewell("explain", "3308999901")
    assert "COST_CENTRE" in onewell("prefer", "land", "--for", "COST_CENTRE", status=2)
