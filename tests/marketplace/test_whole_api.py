"""What the pages do, done through the API. test_routes.py has who may; test_schema.py has bad input."""

import pytest

from marketplace.catalog import publishing
from marketplace.catalog.models import Version
from marketplace.runs.models import Run
from marketplace.skills import releases
from marketplace.skills import services as skills
from marketplace.skills.models import Release
from tests.support import deals, runs
from tests.support.calling import Caller
from tests.support.earning import earned, onboarded
from tests.support.improving import suite_text
from tests.support.listings import published
from tests.support.measuring import worked
from tests.support.skills import skill
from tests.support.teams import team

TEAM = team("- {id: one, role: writer, ask: 'Say {{ goal }}', writes: said.txt}") + "licence: MIT\n"
PROFILE = {"handle": "ada", "name": "Ada"}
DOLLAR = 1_000_000


@pytest.fixture
def call(buyer):
    return Caller(buyer)


def test_a_creator_drafts_tries_publishes_and_withdraws(call, person):
    at = f"studio/drafts/{call('POST', 'studio/drafts')['id']}"
    assert call("PUT", at, {"revision": 1, "text": "format: 1"})["problems"]
    assert call.refused("PUT", at, {"revision": 1, "text": TEAM}) == (409, "conflict", "revision")
    assert call("PUT", at, {"revision": 2, "text": TEAM})["problems"] == []
    assert "Say hello" in call("POST", f"{at}/dry-run", {"revision": 3, "goal": "hello"})["calls"][0]["prompt"]
    trial = call("POST", f"{at}/test-version", {"revision": 3})
    call("POST", "runs", {"team": trial["slug"], "goal": "hello", "cap_micros": 50_000})
    offer = {"revision": 3, "visibility": "public", "notes": "The first."}
    assert call.refused("POST", f"{at}/publish", offer)[0] == 403
    call("PUT", "me/profile", PROFILE)
    version, stranger = call("POST", f"{at}/publish", offer), Caller(person())
    of = f"teams/{version['slug']}"
    assert (version["state"], stranger.refused("GET", of)[0]) == ("in_review", 404)
    publishing.approve(version=Version.objects.get(state="in_review"))
    assert stranger("GET", f"{of}/versions/1/source") == TEAM.encode()
    assert [each["slug"] for each in stranger.all("creators/ada/teams")] == [version["slug"]]
    assert "Forked from" in stranger("POST", f"{of}/versions/1/fork")["note"]
    assert call("POST", f"{of}/edit")["text"] == TEAM
    assert call("PUT", f"{of}/visibility", {"visibility": "unlisted"})["visibility"] == "unlisted"
    assert call("POST", f"{of}/versions/1/withdraw")["withdrawn_at"]
    assert [each["newest_version"] for each in call.all("studio/teams")] == [1]


def test_a_key_in_a_prompt_goes_out_only_with_consent(call):
    call("PUT", "me/profile", PROFILE)
    of = f"teams/{call('POST', 'teams', {'template': TEAM.replace('Say', 'AKIA' + 'IOSFODNN7EXAMPLE')})['slug']}"
    for method, path in ("PUT", f"{of}/visibility"), ("POST", f"{of}/versions/1/submit"):
        assert call.refused(method, path, {"visibility": "public"}) == (409, "conflict", "despite_warnings")
        assert "Line 7" in call.message
    assert call("POST", path, {"visibility": "public", "despite_warnings": True})["state"] == "in_review"


def test_a_buyer_installs_updates_runs_reads_shares_and_reviews(call, person):
    creator = person()
    slug = published(creator, TEAM).listing.slug
    at = f"installs/{call('POST', 'installs', {'team': slug, 'cap_micros': 50_000})['id']}"
    published(creator, f"{TEAM}memory: {{reflects: writer}}\n")
    [asked] = call("PUT", at, {"cap_micros": 60_000})["available_update"]["asks"]
    assert call.refused("POST", f"{at}/update", {"version": 2}) == (400, "invalid", "grants")
    assert call.refused("POST", f"{at}/update", {"version": 3}) == (409, "conflict", "version")
    assert call("POST", f"{at}/update", {"version": 2, "accept": [asked["permission"]]})["version"] == 2
    call("POST", "runs", {"team": slug, "goal": "hello", "cap_micros": 50_000})
    run = f"runs/{deals.ended(Run.objects.get(), files={'a/b.html': b'<script>'}).pk}"
    file = call.send("GET", f"{run}/files/a/b.html")
    assert (file.content, file["Content-Type"]) == (b"<script>", "application/octet-stream")
    assert call.refused("GET", f"{run}/files/b.html")[0] == 404
    link = call("PUT", f"{run}/share")["link"]
    assert creator.browser.get(link).status_code == 200
    call("DELETE", f"{run}/share")
    assert creator.browser.get(link).status_code == 404
    review = call("POST", f"teams/{slug}/reviews", {"stars": 4, "text": "Good."})
    Caller(creator)("PUT", f"reviews/{review['id']}/reply", {"text": "Thanks."})
    assert [(each["stars"], each["reply"]) for each in call.all(f"teams/{slug}/reviews")] == [(4, "Thanks.")]
    assert [each["slug"] for each in call.all("teams?min_stars=4&sort=rating")] == [slug]
    assert Caller(creator).all("studio/activity?days=7")[-1]["succeeded"] == 1
    assert call("POST", f"{run}/contest", {"reason": "Odd."})["contest"]["state"] == "open"
    call("DELETE", f"{run}/contest")
    assert call("GET", f"{run}/contest")["contest"]["state"] == "withdrawn"
    call("DELETE", at)
    assert call.all("installs") == []


