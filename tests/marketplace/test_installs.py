"""Installing pins a version and its settings; an update asks again for whatever is new."""

import pytest
from django.utils import timezone

from agents_runtime.core.tools import Grants
from agents_runtime.template import parse_team
from agents_runtime.tools import catalogue
from marketplace.catalog import drafting, permissions, publishing
from marketplace.catalog.services import save_private_team
from marketplace.installs import services
from marketplace.installs.models import Install
from marketplace.refusals import Refusal
from marketplace.runs import leases
from marketplace.runs import services as runs
from marketplace.runs.models import Run
from marketplace.runs.orders import order_of
from marketplace.vault import services as vault
from tests.support.listings import published, submitted
from tests.support.organisations import organisation
from tests.support.runs import audit, write_file
from tests.support.teams import team

FIRST = team("- {id: one, role: writer, ask: '{{ goal }} in {{ words }} words'}") + (
    "inputs: {words: {type: integer, default: 10, max: 100}}\noptional_tools: [fetch]\nhosts: [a.example]\n"
)
SECOND = FIRST.replace("max: 100", "max: 20").replace("a.example", "b.example") + "tools: [skills]\n"
SAVED = {"cap": "0.07", "input-words": "50", "grant": "fetch", "host": "a.example"}


@pytest.fixture
def creator(person):
    return person()


@pytest.fixture
def first(creator):
    return published(creator, FIRST)


def install(user, version, **more):
    answer = user.browser.post(f"/teams/{version.listing.slug}/install", {"version": version.number, **SAVED, **more})
    assert answer.status_code == 302, answer.text
    return Install.objects.latest("created_at")


def launch(user, version, **terms):
    body = {"team": version.listing.slug, "goal": "a goal", "cap_micros": 50_000, **terms}
    return user.api.post("/api/v1/runs", body, content_type="application/json")


def test_an_install_stays_on_its_version_and_fills_in_each_launch(buyer, creator, first):
    kept = install(buyer, first)
    published(creator, SECOND)

    form = buyer.browser.get(f"/teams/{first.listing.slug}/launch").context["form"]
    assert (form["cap"].value(), form.grants, form.team.text) == ("0.07", kept.grants, FIRST)
    run = Run.objects.get(pk=launch(buyer, first).json()["id"])
    assert run.version == first
    assert order_of(run).inputs == {"words": "50"}
    assert order_of(run).terms.grants == Grants(tools=["fetch"], hosts=["a.example"])

    run = Run.objects.get(pk=launch(buyer, first, inputs={"words": "7"}, grants={}).json()["id"])
    assert (order_of(run).inputs, order_of(run).terms.grants) == ({"words": "7"}, Grants())


def test_an_update_shows_the_change_and_asks_for_each_new_permission(buyer, creator, first):
    kept = install(buyer, first)
    begun = Run.objects.get(pk=launch(buyer, first).json()["id"])
    second = published(creator, SECOND)
    address, skills = f"/agents/{kept.pk}/update", "Read, call and add to your skills"

    page = buyer.browser.get(address)
    asked = [(each.key, each.is_needed) for each in page.context["requests"]]
    assert asked == [(skills, True), ("Reach b.example", False)]
    assert "Your saved words will be dropped" in page.text
    refused = buyer.browser.post(address, {"version": 2, "accept": "Reach b.example"})
    assert f"cannot work unless you allow: {skills}" in refused.text
    assert buyer.browser.post(address, {"version": 2, "accept": skills}).status_code == 302

    kept.refresh_from_db()
    assert (kept.version, kept.grants, kept.inputs) == (second, Grants(tools=["fetch", "skills"]), {})
    runs.stop(run=begun)
    begun.refresh_from_db()
    assert runs.continue_run(run=begun, cap_micros=50_000).version == first


def test_a_tool_that_was_withheld_is_asked_for_when_it_becomes_needed(buyer, creator, first):
    kept = install(buyer, first, grant=[])
    second = published(creator, FIRST.replace("optional_tools", "tools"))
    with pytest.raises(Refusal, match="allow: Use the tool fetch"):
        services.update(user=buyer, install=kept, version=second, accepted=[])


