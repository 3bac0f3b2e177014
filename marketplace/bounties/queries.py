from datetime import datetime

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce

from agents_runtime.core.outcome import Verdict
from marketplace.accounts.models import User
from marketplace.bounties import limits
from marketplace.bounties.models import Bounty, Entry, Firing, Rule
from marketplace.catalog.models import Listing
from marketplace.earnings.splits import Split
from marketplace.runs.models import JournalEntry

_ON_SHOW = Q(taken_down_for="", poster__suspended_at=None, poster__is_active=True)


def everything() -> QuerySet[Bounty]:
    """Newest first, each with its `entry_count`."""
    bounties = Bounty.objects.select_related("poster__profile").defer("receipt", "salted_checks")
    return bounties.annotate(entry_count=Count("entries")).order_by("-created_at")


def on_the_board(*, now: datetime) -> QuerySet[Bounty]:
    return everything().filter(_ON_SHOW, state=Bounty.State.OPEN, deadline__gt=now)


def closed() -> QuerySet[Bounty]:
    return everything().filter(_ON_SHOW, state__in=[Bounty.State.AWARDED, Bounty.State.EXPIRED]).order_by("-closed_at")


def posted_by(user: User) -> QuerySet[Bounty]:
    return everything().filter(poster=user)


def won_by(user: User) -> QuerySet[Bounty]:
    return Bounty.objects.filter(winner__run__owner=user)


def reachable_by(user: User | None) -> QuerySet[Bounty]:
    """One that is hidden still tells its poster and its entrants what became of their money."""
    if user is None:
        return everything().filter(_ON_SHOW)
    has_entered = Exists(Entry.objects.filter(bounty=OuterRef("pk"), run__owner=user))
    return everything().filter(_ON_SHOW | Q(poster=user) | Q(has_entered))


def entries_in(bounty: Bounty) -> QuerySet[Entry]:
    return _with_progress().filter(bounty=bounty).order_by("pk")


def entered_by(user: User) -> QuerySet[Entry]:
    return _with_progress().filter(run__owner=user).order_by("-pk")


def rules_of(user: User) -> QuerySet[Rule]:
    return user.bounty_rules.select_related("listing").order_by("pk")


def firings_of(rule: Rule) -> QuerySet[Firing]:
    return rule.firings.select_related("bounty", "entry").order_by("-pk")


def in_time() -> QuerySet[Entry]:
    """The entries that were verified before their bounty's deadline."""
    return Entry.objects.filter(run__verdict=Verdict.VERIFIED, run__ended_at__lt=F("bounty__deadline"))


def teams_of(user: User) -> QuerySet[Listing]:
    """Those that they can enter."""
    return user.listings.filter(organisation=None, is_scratch=False, taken_down_at=None).order_by("title", "pk")


def why_not_enterable(user: User, bounty: Bounty, *, now: datetime) -> str:
    """Empty if it is."""
    if not bounty.is_open or bounty.deadline <= now or bounty.poster.suspended_at:
        return "This bounty takes no more entries."
    if bounty.poster_id == user.pk:
        return "You cannot enter your own bounty."
    if in_time().filter(bounty=bounty).exists():
        return "A delivery has already passed this bounty's checks."
    if bounty.entries.filter(run__owner=user).count() >= limits.MAX_ENTRIES_PER_CREATOR:
        return f"You have made the {limits.MAX_ENTRIES_PER_CREATOR} entries that a creator has in a bounty."
    if bounty.entries.count() >= limits.MAX_ENTRIES:
        return f"This bounty has the {limits.MAX_ENTRIES} entries that a bounty can have."
    return ""


def least_stake_micros(user: User, bounty: Bounty) -> int:
    is_free = bounty.entries.filter(run__owner=user).count() < limits.UNSTAKED_ENTRIES
    return 0 if is_free else bounty.reward_micros // limits.REWARD_PER_STAKE


def share_micros(entry: Entry) -> int:
    """What its entrant earns if it wins."""
    return creators_part(Split(**entry.split), entry.bounty.reward_micros)


def creators_part(split: Split, reward_micros: int) -> int:
    return sum(micros for party_id, _, micros in split.divide(reward_micros) if party_id == split.earner)


def record_of(poster: User) -> dict[str, int]:
    """How many of their bounties were `awarded`, and how many were entered and `unwon`."""
    was_entered = Exists(Entry.objects.filter(bounty=OuterRef("pk")))
    return poster.bounties.aggregate(
        awarded=Count("pk", filter=Q(state=Bounty.State.AWARDED)),
        unwon=Count("pk", filter=Q(was_entered, state=Bounty.State.EXPIRED)),
    )


def unfinished_business(user: User) -> list[str]:
    """Why their account cannot be deleted yet."""
    found = []
    if posted := user.bounties.filter(state=Bounty.State.OPEN).count():
        found.append(f"You have open bounties ({posted:,}). Cancel those that nobody has entered; wait for the rest.")
    undecided = Entry.objects.filter(run__owner=user, bounty__state=Bounty.State.OPEN)
    if riding := undecided.filter(Q(stake_micros__gt=0) | Q(pk__in=in_time())).count():
        found.append(f"You have stakes or winning entries in open bounties ({riding:,}). Wait for those to close.")
    return found


def _with_progress() -> QuerySet[Entry]:
    """Each has `steps_done`: a number, since a step's title could spell out the delivery."""
    finished = JournalEntry.objects.filter(run=OuterRef("run"), type="step.finished").values("run")
    steps_done = Coalesce(Subquery(finished.annotate(count=Count("pk")).values("count")), 0)
    rows = Entry.objects.select_related("bounty", "run__version__listing", "run__owner__profile")
    return rows.defer("bounty__receipt", "bounty__salted_checks", "run__version__template").annotate(
        steps_done=steps_done
    )
