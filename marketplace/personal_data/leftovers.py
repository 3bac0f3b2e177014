"""What a deleted person or an expired run leaves. Finding that reads whole tables, so a worker does it afterwards.

Files are kept by content, so a run that is just writing the same bytes relies on the copy that is there. Hence a file
is first set aside, and put back if a second look finds that a journal has come to name it.
"""

from datetime import datetime, timedelta
from uuid import UUID

from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.models import Session
from django.core.files.storage import default_storage
from django.db import connection

from marketplace.accounts.models import User
from marketplace.personal_data.models import Erasure
from marketplace.runs.files import stored_as

SECOND_LOOK_AFTER = timedelta(seconds=30)
RETRY_AFTER = timedelta(minutes=15)

# Any 64 hex digits count as a file's name, so a new kind of entry cannot be overlooked.
_NAMED = """
SELECT DISTINCT found[1] FROM (
    SELECT run.id, run.owner_id, entry.event || ' ' || entry.private AS text
    FROM runs_journalentry entry JOIN runs_run run ON run.id = entry.run_id WHERE entry.type <> 'call.text'
    UNION ALL SELECT id, owner_id, files::text FROM runs_upload
) texts, regexp_matches(text, '[0-9a-f]{64}', 'g') found
"""


def note(user: User) -> None:
    """Call it while their journals and uploads are still there."""
    Erasure.objects.create(user=user, digests=_column(f"{_NAMED} WHERE owner_id = %s", user.pk))


def note_expired(ids: list[UUID], *, due_at: datetime) -> None:
    """Of runs and uploads, likewise."""
    if digests := _column(f"{_NAMED} WHERE id = ANY(%s)", ids):
        Erasure.objects.create(digests=digests, due_at=due_at)


def clear_next(*, now: datetime) -> None:
    erasure = Erasure.objects.filter(due_at__lte=now).order_by("due_at").first()
    if erasure is None:
        return
    row = Erasure.objects.filter(pk=erasure.pk)
    if not row.filter(due_at=erasure.due_at).update(due_at=now + RETRY_AFTER):  # another worker has it
        return
    in_use = set(_column(f"{_NAMED} WHERE found[1] = ANY(%s)", erasure.digests)) if erasure.digests else set()
    places = {digest: (stored_as(digest), f"erasing/{erasure.pk}-{digest}") for digest in erasure.digests}
    if erasure.is_set_aside:
        for digest, (home, aside) in places.items():
            if digest in in_use:
                _move(aside, home)
            default_storage.delete(aside)
        row.delete()
    else:
        for digest in places.keys() - in_use:
            _move(*places[digest])
        if erasure.user_id:
            _delete_sessions_of(erasure.user_id)
        row.update(is_set_aside=True, due_at=now + SECOND_LOOK_AFTER)


def _move(source: str, destination: str) -> None:
    try:
        with default_storage.open(source) as content:
            default_storage.save(destination, content)
    except FileNotFoundError:
        return
    default_storage.delete(source)


def _delete_sessions_of(user_id: int) -> None:
    """They stopped working with the password, but they hold the address."""
    theirs = [each.pk for each in Session.objects.iterator() if each.get_decoded().get(SESSION_KEY) == str(user_id)]
    Session.objects.filter(pk__in=theirs).delete()


def _column(sql: str, parameter: int | list[str] | list[UUID]) -> list[str]:
    with connection.cursor() as cursor:
        cursor.execute(sql, [parameter])
        return [value for (value,) in cursor.fetchall()]
