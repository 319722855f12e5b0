"""A store in an S3 bucket, reached with the usual `AWS_*` settings."""

import os
import re
import secrets
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

import boto3
import urllib3
from boto3.exceptions import Boto3Error
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError, NoCredentialsError

from doclane.errors import DoclaneError, is_outage
from doclane.parallel import parallel_map
from doclane.storage.base import (
    CHUNK_BYTES,
    PAGE_ENTRIES,
    PROBE_BYTES,
    Blob,
    Entry,
    changed,
    missing,
)

if TYPE_CHECKING:
    from types_boto3_s3 import S3Client
    from types_boto3_s3.type_defs import HeadObjectOutputTypeDef

# Near what S3 allows, because a multipart upload that a crash cuts short leaves hidden parts.
SINGLE_PUT_BYTES = 4 * 1024**3
SMALL_PUT_BYTES = 1024 * 1024
_BAD_CREDENTIALS = {
    "ExpiredToken",
    "InvalidAccessKeyId",
    "InvalidSecurityToken",
    "InvalidToken",
    "RequestTimeTooSkewed",
    "SecurityTokenExpired",
    "SignatureDoesNotMatch",
    "TokenRefreshRequired",
}
# Aliyun OSS, Tencent COS, Huawei OBS, Volcengine TOS, and AWS's own regional hosts.
_BUCKET_IN_HOST = re.compile(
    r"\.(aliyuncs|myqcloud|myhuaweicloud|i?volces)\.com$|\.tencentcos\.cn$"
    r"|^s3\.[a-z0-9-]+\.amazonaws\.com$"
)
_PASSING = {"IncompleteBody", "RequestTimeout"}


@cache
def s3_client() -> "S3Client":
    config = Config(
        signature_version="s3v4",  # the default presigns with V2 on some endpoints
        # OSS, COS and GCS refuse the checksum trailers that boto3 sends by default.
        request_checksum_calculation="when_required",
        response_checksum_validation="when_required",
        connect_timeout=2,
        read_timeout=20,
        retries={"mode": "standard", "total_max_attempts": 2},
        max_pool_connections=64,
    )
    try:
        # Unlike AWS's other tools, boto3 reads only AWS_DEFAULT_REGION.
        session = boto3.session.Session(region_name=os.environ.get("AWS_REGION") or None)
        client = session.client("s3", config=config)
        if _needs_bucket_in_host(client):
            config = config.merge(Config(s3={"addressing_style": "virtual"}))
            client = session.client("s3", config=config)
    except (ValueError, BotoCoreError) as error:
        detail = (
            f"Check AWS_ENDPOINT_URL (with its http://) and AWS_PROFILE: {type(error).__name__}."
        )
        raise DoclaneError("invalid_settings", detail) from None
    client.meta.events.register("before-send.s3.PutObject", _send_small_body_at_once)
    return client


def _needs_bucket_in_host(client: "S3Client") -> bool:
    """With its default, boto3 puts the bucket in the path of every endpoint but AWS's.

    For AWS, it presigns for the global host, which serves a new bucket only by a redirect.
    """
    chosen = getattr(client.meta.config, "s3", None) or {}
    host = urlsplit(client.meta.endpoint_url).hostname or ""
    return "addressing_style" not in chosen and bool(_BUCKET_IN_HOST.search(host))


def _send_small_body_at_once(request: Any, **_: Any) -> None:
    """boto3 asks leave to send every body, which doubles the time of a small write."""
    if int(request.headers.get("Content-Length", SMALL_PUT_BYTES)) < SMALL_PUT_BYTES:
        request.headers.pop("Expect", None)


