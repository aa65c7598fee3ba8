"""Compiles a Lucene query into a test of a record, and a plan for finding its candidates in the index."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from importlib import import_module
from typing import Any, Literal, NamedTuple

from luqum import tree
from luqum.exceptions import ParseError

from onewell.core.errors import Invalid
from onewell.core.json import canonical_json, is_container, is_empty
from onewell.core.paths import values_at
from onewell.core.predicates import all_of, any_of
from onewell.core.text import words
from onewell.osdu.kinds import Kind, parse_kind
from onewell.osdu.names import INDEXED_PATHS, index_words
from onewell.osdu.types import RecordContent

MAX_QUERY_LENGTH = 20_000

_MAX_DEPTH = 32
_QUOTED_OR_ESCAPED = re.compile(r'"(?:[^"\\]|\\.)*"|\\.', re.DOTALL)
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_EXACT_FIELDS = ("id", "kind", "ancestry.parents")
_KIND_FIELDS: dict[str, Callable[[Kind], str]] = {
    "authority": lambda kind: kind.authority,
    "source": lambda kind: kind.source,
    "namespace": lambda kind: f"{kind.authority}:{kind.source}",
    "type": lambda kind: kind.entity,
}
_UNSUPPORTED = {
    "Range": "a range",
    "From": "a range",
    "To": "a range",
    "Fuzzy": "a fuzzy term",
    "Proximity": "a fuzzy phrase",
    "Regex": "a regular expression",
    "Boost": "a boost",
}


class Lookup(NamedTuple):
    """An index lookup: by id, or by a word or the start of one in a name or identifier."""

    by: Literal["id", "word", "prefix"]
    text: str


class Combined(NamedTuple):
    """The intersection or the union of some plans."""

    every: bool
    """Whether a record must be in all the parts, rather than in one."""
    parts: list[IndexPlan]


type IndexPlan = Lookup | Combined | None
"""Index lookups that are sure to find every record that passes. None if the index cannot tell."""


class Query(NamedTuple):
    """A compiled query."""

    test: Callable[[RecordContent], bool]
    plan: IndexPlan = None
    fields: frozenset[str] = frozenset()
    """The fields that it names."""


def compile_query(text: str) -> Query:
    """Compile a Lucene query, raising `Invalid` for syntax that is not supported."""
    if text.strip() in ("", "*", "*:*"):
        return Query(lambda record: True)
    bare = _QUOTED_OR_ESCAPED.sub("x", text)
    if refused := re.search(r"\bnested\s*\(|&&|\|\||(?<![^\s(:])!", bare):
        raise Invalid("query", f"{refused[0]!r} is not supported", "use AND, OR, NOT and plain paths")
    try:
        return _compile(_lucene_parser()(text), None, 0)
    except ParseError as error:
        raise Invalid("query", f"cannot be parsed: {str(error)[:200]}") from error


@cache
def _lucene_parser() -> Callable[[str], Any]:
    """Import luqum's parser so that it uses the tables that it ships, and writes nothing.

    PLY rebuilds and rewrites the tables unless their signature equals the grammar's docstrings. luqum's signature
    holds the indentation that Python has stripped from docstrings since 3.13, so it is stripped here too.
    """
    tables: Any = import_module("luqum.parsetab")
    tables._lr_signature = re.sub(r"\n +", "\n", tables._lr_signature)
    parse: Callable[[str], Any] = import_module("luqum.thread").parse
    return parse


def _compile(node: Any, field: str | None, depth: int) -> Query:
    if depth > _MAX_DEPTH:
        raise Invalid("query", f"is nested more than {_MAX_DEPTH} levels deep")
    if isinstance(node, tree.SearchField):
        if field is not None:
            raise Invalid("query", f"the value of {field} has a ':'", 'put it in quotes, or write it as "\\:"')
        return _compile(node.expr, _ESCAPE.sub(r"\1", node.name), depth + 1)
    if isinstance(node, tree.BaseGroup | tree.Plus):
        return _compile(node.children[0], field, depth + 1)
    if isinstance(node, tree.Not | tree.Prohibit):
        inner = _compile(node.children[0], field, depth + 1)
        return Query(lambda record: not inner.test(record), fields=inner.fields)
    if isinstance(node, tree.BaseOperation):
        parts = [(child, _compile(child, field, depth + 1)) for child in node.children]
        if not isinstance(node, tree.UnknownOperation):
            return _combine([query for _, query in parts], every=isinstance(node, tree.AndOperation))
        # With no operator between them, one of the plain terms must match, and `a NOT b` means a and not b.
        required = [query for child, query in parts if isinstance(child, tree.Not | tree.Prohibit | tree.Plus)]
        plain = [query for _, query in parts if query not in required]
        if plain and not any(isinstance(child, tree.Plus) for child in node.children):
            required.append(_combine(plain, every=False))
        return _combine(required, every=True)
    if type(node) in (tree.Word, tree.Phrase):
        return _compile_term(node, field)
    raise Invalid("query", f"{_UNSUPPORTED.get(type(node).__name__, 'this syntax')} is not supported")


def _combine(parts: list[Query], *, every: bool) -> Query:
    tests, fields = [part.test for part in parts], frozenset().union(*(part.fields for part in parts))
    return Query(all_of(tests) if every else any_of(tests), Combined(every, [part.plan for part in parts]), fields)


def _compile_term(node: Any, field: str | None) -> Query:
    quoted = isinstance(node, tree.Phrase)
    wildcards = "" if quoted else _ESCAPE.sub("x", node.value)
    is_prefix = wildcards.endswith("*")
    if "?" in wildcards or "*" in wildcards.removesuffix("*"):
        raise Invalid("query", f"the wildcard in {node.value[:100]!r} is not supported", "only a final * is")
    text = _ESCAPE.sub(r"\1", node.value[1:-1] if quoted else node.value[:-1] if is_prefix else node.value)
    if field == "_exists_" or (is_prefix and not text):
        present = _field_reader(field := text if field == "_exists_" else field)
        return Query(lambda record: not all(map(is_empty, present(record))), fields=frozenset(filter(None, [field])))

    read = _field_reader(field)
    matches: Callable[[Any], bool]
    if field and (
        field in _EXACT_FIELDS or field in _KIND_FIELDS or field.startswith("tags.") or field.endswith(".keyword")
    ):
        matches = (lambda value: _text(value).startswith(text)) if is_prefix else (lambda value: _text(value) == text)
    else:
        matches = _phrase_matcher(text, is_prefix)
    return Query(
        lambda record: any(not is_container(each) and matches(each) for each in read(record)),
        _plan_lookups(field, text, is_prefix),
        frozenset(filter(None, [field])),
    )


def _phrase_matcher(text: str, is_prefix: bool) -> Callable[[Any], bool]:
    wanted = f" {' '.join(words(text))}{'' if is_prefix else ' '}"
    try:
        number = None if is_prefix else float(text)
    except ValueError:
        number = None

    def matches(value: Any) -> bool:
        if type(value) in (int, float) and not is_prefix:
            return _text(value) == text or (value == number and abs(value) < 2**53)
        return bool(wanted.strip()) and wanted in f" {' '.join(words(_text(value)))} "

    return matches


def _plan_lookups(field: str | None, text: str, is_prefix: bool) -> IndexPlan:
    path = tuple((field or "").removesuffix(".keyword").split("."))
    if path == ("id",):
        return None if is_prefix else Lookup("id", text)
    if path[0] != "data" or path[1:] not in INDEXED_PATHS or not (found := words(text)):
        return None
    parts: list[IndexPlan] = [
        Lookup("word", word) for word in index_words(" ".join(found[:-1] if is_prefix else found))
    ]
    return Combined(True, [*parts, *(Lookup("prefix", word) for word in index_words(found[-1]) if is_prefix)])


def _field_reader(field: str | None) -> Callable[[RecordContent], Iterator[Any] | list[Any]]:
    if field is None:
        return lambda record: _leaves([record["id"], record["kind"], record.get("tags"), record["data"]])
    if "*" in field:
        raise Invalid("query", f"the wildcard in the field {field[:100]!r} is not supported")
    if of_kind := _KIND_FIELDS.get(field):
        return lambda record: [of_kind(parse_kind(record["kind"]))]
    path = field_path(field)
    return lambda record: values_at(record, path)


def field_path(field: str) -> tuple[str, ...]:
    """Split a search field into names. A tag's name may itself hold dots."""
    return tuple(field.removesuffix(".keyword").split(".", 1 if field.startswith("tags.") else -1))


def _leaves(node: Any) -> Iterator[Any]:
    if is_container(node):
        for child in node.values() if type(node) is dict else node:
            yield from _leaves(child)
    elif node is not None:
        yield node


def _text(value: Any) -> str:
    return value if type(value) is str else canonical_json(value).decode()
