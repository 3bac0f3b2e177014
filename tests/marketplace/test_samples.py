from marketplace.accounts.models import User
from marketplace.catalog import publishing
from marketplace.catalog.queries import latest_version
from marketplace.catalog.services import save_private_team
from marketplace.evidence import samples
from marketplace.runs import sharing
from marketplace.runs.models import Seat
from tests.support.evidence import ended, offered, team


def show(user, run):
    return user.browser.post(f"/teams/{run.version.listing.slug}/sample/{run.pk}", follow=True)


def test_a_sample_lasts_as_long_as_the_link_that_it_was_chosen_under(buyer, client):
    version = offered(buyer)
    run, here = ended(buyer, version, goal="Autumn <rain>"), f"/teams/{version.listing.slug}"
    for _ in range(2):
        assert "On show now" in show(buyer, run).text
    run.refresh_from_db()
    text = client.get(here).text
    assert (f"/shared/{run.share_token}" in text, "Autumn &lt;rain" in text, str(run.pk) in text) == (True, True, False)

    sharing.unshare(run=run)
    assert "/shared/" not in client.get(here).text
    sharing.share(run=run)
    assert "/shared/" not in client.get(here).text


def test_replacing_or_removing_a_sample_ends_its_link(buyer):
    version = offered(buyer)
    first, second = ended(buyer, version), ended(buyer, version)
    show(buyer, first)
    show(buyer, second)
    assert list(buyer.runs.exclude(share_token="")) == [second]
    buyer.browser.post(f"/teams/{version.listing.slug}/sample/hide")
    assert (samples.shown_on(version.listing), buyer.runs.exclude(share_token="").count()) == (None, 0)


def test_only_the_creators_own_run_of_an_approved_version_is_shown(person, buyer):
    creator = person()
    version = offered(creator)
    bought = ended(buyer, version)
    assert [show(each, bought).status_code for each in (creator, buyer)] == [404, 404]

    with_guest = ended(creator, version)
    Seat.objects.create(role="poet", title="Poet", address=buyer.email, token="t", user=buyer).runs.add(with_guest)
    unread = ended(creator, save_private_team(owner=creator, template=team("readme: Unread")))
    for run in (with_guest, unread):
        assert "A sample must be" in show(creator, run).text
    assert not creator.runs.exclude(share_token="").exists()

    show(creator, own := ended(creator, version))
    assert samples.shown_on(version.listing) == own
    publishing.withdraw(user=creator, version=version)
    assert samples.shown_on(version.listing) is None


def test_an_operator_chooses_for_a_built_in_team(buyer):
    run = ended(buyer, latest_version(user=None, slug="solo"))
    assert show(buyer, run).status_code == 404
    User.objects.filter(pk=buyer.pk).update(is_operator=True)
    show(buyer, run)
    assert samples.shown_on(run.version.listing) == run
