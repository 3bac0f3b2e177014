"""Says what each transfer on a statement was for, and links to what its reader may open."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from django.urls import reverse

from marketplace.bounties import models as bounties
from marketplace.bounties.queries import reachable_by
from marketplace.contests import models as contests
from marketplace.earnings import models as earnings
from marketplace.ledger.kinds import OWNERS_ACCOUNTS, AccountKind
from marketplace.ledger.models import Transfer
from marketplace.payments import models as payments
from marketplace.payouts import models as payouts
from marketplace.runs import models as runs
from marketplace.runs import queries, shared_wallets
from marketplace.web.purses import Purse
from marketplace.web.templatetags.store import known_to


@dataclass(frozen=True)
class Link:
    text: str
    path: str = ""
    detail: str = ""  # left out on a narrow screen


@dataclass(frozen=True)
class Line:
    transfer: Transfer
    link: Link | None
    member: str = ""  # on an organisation's statement
    team: str = ""

    def change_to(self, kind: AccountKind) -> int:
        return getattr(self.transfer, kind.value) or 0

    @property
    def other_changes(self) -> list[tuple[str, int]]:
        others = (kind for kind in OWNERS_ACCOUNTS if kind is not AccountKind.AVAILABLE)
        return [(OWNERS_ACCOUNTS[kind], micros) for kind in others if (micros := self.change_to(kind))]


Links = Iterator[tuple[str, Link]]
Finder = Callable[[Purse, set[str]], Links]


def lines(purse: Purse, transfers: Sequence[Transfer]) -> list[Line]:
    things = {each.reference: each.reference.partition("/")[0] for each in transfers}
    sales = _sales(_ids(things, earnings.REFERENCE_PREFIX))
    paid_here = {sale.reference: sale.subject for sale in sales if sale.wallet_id == purse.wallet.pk}
    subjects = {reference: paid_here.get(thing, thing) for reference, thing in things.items()}
    links = {sale.reference: _team_sold(purse, sale) for sale in sales}
    for prefix, find in _FINDERS.items():
        if ids := _ids(subjects, prefix):
            links.update((prefix + key, link) for key, link in find(purse, ids))
    spenders = shared_wallets.spenders(purse.organisation, transfers, subjects) if purse.organisation else {}
    return [
        Line(each, links.get(subjects[each.reference]) or links.get(things[each.reference]), *spenders.get(each.pk, ()))
        for each in transfers
    ]


def _ids(references: dict[str, str], prefix: str) -> set[str]:
    return {each.removeprefix(prefix) for each in references.values() if each.startswith(prefix)}


def _sales(ids: set[str]) -> list[earnings.Sale]:
    return list(earnings.Sale.objects.filter(pk__in=ids).select_related("listing"))


def _team_sold(purse: Purse, sale: earnings.Sale) -> Link:
    """All that an earner learns of somebody else's run."""
    if sale.listing is None:
        return Link(sale.get_kind_display())
    path = reverse("listing", args=[sale.listing.slug]) if sale.listing.offered_id else ""
    return Link(known_to(sale.listing, purse.user), path)


def _runs(purse: Purse, ids: set[str]) -> Links:
    for run in runs.Run.objects.filter(pk__in=ids, guarantor=purse.wallet).select_related("version__listing"):
        yield str(run.pk), Link(run.version.listing.title, reverse("listing", args=[run.version.listing.slug]))
    for run in queries.runs_of(purse.user).filter(pk__in=ids):
        yield str(run.pk), Link("Receipt", reverse("receipt", args=[run.pk]), run.goal)
    judges = runs.Run.objects.filter(pk__in=ids, is_judging=True, batches__owner=purse.user)
    for run_id, batch_id in judges.values_list("pk", "batches"):
        yield str(run_id), Link("Judging a case", reverse("batch", args=[batch_id]))


def _top_ups(purse: Purse, ids: set[str]) -> Links:
    return ((each, Link("Payment", reverse("top-up", args=[each]))) for each in ids)


def _bounties(purse: Purse, ids: set[str]) -> Links:
    for bounty in reachable_by(purse.user).filter(pk__in=ids):
        yield str(bounty.pk), Link("Bounty", reverse("bounty", args=[bounty.pk]), bounty.label)


def _contests(purse: Purse, ids: set[str]) -> Links:
    for contest in purse.user.contests.filter(pk__in=ids):
        page = "contest" if contest.side == contests.Contest.Side.BUYER else "guarantee"
        yield str(contest.pk), Link("Your contest", reverse(page, args=[contest.run_id]))


def _all_on(page: str, text: str) -> Finder:
    return lambda purse, ids: ((each, Link(text, reverse(page))) for each in ids)


# By the beginning of a reference. Each is given the rest, and leaves out what the reader may not see.
_FINDERS: dict[str, Finder] = {
    runs.REFERENCE_PREFIX: _runs,
    payments.REFERENCE_PREFIX: _top_ups,
    bounties.REFERENCE_PREFIX: _bounties,
    contests.REFERENCE_PREFIX: _contests,
    payouts.REFERENCE_PREFIX: _all_on("earnings-payouts", "Payouts"),
    "kept:": _all_on("earnings", "Earnings"),
    "repaid:": _all_on("earnings", "Earnings"),
    "stake:": _all_on("stake", "Your stake"),
}
