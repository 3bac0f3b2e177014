from django.db.models import Q, QuerySet

from marketplace.accounts.models import User
from marketplace.catalog import queries as catalog
from marketplace.catalog.models import Version
from marketplace.installs.models import Install
from marketplace.organisations import queries as organisations
from marketplace.organisations.models import Organisation
from marketplace.runs import paying
from marketplace.runs.models import Run


def used_by(user: User) -> QuerySet[Install]:
    """Their own and their organisations'. Every door starts here, so anyone else's install is the same as none."""
    return _held_by(user, organisations.joined_by(user))


def managed_by(user: User) -> QuerySet[Install]:
    return _held_by(user, organisations.owned_by(user))


def find(*, user: User, slug: str, organisation: Organisation | None) -> Install | None:
    wanted = {"party": (organisation or user).party_id, "listing__slug": slug}
    # Every launch asks, and most have none. The first query is far simpler than the second.
    return used_by(user).filter(**wanted).first() if Install.objects.filter(**wanted).exists() else None


def on_offer(*, user: User, slug: str, organisation: Organisation | None) -> Version:
    """What installing would pin. Raises DoesNotExist.

    All of an organisation must be able to run it, so it gets what a stranger would, unless the team is its own.
    """
    version = catalog.latest_version(user=user, slug=slug)
    if organisation and version.listing.organisation_id != organisation.pk:
        return catalog.latest_version(user=None, slug=slug)
    return version


def update_for(user: User, install: Install) -> Version | None:
    """It is an older version if the pinned one has been withdrawn and none has followed."""
    try:
        version = on_offer(user=user, slug=install.listing.slug, organisation=install.organisation)
    except Version.DoesNotExist:
        return None
    is_better = version.number > install.version.number or install.version.withdrawn_at
    return version if is_better and not version.withdrawn_at else None


def versions_to_launch(*, user: User, slug: str) -> list[Version]:
    """The latest, then those that the user's installs are pinned to."""
    pinned = [each.version for each in used_by(user).filter(listing__slug=slug)]
    try:
        return [catalog.latest_version(user=user, slug=slug), *pinned]
    except Version.DoesNotExist:
        return pinned


def version_to_change(run: Run) -> Version:
    """The version that is installed where the run was paid from; or else the latest, if the team is still offered."""
    slug = run.version.listing.slug
    if install := find(user=run.owner, slug=slug, organisation=paying.organisation_of(run)):
        return install.version
    try:
        return catalog.latest_version(user=run.owner, slug=slug)
    except Version.DoesNotExist:
        return run.version  # whose launch will say why not


def _held_by(user: User, among: QuerySet[Organisation]) -> QuerySet[Install]:
    installs = Install.objects.filter(Q(party=user.party_id) | Q(party__in=among.values("party")))
    return installs.select_related("listing", "version__listing__owner", "party__organisation").order_by("-created_at")
