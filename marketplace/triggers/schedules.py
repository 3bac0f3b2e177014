"""Cron expressions, read as Debian's cron reads them."""

import functools
import zoneinfo
from datetime import UTC, datetime

from cronsim import CronSim, CronSimError

from marketplace.refusals import Refusal

MAX_CHARS = 200
_SHORTHANDS = {"@hourly": "0 * * * *", "@daily": "0 0 * * *", "@weekly": "0 0 * * 0", "@monthly": "0 0 1 * *"}


def clean(text: str, *, now: datetime) -> str:
    schedule = _SHORTHANDS.get(text.strip().lower(), " ".join(text.split()))
    shape = "A schedule has five fields: minute, hour, day of the month, month and day of the week, as in 0 9 * * MON."
    if len(schedule) > MAX_CHARS or len(schedule.split()) != 5 or not (schedule.isascii() and schedule.isprintable()):
        raise Refusal(shape, field="schedule")
    try:
        next(CronSim(schedule, now))
    except (CronSimError, ValueError) as error:
        raise Refusal(f"{error}. {shape}", field="schedule") from error
    except StopIteration as error:
        raise Refusal("That schedule would never come.", field="schedule") from error
    return schedule


def clean_zone(name: str) -> str:
    if (found := zones().get(name.strip().lower())) is None:
        raise Refusal(f"{name[:64]!r} is not a time zone. Give one such as Europe/Berlin.", field="time_zone")
    return found


@functools.cache
def zones() -> dict[str, str]:
    """By their names in lower case."""
    return {name.lower(): name for name in sorted(zoneinfo.available_timezones() - {"localtime"})}


def next_after(schedule: str, zone: zoneinfo.ZoneInfo, moment: datetime) -> datetime | None:
    """A fixed time that the clocks skip comes just after the gap. One that they repeat comes once."""
    ticks = (tick.astimezone(UTC) for tick in CronSim(schedule, moment.astimezone(zone)))
    return next((tick for tick in ticks if tick > moment), None)


def in_words(schedule: str) -> str:
    return CronSim(schedule, datetime.now(UTC)).explain()
