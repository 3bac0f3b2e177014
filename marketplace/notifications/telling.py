"""Turns the news of runs into webhooks and e-mail. Neither holds a goal, a question or any of the work."""

from typing import Any

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from agents_runtime.core.money import format_usd
from agents_runtime.core.outcome import Status
from marketplace import sweeps
from marketplace.accounts.models import User
from marketplace.catalog.services import CHECK_DRAFTER
from marketplace.moderation import letters
from marketplace.notifications import endpoints
from marketplace.notifications.models import MailSettings, Topic
from marketplace.refusals import Refusal
from marketplace.runs.models import News, Question, Run

BATCH = 200
MAX_MAILS_A_DAY = 30  # to one person, about runs that have ended

_ENDINGS = {
    Status.SUCCEEDED: "has succeeded",
    Status.FAILED: "has failed",
    Status.STOPPED: "was stopped",
    Status.OUT_OF_BUDGET: "has reached its cap",
}


def mail_on_end(user: User) -> str:
    chosen = MailSettings.objects.filter(user=user).values_list("on_end", flat=True).first()
    return chosen or MailSettings.OnEnd.ALWAYS


def choose_mail(*, user: User, on_end: str) -> None:
    if on_end not in MailSettings.OnEnd.values:
        raise Refusal(f"Choose one of: {', '.join(MailSettings.OnEnd.values)}.", field="on_end")
    MailSettings.objects.update_or_create(user=user, defaults={"on_end": on_end})


def pass_on_news() -> None:
    """Each piece is taken and told in one transaction, so it is told once, however many workers try."""
    for pk in News.objects.order_by("pk").values_list("pk", flat=True)[:BATCH]:
        with sweeps.apart(f"news {pk}"), transaction.atomic():
            if news := News.objects.select_for_update(skip_locked=True).filter(pk=pk).first():
                news.delete()
                if news.question:
                    _tell_of_question(news.question)
                else:
                    _tell_of_end(news.run)


def _tell_of_question(question: Question) -> None:
    """`runs.mail` sends the e-mail. A guest learns nothing of the run."""
    if question.is_open and (person := question.person):
        data = {"question": str(question.pk), "url": f"{settings.PUBLIC_URL}/inbox/{question.pk}"}
        run = _about(question.run) if person == question.run.owner else None
        endpoints.announce(user=person, topic=Topic.RUN_NEEDS_YOU, data=data | {"run": run})


def _tell_of_end(run: Run) -> None:
    if not run.owner.is_active or run.version.listing.slug == CHECK_DRAFTER:
        return
    endpoints.announce(user=run.owner, topic=Topic.RUN_ENDED, data={"run": _about(run)})
    if not run.stop_requested and _takes_mail(run):
        ending = _ENDINGS[Status(run.status)]
        cost = f"You paid {format_usd(run.paid_micros)} of its cap of {format_usd(run.cap_micros)}."
        more = "You can turn these messages off under Notifications, on your account's page."
        news = f"Your run {ending}. Its verdict is {run.verdict.replace('_', '-')}. {cost}\n\n{more}"
        letters.post(run.owner, f"Your run {ending}", news, path=f"/runs/{run.pk}", at_once=False)


def _takes_mail(run: Run) -> bool:
    chosen, _ = MailSettings.objects.select_for_update(no_key=True).get_or_create(user=run.owner)
    is_wanted = chosen.on_end == MailSettings.OnEnd.ALWAYS or (
        chosen.on_end == MailSettings.OnEnd.FAILURES and run.status != Status.SUCCEEDED
    )
    if is_wanted:
        today = timezone.now().date()
        chosen.count, chosen.counted_on = chosen.count + 1 if chosen.counted_on == today else 1, today
        chosen.save(update_fields=["count", "counted_on"])
    return is_wanted and chosen.count <= MAX_MAILS_A_DAY


def _about(run: Run) -> dict[str, Any]:
    return {
        "id": str(run.pk),
        "team": run.version.listing.slug,
        "status": run.status,
        "stop_reason": run.stop_reason or None,
        "verdict": run.verdict,
        "cap_micros": run.cap_micros,
        "spent_micros": run.spent_micros,
        "paid_micros": run.paid_micros,
        "url": f"{settings.PUBLIC_URL}/runs/{run.pk}",
    }
