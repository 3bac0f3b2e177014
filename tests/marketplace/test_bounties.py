"""A bounty's money: escrow, entries, stakes and the award."""

import zipfile
from datetime import timedelta

import pytest
from django.core import mail
from django.utils import timezone

from agents_runtime.verify.acceptance import Acceptance
from marketplace.bounties import closing, limits, posting, queries, rules
from marketplace.bounties.models import Bounty, Entry, Firing
from marketplace.catalog.models import Listing
from marketplace.earnings import services as earnings
from marketplace.ledger import services as ledger
from marketplace.ledger.kinds import TransferKind
from marketplace.personal_data import deletion, leftovers
from marketplace.refusals import Conflict, Forbidden, Refusal, ShortWallet
from marketplace.runs import files
from marketplace.runs.models import Run
from tests.support.bounties import FILES, enter, post, team_of, won
from tests.support.deals import TEAM, ended, has
from tests.support.listings import published
from tests.support.operators import logged, made_operator
from tests.support.receipts import verify
from tests.support.runs import audit


def later(**how_long):
    return timezone.now() + timedelta(**how_long)


def swept(bounty, **how_long):
    closing.sweep(now=later(**how_long))
    bounty.refresh_from_db()
    return bounty


def test_two_clicks_put_one_reward_in_escrow_and_cancelling_returns_it(buyer):
    bounty = post(buyer, idempotency_key="k")
    assert post(buyer, idempotency_key="k") == bounty
    with pytest.raises(Conflict, match="different request"):
        post(buyer, 400_000, idempotency_key="k")
    assert (has(buyer), has(buyer, "escrow"), audit()) == (500_000, 500_000, [])
    for _ in range(2):
        posting.cancel(bounty=bounty, now=timezone.now())
    assert (has(buyer), has(buyer, "escrow"), audit()) == (1_000_000, 0, [])


def test_a_bad_bounty_is_refused_by_its_field_and_moves_nothing(buyer, monkeypatch):
    for field, value in [
        ("title", " "),
        ("title", "x" * 101),
        ("goal", "a\0b"),
        ("checks", Acceptance(commands=["true"])),
        ("checks", Acceptance(rows=[{"run": "false", "expect": "42"}])),
        ("reward_micros", limits.MIN_REWARD_MICROS - 1),
        ("reward_micros", 10**30),
        ("reward_micros", 1_000_001),
        ("hours", 0),
        ("hours", 10**30),
        ("category", "magic"),
    ]:
        with pytest.raises(Refusal) as refused:
            post(buyer, **{field: value})
        assert refused.value.field == field
    assert (has(buyer), Bounty.objects.count()) == (1_000_000, 0)
    monkeypatch.setattr(limits, "MAX_OPEN_PER_POSTER", 1)
    post(buyer)
    with pytest.raises(Conflict, match="1 open bounties"):
        post(buyer)
    buyer.emailaddress_set.update(verified=False)
    with pytest.raises(Forbidden, match="Confirm your e-mail address"):
        post(buyer)


def test_the_run_that_ended_first_is_paid_and_the_rest_are_stopped(buyer, person, django_capture_on_commit_callbacks):
    bounty, author = post(buyer), person()
    second, first, failing, slow = (person() for _ in range(4))
    fork = team_of(first)
    Listing.objects.filter(pk=fork.pk).update(forked_from=published(author, TEAM), royalty_owed_bps=1_000)
    fork.refresh_from_db()
    entries = [enter(second, bounty, 1_000), enter(first, bounty, 2_000, listing=fork)]
    entries += [enter(failing, bounty, 3_000), enter(slow, bounty, 4_000)]
    ended(entries[2].run, "acceptance_failed")
    assert swept(bounty).is_open
    ended(entries[1].run, files=FILES)
    ended(entries[0].run, files={"main.py": b"print(6 * 7)\n"})
    with django_capture_on_commit_callbacks(execute=True):
        assert swept(bounty, days=2).winner == entries[1]
    closing.decide(bounty=bounty, now=later(days=2))

    assert {path: files.read(file) for path, file in bounty.delivery.manifest.items()} == FILES
    assert Run.objects.get(pk=entries[3].run_id).stop_reason == "stopped"
    assert [has(each) for each in (buyer, second, first, failing, slow)] == [500_000, 990_000, 990_000, 987_000, 10**6]
    earnings.mature(now=later(days=8))
    assert (has(first, "earnings"), has(author, "earnings"), has(failing, "commission")) == (360_000, 40_000, 3_000)
    told = {each.to[0]: each.body for each in mail.outbox}
    assert (len(mail.outbox), audit()) == (5, [])
    assert "the reward of $0.50 is paid" in told[buyer.email]
    assert "You earn $0.36. A stake of $0.002 is back" in told[first.email]
    assert "A stake of $0.003 is forfeited" in told[failing.email]


