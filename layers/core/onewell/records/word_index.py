"""Finds records by the words of their names and identifiers.

An index key is a word and some ids. Records written together often share their words, as the sources of one well
do, and so share keys. As in the kind index, a key is written before its record, and may be out of date.
"""

from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter

from onewell.osdu.names import index_words, indexed_texts
from onewell.osdu.types import RecordContent
from onewell.storage import keys
from onewell.storage.documents import Documents
from onewell.storage.ports import Key

type Posting = tuple[str, str]
"""A word, and the id of a record that has it."""

_KEY_BYTES = 800  # with its name and attributes, one write unit of DynamoDB


def words_of(record: RecordContent) -> set[str]:
    """Return the words of a record's names and identifiers."""
    return index_words(" ".join(indexed_texts(record)))


def word_keys(postings: Iterable[Posting]) -> Iterator[Key]:
    """Pack postings into index keys, each with a word and as many of its ids as fit."""
    by_word: dict[str, list[str]] = {}
    for word, id in postings:
        by_word.setdefault(word, []).append(id)
    for word, ids in by_word.items():
        step = max(1, (_KEY_BYTES - len(word.encode())) // (max(map(len, ids)) + 1))
        for start in range(0, len(ids), step):
            yield _index_name(word), f"{word}|{' '.join(ids[start : start + step])}"


class WordIndex:
    """Reads the word index, and takes purged records out of it."""

    def __init__(self, documents: Documents) -> None:
        self._documents = documents

    def having(self, word: str, *, whole: bool) -> Iterator[str]:
        """List the ids that have had this word or, unless `whole`, one that starts with it. An id may come twice."""
        for key in self._documents.browse(_index_name(word), f"{word}|" if whole else word):
            yield from _ids(key)

    def keys_to_remove(self, record: RecordContent, limit: int) -> list[Key]:
        """Return up to `limit` keys that hold the record, having indexed their other ids again so that they can go."""
        id = record["id"]
        found = (
            (word, key) for word in words_of(record) for key in self._documents.browse(_index_name(word), f"{word}|")
        )
        own = [(word, key) for word, key in found if id in _ids(key)][:limit]
        self._documents.index(word_keys((word, other) for word, key in own for other in _ids(key) if other != id))
        return [(_index_name(word), key) for word, key in own]

    def missing(self, postings: Iterable[Posting]) -> Iterator[Posting]:
        """List the postings that the index does not hold. They must be given in the order of `word + "|"`."""
        for index, wanted in groupby(postings, lambda posting: _index_name(posting[0])):
            stored = groupby(self._documents.browse(index), lambda key: key[: key.index("|") + 1])
            at, group = "", iter(list[str]())
            for word, of_word in groupby(wanted, itemgetter(0)):
                while at < f"{word}|":
                    at, group = next(stored, (chr(0x10FFFF), group))
                held = {id for key in group for id in _ids(key)} if at == f"{word}|" else set()
                yield from (posting for posting in of_word if posting[1] not in held)


def _ids(key: str) -> list[str]:
    return key.partition("|")[2].split()


def _index_name(word: str) -> str:
    """Name the index that holds a word, by its first letter.

    One letter is the shortest prefix that can be asked for. DynamoDB splits a busy key by its sort keys.
    """
    return keys.RECORDS_WITH_WORD + word[0]
