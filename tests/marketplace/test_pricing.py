"""Setting a price, and everywhere that a buyer meets it."""

import html
import re
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from agents_runtime.core.tools import Grants
from marketplace.catalog import browsing, publishing
from marketplace.catalog.models import Listing, Pricing, Version
from marketplace.earnings import services as earnings
from marketplace.earnings.models import Sale
from marketplace.earnings.splits import for_listing
from marketplace.installs import services as installs
from marketplace.personal_data import deletion
from marketplace.pricing.prices import Price
from marketplace.pricing.services import set_price
from marketplace.refusals import Conflict
from marketplace.runs import buying, services
from marketplace.runs.models import Run
from marketplace.studio import publishing as studio
from tests.support.carrying import carried
from tests.support.deals import TEAM, ended, has, order, priced
from tests.support.listings import with_profile
from tests.support.organisations import organisation
from tests.support.runs import audit
from tests.support.teams import team

CHECK = {"check": "row-a", "row-a-run": "python main.py", "row-a-expect": "42"}


def words(response):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", response.text)).split())


def hidden(response, name):
    return re.search(rf'name="{name}" value="([^"]*)"', response.text)[1]


def post(user, path, body, **headers):
    return user.api.post(f"/api/v1/{path}", body, content_type="application/json", headers=headers)


def reprice(version, pricing, *micros, **more):
    set_price(user=version.listing.owner, listing=version.listing, price=Price(Pricing(pricing), *micros), **more)


def test_a_creator_sees_what_a_price_would_earn_and_then_sets_it(person):
    listing = priced(creator := person(), "free", 0).listing
    address = f"/studio/teams/{listing.slug}/price"
    typed = {"pricing": "guaranteed", "price": "$2", "cover": "0.50", "royalty": "12.5 %"}
    shown = words(creator.browser.get(address, typed))
    assert "$1.20 for each success" in shown
    assert "buyers will see this team as unavailable" in shown
    assert "anyone can copy its file" in shown
    assert Listing.objects.get(pk=listing.pk).pricing == "free"

    for wrong, said in [
        ({"price": "0.001"}, "between $0.01 and $1,000.00"),
        ({"price": "1,5"}, "not an amount in dollars"),
        ({"price": "1\x00"}, "Null characters"),
        ({"cover": "2.01"}, "between $0.01 and the price"),
        ({"cover": ""}, "Give an amount"),
        ({"royalty": "51"}, "between 0 and 50"),
        ({"royalty": "NaN"}, "between 0 and 50"),
        ({"pricing": "barter"}, "not one of the available choices"),
    ]:
        refused = creator.browser.post(address, typed | wrong)
        assert (refused.status_code, said in words(refused)) == (400, True), wrong
    assert creator.browser.post(address, typed).status_code == 302
    asked = {"pricing": "guaranteed", "price_micros": 2_000_000, "cover_micros": 500_000}
    assert creator.api.get(f"/api/v1/teams/{listing.slug}/price").json() == asked | {"royalty_bps": 1_250}
    assert person().api.get(f"/api/v1/teams/{listing.slug}").json()["price"] == asked


def test_a_creator_is_warned_of_a_price_at_which_nobody_could_launch(buyer):
    listing = priced(buyer, "free", 0, template=team("- {id: one, hire: {team: solo, goal: hi, cap: 0.01}}")).listing
    for pricing, is_warned in ("guaranteed", True), ("per_success", False):
        page = buyer.browser.get(f"/studio/teams/{listing.slug}/price", {"pricing": pricing, "price": 1, "cover": 1})
        assert ("no buyer could launch it" in page.text) == is_warned


def test_a_program_sets_a_price(person):
    path = f"teams/{priced(creator := person(), 'per_run').listing.slug}/price"
    for wrong, field in [
        ({"pricing": "free", "price_micros": 10_000}, "price_micros"),
        ({"pricing": "per_run", "price_micros": 10**30}, "price_micros"),
        ({"pricing": "per_run", "price_micros": 10_000, "cover_micros": 10_000}, "cover_micros"),
        ({"pricing": "free", "royalty_bps": -1}, "royalty_bps"),
    ]:
        assert post(creator, path, wrong).json()["error"]["field"] == field
    post(creator, path, {"pricing": "free", "royalty_bps": 500})
    saved = post(creator, path, {"pricing": "one_time", "price_micros": 10_000}).json()
    assert saved == {"pricing": "one_time", "price_micros": 10_000, "cover_micros": 0, "royalty_bps": 500}


