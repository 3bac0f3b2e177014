"""An organisation's wallet: what goes into it, and who spends from it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from marketplace.accounts import standing
from marketplace.accounts.models import User
from marketplace.ledger import services as ledger
from marketplace.ledger.models import Transfer
from marketplace.organisations import services as organisations
from marketplace.organisations.models import Membership, Organisation
from marketplace.runs import paying, services
from marketplace.runs.models import REFERENCE_PREFIX, Run

_GONE = "A former member"


@dataclass(frozen=True)
class Allowance:
    membership: Membership
    spent_micros: int

    @property
    def percent_used(self) -> int:
        limit = self.membership.monthly_limit_micros
        return min(100, 100 * self.spent_micros // limit) if limit else 100


class Spender(NamedTuple):
    """All that an owner learns of a member's run. It holds no run, so that no page can show a goal by mistake."""

    member: str
    team: str


def allowance(membership: Membership) -> Allowance:
    return Allowance(membership, paying.spent_this_month(membership.user, membership.organisation))


def spenders(
    organisation: Organisation, transfers: Sequence[Transfer], subjects: Mapping[str, str]
) -> dict[int, Spender]:
    """For each transfer that a member brought about. `subjects` says what each reference was for."""
    addresses = dict(organisation.memberships.values_list("user__party", "user__email"))
    run_ids = [each.removeprefix(REFERENCE_PREFIX) for each in subjects.values() if each.startswith(REFERENCE_PREFIX)]
    runs = Run.objects.filter(pk__in=run_ids, wallet__party=organisation.party_id)
    by_subject = {
        f"{REFERENCE_PREFIX}{pk}": Spender(addresses.get(party, _GONE), team)
        for pk, party, team in runs.values_list("pk", "owner__party", "version__listing__title")
    }
    found = {each.pk: by_subject[subject] for each in transfers if (subject := subjects[each.reference]) in by_subject}
    moves = Transfer.objects.filter(pk__in=[each.pk for each in transfers], kind=Transfer.Kind.DEMO_MOVE)
    movers = moves.values_list("pk", "source__wallet__party")
    return found | {pk: Spender(addresses.get(party, _GONE), "") for pk, party in movers}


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
    # A measured run finishes, or leaving would be a way to cut a bad one short. Its batch starts no more.
    for run in live_runs(membership.organisation).filter(owner=membership.user_id, room=None):
        services.stop(run=run)
