"""Export and deletion. All that Ada writes holds MINE, so a test can search a whole zip or database for it."""

import io
import json
import uuid
import zipfile
from copy import copy
from datetime import timedelta

import pytest
from allauth.mfa.totp.internal.auth import TOTP
from django.apps import apps
from django.contrib.sessions.models import Session
from django.core.cache import cache
from django.db import connection
from django.test import Client
from django.utils import timezone

from agents_runtime.core.events import Asked, CallSettled, Reviewed, RunEnded
from agents_runtime.core.outcome import StopReason
from agents_runtime.core.tools import Grants
from agents_runtime.engine.terms import Terms
from agents_runtime.verify.acceptance import Acceptance
from agents_runtime.workspace.files import reference
from marketplace.accounts import profiles
from marketplace.accounts.models import Party, User
from marketplace.bounties import posting, rules
from marketplace.catalog.models import Listing, Version
from marketplace.catalog.services import save_private_team
from marketplace.contests import services as contests
from marketplace.doors import repeats
from marketplace.doors.models import TaskContext
from marketplace.installs import services as installs
from marketplace.ledger import services as ledger
from marketplace.ledger.models import Account, Transfer
from marketplace.measurements import batches
from marketplace.moderation import letters, reports
from marketplace.notifications import endpoints, telling
from marketplace.organisations import invitations
from marketplace.personal_data import deletion, export, leftovers
from marketplace.personal_data.holdings import EXEMPT, HOLDINGS
from marketplace.personal_data.models import Erasure
from marketplace.races.models import Race
from marketplace.ratings import services as ratings
from marketplace.refusals import Conflict, Forbidden
from marketplace.runs import files, leases, seats, services, shared_wallets, sharing, uploads
from marketplace.skills import releases
from marketplace.skills import services as skills
from marketplace.studio import drafts
from marketplace.triggers import services as triggers
from marketplace.vault import model_keys
from marketplace.vault import services as vault
from tests.support import bounties, runs
from tests.support.accounts import give_password, reauthenticate, sign_up
from tests.support.improvements import improvement_of
from tests.support.listings import published, submitted
from tests.support.measuring import stored_suite
from tests.support.orders import zipped
from tests.support.organisations import organisation
from tests.support.skills import skill

MINE = "zzmine"
MY_CHECKS = Acceptance(rows=[{"run": MINE, "expect": MINE}])
TOTP_KEY = "JBSWY3DPEHPK3PXP"


def team(name, instructions="You write.", more=""):
    roles = f"roles: {{writer: {{instructions: {instructions}}}}}"
    return (
        f"format: 1\nname: {name}\nsummary: Writes a line.\n{more}{roles}\nsteps: [{{id: s, role: writer, ask: go}}]\n"
    )


def ended_run(user, version, words="a goal", content=b"common", **more):
    run = services.launch(user=user, version=version, goal=words, cap_micros=50_000, **more)
    lease, _ = leases.claim(run.pk)
    call = runs.reserve(lease, 900, role=words)
    runs.write(lease, CallSettled(call=call, outcome="answered", charged_micros=700, detail=words), text="REPLAY ONLY")
    runs.write(lease, Asked(step="q", role="Writer", text=words))
    runs.write(lease, Reviewed(step="s", title="t", round=1, reviewer="r", verdict="approved", reasons=[words]))
    delivered = {"own.txt": content, "common.txt": b"common"}
    for path, written in delivered.items():
        runs.write_file(lease, path, written)
    amounts = {"cap_micros": 50_000, "spent_micros": 700}
    outcome = {"status": "succeeded", "stop_reason": StopReason.COMPLETED, "verdict": "unchecked", "detail": words}
    runs.write(lease, RunEnded(**amounts, **outcome, outputs={"s": words}, files=files.keep(delivered)))
    run.refresh_from_db()
    return run


