"""Closing an organisation."""

from django.db import transaction
from django.utils import timezone

from marketplace.accounts.models import User
from marketplace.contests import queries as contests
from marketplace.installs import services as installs
from marketplace.ledger import queries as balances
from marketplace.ledger import services as ledger
from marketplace.ledger.models import Currency
from marketplace.organisations import queries
from marketplace.organisations import services as organisations
from marketplace.organisations.models import Organisation
from marketplace.payments import leaving
from marketplace.personal_data import teams
from marketplace.refusals import Conflict
from marketplace.runs import shared_wallets

CLOSED_NAME = "A closed organisation"


def obstacles(organisation: Organisation) -> list[str]:
    found = []
    if live := shared_wallets.live_runs(organisation).count():
        found.append(f"{organisation} is paying for runs that have not ended ({live:,}). Wait, or have them stopped.")
    found += contests.obstacles_to_leaving(organisation.party)
    return [*found, *leaving.obstacles(organisation.party, f"The wallet of {organisation}")]


def teams_of(organisation: Organisation) -> list[int]:
    """The ids of the listings that closing it changes."""
    installed = organisation.party.installs.values_list("listing", flat=True)
    return [*organisation.listings.values_list("pk", flat=True), *installed]


@transaction.atomic
def close(*, by: User, organisation: Organisation) -> None:
    """Its demo credit goes to the owner who closes it. Members keep their past runs."""
    organisations.require_owner(by, organisation)
    teams.lock(teams_of(organisation))
    ledger.wallet_of(organisation.party)  # so that there is one to lock against a first launch
    ledger.lock_in_order(*organisation.party.wallets.all(), *by.party.wallets.all())
    if found := obstacles(organisation):
        raise Conflict(" ".join(found))
    _hand_over_demo_credit(organisation, by)
    leaving.give_up_remainder(organisation.party)
    queries.invitations_from(organisation).update(expires_at=timezone.now())
    organisation.memberships.all().delete()
    for install in organisation.party.installs.all():
        installs.remove(install)
    teams.erase(organisation.listings.all())
    Organisation.objects.filter(pk=organisation.pk).update(name=CLOSED_NAME, closed_at=timezone.now())


def _hand_over_demo_credit(organisation: Organisation, owner: User) -> None:
    source = organisation.party.wallets.filter(currency=Currency.DEMO).first()
    if source and (left := balances.balance(source).available_micros) > 0:
        destination, _ = owner.party.wallets.get_or_create(currency=Currency.DEMO)
        reference = f"closing:{organisation.pk}"
        ledger.move_demo_credit(source=source, destination=destination, amount_micros=left, reference=reference)
