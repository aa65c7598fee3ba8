"""Runs a search: picks the candidates, tests those that the caller may read, and returns a page of them."""

import base64
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from itertools import batched, islice
from typing import Annotated, Any, NamedTuple, TypedDict

import orjson
from pydantic import BeforeValidator, Field

from onewell.core.errors import Invalid
from onewell.core.json import Json, is_container
from onewell.core.paths import values_at
from onewell.core.projection import keep_only
from onewell.core.validation import Model, as_list
from onewell.mastering.match_index import MatchIndex
from onewell.osdu.records import is_id
from onewell.osdu.types import Record, RecordContent
from onewell.records.head import Head
from onewell.records.repository import Repository
from onewell.records.service import RecordService
from onewell.reporting.search_query import MAX_QUERY_LENGTH, Combined, IndexPlan, compile_query, field_path
from onewell.storage.messages import IDS_PER_MESSAGE

MAX_SCANNED = 50_000
"""How many records one request may look at."""

MAX_WINDOW = 10_000
_RARE_WORD_RECORDS = 200
_MAX_REPLY_BYTES = 5 * 1024 * 1024
_HISTORY_FIELDS = {"version", "createUser", "createTime", "modifyUser", "modifyTime"}
_KIND = r"^[A-Za-z0-9_.\-*]+(:[A-Za-z0-9_.\-*]+){3}$"


class Sort(Model):
    field: list[str] = Field(min_length=1, max_length=10)
    order: list[Annotated[str, Field(pattern="^([aA][sS][cC]|[dD][eE][sS][cC])$")]]


class SearchRequest(Model):
    kind: Annotated[
        list[Annotated[str, Field(pattern=_KIND, max_length=256)]],
        Field(min_length=1, max_length=100),
        BeforeValidator(as_list),
    ]
    query: str | None = Field(None, max_length=MAX_QUERY_LENGTH)
    limit: int = Field(10, ge=0, le=1000)
    returned_fields: list[str] | None = Field(None, max_length=1000)
    sort: Sort | None = None
    query_as_owner: bool = False
    track_total_count: bool = False


class OffsetRequest(SearchRequest):
    offset: int = Field(0, ge=0)


class CursorRequest(SearchRequest):
    cursor: str | None = None


class OffsetSearchPage(TypedDict):
    """A page of search results, by offset. With `returnedFields`, a result has only those fields."""

    results: list[Record | Json]
    aggregations: list[Json]
    """Always empty, as are the suggestions."""
    phraseSuggestions: list[str]
    totalCount: int


class CursorSearchPage(TypedDict):
    """A page of search results, by cursor. With `returnedFields`, a result has only those fields."""

    cursor: str | None
    results: list[Record | Json]
    totalCount: int


class _Position(NamedTuple):
    """Where a search goes on: after an id, skipping so many candidates (or sorted results)."""

    after: str
    skip: int


class _Matches(NamedTuple):
    ids: list[str]
    stopped: _Position | None
    """Where the limit on scanning was reached.

    An id can hold a name, so its id is the last one that the caller may read, not the last that was looked at.
    """


