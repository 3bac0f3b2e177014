"""The links in the store's mail, and telling a person what became of a message that they are waiting for."""

from urllib.parse import urlsplit

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest

from marketplace import links


def link(request: HttpRequest, url: str) -> str:
    return links.absolute(request, urlsplit(url).path)


def tell(request: HttpRequest, what: str, *, to: str, is_sent: bool) -> None:
    if not is_sent:
        messages.error(request, f"{what} could not be sent to {to}: the store's mail is not working. Try again later.")
    elif not settings.EMAIL_BACKEND.endswith(".filebased.EmailBackend"):
        messages.info(request, f"{what} is on its way to {to}.")
    elif settings.LOCAL_MODE:
        where = settings.EMAIL_FILE_PATH
        messages.info(request, f"{what} is in the newest file in {where}, since this store has no mail server.")
    else:
        messages.error(request, f"{what} could not be sent to {to}: this store has no mail server. Ask its operator.")
