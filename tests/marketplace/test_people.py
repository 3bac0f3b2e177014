"""Seats, the inbox, e-mail, and pausing and steering, with the test in the worker's place."""

import importlib
from datetime import timedelta

import pytest
from aiosmtpd.controller import Controller
from django.apps import apps
from django.core.exceptions import ImproperlyConfigured
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.models.functions import Now

from agents_runtime.core.events import Asked, FormField
from agents_runtime.local_model.server import free_port
from marketplace.config.mail import Server, server
from marketplace.runs import files, leases, mail, queries, services, waiting
from marketplace.runs.models import Question, Run, Seat
from tests.support import runs

TEAM = """
format: 1
name: duet
roles:
  writer: {instructions: You write.}
  judge: {title: Judge, instructions: You judge.}
steps:
  - {id: line, role: writer, ask: A line}
"""
ADDRESS = "guest@example.com"


def post(user, route, body=None):
    return user.api.post(f"/api/v1/{route}", body or {}, content_type="application/json")


def inbox(user):
    return user.api.get("/api/v1/inbox").json()["results"]


def launch(buyer, **people):
    team = post(buyer, "teams", {"template": TEAM}).json()["slug"]
    return post(buyer, "runs", {"team": team, "goal": "A private goal", "cap_micros": 12_345, "people": people})


def ask(lease, step, **more):
    runs.write(lease, Asked(step=step, role="Writer", text=f"About {step}?", **more))
    return Question.objects.get(run=lease.run_id, step=step).pk


def run():
    return Run.objects.latest("created_at")


def answers():
    return [entry.event for entry in queries.entries(run(), types=["question.answered"])]


@pytest.fixture
def lease(buyer):
    """Of a run in which somebody is invited to be the judge."""
    held, _ = leases.claim(launch(buyer, judge=ADDRESS).json()["id"])
    yield held
    assert runs.audit() == []


@pytest.fixture
def token(buyer, lease):
    return buyer.api.get(f"/api/v1/runs/{lease.run_id}/seats").json()["results"][0]["token"]


@pytest.fixture
def guest(person, token):
    user = person()
    assert post(user, f"invitations/{token}/accept").status_code == 204
    return user


def test_a_seat_goes_to_whoever_has_the_link_and_not_to_whoever_has_the_address(buyer, person, client, mailoutbox):
    namesake, friend = person(), person()
    lease, _ = leases.claim(launch(buyer, judge=namesake.email).json()["id"])
    ask(lease, "mark", seat="judge")
    mail.notify()
    (seat,) = buyer.api.get(f"/api/v1/runs/{lease.run_id}/seats").json()["results"]
    assert (seat["state"], seat["accepted_by"], inbox(namesake), mailoutbox) == ("invited", None, [], [])

    assert client.post(seat["link"]).status_code == 302
    assert "Play Judge" in friend.browser.get(seat["link"]).text
    assert inbox(friend) == []
    friend.browser.post(seat["link"])
    assert [each["text"] for each in inbox(friend)] == ["About mark?"]
    assert namesake.browser.post(seat["link"]).status_code == 404
    for verb in ("accept", "decline"):
        assert post(namesake, f"invitations/{seat['token']}/{verb}").status_code == 404


@pytest.mark.parametrize("people", [{"jury": "buyer"}, {"judge": "not an address"}])
def test_a_bad_seat_is_refused_before_money_moves(buyer, people):
    assert (launch(buyer, **people).json()["error"]["field"], Run.objects.count()) == ("people", 0)


def test_a_guest_sees_only_what_is_asked_of_their_seat(buyer, guest, lease):
    theirs, _ = ask(lease, "mark", seat="judge"), ask(lease, "secret")
    pages = [guest.browser.get(url).text for url in ("/inbox", f"/inbox/{theirs}")] + [str(inbox(guest))]
    for page in pages:
        assert "About mark?" in page
        assert not [word for word in ("secret", "A private goal", str(lease.run_id), "12345", "0.0123") if word in page]
    assert guest.api.get(f"/api/v1/runs/{lease.run_id}").status_code == 404
    assert post(buyer, f"runs/{lease.run_id}/answer", {"step": "mark", "text": "mine"}).status_code == 409


