"""Every way to a new version tells how it compares with the one before."""

import pytest

from agents_runtime.core.tools import Grants
from marketplace.catalog import publishing
from marketplace.catalog.services import save_private_team
from marketplace.installs import services as installs
from marketplace.scores import comparisons
from marketplace.studio import drafts
from tests.support.listings import published, with_profile
from tests.support.measuring import measured, stored_suite
from tests.support.operators import made_operator
from tests.support.suites import TEAM

SECOND = TEAM + "summary: Again.\n"
WORSE = "It scores worse than version 1."
UNMEASURED = "It is not yet measured as version 1 was"


@pytest.fixture
def suite():
    return stored_suite(range(2, 10))


@pytest.fixture
def first(buyer, suite):
    return measured(published(buyer, TEAM), suite, 7).version


@pytest.fixture
def second(buyer, first):
    return save_private_team(owner=buyer, template=SECOND)


def state_of(version):
    version.refresh_from_db()
    return version.state


def test_six_cases_lost_is_worse_and_five_could_be_chance(buyer, suite, first):
    found = {}
    for passes in (1, 2, 7, 8):
        version = save_private_team(owner=buyer, template=f"{TEAM}# {passes}")
        measured(version, suite, passes)
        found[passes] = comparisons.of_version(version).finding
    assert found == {1: "worse", 2: "lower", 7: "no_lower", 8: "no_lower"}


def test_only_the_same_suite_and_model_are_compared_and_a_gain_elsewhere_hides_no_loss(suite, first, second):
    assert comparisons.of_version(first) is None
    measured(second, suite, 0, model="another")
    measured(second, other := stored_suite(), 3)
    assert comparisons.of_version(second).finding == "unmeasured"
    measured(first, other, 0)
    assert [each.in_words[:13] for each in comparisons.of_version(second).pairs] == ["Not measured.", "3 of 3 passed"]
    measured(second, suite, 0)
    assert comparisons.of_version(second).headline == WORSE


def test_an_unmeasured_version_between_two_measured_ones_hides_nothing(buyer, suite, first):
    published(buyer, SECOND)
    measured(third := save_private_team(owner=buyer, template=f"{TEAM}# third"), suite, 0)
    assert comparisons.of_version(third).headline == WORSE


def test_the_studio_publishes_a_worse_text_only_with_a_tick_even_under_new_notes(buyer, suite, second):
    draft = drafts.create(owner=buyer, text=SECOND)
    buyer.drafts.update(listing=second.listing)
    address, form = (
        f"/studio/drafts/{draft.pk}/publish",
        {"revision": draft.revision, "audience": "public", "notes": "New."},
    )
    page = buyer.browser.get(address).text
    assert (UNMEASURED in page, "despite_scores" in page) == (True, False)

    measured(second, suite, 0)
    refused = buyer.browser.post(address, form)
    assert (refused.status_code, second.listing.versions.count(), "New.</textarea>" in refused.text) == (400, 2, True)
    assert "0 of 8 passed, against 7 for version 1: 0 gained and 7 lost. More than chance explains" in refused.text
    managed = buyer.browser.post(address, form | {"despite_scores": "on"}, follow=True)
    assert (state_of(second.listing.versions.get(number=3)), WORSE in managed.text) == ("in_review", True)


def test_submitting_a_worse_version_needs_the_tick_and_the_operator_is_told(buyer, person, suite, second):
    measured(second, suite, 0)
    address = f"/studio/teams/{second.listing.slug}/versions/2/submit"
    page = buyer.browser.post(address, {"visibility": "public"}, follow=True).text
    assert (state_of(second), "tick the box" in page, "despite_scores" in page) == ("private", True, True)
    buyer.browser.post(address, {"visibility": "public", "despite_scores": "on"})
    assert state_of(second) == "in_review"
    assert WORSE in made_operator(person()).browser.get(f"/operator/versions/{second.pk}").text


def test_so_does_a_change_of_visibility_that_would_submit_it(buyer, suite):
    for text, passes in ((TEAM, 7), (SECOND, 0)):
        version = measured(save_private_team(owner=with_profile(buyer), template=text), suite, passes).version
    address = f"/studio/teams/{version.listing.slug}/visibility"
    page = buyer.browser.post(address, {"visibility": "public"}, follow=True).text
    assert (state_of(version), "Send it, though it scores worse" in page) == ("private", True)
    buyer.browser.post(address, {"visibility": "public", "despite_scores": "on"})
    assert state_of(version) == "in_review"


def test_saving_by_the_api_answers_with_the_comparison(buyer, suite, second):
    def saved():
        told = buyer.api.post("/api/v1/teams", {"template": SECOND}, "application/json").json()["comparison"]
        return told["finding"], [(each["passed_before"], each["passed"]) for each in told["suites"]]

    assert saved() == ("unmeasured", [(7, None)])
    measured(second, suite, 1)
    assert saved() == ("worse", [(7, 1)])


def test_an_installs_update_says_that_it_is_unmeasured_and_then_that_it_is_worse(buyer, person, suite, first, second):
    user = person()
    install = installs.install(user=user, version=first, grants=Grants(), inputs={}, cap_micros=1)
    addresses = ("/agents", f"/agents/{install.pk}", f"/agents/{install.pk}/update")
    publishing.submit(user=buyer, version=second, visibility="public")
    publishing.approve(version=second)
    assert [each for each in addresses if UNMEASURED not in user.browser.get(each).text] == []
    measured(second, suite, 0)
    assert [each for each in addresses if WORSE not in user.browser.get(each).text] == []
