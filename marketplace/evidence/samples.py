"""The replay that a listing shows. No operator reads it, so it must be a run of a version that one approved."""

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from marketplace.accounts import standing
from marketplace.accounts.models import User
from marketplace.catalog.models import Listing, Version
from marketplace.evidence.models import Sample
from marketplace.refusals import Forbidden, Refusal
from marketplace.runs import sharing
from marketplace.runs.models import Run, Seat


def may_choose(user: User | None, listing: Listing) -> bool:
    if user is None or listing.organisation_id or listing.is_scratch:
        return False
    return user.is_operator if listing.is_built_in else listing.owner_id == user.pk


def candidates(user: User, listing: Listing) -> QuerySet[Run]:
    """Newest first. Not one that an organisation paid for, or that holds the words of an invited person."""
    runs = Run.objects.filter(owner=user, wallet__party=user.party_id, ended_at__isnull=False, hired_by=None, room=None)
    approved = runs.filter(version__listing=listing, version__state=Version.State.APPROVED, version__withdrawn_at=None)
    guests = Seat.objects.filter(runs=OuterRef("pk"), user__isnull=False).exclude(user=user)
    return approved.exclude(Exists(guests)).select_related("version").defer("version__template").order_by("-created_at")


def shown_on(listing: Listing) -> Run | None:
    """Sharing the run again makes a new link, which may be meant for one person, so that does not bring it back."""
    if not (sample := Sample.objects.filter(listing=listing).first()):
        return None
    runs = sharing.on_show().filter(pk=sample.run_id, share_token=sample.share_token, version__withdrawn_at=None)
    run = runs.select_related("version").defer("version__template").first()
    return run if run and (run.owner_id == listing.owner_id or may_choose(run.owner, listing)) else None


@transaction.atomic
def show(*, user: User, listing: Listing, run: Run) -> None:
    """Shares the run, if it is not shared yet, and unshares the sample that it replaces."""
    _require_chooser(user, listing)
    standing.require_verified(user, to="show a sample")
    if not candidates(user, listing).filter(pk=run.pk).exists():
        raise Refusal("A sample must be an ended run of your own, of an approved version that is not withdrawn.")
    if shown_on(listing) != run:
        _retire(listing)
    run.refresh_from_db(from_queryset=Run.objects.select_for_update(no_key=True))  # or unsharing could come between
    sharing.share(run=run)
    run.refresh_from_db(fields=["share_token"])
    Sample.objects.update_or_create(listing=listing, defaults={"run": run, "share_token": run.share_token})


@transaction.atomic
def hide(*, user: User, listing: Listing) -> None:
    """Its link stops working too, since every reader of the listing was given it."""
    _require_chooser(user, listing)
    _retire(listing)


def _retire(listing: Listing) -> None:
    if sample := Sample.objects.filter(listing=listing).select_related("run").first():
        if sample.run.share_token == sample.share_token:
            sharing.unshare(run=sample.run)
        sample.delete()


def _require_chooser(user: User, listing: Listing) -> None:
    if not may_choose(user, listing):
        raise Forbidden("Only the team's creator can choose its sample.")
