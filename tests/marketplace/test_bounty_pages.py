"""Bounties through the pages and the API."""

import io
import zipfile

from django.utils import timezone

from marketplace.bounties import closing, rules
from marketplace.bounties.models import Bounty
from marketplace.contests.models import Contest
from marketplace.runs.models import Run
from tests.support.bounties import FILES, enter, post, team_of, won
from tests.support.deals import TEAM, ended, has
from tests.support.listings import published
from tests.support.operators import made_operator
from tests.support.runs import audit

TYPED = {
    "nonce": "n",
    "title": "<b>Sums</b>",
    "goal": "Add two numbers.",
    "category": "software",
    "check": "row-a",
    "row-a-run": "python main.py 2 3",
    "row-a-expect": "5",
    "reward": "$0.50",
    "hours": "24",
}


def send(user, address, method="post", key="", **body):
    headers = {"Idempotency-Key": key}
    return getattr(user.api, method)(f"/api/v1/{address}", body, content_type="application/json", headers=headers)


def test_a_form_sent_twice_posts_once_and_a_refused_one_keeps_what_was_typed(buyer, person, client):
    for change, words in [
        ({"reward": "lots"}, "lots"),
        ({"reward": "2"}, "Lower the reward"),
        ({"row-a-expect": ""}, "Correct or remove the checks"),
    ]:
        refused = buyer.browser.post("/bounties/new", TYPED | change)
        assert (refused.status_code, words in refused.text, "python main.py 2 3" in refused.text) == (400, True, True)
    assert "Add at least one row" in buyer.browser.post("/bounties/new", TYPED | {"check": []}).text
    first, second = (buyer.browser.post("/bounties/new", TYPED).url for _ in range(2))
    assert (first, has(buyer)) == (second, 500_000)
    team_of(creator := person())
    assert "you earn <strong>$0.40</strong>" in creator.browser.get(first).text
    assert "&lt;b&gt;Sums" in client.get("/bounties").text
    assert "returned to your wallet" in buyer.browser.post(f"{first}/cancel", follow=True).text
    assert "No bounty is open" in client.get("/bounties").text


def test_a_program_posts_enters_and_collects(buyer, person):
    creator, checks = person(), {"rows": [{"run": "python main.py", "expect": "42"}]}
    job = {"title": "Answer", "goal": "Print it.", "checks": checks, "reward_micros": 500_000, "hours": 1}
    assert send(buyer, "bounties", **job | {"reward_micros": 2_000_000}).status_code == 402
    (at,) = {f"bounties/{send(buyer, 'bounties', key='k', **job).json()['id']}" for _ in range(2)}
    order = {"team": team_of(creator).slug, "cap_micros": 100_000, "stake_micros": 5}
    first, second = (send(creator, f"{at}/entries", key="k", **order).json() for _ in range(2))
    assert (first, first["standing"]) == (second, "working")
    ended(Run.objects.get(pk=first["run"]), files=FILES)
    assert [send(buyer, f"{at}/cancel").status_code, send(buyer, f"{at}/archive", "get").status_code] == [409, 409]

    closing.sweep(now=timezone.now())
    assert send(buyer, "bounties/posted", "get").json()["results"][0]["winner"] == first["id"]
    (shown,) = send(buyer, f"{at}/entries", "get").json()["results"]
    assert (shown["standing"], shown["team"], "run" in shown) == ("won", None, False)
    assert zipfile.ZipFile(io.BytesIO(send(buyer, f"{at}/archive", "get").content)).read("main.py") == FILES["main.py"]


def test_a_rule_is_made_on_its_page_and_followed_through_the_api(buyer, person):
    creator = person()
    typed = {"listing": team_of(creator).slug, "cap": "0.10", "least_reward": "0.60", "monthly_budget": "0.05"}
    assert "must cover one entry" in creator.browser.post("/bounties/rules", typed).text
    page = creator.browser.post("/bounties/rules", typed | {"monthly_budget": "1"}).url
    post(buyer)
    rules.fire_due(now=timezone.now())
    assert "Its reward is below $0.60." in creator.browser.get(page).text
    assert send(creator, f"{page[1:]}/firings", "get").json()["results"][0]["entry"] is None
    assert send(creator, page[1:], "patch", is_paused=True).json()["is_paused"] is True
    assert send(creator, page[1:], "delete").status_code == 204
    assert "No rules yet" in creator.browser.get("/bounties/rules").text


def test_after_a_takedown_only_its_poster_reads_the_job(buyer, person, client):
    operator, creator = made_operator(person()), person()
    bounty = post(buyer, title="RUDE title", goal="RUDE job")
    enter(creator, bounty, 1_000, listing=published(creator, TEAM).listing)
    at = f"/bounties/{bounty.pk}"
    assert f"Creator {creator.pk}" in client.get(at).text
    assert "python main.py" not in operator.browser.get(f"/operator{at}").text
    decided = operator.browser.post(f"/operator{at}", {"action": "take_down", "reason": "Abuse."}, follow=True)
    assert ("python main.py" in decided.text, Bounty.objects.get().state) == (True, "cancelled")
    assert (client.get(at).status_code, "The reason given: Abuse." in buyer.browser.get(at).text) == (404, True)
    seen = [creator.browser.get(at), creator.browser.get("/bounties/entered"), creator.api.get(f"/api/v1{at}")]
    assert [("taken down" in each.text, "RUDE" in each.text) for each in seen] == [(True, False)] * 3


def test_a_poster_contests_an_award_and_has_the_reward_back(buyer, person):
    operator, winner, bounty = made_operator(person()), person(), post(buyer)
    at = f"/bounties/{bounty.pk}/contest"
    assert buyer.browser.get(at).status_code == 404
    won(bounty, winner)
    assert "the reward of $0.50 goes back" in buyer.browser.get(at).text
    buyer.browser.post(at, {"reason": "It prints every number."})
    console = f"/operator/contests/{Contest.objects.get().pk}"
    assert ("python main.py" in operator.browser.get(console).text, audit()) == (True, [])
    operator.browser.post(console, {"action": "uphold_all", "reason": "A trick."})
    assert (has(buyer), has(winner), audit()) == (1_000_000, 990_000, [])
    assert "paid, and later refunded" in buyer.browser.get(f"/bounties/{bounty.pk}").text
