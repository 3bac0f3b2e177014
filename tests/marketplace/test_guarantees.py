"""A creator's stake, and what keeps buyers from draining it."""

from datetime import timedelta

import pytest
from django.db.models import F

from agents_runtime.engine.terms import Terms
from agents_runtime.verify.acceptance import Acceptance
from marketplace.ledger import services as ledger
from marketplace.ledger.kinds import TransferKind
from marketplace.personal_data import deletion
from marketplace.pricing import hopeless, stakes
from marketplace.refusals import Conflict, Refusal
from marketplace.runs import guarantees, services
from marketplace.runs.models import Run
from tests.support.deals import ended, has, order, priced
from tests.support.organisations import organisation
from tests.support.runs import audit


def guaranteed(creator, stake_micros=500_000):
    return priced(creator, "guaranteed", cover_micros=50_000, stake_micros=stake_micros)


def test_a_stake_goes_in_once_and_only_its_free_part_comes_back(buyer, person):
    version = guaranteed(creator := person(), stake_micros=0)
    assert "Unavailable" in buyer.browser.get(f"/teams/{version.listing.slug}").text
    for _ in range(2):
        creator.browser.post("/studio/stake", {"amount": "0.12", "nonce": "once"})
    assert "Unavailable" not in buyer.browser.get(f"/teams/{version.listing.slug}").text
    ended(order(buyer, version), "acceptance_failed")
    order(buyer, version)
    page = creator.browser.get("/studio/stake").text
    assert all(each in page for each in ('"free">$0.06<', '"pledged">$0.05<', '"lost">$0.01<', "Paid $0.01"))
    assert "a goal" not in page
    for form, said in [
        ({"amount": "0.07", "take_back": ""}, "at most $0.06"),
        ({"amount": "0.89"}, "Your wallet has $0.88 available"),
        ({"amount": "0"}, "above $0"),
        ({"amount": "-1"}, "not an amount"),
    ]:
        assert said in creator.browser.post("/studio/stake", form).text

    def take_back(micros):
        keyed = {"content_type": "application/json", "headers": {"Idempotency-Key": "k"}}
        return creator.api.post("/api/v1/stake/take-back", {"amount_micros": micros}, **keyed)

    assert [take_back(60_000).json() for _ in range(2)] == [{"free_micros": 0, "pledged_micros": 50_000}] * 2
    assert (take_back(1).status_code, has(creator), audit()) == (409, 940_000, [])


def test_a_real_stake_must_be_taken_back_before_an_account_goes(buyer, settings):
    settings.LOCAL_MODE = False
    ledger.post(TransferKind.TOP_UP, wallet=ledger.wallet_of(buyer.party), amount_micros=10_000, reference="in")
    stakes.add(user=buyer, amount_micros=10_000, key="k")
    assert "Your stake holds $0.01 of real money. Take it back first." in deletion.obstacles(buyer)


def test_a_buyer_gets_only_so_many_failures(buyer, person, monkeypatch):
    monkeypatch.setattr(guarantees, "MAX_FAILURES", 4)
    one, other = guaranteed(creator := person()), guaranteed(person())
    for not_a_failure in "verified", "stopped", "provider_down":
        ended(order(buyer, one), not_a_failure)
    ended(order(buyer, one), "acceptance_failed")
    out_of_cover = ended(order(buyer, one), "cap_reached")
    order(buyer, one)  # it may yet fail
    for more in lambda: order(buyer, one), lambda: services.continue_run(run=out_of_cover, cap_micros=100_000):
        with pytest.raises(Conflict, match="3 guaranteed runs on one team"):
            more()
    assert "on one team" in buyer.browser.get(f"/teams/{one.listing.slug}/launch").text
    assert (has(creator, "stake"), has(creator, "pledged")) == (430_000, 50_000)

    order(buyer, other)
    with pytest.raises(Conflict, match="4 guaranteed runs on all teams"):
        order(buyer, other)
    Run.objects.update(ended_at=F("ended_at") - timedelta(days=30))
    assert order(buyer, one).guarantor == creator.wallet


def test_members_cannot_take_turns_and_a_team_has_only_so_many_at_once(buyer, person, monkeypatch):
    monkeypatch.setattr(guarantees, "MAX_FAILURES_ON_A_TEAM", 1)
    monkeypatch.setattr(guarantees, "MAX_AT_ONCE", 2)
    version, firm = guaranteed(person()), organisation(buyer, member := person(), micros=500_000)
    order(buyer, version, organisation=firm)
    with pytest.raises(Conflict, match="on one team"):
        order(member, version, organisation=firm)
    order(member, version)
    with pytest.raises(Conflict, match="cannot guarantee another"):
        order(person(), version)


def test_checks_that_nothing_could_pass_are_not_guaranteed(buyer, person):
    def row(expect, **more):
        return {"run": "python main.py", "expect": expect, **more}

    for checks, is_hopeless in [
        ({"commands": ["python main.py", " false "]}, True),
        ({"commands": ["exit 1;"]}, True),
        ({"commands": ["! python main.py"], "rows": [row("1")]}, True),
        ({"rows": [row("1", exact=True), row("2", exact=True)]}, True),
        ({"rows": [row("2"), row("1", exact=True)]}, True),
        ({"rows": [row("1"), row("2")]}, False),
        ({"rows": [row("1 2", exact=True), row("2")]}, False),
        ({"rows": [row("1", exact=True), row("2", exact=True, stdin="2")]}, False),
        ({"commands": ["python main.py || exit 1", "exit 0", "! python main.py x"]}, False),
    ]:
        assert bool(hopeless.why(Acceptance(**checks))) == is_hopeless, checks
    with pytest.raises(Refusal, match="`false` always fails"):
        order(buyer, guaranteed(person()), terms=Terms(checks=Acceptance(commands=["false"])))