class S3Store:
    """A `Store` under a prefix of an S3 bucket."""

    def __init__(self, bucket: str, prefix: str = "") -> None:
        self.bucket = bucket
        self.prefix = prefix.strip("/") + "/" if prefix.strip("/") else ""
        self.client = s3_client()

    def url(self, key: str) -> str:
        return f"s3://{self.bucket}/{self.prefix}{key}".rstrip("/")

    def address(self, key: str) -> dict[str, Any]:
        return {"Bucket": self.bucket, "Key": self.prefix + key}

    def stat(self, key: str) -> Entry | None:
        try:
            with s3_faults(key):
                head = self._head(key)
        except DoclaneError as error:
            if error.code == "source_not_found":
                return None
            raise
        return Entry(key, head["ContentLength"], head["LastModified"].timestamp(), head["ETag"])

    def get(self, key: str) -> Blob | None:
        try:
            with s3_faults(key):
                found = self.client.get_object(**self.address(key))
                return Blob(found["Body"].read(), found["ETag"])
        except DoclaneError as error:
            if error.code == "source_not_found":
                return None
            raise

    def stream(self, key: str, etag: str | None = None) -> Iterator[bytes]:
        condition: dict[str, Any] = {"IfMatch": etag} if etag else {}
        with s3_faults(key):
            body = self.client.get_object(**self.address(key), **condition)["Body"]

        def chunks() -> Iterator[bytes]:
            with s3_faults(key), closing(body):
                yield from body.iter_chunks(CHUNK_BYTES)

        return chunks()

    def put(self, key: str, data: bytes) -> None:
        with s3_faults(key):
            self.client.put_object(**self.address(key), Body=data)

    def put_if(self, key: str, data: bytes, version: str | None) -> str | None:
        # Unquoted, because Ceph refuses a quoted ETag and the others take both.
        condition: dict[str, Any] = (
            {"IfMatch": version.strip('"')} if version else {"IfNoneMatch": "*"}
        )
        with s3_faults(key):
            try:
                return self.client.put_object(**self.address(key), Body=data, **condition)["ETag"]
            except ClientError as error:
                # AWS answers 409 to a race, and 404 if the key has gone.
                if _status(error) in (404, 409, 412) and _code(error) != "NoSuchBucket":
                    return None
                raise

    def upload(self, key: str, path: Path) -> None:
        with s3_faults(key), path.open("rb") as file:
            if path.stat().st_size <= SINGLE_PUT_BYTES:
                self.client.put_object(**self.address(key), Body=file)
            else:
                self.client.upload_file(str(path), **self.address(key))

    def copy(self, key: str, to: str) -> None:
        with s3_faults(key):
            self.client.copy({"Bucket": self.bucket, "Key": self.prefix + key}, **self.address(to))

    def put_url(self, key: str, size: int, seconds: int) -> str | None:
        with s3_faults(key):
            parameters = self.address(key) | {"ContentLength": size}
            return self.client.generate_presigned_url("put_object", parameters, seconds)

    def delete(self, key: str, tidy: bool = False) -> None:
        with s3_faults(key):
            self.client.delete_object(**self.address(key))

    def erase(self, key: str) -> None:
        try:
            parallel_map(lambda version: self._delete_version(*version), self._versions(key))
        except DoclaneError as error:
            if is_outage(error):
                raise
            self._erase_unversioned(key)  # R2 has no versions, and a policy may not name them

    def erase_history(self, key: str) -> None:
        try:
            old = self._versions(key, with_latest=False)
            parallel_map(lambda version: self._delete_version(*version), old)
        except DoclaneError as error:  # if versions are kept and forbidden, `erase` says so
            if is_outage(error):
                raise

    def probe(self) -> None:
        key = f"probes/{secrets.token_hex(8)}"  # some stores limit the writes to one key
        with s3_faults(key):
            written = self.client.put_object(**self.address(key), Body=bytes(PROBE_BYTES))
        if version := written.get("VersionId"):
            with suppress(DoclaneError):
                return self._delete_version(key, version)
        self.delete(key)

    def entries(self, folder: str, after: str = "", page: int = PAGE_ENTRIES) -> Iterator[Entry]:
        start: dict[str, Any] = {"StartAfter": self.prefix + after} if after > folder else {}
        pages = self.client.get_paginator("list_objects_v2")
        with s3_faults(folder):
            for listed in pages.paginate(
                Bucket=self.bucket,
                Prefix=self.prefix + folder,
                PaginationConfig={"PageSize": page},
                **start,
            ):
                for item in listed.get("Contents", ()):
                    key = item["Key"].removeprefix(self.prefix)
                    yield Entry(key, item["Size"], item["LastModified"].timestamp(), item["ETag"])

    def _head(self, key: str) -> "HeadObjectOutputTypeDef":
        try:
            return self.client.head_object(**self.address(key))
        except ClientError as error:
            if _status(error) not in (400, 401, 403):
                raise
        # A refused HEAD has no body to say why. A GET's tells expired credentials from a bad key.
        self.client.get_object(**self.address(key))["Body"].close()
        return self.client.head_object(**self.address(key))

    def _versions(self, key: str, with_latest: bool = True) -> list[tuple[str, str]]:
        """Each key with a version's id, delete markers included."""
        pages = self.client.get_paginator("list_object_versions")
        with s3_faults(key):
            found = [
                (item["Key"].removeprefix(self.prefix), item["VersionId"])
                for listed in pages.paginate(Bucket=self.bucket, Prefix=self.prefix + key)
                for item in (*listed.get("Versions", ()), *listed.get("DeleteMarkers", ()))
                if with_latest or not item["IsLatest"]
            ]
        return [version for version in found if key.endswith("/") or version[0] == key]

    def _delete_version(self, key: str, version: str) -> None:
        with s3_faults(key):
            self.client.delete_object(**self.address(key), VersionId=version)

    def _erase_unversioned(self, key: str) -> None:
        def leaves_a_version(one: str) -> bool:
            with s3_faults(one):
                return bool(self.client.delete_object(**self.address(one)).get("DeleteMarker"))

        keys = [entry.key for entry in self.entries(key)] if key.endswith("/") else [key]
        if any(parallel_map(leaves_a_version, keys)):
            raise DoclaneError(
                "forbidden",
                f"The bucket keeps old versions of '{key}', and refuses to remove them."
                " Allow s3:ListBucketVersions and s3:DeleteObjectVersion.",
            )