def test_checks_that_nobody_passes_in_time_earn_the_poster_nothing(buyer, person):
    bounty, failing, late = post(buyer), person(), person()
    ended(enter(failing, bounty, 50_000).run, "acceptance_failed")
    run = ended(enter(late, bounty).run, files=FILES)
    Run.objects.filter(pk=run.pk).update(ended_at=bounty.deadline)
    with pytest.raises(Conflict, match="A team has entered"):
        posting.cancel(bounty=bounty, now=timezone.now())
    assert swept(bounty, hours=23).is_open
    assert (swept(bounty, hours=24).state, bounty.delivery) == ("expired", None)
    assert (has(buyer), has(failing), audit()) == (1_000_000, 990_000, [])
    assert queries.record_of(buyer) == {"awarded": 0, "unwon": 1}


def test_who_may_enter_with_what_and_how_often(buyer, person, monkeypatch):
    bounty, creator, poor = post(buyer), person(), person(100_000)
    for refusal, words, attempt in [
        (Conflict, "your own bounty", lambda: enter(buyer, bounty)),
        (Refusal, "team of your own", lambda: enter(creator, bounty, listing=published(poor, TEAM).listing)),
        (Conflict, "no more entries", lambda: enter(creator, bounty, now=bounty.deadline)),
        (Refusal, "between \\$0 and the reward", lambda: enter(creator, bounty, 500_001)),
        (ShortWallet, "cap and the stake come to", lambda: enter(poor, bounty, 1)),
    ]:
        with pytest.raises(refusal, match=words):
            attempt()
    assert (Run.objects.count(), has(poor)) == (0, 100_000)

    assert enter(creator, bounty, idempotency_key="k") == enter(creator, bounty, idempotency_key="k")
    with pytest.raises(Conflict, match="different request"):
        enter(creator, bounty, 1, idempotency_key="k")
    enter(creator, bounty)
    with pytest.raises(Refusal, match=r"a stake of at least \$0.05"):
        enter(creator, bounty, 49_999)
    last = [enter(creator, bounty, 50_000) for _ in range(3)][-1]
    with pytest.raises(Conflict, match="the 5 entries that a creator has"):
        enter(creator, bounty, 50_000)
    monkeypatch.setattr(limits, "MAX_ENTRIES", 5)
    with pytest.raises(Conflict, match="that a bounty can have"):
        enter(poor, bounty)
    ended(last.run)
    with pytest.raises(Conflict, match="already passed"):
        enter(poor, bounty)
    assert audit() == []


def test_a_takedown_returns_everything_unless_a_delivery_had_won(buyer, person):
    operator, creator = made_operator(person()), person()
    unwon, passed = post(buyer), post(buyer)
    ended(enter(creator, unwon, 5_000).run, "acceptance_failed")
    live = enter(creator, unwon).run
    ended(enter(creator, passed).run)
    with pytest.raises(Forbidden):
        closing.take_down(operator=creator, bounty=unwon, reason="Spam.", now=timezone.now())
    for bounty in (unwon, passed):
        closing.take_down(operator=operator, bounty=bounty, reason="Spam.", now=timezone.now())
    assert (unwon.state, passed.state, Run.objects.get(pk=live.pk).stop_reason) == ("cancelled", "awarded", "stopped")
    assert (has(buyer), has(creator), list(queries.reachable_by(None)), audit()) == (500_000, 980_000, [], [])
    assert [line[:3] for line in logged()] == [("take_down", str(each), "Spam.") for each in (unwon, passed)]


