import hashlib
from datetime import datetime

from django.db.models import BigIntegerField, Case, F, QuerySet, Sum, When

from marketplace.accounts.models import User
from marketplace.triggers.models import Firing, Trigger


def triggers_of(user: User) -> QuerySet[Trigger]:
    """Every door starts here, so someone else's trigger is the same as none."""
    return user.triggers.select_related("install__listing", "install__version").order_by("-created_at")


def at_address(secret: str) -> Trigger:
    """Raises DoesNotExist."""
    return Trigger.objects.get(digest=digest_of(secret))


def digest_of(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def firings_of(trigger: Trigger) -> QuerySet[Firing]:
    return trigger.firings.select_related("run").order_by("-created_at", "-pk")


def month_began(trigger: Trigger, now: datetime) -> datetime:
    return now.astimezone(trigger.zone).replace(day=1, hour=0, minute=0, second=0, microsecond=0, fold=0)


def used_micros(trigger: Trigger, *, now: datetime) -> int:
    """Of its monthly cap, by the month of firing. A live run counts as its cap."""
    cost = Case(
        When(run__ended_at=None, then=F("run__cap_micros")),
        default=F("run__paid_micros"),
        output_field=BigIntegerField(),
    )
    this_month = trigger.firings.filter(created_at__gte=month_began(trigger, now), run__isnull=False)
    return int(this_month.aggregate(total=Sum(cost, default=0))["total"])
