"""Mail that is sent while a person waits. Nothing that they are doing fails because of it."""

import logging
import threading
from concurrent.futures import ThreadPoolExecutor

from django.core.exceptions import ImproperlyConfigured
from django.core.mail import EmailMessage

WAIT_S = 1  # for the server's answer. The message goes on being sent afterwards.
MAX_AT_ONCE = 20  # in each process

logger = logging.getLogger(__name__)
_places = threading.BoundedSemaphore(MAX_AT_ONCE)
_senders = ThreadPoolExecutor(MAX_AT_ONCE, thread_name_prefix="mail")


def send(message: EmailMessage) -> bool:
    """False if it is known to have failed."""
    if not _places.acquire(blocking=False):
        logger.warning("The e-mail %r is dropped, since %d others wait for the server.", message.subject, MAX_AT_ONCE)
        return False
    try:
        return _senders.submit(_deliver, message).result(WAIT_S)
    except TimeoutError:
        return True


def _deliver(message: EmailMessage) -> bool:
    try:
        message.send()
    except (OSError, ValueError, ImproperlyConfigured) as error:  # the server, the address, the folder of files
        logger.warning("The e-mail %r could not be sent: %s", message.subject, error)
        return False
    finally:
        _places.release()
    return True