def test_a_rule_enters_what_fits_once_and_says_why_it_skipped_the_rest(person):
    poster, creator = person(5_000_000), person()
    terms = {"cap_micros": 100_000, "stake_micros": 10_000, "monthly_budget_micros": 200_000}
    wants = {"words": "CSV,  the   answer,", "category": "software", "least_reward_micros": 200_000}
    rule, same = (rules.add(user=creator, listing=team_of(creator), **terms, **wants) for _ in range(2))
    post(poster, category="writing")
    post(poster, title="Sheets", goal="Merge CSVs.")
    post(poster, 199_999)
    enter(creator, post(poster))
    fitting = post(poster)
    post(poster, title="A csv reader", goal="Read it.")
    for _ in range(2):
        rules.fire_due(now=timezone.now())
    assert (same, list(rule.firings.order_by("pk").values_list("skipped_for", flat=True))) == (
        rule,
        [
            "Its category is writing, not software.",
            "It has none of the rule's words.",
            "Its reward is below $0.20.",
            "You had already entered it.",
            "",
            "An entry takes up to $0.11, and $0.09 was left of the month's budget.",
        ],
    )
    ended(fitting.entries.get().run, "acceptance_failed")
    assert [rules.used_micros(rule, now=later(days=days)) for days in (0, 32)] == [20_000, 0]

    rules.set_paused(rule=rule, is_paused=True)
    unaffordable = post(poster)
    rules.fire_due(now=timezone.now())
    assert not unaffordable.firings.exists()
    rules.set_paused(rule=rule, is_paused=False)
    post(creator, has(creator))
    rules.fire_due(now=timezone.now())
    assert "your wallet has $0.00 available" in unaffordable.firings.get().skipped_for
    rules.fire_due(now=later(days=32))
    assert (Firing.objects.get().bounty, audit()) == (fitting, [])


def test_the_delivery_outlives_its_maker_and_open_escrow_delays_a_deletion(buyer, person, tmp_path):
    bounty, winner, staker = post(buyer), person(), person()
    ended(enter(staker, bounty, 1_000).run, "acceptance_failed")
    entry = enter(winner, bounty)
    ended(entry.run, files=FILES)
    for user, words in (buyer, "open bounties"), (staker, "stakes or winning"), (winner, "stakes or winning"):
        with pytest.raises(Conflict, match=words):
            deletion.delete(user=user)
    swept(bounty)
    earnings.mature(now=later(days=8))
    for user in (winner, staker):
        deletion.delete(user=user)
    for minutes in (1, 2, 3, 4):
        leftovers.clear_next(now=later(minutes=minutes))
    (download := tmp_path / "delivery.zip").write_bytes(buyer.browser.get(f"/bounties/{bounty.pk}/download").content)
    assert zipfile.ZipFile(download).read("main.py") == FILES["main.py"]
    status, printed = verify(download, "--rerun")
    assert (status, "passed: Acceptance row 1" in printed) == (0, True), printed
    deletion.delete(user=buyer)
    bounty.refresh_from_db()
    assert (bounty.goal, bounty.sealed.checks, bounty.delivery, bounty.receipt, audit()) == ("", {}, None, "", [])


def test_the_audit_finds_a_reward_paid_to_the_wrong_entry_and_escrow_that_leaked(buyer, person):
    paid, waiting = post(buyer), post(buyer)
    loser, winner = enter(person(), paid), won(paid, person())
    assert audit() == []
    Bounty.objects.filter(pk=paid.pk).update(winner=loser)
    Entry.objects.filter(pk=loser.pk).update(stake_micros=7)
    ledger.post(TransferKind.ESCROW_RETURN, wallet=buyer.wallet, amount_micros=1, reference=waiting.reference)
    found = "\n".join(audit())
    assert f"the first verified delivery is {winner}, and the winner {loser}." in found
    assert f"The ledger lacks {loser.reference}: escrow of 7 micros" in found
    assert f"Nothing explains {waiting.reference}: escrow_return of 1 micros" in found
    assert "is 499999 micros, but its open rewards and stakes come to 500000." in found
