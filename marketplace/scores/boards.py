"""Leaderboards. Each has one suite and one model, since no other scores can be compared."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Count, F, QuerySet

from agents_runtime.evals import statistics
from marketplace.catalog.models import Listing
from marketplace.measurements import queries as measurements
from marketplace.measurements.models import Measurement, StoredSuite
from marketplace.refusals import Refusal
from marketplace.scores import queries

MAX_BOARDS = 200
MAX_ENTRIES = 1_000


@dataclass(frozen=True)
class Board:
    suite: StoredSuite
    model: str


@dataclass(frozen=True)
class Entry:
    score: Measurement
    rank: int  # shared by those that passed as many for as much
    is_on_frontier: bool  # no other passed as many for less, or more for as much

    @property
    def is_baseline(self) -> bool:
        return queries.is_baseline(self.score)

    @property
    def pass_rate(self) -> float:
        return self.score.passed / self.score.total

    @property
    def interval(self) -> tuple[float, float]:
        return statistics.interval(self.score.passed, self.score.total)

    @property
    def cost_per_case_micros(self) -> int:
        return -(-self.score.spent_micros // self.score.total)

    @property
    def cost_per_success_micros(self) -> int | None:
        return -(-self.score.spent_micros // self.score.passed) if self.score.passed else None


def of_the_store() -> list[Board]:
    """Not those of creators' suites, whose words no operator has read and whose checks their teams' maker knows."""
    return _boards(_contenders().filter(suite__owner=None))


def of_suite(slug: str) -> list[Board]:
    """One for each model."""
    return _boards(_contenders().filter(suite__slug=slug))


def among(boards: Sequence[Board], *, suite: str = "", model: str = "") -> Board | None:
    """The first that has whichever of the two are given."""
    return next((each for each in boards if suite in ("", each.suite.slug) and model in ("", each.model)), None)


def to_sort_by(boards: Sequence[Board], *, suite: str, model: str) -> Board | None:
    """None only if there is none at all, and none was asked for."""
    if (board := among(boards, suite=suite, model=model)) or not (suite or model):
        return board
    field = "model" if model and (not suite or among(boards, suite=suite)) else "suite"
    raise Refusal(f"None of the store's leaderboards has that {field}.", field=field)


def standings(board: Board) -> dict[int, Measurement]:
    """By the id of each listing, the score of the version that it offers. The best is first."""
    scores = _contenders().filter(suite=board.suite, model=board.model).defer("version__template")
    return {each.version.listing_id: each for each in scores.order_by("-passed", "spent_micros", "pk")[:MAX_ENTRIES]}


def entries(board: Board) -> list[Entry]:
    """The standings, and the baselines even if only an earlier version of one was measured."""
    if not (scores := standings(board)):
        return []
    baselines = measurements.baselines_of(next(iter(scores.values())))
    offered = {each.version.listing_id: each for each in baselines if each.version.listing.offered_id}
    return ranked([*(offered | scores).values()])


def ranked(scores: Sequence[Measurement]) -> list[Entry]:
    """A team that passed nothing is on no frontier, however cheap."""
    found: list[Entry] = []
    cheapest = math.inf
    for (_, spent_micros), tied in itertools.groupby(sorted(scores, key=_merit), key=_merit):
        rank = len(found) + 1
        found += [Entry(each, rank, is_on_frontier=each.passed > 0 and spent_micros < cheapest) for each in tied]
        cheapest = min(cheapest, spent_micros)
    return found


def _merit(score: Measurement) -> tuple[int, int]:
    return -score.passed, score.spent_micros


def _contenders() -> QuerySet[Measurement]:
    """What a buyer would get today. A team cannot keep its place on an earlier version's score."""
    public = measurements.published_scores().filter(version__listing__visibility=Listing.Visibility.PUBLIC)
    return public.filter(version__listing__offered=F("version"))


def _boards(scores: QuerySet[Measurement]) -> list[Board]:
    """Those that a team can still join come first, and then the fullest."""
    counted = scores.values_list("suite", "model").annotate(teams=Count("pk")).order_by("-teams", "suite", "model")
    if not (rows := list(counted[:MAX_BOARDS])):
        return []
    suites, current = StoredSuite.objects.in_bulk({row[0] for row in rows}), measurements.current_model()
    boards = [Board(suites[suite_id], model) for suite_id, model, _ in rows]
    return sorted(boards, key=lambda each: (each.suite.retired_at is not None, each.model != current))
