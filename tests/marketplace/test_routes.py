"""Every route, as a visitor, a stranger, a member, the owner and an operator. The table is routes.txt."""

import re
import uuid
from dataclasses import dataclass
from pathlib import Path

import pytest
from allauth.account.models import EmailConfirmationHMAC
from allauth.mfa.recovery_codes.internal.auth import RecoveryCodes
from allauth.mfa.totp.internal.auth import TOTP, generate_totp_secret
from asgiref.sync import async_to_sync
from asgiref.testing import ApplicationCommunicator
from channels.routing import URLRouter
from django.db import connection, transaction
from django.test import Client
from django.test.client import ClientHandler
from django.test.utils import CaptureQueriesContext
from django.urls import get_resolver
from django.utils import timezone

from agents_runtime.core.events import Asked, Checked
from agents_runtime.core.memory import Note
from agents_runtime.core.tools import Grants
from agents_runtime.engine.terms import Terms
from agents_runtime.workspace.files import reference
from marketplace.accounts import addresses
from marketplace.api import sockets
from marketplace.bounties import rules
from marketplace.catalog.services import save_private_team
from marketplace.contests import services as contests
from marketplace.contests.models import Contest
from marketplace.installs import services as installs
from marketplace.ledger import services as ledger
from marketplace.measurements import batches
from marketplace.moderation import reports
from marketplace.organisations import invitations
from marketplace.payments.models import Event
from marketplace.races.models import Race
from marketplace.ratings import services as ratings
from marketplace.runs import drafts as check_drafts
from marketplace.runs import equipping, leases, services, sharing
from marketplace.skills import releases
from marketplace.skills import services as skills
from marketplace.studio import drafts
from marketplace.vault import model_keys
from marketplace.vault import services as vault
from tests.support import bounties, deals, runs
from tests.support.accounts import give_password, reauthenticate
from tests.support.carrying import carried
from tests.support.improvements import improvement_of
from tests.support.listings import published, submitted
from tests.support.measuring import measured, stored_suite
from tests.support.memory import on_this_thread
from tests.support.organisations import organisation
from tests.support.skills import skill
from tests.support.teams import team

PEOPLE = ("visitor", "stranger", "member", "owner", "operator")
STEP = "- {id: one, role: writer, ask: hello}"
_HANDLER = ClientHandler(enforce_csrf_checks=False)  # one for all, so that the middleware is made once
_HOUSEKEEPING = (
    'django_session|accounts_apitoken" SET "last_used|memories_memory" WHERE .*"fades_at" <='
    "|mfa_authenticator"  # allauth notes that the recovery codes were seen
    '|receipts_(key|receipt)|bounties_bounty" SET "receipt" ='  # each is made when it is first needed
)
_WRITES = re.compile(f'(INSERT INTO|UPDATE|DELETE FROM) "(?!{_HOUSEKEEPING})')


@dataclass(frozen=True)
class Row:
    method: str
    route: str
    names: dict
    expected: tuple

    def address(self, things):
        return "/" + re.sub(r"<(\w+)>", lambda found: str(things[self.names.get(found[1], found[1])]), self.route)


def table():
    for line in Path(__file__).with_name("routes.txt").read_text().splitlines():
        if line.startswith("["):
            expected = tuple(line.strip("[]").split())
        elif line and not line.startswith("#"):
            methods, route, *names = line.split()
            for method in methods.split(","):
                yield Row(method, route.lstrip("/"), dict(each.split("=") for each in names), expected)


def routes(patterns, prefix=""):
    for each in patterns:
        route = prefix + re.sub(r"\(\?P(<\w+>)[^)]*\)|[$^]|(?<=<)\w+:", r"\1", str(each.pattern))
        yield from routes(each.url_patterns, route) if hasattr(each, "url_patterns") else [route]


def test_the_table_has_every_route():
    in_the_table = {row.route.partition("?")[0] for row in table()}
    assert in_the_table == {*routes(get_resolver().url_patterns), *routes(sockets.routes)}


@pytest.fixture
def people(person, monkeypatch, settings):
    on_this_thread(monkeypatch)
    monkeypatch.setattr("channels.db.close_old_connections", lambda: None)  # it would end the test's transaction
    settings.CHANNEL_LAYERS = {"default": {"BACKEND": "channels.layers.InMemoryChannelLayer"}}
    everyone = {name: person() for name in PEOPLE[1:]}
    everyone["operator"].is_operator = True
    for each in everyone.values():
        give_password(each)
        reauthenticate(each.browser)
    return {"visitor": None, **everyone}


