"""The queue, sanctions, the role and the audit log."""

import asyncio
import csv
import io
import re
from contextlib import nullcontext
from unittest import mock

import pytest
from allauth.account.models import EmailAddress
from allauth.mfa.models import Authenticator
from asgiref.sync import async_to_sync, sync_to_async
from channels.layers import InMemoryChannelLayer
from django.core import mail
from django.db import IntegrityError, connection, transaction
from django.db.models.functions import Now
from django.test import Client

from marketplace import database
from marketplace.accounts import standing, tokens
from marketplace.accounts.models import Party
from marketplace.catalog import queries as catalog
from marketplace.catalog.models import Listing, Version
from marketplace.catalog.services import save_private_team
from marketplace.cli import commands, main
from marketplace.ledger.queries import balance
from marketplace.moderation import letters, log, reports, reviewing, roles, sanctions
from marketplace.moderation.models import Action, Letter
from marketplace.organisations.models import Organisation
from marketplace.refusals import Conflict, Forbidden
from marketplace.runs import leases, watching
from marketplace.runs import services as runs
from marketplace.runs.worker import Worker, _Carried
from marketplace.skills import releases
from marketplace.studio import drafts
from marketplace.web.views.operator import console
from tests.support.evidence import ended
from tests.support.listings import published, submitted, with_profile
from tests.support.operators import POET, logged, made_operator
from tests.support.runs import audit
from tests.support.skills import DOUBLE, skill


@pytest.fixture
def operator(person):
    return made_operator(person())


@pytest.fixture
def decide(operator, django_capture_on_commit_callbacks):
    def post(path, action, reason=""):
        with django_capture_on_commit_callbacks(execute=True):
            return operator.browser.post(f"/operator/{path}", {"action": action, "reason": reason})

    return post


def in_the_store(version):
    return catalog.in_the_store().filter(offered=version).exists()


def test_the_console_is_a_404_and_its_services_are_refused_to_anyone_else(buyer):
    version = submitted(buyer, POET)
    assert Client().get("/operator").url.endswith("?next=/operator")
    assert buyer.browser.put("/operator").status_code == 404
    assert buyer.browser.post(f"/operator/versions/{version.pk}", {"action": "approve"}).status_code == 404
    with pytest.raises(Forbidden):
        reviewing.approve_version(operator=buyer, version=version)


def test_the_queue_has_every_kind_oldest_first_in_pages(operator, buyer, monkeypatch):
    assert "Nothing is waiting" in operator.browser.get("/operator").text
    listing = published(buyer, POET).listing
    release = releases.submit(user=buyer, skill=skill(), licence="MIT")
    version = submitted(buyer, POET + "summary: Verse.")
    report = reports.file(user=None, address="", listing=listing, rating=None, cause="stolen", text="")
    monkeypatch.setattr(console, "ROWS_PER_PAGE", 2)

    def listed(query):
        return re.findall(r'"/operator/((?:skills|versions|reports)/[\w-]+)"', operator.browser.get(query).text)

    assert listed("/operator") == [f"skills/{release.pk}", f"versions/{version.pk}"]
    assert listed("/operator?page=2&only=%00") == listed("/operator?only=report") == [f"reports/{report.pk}"]
    assert listed("/operator?only=team") == [f"versions/{version.pk}"]
    sanctions.suspend(operator=operator, user=buyer, reason="Spam")
    assert listed("/operator") == [f"reports/{report.pk}"]


def test_a_version_is_shown_whole_against_the_last_approved_one(operator, buyer):
    published(buyer, POET)
    save_private_team(owner=buyer, template=POET.replace("verse", "a private draft"))
    version = submitted(buyer, POET.replace("verse", "<b>prose</b>\u202e") + "prompts: closed\nmemory: {}")
    page = operator.browser.get(f"/operator/versions/{version.pk}").text
    assert "Since version 1" in page
    assert re.search(r"<del [^>]*>  poet: {instructions: You write verse", page)
    assert 'id="line-5" data-new="5">  poet: {instructions: You write &lt;b&gt;prose&lt;/b&gt;⟦U+202E⟧' in page
    assert "U+202E right-to-left override" in page
    assert "Remember from one of your runs to the next" in page
    assert "a private draft" not in page
    assert operator.browser.get(f"/operator/versions/{version.listing.versions.get(number=2).pk}").status_code == 404


def test_a_version_is_decided_once(decide, operator, buyer):
    version = submitted(buyer, POET)
    assert decide(f"versions/{version.pk}", "approve").status_code == 302
    with pytest.raises(Conflict):  # `version` is as a second operator read it before the first decided
        reviewing.reject_version(operator=operator, version=version, reason="No")
    late = decide(f"versions/{version.pk}", "reject", "My long reason")
    assert (late.status_code, "My long reason" in late.text) == (409, True)
    assert in_the_store(version)
    subject = f"team {version.listing.slug} version 1"
    assert logged() == [("approve", subject, "", {"state": "in_review"}, {"state": "approved"})]
    assert [(each.to, each.subject) for each in mail.outbox] == [([buyer.email], "Your team was approved")]


