"""The OSDU forum's own client, unmodified, against `onewell serve`."""

from types import SimpleNamespace

import pytest
from osdu_python_client import OsduClient, OsduConfig, OsduError
from osdu_python_client.generated.search.models import CursorQueryRequest, QueryRequest
from osdu_python_client.generated.storage.models import MultiRecordIds, MultiRecordRequest, Record

from tests.support.platform import raw

KIND = "acme:corp:well:1.0.0"


def test_the_client_drives_every_storage_and_search_call(onewell):
    key = onewell("key", "create", "--role", "admin").strip()
    token = SimpleNamespace(get_token=lambda force_refresh=False: key)
    names = ["15%2F9:a.1", "b", "c", "d"]
    odd, b, c, d = (f"main:well:{name}" for name in names)

    with (
        onewell.serving() as url,
        OsduClient(OsduConfig(server=url, data_partition_id="main"), token_provider=token) as osdu,
    ):
        storage = osdu.storage
        saved = storage.create_or_update_records(
            body=[Record.from_dict(raw(name, n=1)) for name in names], skipdupes=True
        )
        storage.create_or_update_records(body=[Record.from_dict(raw(names[0], n=2))])
        versions = storage.get_record_versions(id=odd).versions

        assert saved.record_ids == [odd, b, c, d]
        assert storage.get_latest_record_version(id=odd)["data"] == {"n": 2}
        assert storage.get_specific_record_version(id=odd, version=versions[0])["data"] == {"n": 1}
        assert [each.id for each in storage.get_records(body=MultiRecordIds(records=[odd])).records] == [odd]
        assert storage.fetch_records(
            body=MultiRecordRequest(records=[b, "main:well:x"]), frame_of_reference="none"
        ).not_found == ["main:well:x"]
        assert osdu.search.query_records(body=QueryRequest(kind=KIND, query="data.n:2")).total_count == 1
        first = osdu.search.query_with_cursor(body=CursorQueryRequest(kind=KIND, limit=3))
        assert len(osdu.search.query_with_cursor(body=CursorQueryRequest(kind=KIND, cursor=first.cursor)).results) == 1

        storage.delete_record(id=odd)
        storage.bulk_delete_records(body=[b])
        storage.purge_record(id=c)
        assert storage.get_all_records_1(kind=KIND).results == [d]
        with pytest.raises(OsduError):
            storage.get_latest_record_version(id=odd)