@pytest.fixture
def things(people, person, model):
    owner, member = people["owner"], people["member"]
    firm = organisation(owner, member, micros=1_000_000)
    found = of_teams(owner, member, firm, model) | of_the_account(owner, member, firm, person())
    found |= of_scores(owner, found) | of_batches(owner, found)
    return found | of_contests(owner, person()) | of_bounties(owner, member)


def of_teams(owner, member, firm, model):
    public = published(owner, team(STEP, "public") + "licence: MIT\n")
    kept = {"user": owner, "version": public, "grants": Grants(), "inputs": {}, "cap_micros": 1}
    own_install, install = installs.install(**kept), installs.install(**kept, organisation=firm)
    published(owner, f"{public.template}summary: An update.\n")
    unreviewed = submitted(owner, f"{public.template}summary: Not reviewed.\n")
    model.replies("Hello.")
    carried(services.launch(user=member, version=public, goal="a goal", cap_micros=50_000))
    rating = ratings.rate(user=member, listing=public.listing, stars=3, text="Fine.", now=timezone.now())
    report = reports.file(user=member, address="", listing=public.listing, rating=None, cause="other", text="Odd.")
    return of_runs(owner, public, firm) | {
        "slug": public.listing.slug,
        "unlisted": published(owner, team(STEP, "closed") + "prompts: closed\n", "unlisted").listing.slug,
        "private": save_private_team(owner=owner, template=team(STEP, "private")).listing.slug,
        "shared": save_private_team(owner=owner, template=team(STEP, "shared"), organisation=firm).listing.slug,
        "number": 1,
        "unreviewed": unreviewed.number,
        "version_id": unreviewed.pk,
        "own_install": own_install.pk,
        "install_id": install.pk,
        "draft_id": drafts.create(owner=owner, text=team(STEP)).pk,
        "improvement_id": improvement_of(owner).pk,
        "rating_id": rating.pk,
        "report_id": report.pk,
        "handle": owner.profile.handle,
    }


def of_scores(owner, found):
    suite, run = stored_suite([2]), owner.runs.get(pk=found["run_id"])
    score = measured(run.version, suite, 1, run=lambda: run)
    offered = measured(run.version.listing.versions.get(number=2), suite, 1)
    private = measured(owner.listings.get(slug=found["private"]).versions.get(), suite, 1)
    return {"score_id": score.pk, "private_score": private.pk, "measured_id": run.pk, "board": offered.suite.slug}


def of_batches(owner, found):
    own, version = stored_suite([3], owner=owner), owner.listings.get(slug=found["private"]).versions.get()
    batch = batches.start(user=owner, version=version, suite=own, cap_micros=50_000)
    return {"batch_id": batch.pk, "own_suite": own.slug, "stores_suite": stored_suite([4]).slug}


def of_contests(owner, outsider):
    guaranteed = deals.priced(owner, "guaranteed", cover_micros=50_000, stake_micros=50_000)
    run = deals.ended(deals.order(outsider, guaranteed), "acceptance_failed")
    contest = contests.contest(user=owner, run=run, side=Contest.Side.GUARANTOR, reason="Odd.", now=timezone.now())
    return {"guaranteed_run": run.pk, "contest_id": contest.pk}


def of_runs(owner, version, firm):
    order = {"user": owner, "version": version, "goal": "a goal", "cap_micros": 50_000, "organisation": firm}
    lease, ended = leases.claim(services.launch(**order).pk)
    runs.write_file(lease, "notes.md", b"Notes")
    check = Checked(step="s", title="t", round=1, command="c", passed=True, output="", screenshot=reference(b"Notes"))
    runs.write(lease, check)
    seq = ended.entries.get(type="check").seq
    leases.release(lease)
    services.stop(run=ended)
    ended.refresh_from_db()
    sharing.share(run=ended)
    ended.refresh_from_db()
    async_to_sync(equipping.belongings_of(ended).memory.keep)(Note("fact", "A fact."))
    lease, live = leases.claim(services.launch(**order, terms=Terms(people={"critic": "guest@example.com"})).pk)
    runs.write(lease, Asked(step="q", role="Writer", text="Which?"))
    return {
        "run_id": ended.pk,
        "token": ended.share_token,
        "seq": seq,
        "path": "notes.md",
        "memory_id": owner.memories.get().pk,
        "live_run": live.pk,
        "race_id": Race.objects.create(first=ended, second=live).pk,
        "seat": live.seats.get().token,
        "question_id": live.questions.get().pk,
        "checks_draft": check_drafts.start(user=owner, goal="a goal").pk,
        "kind": "row",
        "rest": "nothing",
    }


