"""A hired team or person is paid from the hold of the run that the buyer launched."""

import pytest

from agents_runtime.core.errors import BadInput, EndRun
from agents_runtime.core.hiring import MAX_HIRE_DEPTH, Job
from agents_runtime.engine import hires
from marketplace.catalog import permissions
from marketplace.catalog.models import Listing
from marketplace.catalog.services import save_private_team
from marketplace.earnings.models import Policy, Sale
from marketplace.evidence import queries as evidence
from marketplace.pricing.prices import Price
from marketplace.pricing.services import set_price
from marketplace.ratings import queries as ratings
from marketplace.refusals import Conflict, Refusal
from marketplace.runs import bills, equipping, family, hiring, leases, queries, services, steering, supply, waiting
from marketplace.runs.models import Hire, Run
from tests.support import runs
from tests.support.deals import EMPLOYER, TEAM, ask_for_a_wage, ended, has, hire, offer_a_job, order, priced
from tests.support.listings import published


@pytest.fixture
def root(buyer, person):
    return order(buyer, published(person(), EMPLOYER), 600_000)


@pytest.fixture
def helper(person):
    return priced(person(), "per_run", 50_000)


def fresh(run):
    return Run.objects.get(pk=run.pk)


def came_back(run):
    return queries.entries(run, types=["hire.ended"])[-1].private["work"]


def test_a_hired_team_and_its_own_hire_are_paid_from_one_hold(buyer, person, root, helper):
    child = hire(root, priced(person(), "per_run", 30_000, template=EMPLOYER), 300_000)
    grandchild = hire(child, helper, 100_000)
    assert (has(buyer), fresh(root).reserved_micros, runs.audit()) == (400_000, 300_000, [])
    assert ended(grandchild).paid_micros == 60_000
    assert (has(buyer, "held"), runs.audit()) == (540_000, [])
    assert ended(child, files={"main.py": b"print(42)"}).paid_micros == 100_000
    assert list(came_back(root)["files"]) == ["main.py"]
    assert ended(root).paid_micros == queries.ending(root).spent_micros == 110_000
    assert (has(buyer), has(buyer, "held"), runs.audit()) == (890_000, 0, [])
    share = Sale.objects.get(subject=grandchild.reference).shares.get()
    assert (share.wallet.party, share.amount_micros) == (helper.listing.owner.party, 40_000)


@pytest.mark.parametrize(
    ("pricing", "how", "paid"),
    [
        ("per_success", "verified", 60_000),
        ("per_success", "unchecked", 10_000),
        ("guaranteed", "verified", 50_000),
        ("guaranteed", "acceptance_failed", 0),
    ],
)
def test_work_that_is_paid_by_results_comes_back_only_once_it_is_paid_for(person, root, pricing, how, paid):
    cover = {"cover_micros": 40_000, "stake_micros": 40_000} if pricing == "guaranteed" else {}
    child = hire(root, priced(person(), pricing, 50_000, **cover))
    ended(child, how, files={"main.py": b"print(42)"})
    assert (fresh(root).spent_micros, bool(came_back(root)["files"]), runs.audit()) == (paid, how == "verified", [])


def test_a_hires_unverified_work_is_not_promised_to_the_buyer(buyer, person, root):
    child = ended(hire(root, priced(person(), "per_success", 50_000)), "acceptance_failed", files={"main.py": b"1"})
    assert "cannot be bought" in buyer.api.get(f"/api/v1/runs/{child.pk}").json()["offer"]["why_not"]
    assert "It cannot be bought" in buyer.browser.get(f"/runs/{child.pk}").text


@pytest.mark.parametrize("reason", ["stopped", "check_failed"])
def test_a_run_ends_only_after_all_that_it_hired(buyer, person, root, helper, reason):
    child = hire(root, published(person(), EMPLOYER), 300_000)
    queued, working = hire(root, helper), hire(child, helper)
    offer_a_job(root, helper)  # whose worker died before it began
    lease, _ = leases.claim(working.pk)
    call = runs.reserve(lease, 7_000)
    if reason == "stopped":
        services.stop(run=root)
    else:
        ended(root, reason, spent_micros=0)
    assert [bool(fresh(each).ended_at) for each in (root, child, queued, working)] == [False, False, True, False]
    assert (fresh(working).stop_requested, leases.claim(root.pk), runs.audit()) == (True, None, [])
    runs.settle(lease, call, 7_000)
    waiting.park(lease)
    hiring.sweep()  # as if that worker then died too
    assert (fresh(root).stop_reason, fresh(child).stop_reason, fresh(root).paid_micros) == (reason, "stopped", 57_000)
    assert (has(buyer, "held"), runs.audit()) == (0, [])


