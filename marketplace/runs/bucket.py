"""Files in S3, or in any server that speaks it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from boto3.s3.transfer import TransferConfig
from botocore import exceptions
from botocore.config import Config
from django.core.files.base import ContentFile, File
from storages.backends.s3 import S3Storage

from agents_runtime.core.errors import Unavailable

_CLIENT = Config(
    connect_timeout=5,
    read_timeout=30,
    retries={"total_max_attempts": 3, "mode": "standard"},
    s3={"addressing_style": "path"},
    request_checksum_calculation="when_required",  # other makers' servers refuse the newer checksums
    response_checksum_validation="when_required",
)


class Bucket(S3Storage):  # type: ignore[misc]
    """It fails as a folder does, with an OSError. That is a ConnectionError if the server may come back."""

    def __init__(self, **options: Any) -> None:
        mine_only = {"session_profile": None, "security_token": None}  # which would come from AWS_* variables
        super().__init__(
            client_config=_CLIENT, transfer_config=TransferConfig(use_threads=False), **mine_only, **options
        )

    def make(self) -> None:
        try:
            with _as_a_folder():
                try:
                    self.connection.meta.client.head_bucket(Bucket=self.bucket_name)
                except exceptions.ClientError as error:
                    if _status(error) != 404:
                        raise
                    is_default = self.region_name == "us-east-1"
                    where = (
                        {} if is_default else {"CreateBucketConfiguration": {"LocationConstraint": self.region_name}}
                    )
                    self.bucket.create(**where)
        except OSError as error:
            raise Unavailable(f"The bucket in AGENTSTORE_S3_URL cannot be used: {error.strerror}.") from error

    def exists(self, name: str) -> bool:
        with _as_a_folder():
            return bool(super().exists(name))

    def _open(self, name: str, mode: str = "rb") -> "File[bytes]":
        with _as_a_folder():
            return ContentFile(self.bucket.Object(name).get()["Body"].read(), name)

    def _save(self, name: str, content: "File[Any]") -> str:
        with _as_a_folder():
            return str(super()._save(name, content))


@contextmanager
def _as_a_folder() -> Iterator[None]:
    try:
        yield
    except exceptions.ClientError as error:
        kind = FileNotFoundError if _status(error) == 404 else ConnectionError if _status(error) >= 500 else OSError
        raise kind(None, f"the file server answered {_status(error)}") from error
    except exceptions.BotoCoreError as error:
        raise ConnectionError(None, "the file server cannot be reached") from error


def _status(error: Any) -> int:
    return int(error.response["ResponseMetadata"]["HTTPStatusCode"])
