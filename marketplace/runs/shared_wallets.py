"""An organisation's wallet: what goes into it, and who spends from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from marketplace.accounts import standing
from marketplace.accounts.models import User
from marketplace.earnings.models import REFERENCE_PREFIX as SALE_PREFIX
from marketplace.earnings.models import Sale
from marketplace.ledger import services as ledger
from marketplace.ledger.models import Account, Transfer
from marketplace.organisations import services as organisations
from marketplace.organisations.models import Membership, Organisation
from marketplace.runs import paying, services
from marketplace.runs.models import REFERENCE_PREFIX, Run


@dataclass(frozen=True)
class Allowance:
    membership: Membership
    spent_micros: int

    @property
    def percent_used(self) -> int:
        limit = self.membership.monthly_limit_micros
        return min(100, 100 * self.spent_micros // limit) if limit else 100


@dataclass(frozen=True)
class Line:
    """All that an owner learns of a member's run. It holds no run, so that no page can show a goal by mistake."""

    transfer: Transfer
    member: str  # their address; empty once they have left
    team: str


def allowance(membership: Membership) -> Allowance:
    return Allowance(membership, paying.spent_this_month(membership.user, membership.organisation))


def lines(organisation: Organisation, transfers: Sequence[Transfer]) -> list[Line]:
    addresses = dict(organisation.memberships.values_list("user__party", "user__email"))
    subjects = _subjects(transfers)
    run_ids = [each.removeprefix(REFERENCE_PREFIX) for each in subjects if each.startswith(REFERENCE_PREFIX)]
    runs = Run.objects.filter(pk__in=run_ids).values_list("pk", "owner__party", "version__listing__title")
    by_reference = {f"{REFERENCE_PREFIX}{pk}": (party, team) for pk, party, team in runs}
    sources = Account.objects.filter(pk__in=[each.source_id for each in transfers])
    payers = dict(sources.values_list("pk", "wallet__party"))
    found = [
        by_reference.get(subject, (payers[each.source_id], ""))
        for each, subject in zip(transfers, subjects, strict=True)
    ]
    return [Line(each, addresses.get(party, ""), team) for each, (party, team) in zip(transfers, found, strict=True)]


def live_runs(organisation: Organisation) -> QuerySet[Run]:
    return Run.objects.filter(wallet__party=organisation.party_id, ended_at=None)


@transaction.atomic
def contribute(*, by: User, organisation: Organisation, amount_micros: int, nonce: UUID) -> None:
    """Moves an owner's own demo credit in, once for each `nonce`."""
    organisations.require_owner(by, organisation)
    standing.require_unsuspended(by)
    source, destination = ledger.wallet_of(by.party), ledger.wallet_of(organisation.party)
    reference = f"move:{source.pk}:{destination.pk}:{nonce.hex}:{amount_micros}"
    ledger.move_demo_credit(source=source, destination=destination, amount_micros=amount_micros, reference=reference)


def remove_member(*, by: User, membership: Membership) -> None:
    """Or leave. The membership goes first: a launch locks it, so none can slip in behind the search for runs."""
    organisations.end_membership(by=by, membership=membership)
    for run in live_runs(membership.organisation).filter(owner=membership.user_id):
        services.stop(run=run)


def _subjects(transfers: Sequence[Transfer]) -> list[str]:
    """What each was for. A fee names its sale, and the sale names the run."""
    sale_ids = [each.reference.removeprefix(SALE_PREFIX) for each in transfers]
    sales = {sale.reference: sale.subject for sale in Sale.objects.filter(pk__in=[*filter(str.isdigit, sale_ids)])}
    return [sales.get(each.reference, each.reference) for each in transfers]
