"""Where an attempt stands until it has a result. Time is the database's, since workers' clocks may differ."""

from django.db.models import Q
from django.db.models.functions import Now

MAX_SETBACKS = 3  # of one case, before its batch stops

UNSCORED = Q(stored_result__isnull=True)

_FREE = Q(busy_until=None) | Q(busy_until__lte=Now())
_HAS_TRIES = Q(setbacks__lt=MAX_SETBACKS)
_RUNS_ENDED = Q(judge__ended_at__isnull=False) | Q(judge=None, run__ended_at__isnull=False)

TO_START = UNSCORED & Q(needs_a_run=True) & _FREE & _HAS_TRIES
RESTING = UNSCORED & Q(needs_a_run=True, busy_until__gt=Now())
UNDER_WAY = UNSCORED & Q(needs_a_run=False) & (_HAS_TRIES | Q(busy_until__gt=Now()))
TO_SCORE = UNSCORED & Q(needs_a_run=False) & _FREE & _HAS_TRIES & _RUNS_ENDED
GIVEN_UP = UNSCORED & _FREE & ~_HAS_TRIES
