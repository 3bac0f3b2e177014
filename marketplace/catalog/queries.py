"""Who may see, run and change which team. Every door starts here, so a team that is not theirs is the same as none."""

from django.db.models import Exists, OuterRef, Q, QuerySet

from agents_runtime.core.text import printable
from marketplace.accounts.models import User
from marketplace.catalog.models import Listing, Version
from marketplace.organisations import queries as organisations

_OFFERED = Q(offered__isnull=False)
_IN_THE_STORE = _OFFERED & Q(visibility=Listing.Visibility.PUBLIC)


def in_the_store() -> QuerySet[Listing]:
    return Listing.objects.filter(_IN_THE_STORE)


def visible_to(user: User | None) -> QuerySet[Listing]:
    """Those that a list may show."""
    return Listing.objects.filter(_IN_THE_STORE | _inside(user), is_scratch=False).order_by("pk")


def reachable_by(user: User | None) -> QuerySet[Listing]:
    """Those that a link may open."""
    return Listing.objects.filter(_OFFERED | _inside(user))


def with_history_for(user: User | None) -> QuerySet[Listing]:
    """Those whose versions have pages: also a team that is not offered only because every version is withdrawn."""
    standing = Q(taken_down_at=None, owner__suspended_at=None) & ~Q(visibility=Listing.Visibility.PRIVATE)
    approved = Exists(Version.objects.filter(listing=OuterRef("pk"), state=Version.State.APPROVED))
    return Listing.objects.filter(_OFFERED | _inside(user) | (standing & Q(approved, owner__is_active=True)))


def inside(user: User) -> QuerySet[Listing]:
    """Those that the user is an insider of."""
    return Listing.objects.filter(_inside(user))


def edited_by(user: User) -> QuerySet[Listing]:
    shared = Q(owner=user, organisation__in=organisations.joined_by(user))
    return Listing.objects.filter(_own(user) | shared | Q(organisation__in=organisations.owned_by(user)))


def is_insider(user: User | None, listing: Listing) -> bool:
    """An insider sees every version, and runs one that no operator has approved."""
    if user is None or listing.organisation_id is None:
        return user is not None and listing.owner_id == user.pk
    return user.memberships.filter(organisation_id=listing.organisation_id).exists()


def may_read_prompts(user: User | None, version: Version) -> bool:
    """A withdrawn version's are closed too, since it may have been withdrawn for what they say."""
    is_open = version.team.prompts == "open" and not version.withdrawn_at
    return is_open or bool(user and edited_by(user).filter(pk=version.listing_id).exists())


def versions_for(user: User | None, listing: Listing) -> QuerySet[Version]:
    """Newest first, with the withdrawn ones."""
    versions = listing.versions.order_by("-number")
    return versions if is_insider(user, listing) else versions.filter(state=Version.State.APPROVED)


def latest_version(*, user: User | None, slug: str) -> Version:
    """The one that this user would run. Raises DoesNotExist, alike for a team that is missing and one not theirs."""
    listing = reachable_by(user).filter(slug=printable(slug)).first()
    if listing is None:
        raise Version.DoesNotExist
    if not is_insider(user, listing):
        return listing.versions.get(pk=listing.offered_id or 0)
    versions = listing.versions.order_by("-number")
    return versions.filter(withdrawn_at=None).first() or versions[0]


def why_not_runnable(user: User, version: Version, *, is_begun: bool = False) -> str:
    """Empty if it is. Work that `is_begun` can be finished on a version that its creator has since taken back."""
    listing = version.listing
    if listing.taken_down_at:
        return "The store has taken this team down."
    if not is_insider(user, listing):
        if listing.organisation_id or (listing.owner and listing.owner.suspended_at):
            return "This team is no longer offered to you."
        if version.state != Version.State.APPROVED or not (is_begun or listing.offered_id):
            return "This team is no longer offered to you."
    if version.withdrawn_at and not is_begun:
        return f"Its creator has withdrawn version {version.number} of this team."
    return ""


def _own(user: User) -> Q:
    return Q(owner=user, organisation=None)


def _inside(user: User | None) -> Q:
    return _own(user) | Q(organisation__in=user.memberships.values("organisation")) if user else Q(pk=None)
