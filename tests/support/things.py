"""One of everything that a route can name, for the tests that try every route."""

import uuid

from allauth.account.models import EmailConfirmationHMAC
from allauth.mfa.recovery_codes.internal.auth import RecoveryCodes
from allauth.mfa.totp.internal.auth import TOTP, generate_totp_secret
from asgiref.sync import async_to_sync
from django.utils import timezone

from agents_runtime.core.events import Asked, Checked
from agents_runtime.core.memory import Note
from agents_runtime.core.tools import Grants
from agents_runtime.engine.terms import Terms
from agents_runtime.workspace.files import reference
from marketplace.accounts import addresses
from marketplace.bounties import rules
from marketplace.catalog.services import save_private_team
from marketplace.contests import services as contests
from marketplace.contests.models import Contest
from marketplace.installs import services as installs
from marketplace.ledger import services as ledger
from marketplace.measurements import batches
from marketplace.moderation import reports
from marketplace.notifications import endpoints
from marketplace.organisations import invitations
from marketplace.payments.models import Event
from marketplace.races.models import Race
from marketplace.ratings import services as ratings
from marketplace.runs import drafts as check_drafts
from marketplace.runs import equipping, leases, services, sharing
from marketplace.skills import releases
from marketplace.skills import services as skills
from marketplace.studio import drafts
from marketplace.triggers import services as triggers
from marketplace.vault import model_keys
from marketplace.vault import services as vault
from tests.support import bounties, deals, runs
from tests.support.carrying import carried
from tests.support.improvements import improvement_of
from tests.support.listings import published, submitted
from tests.support.measuring import measured, stored_suite
from tests.support.organisations import organisation
from tests.support.skills import skill
from tests.support.teams import team

STEP = "- {id: one, role: writer, ask: hello}"


def everything(owner, member, person, model):
    """By the name of the routes' parameter. `member` belongs to the owner's organisation."""
    firm = organisation(owner, member, micros=1_000_000)
    found = of_teams(owner, member, firm, model) | of_the_account(owner, member, firm, person())
    found |= of_scores(owner, found) | of_batches(owner, found) | of_automation(owner, found)
    return found | of_contests(owner, person()) | of_bounties(owner, member)


def of_automation(owner, found):
    terms = {"name": "Calls", "cap_micros": 50_000, "monthly_cap_micros": 50_000, "now": timezone.now()}
    trigger, secret = triggers.add(user=owner, install=owner.party.installs.get(pk=found["own_install"]), **terms)
    endpoint, _ = endpoints.add(owner=owner, url="https://a.example/hook", topics=["run.ended"])
    delivery = endpoints.ping(endpoint=endpoint)
    return {"trigger_id": trigger.pk, "secret": secret, "endpoint_id": endpoint.pk, "delivery_id": delivery.pk}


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