def of_bounties(owner, member):
    bounties.won(bounty := bounties.post(owner, 100_000), member)
    rule = rules.add(user=owner, listing=bounties.team_of(owner), cap_micros=1, monthly_budget_micros=1)
    return {"bounty_id": bounty.pk, "delivered": "main.py", "rule_id": rule.pk}


def of_the_account(owner, member, firm, outsider):
    skills.add(owner_id=owner.pk, run_id=uuid.uuid4(), skill=skill(), after=None)
    release, unreviewed = (releases.submit(user=owner, skill=skill(name), licence="MIT") for name in ("one", "two"))
    releases.approve(release=release)
    secret, _ = vault.save(owner=owner, host="a.example", header="X-Key", value="long-enough", now=timezone.now())
    TOTP.activate(owner, generate_totp_secret())
    RecoveryCodes.activate(owner)
    terms = {"role": "member", "monthly_limit_micros": None}
    to_owner = invitations.invite(by=outsider, organisation=organisation(outsider), address=owner.email, **terms)
    return {
        "name": "double",
        "version": 1,
        "release_id": release.pk,
        "unreviewed_release": unreviewed.pk,
        "secret_id": secret.pk,
        "top_up_id": ledger.wallet_of(firm.party).top_ups.create(amount_micros=1, state="expired").pk,
        "key_id": model_keys.save(owner=owner, url="https://a.example", key="long-enough", now=timezone.now()).pk,
        "event_id": Event.objects.create(id="evt_1").pk,
        "wallet_id": owner.wallet.pk,
        "token_id": owner.tokens.get().pk,
        "user_id": owner.pk,
        "address_change": addresses.key_to_change(user=owner, to="new@example.com"),
        "confirmation": EmailConfirmationHMAC(outsider.emailaddress_set.create(email="other@example.com")).key,
        "uidb36": "1",
        "key": "expired",
        "organisation_id": firm.pk,
        "membership_id": member.memberships.get().pk,
        "invitation_id": invitations.invite(by=owner, organisation=firm, address="new@example.com", **terms).pk,
        "invitation_to_owner": to_owner.pk,
    }


def attempt(user, method, address):
    """What the person gets, and whether anything was written. It is all undone."""
    if method == "WS":
        return async_to_sync(connect)(user, address), False
    client = Client(raise_request_exception=False)
    client.handler = _HANDLER
    body = {"content_type": "application/json"} if address.startswith("/api/") and method != "GET" else {}
    if user and address.startswith("/api/"):
        client.defaults["HTTP_AUTHORIZATION"] = f"Bearer {user.token}"
    elif user:
        client.cookies.update(user.browser.cookies)
    connection.queries_log.clear()  # once it is full, nothing more would be captured
    with transaction.atomic(), CaptureQueriesContext(connection) as queries:
        answer = getattr(client, method.lower())(address, **body)
        wrote = any(_WRITES.match(each["sql"]) for each in queries)
        transaction.set_rollback(True)
    if answer.status_code == 401 or answer.get("Location", "").startswith("/accounts/login/"):
        return "login", wrote
    is_in = answer.status_code < 400 or answer.status_code in (400, 409) or address == "/healthz"
    return "in" if is_in else str(answer.status_code), wrote


async def connect(user, address):
    headers = [(b"authorization", f"Bearer {user.token}".encode())] if user else []
    scope = {"type": "websocket", "path": address, "query_string": b"", "headers": headers}
    socket = ApplicationCommunicator(URLRouter(sockets.routes), scope)
    await socket.send_input({"type": "websocket.connect"})
    answer = await socket.receive_output(60)
    await socket.send_input({"type": "websocket.disconnect", "code": 1000})
    await socket.wait(60)
    return "in" if answer["type"] == "websocket.accept" else "404"


def test_each_person_gets_what_the_table_says_and_only_a_permitted_post_writes(people, things):
    faults, rows = [], list(table())
    for row in rows:
        got, wrote = zip(*(attempt(user, row.method, row.address(things)) for user in people.values()), strict=True)
        if got != row.expected:
            faults.append(f"{row.method} {row.route} {row.names}: {got}")
        for name, outcome, has_written in zip(PEOPLE, got, wrote, strict=True):
            if has_written and (row.method == "GET" or outcome != "in"):
                faults.append(f"{row.method} {row.route} wrote for the {name}")

    listed = {(row.route, row.method) for row in rows}
    for row in {row.route: row for row in rows if row.method != "WS"}.values():
        user = people[PEOPLE[max(at for at, outcome in enumerate(row.expected) if outcome == "in" or at == 1)]]
        for method in ("GET", "POST"):
            if (row.route, method) not in listed and attempt(user, method, row.address(things))[0] != "405":
                faults.append(f"{method} {row.route} answers, and is missing from the table")
    assert not faults, "\n".join(faults)
