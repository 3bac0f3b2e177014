"""Entering a team in a bounty."""

from datetime import datetime

from django.db import transaction

from agents_runtime.core.money import format_usd
from marketplace.accounts import services as accounts
from marketplace.accounts import standing
from marketplace.accounts.models import User
from marketplace.bounties import closing, limits, queries
from marketplace.bounties.models import Bounty, Entry
from marketplace.catalog.models import Listing
from marketplace.catalog.queries import latest_version
from marketplace.earnings import splits
from marketplace.ledger import services as ledger
from marketplace.ledger.kinds import TransferKind
from marketplace.refusals import Conflict, Refusal, ShortWallet
from marketplace.runs import services as runs


@transaction.atomic
def enter(
    *,
    user: User,
    bounty: Bounty,
    listing: Listing,
    cap_micros: int,
    now: datetime,
    stake_micros: int = 0,
    idempotency_key: str = "",
) -> Entry:
    """Launches the team's latest version on the job, unattended and with no grants, from the creator's own wallet."""
    accounts.lock(user)
    closing.lock(bounty)
    if earlier := _entered_before(user, idempotency_key):
        was = earlier.bounty_id, earlier.run.version.listing_id, earlier.run.cap_micros, earlier.stake_micros
        if was != (bounty.pk, listing.pk, cap_micros, stake_micros):
            raise Conflict("This idempotency key was used for a different request. Use a new one.")
        return earlier
    standing.require_verified(user, to="enter a bounty")
    require_own(user, listing)
    if why := queries.why_not_enterable(user, bounty, now=now):
        raise Conflict(why)
    _require_fitting_stake(user, bounty, stake_micros)

    version = latest_version(user=user, slug=listing.slug)
    run = runs.launch(
        user=user, version=version, goal=bounty.goal, cap_micros=cap_micros, idempotency_key=idempotency_key
    )
    run.sealed = bounty.sealed  # no worker can see the run before this transaction commits
    run.save(update_fields=["sealed"])
    split = splits.for_listing(listing).model_dump(mode="json")
    entry = bounty.entries.create(run=run, split=split, stake_micros=stake_micros)
    try:
        ledger.post(TransferKind.ESCROW, wallet=run.wallet, amount_micros=stake_micros, reference=entry.reference)
    except ShortWallet as short:
        message = f"The cap and the stake come to {format_usd(cap_micros + stake_micros)}, more than your wallet has."
        raise ShortWallet(message, field="stake_micros") from short
    return entry


def require_own(user: User, listing: Listing) -> None:
    if not queries.teams_of(user).filter(pk=listing.pk).exists():
        raise Refusal("Choose a team of your own, which is not an organisation's and not taken down.", field="team")


def _entered_before(user: User, key: str) -> Entry | None:
    if not (key and key.isprintable() and (run := user.runs.filter(idempotency_key=key).first())):
        return None
    if entry := Entry.objects.filter(run=run).first():
        return entry
    raise Conflict("This idempotency key was used to launch a run. Use a new one.")


def _require_fitting_stake(user: User, bounty: Bounty, stake_micros: int) -> None:
    if not 0 <= stake_micros <= bounty.reward_micros:
        message = f"A stake is between $0 and the reward, {format_usd(bounty.reward_micros)}."
        raise Refusal(message, field="stake_micros")
    if stake_micros < (least := queries.least_stake_micros(user, bounty)):
        raise Refusal(
            f"After {limits.UNSTAKED_ENTRIES} entries, each needs a stake of at least {format_usd(least)}.",
            field="stake_micros",
        )
