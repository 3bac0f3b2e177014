"""Whether a version is worse than an earlier one, case by case."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from django.db.models import Exists, OuterRef, QuerySet

from agents_runtime.evals import figures
from agents_runtime.evals.statistics import Difference
from marketplace.catalog.models import Listing, Version
from marketplace.measurements import queries as measurements
from marketplace.measurements.models import Measurement
from marketplace.scores import queries, reports


class Finding(StrEnum):
    WORSE = "worse"  # on some suite, by more than chance explains
    LOWER = "lower"  # on some suite, but chance could explain it
    NO_LOWER = "no_lower"  # on any suite that both have a score on
    UNMEASURED = "unmeasured"  # there is no such suite


_HEADLINES = {
    Finding.WORSE: "It scores worse than version {}.",
    Finding.LOWER: "It scores lower than version {}, though chance could explain that.",
    Finding.NO_LOWER: "It scores no lower than version {} where both are measured.",
    Finding.UNMEASURED: "It is not yet measured as version {} was, so it may be better or worse.",
}


@dataclass(frozen=True)
class Pair:
    """Two versions under the same conditions."""

    before: Measurement
    after: Measurement | None
    difference: Difference | None

    @property
    def is_lower(self) -> bool:
        return self.difference is not None and self.difference.lost > self.difference.gained

    @property
    def is_worse(self) -> bool:
        return self.difference is not None and self.is_lower and self.difference.is_beyond_chance

    @property
    def in_words(self) -> str:
        before, number = self.before, self.before.version.number
        if not (self.after and self.difference):
            return f"Not measured. Version {number} passed {before.passed} of {before.total}."
        counts = f"{self.after.passed} of {before.total} passed, against {before.passed} for version {number}"
        return f"{counts}: {figures.of_difference(self.difference, is_model_judged=before.suite.is_model_judged)}"


@dataclass(frozen=True)
class Comparison:
    before: Version
    pairs: list[Pair]  # one for each score of `before`

    @property
    def finding(self) -> Finding:
        if any(each.is_lower for each in self.pairs):
            return Finding.WORSE if any(each.is_worse for each in self.pairs) else Finding.LOWER
        return Finding.NO_LOWER if any(each.after for each in self.pairs) else Finding.UNMEASURED

    @property
    def is_lower(self) -> bool:
        return self.finding in (Finding.WORSE, Finding.LOWER)

    @property
    def is_worse(self) -> bool:
        return self.finding is Finding.WORSE

    @property
    def headline(self) -> str:
        return _HEADLINES[self.finding].format(self.before.number)


def between(before: Version, after: Version) -> Comparison | None:
    """None if `before` has no score. The caller has checked that the reader may see both versions."""
    return _compared(before, _scores().filter(version=after))


def to_publish(listing: Listing, text: str, *, number: int | None = None) -> Comparison | None:
    """Of a draft's text or that of version `number`, with the newest earlier version that has a score.

    Once buyers have had a version, only the approved ones count as earlier. New notes make a new version of the same
    text, so the scores of any version with this text stand in for its own.
    """
    earlier = listing.versions.filter(withdrawn_at=None).order_by("-number")
    if number is not None:
        earlier = earlier.filter(number__lt=number)
    approved = earlier.filter(state=Version.State.APPROVED)
    measured = (approved if approved.exists() else earlier).filter(Exists(_scores().filter(version=OuterRef("pk"))))
    if not (before := measured.exclude(template=text).first()):
        return None
    return _compared(before, _scores().filter(version__listing=listing, version__template=text))


def of_version(version: Version) -> Comparison | None:
    """For those who can edit the team, and operators."""
    return to_publish(version.listing, version.template, number=version.number)


def _scores() -> QuerySet[Measurement]:
    """A creator's suite says nothing of a built-in team."""
    scores = measurements.scores().exclude(version__listing__owner=None, suite__owner__isnull=False)
    return scores.defer("version__template").order_by("pk")


def _compared(before: Version, scores: Iterable[Measurement]) -> Comparison | None:
    newest = {_conditions(each): each for each in scores}
    pairs = []
    for old in _scores().filter(version=before)[: queries.MAX_OF_A_VERSION]:
        new = newest.get(_conditions(old))
        pairs.append(Pair(old, new, reports.difference(new.pk, old.pk) if new else None))
    return Comparison(before, sorted(pairs, key=lambda each: (not each.is_worse, not each.is_lower))) if pairs else None


def _conditions(score: Measurement) -> tuple[int, str, int]:
    return score.suite_id, score.model, score.case_cap_micros
