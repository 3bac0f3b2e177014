"""Where runs' files are kept. It is read without Django, so that `up` can refuse a bad setting before it starts."""

import os
import re
from typing import Any

from agents_runtime.core import folders
from agents_runtime.core.errors import BadInput

_BUCKET = re.compile(r"(https?://[^\s/@?#]+)/([a-z0-9][a-z0-9.-]{1,61}[a-z0-9])/?")


def in_the_folder() -> dict[str, Any]:
    return {"BACKEND": "marketplace.runs.files.AtomicStorage", "OPTIONS": {"location": folders.home() / "files"}}


def chosen() -> dict[str, Any]:
    url, key_id, secret, region = (
        os.environ.get(f"AGENTSTORE_S3_{name}", "").strip() for name in ("URL", "KEY_ID", "SECRET", "REGION")
    )
    if not url:
        return in_the_folder()
    if not (found := _BUCKET.fullmatch(url)):
        raise BadInput("AGENTSTORE_S3_URL must be a server and a bucket, such as https://s3.example.net/agentstore.")
    if not (key_id and secret):  # or the SDK would look for somebody else's
        raise BadInput("With AGENTSTORE_S3_URL, set AGENTSTORE_S3_KEY_ID and AGENTSTORE_S3_SECRET too.")
    options = {"endpoint_url": found[1], "bucket_name": found[2], "access_key": key_id, "secret_key": secret}
    return {"BACKEND": "marketplace.runs.bucket.Bucket", "OPTIONS": options | {"region_name": region or "us-east-1"}}
