"""A small installation that holds every kind of item."""

from typing import NamedTuple

from onewell.admin.installation import Installation
from onewell.admin.verification import verify
from onewell.storage.ports import Transaction, Write
from tests.mapping.definitions import constant, copy, definition
from tests.support.platform import Client, header_row, match_rules, raw, record, table


def ignore_progress(*_):
    pass


def wellbore(name):
    return f"main:master-data--Wellbore:{name}"


class SampleInstallation(NamedTuple):
    """An installation, with a client that fills it and reads it as a user would."""

    client: Client
    installation: Installation

    def fill_records(self):
        client = self.client
        client.apply(match_rules("Names", ["FacilityName"]))
        client.put(
            record("g1", "Gov", FacilityID="1", FacilityName="Troll"),
            record("g2", "Gov", FacilityID="3", FacilityName="Troll"),
            record("held", "Names", FacilityName="Troll"),
            *(record(name, name.title(), FacilityID="2") for name in ("gov", "corp")),
            *(record(name, "Gov", FacilityID=name) for name in ("x", "y", "gone")),
        )
        client.put(record("g1", "Gov", FacilityID="1", FacilityName="Troll", Depth=3))
        client.delete("gone")
        client.decide("same", "x", "y")
        client.decide("override", "g1", attribute="data.FacilityName", value="Troll")
        return self

    def fill(self):
        self.client.apply(
            definition(copy("name", "FacilityName"), copy("id", "FacilityID"), constant("Corp", "Source"))
        )
        self.client.put(raw("w1", name="Draugen", id="7", relationships={"next": {"id": "main:well:w2"}}))
        self.client.load(
            table(*(header_row(source=each, API10="3305300001", CURRENT_OPERATOR="ACME") for each in ("a", "b")))
        )
        return self.fill_records()

    def check(self, mend=False):
        return verify(self.installation, ignore_progress, mend=mend)

    def faults(self):
        return {each.name for each in self.check().standing.counts}

    def rows(self):
        return {row.key: row for row in self.installation.table.scan()}

    def remove(self, rows):
        assert rows
        self.installation.backend.store.commit(
            [Transaction([Write(row.key, None)]) if row.body else Transaction([], [row.key]) for row in rows]
        )

    def visible_state(self):
        """Return what users see, with the golden records' ids."""
        client = self.client
        golden = [each for entity in ("Well", "Wellbore", "Organisation") for each in client.golden(entity)]
        parents = {each["id"]: [id.rpartition(":")[0] for id in each["ancestry"]["parents"]] for each in golden}
        search = {"kind": "*:*:*:*", "query": "data.FacilityName:troll", "returnedFields": ["id"]}
        return (
            {each["id"]: (each["data"], each["acl"], parents[each["id"]]) for each in golden},
            client.cases(),
            client.http("GET", "/data-mastering/v1/decisions").body,
            client.http("POST", "/api/search/v2/query", search).body,
        )
