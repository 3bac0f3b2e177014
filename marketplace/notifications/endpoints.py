"""What a user can do with their webhooks."""

import base64
import json
import logging
import secrets
from collections.abc import Collection
from ipaddress import ip_address
from typing import Any

import httpx2
from django.db import transaction
from django.db.models import QuerySet
from django.db.models.functions import Now
from django.utils import timezone

from agents_runtime.core.errors import BadInput, Unavailable
from agents_runtime.tools import catalogue, keyring
from agents_runtime.tools.addresses import HOST_NAME, Permit, is_public
from agents_runtime.tools.guard import DEFAULT_PORTS, host_and_port
from marketplace.accounts import services as accounts
from marketplace.accounts import standing
from marketplace.accounts.models import User
from marketplace.notifications.models import Delivery, Endpoint, Topic
from marketplace.refusals import Conflict, Refusal

MAX_ENDPOINTS = 10
MAX_URL_CHARS = 2_000
MAX_PENDING = 5_000  # for one endpoint. Any more are logged as failed, unsent.
MAX_PENDING_BY_HAND = 20
PING = "ping"

logger = logging.getLogger(__name__)


def kept_by(owner: User) -> QuerySet[Endpoint]:
    return owner.endpoints.order_by("-created_at")


@transaction.atomic
def add(*, owner: User, url: str, topics: Collection[str]) -> tuple[Endpoint, str]:
    """With its signing secret, which is shown only now."""
    url = _checked(url.strip())
    if not (topics and set(topics) <= set(Topic.values)):
        raise Refusal(f"Choose one or more of: {', '.join(Topic.values)}.", field="events")
    accounts.lock(owner)
    standing.require_verified(owner, to="add a webhook")
    if owner.endpoints.filter(url=url).exists():
        raise Conflict("You have a webhook at that address. Delete it first.", field="url")
    if owner.endpoints.count() >= MAX_ENDPOINTS:
        raise Conflict(f"You can have {MAX_ENDPOINTS} webhooks. Delete one first.")
    secret = f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}"
    try:
        sealed = keyring.encrypt(secret)
    except (Unavailable, OSError) as error:
        logger.error("The vault's keys cannot be used: %s", error)
        raise Refusal("Nothing was saved: the store's key is faulty. The operator must run `doctor`.") from error
    wanted = [each for each in Topic.values if each in topics]
    return owner.endpoints.create(url=url, topics=wanted, sealed_secret=sealed), secret


@transaction.atomic
def remove(*, endpoint: Endpoint) -> None:
    _locked(endpoint).delete()


@transaction.atomic
def ping(*, endpoint: Endpoint) -> Delivery:
    """It also turns a disabled endpoint on again."""
    _wake(endpoint)
    return _queue(endpoint, PING, {})


@transaction.atomic
def send_again(*, delivery: Delivery) -> None:
    """One more attempt, now."""
    _wake(delivery.endpoint)
    Delivery.objects.filter(pk=delivery.pk).update(state=Delivery.State.PENDING, due_at=Now())


def announce(*, user: User, topic: Topic, data: dict[str, Any]) -> None:
    """In the caller's transaction, so that it is sent if and only if it has happened."""
    for endpoint in user.endpoints.filter(topics__contains=[topic], disabled_for="").select_for_update(no_key=True):
        _queue(endpoint, topic, data)


def permit_for(url: httpx2.URL) -> Permit:
    """A private host must be one that the operator has listed for tools."""
    try:
        private_hosts = catalogue.private_hosts()
    except BadInput as error:
        logger.error("The tool settings cannot be used: %s", error)
        private_hosts = ()
    return Permit({host_and_port(url)[0]}, private_hosts)


def reseal_all() -> tuple[int, int]:
    """Encrypts each secret with the newest key. Returns how many were, and how many no key opens."""
    resealed = unopened = 0
    for pk, sealed in Endpoint.objects.values_list("pk", "sealed_secret").iterator():
        if secret := keyring.decrypt(sealed):
            resealed += Endpoint.objects.filter(pk=pk).update(sealed_secret=keyring.encrypt(secret))
        else:
            unopened += 1
    return resealed, unopened


def _locked(endpoint: Endpoint) -> Endpoint:
    return Endpoint.objects.select_for_update().get(pk=endpoint.pk)


def _wake(endpoint: Endpoint) -> None:
    standing.require_unsuspended(endpoint.owner)
    if (
        _locked(endpoint).deliveries.filter(state=Delivery.State.PENDING, due_at__lte=Now()).count()
        >= MAX_PENDING_BY_HAND
    ):
        raise Conflict("This webhook has deliveries waiting. Try again when they have been sent.")
    Endpoint.objects.filter(pk=endpoint.pk).update(disabled_for="")


def _queue(endpoint: Endpoint, topic: str, data: dict[str, Any]) -> Delivery:
    body = json.dumps({"type": topic, "timestamp": timezone.now().isoformat(), "data": data})
    is_full = endpoint.deliveries.filter(state=Delivery.State.PENDING).count() >= MAX_PENDING
    unsent = {"state": Delivery.State.FAILED, "due_at": None} if is_full else {}
    return endpoint.deliveries.create(topic=topic, body=body, **unsent)


def _checked(text: str) -> str:
    """Where a name leads is checked at each delivery, since that can change."""
    try:
        url = httpx2.URL(text) if len(text) <= MAX_URL_CHARS and text.isprintable() and " " not in text else None
        host, port = host_and_port(url) if url else ("", 0)
    except (httpx2.InvalidURL, ValueError):
        url = None
    if not (url and url.scheme in DEFAULT_PORTS and _is_host(host) and 0 < port < 2**16) or url.userinfo:
        message = f"Give a whole https address of up to {MAX_URL_CHARS:,} characters, with no user name or password."
        raise Refusal(message, field="url")
    if not permit_for(url).may_be_private(host, port):
        if _is_plainly_private(host):
            raise Refusal(f"{host} is not on the public internet, and the operator has not listed it.", field="url")
        if url.scheme != "https":
            raise Refusal("Use https, so that nobody on the way can read what is sent.", field="url")
    return text


def _is_host(text: str) -> bool:
    try:
        return bool(HOST_NAME.fullmatch(text) or ip_address(text))
    except ValueError:
        return False


def _is_plainly_private(host: str) -> bool:
    try:
        return not is_public(str(ip_address(host)))
    except ValueError:
        return host == "localhost"
