"""Only a person, or an owner of the organisation, changes what is installed. Every member can launch it."""

from collections.abc import Collection, Mapping

from django.db import transaction
from django.db.models import F

from agents_runtime.core.money import MAX_MICROS, format_usd
from agents_runtime.core.tools import Grants
from agents_runtime.template.inputs import preset, still_valid
from marketplace import refusals
from marketplace.accounts import services as accounts
from marketplace.accounts import standing
from marketplace.accounts.models import User
from marketplace.catalog.models import Listing, Version
from marketplace.catalog.queries import why_not_runnable
from marketplace.installs import queries, updates
from marketplace.installs.models import Install
from marketplace.organisations import queries as organisations
from marketplace.organisations.models import Organisation
from marketplace.organisations.services import lock as lock_organisation
from marketplace.pricing.prices import Price
from marketplace.runs import equipping

MAX_INSTALLS = 500  # of one person or organisation
_OVERTAKEN = "The team has a newer version than the one you were shown. Look at this one, and confirm again."
_NOT_FOR_MEMBERS = "The other members could not run this version. Publish it, or save it for the organisation."


@transaction.atomic
def install(
    *,
    user: User,
    version: Version,
    organisation: Organisation | None = None,
    grants: Grants,
    inputs: Mapping[str, str],
    cap_micros: int,
    price: Price | None = None,
) -> Install:
    """`price` is the one that was shown, and any other is refused."""
    _lock_holder(user, organisation)
    standing.require_unsuspended(user)
    if organisation and not organisations.owned_by(user).filter(pk=organisation.pk).exists():
        raise refusals.Forbidden("Only an owner installs a team for an organisation.", field="organisation")
    _require_on_offer(user, version, organisation)
    party = (organisation or user).party
    if earlier := party.installs.filter(listing=version.listing).first():
        raise refusals.Conflict(f"This team is already in {earlier.place}.", field="organisation")
    if party.installs.count() >= MAX_INSTALLS:
        raise refusals.Conflict(f"At most {MAX_INSTALLS} teams can be installed. Remove one first.")
    new = Install(party=party, listing=version.listing, version=version)
    _agree(new, price or Price.of(version.listing))
    _save(user, new, grants, inputs, cap_micros)
    _count(new, +1)
    return new


@transaction.atomic
def configure(
    *,
    user: User,
    install: Install,
    grants: Grants,
    inputs: Mapping[str, str],
    cap_micros: int,
    price: Price | None = None,
) -> None:
    """With no `price`, the one that was agreed to stays."""
    install = _locked(user, install)
    if price:
        _agree(install, price)
    _save(user, install, grants, inputs, cap_micros)


@transaction.atomic
def update(*, user: User, install: Install, version: Version, accepted: Collection[str]) -> None:
    """`accepted` holds the labels of the new permissions that were agreed to. Runs under way are not touched."""
    install = _locked(user, install)
    if install.version == version:
        return
    _require_on_offer(user, version, install.organisation)
    requests = updates.requests(install, version)
    if refused := [each.permission.label for each in requests if each.is_needed and each.key not in accepted]:
        raise refusals.Refusal(f"The new version cannot work unless you allow: {'; '.join(refused)}.", field="grants")
    agreed = [each.permission for each in requests if each.key in accepted]
    install.granted = updates.grants_after(install, version, agreed).model_dump(mode="json")
    install.inputs = still_valid(version.team.inputs, install.inputs)
    install.version = version
    install.save()


@transaction.atomic
def uninstall(*, user: User, install: Install) -> None:
    """Its runs and its memories stay."""
    remove(_locked(user, install))


@transaction.atomic
def remove(install: Install) -> None:
    if Install.objects.filter(pk=install.pk).delete()[0]:
        _count(install, -1)


def _require_on_offer(user: User, version: Version, organisation: Organisation | None) -> None:
    if why := why_not_runnable(user, version):
        raise refusals.Conflict(why)
    try:
        offered = queries.on_offer(user=user, slug=version.listing.slug, organisation=organisation)
    except Version.DoesNotExist as error:
        raise refusals.Conflict(_NOT_FOR_MEMBERS, field="organisation") from error
    if offered.number < version.number:
        raise refusals.Conflict(_NOT_FOR_MEMBERS, field="organisation")
    if offered != version:
        raise refusals.Conflict(_OVERTAKEN)


def _lock_holder(user: User, organisation: Organisation | None) -> None:
    """The lock that deleting the account or closing the organisation takes, so no install outlives either."""
    if organisation:
        lock_organisation(organisation)
    else:
        accounts.lock(user)


def _locked(user: User, install: Install) -> Install:
    _lock_holder(user, install.organisation)
    if not (found := queries.managed_by(user).filter(pk=install.pk).first()):
        raise refusals.Forbidden("Only an owner of the organisation can change this install.")
    return found


def _agree(install: Install, seen: Price) -> None:
    if seen != (listed := Price.of(install.listing)):
        raise listed.changed()
    install.price_tag = seen.tag


def _save(user: User, install: Install, grants: Grants, inputs: Mapping[str, str], cap_micros: int) -> None:
    team = install.version.team
    if not 0 < cap_micros <= MAX_MICROS:
        raise refusals.Refusal(f"A cap is above $0, and at most {format_usd(MAX_MICROS)}.", field="cap_micros")
    with refusals.about("grants"):
        team.require(grants, equipping.on_offer(team))
    equipping.require_grants(user, install.version, grants)
    with refusals.about("inputs"):
        install.inputs = preset(team.inputs, inputs)
    install.granted, install.cap_micros = grants.model_dump(mode="json"), cap_micros
    install.save()


def _count(install: Install, change: int) -> None:
    """A creator's own install is no evidence."""
    others = Listing.objects.filter(pk=install.listing_id).exclude(owner__party=install.party_id)
    others.update(install_count=F("install_count") + change)
