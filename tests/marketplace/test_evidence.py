from datetime import timedelta

from django.template.loader import render_to_string
from django.utils import timezone

from marketplace.catalog.models import Pricing
from marketplace.evidence import prices, queries, tasks
from marketplace.evidence.queries import Typical, typical
from marketplace.pricing.prices import Price
from marketplace.runs.models import Run
from tests.support.evidence import ended, offered, team


def estimate(version, *price):
    context = {"typical": typical(version), "form": {"quote": {"price": Price(*price)}}}
    return " ".join(render_to_string("parts/estimate.html", context).split())


def test_the_estimate_says_what_it_rests_on(person, buyer):
    creator = person()
    version = offered(creator)
    assert typical(version) is None
    assert "No run of this version has ended" in estimate(version)

    ended(creator, version, 10)
    assert "From 1 recent run by its creator" in estimate(version)

    ended(buyer, version, 500, "gave_up")
    assert "Its one recent run did not succeed, and spent $0.0005" in estimate(version)

    for cents in (1, 2, 9):
        ended(buyer, version, cents * 10_000, seconds=cents * 60)
    assert typical(version) == Typical(4, 3, 20_000, 90_000, 120, is_creators_own=False)
    assert "$0.02 and 2 min.</strong> A dear run costs $0.09. From 4 recent runs, of which 3" in estimate(version)
    assert "$1.02 with the fee, and 2 min.</strong> A dear run costs $1.09" in estimate(version, Pricing.PER_RUN, 10**6)


def test_forks_changes_and_early_ends_never_lower_a_figure(person, buyer):
    version = offered(person())
    whole = ended(buyer, version, 1_000)
    for reason in ("stopped", "cap_reached", "template_error"):
        ended(buyer, version, 1, reason, seconds=1)
    ended(buyer, version, 1, parent=whole)
    fork = ended(buyer, version, 1, "stopped", parent=whole, forked_at="write")
    ended(buyer, version, 1, continues=fork)
    assert typical(version) == Typical(4, 1, 1_000, 1_000, 10, is_creators_own=False)

    ended(buyer, version, 7_000, "cap_reached")
    assert typical(version).high_cost_micros == 7_000


def test_a_run_and_its_continuations_count_once_at_their_whole_cost(person, buyer):
    version = offered(person())
    first = ended(buyer, version, 400, "cap_reached")
    second = ended(buyer, version, 300, "stopped", continues=first)
    ended(buyer, version, 1, continues=second)
    assert typical(version) == Typical(1, 1, 710, 710, 30, is_creators_own=False)


def test_only_recent_runs_count(person, buyer, monkeypatch):
    monkeypatch.setattr(queries, "MAX_RUNS", 2)
    version = offered(person())
    for micros in (900, 900, 900, 5, 5):
        ended(buyer, version, micros)
    assert (typical(version).runs, typical(version).high_cost_micros) == (2, 5)


def test_the_listed_price_follows_the_offered_version_and_is_worked_out_only_on_news(person, buyer):
    creator, later = person(), timezone.now() + timedelta(hours=1)
    version = offered(creator)

    def refreshed():
        count = prices.refresh(now=later)
        version.listing.refresh_from_db()
        return count, version.listing.typical_cost_micros

    assert refreshed() == (0, None)
    ended(buyer, version, 5, "gave_up")
    slow = ended(buyer, version, 700)
    Run.objects.filter(pk=slow.pk).update(ended_at=None)
    tasks.refresh()
    assert refreshed() == (1, None)

    Run.objects.filter(pk=slow.pk).update(ended_at=later)
    assert [refreshed(), refreshed()] == [(1, 700), (0, 700)]
    offered(creator, team("readme: New"))
    assert [refreshed(), refreshed()] == [(1, None), (0, None)]


def test_runs_that_were_interrupted_for_free_say_nothing_of_the_team(person, buyer, monkeypatch):
    monkeypatch.setattr(queries, "MAX_RUNS", 3)
    version = offered(person())
    ended(buyer, version, 0, "template_error")
    ended(buyer, version, 700, continues=ended(buyer, version, 0, "provider_down"))
    for _ in range(3):
        ended(buyer, version, 0, "stopped", continues=ended(buyer, version, 0, "stopped"))
    assert typical(version) == Typical(2, 1, 700, 700, 20, is_creators_own=False)