def test_a_hire_that_an_outage_above_it_cuts_short_owes_its_fee_only_when_it_goes_on(person, root, helper):
    finished = ended(hire(root, helper))
    working = hire(hire(root, published(person(), EMPLOYER), 300_000), helper)
    lease, _ = leases.claim(working.pk)
    runs.settle(lease, runs.reserve(lease, 7_000), 7_000)
    leases.release(lease)
    ended(root, "provider_down", spent_micros=0)
    assert [fresh(each).paid_micros for each in (finished, working, root)] == [60_000, 7_000, 67_000]
    assert bills.why_no_fee(fresh(working)) == "the store or the model's provider was at fault"
    again = hire(services.continue_run(run=fresh(root), cap_micros=300_000), helper, continues=str(working.pk))
    assert (ended(again).paid_micros, runs.audit()) == (60_000, [])


def test_a_run_waits_for_a_hire_without_a_worker_and_hires_once(root, helper):
    lease, _ = leases.claim(root.pk)
    offer = offer_a_job(root, helper)
    assert waiting.park(lease)
    assert (fresh(root).status, leases.claim(root.pk)) == ("running", None)
    hiring.sweep()
    child = root.hires.get()
    hiring.engage(root, offer)
    ended(child)
    hiring.engage(root, offer)
    family.tend(root.pk)
    assert (root.hires.count(), fresh(root).spent_micros, fresh(root).status) == (1, 60_000, "queued")


def test_a_team_that_goes_away_once_it_is_chosen_costs_nothing(root, helper):
    offer = offer_a_job(root, helper)
    Listing.objects.filter(pk=helper.listing_id).update(price_micros=200_000)
    hiring.engage(root, offer)
    assert "The fee is $0.20" in came_back(root)["problem"]
    assert (fresh(root).reserved_micros, root.hires.count(), runs.audit()) == (0, 0, [])


def test_a_hire_for_which_the_store_has_no_model_is_an_outage_and_no_failure(root, helper, monkeypatch):
    offer = offer_a_job(root, helper)
    monkeypatch.setattr(supply, "current", lambda: supply.Supply("failed", "No model is set up.", {}))
    with pytest.raises(EndRun) as raised:
        offer_a_job(root, helper)
    hiring.engage(root, offer)
    ending = queries.entries(root, types=["hire.ended"])[0].event
    assert (raised.value.reason, ending.stop_reason, ending.is_cut_short) == ("provider_down", "provider_down", True)
    assert (fresh(root).reserved_micros, runs.audit()) == (0, [])


def test_a_continuation_goes_on_with_the_hire_and_pays_no_second_fee(root, helper):
    child = hire(root, helper)
    Run.objects.filter(pk=root.pk).update(stop_requested=True)
    ended(child, "stopped")
    services.stop(run=root)
    with pytest.raises(Conflict, match="Continue that run"):
        services.continue_run(run=child, cap_micros=100_000)
    again = hire(services.continue_run(run=fresh(root), cap_micros=300_000), helper, continues=str(child.pk))
    assert (again.continues, ended(again).paid_micros, runs.audit()) == (child, 10_000, [])


def test_cycles_depth_and_number_are_limited(person, root, helper, monkeypatch):
    line = [root]
    for level in range(MAX_HIRE_DEPTH):
        with pytest.raises(BadInput, match="cannot hire itself, or a team that it is working for"):
            hire(line[-1], root.version)
        line.append(hire(line[-1], published(person(), EMPLOYER), 400_000 - level))
    with pytest.raises(BadInput, match="at most 3 deep"):
        hire(line[-1], helper)
    monkeypatch.setattr(hires, "MAX_HIRES", 4)
    for offer in [offer_a_job(root, helper), offer_a_job(root, helper)]:
        hiring.engage(root, offer)
    assert "at most 4 hires" in came_back(root)["problem"]


def test_a_search_passes_over_employers_private_teams_and_those_that_cost_too_much(buyer, person):
    about = "summary: Polishes zeppelins.\n"
    run = order(buyer, published(person(), EMPLOYER + about))
    save_private_team(owner=buyer, template=EMPLOYER + about)
    priced(person(), "per_run", 200_000, template=EMPLOYER + about)
    job = Job(search="zeppelins", goal="g", cap_micros=100_000)
    with pytest.raises(BadInput, match="cannot hire itself") as refused:
        hiring.choose(run, job)
    assert "The fee is $0.20" in str(refused.value)
    able = published(person(), EMPLOYER + about)
    assert hiring.choose(run, job).team == able.listing.slug


def test_a_search_passes_over_a_team_whose_stake_cannot_back_its_guarantee(person, root):
    about = TEAM + "summary: Polishes zeppelins.\n"
    priced(person(), "guaranteed", 50_000, template=about, cover_micros=40_000, stake_micros=39_999)
    job = Job(search="zeppelins", goal="g", cap_micros=100_000, accept=("python main.py",))
    with pytest.raises(BadInput, match="cannot guarantee another run"):
        hiring.choose(root, job)
    backed = priced(person(), "guaranteed", 50_000, template=about, cover_micros=40_000, stake_micros=40_000)
    assert hiring.choose(root, job).team == backed.listing.slug


