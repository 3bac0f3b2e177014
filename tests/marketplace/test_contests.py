import pytest
from django.utils import timezone

from marketplace.contests import services
from marketplace.contests.models import Contest
from marketplace.earnings import services as earnings
from marketplace.earnings import splits
from marketplace.earnings.models import Policy, Sale
from marketplace.earnings.splits import Split
from marketplace.moderation.models import Letter
from marketplace.payouts import following
from marketplace.personal_data import deletion
from marketplace.refusals import Conflict, Forbidden, Refusal
from marketplace.runs import waiting
from marketplace.runs.models import Run
from tests.support.deals import EMPLOYER, ask_for_a_wage, ended, has, hire, order, priced
from tests.support.earning import later, onboarded, paid_out
from tests.support.operators import logged, made_operator
from tests.support.organisations import organisation
from tests.support.runs import audit


@pytest.fixture
def creator(person):
    return person()


@pytest.fixture
def operator(person):
    return made_operator(person())


@pytest.fixture
def run(buyer, creator):
    """Its fee was 100,000 and its work 10,000."""
    return ended(order(buyer, priced(creator, "per_run")))


def contested(run, reason="It prints nonsense.", days=0):
    return services.contest(user=run.owner, run=run, reason=reason, now=later(days=days))


def mail_to(user):
    return " ".join(Letter.objects.filter(to=user, subject__icontains="contest").values_list("body", flat=True))


def bought_later(run):
    split = splits.for_listing(run.version.listing)
    earnings.sell(
        Sale.Kind.DELIVERY, wallet=run.wallet, amount_micros=50_000, split=split, subject=run.reference, listing=None
    )


@pytest.mark.parametrize(("action", "left"), [("uphold", 990_000), ("uphold_all", 1_000_000), ("reject", 890_000)])
def test_a_buyer_contests_and_an_operator_decides_once(run, buyer, creator, operator, action, left):
    assert "$0.10 paid in fees" in buyer.browser.get(f"/runs/{run.pk}/contest").text
    buyer.browser.post(f"/runs/{run.pk}/contest", {"reason": "<b>Nonsense</b>"})
    earnings.mature(now=later(days=30))
    assert (has(creator, "earnings"), audit()) == (0, [])

    address = f"/operator/contests/{Contest.objects.get().pk}"
    assert "1 contested run is waiting" in operator.browser.get("/operator").text
    page = operator.browser.get(address).text
    assert [
        words for words in ("&lt;b&gt;Nonsense", "a goal", "python main.py", "$0.11", "did:key:") if words not in page
    ] == []
    assert operator.browser.post(address, {"action": action}).status_code == 400
    decision = {"action": action, "reason": "I read it."}
    assert [operator.browser.post(address, decision).status_code for _ in range(2)] == [302, 409]

    earnings.mature(now=later(days=30))
    assert (has(buyer), has(creator, "earnings"), audit()) == (left, 80_000 if action == "reject" else 0, [])
    assert [(kind, reason) for kind, _, reason, _, _ in logged()][-1] == (action.removesuffix("_all"), "I read it.")
    assert "I read it." in mail_to(buyer)
    assert "I read it." in mail_to(creator)
    assert [words for words in ("Nonsense", buyer.email, str(run.pk)) if words in mail_to(creator)] == []


def test_a_contest_needs_an_ended_run_that_cost_something_a_reason_and_good_time(run, buyer, creator):
    live, free = order(buyer, run.version), ended(order(creator, run.version), spent_micros=0)
    for attempt, why in [
        (lambda: contested(live), "once it has ended"),
        (lambda: contested(free), "cost you nothing"),
        (lambda: contested(run, " \n"), "Say what went wrong"),
        (lambda: contested(run, "x" * 2_001), "at most 2,000"),
        (lambda: contested(run, days=15), "14 days"),
        (lambda: services.contest(user=creator, run=run, reason="Mine.", now=timezone.now()), "Only a run's buyer"),
    ]:
        with pytest.raises(Refusal, match=why):
            attempt()
    services.withdraw(contest=contested(run, days=13))
    with pytest.raises(Conflict, match="only once"):
        contested(run)
    earnings.mature(now=later(days=8))
    assert has(creator, "earnings") == 80_000


def test_nobody_on_either_side_decides_or_reads_the_evidence(buyer, creator, person):
    firm = organisation(buyer, colleague := person(), micros=1_000_000)
    contest = contested(ended(order(buyer, priced(creator, "per_run"), organisation=firm)))
    for user in map(made_operator, (buyer, creator, colleague)):
        assert "python main.py" not in user.browser.get(f"/operator/contests/{contest.pk}").text
        for decide in services.uphold, services.reject:
            with pytest.raises(Forbidden, match="another operator"):
                decide(operator=user, contest=contest, reason="Mine.")
    with pytest.raises(Forbidden, match="Only an operator"):
        services.uphold(operator=person(), contest=contest, reason="Why not?")


def test_a_later_purchase_is_held_back_and_refunded_too_but_not_unseen(run, buyer, creator, operator):
    contest = contested(run)
    bought_later(run)
    services.hold_back_later_sales()
    earnings.mature(now=later(days=8))
    assert has(creator, "earnings") == 0
    address, decision = f"/operator/contests/{contest.pk}", {"action": "uphold", "reason": "Right."}
    assert "The fees now come to $0.15" in operator.browser.post(address, decision | {"seen": 100_000}).text
    operator.browser.post(address, decision | {"seen": 150_000})
    assert (has(buyer), audit()) == (990_000, [])


