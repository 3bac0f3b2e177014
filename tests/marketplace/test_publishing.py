"""From a draft to strangers and back, through the pages."""

import hashlib

import pytest
from django.db import IntegrityError, transaction
from django.test import Client

from agents_runtime.engine.terms import Terms
from marketplace.accounts.models import Party
from marketplace.catalog import publishing, shelf
from marketplace.catalog.models import Listing, Version
from marketplace.catalog.queries import latest_version
from marketplace.catalog.services import save_private_team
from marketplace.organisations.models import Organisation
from marketplace.refusals import Conflict, Forbidden
from marketplace.runs import services as runs
from marketplace.studio import drafts
from tests.support.listings import published, submitted, with_profile
from tests.support.teams import team

POET = team("- {id: poem, role: writer, ask: a poem}", "poet")
UNREVIEWED = POET + "title: Unreviewed title\nsummary: Unreviewed summary\n"


@pytest.fixture
def creator(person):
    return with_profile(person())


def publish(user, draft, audience="public", **more):
    form = {"revision": draft.revision, "audience": audience, **more}
    return user.browser.post(f"/studio/drafts/{draft.pk}/publish", form, follow=True)


def next_draft(user, listing, text):
    return drafts.create(owner=user, text=text, listing=listing)


def manage(user, listing, action, **form):
    return user.browser.post(f"/studio/teams/{listing.slug}/{action}", form, follow=True)


def pages_of(client, listing):
    rests = ("", "/versions", "/versions/1", "/versions/2", "/versions/2/source", "/versions/2/fork", "/launch")
    return "".join(client.get(f"/teams/{listing.slug}{rest}").text for rest in rests)


def test_a_draft_reaches_strangers_only_once_approved_and_sending_it_twice_makes_one_version(creator):
    draft = drafts.create(owner=creator, text=POET)
    for _ in range(2):
        assert "Version 1 is waiting" in publish(creator, draft, notes="<b>First</b>\r\nlines").text
    version = Version.objects.get(listing__owner=creator)
    address = f"/teams/{version.listing.slug}/versions/1"
    assert Client().get(address).status_code == 404
    publishing.approve(version=version)
    assert "&lt;b&gt;First&lt;/b&gt;\nlines" in Client().get(address).text
    assert hashlib.sha256(Client().get(f"{address}/source").content).hexdigest() == version.digest
    with pytest.raises(Conflict, match="no longer waiting"):
        publishing.reject(version=version, reason="Too late.")


def test_no_unreviewed_word_reaches_a_buyer_whatever_the_visibility(creator, buyer):
    first = published(creator, POET, "unlisted")
    run = runs.launch(user=buyer, version=first, goal="a goal", cap_micros=100_000)
    publish(creator, next_draft(creator, first.listing, UNREVIEWED), notes="Unreviewed notes")
    assert latest_version(user=buyer, slug=first.listing.slug) == first
    for visibility in ("public", "private", "unlisted"):
        assert f"This team is {visibility}." in manage(creator, first.listing, "visibility", visibility=visibility).text
        assert "Unreviewed" not in pages_of(buyer.browser, first.listing) + buyer.browser.get(f"/runs/{run.pk}").text
    assert "Unreviewed notes" in pages_of(creator.browser, first.listing)


def test_a_run_of_a_private_team_shows_no_later_title_to_those_it_was_shared_with(creator, buyer):
    terms = Terms(people={"writer": "guest@example.com"})
    version = save_private_team(owner=creator, template=POET + "title: First title\n")
    replayed, played = (
        runs.launch(user=creator, version=version, goal="a goal", cap_micros=100_000, terms=terms) for _ in range(2)
    )
    runs.stop(run=replayed)
    link = creator.browser.post(f"/runs/{replayed.pk}/share", follow=True).context["link"]
    save_private_team(owner=creator, template=UNREVIEWED)
    invitation = f"/invitations/{played.seats.get().token}"
    for page in (Client().get(link), buyer.browser.get(invitation), buyer.browser.post(invitation, follow=True)):
        assert ("First title" in page.text, "Unreviewed" in page.text) == (True, False)