class Search:
    """One search request, run for one caller."""

    def __init__(
        self, records: Repository, match_index: MatchIndex, storage: RecordService, request: SearchRequest
    ) -> None:
        self._records, self._match_index, self._storage, self._request = records, match_index, storage, request
        self._query = compile_query(request.query or "")
        patterns = [pattern.lower().split(":") for pattern in request.kind]
        self._kinds = {
            kind
            for kind in records.kind_index.kinds()
            if any(all(map(fnmatchcase, kind.lower().split(":"), pattern, strict=False)) for pattern in patterns)
        }
        fields = {field_path(each)[0] for each in (*self._query.fields, *(request.sort.field if request.sort else ()))}
        self._view = storage.contents if fields.isdisjoint(_HISTORY_FIELDS) else storage.shown
        self._limit = request.limit or 10
        if request.sort and len(request.sort.field) != len(request.sort.order):
            raise Invalid("sort", "field and order must be equally long")

    def by_offset(self, offset: int) -> OffsetSearchPage:
        """Return the page of results that starts at an offset."""
        if offset + self._limit > MAX_WINDOW:
            raise Invalid(
                "offset", f"offset and limit together may be at most {MAX_WINDOW:,}", "use /query_with_cursor"
            )
        found = self._find("", 0, None if self._request.track_total_count else MAX_WINDOW)
        if found.stopped:
            raise _too_wide("use /query_with_cursor")
        ids = found.ids[offset : offset + self._limit]
        results, taken = self._results(ids)
        if taken < len(ids):
            raise Invalid(
                "limit", f"the reply would be over {_MAX_REPLY_BYTES:,} bytes", "lower it, or set returnedFields"
            )
        return {"results": results, "aggregations": [], "phraseSuggestions": [], "totalCount": self._total(found)}

    def by_cursor(self, cursor: str | None) -> CursorSearchPage:
        """Return the first page, or the one at a cursor. The total is counted once, and travels in the cursor."""
        after, skip, total = _decode_cursor(cursor) if cursor else ("", 0, None)
        counting = None if self._request.track_total_count else MAX_WINDOW
        passed, skip = (0, skip) if self._request.sort else (skip, 0)
        found = self._find(after, passed, counting if total is None else self._limit + 1)
        if found.stopped and (self._request.sort or (total is None and counting is None)):
            raise _too_wide("leave out sort and trackTotalCount")
        total = self._total(found) if total is None else total
        ids = found.ids[skip:]
        results, taken = self._results(ids[: self._limit])
        rest = found.stopped
        if taken < len(ids):
            rest = _Position("", skip + taken) if self._request.sort else _Position(ids[taken - 1], 0)
        return {"cursor": _encode_cursor(rest, total) if rest else None, "results": results, "totalCount": total}

    def _total(self, found: _Matches) -> int:
        return len(found.ids) if self._request.track_total_count else min(len(found.ids), MAX_WINDOW)

    def _find(self, after: str, passed: int, enough: int | None) -> _Matches:
        """Find the matching ids in order, after skipping `passed` candidates. An unsorted search stops at `enough`."""
        sort = self._request.sort
        rows: list[tuple[str, list[Any]]] = []
        candidates = islice(self._candidates(after), passed, None)
        for ids in batched(islice(candidates, MAX_SCANNED), min(IDS_PER_MESSAGE, max(enough or IDS_PER_MESSAGE, 50))):
            shown = self._owned(self._view(self._heads(ids)))
            after, passed = (shown[-1]["id"], ids[::-1].index(shown[-1]["id"])) if shown else (after, passed + len(ids))
            rows += [
                (each["id"], [_sort_key(each, name) for name in (sort.field if sort else ())])
                for each in filter(self._query.test, shown)
            ]
            if enough and not sort and len(rows) >= enough:
                return _Matches([id for id, _ in rows], None)
        for column, order in reversed(list(enumerate(sort.order if sort else ()))):
            having = sorted(
                (row for row in rows if row[1][column]), key=lambda row: row[1][column], reverse=order.upper() == "DESC"
            )
            rows = having + [row for row in rows if not row[1][column]]
        return _Matches([id for id, _ in rows], _Position(after, passed) if next(candidates, None) else None)

    def _heads(self, ids: Sequence[str]) -> list[Head]:
        live = self._records.live_heads(ids)
        return [live[id] for id in ids if id in live and live[id].record["kind"] in self._kinds]

    def _owned[T: RecordContent](self, records: Sequence[T]) -> Sequence[T]:
        """Keep the records that the caller owns, if the request asks for only those."""
        return list(filter(self._storage.owns, records)) if self._request.query_as_owner else records

    def _candidates(self, after: str) -> Iterator[str]:
        # A short look at each word's records first, as one rare word makes reading the common ones needless.
        for limit in (_RARE_WORD_RECORDS, MAX_SCANNED // 2):
            if (ids := self._look_up(self._query.plan, limit)) is not None:
                return iter(sorted(id for id in ids if id > after))
        return self._records.kind_index.ids(sorted(self._kinds), after)

    def _look_up(self, plan: IndexPlan, limit: int) -> set[str] | None:
        """Look up a plan's candidates. None if the index cannot tell, or a word has more than `limit`."""
        if plan is None:
            return None
        if isinstance(plan, Combined):
            parts = [self._look_up(part, limit) for part in plan.parts]
            known = [part for part in parts if part is not None]
            if plan.every:
                return set.intersection(*known) if known else None
            return set().union(*known) if len(known) == len(parts) else None
        if plan.by == "id":
            return {plan.text} if is_id(plan.text) else set()
        ids = list(islice(self._records.word_index.having(plan.text, whole=plan.by == "word"), limit + 1))
        return None if len(ids) > limit else {*ids, *self._masters(ids)}

    def _masters(self, ids: list[str]) -> Iterable[str]:
        """List the golden records of these contributors. A golden record's names are theirs, so it is found by them."""
        if not any(":wke:" in kind for kind in self._kinds):
            return ()
        return (entry.master for entry in self._match_index.get(ids).values() if entry.master)

    def _results(self, ids: list[str]) -> tuple[list[Record | Json], int]:
        """Read the records, and count the ids that they account for: fewer than all if the reply would be too big."""
        fields, size = self._request.returned_fields, 0
        results: list[Record | Json] = []
        for record in filter(self._query.test, self._owned(self._storage.shown(self._heads(ids)))):
            shown = keep_only(record, fields) if fields else record
            size += len(orjson.dumps(shown))
            if results and size > _MAX_REPLY_BYTES:
                return results, ids.index(record["id"])
            results.append(shown)
        return results, len(ids)


def _sort_key(record: RecordContent, field: str) -> tuple[bool, Any] | None:
    """Return a record's sort key, in which numbers come before text. None, for no value, sorts last in either order."""
    value = next((each for each in values_at(record, field_path(field)) if not is_container(each)), None)
    return None if value is None else (isinstance(value, str), value)


def _too_wide(alternative: str) -> Invalid:
    problem = f"it would have to look at more than {MAX_SCANNED:,} records"
    return Invalid("query", problem, f"narrow it by id, name, alias or identifier, or {alternative}")


def _encode_cursor(position: _Position, total: int) -> str:
    return base64.urlsafe_b64encode(orjson.dumps([position.after, position.skip, total])).decode()


def _decode_cursor(cursor: str) -> tuple[str, int, int]:
    try:
        match orjson.loads(base64.urlsafe_b64decode(cursor)):
            case [str(after), int(skip), int(total)] if 0 <= skip < 2**31 and (not after or is_id(after)):
                return after, skip, total
    except ValueError:
        pass
    raise Invalid("cursor", "is not one that this API gave")
