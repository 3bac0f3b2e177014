"""Two teams on one goal."""

import html
import re
from collections import Counter

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from agents_runtime.core.outcome import StopReason
from agents_runtime.core.tools import Grants
from agents_runtime.verify.acceptance import NO_CHECKS
from marketplace.catalog.models import Listing
from marketplace.installs import services as installs
from marketplace.races import results, services
from marketplace.races.models import Race
from marketplace.races.services import Entrant
from marketplace.refusals import Conflict, ShortWallet
from marketplace.runs import dispatch
from marketplace.runs.models import Run
from marketplace.runs.orders import order_of
from tests.support.carrying import carried
from tests.support.deals import CHECKED, ended, has, priced
from tests.support.inputs import SURVEY
from tests.support.listings import published
from tests.support.organisations import organisation
from tests.support.runs import audit
from tests.support.sweeping import text_of
from tests.support.teams import team

STEP = "- {id: code, role: writer, ask: 'NAME: {{ goal }}', writes: main.py}"
ROW = {"check": "row-a", "row-a-run": "python main.py", "row-a-expect": "42"}
GUARANTEE = {"cover_micros": 50_000, "stake_micros": 50_000}


def named(creator, name, pricing="free", price_micros=0, **more):
    return priced(creator, pricing, price_micros, template=team(STEP.replace("NAME", name), name), **more)


@pytest.fixture
def pair(person):
    creator = person()
    return named(creator, "hare"), named(creator, "tortoise", "per_success", 100_000)


def race(buyer, first, second, checks=CHECKED.checks, **more):
    entrants = {"first": Entrant(first, 300_000), "second": Entrant(second, 400_000)}
    return services.start(user=buyer, goal="a goal", checks=checks, **entrants, **more)


def body(first, second):
    sides = {"first": first, "second": second}
    entrants = {side: {"team": each.listing.slug, "cap_micros": 300_000} for side, each in sides.items()}
    return {"goal": "a goal", "checks": {"commands": ["python main.py"]}, **entrants}


def post(user, path, given=None, **headers):
    return user.api.post(f"/api/v1/{path}", given, content_type="application/json", headers=headers)


def words(response):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", response.text)).split())


def address_of(first, second):
    return f"/teams/{first.listing.slug}/race/{second.listing.slug}"


def as_shown(page):
    return dict(re.findall(r'name="((?:first|second)-(?:cap|price|nonce|version))" value="([^"]*)"', page.text))


def test_only_the_buyers_checks_name_a_winner(buyer, pair):
    started = race(buyer, *pair)

    def result(*endings, had_checks=True):
        for run, how in zip(started.runs, endings, strict=True):
            is_done = how in ("verified", "self_tested", "unchecked")
            run.verdict, run.stop_reason = (how, "completed") if is_done else ("unchecked", how)
            run.ended_at, run.had_checks = run.created_at if how else None, had_checks
        found = results.result_of(started)
        return found.state, found.winner

    unjudged = {"unchecked", "stopped", "provider_down", "provider_refused", "sandbox_unavailable", "platform_fault"}
    lost = {*StopReason} - unjudged - {"completed", "awaiting_answer"}
    for how in lost:
        assert (result("verified", how), result(how, "verified")) == (("won", started.first), ("won", started.second))
        assert result(how, "acceptance_failed") == ("neither", None)
    for how in unjudged:
        assert result("verified", how) == result(how, "acceptance_failed") == ("undecided", None)
    assert result("verified", "") == result("", "", had_checks=False) == ("running", None)
    assert result("self_tested", "delivery_faulty", had_checks=False) == ("unchecked", None)
    assert result("verified", "verified") == ("draw", None)
    assert results.result_of(started).reason == "Both passed your checks."
    started.first.paid_micros = 1
    assert results.result_of(started).reason.endswith("You paid less for tortoise.")