@pytest.fixture
def ada(person, buyer):
    """She has used every part of the store, and `buyer` has dealt with her."""
    cache.clear()
    ada, now = person(), timezone.now()
    ada.email = f"{MINE}@example.com"
    ada.emailaddress_set.update(email=ada.email)
    give_password(ada)
    profiles.save(user=ada, handle=MINE, name=MINE, about=MINE)
    TOTP.activate(ada, TOTP_KEY)
    vault.save(owner=ada, host=f"{MINE}.example.com", header="X-Key", value="the-value-of-a-secret", now=now)
    model_keys.save(owner=ada, url=f"https://{MINE}.example.com/v1", key="the-value-of-a-secret", now=now)
    drafts.create(owner=ada, text=MINE)
    posting.cancel(bounty=bounties.post(ada, title=MINE, goal=MINE, checks=MY_CHECKS, idempotency_key=MINE), now=now)
    entry = bounties.enter(ada, bounties.post(buyer, 100_000), listing=bounties.team_of(ada, team(f"{MINE}-entered")))
    services.stop(run=entry.run)
    rules.add(user=ada, listing=entry.run.version.listing, cap_micros=1, monthly_budget_micros=1, words=MINE)

    theirs = ada.bought = published(buyer, team("theirs", "A CLOSED PROMPT", "prompts: closed\n"))
    upload = uploads.save(user=ada, data=zipped({"notes.txt": f"{MINE} uploaded"}), name=f"{MINE}.zip")
    ada.run = ended_run(ada, theirs, MINE, MINE.encode(), upload=upload, idempotency_key=MINE)
    sharing.share(run=ada.run)
    Race.objects.create(first=ada.run, second=entry.run)
    install = installs.install(user=ada, version=theirs, grants=Grants(), inputs={}, cap_micros=1_000)
    triggers.add(user=ada, install=install, name=MINE, goal=MINE, cap_micros=1, monthly_cap_micros=1, now=now)
    endpoints.ping(endpoint=endpoints.add(owner=ada, url=f"https://{MINE}.example.com", topics=["run.ended"])[0])
    telling.choose_mail(user=ada, on_end="never")
    repeats.once(user=ada, key=MINE, request={}, act=str)
    TaskContext.objects.create(run=ada.run, name=MINE)
    rating = ratings.rate(user=ada, listing=theirs.listing, stars=4, text=MINE, now=now)
    ratings.reply(user=buyer, rating=rating, text="THEIR WORDS", now=now)
    reports.file(user=ada, address="", listing=theirs.listing, rating=None, cause="other", text=MINE)
    contests.withdraw(contest=contests.contest(user=ada, run=ada.run, reason=MINE, now=now))
    letters.post(ada, "News", MINE, reason="", path="/")
    remembered = {"kind": "fact", "importance": 1, "keywords": "", "used_at": now, "fades_at": now}
    ada.memories.create(listing=theirs.listing, text=MINE, **remembered)
    skills.add(owner_id=ada.pk, skill=(made := skill(name=MINE)), after=None, run_id=ada.run.pk)
    releases.submit(user=ada, skill=made, licence=releases.LICENCES[-1])

    ada.sold = published(ada, team("sold"))
    submitted(ada, team("sold", MINE))
    ada.buyers_run = ended_run(buyer, ada.sold, "THEIR WORDS")
    rating = ratings.rate(user=buyer, listing=ada.sold.listing, stars=5, text="THEIR WORDS", now=now)
    ratings.reply(user=ada, rating=rating, text=MINE, now=now)
    ended_run(ada, save_private_team(owner=ada, template=team(MINE, MINE)), MINE)

    suite = stored_suite(owner=ada, title=MINE)
    batches.start(user=ada, version=ada.sold, suite=suite, cap_micros=50_000)
    improvement_of(ada, team(MINE, MINE))
    ada.batches.update(state="stopped", ended_at=now)

    ada.employer = organisation(buyer, ada)
    shared_wallets.contribute(by=buyer, organisation=ada.employer, amount_micros=100_000, nonce=uuid.uuid4())
    ended_run(
        ada, save_private_team(owner=ada, template=team("ours"), organisation=ada.employer), organisation=ada.employer
    )
    alone = organisation(ada, name=MINE)
    invitations.invite(by=ada, organisation=alone, address=buyer.email, role="member")
    ended_run(ada, save_private_team(owner=ada, template=team("solo", MINE), organisation=alone))

    terms = Terms(people={"writer": "a.friend@example.com"})
    ada.game = services.launch(user=buyer, version=ada.sold, goal="THEIR WORDS", cap_micros=50_000, terms=terms)
    seats.accept(user=ada, seat=ada.game.seats.get())
    ada.employer.invitations.update(expires_at=now - timedelta(days=2))
    invitations.forget_ended()
    return ada


