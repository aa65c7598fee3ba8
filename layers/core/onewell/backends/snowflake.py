"""A `WELL_HEADERS` view in Snowflake."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import Any, Literal

from cryptography.hazmat.primitives.asymmetric.types import PrivateKeyTypes
from cryptography.hazmat.primitives.serialization import load_pem_private_key
from pydantic import Field

from onewell.core.errors import Invalid, Unavailable
from onewell.core.json import parse_json
from onewell.core.validation import Model, errors_at
from onewell.osdu.acl import DEFAULT_PARTITION, parse_partition
from onewell.storage.ports import Since

_NAME = r'(?:[A-Za-z_][A-Za-z0-9_$]*|"[^"%\\]+")'
_VIEW = re.compile(rf"{_NAME}\.{_NAME}\.{_NAME}")
_NO_TELEMETRY = {"CLIENT_TELEMETRY_ENABLED": False, "CLIENT_OUT_OF_BAND_TELEMETRY_ENABLED": False}
_ROWS_IN_A_FETCH = 1000


class SnowflakeSettings(Model):
    """The document in `snowflake.json`, or in the stack's secret."""

    account: str
    user: str
    private_key: str | None = Field(None, repr=False)
    private_key_file: str | None = None
    passphrase: str | None = Field(None, repr=False)
    view: str
    warehouse: str | None = None
    role: str | None = None
    host: str | None = None
    port: int | None = None
    protocol: Literal["https", "http"] = "https"
    partition: str = DEFAULT_PARTITION
    lookback_hours: float = Field(24, ge=0, le=24 * 366)


class SnowflakeShare:
    """The `Share` port on Snowflake. Each count or read has a connection of its own."""

    def __init__(self, document: bytes | str) -> None:
        with errors_at("snowflake"):
            self._settings = settings = SnowflakeSettings.parse(parse_json(document))
            if not _VIEW.fullmatch(settings.view):
                raise Invalid("view", "must be DATABASE.SCHEMA.VIEW")
            if settings.protocol == "http" and settings.host not in ("127.0.0.1", "localhost"):
                raise Invalid("protocol", "must be https, except on this machine")
            self._key = _load_private_key(settings)
            self.partition = parse_partition(settings.partition)
        self.name = f"{settings.account}/{settings.view}"
        self.lookback = timedelta(hours=settings.lookback_hours)

    def count(self, since: Since | None) -> int:
        with self._cursor() as cursor:
            return int(self._select(cursor, "COUNT(*)", since, 0, 1).fetchone()[0])

    @contextmanager
    def read(self, since: Since | None, slice: int, slices: int) -> Iterator[tuple[list[str], Iterator[Sequence[Any]]]]:
        with self._cursor() as cursor:
            self._select(cursor, "*", since, slice, slices)
            rows = (row for some in iter(lambda: cursor.fetchmany(_ROWS_IN_A_FETCH), []) for row in some)
            yield [column.name for column in cursor.description], rows

    def _select(self, cursor: Any, what: str, since: Since | None, slice: int, slices: int) -> Any:
        from snowflake.connector.constants import FIELD_ID_TO_NAME

        view = self._settings.view
        columns = {each.name.upper(): each for each in cursor.execute(f"SELECT * FROM {view} LIMIT 0").description}
        conditions, parameters = ["TRUE"], []
        # A missing column is left for the reader of the rows to name, and times held as text cannot be compared here.
        type = FIELD_ID_TO_NAME[columns["__UPDATED_AT"].type_code] if "__UPDATED_AT" in columns else ""
        if since and type.startswith("TIMESTAMP"):
            conditions.append(f'"{columns["__UPDATED_AT"].name}" >= %s')
            earliest = min(since.at.astimezone(zone).replace(tzinfo=None) for zone in since.zones)
            parameters.append(earliest if type == "TIMESTAMP_NTZ" else since.at)
        if slices > 1 and "CHOSEN_ID" in columns:
            conditions.append(f'ABS(MOD(HASH("{columns["CHOSEN_ID"].name}"), {slices:d})) = {slice:d}')
        return cursor.execute(f"SELECT {what} FROM {view} WHERE {' AND '.join(conditions)}", parameters)

    @contextmanager
    def _cursor(self) -> Iterator[Any]:
        # Without this the connector probes cloud metadata addresses, and no argument of its stops that.
        os.environ["SNOWFLAKE_DISABLE_PLATFORM_DETECTION"] = "true"
        try:
            import snowflake.connector
        except ImportError as error:
            raise Invalid("", "Snowflake needs an extra", "install onewell with [snowflake]") from error
        passed_on = {"account", "user", "warehouse", "role", "host", "port", "protocol"}
        try:
            with snowflake.connector.connect(
                **self._settings.model_dump(include=passed_on, exclude_none=True),
                private_key=self._key,
                session_parameters=_NO_TELEMETRY,
                enable_server_session_keep_alive_auto_detection=False,  # Always log out: no query runs on after us.
                login_timeout=30,
                query_timeout=600,
                request_timeout=600,
            ) as connection:
                yield connection.cursor()
        except snowflake.connector.ProgrammingError as error:
            raise Invalid("", f"Snowflake refused: {error.raw_msg}") from error
        except snowflake.connector.Error as error:
            raise Unavailable(f"Snowflake cannot be read: {error.raw_msg}") from error


def _load_private_key(settings: SnowflakeSettings) -> PrivateKeyTypes:
    if (settings.private_key is None) == (settings.private_key_file is None):
        raise Invalid("privateKey", "give either this or privateKeyFile")
    try:
        pem = (
            settings.private_key.encode()
            if settings.private_key
            else Path(settings.private_key_file or "").read_bytes()
        )
        return load_pem_private_key(pem, settings.passphrase.encode() if settings.passphrase else None)
    except OSError as error:
        raise Invalid("privateKeyFile", f"cannot be read: {error.strerror}") from error
    except (ValueError, TypeError) as error:
        raise Invalid("privateKey", "is not a private key in PEM, or the passphrase does not fit it") from error
