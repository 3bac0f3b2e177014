"""Links that leave the store: in mail, in files, and for people to pass on."""

from django.conf import settings
from django.http import HttpRequest


def origin_of(request: HttpRequest) -> str:
    """The store's public address if it has one, since a proxy may pass on neither the host nor the scheme."""
    return settings.PUBLIC_URL or f"{request.scheme}://{request.get_host()}"


def absolute(request: HttpRequest, path: str) -> str:
    return origin_of(request) + path