def test_a_form_launches_only_at_the_price_that_it_showed(buyer, person):
    version = priced(person(), "per_success")
    address = f"/teams/{version.listing.slug}/launch"
    page = buyer.browser.get(address)
    assert "If your checks pass, you pay a $0.10 fee and the model calls" in words(page)
    form = {"goal": "a goal", "cap": hidden(page, "cap"), "price": hidden(page, "price"), **CHECK}
    assert form["cap"] == "0.60"
    assert "Add at least one" in words(buyer.browser.post(address, form | {"check": ""}))

    reprice(version, "per_run", 200_000)
    for seen, said in [(form["price"], "It is now $0.20 a run"), ("", "It is now"), ("x:1", "could not be read")]:
        refused = buyer.browser.post(address, form | {"price": seen})
        assert (refused.status_code, said in words(refused), has(buyer)) == (400, True, 1_000_000)
    buyer.browser.post(address, form | {"price": hidden(refused, "price")})
    reprice(version, "per_run", 300_000)
    run = ended(buyer.runs.get())
    assert run.paid_micros == 210_000
    assert hidden(buyer.browser.get(address, {"again": run.pk}), "cap") == "0.60"


@pytest.mark.parametrize("way", ["change", "fork"])
def test_a_change_and_a_fork_are_new_deals(buyer, person, model, way):
    version = priced(person(), "free", 0)
    model.replies("print(42)")
    run = order(buyer, version, terms=None)
    carried(run)
    reprice(version, "per_run", 200_000)
    address = f"/runs/{run.pk}/{way}"
    form = {"goal": "more", "step": "one", "correction": "better", "cap": "0.50"}
    assert "It is now $0.20 a run" in words(buyer.browser.post(address, form))
    buyer.browser.post(address, form | {"price": hidden(buyer.browser.get(address), "price")})
    assert run.children.get().fee_micros == 200_000


def test_a_replay_returns_the_first_run_whatever_the_price_is_now(buyer, person):
    version = priced(person(), "guaranteed", cover_micros=50_000, stake_micros=50_000)
    seen = {"pricing": "guaranteed", "price_micros": 100_000, "cover_micros": 50_000}
    body = {"team": version.listing.slug, "goal": "a goal", "cap_micros": 300_000, "price": seen}
    body["checks"] = {"commands": ["python main.py"]}
    first = post(buyer, "runs", body, idempotency_key="k").json()
    assert (first["cap_micros"], first["price"]) == (100_000, seen)
    for now in [("per_run", 900_000), ("free",)]:
        reprice(version, *now)
        assert post(buyer, "runs", body, idempotency_key="k").json()["id"] == first["id"]
        assert post(buyer, "runs", body).json()["error"]["code"] == "price_changed"
    assert post(buyer, "runs", body | {"cap_micros": 99_999}, idempotency_key="k").status_code == 409


def test_an_install_holds_a_program_to_the_price_that_was_agreed(buyer, person):
    version = priced(person(), "free", 0)
    install = installs.install(user=buyer, version=version, grants=Grants(), inputs={}, cap_micros=300_000)
    body = {"team": version.listing.slug, "goal": "a goal", "cap_micros": 300_000}
    reprice(version, "per_run", 100_000)
    assert post(buyer, "runs", body).json()["error"]["code"] == "price_changed"
    assert post(person(), "runs", body).json()["price"]["price_micros"] == 100_000  # no install: inside the cap

    page = buyer.browser.get(address := f"/agents/{install.pk}")
    assert "changed from no fee to $0.10 a run" in words(page)
    assert buyer.browser.post(address, {"cap": "0.30"}).status_code == 400
    buyer.browser.post(address, {"cap": "0.30", "price": hidden(page, "price")})
    assert post(buyer, "runs", body).status_code == 201
    reprice(version, "free")
    assert post(buyer, "runs", body).json()["price"]["pricing"] == "free"