def test_a_version_that_left_the_queue_meanwhile_is_not_approved(decide, operator, buyer):
    listing = published(buyer, POET).listing
    version = listing.versions.create(number=2, template=POET, notes="Small\u202e", state="in_review")
    assert re.search("Notes</a>.*U\\+202E", operator.browser.get(f"/operator/versions/{version.pk}").text)
    submitted(buyer, POET + "summary: Another.")
    queue = decide(f"versions/{version.pk}", "approve").url
    assert "taken that version out of review" in operator.browser.get(queue).text
    assert logged() == []


def test_a_rejection_needs_a_reason_which_the_creator_is_sent(decide, buyer):
    version = submitted(buyer, POET.replace("title: Poet", 'title: "Bcc: x@example.com"'))
    for action, reason, said in [
        ("reject", " ", "Give a reason"),
        ("reject", "x" * 2_001, "2,001"),
        ("", "", "Choose"),
    ]:
        refused = decide(f"versions/{version.pk}", action, reason)
        assert (refused.status_code, said in refused.text) == (400, True)
    decide(f"versions/{version.pk}", "reject", "Too\0 <short>\r\nBcc: y@example.com")
    version.refresh_from_db()
    [letter] = mail.outbox
    assert (version.state, version.rejected_for) == ("rejected", "Too\ufffd <short>\nBcc: y@example.com")
    assert version.rejected_for in letter.body
    assert "Too\ufffd &lt;short&gt;" in buyer.browser.get(re.search(r"/studio/\S+", letter.body)[0]).text
    assert (letter.recipients(), letter.message()["Bcc"]) == ([buyer.email], None)


def test_a_text_beyond_todays_limits_can_be_read_and_taken_down_but_not_approved(decide, operator, buyer):
    listing, too_much = published(buyer, POET).listing, f"facts: {{a: &a {'x' * 20_000}, b: [{'*a, ' * 60}]}}"
    old = listing.versions.create(number=2, template=POET + too_much, state="in_review", submitted_at=Now())
    page = operator.browser.get(f"/operator/versions/{old.pk}").text
    assert ("Not a valid team: facts" in page, len(re.findall("<ins [^>]*>facts", page))) == (True, 1)
    assert decide(f"versions/{old.pk}", "approve").status_code == 409
    assert decide(f"teams/{listing.slug}", "take_down", "Broken").status_code == 302
    assert decide(f"versions/{old.pk}", "reject", "Broken").status_code == 302
    assert Version.objects.get(pk=old.pk).state == "rejected"
    assert not catalog.in_the_store().filter(pk=listing.pk).exists()


def test_a_dead_mail_server_loses_neither_the_decision_nor_the_letter(decide, buyer):
    version = submitted(buyer, POET)
    with mock.patch.object(mail.EmailMessage, "send", side_effect=ConnectionRefusedError):
        assert decide(f"versions/{version.pk}", "approve").status_code == 302
    letters.send_due()
    assert (in_the_store(version), mail.outbox) == (True, [])
    Letter.objects.update(due_at=Now())
    letters.send_due()
    assert (len(mail.outbox), Letter.objects.count()) == (1, 0)


def test_a_skill_is_reviewed_and_taken_down(decide, operator, buyer):
    leaky = skill(code=DOUBLE + "KEY = 'ghp_" + "a1" * 18 + "'")
    release = releases.submit(user=with_profile(buyer), skill=leaky, licence="MIT")
    other = releases.submit(user=buyer, skill=skill("twice"), licence="MIT")
    assert re.search("Line 3</a>.*GitHub Token", operator.browser.get(f"/operator/skills/{release.pk}").text)
    decide(f"skills/{release.pk}", "approve")
    decide(f"skills/{other.pk}", "reject", "A copy")
    assert list(releases.offered()) == [release]
    assert list(operator.browser.get("/operator/skills?q=DOUB").context["page"]) == [release]
    decide(f"skills/{release.pk}", "take_down", "A key")
    assert decide(f"skills/{release.pk}", "take_down", "A key").status_code == 409
    assert [each.subject.removeprefix("Your skill was ") for each in mail.outbox] == [
        "approved",
        "rejected",
        "taken down",
    ]
    assert logged()[-1][2:] == ("A key", {"state": "approved"}, {"state": "taken_down"})