def test_earnings_move_once_for_each_key(call, buyer, stripe):
    earned(buyer, 5 * DOLLAR)
    onboarded(buyer, stripe)
    for path in ("earnings/payouts", "earnings/keep"):
        assert call.refused("POST", path, {"amount_micros": 9 * DOLLAR}, key=path)[0] == 402
        assert call("POST", path, {"amount_micros": DOLLAR}, key=path) == call(
            "POST", path, {"amount_micros": DOLLAR}, key=path
        )
        assert call.refused("POST", path, {"amount_micros": 2 * DOLLAR}, key=path)[0] == 409
    balances = call("GET", "earnings")
    assert (balances["available_micros"], balances["paid_out_micros"]) == (3 * DOLLAR, DOLLAR)
    assert ([each["amount"] for each in stripe.all("transfer")], deals.has(buyer)) == ([100], 2 * DOLLAR)
    assert [each["amount_micros"] for each in call.all("earnings/sales")] == [5 * DOLLAR]
    assert runs.audit() == []


def test_a_key_does_not_start_a_second_batch_after_the_first_has_ended(call):
    suite = call("POST", "suites?name=sums.yaml", f"# YAML\n{suite_text(2)}".encode())
    assert "checks" not in call.all(f"suites/{suite['slug']}/cases")[0]
    order = {"team": call("POST", "teams", {"template": TEAM})["slug"], "suite": suite["slug"], "cap_micros": 500_000}
    batch = call("POST", "batches", order, key="once")
    call("POST", f"batches/{batch['id']}/stop")
    worked()
    again = call("POST", "batches", order, key="once")
    assert (again["id"], again["state"], len(call.all("batches"))) == (batch["id"], "stopped", 1)
    assert call("POST", f"batches/{batch['id']}/resume", {"cap_micros": 600_000})["state"] == "running"


def test_an_organisation_is_made_joined_funded_and_left(call, person):
    them = person()
    member, at = Caller(them), f"organisations/{call('POST', 'organisations', {'name': 'Acme'})['id']}"
    call("POST", f"{at}/invitations", {"email": them.email, "role": "member", "monthly_limit_micros": 5})
    member("POST", f"organisations/invitations/{member.all('organisations/invitations')[0]['id']}/accept")
    for _ in range(2):
        assert call("POST", f"{at}/credit", {"amount_micros": 300}, key="k")["wallet"]["available_micros"] == 300
    row = call.all(f"{at}/members")[1]
    assert (row["monthly_limit_micros"], member.all(f"{at}/members")[1].keys()) == (5, {"id", "email", "role"})
    call("PUT", f"{at}/members/{row['id']}", {"role": "member", "monthly_limit_micros": 7})
    assert member.all("organisations")[0]["monthly_limit_micros"] == 7
    member("POST", f"{at}/leave")
    assert member.all("organisations") == []


def test_a_secret_is_kept_and_never_shown(call):
    saved = call("POST", "secrets", {"host": "a.example", "value": "Bearer the-value"})
    assert (call.all("secrets"), "the-value" in str(saved)) == ([saved], False)
    call("DELETE", f"secrets/{saved['id']}")
    assert call.all("secrets") == []
    assert call.refused("POST", "model-keys", {"url": "https://a.example", "key": "the-value"})[0] == 400


def test_a_skill_is_published_and_taken(call, buyer, person):
    call("PUT", "me/profile", PROFILE)
    skills.add(owner_id=buyer.pk, skill=skill(), after=None)
    release, other = call("POST", "skills/double/1/publish", {"licence": "MIT"}), Caller(person())
    releases.approve(release=Release.objects.get())
    other("POST", f"published-skills/{other.all('published-skills')[0]['id']}/take")
    assert [each["code"] for each in other.all("skills")] == [release["code"]]


def test_a_list_is_followed_by_its_cursor_to_the_end(call):
    made = [call("POST", "secrets", {"host": f"h{n}.example", "value": "long-enough"})["id"] for n in range(50)]
    drafts = [call("POST", "studio/drafts", {"text": f"name: d{n}"})["id"] for n in range(51)]
    assert call("GET", "secrets")["next"] is None
    assert [each["id"] for each in call.all("secrets")] == made[::-1]
    first = call("GET", "studio/drafts")
    rest = call("GET", first["next"].partition("/api/v1/")[2])
    assert ([each["id"] for each in first["results"] + rest["results"]], rest["next"]) == (drafts[::-1], None)