def test_a_private_version_of_a_public_team_leaves_buyers_theirs_until_it_is_submitted(creator, buyer):
    listing = published(creator, POET).listing
    assert "Buyers get version 1." in publish(creator, next_draft(creator, listing, UNREVIEWED), "private").text
    assert "Version 2 is in review." in manage(creator, listing, "versions/2/submit", visibility="public").text
    publishing.reject(version=listing.versions.get(number=2), reason="<i>Too rude</i>")
    page = manage(creator, listing, "versions/2/submit", visibility="public").text
    assert "Version 2 was rejected" in page
    assert "&lt;i&gt;Too rude" in page
    assert manage(buyer, listing, "versions/1/withdraw").status_code == 404
    with pytest.raises(Forbidden):
        publishing.withdraw(user=buyer, version=listing.offered)


@pytest.mark.parametrize(
    ("form", "status", "told"),
    [
        ({"revision": "0"}, 409, "has changed since you looked"),
        ({"revision": "9" * 5_000}, 409, "has changed since you looked"),
        ({"audience": "\x00"}, 400, "Choose who may run"),
        ({"notes": "kept\x00", "despite_warnings": "on"}, 400, "holds a NUL"),
        ({"notes": "kept " * 500}, 400, "Shorten it to 2,000"),
    ],
)
def test_a_bad_form_publishes_nothing_and_keeps_the_notes(creator, form, status, told):
    response = publish(creator, drafts.create(owner=creator, text=POET), **{"notes": "kept", **form})
    assert (response.status_code, told in response.text, "\nkept" in response.text) == (status, True, True)
    assert not creator.listings.exists()


def test_strangers_need_a_confirmed_address_and_a_profile_but_a_private_team_needs_neither(buyer):
    draft = drafts.create(owner=buyer, text=POET)
    refused = publish(buyer, draft)
    assert (refused.status_code, "Make your profile first" in refused.text) == (403, True)
    assert f"/account/profile?next=/studio/drafts/{draft.pk}/publish" in refused.text
    buyer.emailaddress_set.update(verified=False)
    assert "Confirm your e-mail address to publish" in publish(with_profile(buyer), draft).text
    assert not buyer.listings.exists()
    assert "published privately" in publish(buyer, draft, "private").text


def test_a_draft_with_problems_or_a_likely_secret_is_held_back(creator):
    assert "The draft has problems" in publish(creator, drafts.create(owner=creator, text="name: x")).text
    draft = drafts.create(owner=creator, text=POET + "# postgres://admin:" + "hunter2hunter2x9@db.example.com/x\n")
    assert "Publish despite these warnings" in publish(creator, draft).text
    assert not creator.listings.exists()
    assert "Version 1 is waiting" in publish(creator, draft, despite_warnings="on").text


def test_a_draft_never_becomes_a_version_of_another_team(creator):
    listing = published(creator, POET).listing
    assert "already have a team named poet" in publish(creator, drafts.create(owner=creator, text=UNREVIEWED)).text
    renamed = next_draft(creator, listing, POET.replace("poet", "bard"))
    assert "must keep `name: poet`" in publish(creator, renamed).text
    assert Version.objects.filter(listing__owner=creator).count() == 1


def test_an_organisations_team_gains_versions_from_its_owners_and_stays_private(person):
    maker, boss = person(), with_profile(person())
    organisation = Organisation.objects.create(name="Acme", party=Party.objects.create(kind="organisation"))
    for user, role in ((maker, "member"), (boss, "owner")):
        organisation.memberships.create(user=user, role=role)
    draft = drafts.create(owner=maker, text=POET)
    assert "Private to the members of Acme" in publish(maker, draft, organisation.pk).text
    listing = organisation.listings.get()
    assert "stay private" in publish(boss, next_draft(boss, listing, UNREVIEWED)).text
    assert "Version 2 is published" in publish(boss, next_draft(boss, listing, UNREVIEWED), "private").text
    maker.memberships.all().delete()
    left = publish(maker, draft, "private")
    assert ("no longer change" in left.text, "Unreviewed" in left.text) == (True, False)


def test_a_creator_has_a_bounded_number_in_review_and_one_for_each_team(creator, monkeypatch):
    monkeypatch.setattr(publishing, "MAX_IN_REVIEW", 1)
    listing = submitted(creator, POET).listing
    submitted(creator, UNREVIEWED)
    assert [each.state for each in listing.versions.order_by("number")] == ["private", "in_review"]
    with pytest.raises(Conflict, match="teams in review"):
        submitted(creator, POET.replace("poet", "bard"))