def test_a_race_from_the_listing_to_its_winner_shows_nothing_withheld(buyer, pair, model):
    hare, tortoise = pair
    choosing = f"/teams/{hare.listing.slug}/race"
    assert choosing in buyer.browser.get(f"/teams/{hare.listing.slug}").text
    found = buyer.browser.get(choosing, {"q": "tortoise"}).text
    assert (address_of(hare, tortoise) in found, address_of(hare, hare) in found) == (True, False)
    page = buyer.browser.get(address := address_of(hare, tortoise))
    assert "you pay only for the model calls it made" in words(page)
    assert "If your checks pass, you pay a $0.10 fee" in words(page)
    assert max(Counter(re.findall(r' id="([^"]+)"', page.text)).values()) == 1

    form = as_shown(page) | {"goal": "<b>Print 42</b>", "first-cap": "0.20"}
    refused = words(buyer.browser.post(address, form))
    assert "tortoise: This team is paid only if your acceptance checks pass" in refused
    there = buyer.browser.post(address, form | ROW).url
    assert buyer.browser.post(address, form | ROW).url == there  # a double click
    started = Race.objects.get()
    assert [run.cap_micros for run in started.runs] == [200_000, 600_000]
    assert (has(buyer), "Stop both" in words(buyer.browser.get(there))) == (200_000, True)

    model.script = lambda request: "print(42)" if "hare:" in request.text else "print('CANARY')"
    carried(started.first)
    assert "hare passed your checks. tortoise has not finished." in words(buyer.browser.get(there))
    loser = carried(started.second)
    page, shown = buyer.browser.get(there), buyer.api.get(f"/api/v1{there}")
    for expected in ("hare wins", "tortoise failed your checks", "python main.py Passed Failed", "work is withheld"):
        assert expected in words(page)
    assert ("<b>Print" in page.text, "Stop both" in page.text, "every 2s" in page.text) == (False, False, False)
    assert (shown.json()["result"]["winner"], shown.json()["second"]["withheld"]) == (str(started.first_id), True)
    others = buyer.browser.get("/races"), buyer.api.get("/api/v1/races"), post(buyer, f"{there[1:]}/stop")
    assert "CANARY" in loser.entries.get(type="run.ended").event
    assert [each.status_code for each in (page, shown, *others) if "CANARY" not in text_of(each)] == [200] * 5
    assert there in buyer.browser.get(f"/runs/{loser.pk}").text
    Listing.objects.filter(pk=hare.listing_id).update(offered=None)
    assert (address in page.text, address in buyer.browser.get(there).text) == (True, False)
    assert audit() == []


def test_each_team_has_its_own_inputs_and_grants(buyer, person):
    template = f"{SURVEY}tools: [fetch]\nhosts: [a.example]\n"
    first, second = (published(person(), template) for _ in range(2))
    page = buyer.browser.get(address := address_of(first, second))
    assert f"Race {first.listing.slug} against {second.listing.slug}" in words(page)  # since they have one title
    form = as_shown(page) | {"goal": "Report", "first-input-topic": "Cats", "second-host": "a.example"}
    form |= {"first-grant": "fetch", "second-grant": "fetch"}

    def send(**more):
        files = {f"{side}-input-data-file": SimpleUploadedFile("a.csv", side.encode()) for side in ("first", "second")}
        return buyer.browser.post(address, form | files | more)

    refused = send()
    assert (refused.status_code, 'value="Cats"' in refused.text, Run.objects.count()) == (400, True, 0)
    assert send(**{"second-input-topic": "Dogs"}).status_code == 302
    orders = [order_of(run) for run in Race.objects.get().runs]
    told = [(each.inputs["topic"], each.terms.grants.hosts) for each in orders]
    assert told == [("Cats", ()), ("Dogs", ("a.example",))]
    assert [file.size for each in orders for file in each.terms.files.values()] == [len("first"), len("second")]


def test_a_form_is_held_to_the_price_and_the_version_that_it_showed(buyer, pair):
    hare, tortoise = pair
    form = as_shown(buyer.browser.get(address := address_of(*pair))) | ROW | {"goal": "a goal"}
    Listing.objects.filter(pk=tortoise.listing_id).update(price_micros=200_000)
    assert "tortoise: The price has changed" in words(buyer.browser.post(address, form))
    published(hare.listing.owner, f"{hare.template}summary: Newer.\n")
    assert "This team is now on version 2" in words(buyer.browser.post(address, form))
    assert not Run.objects.exists()


