import pytest

from agents_runtime.core.events import (
    ACCEPTANCE_STEP,
    VERDICT_STEP,
    Asked,
    CallSettled,
    Checked,
    Milestone,
    Notice,
    ToolCalled,
    ToolReturned,
)
from agents_runtime.core.outcome import StopReason
from marketplace.runs import files, leases, queries, recording
from tests.support import runs

SECRET = "hidden-from-strangers"
PAGES = ("", "/events", "/verdict", "/documents", "/documents/README.md", "/files", "/files/README.md")


@pytest.fixture
def run(buyer):
    """Its second event is a screenshot by the platform, and its third one by a check of the buyer's."""
    lease, run = leases.claim(runs.launch(buyer).pk)
    pictures = files.keep({"public": b"public picture", "hidden": SECRET.encode()})
    for step, words, picture in [(VERDICT_STEP, "It starts", "public"), (ACCEPTANCE_STEP, SECRET, "hidden")]:
        about = dict.fromkeys(("title", "command", "output"), words)
        runs.write(lease, Checked(step=step, round=1, passed=False, screenshot=pictures[picture], **about))
    runs.write(lease, Notice(step=ACCEPTANCE_STEP, text=SECRET))
    tool = {"call": "use", "step": "one", "tool": "http"}
    runs.write(lease, ToolCalled(role="r", arguments={"url": SECRET}, **tool))
    runs.write(lease, ToolReturned(ok=True, output=SECRET, **tool))
    runs.write(lease, Asked(step="one:act", role="r", text=SECRET, kind="approve"))
    runs.write(lease, Asked(step="one:turn", role="r", text=SECRET, seat="writer"))
    runs.write(lease, Milestone(step="one", name="memory_recalled", text=SECRET))
    settled = CallSettled(call=runs.reserve(lease, 500), outcome="answered", charged_micros=321, detail=SECRET)
    runs.write(lease, settled, messages=SECRET)
    runs.write_file(lease, "README.md", b"# Hello")
    recording.close_without_running(leases.locked(lease), StopReason.ACCEPTANCE_FAILED, f"It printed {SECRET}")
    return run


def shared(buyer, run):
    buyer.browser.post(f"/runs/{run.pk}/share")
    run.refresh_from_db()
    return f"/shared/{run.share_token}"


def test_a_replay_shows_the_work_and_nothing_of_its_owner(buyer, run, client):
    link = shared(buyer, run)
    for reader in (client, buyer.browser):
        for page in PAGES:
            response = reader.get(link + page)
            assert (response.status_code, response["Cache-Control"]) == (200, "no-store"), page
            private = (SECRET, buyer.email, str(run.pk), "Wallet", "micros", "$0", "<form", "/teams/")
            assert [each for each in private if each in response.text] == [], page
    assert "It starts" in client.get(link).text
    assert "<h2>Hello</h2>" in client.get(f"{link}/documents").text
    assert SECRET in buyer.browser.get(f"/runs/{run.pk}/verdict").text


def test_a_screenshot_is_served_only_from_its_own_run(buyer, run, client, person):
    link, own, other = shared(buyer, run), f"/runs/{run.pk}", f"/runs/{runs.launch(buyer).pk}"
    assert client.get(f"{link}/screenshots/2").content == b"public picture"
    assert buyer.browser.get(f"{own}/screenshots/3").content == SECRET.encode()
    refused = [(client, link, 3), (client, link, 1), (client, link, 10**30), (buyer.browser, other, 2)]
    for reader, address, seq in [*refused, (person().browser, own, 2)]:
        assert reader.get(f"{address}/screenshots/{seq}").status_code == 404


def test_a_link_is_off_by_default_and_dies_when_revoked(buyer, run, client):
    assert "Create a link" in buyer.browser.get(f"/runs/{run.pk}/share").text
    run.refresh_from_db()
    assert run.share_token == ""
    link = shared(buyer, run)
    assert (shared(buyer, run), len(run.share_token)) == (link, 32)
    assert client.post(link).status_code == 405
    buyer.browser.post(f"/runs/{run.pk}/unshare")
    assert {client.get(link + page).status_code for page in (*PAGES, "/screenshots/2")} == {404}
    assert shared(buyer, run) != link


def test_only_its_owner_sees_or_shares_a_run(buyer, run, client, person):
    link, stranger = shared(buyer, run), person().browser
    for page in ("", "/verdict", "/documents", "/files", "/share", "/news", "/repository", "/download"):
        assert stranger.get(f"/runs/{run.pk}{page}").status_code == 404
        assert client.get(f"/runs/{run.pk}{page}").url.startswith("/accounts/login/")
    assert {stranger.post(f"/runs/{run.pk}/{action}").status_code for action in ("share", "unshare")} == {404}
    assert client.get(link).status_code == 200


def test_a_link_to_pass_on_is_at_the_stores_public_address(buyer, run, settings):
    settings.PUBLIC_URL = "https://store.example"
    link = shared(buyer, run)
    assert f"https://store.example{link}" in buyer.browser.get(f"/runs/{run.pk}/share").text


def test_a_live_run_cannot_be_shared(buyer):
    run = runs.launch(buyer)
    assert shared(buyer, run) == "/shared/"


def test_a_replay_comes_in_pages(buyer, run, client, monkeypatch):
    monkeypatch.setattr(queries, "EVENTS_PER_PAGE", 1)
    link, seen = shared(buyer, run), []
    following = f"{link}/events"
    while following:
        page = client.get(following).json()
        following, seen = page["next"], seen + [event["seq"] for event in page["results"]]
    assert seen == [1, 2, 3, 5, 6, 7, 8, 10, 11, 12, 13]
    assert client.get(f"{link}/events?after=-1").status_code == 400