def test_every_tool_that_needs_a_grant_is_a_permission():
    toolbox = catalogue.toolbox((), drafting.tools_of(None))
    names = [*toolbox.ready, *toolbox.missing]
    asking = parse_team(FIRST + f"tools: {names}\n")
    assert {each.tool for each in permissions.asked_by(asking)} - {""} == {*asking.to_grant(toolbox), *toolbox.missing}


def test_nobody_installs_updates_or_launches_a_version_that_they_were_not_shown(buyer, person, creator, first):
    kept, slug, other = install(buyer, first), first.listing.slug, person()
    published(creator, FIRST + "summary: Second.\n")
    published(creator, FIRST + "summary: Third.\n")
    submitted(creator, FIRST + "summary: Not reviewed.\n")

    for seen in (2, 4, "x"):
        sent = {"version": seen, "goal": "my goal", **SAVED}
        assert "has changed since" in other.browser.post(f"/teams/{slug}/install", sent).text
        assert "has changed since" in buyer.browser.post(f"/agents/{kept.pk}/update", sent).text
        page = buyer.browser.post(f"/teams/{slug}/launch", sent).text
        assert "now on version 3" in page
        assert "my goal" in page
    assert (Run.objects.count(), Install.objects.get().version) == (0, first)

    for seen in (1, 3):
        buyer.browser.post(f"/teams/{slug}/launch", {"version": seen, "goal": "my goal", **SAVED})
    assert sorted(Run.objects.values_list("version__number", flat=True)) == [1, 3]


def test_a_withdrawn_version_starts_nothing_new_and_keeps_its_history(buyer, creator, first):
    second = published(creator, FIRST + "summary: Second.\n")
    kept = install(buyer, second)
    begun = Run.objects.get(pk=launch(buyer, second).json()["id"])
    runs.stop(run=begun)
    publishing.withdraw(user=creator, version=second)

    assert "has withdrawn version 2" in launch(buyer, second).json()["error"]["message"]
    assert "has withdrawn version 2" in buyer.browser.get("/agents").text
    assert buyer.browser.get(f"/runs/{begun.pk}/receipt").status_code == 200
    assert runs.continue_run(run=Run.objects.get(pk=begun.pk), cap_micros=50_000).version == second
    buyer.browser.post(f"/agents/{kept.pk}/update", {"version": 1})
    assert launch(buyer, first).json()["team_version"] == 1


def test_a_team_that_turns_private_stays_in_the_list_and_says_why_it_cannot_run(buyer, creator, first):
    kept = install(buyer, first)
    publishing.set_visibility(user=creator, listing=first.listing, visibility="private")
    for address in ("/agents", f"/agents/{kept.pk}"):
        assert "no longer offered to you" in buyer.browser.get(address).text
    assert launch(buyer, first).status_code == 409


@pytest.mark.parametrize(
    ("sent", "cause"),
    [
        ({"cap": "lots"}, "lots"),
        ({"cap": "0"}, "A cap is above $0"),
        ({"input-words": "101"}, "at most 100"),
        ({"grant": "email"}, "does not use a tool"),
        ({"host": "b.example"}, "does not ask for the host"),
        ({"organisation": "\x00"}, "not a member"),
    ],
)
def test_bad_settings_are_refused_by_their_cause(buyer, first, sent, cause):
    answer = buyer.browser.post(f"/teams/{first.listing.slug}/install", {"version": 1, **SAVED, **sent})
    assert answer.status_code == 400
    assert cause in answer.text
    assert not Install.objects.exists()


def test_installs_are_counted_once_each_and_never_the_creators(buyer, creator, first):
    install(creator, first)
    kept = install(buyer, first)
    again = buyer.browser.post(f"/teams/{first.listing.slug}/install", {"version": 1, **SAVED})
    assert "already in your agents" in again.text
    first.listing.refresh_from_db()
    assert first.listing.install_count == 1
    assert [buyer.browser.post(f"/agents/{kept.pk}/uninstall").status_code for _ in range(2)] == [302, 404]
    first.listing.refresh_from_db()
    assert first.listing.install_count == 0