def test_no_route_of_a_question_answers_anyone_but_its_person(buyer, guest, person, client, lease):
    for question, other in ((ask(lease, "mark", seat="judge"), buyer), (ask(lease, "secret"), guest)):
        for user in (other, person()):
            assert post(user, f"inbox/{question}/answer", {"text": "x"}).status_code == 404
            assert post(user, f"inbox/{question}/file").status_code == 404
            assert user.browser.get(f"/inbox/{question}").status_code == 404
            assert user.browser.post(f"/inbox/{question}", {"text": "x"}).status_code == 404
        assert client.post(f"/api/v1/inbox/{question}/answer").status_code == 401
        assert client.post(f"/inbox/{question}").status_code == 302
    assert (client.get("/api/v1/inbox").status_code, client.get("/inbox").status_code, answers()) == (401, 302, [])


@pytest.mark.parametrize("parked_first", [True, False])
def test_one_answer_moves_the_run_on_while_another_person_still_thinks(guest, lease, parked_first):
    theirs, _ = ask(lease, "mark", seat="judge"), ask(lease, "secret")
    assert not parked_first or waiting.park(lease)
    assert post(guest, f"inbox/{theirs}/answer", {"text": "Good"}).status_code == 204
    assert run().status == "queued" if parked_first else [waiting.park(lease), waiting.park(lease)] == [False, True]


def test_each_question_has_its_own_deadline(lease):
    ask(lease, "slow"), ask(lease, "quick", deadline_h=1)
    waiting.park(lease)
    assert Run.objects.filter(waiting_until__lt=Now() + timedelta(minutes=61)).update(waiting_until=Now())
    waiting.end_overdue_waits()
    assert ([(each.step, each.timed_out) for each in answers()], run().status) == ([("quick", True)], "queued")


def test_the_team_stands_in_at_once_for_a_guest_who_leaves(guest, token, lease):
    ask(lease, "first", seat="judge")
    waiting.park(lease)
    assert post(guest, f"invitations/{token}/decline").status_code == 204
    again, _ = leases.claim(lease.run_id)
    ask(again, "second", seat="judge")
    assert not waiting.park(again)
    assert [each.text for each in answers()] == [None, None]
    assert post(guest, f"invitations/{token}/accept").status_code == 404


def test_a_buyer_can_take_a_seat_back(buyer, guest, token, lease):
    question = ask(lease, "mark", seat="judge")
    assert post(buyer, f"runs/{lease.run_id}/take-seat", {"role": "judge"}).json()["question"]["step"] == "mark"
    assert post(guest, f"inbox/{question}/answer", {"text": "x"}).status_code == 404
    assert post(guest, f"invitations/{token}/accept").status_code == 404


def test_a_continuation_keeps_its_guest_and_their_open_question(buyer, guest, lease):
    ask(lease, "mark", seat="judge")
    waiting.park(lease)
    services.stop(run=run())
    assert inbox(guest) == []
    services.continue_run(run=run(), cap_micros=50_000)
    assert ([each["text"] for each in inbox(guest)], Seat.objects.count()) == (["About mark?"], 1)


FIELDS = [FormField(name="n", label="Count", kind="integer"), FormField(name="why", label="Why")]


@pytest.mark.parametrize(
    ("asked", "page", "api", "expected"),
    [
        (
            {"kind": "approve", "options": ["approve", "decline"]},
            {"text": "decline", "comment": "Too soon"},
            None,
            {"text": "decline", "comment": "Too soon"},
        ),
        ({"kind": "choose", "options": ["red", "blue"]}, {"text": "blue"}, None, {"text": "blue"}),
        ({"kind": "edit", "draft": "a"}, {"text": " a\r\nb\n"}, None, {"text": " a\nb\n"}),
        (
            {"kind": "form", "fields": FIELDS},
            {"values.n": "3", "values.why": "So"},
            {"values": {"n": 3, "why": "So"}},
            {"text": "Count: 3\nWhy: So", "values": {"n": "3", "why": "So"}},
        ),
    ],
)
def test_the_page_and_the_api_take_each_kind_of_answer(buyer, lease, asked, page, api, expected):
    assert buyer.browser.post(f"/inbox/{ask(lease, 'page', **asked)}", page).status_code == 302
    assert post(buyer, f"inbox/{ask(lease, 'api', **asked)}/answer", api or page).status_code == 204
    assert [each.model_dump(exclude={"step"}, exclude_defaults=True) for each in answers()] == [expected] * 2


def test_a_refused_form_keeps_what_was_typed(buyer, lease):
    question = ask(lease, "form", kind="form", fields=FIELDS)
    page = buyer.browser.post(f"/inbox/{question}", {"values.n": "many", "values.why": "<i>Because"})
    assert (page.status_code, "Count: Give a whole number" in page.text) == (400, True)
    assert "&lt;i&gt;Because</textarea>" in page.text
    assert post(buyer, f"inbox/{question}/answer", {}).json()["error"]["field"] == "text"


