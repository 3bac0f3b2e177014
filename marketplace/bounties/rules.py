"""Standing rules, which enter a creator's team without them."""

import re
from datetime import UTC, datetime, timedelta

from django.db import transaction
from django.db.models import Case, Exists, F, OuterRef, Q, Sum, When

from agents_runtime.core.money import MAX_MICROS, format_usd
from agents_runtime.core.text import printable
from marketplace import sweeps
from marketplace.accounts import services as accounts
from marketplace.accounts import standing
from marketplace.accounts.models import User
from marketplace.bounties import entering, limits, queries
from marketplace.bounties.models import CATEGORIES, Bounty, Entry, Firing, Rule
from marketplace.catalog.models import Listing
from marketplace.refusals import Conflict, NoModel, Refusal

FIRE_AT_ONCE = 200
SKIPS_KEPT = timedelta(hours=limits.MAX_HOURS, days=1)  # longer than a bounty is open, or the rule would fire again


@transaction.atomic
def add(
    *,
    user: User,
    listing: Listing,
    cap_micros: int,
    monthly_budget_micros: int,
    least_reward_micros: int = 0,
    stake_micros: int = 0,
    words: str = "",
    category: str = "",
) -> Rule:
    """The same rule again is the same rule."""
    amounts = {
        "cap_micros": cap_micros,
        "stake_micros": stake_micros,
        "least_reward_micros": least_reward_micros,
        "monthly_budget_micros": monthly_budget_micros,
    }
    for field, micros in amounts.items():
        if not 0 <= micros <= MAX_MICROS:
            raise Refusal(f"An amount is between $0 and {format_usd(MAX_MICROS)}.", field=field)
    if not cap_micros:
        raise Refusal("Set a cap above $0.", field="cap_micros")
    if monthly_budget_micros < cap_micros + stake_micros:
        message = f"The budget must cover one entry's cap and stake, {format_usd(cap_micros + stake_micros)}."
        raise Refusal(message, field="monthly_budget_micros")
    if category and category not in CATEGORIES:
        raise Refusal(f"The category is one of: {', '.join(CATEGORIES)}.", field="category")
    if len(words) > limits.MAX_WORDS_CHARS:
        raise Refusal(f"The words come to more than {limits.MAX_WORDS_CHARS} characters.", field="words")
    words = ", ".join(filter(None, (" ".join(each.split()) for each in printable(words).split(","))))
    accounts.lock(user)
    standing.require_verified(user, to="enter bounties")
    entering.require_own(user, listing)
    rule, _ = Rule.objects.get_or_create(
        owner=user, listing=listing, words=words, category=category, defaults={}, **amounts
    )
    if user.bounty_rules.count() > limits.MAX_RULES_PER_CREATOR:
        raise Conflict(f"You have {limits.MAX_RULES_PER_CREATOR} rules. Delete one first.")
    return rule


@transaction.atomic
def set_paused(*, rule: Rule, is_paused: bool) -> None:
    accounts.lock(rule.owner)
    Rule.objects.filter(pk=rule.pk).update(is_paused=is_paused)


@transaction.atomic
def remove(*, rule: Rule) -> None:
    """Its entries go on."""
    accounts.lock(rule.owner)
    Rule.objects.filter(pk=rule.pk).delete()


def fire_due(*, now: datetime) -> None:
    """Older bounties first, and older rules. Each pair has a transaction of its own."""
    Firing.objects.filter(entry=None, created_at__lt=now - SKIPS_KEPT).delete()
    left = FIRE_AT_ONCE
    standing_rules = Rule.objects.filter(is_paused=False).order_by("pk")
    is_unseen = ~Exists(Firing.objects.filter(rule=OuterRef("pk"), bounty=OuterRef(OuterRef("pk"))))
    unseen = queries.on_the_board(now=now).filter(Exists(standing_rules.filter(is_unseen)))
    for bounty in unseen.order_by("created_at")[:FIRE_AT_ONCE]:
        for rule in standing_rules.exclude(firings__bounty=bounty)[:left]:
            with sweeps.apart(f"{rule} for {bounty}"):
                try:
                    _fire(rule, bounty, now)
                except NoModel:  # no fault of the rule's, so it keeps its turn
                    return
            left -= 1


def used_micros(rule: Rule, *, now: datetime) -> int:
    """Of its budget, by the UTC month of entering. A live run counts as its cap, and a stake until it returns."""
    first = now.astimezone(UTC).replace(day=1, hour=0, minute=0, second=0, microsecond=0)
    cost = Case(When(run__ended_at=None, then=F("run__cap_micros")), default=F("run__paid_micros"))
    is_not_back = Q(is_forfeited=True) | Q(bounty__state=Bounty.State.OPEN)
    totals = Entry.objects.filter(firing__rule=rule, firing__created_at__gte=first).aggregate(
        cost=Sum(cost, default=0), stakes=Sum("stake_micros", filter=is_not_back, default=0)
    )
    return int(sum(totals.values()))


@transaction.atomic
def _fire(rule: Rule, bounty: Bounty, now: datetime) -> None:
    accounts.lock(rule.owner)  # a second scheduler waits here, and so does a pause
    if not Rule.objects.filter(pk=rule.pk, is_paused=False).exclude(firings__bounty=bounty).exists():
        return
    firing = Firing(rule=rule, bounty=bounty, skipped_for=_why_not(rule, bounty, now), created_at=now)
    if not firing.skipped_for:
        try:
            firing.entry = entering.enter(
                user=rule.owner,
                bounty=bounty,
                listing=rule.listing,
                cap_micros=rule.cap_micros,
                stake_micros=rule.stake_micros,
                now=now,
            )
        except NoModel:
            raise
        except Refusal as refusal:
            firing.skipped_for = printable(str(refusal))
    firing.save()


def _why_not(rule: Rule, bounty: Bounty, now: datetime) -> str:
    if rule.category and rule.category != bounty.category:
        return f"Its category is {bounty.category}, not {rule.category}."
    if rule.words and not any(_mentions(bounty, each) for each in rule.words.split(", ")):
        return "It has none of the rule's words."
    if bounty.reward_micros < rule.least_reward_micros:
        return f"Its reward is below {format_usd(rule.least_reward_micros)}."
    if bounty.entries.filter(run__owner=rule.owner).exists():
        return "You had already entered it."
    needed, left = rule.cap_micros + rule.stake_micros, rule.monthly_budget_micros - used_micros(rule, now=now)
    if needed > left:
        return f"An entry takes up to {format_usd(needed)}, and {format_usd(left)} was left of the month's budget."
    return ""


def _mentions(bounty: Bounty, phrase: str) -> bool:
    text = " ".join(f"{bounty.title} {bounty.goal}".casefold().split())
    return bool(re.search(rf"(?<!\w){re.escape(phrase.casefold())}(?!\w)", text))
