"""Reads a Parquet file as a table."""

import glob
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from onewell.core.errors import Invalid
from onewell.ingest.readers.table import MAX_BYTES, MAX_ROWS, ReadOptions, Row, Table, too_large, too_many_rows

_SETTINGS: dict[str, Any] = {"autoinstall_known_extensions": False, "threads": 1, "memory_limit": "256MB"}
_AS_TEXT = {
    # Past 2^24 a 32-bit float has lost digits, which the exponent lets the reader of API numbers see.
    "FLOAT": "CASE WHEN isnan({0}) THEN NULL WHEN abs({0}) >= 16777216 THEN printf('%.6e', {0}) "
    "ELSE regexp_replace({0}::VARCHAR, '[.]0$', '') END",
    "DOUBLE": "CASE WHEN isnan({0}) THEN NULL ELSE regexp_replace({0}::VARCHAR, '[.]0$', '') END",
    "BLOB": "decode({0})",
}


def read_parquet(path: Path, options: ReadOptions) -> Table:
    """Read a Parquet file, whose size is checked from its metadata."""
    file = [glob.escape(str(path))]
    with _database() as database:
        if database.execute("SELECT num_rows FROM parquet_file_metadata(?)", file).fetchone()[0] > MAX_ROWS:
            raise too_many_rows()
        size = database.execute("SELECT sum(total_uncompressed_size) FROM parquet_metadata(?)", file).fetchone()[0]
        if (size or 0) > MAX_BYTES:
            raise too_large()
        described = database.execute("DESCRIBE FROM read_parquet(?, hive_partitioning = false)", file).fetchall()
    # Columns go by their numbers, so that no name from the file becomes SQL.
    values = ", ".join(_AS_TEXT.get(each[1], "{0}::VARCHAR").format(f"#{n}") for n, each in enumerate(described, 1))

    def rows() -> Iterator[Row]:
        with _database() as database:
            result = database.execute(f"SELECT {values} FROM read_parquet(?, hive_partitioning = false)", file)
            cells = (each for some in iter(lambda: result.fetchmany(1000), []) for each in some)
            yield from (Row(line, each) for line, each in enumerate(cells, 1))

    return Table(_header([each[0] for each in described], options.header), rows)


def _header(names: Sequence[str], given: Sequence[str] | None) -> Sequence[str]:
    if names[0] != "_COL_0":
        return names
    if not given or len(given) != len(names):
        hint = "unload with HEADER = TRUE, or name them all with --header or in the source document"
        raise Invalid("the header", f"the file's {len(names)} columns have no names", hint)
    return given


@contextmanager
def _database() -> Iterator[Any]:
    try:
        import duckdb
    except ImportError as error:
        raise Invalid("", "Parquet needs an extra", "install onewell with [parquet]") from error
    try:
        with duckdb.connect(config=_SETTINGS) as database:
            yield database
    except duckdb.Error as error:
        raise Invalid("", f"the file cannot be read as Parquet ({type(error).__name__})") from error
