import csv
import io
from datetime import timedelta

from django.utils import timezone

from agents_runtime.core.outcome import StopReason
from marketplace.accounts import profiles
from marketplace.catalog.models import Listing
from marketplace.catalog.services import save_private_team
from marketplace.evidence import failures
from marketplace.installs.models import Install
from marketplace.runs import services as runs
from tests.support.evidence import ended, offered, team


def install(user, version, **more):
    return Install.objects.create(party=user.party, listing=version.listing, version=version, cap_micros=1, **more)


def rows(user, query=""):
    return list(
        csv.DictReader(io.StringIO(user.browser.get(f"/studio/dashboard.csv{query}").content.decode("utf-8-sig")))
    )


def test_it_counts_other_peoples_use_by_team_and_period(person, buyer):
    creator = person()
    assert "You have no teams yet" in creator.browser.get("/studio/dashboard").text
    version, other = offered(creator), offered(creator, team(name="other"))
    scratch = save_private_team(owner=creator, template=team(name="scratch"))
    Listing.objects.filter(pk=scratch.listing_id).update(is_scratch=True)
    for user in (creator, buyer):
        install(user, version)
        for reason in ("completed", "completed", "gave_up"):
            ended(user, version, reason=reason)
    runs.launch(user=buyer, version=version, goal="a goal", cap_micros=50_000)
    ended(buyer, other, reason="cap_reached", at=timezone.now() - timedelta(days=10))
    ended(creator, scratch)
    ended(buyer, offered(person()))

    def figures(query):
        total = creator.browser.get(f"/studio/dashboard{query}").context["total"]
        return total.installs, total.runs, total.success_percent, dict(total.failures)

    assert figures("") == figures("?days=9e99&page=x") == (1, 5, 50, {"gave_up": 1, "cap_reached": 1})
    assert figures("?days=7") == (1, 4, 66, {"gave_up": 1})
    assert figures(f"?team={other.listing.slug}") == (0, 1, 0, {"cap_reached": 1})
    assert [sum(int(row[name]) for row in rows(creator, "?days=7")) for name in ("runs", "gave_up")] == [4, 1]
    for slug in (version.listing.slug, "%00"):
        assert buyer.browser.get(f"/studio/dashboard.csv?team={slug}").status_code == 404


def test_it_shows_nothing_of_a_buyer(person, buyer):
    creator = person()
    version = offered(creator)
    profiles.save(user=buyer, handle="confidential", name="Confidential", about="")
    kept = install(buyer, version, inputs={"topic": "confidential"})
    run = ended(
        buyer, version, 123_457, "check_failed", goal="confidential", detail="confidential", share_token="conf1"
    )
    for address in ("dashboard", f"dashboard?team={version.listing.slug}", "dashboard.csv"):
        text = creator.browser.get(f"/studio/{address}").text.lower()
        assert "checks failed" in text or ",1,1,0,0," in text
        private = ("confidential", "conf1", buyer.email, str(run.pk), run.pk.hex, str(kept.pk), "123457")
        assert [each for each in private if each in text] == []


def test_a_title_cannot_become_a_formula(person, buyer):
    creator = person()
    titles = ["=1+1", "+1", "-1", "@SUM(A1)", "\uff1d1", '诗, "x"']
    for number, title in enumerate(titles):
        ended(buyer, offered(creator, team(f"title: '{title}'", name=f"t{number}")))
    assert {row["title"] for row in rows(creator)} == {*(f"'{title}" for title in titles[:-1]), titles[-1]}


def test_every_failure_has_words():
    assert set(StopReason) - set(failures.WORDS) == {StopReason.COMPLETED, StopReason.AWAITING_ANSWER}