@contextmanager
def s3_faults(key: str) -> Iterator[None]:
    """Turn boto3's errors into ours. Their own text can hold endpoints and key ids."""
    try:
        yield
    except ClientError as error:
        raise _explain(error, key) from None
    except NoCredentialsError:
        detail = "S3 has no credentials. Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY."
        raise DoclaneError("store_unavailable", detail) from None
    except (BotoCoreError, Boto3Error, urllib3.exceptions.HTTPError) as error:
        detail = f"The store did not answer ({type(error).__name__}). Repeat with the same id."
        raise DoclaneError("store_unavailable", detail) from None


def _explain(error: ClientError, key: str) -> DoclaneError:
    status, code = _status(error), _code(error)
    fault = f"The store answered {code} for '{key}'."
    if code == "NoSuchBucket":
        return DoclaneError("invalid_settings", f"{fault} Create the bucket, or correct its name.")
    if status == 404:
        return missing(key)
    if status == 412:
        return changed(key)
    if code in _BAD_CREDENTIALS:  # the job can go on as soon as they are renewed
        return DoclaneError(
            "store_unavailable", f"{fault} Check the AWS_* credentials and the clock."
        )
    if code in ("SecondLevelDomainForbidden", "PathStyleDomainForbidden"):
        cure = "Set addressing_style = virtual under s3 in the file that AWS_CONFIG_FILE names."
        return DoclaneError("invalid_settings", f"{fault} {cure}")
    if status == 501:
        return DoclaneError("invalid_settings", f"{fault} It lacks something that Doclane needs.")
    if status == 400 and any(word in code for word in ("400", "Name", "Key", "Parent", "Object")):
        return DoclaneError("invalid_task", f"{fault} Choose another key.")
    if 300 <= status < 500 and status not in (408, 409, 429) and code not in _PASSING:
        return DoclaneError("forbidden", f"{fault} Check the bucket's policy, region and limits.")
    return DoclaneError("store_unavailable", f"{fault} Repeat with the same id.")


def _status(error: ClientError) -> int:
    return error.response.get("ResponseMetadata", {}).get("HTTPStatusCode", 0)


def _code(error: ClientError) -> str:
    return error.response.get("Error", {}).get("Code", "")
