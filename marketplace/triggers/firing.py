"""Starts a trigger's runs. All of it happens under the trigger's lock, so a second scheduler finds nothing to do."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.db import transaction

from agents_runtime.core.money import format_usd
from agents_runtime.core.outcome import Status
from agents_runtime.core.text import printable
from agents_runtime.engine.terms import Terms
from agents_runtime.template import Team
from marketplace import sweeps
from marketplace.installs import launching
from marketplace.installs import queries as installs
from marketplace.moderation import letters
from marketplace.notifications import endpoints
from marketplace.notifications.models import Topic
from marketplace.refusals import Conflict, Forbidden, NoModel, Refusal, ShortWallet
from marketplace.runs.models import Run
from marketplace.runs.services import MAX_KEY_CHARS
from marketplace.triggers import bodies, queries, services
from marketplace.triggers.models import Firing, Trigger

MAX_FAILURES = 3  # in a row
BATCH = 100
REFUSALS_KEPT = 100  # for one trigger
FIRINGS_KEPT_FOR = timedelta(days=90)


class OverMonthlyCap(ShortWallet):
    code = "over_monthly_cap"


def fire_due(*, now: datetime) -> None:
    """After an outage a trigger fires once, however many ticks it has missed."""
    ended = Firing.objects.filter(is_open=True, run__ended_at__isnull=False).values("trigger")
    for trigger in Trigger.objects.filter(pk__in=ended)[:BATCH]:
        with sweeps.apart(trigger), suppress(Trigger.DoesNotExist), transaction.atomic():
            _count_endings(services.locked(trigger))
    for trigger in Trigger.objects.filter(next_at__lte=now).order_by("next_at")[:BATCH]:
        with sweeps.apart(trigger), suppress(Trigger.DoesNotExist):
            _tick(trigger, now)


def deliver(*, trigger: Trigger, read_body: Callable[[], Any], delivery_id: str, now: datetime) -> Run:
    """The same `delivery_id` again gives the same run. A refusal is logged on the trigger, and then raised."""
    if len(delivery_id) > MAX_KEY_CHARS or not delivery_id.isprintable():
        raise Refusal(f"A delivery's id is at most {MAX_KEY_CHARS} printable characters.")
    with transaction.atomic():
        digest, trigger = trigger.digest, services.locked(trigger)
        if digest != trigger.digest:
            raise Trigger.DoesNotExist
        earlier = trigger.firings.filter(occasion=delivery_id).exclude(occasion="").exclude(run=None).first()
        if earlier and earlier.run:
            return earlier.run
        _count_endings(trigger)
        outcome = _fire(trigger, delivery_id, now, lambda: bodies.read(read_body(), trigger.mapping, _team(trigger)))
    if isinstance(outcome, Refusal):
        raise outcome
    return outcome


def forget_old(*, now: datetime) -> None:
    Firing.objects.filter(created_at__lt=now - FIRINGS_KEPT_FOR, is_open=False).delete()


def _team(trigger: Trigger) -> Team:
    return trigger.install.version.team


@transaction.atomic
def _tick(trigger: Trigger, now: datetime) -> None:
    trigger = services.locked(trigger)
    _count_endings(trigger)
    if (tick := trigger.next_at) and tick <= now:
        services.plan_next(trigger, now)
        trigger.save(update_fields=["next_at"])
        _fire(trigger, tick.isoformat(), now, dict)


def _fire(trigger: Trigger, occasion: str, now: datetime, brought: Callable[[], dict[str, str]]) -> Run | Refusal:
    if trigger.paused_for:
        return Conflict("This trigger is paused. Its owner can resume it.")
    try:
        with transaction.atomic():
            run = _launch(trigger, brought(), now)
    except Refusal as refusal:
        _note_refusal(trigger, occasion, refusal, now)
        return refusal
    trigger.firings.create(occasion=occasion, run=run, is_open=True, created_at=now)
    return run


def _launch(trigger: Trigger, brought: dict[str, str], now: datetime) -> Run:
    install = trigger.install
    if not installs.used_by(trigger.owner).filter(pk=install.pk).exists():
        raise Forbidden("The trigger's owner has left the organisation that installed this team.")
    if trigger.cap_micros > (left := trigger.monthly_cap_micros - queries.used_micros(trigger, now=now)):
        raise OverMonthlyCap(
            f"A run takes up to {format_usd(trigger.cap_micros)}, and {format_usd(max(left, 0))} is left of this "
            f"month's cap of {format_usd(trigger.monthly_cap_micros)}."
        )
    goal = brought.pop(bodies.GOAL, trigger.goal)
    return launching.launch(
        user=trigger.owner,
        slug=install.listing.slug,
        organisation=install.organisation,
        goal=goal,
        cap_micros=trigger.cap_micros,
        terms=Terms(inputs=trigger.inputs | brought, checks=trigger.checks),
    )


def _note_refusal(trigger: Trigger, occasion: str, refusal: Refusal, now: datetime) -> None:
    why = printable(str(refusal))
    trigger.firings.create(occasion=occasion, refused_for=why, created_at=now)
    surplus = trigger.firings.filter(run=None).order_by("-pk").values("pk")[REFUSALS_KEPT:]
    Firing.objects.filter(pk__in=surplus).delete()
    if isinstance(refusal, OverMonthlyCap):
        _tell_of_cap(trigger, now)
    elif not isinstance(refusal, NoModel):  # which is no fault of the trigger's
        _count_failure(trigger, why)


def _count_endings(trigger: Trigger) -> None:
    """A run that somebody stopped counts neither way."""
    ended = trigger.firings.filter(is_open=True, run__ended_at__isnull=False).order_by("run__ended_at")
    for pk, status, reason in ended.values_list("pk", "run__status", "run__stop_reason"):
        Firing.objects.filter(pk=pk).update(is_open=False)
        if status == Status.SUCCEEDED:
            trigger.failures = 0
            trigger.save(update_fields=["failures"])
        elif status != Status.STOPPED:
            _count_failure(trigger, f"Its run ended with {reason}.")


def _count_failure(trigger: Trigger, why: str) -> None:
    trigger.failures += 1
    if trigger.failures >= MAX_FAILURES and not trigger.paused_for:
        trigger.paused_for, trigger.next_at = f"It failed {MAX_FAILURES} times in a row. The last time: {why}", None
        news = f"One of your triggers has paused itself, since it failed {MAX_FAILURES} times in a row."
        letters.post(trigger.owner, "A trigger is paused", news, path=_page(trigger), at_once=False)
        data = {"trigger": str(trigger.pk), "name": trigger.name, "url": settings.PUBLIC_URL + _page(trigger)}
        endpoints.announce(user=trigger.owner, topic=Topic.TRIGGER_PAUSED, data=data)
    trigger.save(update_fields=["failures", "paused_for", "next_at"])


def _tell_of_cap(trigger: Trigger, now: datetime) -> None:
    if not (trigger.told_of_cap_at and trigger.told_of_cap_at >= queries.month_began(trigger, now)):
        trigger.told_of_cap_at = now
        trigger.save(update_fields=["told_of_cap_at"])
        news = "One of your triggers has skipped a run, since it would pass its monthly cap. This is said once a month."
        letters.post(trigger.owner, "A trigger has reached its monthly cap", news, path=_page(trigger), at_once=False)


def _page(trigger: Trigger) -> str:
    return f"/triggers/{trigger.pk}"
