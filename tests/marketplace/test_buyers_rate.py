from importlib import import_module

from django.apps import apps

from agents_runtime.engine.terms import Terms
from agents_runtime.verify.acceptance import Acceptance
from marketplace.evidence.buyers import Checked, checked
from marketplace.runs import services
from marketplace.runs.models import Run
from tests.support.evidence import ended, offered, team
from tests.support.organisations import organisation


def passed(user, version, **more):
    return ended(user, version, had_checks=True, verdict="verified", **more)


def failed(user, version, reason="acceptance_failed", micros=1_000, **more):
    return ended(user, version, micros, reason, had_checks=True, **more)


def test_only_strangers_runs_with_checks_and_the_teams_own_endings_count(person, buyer, client):
    creator, colleague = person(), person()
    organisation(creator, colleague)
    version = offered(creator)
    own = passed(creator, version)
    passed(colleague, version)
    ended(buyer, version)
    failed(buyer, version, "provider_down")
    failed(buyer, version, "stopped", micros=0)
    failed(buyer, version, hired_by=own)
    passed(buyer, version, continues=failed(buyer, version, "stopped", parent=own, forked_at="write"))
    assert checked(version) is None
    assert "checks passed" not in client.get(f"/teams/{version.listing.slug}").text

    passed(buyer, version, continues=failed(buyer, version, "cap_reached"))
    failed(buyer, version, continues=failed(buyer, version, "platform_fault"))
    failed(buyer, version, "gave_up")
    assert checked(version) == Checked(runs=3, verified=1, buyers=1, percent=33)
    assert "1 of 3 runs, by 1 buyer" in client.get(f"/teams/{version.listing.slug}").text
    assert checked(offered(creator, team("title: Next"))) is None


def test_one_buyer_weighs_as_one_however_often_they_run_it(person, buyer, monkeypatch):
    monkeypatch.setattr("marketplace.evidence.buyers.MAX_RUNS", 22)
    version = offered(person())
    for _ in range(2):
        passed(person(), version)
    for _ in range(25):
        failed(buyer, version)
    assert checked(version) == Checked(runs=22, verified=2, buyers=3, percent=66)


def test_a_launch_notes_its_checks_and_so_does_the_migration(buyer):
    order = {"user": buyer, "version": offered(buyer), "goal": '"checks"', "cap_micros": 50_000}
    services.launch(**order)
    run = services.launch(**order, terms=Terms(checks=Acceptance(commands=("true",))))
    assert Run.objects.get(had_checks=True) == run

    Run.objects.update(had_checks=False)
    import_module("marketplace.runs.migrations.0012_had_checks").fill(apps, None)
    assert Run.objects.get(had_checks=True) == run