def test_taking_a_team_down_stops_its_runs_until_it_is_restored(decide, operator, person, buyer):
    version = published(person(), POET)
    queued, held = (runs.launch(user=buyer, version=version, goal="a", cap_micros=100_000) for _ in range(2))
    leases.claim(held.pk)
    path = f"teams/{version.listing.slug}"
    decide(path, "take_down", "Stolen")
    queued.refresh_from_db(), held.refresh_from_db()
    assert (queued.status, held.stop_requested, in_the_store(version)) == ("stopped", True, False)
    assert (balance(buyer.wallet).held_micros, audit()) == (100_000, [])
    assert "Stolen" in operator.browser.get(f"/operator/{path}").text
    assert decide(path, "take_down", "Again").status_code == 409
    decide(path, "restore")
    assert in_the_store(version)
    assert [line[0] for line in logged()] == ["take_down", "restore"]


def test_a_worker_stops_a_run_that_was_launched_as_its_team_was_taken_down(operator, person, buyer, model, monkeypatch):
    version = published(person(), POET)
    as_the_launch_read_it = catalog.latest_version(user=buyer, slug=version.listing.slug)
    sanctions.take_down(operator=operator, listing=version.listing, reason="Stolen")
    run = runs.launch(user=buyer, version=as_the_launch_read_it, goal="a", cap_micros=100_000)

    async def in_this_transaction(function, *arguments, **keywords):
        return await sync_to_async(function)(*arguments, **keywords)

    async def carry():
        worker._runs[run.pk] = _Carried(asyncio.current_task())
        await worker._carry(run.pk)
        await worker._connections.aclose()

    monkeypatch.setattr(database, "call", in_this_transaction)
    monkeypatch.setattr(Worker, "_keep_leases", mock.AsyncMock())  # its thread could not see this test's rows
    monkeypatch.setattr(Worker, "_look_for_runs", mock.AsyncMock())
    monkeypatch.setattr(watching, "get_channel_layer", InMemoryChannelLayer)
    worker = Worker()
    async_to_sync(carry)()
    run.refresh_from_db()
    assert (run.status, model.requests, balance(buyer.wallet).held_micros) == ("stopped", [], 0)


@pytest.mark.parametrize("is_the_team", [True, False])
def test_a_replay_is_closed_while_its_team_is_down_or_its_owner_suspended(is_the_team, operator, person, buyer):
    version = published(person(), POET)
    run, other = (runs.launch(user=buyer, version=version, goal="a", cap_micros=100_000) for _ in range(2))
    for each in (run, other):
        runs.stop(run=each)
    buyer.browser.post(f"/runs/{run.pk}/share")
    run.refresh_from_db()
    subject = {"listing": version.listing} if is_the_team else {"user": buyer}
    bar, lift = (sanctions.take_down, sanctions.restore) if is_the_team else (sanctions.suspend, sanctions.reinstate)
    bar(operator=operator, reason="Harmful", **subject)
    assert Client().get(f"/shared/{run.share_token}/events").status_code == 404
    refused = buyer.browser.post(f"/runs/{other.pk}/share", follow=True).text
    assert ("taken this team down" if is_the_team else "is suspended") in refused
    assert buyer.runs.exclude(share_token="").count() == 1
    lift(operator=operator, **subject)
    assert Client().get(f"/shared/{run.share_token}/events").status_code == 200


def test_a_suspended_persons_name_leaves_their_reviews_and_forks_of_their_teams(operator, person, buyer):
    origin, version = published(buyer, POET), published(person(), POET)
    Listing.objects.filter(pk=version.listing_id).update(forked_from=origin)
    ended(buyer, version)
    buyer.browser.post(f"/teams/{version.listing.slug}/rate", {"stars": "3"})
    assert Client().get(f"/teams/{version.listing.slug}").text.count(f"Creator {buyer.pk}") == 2
    sanctions.suspend(operator=operator, user=buyer, reason="An abusive name")
    page = Client().get(f"/teams/{version.listing.slug}").text
    assert (f"Creator {buyer.pk}" in page, "A buyer" in page, "Forked from" in page) == (False, True, True)


def test_a_suspended_person_adds_no_version_that_others_could_run(operator, buyer):
    organisation = Organisation.objects.create(name="Acme", party=Party.objects.create(kind="organisation"))
    organisation.memberships.create(user=buyer, role="member")
    draft = drafts.create(owner=buyer, text=POET)
    sanctions.suspend(operator=operator, user=buyer, reason="Spam")
    refused = buyer.browser.post(f"/studio/drafts/{draft.pk}/publish", {"revision": 1, "audience": organisation.pk})
    assert (refused.status_code, organisation.listings.count()) == (403, 0)


def test_a_suspended_creators_teams_leave_the_store(decide, operator, buyer):
    version = published(buyer, POET)
    decide(f"users/{buyer.pk}", "suspend", "Spam")
    assert (in_the_store(version), "Spam" in mail.outbox[0].body) == (False, True)
    assert "Spam" in operator.browser.get(f"/operator/users/{buyer.pk}").text
    decide(f"users/{buyer.pk}", "reinstate")
    assert in_the_store(version)
    assert logged()[0] == ("suspend", f"user {buyer.pk}", "Spam", {"suspended": False}, {"suspended": True})