def test_upholding_unwinds_royalties_wages_and_the_fees_of_hired_teams(buyer, creator, operator, person):
    ancestor, guest, helper = person(), person(), person()
    root = order(buyer, priced(creator, "per_run", template=EMPLOYER), 600_000)
    split = Split(**root.split | {"royalties": [(ancestor.party_id, 1_000)]})
    Run.objects.filter(pk=root.pk).update(split=split.model_dump(mode="json"))
    child = ended(hire(root, priced(helper, "per_run", 50_000)))
    waiting.reply(user=guest, question=ask_for_a_wage(root, guest, 30_000), text="Fine.")
    ended(root)
    earnings.mature(now=later(days=8))
    earners = creator, ancestor, guest, helper
    assert [has(each, "earnings") for each in earners] == [72_000, 8_000, 24_000, 40_000]

    with pytest.raises(Conflict, match="Another run hired this one"):
        contested(child)
    contest = contested(root)
    with pytest.raises(Forbidden, match="another operator"):
        services.reject(operator=made_operator(helper), contest=contest, reason="I did well.")
    services.uphold(operator=operator, contest=contest, reason="Right.", with_charges=True)
    assert [(has(each, "earnings"), "taken back" in mail_to(each)) for each in earners] == [(0, True)] * 4
    assert (has(buyer), has(buyer, "commission"), audit()) == (1_000_000, 0, [])
    assert "$0.20 of this bill has since been" in buyer.browser.get(f"/runs/{root.pk}/receipt").text


def test_a_refund_reaches_money_that_was_paid_out(person, creator, operator, stripe):
    run = ended(order(buyer := person(3_000_000), priced(creator, "per_run", 2_000_000), 2_500_000))
    earnings.mature(now=later(days=8))
    onboarded(creator, stripe)
    paid_out(creator, 1_600_000)
    services.uphold(operator=operator, contest=contested(run, days=9), reason="Right.", with_charges=True)
    following.sweep(now=timezone.now())
    assert (has(buyer), has(buyer, "commission"), has(creator, "earnings")) == (3_000_000, 0, 0)
    assert (stripe.all("transfer")[0]["reversed"], audit()) == (True, [])


def test_a_guarantor_gets_their_stake_back_without_seeing_the_buyers_words(buyer, creator, operator):
    version = priced(creator, "guaranteed", cover_micros=50_000, stake_micros=200_000)
    runs = {
        how: ended(order(buyer, version), how) for how in ("acceptance_failed", "verified", "stopped", "provider_down")
    }
    assert list(creator.browser.get("/earnings/guarantees").context["page"]) == [runs["acceptance_failed"]]
    address = f"/earnings/guarantees/{runs['acceptance_failed'].pk}"
    page = creator.browser.post(address, {"reason": "Nobody could pass."}, follow=True).text
    assert [words for words in ("a goal", "python main.py", buyer.email) if words in page] == []
    before = has(buyer)
    services.uphold(operator=operator, contest=Contest.objects.get(), reason="Impossible checks.")
    assert (has(creator, "stake"), has(buyer), audit()) == (200_000, before, [])
    assert "$0.01 is back in your stake" in mail_to(creator)
    assert "costs you nothing" in mail_to(buyer)


def test_an_open_contest_blocks_deletion_and_a_decided_one_survives_it(run, buyer, operator):
    contest = contested(run)
    with pytest.raises(Conflict, match="waiting for a decision"):
        deletion.delete(user=buyer)
    services.uphold(operator=operator, contest=contest, reason="Right.", with_charges=True)
    deletion.delete(user=buyer)
    assert "Erased with" in operator.browser.get(f"/operator/contests/{contest.pk}").text
    assert audit() == []


def test_audit_notices_a_refund_that_was_never_made(run):
    contested(run)
    Contest.objects.update(state="upheld", closed_at=later(days=1), refunded_charges_micros=10_000)
    assert [fault.split()[:2] for fault in audit()] == [["The", "contest"], ["No", "open"], ["The", "ledger"]]


def test_new_terms_are_logged_and_leave_a_launched_run_its_share(buyer, creator, operator):
    before = order(buyer, version := priced(creator, "per_run"))
    for share, days in ("100.01", 1), ("-1", 1), ("70.125", 1), ("NaN", 1), (70, 181), (70, -1), (70, ""):
        assert (
            operator.browser.post("/operator/terms", {"creator_share": share, "holding_days": days}).status_code == 400
        )
    assert not Policy.objects.exists()
    operator.browser.post("/operator/terms", {"creator_share": "72.5", "holding_days": 0, "reason": "Costs."})
    ended(before), ended(order(buyer, version))
    earnings.mature(now=timezone.now())
    assert has(creator, "earnings") == 80_000 + 72_500
    old, new = {"creator_share": "80%", "holding_days": 7}, {"creator_share": "72.5%", "holding_days": 0}
    assert logged()[-1] == ("set_terms", "the store's terms", "Costs.", old, new)