def test_members_share_an_install_and_a_wallet_within_their_monthly_limits(person, creator, first):
    owner, member = person(), person()
    firm = organisation(owner, member, micros=500_000, limit_micros=120_000)
    refused = member.browser.post(
        f"/teams/{first.listing.slug}/install", {"version": 1, "organisation": firm.pk, **SAVED}
    )
    assert "Only an owner installs" in refused.text
    install(owner, first, organisation=firm.pk)
    published(creator, SECOND)

    answers = [launch(member, first, organisation=str(firm.pk)) for _ in range(3)]
    assert [answer.status_code for answer in answers] == [201, 201, 402]
    assert "$0.02 is left of your monthly limit of $0.12" in answers[2].json()["error"]["message"]
    run = Run.objects.get(pk=answers[0].json()["id"])
    assert (run.version, run.wallet.party, run.owner) == (first, firm.party, member)

    runs.stop(run=run)  # it spent nothing, so its cap is free again
    run.refresh_from_db()
    assert runs.continue_run(run=run, cap_micros=70_000).wallet == run.wallet
    with pytest.raises(Refusal, match=r"\$0.00 is left"):
        runs.continue_run(run=run, cap_micros=50_000)
    member.memberships.all().delete()
    with pytest.raises(Refusal, match="not a member"):
        runs.continue_run(run=run, cap_micros=50_000)
    assert launch(member, first, organisation=str(firm.pk)).status_code == 404
    assert audit() == []


def test_last_months_runs_leave_the_limit_whole(person, first):
    owner, member = person(), person()
    firm = organisation(owner, member, micros=500_000, limit_micros=50_000)
    assert [launch(member, first, organisation=str(firm.pk)).status_code for _ in range(2)] == [201, 402]
    Run.objects.update(created_at="2020-01-31T23:59:59Z")
    assert launch(member, first, organisation=str(firm.pk)).status_code == 201


def test_a_change_names_a_newer_version_and_runs_only_the_one_that_was_shown(buyer, creator, first):
    run = Run.objects.get(pk=launch(buyer, first).json()["id"])
    lease, _ = leases.claim(run.pk)
    write_file(lease, "main.py", b"print(1)")
    leases.release(lease)
    runs.stop(run=run)
    address, sent = f"/runs/{run.pk}/change", {"goal": "more of it", "cap": "0.05"}
    assert 'name="version" value="1"' in buyer.browser.get(address).text
    second = published(creator, FIRST.replace("a.example", "b.example"))

    page = buyer.browser.post(address, {**sent, "version": 1}).text
    assert [each for each in ("now on version 2", "asks to: Reach b.example.", "more of it") if each not in page] == []
    buyer.browser.post(address, {**sent, "version": 2})
    assert run.children.get().version == second


@pytest.mark.parametrize("granted", [{"grant": "skills"}, {"grant": "save_team"}, {"host": "a.example"}])
def test_an_organisations_install_cannot_give_away_what_is_a_members_own(person, creator, granted):
    version = published(creator, FIRST.replace("[fetch]", "[fetch, skills, save_team]"))
    owner, member = person(), person()
    firm = organisation(owner, member, micros=500_000)
    vault.save(owner=member, host="a.example", header="X-Key", value="the-value-of-a-secret", now=timezone.now())
    kept, paid_by = install(owner, version, organisation=firm.pk, **{"host": [], **granted}), str(firm.pk)

    refused = launch(member, version, organisation=paid_by).json()["error"]
    assert f"grants {next(iter(granted.values()))}, which would reach your own" in refused["message"]
    assert launch(member, version, organisation=paid_by, grants=kept.granted).status_code == 201


def test_an_organisation_is_told_why_it_cannot_install_its_owners_unreviewed_version(creator, first):
    sent = {"version": 2, "organisation": organisation(creator).pk, **SAVED}
    save_private_team(owner=creator, template=FIRST + "summary: Not reviewed.\n")
    assert "could not run this version" in creator.browser.post(f"/teams/{first.listing.slug}/install", sent).text
