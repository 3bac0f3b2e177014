"""What a poster can do."""

from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import QuerySet

from agents_runtime.core.money import format_usd
from agents_runtime.core.text import printable
from agents_runtime.engine.order import clean_goal, clean_text
from agents_runtime.verify.acceptance import Acceptance
from marketplace import refusals
from marketplace.accounts import services as accounts
from marketplace.accounts import standing
from marketplace.accounts.models import User
from marketplace.bounties import closing, limits
from marketplace.bounties.models import CATEGORIES, Bounty, Firing
from marketplace.ledger import services as ledger
from marketplace.ledger.kinds import TransferKind
from marketplace.pricing import hopeless
from marketplace.refusals import Conflict, Refusal, ShortWallet
from marketplace.runs.models import SealedChecks
from marketplace.runs.services import MAX_KEY_CHARS


@transaction.atomic
def post(
    *,
    user: User,
    title: str,
    goal: str,
    checks: Acceptance,
    reward_micros: int,
    hours: int,
    now: datetime,
    category: str = "software",
    idempotency_key: str = "",
) -> Bounty:
    """Moves the reward into escrow, and opens the bounty for that many hours."""
    with refusals.about("title"):
        title = " ".join(printable(clean_text(title, "title", limits.MAX_TITLE_CHARS, "Name the job.")).split())
    with refusals.about("goal"):
        goal = clean_goal(goal)
    _require_sound(checks, reward_micros, hours, category, idempotency_key)
    bounty = Bounty(
        poster=user,
        wallet=ledger.wallet_of(user.party),
        idempotency_key=idempotency_key,
        title=title,
        goal=goal,
        category=category,
        sealed=SealedChecks(checks=checks.model_dump(mode="json", exclude_defaults=True)),
        reward_micros=reward_micros,
        created_at=now,
        deadline=now + timedelta(hours=hours),
    )
    accounts.lock(user)
    if idempotency_key and (earlier := user.bounties.filter(idempotency_key=idempotency_key).first()):
        if _request(earlier) != _request(bounty):
            raise Conflict("This idempotency key was used for a different request. Use a new one.")
        return earlier
    standing.require_verified(user, to="post a bounty")
    if user.bounties.filter(state=Bounty.State.OPEN).count() >= limits.MAX_OPEN_PER_POSTER:
        raise Conflict(f"You have {limits.MAX_OPEN_PER_POSTER} open bounties. Wait for one to close, or cancel one.")
    try:
        ledger.post(TransferKind.ESCROW, wallet=bounty.wallet, amount_micros=reward_micros, reference=bounty.reference)
    except ShortWallet as short:
        raise ShortWallet(f"{short} Lower the reward, or add to your wallet.", field="reward_micros") from short
    bounty.sealed.save()
    bounty.save(force_insert=True)
    return bounty


@transaction.atomic
def cancel(*, bounty: Bounty, now: datetime) -> None:
    closing.lock(bounty)
    if bounty.state == Bounty.State.CANCELLED:
        return
    if not bounty.is_open:
        raise Conflict("This bounty has already closed.")
    if bounty.entries.exists():
        raise Conflict("A team has entered at its creator's cost, so the bounty stays open until it is won or expires.")
    closing.close_unpaid(bounty, Bounty.State.CANCELLED, now=now)


def erase(bounties: QuerySet[Bounty]) -> None:
    """Closed ones, down to the amounts and times that `audit` checks the ledger against."""
    SealedChecks.objects.filter(bounty__in=bounties).update(checks={})
    Firing.objects.filter(bounty__in=bounties, entry=None).delete()
    bounties.update(title="A deleted bounty", goal="", idempotency_key="", receipt="", salted_checks="", delivery=None)


def _require_sound(checks: Acceptance, reward_micros: int, hours: int, category: str, key: str) -> None:
    if not checks.rows:
        raise Refusal(
            "Add at least one row: something to run, and what it must print. A delivery can read a command or a test "
            "file while it runs, but never what a row expects.",
            field="checks",
        )
    if why := hopeless.why(checks):
        raise Refusal(f"No delivery could pass these checks. {why}", field="checks")
    if not limits.MIN_REWARD_MICROS <= reward_micros <= limits.MAX_REWARD_MICROS:
        least, most = map(format_usd, (limits.MIN_REWARD_MICROS, limits.MAX_REWARD_MICROS))
        raise Refusal(f"A reward is between {least} and {most}.", field="reward_micros")
    if not 1 <= hours <= limits.MAX_HOURS:
        raise Refusal(f"A bounty is open for between 1 and {limits.MAX_HOURS} hours.", field="hours")
    if category not in CATEGORIES:
        raise Refusal(f"The category is one of: {', '.join(CATEGORIES)}.", field="category")
    if len(key) > MAX_KEY_CHARS or not key.isprintable():
        raise Refusal(f"An idempotency key is at most {MAX_KEY_CHARS} printable characters.")


def _request(bounty: Bounty) -> tuple[object, ...]:
    length = bounty.deadline - bounty.created_at
    return bounty.title, bounty.goal, bounty.category, bounty.sealed.checks, bounty.reward_micros, length
