"""An operator's changes to the store's terms, each with its line in the log."""

from django.db import transaction

from marketplace.accounts.models import User
from marketplace.earnings.models import WHOLE_BPS, Policy
from marketplace.moderation import log, roles
from marketplace.moderation.models import Action
from marketplace.refusals import Refusal

MAX_HOLDING_DAYS = 180


@transaction.atomic
def set_terms(*, operator: User, creator_share_bps: int, holding_days: int, reason: str = "") -> None:
    """A run keeps the share that it was launched with, and a sale the day on which it matures."""
    reason = roles.authorise(operator, reason)
    if not 0 <= creator_share_bps <= WHOLE_BPS:
        raise Refusal("The creator's share is between 0% and 100%.", field="creator_share")
    if not 0 <= holding_days <= MAX_HOLDING_DAYS:
        raise Refusal(f"The holding period is between 0 and {MAX_HOLDING_DAYS} days.", field="holding_days")
    policy, _ = Policy.objects.select_for_update().get_or_create(pk=True)
    before = _facts(policy)
    policy.creator_share_bps, policy.holding_days = creator_share_bps, holding_days
    policy.save()
    if (after := _facts(policy)) != before:
        log.record(operator, Action.Kind.SET_TERMS, str(policy), reason, before=before, after=after)


def _facts(policy: Policy) -> log.Facts:
    return {"creator_share": f"{policy.creator_share_percent}%", "holding_days": policy.holding_days}
