"""Files in S3."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import batched
from pathlib import Path
from shutil import copyfileobj
from typing import IO, TYPE_CHECKING, Any

import boto3
from botocore.config import Config
from botocore.exceptions import ClientError

from onewell.backends.aws.clients import client, translate_errors
from onewell.core.errors import NotFound, Unavailable
from onewell.storage.ports import LINK_SECONDS

if TYPE_CHECKING:
    from mypy_boto3_s3 import S3Client


class Bucket:
    """The `FileStore` port on an S3 bucket."""

    def __init__(self, name: str) -> None:
        self._name = name

    @cached_property
    def _client(self) -> S3Client:
        s3: S3Client = client("s3")
        return s3

    @cached_property
    def _signer(self) -> S3Client:
        """The client that presigns URLs.

        By default a link would use the older signature, which newer regions refuse, and the global host.
        """
        hosts: Any = {"addressing_style": "virtual", "us_east_1_regional_endpoint": "regional"}
        return boto3.client("s3", config=Config(signature_version="s3v4", s3=hosts))

    def put(self, name: str, content: bytes | Path) -> None:
        with translate_errors("S3"):
            if isinstance(content, bytes):
                self._client.put_object(Bucket=self._name, Key=name, Body=content)
            else:
                with content.open("rb") as body:
                    self._client.put_object(Bucket=self._name, Key=name, Body=body)

    def get(self, name: str) -> bytes:
        with self._open(name) as body:
            return body.read()

    def fetch(self, name: str, to: Path, version: str | None = None) -> None:
        with self._open(name, version) as body, to.open("wb") as file:
            copyfileobj(body, file, 1 << 20)

    def link(self, name: str, upload_bytes: int | None = None) -> str:
        call = "get_object" if upload_bytes is None else "put_object"
        parameters = (
            {"ResponseContentDisposition": "attachment"} if upload_bytes is None else {"ContentLength": upload_bytes}
        )
        with translate_errors("S3"):
            return self._signer.generate_presigned_url(
                call, {"Bucket": self._name, "Key": name, **parameters}, LINK_SECONDS
            )

    def names(self, folder: str) -> list[str]:
        with translate_errors("S3"):
            pages = self._client.get_paginator("list_objects_v2").paginate(Bucket=self._name, Prefix=f"{folder}/")
            return [found["Key"] for page in pages for found in page.get("Contents", [])]

    def delete(self, names: Sequence[str]) -> None:
        for some in batched(names, 1000):
            request: Any = {"Objects": [{"Key": name} for name in some], "Quiet": True}
            with translate_errors("S3"):
                failed = self._client.delete_objects(Bucket=self._name, Delete=request).get("Errors")
            if failed:
                raise Unavailable(f"S3 did not delete {len(failed)} files: {failed[0]['Code']}")

    @contextmanager
    def _open(self, name: str, version: str | None = None) -> Iterator[IO[bytes]]:
        version_id: dict[str, Any] = {"VersionId": version} if version else {}
        with translate_errors("S3"):
            try:
                body: Any = self._client.get_object(Bucket=self._name, Key=name, **version_id)["Body"]
            except ClientError as error:
                if error.response["Error"]["Code"] in ("NoSuchKey", "NoSuchVersion"):
                    raise NotFound(f"there is no file {name}") from error
                raise
            try:
                yield body
            finally:
                body.close()
