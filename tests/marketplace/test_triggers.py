import json
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from django.test import Client
from django.utils import timezone

from agents_runtime.core.tools import Grants
from marketplace.catalog.services import save_private_team
from marketplace.doors import spending
from marketplace.installs import services as installs
from marketplace.moderation.models import Letter
from marketplace.notifications import endpoints
from marketplace.refusals import Refusal
from marketplace.runs import dispatch, shared_wallets
from marketplace.runs.models import Run
from marketplace.runs.orders import order_of
from marketplace.triggers import firing, queries, schedules, services
from tests.support import deals, runs
from tests.support.calling import Caller
from tests.support.listings import published
from tests.support.organisations import organisation
from tests.support.racing import at_once, database_is_put_back  # noqa: F401
from tests.support.teams import team

TEAM = team("- {id: one, role: writer, ask: '{{ goal }} {{ tone }} {{ count }}'}") + (
    "inputs:\n  tone: {type: text, default: plain}\n  count: {type: integer, default: 1}\n"
)
CAPS = {"name": "Mine", "cap_micros": 50_000, "monthly_cap_micros": 500_000}
NOON = datetime(2027, 1, 15, 12, tzinfo=UTC)


def installed(user, version=None, **more):
    version = version or save_private_team(owner=user, template=TEAM)
    return installs.install(user=user, version=version, grants=Grants(), inputs={}, cap_micros=50_000, **more)


def hourly(user, install=None, **more):
    settings = CAPS | {"goal": "Report.", "schedule": "@hourly"} | more
    return services.add(user=user, install=install or installed(user), now=NOON, **settings)[0]


def tick(hours, how=None, **ending):
    """Returns how many runs it started."""
    before = Run.objects.count()
    firing.fire_due(now=NOON + timedelta(hours=hours))
    if how:
        deals.ended(Run.objects.get(ended_at=None), how, **ending)
    return Run.objects.count() - before


def inbound(user, **more):
    return Caller(user)("POST", "triggers", CAPS | {"install": str(installed(user).pk)} | more)


def post(trigger, body, kind="application/json", **headers):
    given = {} if kind is None else {"content_type": kind}
    return Client(enforce_csrf_checks=True).post(trigger["url"], body, headers=headers, **given)


@pytest.mark.parametrize(
    ("schedule", "zone", "after", "ticks"),
    [
        ("0 9 * * MON", "Asia/Kolkata", "2027-01-01T00:00", ["2027-01-04T03:30", "2027-01-11T03:30"]),
        ("30 2 * * *", "Europe/Berlin", "2027-03-27T02:00", ["2027-03-28T01:00", "2027-03-29T00:30"]),
        ("30 2 * * *", "Europe/Berlin", "2027-10-30T02:00", ["2027-10-31T00:30", "2027-11-01T01:30"]),
        ("30 2 * * *", "Europe/Berlin", "2027-10-31T01:10", ["2027-11-01T01:30"]),
        (
            "0 * * * *",
            "Europe/Berlin",
            "2027-10-30T23:30",
            ["2027-10-31T00:00", "2027-10-31T01:00", "2027-10-31T02:00"],
        ),
    ],
)
def test_ticks_follow_the_owners_clock_through_its_changes(schedule, zone, after, ticks):
    moment = datetime.fromisoformat(f"{after}Z")
    for expected in ticks:
        moment = schedules.next_after(schedule, ZoneInfo(zone), moment)
        assert moment == datetime.fromisoformat(f"{expected}Z")


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"schedule": "* * * * * *"}, "schedule"),
        ({"schedule": "61 * * * *"}, "schedule"),
        ({"schedule": "0 0 30 2 *"}, "schedule"),
        ({"schedule": "*/0 * * * *"}, "schedule"),
        ({"time_zone": "../../etc/passwd"}, "time_zone"),
        ({"goal": " "}, "goal"),
        ({"monthly_cap_micros": 49_999}, "monthly_cap_micros"),
        ({"inputs": {"count": "many"}}, "inputs"),
        ({"mapping": {"goal": "a"}}, "mapping"),
        ({"schedule": "", "mapping": {"colour": "a"}}, "mapping"),
        ({"schedule": "", "mapping": {"tone": "a"}, "goal": ""}, "goal"),
    ],
)
def test_unsound_settings_are_refused_by_their_field(buyer, change, field):
    with pytest.raises(Refusal) as refused:
        hourly(buyer, **change)
    assert (refused.value.field, buyer.triggers.count()) == (field, 0)