def test_the_last_operator_is_never_suspended(decide, operator, person):
    other = made_operator(person())
    decide(f"users/{other.pk}", "suspend", "Left")
    assert other.browser.get("/operator").status_code == 404
    with pytest.raises(Forbidden):
        sanctions.suspend(operator=other, user=operator, reason="At the same moment")
    assert "This is the last operator" in decide(f"users/{operator.pk}", "suspend", "Me").text
    assert list(roles.operators()) == [operator]


def test_teams_and_users_are_found(operator, buyer):
    listing = published(buyer, POET).listing

    def found(kind, words):
        return list(operator.browser.get(f"/operator/{kind}", {"q": words}).context["page"])

    assert found("teams", f"POET {buyer.email}") == [listing]
    assert found("users", f"creator-{buyer.pk}") == [buyer]
    assert found("users", "%\0") == found("teams", "x" * 9_000) == []
    assert operator.browser.get(f"/operator/users/{10**30}").status_code == 404


@pytest.mark.parametrize("is_local", [True, False])
def test_the_role_goes_to_a_local_sign_up_but_never_to_a_squatter(is_local, buyer, settings):
    settings.LOCAL_MODE = is_local
    buyer.set_password("chosen at sign-up"), buyer.save(), buyer.browser.force_login(buyer)
    buyer.emailaddress_set.update(verified=False)
    EmailAddress.objects.create(user=buyer, email="elsewhere@example.com")
    Authenticator.objects.create(user=buyer, type="totp", data={})
    assert (roles.admit(user=buyer, as_operator=None), standing.is_verified(buyer)) == ([], False)
    roles.admit(user=buyer, as_operator=True)
    ways_in = [
        buyer.check_password("chosen at sign-up"),
        buyer.browser.get("/operator").status_code == 200,
        buyer.api.get("/api/v1/wallet").status_code == 200,
        buyer.emailaddress_set.count() == 2,
        buyer.authenticator_set.exists(),
    ]
    assert (ways_in, standing.is_verified(buyer), roles.is_operator(buyer)) == ([is_local] * 5, True, True)
    roles.admit(user=buyer, as_operator=False)
    assert not roles.is_operator(buyer)
    assert [(each.who, each.kind) for each in log.find()] == [
        ("the command line", "revoke_role"),
        ("the command line", "grant_role"),
    ]


def test_the_command_gives_and_takes_back_the_role_and_prints_the_token_last(monkeypatch, capsys):
    monkeypatch.setattr(commands, "attached", nullcontext)
    for flags, is_operator in [(["--operator"], True), ([], True), (["--no-operator"], False)]:
        assert main(["user", "new@example.com", *flags]) == 0
        user = tokens.presented(f"Bearer {capsys.readouterr().out.splitlines()[-1]}").user
        assert (user.is_operator, standing.is_verified(user)) == (is_operator, True)


@pytest.mark.parametrize("statement", ["UPDATE {} SET reason = ''", "DELETE FROM {}", "TRUNCATE {}"])
def test_the_database_refuses_to_change_the_log(statement, operator):
    connection.check_constraints()
    with pytest.raises(IntegrityError, match="append-only"), transaction.atomic(), connection.cursor() as cursor:
        cursor.execute(statement.format(Action._meta.db_table))


def test_the_log_is_filtered_and_safe_in_a_spreadsheet(decide, operator, buyer, monkeypatch):
    decide(f"users/{buyer.pk}", "suspend", '=HYPERLINK("x"),\n中文')
    decide(f"users/{buyer.pk}", "reinstate")

    def kinds(**query):
        return [each.kind for each in operator.browser.get("/operator/log", query).context["page"]]

    assert kinds(about=f"user {buyer.pk}") == kinds(by=operator.pk, since="2020-01-01") == ["reinstate", "suspend"]
    assert kinds(about="use") == kinds(until="2020-01-01") == []
    assert operator.browser.get("/operator/log.csv", {"by": 10**30, "about": "\0", "since": "x"}).status_code == 400
    text = operator.browser.get("/operator/log.csv?kind=suspend").content.decode("utf-8-sig")
    [row] = csv.DictReader(io.StringIO(text))
    assert (row["who"], row["why"]) == (f"user {operator.pk}", '\'=HYPERLINK("x"),\n中文')
    assert "@" not in operator.browser.get("/operator/log.csv").text
    monkeypatch.setattr(log, "MAX_CSV_ROWS", 2)
    assert "this would have 3" in operator.browser.get("/operator/log.csv").text
