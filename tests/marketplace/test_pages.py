import re

import pytest

from agents_runtime.core.events import VERDICT_STEP, Checked, Reviewed
from agents_runtime.core.outcome import StopReason
from marketplace.catalog.services import save_private_team
from marketplace.runs import leases, recording
from marketplace.runs.models import Run
from tests.support import runs
from tests.support.pages import STUDIO
from tests.support.teams import THREE_FILES

MARKUP = "<img src=x>"
FORM = {"goal": "my careful request", "cap": "0.10", "nonce": "n"}


@pytest.mark.parametrize(
    ("cap", "said"),
    [("1,50", "not an amount"), ("5", "your wallet has $1.00"), ("0.00001", "too small"), ("", "Set a cap")],
)
def test_a_refused_launch_says_why_and_keeps_what_was_typed(buyer, cap, said):
    page = buyer.browser.post("/teams/solo/launch", {**FORM, "cap": cap})
    assert (page.status_code, said in page.text, FORM["goal"] in page.text) == (400, True, True)


def test_a_double_click_is_one_run_and_a_changed_form_is_another(buyer):
    for cap in ("0.10", "0.10", "0.20"):
        buyer.browser.post("/teams/solo/launch", {**FORM, "cap": cap})
    assert sorted(Run.objects.values_list("cap_micros", flat=True)) == [100_000, 200_000]


def test_text_from_people_and_models_stays_text(buyer):
    team = save_private_team(owner=buyer, template=f"title: {MARKUP}\nsummary: {MARKUP}\n{THREE_FILES}")
    lease, run = leases.claim(runs.launch(buyer, goal=MARKUP).pk)
    runs.write_file(lease, f"{MARKUP}.html", MARKUP.encode() + b"\0\xff")
    runs.write_file(lease, f"{MARKUP}/a?b#c%41.md", f"# {MARKUP}".encode())
    runs.write_file(lease, f"{MARKUP}/page.html", MARKUP.encode())
    for step in ("s", VERDICT_STEP):
        runs.write(lease, Checked(step=step, title=MARKUP, round=1, command=MARKUP, passed=False, output=MARKUP))
    runs.write(
        lease, Reviewed(step="s", title=MARKUP, round=1, reviewer=MARKUP, verdict="returned", reasons=[f"{MARKUP}\0"])
    )
    runs.reserve(lease, 5, role=MARKUP)
    recording.close_without_running(leases.locked(lease), StopReason.CHECK_FAILED, f"{MARKUP}\0")
    here = f"/runs/{run.pk}"
    tabs = ("", "/files", "/receipt", "/verdict", "/documents", "/share", f"/files/{MARKUP}/page.html?at=4")
    linked = re.findall(r'href="([^"]*/(?:files|documents)/[^"]*)"', buyer.browser.get(f"{here}/files").text)
    assert len(linked) >= 3
    for url in ("/", f"/teams/{team.listing.slug}", "/runs", "/wallet", *(here + tab for tab in tabs), *linked):
        page = buyer.browser.get(url).text
        assert ("&lt;img" in page, MARKUP in page) == (True, False), url


def test_a_listing_draws_the_nested_steps_without_the_plumbing(buyer):
    team = save_private_team(owner=buyer, template=STUDIO.replace("title: Think", f"title: {MARKUP}"))
    page = buyer.browser.get(f"/teams/{team.listing.slug}").text
    assert re.findall(r'data-stage="(\w+)"', page) == [
        *("planning", "tone", "plan", "design", "research", "code", "module", "extras", "readme", "script", "polish")
    ]
    assert [words for words in ("up to 8 at once", "Write …", "Reviewed by Critic") if words not in page] == []
    assert MARKUP not in page


def test_the_receipt_adds_up_each_role(buyer):
    lease, run = leases.claim(runs.launch(buyer).pk)
    for role, micros in [("Tester", 300), ("Coder", 200), ("Coder", 250)]:
        runs.settle(lease, runs.reserve(lease, 500, role=role), micros)
    assert buyer.browser.get(f"/runs/{run.pk}/receipt").context["roles"] == [
        {"role": "Coder", "count": 2, "micros": 450},
        {"role": "Tester", "count": 1, "micros": 300},
    ]


@pytest.mark.parametrize(
    ("verdict", "reason", "badge", "meaning"),
    [
        ("verified", StopReason.COMPLETED, "Verified", "acceptance checks passed"),
        ("self_tested", StopReason.COMPLETED, "Self-tested", "its own tests pass"),
        ("failed", StopReason.DELIVERY_FAULTY, "Fault found", "found a fault"),
        ("unchecked", StopReason.COMPLETED, "Unchecked", "No fault was found"),
        ("unchecked", StopReason.STOPPED, "Stopped", "ended before AgentStore could finish checking"),
    ],
)
def test_a_verdict_is_explained_and_listed(buyer, verdict, reason, badge, meaning):
    lease, run = leases.claim(runs.launch(buyer).pk)
    recording.close_without_running(leases.locked(lease), reason, "")
    Run.objects.update(verdict=verdict)
    assert meaning in buyer.browser.get(f"/runs/{run.pk}").text
    assert f">{badge}<" in buyer.browser.get("/runs").text


def test_a_file_or_version_that_never_was_is_not_found(buyer):
    lease, run = leases.claim(runs.launch(buyer).pk)
    runs.write_file(lease, "a.py", b"pass")
    statuses = {"files/a.py?at=2": 200, "files/b.py": 404, "files/a.py?at=1": 404, "documents/a.py": 404}
    for page, status in {**statuses, "files/a.py?at=x": 400, "files/%00": 404, "news?after=2": 204}.items():
        assert buyer.browser.get(f"/runs/{run.pk}/{page}").status_code == status, page


def test_empty_lists_say_what_to_do(person):
    browser = person(0).browser
    assert "No runs yet" in browser.get("/runs?page=junk").text
    assert "No money has moved" in browser.get("/wallet").text


def test_a_user_made_at_the_command_line_can_set_a_password(buyer, client, mailoutbox):
    client.post("/accounts/password/reset/", {"email": buyer.email})
    assert "/accounts/password/reset/key/" in mailoutbox[0].body


def test_a_long_goal_survives_signing_up(client):
    goal = "写一个计算器。" * 1000
    login = client.post("/teams/solo/draft", {"goal": goal}, follow=True)
    account = {"email": "new@example.com", "password1": "a long passphrase", "next": login.wsgi_request.GET["next"]}
    assert goal in client.post("/accounts/signup/", account, follow=True).text


def test_the_loser_of_two_simultaneous_sign_ups_is_sent_to_sign_in(buyer, client, monkeypatch):
    monkeypatch.setattr("allauth.account.forms.BaseSignupForm.validate_unique_email", lambda _, email: email)
    page = client.post("/accounts/signup/", {"email": buyer.email, "password1": "a long passphrase"}, follow=True)
    assert "has just been made" in page.text