def test_a_schedule_fires_once_for_each_tick_and_once_after_an_outage(buyer):
    trigger = hourly(buyer, inputs={"tone": "dry"})
    assert [tick(hours) for hours in (0.9, 1, 1, 1.5, 9.2, 9.5, 10)] == [0, 1, 0, 0, 1, 0, 1]
    order = order_of(Run.objects.first())
    assert (order.goal, order.inputs["tone"], order.cap_micros) == ("Report.", "dry", 50_000)
    services.pause(trigger=trigger)
    assert tick(11) == 0
    services.resume(trigger=trigger, now=NOON + timedelta(hours=12.5))
    assert ([tick(12.6), tick(13)], runs.audit()) == ([0, 1], [])


def test_the_monthly_cap_skips_runs_until_the_owners_next_month(buyer):
    trigger = hourly(buyer, monthly_cap_micros=90_000, time_zone="asia/tokyo")
    assert [tick(1), tick(2, "unchecked", spent_micros=40_000), tick(3, "unchecked", spent_micros=1)] == [1, 0, 1]
    last_hour = 16 * 24 + 2  # 23:00 on 31 January in Tokyo
    assert [tick(hours) for hours in (4, 5, 6, last_hour, last_hour + 1)] == [0, 0, 0, 0, 1]
    trigger.refresh_from_db()
    assert (trigger.paused_for, [each.subject for each in Letter.objects.all()]) == (
        "",
        ["A trigger has reached its monthly cap"],
    )
    assert "$0.049999 is left of this month's cap of $0.09" in queries.firings_of(trigger)[1].refused_for


def test_three_failures_in_a_row_pause_it_with_a_notice(buyer):
    trigger, (endpoint, _) = (
        hourly(buyer),
        endpoints.add(owner=buyer, url="https://a.example", topics=["trigger.paused"]),
    )
    endings = ["check_failed", "check_failed", "unchecked", "cap_reached", "stopped", "check_failed", "gave_up"]
    assert [tick(hours, how) for hours, how in enumerate(endings, 1)] == [1] * 7
    assert [tick(8), tick(9)] == [0, 0]
    trigger.refresh_from_db()
    assert trigger.paused_for == "It failed 3 times in a row. The last time: Its run ended with gave_up."
    assert [each.subject for each in Letter.objects.all()] == ["A trigger is paused"]
    assert json.loads(endpoint.deliveries.get().body)["data"]["trigger"] == str(trigger.pk)
    services.resume(trigger=trigger, now=NOON + timedelta(hours=9))
    assert [tick(10, "gave_up"), tick(11)] == [1, 1]


def test_an_empty_wallet_a_new_price_and_leaving_the_organisation_are_failures(person):
    poor, surprised, owner, member = person(1), person(), person(), person()
    firm, offered = organisation(owner, member, micros=500_000), published(owner, TEAM)
    triggers = [hourly(poor), hourly(surprised, installed(surprised, offered))]
    triggers.append(hourly(member, installed(owner, offered, organisation=firm)))
    deals.priced(owner, "per_run", 10_000, template=f"{TEAM}# The second version.\n")
    shared_wallets.remove_member(by=owner, membership=member.memberships.get())
    assert [tick(hours) for hours in (1, 2, 3)] == [0, 0, 0]
    for trigger, cause in zip(triggers, ("your wallet has", "price has changed", "has left"), strict=True):
        trigger.refresh_from_db()
        assert cause in trigger.paused_for


