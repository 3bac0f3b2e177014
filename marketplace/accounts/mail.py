"""Mail that is sent while a person waits. Nothing that they are doing fails because of it."""

import logging

from django.core.exceptions import ImproperlyConfigured
from django.core.mail import EmailMessage

logger = logging.getLogger(__name__)


def send(message: EmailMessage) -> bool:
    try:
        message.send()
    except (OSError, ValueError, ImproperlyConfigured) as error:  # the server, the address, the folder of files
        logger.warning("The e-mail %r could not be sent: %s", message.subject, error)
        return False
    return True
