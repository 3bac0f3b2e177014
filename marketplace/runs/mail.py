"""Tells people by e-mail that a question waits for them.

An account's address may be a stranger's, so a message holds no word that a user or a model wrote, and few are sent.
"""

import logging
import smtplib
import threading
from datetime import timedelta

from django.conf import settings
from django.core import mail
from django.core.mail.backends.base import BaseEmailBackend
from django.db.models import Count, Q, QuerySet
from django.db.models.functions import Coalesce, Now

from marketplace.runs import inbox
from marketplace.runs.models import Question

MAX_A_DAY = 30  # to one person
BATCH = 50

logger = logging.getLogger(__name__)
_sending = threading.Lock()


def notify() -> None:
    """A slow mail server keeps at most one of a worker's threads from its runs."""
    if not _sending.acquire(blocking=False):
        return
    try:
        if untold := _untold():
            with mail.get_connection() as connection:
                for question in untold:
                    _tell(question, connection)
    except OSError as error:
        logger.warning("The mail server cannot be used, and will be tried again: %s", error)
    finally:
        _sending.release()


def _untold() -> list[Question]:
    spent = _lately().values("notified").annotate(count=Count("pk")).filter(count__gte=MAX_A_DAY).values("notified")
    waiting = inbox.all_open().filter(Q(seat=None) | Q(seat__user__isnull=False), notified=None, run__room=None)
    return list(waiting.alias(to=Coalesce("seat__user", "run__owner")).exclude(to__in=spent)[:BATCH])


def _lately() -> QuerySet[Question]:
    return Question.objects.filter(notified_at__gt=Now() - timedelta(days=1)).order_by()


def _tell(question: Question, connection: BaseEmailBackend) -> None:
    """It is marked first, so no crash and no second worker can send it twice."""
    person, row = question.person, Question.objects.filter(pk=question.pk, notified=None)
    if person is None or _lately().filter(notified=person).count() >= MAX_A_DAY:
        return
    if row.update(notified=person, notified_at=Now()):
        try:
            message = "A team is waiting for your answer", _body(question)
            mail.EmailMessage(*message, to=[person.email], connection=connection).send()
        except (smtplib.SMTPResponseException, smtplib.SMTPRecipientsRefused, ValueError) as error:
            logger.warning("The e-mail about question %s was refused: %s", question.pk, error)


def _body(question: Question) -> str:
    where = f"at {settings.PUBLIC_URL}/inbox/{question.pk}" if settings.PUBLIC_URL else "in your inbox on AgentStore"
    when = f"by {question.due_at:%d %b, %H:%M} UTC" if question.due_at else f"in {question.asked.deadline_h:g} hours"
    return f"A team has a question for you. Answer it {where}\n\nIf no answer comes {when}, it goes on without one.\n"