@pytest.mark.parametrize(
    ("mapping", "body", "kind"),
    [
        ({}, {"goal": "Fix it ✓", "count": 3, "tone": None, "other": 1}, "application/json"),
        ({}, [{"goal": "Fix it ✓", "count": "3"}], "application/json"),
        ({}, '{"goal": "Fix it ✓", "count": 3}'.encode("utf-8-sig"), "text/plain"),
        ({}, ' {"goal": "Fix it ✓", "count": 3}', "application/x-www-form-urlencoded"),
        ({}, "goal=Fix+it+%E2%9C%93&count=3", "application/x-www-form-urlencoded"),
        ({"goal": "a.b", "count": "n"}, {"a.b": "Fix it ✓", "n": "3"}, None),
        (
            {"goal": "issue.titles.1", "count": "n"},
            {"issue": {"titles": ["", "Fix it ✓"]}, "n": 3, "tone": "x"},
            "application/json",
        ),
    ],
)
def test_a_body_becomes_the_goal_and_inputs(buyer, mapping, body, kind):
    answer = post(inbound(buyer, mapping=mapping), body, kind)
    order = order_of(Run.objects.get(pk=answer.json()["run"]))
    assert (answer.status_code, order.goal, order.inputs) == (202, "Fix it ✓", {"tone": "plain", "count": "3"})


def test_a_delivery_that_is_sent_again_starts_one_run_unless_it_was_refused(buyer):
    trigger = inbound(buyer, mapping={"goal": "text"})
    for body, cause in ({}, "nothing at text (for goal)"), ("{", "neither a form nor JSON"):
        assert cause in post(trigger, body, **{"Webhook-Id": "1"}).json()["error"]["message"]
    answers = [post(trigger, {"text": "Go."}, **{"Webhook-Id": each}).json()["run"] for each in ("1", "1", "2", "", "")]
    assert (answers[0] == answers[1], len(set(answers)), Run.objects.count()) == (True, 4, 4)
    assert len(Caller(buyer).all(f"triggers/{trigger['id']}/firings")) == 6


def test_only_a_post_to_the_present_address_of_an_unpaused_trigger_starts_a_run(buyer, settings):
    call, trigger = Caller(buyer), inbound(buyer, goal="Go.")
    at = f"triggers/{trigger['id']}"
    assert (Client().get(trigger["url"]).status_code, call("GET", at)["url"]) == (405, None)
    renewed = call("POST", f"{at}/address")
    call("POST", f"{at}/pause")
    assert (post(trigger, {}).status_code, post(renewed, {}).status_code, Run.objects.count()) == (404, 409, 0)
    call("POST", f"{at}/resume")
    assert post(renewed, "").status_code == 202
    assert call("PUT", at, CAPS | {"goal": "Go.", "monthly_cap_micros": 60_000})["used_micros"] == 50_000
    assert post(renewed, {}).json()["error"]["code"] == "over_monthly_cap"
    call("DELETE", f"installs/{trigger['install']}")
    assert post(renewed, {}).status_code == 404


def test_the_form_keeps_what_it_was_given_through_an_edit(buyer):
    checks = {"rows": [{"run": "python main.py", "expect": "042"}]}
    trigger = inbound(buyer, mapping={"goal": "a.b"}, inputs={"tone": "one\ntwo = 2"}, checks=checks)
    at = f"/triggers/{trigger['id']}/edit"
    shown = buyer.browser.get(at).context["form"].initial
    assert buyer.browser.post(at, shown | {"mapping": "goal"}).status_code == 400
    assert buyer.browser.post(at, shown).status_code == 302
    assert Caller(buyer)("GET", f"triggers/{trigger['id']}") == trigger | {"url": None}


@pytest.mark.django_db(transaction=True)
def test_two_schedulers_two_senders_and_two_spenders_each_start_one_run(person, monkeypatch):
    monkeypatch.setattr(dispatch, "enqueue", lambda *_: None)
    scheduled, called, spender = person(), person(), person()
    hourly(scheduled)
    trigger, call = hourly(called, schedule=""), Caller(spender, limit_micros=99_999)
    delivery = {"trigger": trigger, "read_body": dict, "delivery_id": "1", "now": timezone.now()}
    order = {"team": "solo", "goal": "a goal", "cap_micros": 50_000}
    at_once(*[lambda: firing.fire_due(now=NOON + timedelta(hours=1))] * 4)
    assert len(set(at_once(*[lambda: firing.deliver(**delivery)] * 4))) == 1
    assert sorted(at_once(*[lambda: call.send("POST", "runs", order).status_code] * 4)) == [201, 402, 402, 402]
    assert [each.runs.count() for each in (scheduled, called, spender)] == [1, 1, 1]
    assert (spending.used_micros(spender.tokens.latest("pk")), runs.audit()) == (50_000, [])
