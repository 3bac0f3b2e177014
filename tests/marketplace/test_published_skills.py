"""A skill goes from one registry, through review, to another; and a stranger's team needs a grant to reach it."""

import uuid

import pytest
from asgiref.sync import async_to_sync
from django.test import Client

from agents_runtime.core.tools import Grants
from agents_runtime.engine.terms import Terms
from marketplace.catalog.services import save_private_team
from marketplace.refusals import Refusal
from marketplace.runs import equipping
from marketplace.runs import services as runs
from marketplace.skills import releases, services, store
from marketplace.skills.models import Release
from tests.support.listings import published, with_profile
from tests.support.memory import on_this_thread
from tests.support.organisations import organisation
from tests.support.skills import DOUBLE, skill
from tests.support.teams import team

ASKING = team("- {id: one, role: writer, ask: hello}")


@pytest.fixture
def maker(person):
    user = with_profile(person())
    services.add(owner_id=user.pk, run_id=uuid.uuid4(), skill=skill(code=f"{DOUBLE}# <b>bold</b>"), after=None)
    return user


@pytest.fixture
def held_by(monkeypatch):
    on_this_thread(monkeypatch)
    return lambda user: async_to_sync(store.of_owner(owner_id=user.pk, run_id=uuid.uuid4()).latest)()


def offered(user, made):
    release = releases.submit(user=user, skill=made, licence="MIT")
    releases.approve(release=release)
    return release


def test_a_skill_is_published_reviewed_taken_and_taken_down(maker, buyer, held_by):
    for _ in range(2):
        address = maker.browser.post("/skills/double/1/publish", {"licence": "MIT"}).url
    assert [each.get(address).status_code for each in (maker.browser, buyer.browser)] == [200, 404]
    releases.approve(release=(release := Release.objects.get()))

    assert address in Client().get("/published-skills?q=DOUBLES").text
    assert address not in Client().get("/published-skills?q=halves%00").text
    page = Client().get(address).text
    assert "&lt;b&gt;bold" in page
    assert maker.email not in page
    for _ in range(2):
        assert "a published skill, under MIT" in buyer.browser.post(f"{address}/take", follow=True).text
    assert held_by(buyer) == held_by(maker)

    maker.browser.post(f"{address}/withdraw")
    assert (Client().get(address).status_code, len(held_by(buyer))) == (404, 1)
    releases.take_down(release=release, reason="It misleads.")
    assert held_by(buyer) == []
    assert "Taken down by the store" in buyer.browser.get("/skills/double").text


def test_a_later_release_follows_an_earlier_one_but_replaces_nobody_elses_skill(maker, buyer, person, held_by):
    releases.take(user=buyer, release=offered(maker, skill()))
    later = offered(maker, skill(code=f"{DOUBLE}# later", version=7))
    assert list(releases.offered()) == [later]
    releases.take(user=buyer, release=later)
    assert [(each.version, each.code) for each in held_by(buyer)] == [(2, later.skill.code)]

    with pytest.raises(Refusal, match="another skill named double"):
        releases.take(user=buyer, release=offered(with_profile(person()), skill()))
    with pytest.raises(Refusal, match="copy of a published skill"):
        releases.submit(user=with_profile(buyer), skill=held_by(buyer)[0], licence="MIT")


@pytest.mark.parametrize(
    ("made", "licence", "cause"),
    [(skill(), "Mine", "Choose one of"), (skill(code=f"from skills import x\n{DOUBLE}"), "MIT", "imports another")],
)
def test_what_cannot_be_published_says_why(maker, made, licence, cause):
    with pytest.raises(Refusal, match=cause):
        releases.submit(user=maker, skill=made, licence=licence)


def test_only_a_grant_gives_a_strangers_team_the_buyers_skills(maker, buyer):
    def has_skills(user, version, *tools):
        terms = Terms(grants=Grants(tools=tools))
        run = runs.launch(user=user, version=version, goal="a goal", cap_micros=50_000, terms=terms)
        return equipping.belongings_of(run).skills is not None

    optional = published(maker, ASKING + "optional_tools: [skills]\n")
    assert [has_skills(buyer, optional), has_skills(buyer, optional, "skills")] == [False, True]
    assert has_skills(maker, optional)
    firm = organisation(buyer, maker)
    save_private_team(owner=maker, template=ASKING, organisation=firm)
    assert not has_skills(maker, save_private_team(owner=buyer, template=optional.template, organisation=firm))
    needed = published(maker, ASKING + "tools: [skills]\n")
    with pytest.raises(Refusal, match="cannot work without skills"):
        has_skills(buyer, needed)
    box = 'name="grant" value="skills"'
    assert [box in each.browser.get(f"/teams/{needed.listing.slug}/launch").text for each in (buyer, maker)] == [
        True,
        False,
    ]