def test_a_file_is_uploaded_within_its_limit(buyer, lease):
    by_page, by_api = (ask(lease, step, kind="upload", max_size=3) for step in ("page", "api"))
    assert "Choose a file" in buyer.browser.post(f"/inbox/{by_page}").text
    buyer.browser.post(f"/inbox/{by_page}", {"file": SimpleUploadedFile("a.bin", b"\0\xff")})
    for content, status in ((b"long", 400), (b"ok", 204)):
        sent = buyer.api.post(f"/api/v1/inbox/{by_api}/file?name=b.txt", content, content_type="text/plain")
        assert sent.status_code == status
    assert [(each.text, files.read(each.file)) for each in answers()] == [("a.bin", b"\0\xff"), ("b.txt", b"ok")]


def test_a_person_is_mailed_once_a_question_with_no_word_of_the_teams(buyer, guest, lease, mailoutbox, settings):
    settings.PUBLIC_URL = "https://store.example"
    theirs = ask(lease, "mark", seat="judge")
    for number in range(mail.MAX_A_DAY + 1):
        ask(lease, f"q{number}")
    mail.notify()
    mail.notify()
    assert [each.to for each in mailoutbox] == [[guest.email]] + [[buyer.email]] * mail.MAX_A_DAY
    assert f"https://store.example/inbox/{theirs}" in mailoutbox[0].body
    assert not [word for word in ("mark", "duet", "Judge", "private") if word in str(mailoutbox[0].message())]


def test_mail_waits_for_a_server_that_is_down(buyer, lease, settings):
    class Mailbox(list):
        async def handle_DATA(self, server, session, envelope):
            self.extend(envelope.rcpt_tos)
            return "250 OK"

    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", free_port()
    ask(lease, "colour")
    mail.notify()
    smtp = Controller(received := Mailbox(), hostname=settings.EMAIL_HOST, port=settings.EMAIL_PORT)
    smtp.start()
    try:
        mail.notify()
    finally:
        smtp.stop()
    assert received == [buyer.email]


def test_the_mail_setting_is_read_or_refused_without_showing_its_password(monkeypatch):
    monkeypatch.setenv("AGENTSTORE_MAIL_URL", "smtp+starttls://me:a%40b@mail.example")
    assert server() == Server("mail.example", 587, "me", "a@b", starts_tls=True)
    monkeypatch.setenv("AGENTSTORE_MAIL_URL", "smtp://me:hunter2@mail.example:port")
    with pytest.raises(ImproperlyConfigured, match=r"^(?!.*hunter2).*SCHEME://"):
        server()


def test_a_paused_run_holds_no_worker_and_no_answer_wakes_it(buyer, lease):
    ask(lease, "colour")
    first = post(buyer, f"runs/{lease.run_id}/pause").json()["paused_until"]
    assert post(buyer, f"runs/{lease.run_id}/pause").json()["paused_until"] == first
    assert waiting.park(lease)
    waiting.answer(run=run(), step="colour", text="blue")
    assert (run().status, run().waiting_until, leases.claim(lease.run_id)) == ("waiting", run().paused_until, None)
    assert post(buyer, f"runs/{lease.run_id}/resume").json()["status"] == "queued"


def test_a_pause_that_is_never_resumed_ends_in_a_stop(buyer):
    queued = runs.launch(buyer)
    assert post(buyer, f"runs/{queued.pk}/pause").json()["status"] == "waiting"
    Run.objects.update(waiting_until=Now(), paused_until=Now())
    waiting.end_overdue_waits()
    assert (run().status, run().can_continue, run().paused_until, runs.audit()) == ("stopped", True, None, [])
    page = buyer.browser.post(f"/runs/{queued.pk}/steer", {"text": "Too late"})
    assert (page.status_code, "Too late" in page.text) == (409, True)


def test_a_worker_goes_through_the_journal_again_after_a_steer(buyer, lease):
    ask(lease, "colour")
    assert post(buyer, f"runs/{lease.run_id}/steer", {"text": " "}).json()["error"]["field"] == "text"
    post(buyer, f"runs/{lease.run_id}/steer", {"text": "Be brief"})
    assert [waiting.park(lease), waiting.park(lease)] == [False, True]


def test_a_question_from_before_the_inbox_is_listed_in_it(buyer, lease):
    ask(lease, "old"), ask(lease, "open")
    waiting.answer(run=run(), step="old", text="blue")
    Question.objects.all().delete()
    importlib.import_module("marketplace.runs.migrations.0005_questions_of_live_runs").list_questions(apps, None)
    assert [each["text"] for each in inbox(buyer)] == ["About open?"]