def test_one_fee_pays_for_one_job(buyer, person):
    version = priced(person(), "per_run")
    stopped = ended(order(buyer, version), "stopped")
    assert "no further fee" in words(buyer.browser.get(f"/runs/{stopped.pk}"))
    for _ in range(2):
        again = buyer.browser.post(f"/runs/{stopped.pk}/continue", {"cap": "0.30", "price": ""})
    assert "It is now $0.10 a run" in words(again)
    assert stopped.continuations.get().fee_micros == 0
    assert services.continue_run(run=stopped, cap_micros=300_000).fee_micros == 100_000


def test_an_unpaid_deal_outlives_a_change_of_price_and_a_purchase_outlives_all(buyer, person):
    version = priced(person(), "per_success")
    stopped = ended(order(buyer, version), "stopped")
    reprice(version, "one_time", 20_000)
    linked = services.continue_run(run=Run.objects.get(pk=stopped.pk), cap_micros=200_000)
    assert (linked.pricing, linked.fee_micros, linked.is_withheld) == ("per_success", 100_000, True)
    with pytest.raises(Conflict, match="continued already"):
        services.continue_run(run=stopped, cap_micros=200_000)
    ended(order(buyer, version))
    reprice(version, "per_run", 50_000)
    assert order(buyer, version).fee_micros == 0


def test_a_cap_that_the_fee_leaves_too_small_says_so(buyer, person):
    body = {"team": priced(person(), "per_run").listing.slug, "goal": "a goal", "cap_micros": 100_001}
    assert (
        "After the fee, this cap leaves $0.000001 for the work" in post(buyer, "runs", body).json()["error"]["message"]
    )


def test_a_bill_says_what_was_paid_and_why_there_was_no_fee(buyer, person):
    per_run = priced(person(), "per_run")
    sure = priced(person(), "guaranteed", cover_micros=50_000, stake_micros=200_000)
    for version, how, paid, line, why in [
        (per_run, "verified", "$0.11", "Fee (per run) $0.10", None),
        (per_run, "provider_down", "$0.01", "No fee", "the store or the model's provider was at fault"),
        (sure, "verified", "$0.10", "The rest of the guaranteed price $0.09", None),
        (sure, "acceptance_failed", "$0.00", "Paid by the creator's guarantee", "the work was not verified"),
        (sure, "stopped", "$0.01", "No fee", "the run was stopped before it was verified"),
    ]:
        run = ended(order(buyer, version), how)
        page, receipt = (words(buyer.browser.get(f"/runs/{run.pk}{tab}")) for tab in ("", "/receipt"))
        assert f"You paid {paid}," in page
        assert f"(play money) {paid} " in receipt
        assert all(line in each and (why or "") in each for each in (page, receipt))
        bill = buyer.api.get(f"/api/v1/runs/{run.pk}/receipt").json()["bill"]
        assert (bill["work_micros"] + bill["fee_micros"], bill["no_fee_because"]) == (run.paid_micros, why)
    assert "$0.11" in words(buyer.browser.get("/runs"))
    buying.buy(run=(run := ended(order(buyer, sure), "stopped", files={"main.py": b"1"})), price_micros=90_000)
    assert "Afterwards you bought the work for $0.09." in words(buyer.browser.get(f"/runs/{run.pk}/receipt"))


def test_an_organisation_sees_whose_fee_it_paid(buyer, person):
    firm = organisation(buyer, member := person(), micros=500_000)
    version = priced(person(), "per_run")
    ended(order(member, version, organisation=firm))
    rows = buyer.browser.get(f"/organisations/{firm.pk}/statement").text.split("<tr")
    assert [member.email in row for row in rows if "Fee" in row] == [True]


