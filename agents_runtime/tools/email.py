"""`email`: a plain-text message through the operator's SMTP server."""

import asyncio
import re
import smtplib
import ssl
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from email.header import Header
from email.mime.text import MIMEText
from email.utils import formatdate, make_msgid
from functools import partial

from agents_runtime.core.errors import BadInput
from agents_runtime.core.outbound import Unreachable
from agents_runtime.core.text import printable
from agents_runtime.core.tools import Tool, ToolResult, ToolUse
from agents_runtime.tools.settings import FILE, MAILBOX, Mail, NotSetUp, Settings, key_in

DESCRIPTION = "Send an e-mail in plain text. Separate several addresses with commas."
TIMEOUT_S = 20  # for each exchange with the server
MAX_BODY_CHARS = 100_000
PORTS = {"starttls": 587, "tls": 465, "none": 25}
PARAMETERS = {
    "type": "object",
    "required": ["to", "subject", "body"],
    "properties": {
        "to": {"type": "string"},
        "subject": {"type": "string", "maxLength": 200},
        "body": {"type": "string"},
    },
    "additionalProperties": False,
}


def tool(settings: Settings) -> Tool:
    if not (mail := settings.email):
        raise NotSetUp(f"The operator must name an SMTP server under email in {FILE}.")
    run = partial(_run, mail, key_in(mail.key_setting))
    return Tool("email", DESCRIPTION, PARAMETERS, run, is_outside=True, acts=lambda _: True)


async def _run(mail: Mail, password: str, use: ToolUse) -> ToolResult:
    recipients = _recipients(mail, use.arguments["to"])
    message = _message(mail, recipients, use.arguments["subject"].strip(), use.arguments["body"])
    refused = await asyncio.to_thread(_send, mail, password, recipients, message)
    if not (reached := [each for each in recipients if each not in refused]):
        return ToolResult(f"The mail server refused {', '.join(refused)}. Nothing was sent.", ok=False)
    lack = f" The mail server refused {', '.join(refused)}." if refused else ""
    return ToolResult(f"Sent to {', '.join(reached)}.{lack}")


def _recipients(mail: Mail, listed: str) -> list[str]:
    recipients = list(dict.fromkeys(filter(None, map(str.strip, re.split("[,;]", listed)))))
    if not 1 <= len(recipients) <= mail.max_recipients:
        raise BadInput(f"Give from 1 to {mail.max_recipients} recipients.")
    for recipient in recipients:
        if not MAILBOX.fullmatch(recipient):
            raise BadInput(f"{recipient[:80]!r} is not a bare e-mail address.")
        if mail.domains and recipient.partition("@")[2].lower() not in mail.domains:
            raise BadInput(f"Mail can go only to addresses at {', '.join(mail.domains)}.")
    return recipients


def _message(mail: Mail, recipients: list[str], subject: str, body: str) -> MIMEText:
    if printable(subject) != subject or len(subject.splitlines()) > 1:
        raise BadInput("The subject must be one line of text.")
    if len(body) > MAX_BODY_CHARS:
        raise BadInput(f"The body holds at most {MAX_BODY_CHARS:,} characters.")
    message = MIMEText(printable(body), "plain", "utf-8")
    # Text that looks encoded is encoded again, or a reader would decode it to something that nobody approved.
    is_plain = subject.isascii() and "=?" not in subject
    message["Subject"] = subject if is_plain else Header(subject, "utf-8", header_name="Subject").encode()
    message["From"] = mail.sender
    message["To"] = ",\n ".join(recipients)
    message["Date"] = formatdate()
    message["Message-ID"] = make_msgid(domain=mail.sender.partition("@")[2])
    message["Auto-Submitted"] = "auto-generated"
    return message


def _send(mail: Mail, password: str, recipients: list[str], message: MIMEText) -> list[str]:
    """Returns the recipients that were refused."""
    with signed_in(mail, password) as server:
        try:
            return list(server.send_message(message, mail.sender, recipients))
        except smtplib.SMTPRecipientsRefused:
            return recipients
        except smtplib.SMTPResponseException as error:
            raise Unreachable(f"The mail server refused the message with code {error.smtp_code}.") from None
        except OSError:
            raise Unreachable("The mail server broke off. The message may still have been sent.") from None


@contextmanager
def signed_in(mail: Mail, password: str) -> Iterator[smtplib.SMTP]:
    where = (mail.host, mail.port or PORTS[mail.security], mail.sender.partition("@")[2])
    try:
        if mail.security == "tls":
            server: smtplib.SMTP = smtplib.SMTP_SSL(*where, timeout=TIMEOUT_S, context=ssl.create_default_context())
        else:
            server = smtplib.SMTP(*where, timeout=TIMEOUT_S)
        with closing(server):
            if mail.security == "starttls":
                server.starttls(context=ssl.create_default_context())
            if mail.username:
                server.login(mail.username, password)
            yield server
            with suppress(OSError):  # the message has gone, whatever the goodbye
                server.quit()
    except smtplib.SMTPAuthenticationError:
        raise Unreachable("The mail server refused the operator's user name and password.") from None
    except OSError as error:
        raise Unreachable(f"The mail server cannot be used: {str(error).rstrip('.')}. Nothing was sent.") from None
