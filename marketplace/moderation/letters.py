"""Tells people of decisions and other news by e-mail. A subject is the store's own words, and a body is plain text."""

import logging
import smtplib
import threading
from datetime import timedelta

from django.conf import settings
from django.core import mail
from django.db import transaction
from django.db.models.functions import Now

from marketplace.accounts import standing
from marketplace.accounts.models import User
from marketplace.moderation.models import Letter

RETRY_AFTER = timedelta(minutes=5)
GIVE_UP_AFTER = timedelta(days=7)
BATCH = 50

logger = logging.getLogger(__name__)
_sending = threading.Lock()


def post(to: User | None, subject: str, news: str, *, reason: str = "", path: str, at_once: bool = True) -> None:
    """An address that nobody has confirmed may be a stranger's, and gets nothing. A letter can wait for `send_due`."""
    if to is None or not standing.is_verified(to):
        return
    why = f"The reason given:\n\n{reason}\n\n" if reason else ""
    where = f"{settings.PUBLIC_URL}{path}" if settings.PUBLIC_URL else f"See {path} on AgentStore."
    letter = Letter.objects.create(to=to, subject=subject, body=f"{news}\n\n{why}{where}\n")
    if at_once:
        transaction.on_commit(lambda: _send(letter), robust=True)


def send_due() -> None:
    """A slow mail server keeps at most one of a worker's threads from its runs."""
    if not _sending.acquire(blocking=False):
        return
    try:
        Letter.objects.filter(created_at__lt=Now() - GIVE_UP_AFTER).delete()
        for letter in Letter.objects.filter(due_at__lte=Now()).select_related("to").order_by("due_at")[:BATCH]:
            if not _send(letter):
                return  # a dead server would make each of the others wait too
    finally:
        _sending.release()


def _send(letter: Letter) -> bool:
    """It is put off first, so that no second process sends it meanwhile. False if the server failed."""
    row = Letter.objects.filter(pk=letter.pk)
    if not row.filter(due_at__lte=Now()).update(due_at=Now() + RETRY_AFTER):
        return True
    try:
        if letter.to.is_active:
            mail.EmailMessage(letter.subject, letter.body, to=[letter.to.email]).send()
    except (OSError, ValueError) as error:
        logger.warning("Letter %s was not sent, and will be tried again: %s", letter.pk, error)
        return isinstance(error, smtplib.SMTPRecipientsRefused | ValueError)  # only this letter is at fault
    row.delete()
    return True