def unzipped(pieces):
    with zipfile.ZipFile(io.BytesIO(b"".join(pieces))) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def tables_holding(words):
    found = []
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f'SELECT FROM "{table}" each WHERE each::text ILIKE %s', [f"%{words}%"])
            found += [table] * bool(cursor.rowcount)
    return found


def is_stored(content):
    try:
        return files.read(reference(content)) == content
    except FileNotFoundError:
        return False


def clear_leftovers(minutes_later):
    leftovers.clear_next(now=timezone.now() + timedelta(minutes=minutes_later))


def test_every_relation_to_a_person_is_exported_and_erased_or_has_a_reason():
    relations = {
        f"{model._meta.label}.{field.name}"
        for model in apps.get_models(include_auto_created=True)
        for field in model._meta.concrete_fields
        if field.related_model in (User, Party)
    }
    held = {f"{each.model._meta.label}.{each.link}" for each in HOLDINGS if "__" not in each.link}
    assert relations == held | EXEMPT.keys()
    assert not held & EXEMPT.keys()


def test_an_export_holds_all_that_is_mine_and_nothing_else(ada, buyer):
    assert ada.browser.post("/account/export").url.startswith("/accounts/reauthenticate/")
    reauthenticate(ada.browser)
    members = unzipped(ada.browser.post("/account/export").streaming_content)
    assert [each.name for each in HOLDINGS if not members[f"{each.name}.jsonl"]] == []
    assert json.loads(members["account.json"])["email"] == ada.email
    assert json.loads(members["statement.jsonl"].splitlines()[0])["available_micros"] == 1_000_000
    assert members[f"runs/{ada.run.pk}/files/own.txt"] == MINE
    assert members[f"uploads/{ada.run.upload_id}/notes.txt"] == f"{MINE} uploaded"
    assert members[f"teams/{ada.sold.listing.slug}/v1.yaml"] == ada.sold.template
    events = [json.loads(line) for line in members[f"runs/{ada.run.pk}/events.jsonl"].splitlines()]
    assert events == ada.api.get(f"/api/v1/runs/{ada.run.pk}/events").json()["results"]
    ada.run.refresh_from_db()
    keys = ["the-value-of-a-secret", TOTP_KEY, ada.token, ada.tokens.get().digest, ada.password, ada.run.share_token]
    others = ["A CLOSED PROMPT", "REPLAY ONLY", "THEIR WORDS", buyer.email]
    assert [(name, words) for name, text in members.items() for words in keys + others if words in text] == []


def test_an_export_is_streamed_and_names_what_did_not_fit(buyer, monkeypatch, django_assert_max_num_queries):
    version = save_private_team(owner=buyer, template=team("mine"))
    first, second = sorted(str(ended_run(buyer, version).pk) for _ in range(2))
    with django_assert_max_num_queries(1):
        assert next(export.archive(buyer)).startswith(b"PK")
    whole = unzipped(export.archive(buyer))
    monkeypatch.setattr(export, "MAX_MEMBERS", sum(not name.startswith("runs/") for name in whole) + 1)
    cut = unzipped(export.archive(buyer))
    assert whole.keys() - cut.keys() == {name for name in whole if name.startswith(f"runs/{second}")}
    assert (second in cut["left-out.txt"], first in cut["left-out.txt"], second in cut["runs.jsonl"]) == (
        True,
        False,
        True,
    )


