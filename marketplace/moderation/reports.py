"""Anyone can report a listing or a review. Visitors and accounts are limited apart, so neither shuts out the other."""

import ipaddress
from contextlib import suppress
from datetime import timedelta

from django.db import connection, transaction
from django.db.models.functions import Now
from django.utils import timezone
from django.utils.crypto import salted_hmac

from agents_runtime.core.text import printable
from marketplace.accounts import standing
from marketplace.accounts.models import User
from marketplace.catalog.models import Listing
from marketplace.moderation import letters, log, roles
from marketplace.moderation.models import Action, Report
from marketplace.ratings import services as ratings
from marketplace.ratings.models import Rating
from marketplace.ratings.queries import on_show
from marketplace.refusals import Conflict, Refusal, TooMany

MAX_TEXT_CHARS = 2_000
MAX_A_DAY = 10  # from one account, or from the visitors on one network
MAX_OPEN_PER_SUBJECT = 20
MAX_OPEN = 1_000


class Flood(TooMany):
    def __init__(self, message: str) -> None:
        super().__init__(message, retry_after_s=3600)


@transaction.atomic
def file(*, user: User | None, address: str, listing: Listing, rating: Rating | None, cause: str, text: str) -> Report:
    """The caller has checked that they can open it. `address` is a visitor's IP address, which is not kept."""
    if user:
        standing.require_unsuspended(user)
    text, sender = _read(cause, text), _sender(user, address)
    with connection.cursor() as cursor:  # one at a time, so that the limits are exact
        cursor.execute("SELECT pg_advisory_xact_lock(hashtext('reports'))")
    if rating and not on_show().select_for_update(no_key=True).filter(pk=rating.pk):
        raise Conflict("That review has been deleted.")
    waiting = Report.objects.filter(state=Report.State.OPEN, reporter__isnull=user is None)
    alike = waiting.filter(listing=listing, rating=rating)
    if twin := alike.filter(sender=sender, cause=cause, text=text).first():
        return twin
    if Report.objects.filter(sender=sender, created_at__gt=Now() - timedelta(days=1)).count() >= MAX_A_DAY:
        raise Flood(f"You can send {MAX_A_DAY} reports in a day. Try again tomorrow.")
    if alike.count() >= MAX_OPEN_PER_SUBJECT:
        raise Flood(f"{MAX_OPEN_PER_SUBJECT} reports of this already wait for an operator, so yours was not added.")
    if waiting.count() >= MAX_OPEN:
        raise Flood(f"Too many reports are waiting. {'Try again later' if user else 'Sign in, or try again later'}.")
    return listing.reports.create(rating=rating, reporter=user, sender=sender, cause=cause, text=text)


@transaction.atomic
def dismiss(*, operator: User, report: Report, reason: str = "") -> None:
    reason = roles.authorise(operator, reason)
    if not Report.objects.filter(pk=report.pk, state=Report.State.OPEN).update(state=Report.State.DISMISSED):
        raise Conflict("This report has already been decided.")
    subject = f"{log.name_of(report.listing)} {report}"
    log.record(operator, Action.Kind.DISMISS, subject, reason, before={"state": "open"}, after={"state": "dismissed"})


@transaction.atomic
def remove_review(*, operator: User, rating: Rating, reason: str) -> None:
    """The reports of it go with it. The log keeps its stars and not its words, which are its author's."""
    reason = roles.authorise(operator, reason, needs_reason=True)
    ratings.strike(rating=rating, now=timezone.now())
    rating.reports.all().delete()
    listing = rating.listing
    before: log.Facts = {"author": log.name_of(rating.author), "stars": rating.stars}
    subject = f"{log.name_of(listing)} review {rating.pk}"
    log.record(operator, Action.Kind.REMOVE, subject, reason, before=before, after={})
    news = f"Your review of the team {listing.name} was removed."
    letters.post(rating.author, "Your review was removed", news, reason=reason, path=f"/teams/{listing.slug}")


@transaction.atomic
def remove_reply(*, operator: User, rating: Rating, reason: str) -> None:
    """The review stays, and the reports of it are upheld."""
    reason = roles.authorise(operator, reason, needs_reason=True)
    ratings.strike_reply(rating=rating, now=timezone.now())
    rating.reports.filter(state=Report.State.OPEN).update(state=Report.State.UPHELD)
    listing = rating.listing
    subject = f"{log.name_of(listing)} review {rating.pk} reply"
    log.record(operator, Action.Kind.REMOVE, subject, reason, before={"has_reply": True}, after={"has_reply": False})
    news = f"Your reply to a review of your team {listing.name} was removed."
    letters.post(listing.owner, "Your reply was removed", news, reason=reason, path=f"/teams/{listing.slug}")


def _read(cause: str, typed: str) -> str:
    if cause not in Report.Cause.values:
        raise Refusal("Choose what is wrong.", field="cause")
    text = printable(typed).strip()
    if len(text) > MAX_TEXT_CHARS:
        raise Refusal(f"Write at most {MAX_TEXT_CHARS:,} characters. This has {len(text):,}.", field="text")
    if cause == Report.Cause.OTHER and not text:
        raise Refusal("Say what is wrong.", field="text")
    return text


def _sender(user: User | None, address: str) -> str:
    with suppress(ValueError):
        ip = ipaddress.IPv6Address(address)
        address = str(ip.ipv4_mapped or ipaddress.IPv6Network((int(ip), 64), strict=False))  # a home has a whole /64
    return salted_hmac("reports", log.name_of(user) if user else address, algorithm="sha256").hexdigest()
