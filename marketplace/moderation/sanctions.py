"""Taking a team out of the store, or a person's teams, and putting them back."""

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from marketplace.accounts.models import User
from marketplace.catalog import shelf
from marketplace.catalog.models import Listing
from marketplace.moderation import letters, log, roles
from marketplace.moderation.models import Action, Report
from marketplace.refusals import Conflict
from marketplace.runs import family
from marketplace.runs.models import Run


def take_down(*, operator: User, listing: Listing, reason: str) -> None:
    """Nobody can run it, its creator included. Its live runs are stopped, and the reports of it are upheld."""
    live = Run.objects.filter(version__in=listing.versions.all(), ended_at=None).order_by("pk")
    with transaction.atomic():
        reason = roles.authorise(operator, reason, needs_reason=True)
        _set_taken_down(operator, listing, reason, is_down=True)
        listing.reports.filter(state=Report.State.OPEN, rating=None).update(state=Report.State.UPHELD)
        Run.objects.filter(pk__in=live.select_for_update(no_key=True).values("pk")).update(stop_requested=True)
    for run in live.only("pk"):  # each in its own transaction, since ending one locks its wallet
        family.stop(run)


@transaction.atomic
def restore(*, operator: User, listing: Listing, reason: str = "") -> None:
    _set_taken_down(operator, listing, roles.authorise(operator, reason), is_down=False)


@transaction.atomic
def suspend(*, operator: User, user: User, reason: str) -> None:
    _lock_with_operators(user)
    reason = roles.authorise(operator, reason, needs_reason=True)
    if not roles.operators().exclude(pk=user.pk).exists():
        raise Conflict("This is the last operator. Give somebody else the role first.")
    _set_suspended(operator, user, reason, is_suspended=True)


@transaction.atomic
def reinstate(*, operator: User, user: User, reason: str = "") -> None:
    _lock_with_operators(user)
    _set_suspended(operator, user, roles.authorise(operator, reason), is_suspended=False)


def _set_taken_down(operator: User, listing: Listing, reason: str, *, is_down: bool) -> None:
    listing.refresh_from_db(from_queryset=Listing.objects.select_for_update(no_key=True))
    if bool(listing.taken_down_at) == is_down:
        raise Conflict("This team is already taken down." if is_down else "This team is not taken down.")
    listing.taken_down_at, listing.taken_down_for = (timezone.now(), reason) if is_down else (None, "")
    listing.save(update_fields=["taken_down_at", "taken_down_for"])
    shelf.refresh(listing)
    kind, done = (Action.Kind.TAKE_DOWN, "taken down") if is_down else (Action.Kind.RESTORE, "restored")
    before, after = {"taken_down": not is_down}, {"taken_down": is_down}
    log.record(operator, kind, log.name_of(listing), reason, before=before, after=after)
    news = f"Your team {listing.name} was {done}."
    letters.post(listing.owner, f"Your team was {done}", news, reason=reason, path=f"/teams/{listing.slug}")


def _lock_with_operators(user: User) -> None:
    """In one order, so that two operators cannot suspend each other and leave none."""
    list(User.objects.filter(Q(pk=user.pk) | Q(is_operator=True)).order_by("pk").select_for_update(no_key=True))
    user.refresh_from_db()


def _set_suspended(operator: User, user: User, reason: str, *, is_suspended: bool) -> None:
    if bool(user.suspended_at) == is_suspended:
        raise Conflict("This account is already suspended." if is_suspended else "This account is not suspended.")
    user.suspended_at, user.suspended_for = (timezone.now(), reason) if is_suspended else (None, "")
    user.save(update_fields=["suspended_at", "suspended_for"])
    for listing in user.listings.exclude(visibility=Listing.Visibility.PRIVATE).order_by("pk"):
        shelf.refresh(listing)
    kind, done = (Action.Kind.SUSPEND, "suspended") if is_suspended else (Action.Kind.REINSTATE, "reinstated")
    before, after = {"suspended": not is_suspended}, {"suspended": is_suspended}
    log.record(operator, kind, log.name_of(user), reason, before=before, after=after)
    letters.post(
        user, f"Your account was {done}", f"Your AgentStore account was {done}.", reason=reason, path="/account"
    )