def test_both_start_or_neither_does(buyer, person, pair, monkeypatch, django_capture_on_commit_callbacks):
    creator, queued = person(), []
    monkeypatch.setattr(dispatch, "enqueue", queued.append)
    firm = organisation(creator, buyer, micros=900_000, limit_micros=699_999)
    backed = named(creator, "one", "guaranteed", 100_000, **GUARANTEE)
    unbacked = named(creator, "two", "guaranteed", 100_000, cover_micros=50_000)  # one stake, enough for either
    with django_capture_on_commit_callbacks(execute=True):
        with pytest.raises(Conflict, match="two: This team's creator cannot guarantee"):
            race(buyer, backed, unbacked)
        with pytest.raises(ShortWallet, match=r"The two caps come to \$0.70, and the wallet has \$0.699999 available"):
            race(person(699_999), *pair)
        with pytest.raises(ShortWallet, match=r"The two caps come to \$0.70, and \$0.699999 is left of your monthly"):
            race(buyer, *pair, organisation=firm)
    assert (Run.objects.count(), queued, has(buyer), has(creator, "stake")) == (0, [], 1_000_000, 50_000)
    with django_capture_on_commit_callbacks(execute=True):
        started = race(person(700_000), *pair)
    assert (queued, audit()) == ([started.first_id, started.second_id], [])


def test_every_wallet_is_locked_in_order_before_either_run_starts(person):
    early, late, buyer = person(), person(), person()
    pair = [named(each, f"by-{each.pk}", "guaranteed", 100_000, **GUARANTEE) for each in (late, early)]
    with CaptureQueriesContext(connection) as queries:
        race(buyer, *pair)
    locks = (re.search(r'FROM "ledger_wallet" WHERE \S+ = (\d+) .*FOR NO KEY', each["sql"]) for each in queries)
    assert list(dict.fromkeys(int(each[1]) for each in locks if each)) == [
        each.wallet.pk for each in (early, late, buyer)
    ]


def test_stop_ends_both_and_names_no_winner(buyer, pair):
    started = race(buyer, *pair)
    ended(started.first)
    for _ in range(2):
        stopped = post(buyer, f"races/{started.pk}/stop").json()
        assert (stopped["first"]["status"], stopped["second"]["status"]) == ("succeeded", "stopped")
    assert (stopped["result"]["state"], stopped["result"]["winner"]) == ("undecided", None)

    unchecked = race(buyer, pair[0], named(buyer, "mine"), NO_CHECKS)
    page = buyer.browser.post(f"/races/{unchecked.pk}/stop", follow=True)
    assert "No winner: nothing was checked" in words(page)
    assert (has(buyer), audit()) == (990_000, [])


def test_a_key_starts_one_race_on_the_installed_versions(person, pair):
    buyer, (hare, _) = person(600_000), pair
    installs.install(user=buyer, version=hare, grants=Grants(), inputs={}, cap_micros=1)
    published(hare.listing.owner, f"{hare.template}summary: Newer.\n")
    given = body(*pair)
    first, again = (post(buyer, "races", given, idempotency_key="k").json() for _ in range(2))
    assert (first["id"], first["first"]["team_version"], has(buyer)) == (again["id"], 1, 0)
    given["second"]["cap_micros"] -= 1
    assert post(buyer, "races", given, idempotency_key="k").status_code == 409
    assert post(buyer, "races", given).status_code == 402
    assert [each["id"] for each in buyer.api.get("/api/v1/races").json()["results"]] == [first["id"]]


def test_bad_requests_name_the_team_and_the_field(buyer, pair):
    given = body(*pair)
    for change, status, field, message in [
        ({"goal": " "}, 400, "goal", ""),
        ({"checks": {}}, 400, "checks", "tortoise: This team is paid only if"),
        ({"second": given["first"]}, 400, "second.team", "A race needs two different teams."),
        ({"second": given["second"] | {"cap_micros": 5}}, 400, "second.cap_micros", "tortoise: The fee is $0.10."),
        ({"first": given["first"] | {"inputs": {"odd": 1}}}, 400, "first.inputs", "hare: "),
        ({"first": {"team": "solo"}}, 400, "first", "first: cap_micros: This field is required."),
        ({"first": given["first"] | {"team": "none"}}, 404, None, "There is no such team"),
    ]:
        answer = post(buyer, "races", given | change)
        error = answer.json()["error"]
        assert (answer.status_code, error["field"], error["message"][: len(message)]) == (status, field, message)
    assert (Run.objects.count(), has(buyer)) == (0, 1_000_000)