def test_deletion_erases_all_that_is_mine_and_leaves_others_and_the_ledger_whole(ada, buyer):
    ada.run.refresh_from_db()
    elsewhere, replay, transfers = Client(), f"/shared/{ada.run.share_token}", set(Transfer.objects.all())
    elsewhere.force_login(ada)
    assert {"runs_journalentry", "catalog_version", "organisations_organisation"} < set(tables_holding(MINE))
    assert ada.browser.post("/account/delete", {"email": ada.email}).url.startswith("/accounts/reauthenticate/")
    reauthenticate(ada.browser)
    assert "nothing was deleted" in ada.browser.post("/account/delete", {"email": "yes"}).text
    assert "Your account is deleted" in ada.browser.post("/account/delete", {"email": ada.email}, follow=True).text

    assert tables_holding(MINE) == []
    kept = {"runs", "teams", "replies", "contests", "bounties", "bounty-entries"}
    assert {each.name for each in HOLDINGS if each.of(User.objects.get(pk=ada.pk))} == kept
    assert (runs.audit(), transfers <= set(Transfer.objects.all())) == ([], True)
    assert (ada.api.get("/api/v1/wallet").status_code, Client().get(replay).status_code) == (401, 404)
    with pytest.raises(Forbidden, match="has been deleted"):  # requests that were already under way
        runs.launch(copy(ada))
    with pytest.raises(Forbidden, match="has been deleted"):
        installs.install(user=copy(ada), version=ada.bought, grants=Grants(), inputs={}, cap_micros=1_000)

    theirs, sold = (Listing.objects.get(pk=each.listing_id) for each in (ada.bought, ada.sold))
    assert (theirs.rating_count, theirs.install_count, sold.offered) == (0, 0, None)
    assert list(sold.versions.all()) == [ada.sold]
    assert Client().get(f"/teams/{sold.slug}").status_code == 404
    employer = f"/organisations/{ada.employer.pk}"
    pages = [f"/runs/{ada.buyers_run.pk}{page}" for page in ("", "/receipt", "/download")]
    pages += [f"/runs/{ada.game.pk}", f"/teams/{theirs.slug}", f"/teams/{ada.employer.listings.get().slug}", "/runs"]
    for page in [*pages, employer, f"{employer}/statement"]:
        shown = buyer.browser.get(page)
        assert (page, shown.status_code, b"deleted.invalid" in shown.content) == (page, 200, False)

    clear_leftovers(1)
    clear_leftovers(2)
    assert [is_stored(each) for each in (MINE.encode(), f"{MINE} uploaded".encode(), b"common")] == [False, False, True]
    assert not Erasure.objects.exists()
    assert [each.get_decoded()["_auth_user_id"] for each in Session.objects.all()] == [str(buyer.pk)]
    assert sign_up(ada.email).get("/runs").context["page"].paginator.count == 0


def test_a_file_that_someone_writes_during_the_erasure_is_put_back(buyer, person, tmp_path):
    ended_run(buyer, save_private_team(owner=buyer, template=team("mine")), content=b"the same")
    for _ in range(2):  # the second does nothing
        deletion.delete(user=buyer)
    clear_leftovers(1)
    assert not is_stored(b"the same")
    manifest = {"a.txt": reference(b"the same").model_dump()}  # its writer had found the file there, just before
    person().uploads.create(digest="d", files=manifest)
    clear_leftovers(2)
    kept = [path.read_bytes() for path in (tmp_path / "files").rglob("*") if path.is_file()]
    assert (is_stored(b"the same"), kept) == (True, [b"the same"])


def test_a_skill_that_somebody_took_is_withdrawn_and_their_copy_stays(buyer, person):
    profiles.save(user=buyer, handle="maker", name="Maker", about="")
    release = releases.submit(user=buyer, skill=skill(), licence=releases.LICENCES[-1])
    releases.approve(release=release)
    releases.take(user=person(), release=release)
    deletion.delete(user=buyer)
    release.refresh_from_db()
    assert (release.state, release.copies.count()) == ("withdrawn", 1)


def test_deletion_names_each_obstacle_and_changes_nothing(buyer, person, settings):
    version = save_private_team(owner=buyer, template=team("mine"))
    runs.launch(buyer)
    organisation(buyer, person())
    alone = organisation(buyer, name="Alone")
    User.objects.filter(pk=buyer.pk).update(is_operator=True)
    settings.LOCAL_MODE = False
    for party, ends in [(buyer.party, ("losses", "available")), (alone.party, ("available", "losses"))]:
        source, destination = (Account.objects.create(wallet=ledger.wallet_of(party), kind=kind) for kind in ends)
        Transfer.objects.create(key=party.pk, source=source, destination=destination, amount_micros=2_000_000)
    with pytest.raises(Conflict) as refused:
        deletion.delete(user=buyer)
    causes = ["holds $2.00", "not ended (1)", "only owner of Acme", "Alone owes $2.00", "last operator"]
    page = buyer.browser.get("/account/delete").text
    assert [cause for cause in causes if cause not in str(refused.value) or cause not in page] == []
    assert "Delete my account" not in page
    assert (User.objects.get(pk=buyer.pk).is_active, Version.objects.filter(pk=version.pk).exists()) == (True, True)
