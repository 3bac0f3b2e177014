"""What its owner can do to a trigger."""

import secrets
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from django.db import transaction

from agents_runtime.core.money import MAX_MICROS, format_usd
from agents_runtime.engine.order import clean_goal
from agents_runtime.template import inputs as team_inputs
from agents_runtime.verify.acceptance import Acceptance
from marketplace import refusals
from marketplace.accounts import services as accounts
from marketplace.accounts import standing, typed
from marketplace.accounts.models import User
from marketplace.installs import queries as installs
from marketplace.installs.models import Install
from marketplace.organisations.services import lock as lock_organisation
from marketplace.refusals import Conflict, Refusal
from marketplace.triggers import bodies, queries, schedules
from marketplace.triggers.models import Trigger

MAX_TRIGGERS = 50  # of one person
MAX_NAME_CHARS = 60
SECRET_PREFIX = "hook_"
BY_ITS_OWNER = "You paused it."


@transaction.atomic
def add(*, user: User, install: Install, now: datetime, **settings: Any) -> tuple[Trigger, str]:
    """With no `schedule` it gets an address, whose secret is returned and not kept. `settings` are as for `_set`."""
    _lock_holders(user, install)
    standing.require_unsuspended(user)
    trigger = Trigger(owner=user, install=installs.used_by(user).get(pk=install.pk))
    if user.triggers.count() >= MAX_TRIGGERS:
        raise Conflict(f"You have {MAX_TRIGGERS} triggers. Delete one first.")
    secret = "" if settings.get("schedule") else _give_address(trigger)
    _set(trigger, now=now, **settings)
    trigger.save(force_insert=True)
    return trigger, secret


@transaction.atomic
def change(*, trigger: Trigger, now: datetime, **settings: Any) -> None:
    """What it has spent this month still counts, and its address stays."""
    trigger = locked(trigger)
    if bool(settings.get("schedule")) != bool(trigger.schedule):
        raise Refusal("A trigger keeps its kind: it has a schedule, or an address. Add another one.", field="schedule")
    _set(trigger, now=now, **settings)
    trigger.save()


@transaction.atomic
def pause(*, trigger: Trigger) -> None:
    """Its runs go on."""
    Trigger.objects.filter(pk=locked(trigger).pk, paused_for="").update(paused_for=BY_ITS_OWNER, next_at=None)


@transaction.atomic
def resume(*, trigger: Trigger, now: datetime) -> None:
    """The ticks that it missed are not made up."""
    if (trigger := locked(trigger)).paused_for:
        trigger.paused_for, trigger.failures = "", 0
        plan_next(trigger, now)
        trigger.save()


@transaction.atomic
def renew_address(*, trigger: Trigger) -> str:
    """The old one stops working."""
    if (trigger := locked(trigger)).schedule:
        raise Conflict("This trigger has a schedule, and no address.")
    secret = _give_address(trigger)
    trigger.save()
    return secret


@transaction.atomic
def remove(*, trigger: Trigger) -> None:
    """Its runs go on, and stay."""
    locked(trigger).delete()


def locked(trigger: Trigger) -> Trigger:
    """Read anew, under the locks that every change to it and to its install takes. Raises DoesNotExist."""
    _lock_holders(trigger.owner, trigger.install)
    return queries.triggers_of(trigger.owner).get(pk=trigger.pk)


def plan_next(trigger: Trigger, now: datetime) -> None:
    is_scheduled = trigger.schedule and not trigger.paused_for
    trigger.next_at = schedules.next_after(trigger.schedule, trigger.zone, now) if is_scheduled else None


def _lock_holders(user: User, install: Install) -> None:
    accounts.lock(user)
    if install.organisation:
        lock_organisation(install.organisation)


def _give_address(trigger: Trigger) -> str:
    secret = SECRET_PREFIX + secrets.token_urlsafe(32)
    trigger.digest = queries.digest_of(secret)
    return secret


def _set(
    trigger: Trigger,
    *,
    name: str,
    cap_micros: int,
    monthly_cap_micros: int,
    now: datetime,
    goal: str = "",
    schedule: str = "",
    time_zone: str = "UTC",
    inputs: Mapping[str, str] | None = None,
    mapping: Mapping[str, str] | None = None,
    checks: Acceptance | None = None,
) -> None:
    team = trigger.install.version.team
    trigger.name = typed.name(name, max_chars=MAX_NAME_CHARS)
    if trigger.owner.triggers.filter(install=trigger.install, name=trigger.name).exclude(pk=trigger.pk).exists():
        raise Conflict(f"This team has a trigger named {trigger.name}. Choose another name.", field="name")
    if not 0 < cap_micros <= MAX_MICROS:
        raise Refusal(f"A cap is above $0, and at most {format_usd(MAX_MICROS)}.", field="cap_micros")
    if not cap_micros <= monthly_cap_micros <= MAX_MICROS:
        message = f"The monthly cap is between one run's, {format_usd(cap_micros)}, and {format_usd(MAX_MICROS)}."
        raise Refusal(message, field="monthly_cap_micros")
    if schedule and mapping:
        raise Refusal("A schedule has no body to map.", field="mapping")
    trigger.cap_micros, trigger.monthly_cap_micros = cap_micros, monthly_cap_micros
    trigger.time_zone, trigger.schedule = (
        schedules.clean_zone(time_zone),
        schedule and schedules.clean(schedule, now=now),
    )
    trigger.mapping = bodies.clean_mapping(mapping or {}, team)
    trigger.checks = (checks or Acceptance()).model_dump(mode="json", exclude_defaults=True)
    may_bring_goal = not schedule and (not mapping or bodies.GOAL in mapping)
    with refusals.about("goal"):
        trigger.goal = "" if may_bring_goal and not goal.strip() else clean_goal(goal)
    with refusals.about("inputs"):
        trigger.inputs = team_inputs.preset(team.inputs, inputs or {})
        if schedule:
            team_inputs.chosen(team.inputs, trigger.install.inputs | trigger.inputs)
    if trigger.install.price.needs_checks and not checks:
        raise Refusal("This team is paid only if your checks pass, so its runs need some.", field="checks")
    plan_next(trigger, now)
