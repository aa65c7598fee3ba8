"""Finds records by the words of their names and identifiers.

An index key is a word and some ids. Records written together often share their words, as the sources of one well
do, and so share keys. Like the catalogue's, a key is written before its record, and may be out of date.
"""

from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter

from onewell.osdu.names import index_words, indexed_texts
from onewell.osdu.types import RecordContent
from onewell.storage.documents import Documents
from onewell.storage.ports import Key

Posting = tuple[str, str]
"""A word, and the id of a record that has it."""

_KEY_BYTES = 800  # with its name and attributes, one write unit of DynamoDB


def words_of(record: RecordContent) -> set[str]:
    return index_words(" ".join(indexed_texts(record)))


def word_keys(postings: Iterable[Posting]) -> Iterator[Key]:
    by_word: dict[str, list[str]] = {}
    for word, id in postings:
        by_word.setdefault(word, []).append(id)
    for word, ids in by_word.items():
        step = max(1, (_KEY_BYTES - len(word.encode())) // (max(map(len, ids)) + 1))
        for start in range(0, len(ids), step):
            yield _index(word), f"{word}|{' '.join(ids[start : start + step])}"


class WordIndex:
    def __init__(self, documents: Documents) -> None:
        self._documents = documents

    def having(self, word: str, *, whole: bool) -> Iterator[str]:
        """Ids of records that have had this word, or one that starts with it. An id may come twice."""
        for key in self._documents.browse(_index(word), f"{word}|" if whole else word):
            yield from _ids(key)

    def release(self, record: RecordContent, most: int) -> list[Key]:
        """Returns at most so many keys that hold the record, which can now be removed at no other's cost."""
        id = record["id"]
        keys = ((word, key) for word in words_of(record) for key in self._documents.browse(_index(word), f"{word}|"))
        holding = [(word, key) for word, key in keys if id in _ids(key)][:most]
        self._documents.index(word_keys((word, other) for word, key in holding for other in _ids(key) if other != id))
        return [(_index(word), key) for word, key in holding]

    def lacking(self, postings: Iterable[Posting]) -> Iterator[Posting]:
        """Those that the index does not hold, of postings in the order of `word + "|"`."""
        for index, wanted in groupby(postings, lambda posting: _index(posting[0])):
            stored = groupby(self._documents.browse(index), lambda key: key[: key.index("|") + 1])
            at, keys = "", iter(list[str]())
            for word, theirs in groupby(wanted, itemgetter(0)):
                while at < f"{word}|":
                    at, keys = next(stored, (chr(0x10FFFF), keys))
                held = {id for key in keys for id in _ids(key)} if at == f"{word}|" else set()
                yield from (posting for posting in theirs if posting[1] not in held)


def _ids(key: str) -> list[str]:
    return key.partition("|")[2].split()


def _index(word: str) -> str:
    """One letter is the shortest prefix that can be asked for. DynamoDB splits a busy key by its sort keys."""
    return f"word|{word[0]}"
