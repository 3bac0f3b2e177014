"""Deleting an account. It happens whole or not at all."""

import secrets

from django.db import transaction
from django.db.models import Q

from agents_runtime.core.money import format_usd
from marketplace.accounts.models import User
from marketplace.bounties import deliveries
from marketplace.bounties import queries as bounties
from marketplace.catalog.models import Listing
from marketplace.contests import queries as contests
from marketplace.ledger import services as ledger
from marketplace.ledger.models import Currency
from marketplace.moderation import roles
from marketplace.organisations import queries as organisations
from marketplace.organisations.models import Organisation
from marketplace.organisations.services import lock
from marketplace.payments import leaving
from marketplace.payouts import queries as payouts
from marketplace.personal_data import closing, leftovers, teams
from marketplace.personal_data.holdings import HOLDINGS
from marketplace.pricing import stakes
from marketplace.refusals import Conflict
from marketplace.runs.models import Run

_OF_A_CLOSED_ORGANISATION = Q(version__listing__organisation__closed_at__isnull=False)


def obstacles(user: User) -> list[str]:
    found = leaving.obstacles(user.party, "Your wallet")
    found += payouts.obstacles_to_leaving(user.party) + contests.obstacles_to_leaving(user.party)
    if live := user.runs.filter(ended_at=None).count():
        found.append(f"You have runs that have not ended ({live:,}). Wait for them, or stop them.")
    if user.batches.filter(ended_at=None).exists():
        found.append("You have a measurement under way. Wait for its batch, or stop it.")
    found += bounties.unfinished_business(user)
    if sold := Run.objects.filter(version__listing__owner=user, ended_at=None, fee_micros__gt=0).count():
        found.append(
            f"Buyers' runs at your prices have not ended ({sold:,}). Make those teams free, and wait for them."
        )
    if staked := stakes.of(user, Currency.USD).free_micros:
        found.append(f"Your stake holds {format_usd(staked)} of real money. Take it back first.")
    for membership in organisations.memberships_of(user):
        if _is_alone_in(membership.organisation):
            found += closing.obstacles(membership.organisation)
        elif organisations.is_only_owner(membership):
            found.append(f"You are the only owner of {membership.organisation}. Make someone else one, or close it.")
    if roles.is_operator(user) and roles.operators().count() == 1:
        found.append("You are the store's last operator. Give the role to someone else first.")
    return found


def closed_with(user: User) -> list[Organisation]:
    return [each for each in organisations.joined_by(user) if _is_alone_in(each)]


@transaction.atomic
def delete(*, user: User) -> None:
    _lock_all_that_it_touches(user)
    if not user.is_active:  # the form was sent twice
        return
    if found := obstacles(user):
        raise Conflict(" ".join(found))
    for organisation in closed_with(user):
        closing.close(by=user, organisation=organisation)
    stakes.give_up_demo_stake(user)
    ledger.give_up_demo_credit(party=user.party, reference=f"deletion:{user.pk}")
    leaving.give_up_remainder(user.party)
    deliveries.keep_receipts(bounties.won_by(user))
    leftovers.note(user)
    _blank(user)
    abandoned = _abandoned_teams(user)
    _release_versions(user)
    for holding in HOLDINGS:
        holding.erase(holding.of(user))
    teams.erase(Listing.objects.filter(pk__in=abandoned))


def _lock_all_that_it_touches(user: User) -> None:
    """In the order that every transaction keeps: users, organisations, listings, runs, wallets."""
    rivals = Q(pk=user.pk) | Q(is_operator=True) if user.is_operator else Q(pk=user.pk)
    list(User.objects.filter(rivals).order_by("pk").select_for_update(no_key=True))
    user.refresh_from_db()
    joined = list(organisations.joined_by(user).order_by("pk"))
    for organisation in joined:
        lock(organisation)
    teams.lock(_teams_touched(user))
    playing_in = Run.objects.filter(seats__user=user, ended_at=None)
    list(playing_in.order_by("pk").select_for_update(no_key=True, of=["self"]).values("pk"))
    ledger.lock_in_order(ledger.wallet_of(user.party), *(ledger.wallet_of(each.party) for each in joined))


def _teams_touched(user: User) -> list[int]:
    return [
        *user.listings.values_list("pk", flat=True),
        *user.party.installs.values_list("listing", flat=True),
        *user.ratings.values_list("listing", flat=True),
        *_abandoned_teams(user),
        *(pk for organisation in closed_with(user) for pk in closing.teams_of(organisation)),
    ]


def _abandoned_teams(user: User) -> list[int]:
    """Those of closed organisations that the user has run."""
    return list(user.runs.filter(_OF_A_CLOSED_ORGANISATION).values_list("version__listing", flat=True).distinct())


def _is_alone_in(organisation: Organisation) -> bool:
    return organisation.memberships.count() == 1


def _blank(user: User) -> None:
    user.email = f"{secrets.token_hex(16)}@deleted.invalid"
    user.is_active, user.is_operator, user.suspended_for, user.last_login = False, False, "", None
    user.set_unusable_password()
    user.save()


def _release_versions(user: User) -> None:
    """Keeps their runs from holding on to text that is to go."""
    own = Q(version__listing__owner=user, version__listing__organisation=None)
    holding_on = user.runs.filter(own | _OF_A_CLOSED_ORGANISATION)
    if holding_on.exists():
        holding_on.update(version=teams.stand_in(user))
