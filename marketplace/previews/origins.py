"""Each run's preview has an origin of its own, TOKEN.DOMAIN. Knowing the token is the only right needed to use it."""

import base64
import hmac
from urllib.parse import urlsplit
from uuid import UUID

from django.conf import settings
from django.http import HttpRequest
from django.http.request import split_domain_port
from django.utils.crypto import salted_hmac

from marketplace.runs.models import Run

_LOOPBACK = ("127.0.0.1", "localhost", "[::1]")
_SIGNATURE_BYTES = 19  # with the run's id, 56 characters; a label of a host name holds 63


def preview_url(run: Run, request: HttpRequest) -> str | None:
    """None if this visitor could not reach one, because no domain is set for previews."""
    name, port = split_domain_port(request.get_host())
    if settings.PREVIEW_URL:
        return f"{settings.PREVIEW_URL.replace('*', _token(run.pk))}/"
    if settings.LOCAL_MODE and name in _LOOPBACK:
        return f"http://{_token(run.pk)}.localhost{f':{port}' if port else ''}/"
    return None


def origin_of(host: str) -> str | None:
    """The origin, if this Host header is under the previews' domain, whether or not its token is good."""
    name, port = split_domain_port(host)
    wildcard = urlsplit(settings.PREVIEW_URL or ("http://*.localhost" if settings.LOCAL_MODE else ""))
    if wildcard.hostname and name.endswith(wildcard.hostname[1:]) and name not in settings.ALLOWED_HOSTS:
        return f"{wildcard.scheme}://{name}{f':{port}' if port else ''}"
    return None


def run_id_at(origin: str) -> UUID | None:
    token = (urlsplit(origin).hostname or "").partition(".")[0]
    try:
        run_id = UUID(bytes=base64.b32decode(token, casefold=True)[:16])
    except ValueError:
        return None
    return run_id if hmac.compare_digest(token, _token(run_id)) else None


def _token(run_id: UUID) -> str:
    signature = salted_hmac("preview", run_id.bytes, algorithm="sha256").digest()
    return base64.b32encode(run_id.bytes + signature[:_SIGNATURE_BYTES]).decode().lower()
