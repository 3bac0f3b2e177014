"""Answering a team, taking a seat in one, and the buyer's hand on a running one."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from marketplace.refusals import Refusal
from marketplace.runs import inbox, seats, steering, waiting
from marketplace.runs.models import Question
from marketplace.web.answer_form import AnswerForm
from marketplace.web.context import signed_in
from marketplace.web.forms import CapForm
from marketplace.web.viewing import Viewing, own_run
from marketplace.web.views.runs import Refused, run_page

QUESTIONS_PER_PAGE = 20
SEATS_SHOWN = 50


@require_safe
@login_required
def my_inbox(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    newest_first = inbox.waiting_for(user).order_by("-asked_at")
    page = Paginator(newest_first, QUESTIONS_PER_PAGE).get_page(request.GET.get("page"))
    held = [(seat, seats.first_run(seat)) for seat in seats.held_by(user).order_by("-pk")[:SEATS_SHOWN]]
    return render(request, "inbox.html", {"page": page, "forms": [AnswerForm(each) for each in page], "seats": held})


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def one_question(request: HttpRequest, question_id: UUID) -> HttpResponse:
    question = get_object_or_404(inbox.asked_of(signed_in(request)), pk=question_id)
    if request.method == "POST":
        return _answer(request, question, back=reverse("inbox"))
    if not question.is_open:
        messages.info(request, "That question no longer waits for an answer.")
        return redirect("inbox")
    return render(request, "answer.html", {"form": AnswerForm(question), "back": reverse("inbox")})


@require_POST
@login_required
def answer(request: HttpRequest, run_id: UUID) -> HttpResponse:
    run, back = own_run(request, run_id), reverse("run", args=[run_id])
    try:
        question = waiting.buyers_question(run, request.POST.get("step", ""))
    except Refusal as refusal:
        return _refused(request, refusal, back)
    return _answer(request, question, back=back)


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def invitation(request: HttpRequest, token: str) -> HttpResponse:
    user = signed_in(request)
    if not (seat := seats.open_to(user).filter(token=token).first()):
        return render(request, "invitation.html", status=404)
    if request.method != "POST":
        return render(request, "invitation.html", {"seat": seat, "seat_run": seats.first_run(seat)})
    if "decline" in request.POST:
        _try(request, partial(seats.decline, user=user, seat=seat), f"The team will play {seat.title} itself.")
    else:
        _try(request, partial(seats.accept, user=user, seat=seat), f"You play {seat.title}. Its turns come here.")
    return redirect("inbox")


@require_POST
@login_required
def take_seat(request: HttpRequest, run_id: UUID) -> HttpResponse:
    _try(request, partial(seats.take_over, run=own_run(request, run_id), role=request.POST.get("role", "")))
    return redirect("run", run_id)


@require_POST
@login_required
def pause(request: HttpRequest, run_id: UUID) -> HttpResponse:
    _try(request, partial(steering.pause, run=own_run(request, run_id)))
    return redirect("run", run_id)


@require_POST
@login_required
def resume(request: HttpRequest, run_id: UUID) -> HttpResponse:
    _try(request, partial(steering.resume, run=own_run(request, run_id)))
    return redirect("run", run_id)


@require_POST
@login_required
def steer(request: HttpRequest, run_id: UUID) -> HttpResponse:
    run, typed = own_run(request, run_id), request.POST.get("text", "")
    try:
        steering.steer(run=run, text=typed)
    except Refusal as refusal:
        return run_page(request, Viewing(run), CapForm(), Refused(typed, refusal))
    return redirect("run", run_id)


def _answer(request: HttpRequest, question: Question, *, back: str) -> HttpResponse:
    form = AnswerForm(question, request.POST.dict())
    try:
        form.send(signed_in(request), request.FILES.get("file"))
    except Refusal as refusal:
        return _refused(request, refusal, back, replace(form, refusal=refusal) if refusal.field else None)
    return redirect(back)


def _refused(request: HttpRequest, refusal: Refusal, back: str, form: AnswerForm | None = None) -> HttpResponse:
    """With the form again, if the answer can be put right; otherwise with what was typed, to copy."""
    sent = request.POST.dict().items()
    typed = [value for name, value in sent if value and name.partition(".")[0] in ("text", "comment", "values")]
    context = {"refusal": refusal, "form": form, "typed": typed, "back": back, "step": request.POST.get("step")}
    return render(request, "answer.html", context, status=refusal.http_status)


def _try(request: HttpRequest, service: Callable[[], None], done: str = "") -> None:
    try:
        service()
        messages.info(request, done)
    except Refusal as refusal:
        messages.error(request, str(refusal))


routes = [
    path("inbox", my_inbox, name="inbox"),
    path("inbox/<uuid:question_id>", one_question, name="question"),
    path("invitations/<slug:token>", invitation, name="invitation"),
    path("runs/<uuid:run_id>/answer", answer, name="answer"),
    path("runs/<uuid:run_id>/take-seat", take_seat, name="take-seat"),
    path("runs/<uuid:run_id>/pause", pause, name="pause"),
    path("runs/<uuid:run_id>/resume", resume, name="resume"),
    path("runs/<uuid:run_id>/steer", steer, name="steer"),
]