def test_a_private_team_works_only_for_its_owners_own(buyer, person, root):
    own, strangers = (save_private_team(owner=each, template=EMPLOYER) for each in (buyer, person()))
    mine = order(buyer, save_private_team(owner=buyer, template=EMPLOYER.replace("trial", "mine")))
    for employer, version in (root, own), (mine, strangers):
        with pytest.raises(BadInput, match="is offered to you"):
            hire(employer, version)
    assert hire(mine, own).version == own


def test_a_hired_team_has_neither_memory_nor_skills_unless_its_employer_has(buyer):
    mine = order(buyer, save_private_team(owner=buyer, template=EMPLOYER))
    keen = EMPLOYER.replace("trial", "keen") + "memory: {}\noptional_tools: [skills]"
    belongings = equipping.belongings_of(hire(mine, save_private_team(owner=buyer, template=keen)))
    assert (belongings.memory, belongings.skills) == (None, None)


def test_a_guaranteed_team_cannot_hire(buyer, person):
    version = priced(person(), "guaranteed", template=EMPLOYER, cover_micros=50_000, stake_micros=50_000)
    with pytest.raises(Conflict, match="cannot hire teams or pay people"):
        order(buyer, version)
    with pytest.raises(Refusal, match="cannot have a guaranteed price"):
        set_price(user=version.listing.owner, listing=version.listing, price=Price.of(version.listing))


def test_a_pause_reaches_the_teams_that_were_hired(root, helper):
    child = hire(root, helper)
    steering.pause(run=root)
    assert leases.claim(child.pk) is None
    steering.resume(run=root)
    assert leases.claim(child.pk)


def test_the_buyer_is_told_before_the_launch_and_sees_the_hire_inside_its_employer(buyer, root, helper):
    assert "Hire solo, for up to $0.10" in buyer.browser.get(f"/teams/{root.version.listing.slug}/launch").text
    child = ended(hire(root, helper))
    ended(root)
    for path in f"/runs/{root.pk}", f"/runs/{root.pk}/receipt", f"/api/v1/runs/{root.pk}":
        assert str(child.pk) in buyer.browser.get(path, headers={"Authorization": f"Bearer {buyer.token}"}).text
    assert "Set aside by the run that hired it" in buyer.browser.get(f"/runs/{child.pk}/receipt").text
    assert [each["id"] for each in buyer.api.get("/api/v1/runs").json()["results"]] == [str(root.pk)]
    assert ratings.version_run_by(buyer, helper.listing) is evidence.typical(helper) is None


def test_what_a_withheld_run_asks_of_a_team_is_withheld_until_it_is_paid_for(buyer, person, helper):
    root = order(buyer, priced(person(), "per_success", template=EMPLOYER))
    child = ended(hire(root, helper), files={"main.py": b"print(42)"})
    paths = [f"/api/v1/runs/{root.pk}", f"/api/v1/runs/{child.pk}/events", f"/runs/{root.pk}", f"/runs/{child.pk}"]

    def shown():
        return ["a job" in (buyer.api if "api" in path else buyer.browser).get(path).text for path in paths]

    assert (shown(), bool(came_back(root)["files"])) == ([False] * 4, True)
    ended(root)
    assert shown() == [True] * 4


def test_a_higher_sum_is_a_new_permission(person):
    creator = person()
    before, after = (published(creator, EMPLOYER.replace("0.10", cap)).team for cap in ("0.10", "5"))
    added = permissions.added(before=before, after=after)
    assert [each.label for each in added] == ["Hire solo, for up to $5.00 of your cap each time"]


def test_a_wage_is_paid_once_at_the_share_that_was_shown(buyer, person, root):
    guest = person()
    question = ask_for_a_wage(root, guest, 50_000)
    Policy.objects.create(creator_share_bps=1_000)
    assert (fresh(root).reserved_micros, runs.audit()) == (50_000, [])
    for _ in range(2):
        waiting.reply(user=guest, question=question, text="Fine.")
    share = Sale.objects.get(kind="wage").shares.get()
    assert (share.wallet, share.amount_micros, runs.audit()) == (guest.wallet, 40_000, [])
    assert (ended(root).paid_micros, has(buyer), runs.audit()) == (60_000, 940_000, [])


@pytest.mark.parametrize("how", ["the buyer answers", "it is left to the team", "the run is stopped"])
def test_no_wage_is_paid_if(buyer, person, root, how):
    question = ask_for_a_wage(root, buyer if how == "the buyer answers" else person())
    if how != "the run is stopped":
        waiting.reply(user=question.person, question=question, text="Fine." if question.person == buyer else None)
    services.stop(run=root)
    assert (Sale.objects.count(), has(buyer), runs.audit()) == (0, 1_000_000, [])


def test_the_audit_finds_a_hire_that_was_charged_wrongly(root, helper):
    child = ended(hire(root, helper))
    Hire.objects.update(charged_micros=1)
    assert f"{root}: it was charged 1 micros for hire {child.pk}, which cost 60000." in runs.audit()