def test_lists_show_and_compare_the_whole_cost_in_no_more_queries(buyer, person):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            page = buyer.browser.get("/teams", {"sort": "cost", "price": "1"})
        return len(captured), words(page)

    def listed(pricing, price_micros, work_micros, **more):
        listing = priced(person(), pricing, price_micros, **more).listing
        Listing.objects.filter(pk=listing.pk).update(typical_cost_micros=work_micros)
        return listing.pk

    free = listed("free", 0, 300_000)
    before, _ = queries()
    per_run = listed("per_run", 400_000, 10_000)
    backed = listed("guaranteed", 200_000, None, cover_micros=50_000, stake_micros=50_000)
    unbacked = listed("guaranteed", 500_000, 1_000, cover_micros=50_000, stake_micros=49_999)
    listed("one_time", 1_000_000, 1)
    wanted = browsing.Wanted(max_cost_micros=1_000_000, sort="cost")
    assert browsing.browse(user=None, wanted=wanted).ids == [backed, free, per_run, unbacked]
    after, page = queries()
    assert after == before
    for shown in "$0.40 a run Typically $0.41 in all", "$0.20 guaranteed Model calls", "$0.50 guaranteed Unavailable":
        assert shown in page


def test_a_fork_owes_the_royalty_that_its_maker_saw(person):
    def fork(user, parent, seen):
        user.browser.post(f"/teams/{parent.listing.slug}/versions/1/fork", {"royalty": seen})
        return user.drafts.first()

    def publish(user, draft):
        version = studio.publish(user=with_profile(user), draft=draft, revision=1, visibility="public")
        publishing.approve(version=version)
        return Version.objects.get(pk=version.pk)

    first, second, third = person(), person(), person()
    original = priced(first, "free", 0, template=TEAM + "licence: MIT\n")
    reprice(original, "free", royalty_bps=1_000)
    assert fork(second, original, seen=0) is None
    draft = fork(second, original, seen=1_000)
    reprice(original, "free", royalty_bps=5_000)
    child = publish(second, draft)
    reprice(child, "free", royalty_bps=2_000)
    assert "30% of your share" in words(third.browser.get(f"/teams/{child.listing.slug}/versions/1/fork"))
    grandchild = publish(third, fork(third, child, seen=2_000))
    assert for_listing(grandchild.listing).royalties == ((first.party_id, 1_000), (second.party_id, 2_000))
    preview = third.browser.get(f"/studio/teams/{grandchild.listing.slug}/price", {"pricing": "per_run", "price": "1"})
    assert "$0.56 for each run" in words(preview)


def test_a_creator_who_leaves_takes_their_prices_and_stake_but_not_the_books(buyer, person):
    version = priced(creator := person(), "guaranteed", cover_micros=50_000, stake_micros=200_000)
    unrun = priced(creator, "one_time", template=team("- {id: one, role: writer, ask: hi}", "unrun")).listing
    sold = {"wallet": buyer.wallet, "amount_micros": 1_000, "subject": "a thing", "listing": unrun}
    earnings.refund(Sale.objects.filter(pk=earnings.sell(Sale.Kind.DELIVERY, split=for_listing(unrun), **sold).pk))
    run = order(buyer, version)
    assert "Buyers' runs at your prices have not ended (1)" in " ".join(deletion.obstacles(creator))
    ended(run, "cap_reached", files={"main.py": b"1"})

    deletion.delete(user=creator)
    earnings.mature(now=timezone.now() + timedelta(days=8))
    assert (has(creator), has(creator, "stake"), Sale.objects.get().listing) == (0, 0, None)
    assert services.continue_run(run=Run.objects.get(pk=run.pk), cap_micros=100_000).pricing == "free"
    buying.buy(run=(run := Run.objects.get(pk=run.pk)), price_micros=0)
    assert (run.is_withheld, Sale.objects.count()) == (False, 1)
    assert audit() == []


def test_an_install_asks_no_cap_of_a_guarantee_and_a_fork_says_when_its_fee_is_due(buyer, person, model):
    version = priced(person(), "guaranteed", cover_micros=50_000, stake_micros=100_000)
    page = buyer.browser.get(address := f"/teams/{version.listing.slug}/install")
    assert "Default cap" not in words(page)
    buyer.browser.post(address, {name: hidden(page, name) for name in ("cap", "price", "version")})
    assert buyer.party.installs.get().cap_micros == 100_000
    model.replies("print(42)")
    run = carried(order(buyer, version))
    assert "The fee is due if they pass" in words(buyer.browser.get(f"/runs/{run.pk}/fork"))