def test_a_withdrawn_version_keeps_its_page_and_runs_and_buyers_get_the_one_before(creator, buyer):
    first, second = published(creator, POET), published(creator, POET + "# more\n")
    run, listing = runs.launch(user=buyer, version=second, goal="a goal", cap_micros=100_000), first.listing
    assert "Buyers get version 1." in manage(creator, listing, "versions/2/withdraw").text
    manage(creator, listing, "versions/1/withdraw")
    page = buyer.browser.get(f"/teams/{listing.slug}/versions/2").text
    assert ("withdrew this version" in page, second.digest in page, "a poem" in page) == (True, True, False)
    assert "since withdrawn" in buyer.browser.get(f"/runs/{run.pk}/receipt").text
    Listing.objects.filter(pk=listing.pk).update(taken_down_at=second.decided_at, taken_down_for="Spam.")
    assert buyer.browser.get(f"/teams/{listing.slug}/versions/2").status_code == 404
    assert "Spam." in creator.browser.get(f"/studio/teams/{listing.slug}").text


def fork(user, version):
    return user.browser.post(f"/teams/{version.listing.slug}/versions/{version.number}/fork")


@pytest.mark.parametrize(("more", "why"), [("", "no licence"), ("licence: MIT\nprompts: closed\n", "prompts closed")])
def test_only_its_creator_forks_a_team_that_is_closed_or_has_no_licence(creator, buyer, more, why):
    version = published(creator, POET + more)
    refused = fork(buyer, version)
    assert (refused.status_code, why in refused.text, buyer.drafts.count()) == (403, True, 0)
    assert fork(creator, version).status_code == 302
    assert "name: poet-2\n" in creator.drafts.get().text


def test_a_built_in_team_is_forked_once_however_often_the_form_is_sent(buyer):
    solo = latest_version(user=buyer, slug="solo")
    assert "Fork into a draft" in buyer.browser.get(f"/teams/solo/versions/{solo.number}/fork").text
    assert fork(buyer, solo).url == fork(buyer, solo).url == f"/studio/drafts/{buyer.drafts.get().pk}"


def test_a_share_alike_licence_binds_every_later_fork_and_the_credit_outlasts_the_original(creator, person):
    origin, heir = published(creator, POET + "licence: GPL-3.0-only\ntitle: Origin\n"), with_profile(person())
    fork(heir, origin)
    publish(heir, drafts.save(draft=heir.drafts.get(), text=UNREVIEWED, revision=1), "private")
    fork(heir, heir.listings.get().versions.get())
    draft, text = heir.drafts.get(listing=None), POET.replace("poet", "bard")
    for terms in ("licence: MIT\n", "licence: GPL-3.0-only\nprompts: closed\n"):
        draft = drafts.save(draft=draft, text=text + terms, revision=draft.revision)
        assert "is share-alike" in publish(heir, draft).text
    publish(heir, drafts.save(draft=draft, text=text + "licence: GPL-3.0-only\n", revision=draft.revision))
    listing = heir.listings.get(name="bard")
    publishing.approve(version=listing.versions.get())
    for visibility in ("unlisted", "private"):
        publishing.set_visibility(user=creator, listing=origin.listing, visibility=visibility)
        page = Client().get(f"/teams/{listing.slug}/versions").text
        assert ("Origin, version 1" in page, origin.listing.slug in page) == (True, False)
    assert "Unreviewed" not in pages_of(Client(), listing)


def test_the_database_keeps_versions_reviewed_notes_and_lineage(creator):
    origin, version = published(creator, POET), published(creator, POET.replace("poet", "bard"))
    listings, versions = Listing.objects.filter(pk=version.listing_id), Version.objects.filter(pk=version.pk)
    listings.update(forked_from=origin)
    shelf.refresh(version.listing)
    listings.update(offered=None)
    for change in (versions.delete, lambda: versions.update(notes="x"), lambda: listings.update(forked_from=None)):
        with pytest.raises(IntegrityError, match=r"immutable|lineage"), transaction.atomic():
            change()
    creator.is_active = False
    creator.save()
    assert versions.delete() == (1, {"catalog.Version": 1})
