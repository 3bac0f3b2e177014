"""What `memories` does."""

import json
import textwrap
from argparse import Namespace
from dataclasses import asdict
from datetime import UTC, datetime

from agents_runtime.core.errors import BadInput
from agents_runtime.core.text import printable
from agents_runtime.language.sections import suggest
from agents_runtime.memory import local, sqlite
from agents_runtime.memory.keeper import browse
from agents_runtime.memory.shelf import Shelf, Stored


def memories(arguments: Namespace) -> int:
    now = datetime.now(UTC)
    is_deleting = arguments.delete is not None or arguments.delete_all
    with sqlite.transaction(local.file()) as database:
        sqlite.drop_faded(database, now)
        counts = sqlite.counts(database)
        shelf = sqlite.SqliteShelf(database, arguments.team)
        if arguments.team is None:
            if is_deleting or arguments.search:
                raise BadInput(f"Name a team. {suggest('', counts)}")
            told = _teams(counts, as_json=arguments.json)
        elif arguments.team not in counts:
            nothing = f"{arguments.team[:80]!r} remembers nothing. {suggest(arguments.team, counts) if counts else ''}"
            if is_deleting:
                raise BadInput(nothing.strip())
            told = "[]" if arguments.json else nothing.strip()
        elif is_deleting:
            told = _delete(shelf, arguments, now)
        else:
            told = _listed(browse(shelf, arguments.search, now), as_json=arguments.json)
    print(printable(told))  # with the file released, since a pager may keep this waiting
    return 0


def _teams(counts: dict[str, int], *, as_json: bool) -> str:
    if as_json:
        return json.dumps([{"team": team, "memories": count} for team, count in counts.items()])
    return "\n".join(f"{count:5,}  {team}" for team, count in counts.items()) or "No team remembers anything."


def _delete(shelf: Shelf, arguments: Namespace, now: datetime) -> str:
    ids = [each.id for each in browse(shelf, "", now) if arguments.delete in (None, each.id)]
    if not ids:
        raise BadInput(f"{arguments.team} has no memory {arguments.delete}. `memories {arguments.team}` lists them.")
    shelf.remove(ids)
    return json.dumps({"deleted": len(ids)}) if arguments.json else f"Deleted {len(ids):,}."


def _listed(found: list[Stored], *, as_json: bool) -> str:
    if as_json:
        return json.dumps(
            [{"id": each.id, **asdict(each.note), "fades_at": each.fades_at.isoformat()} for each in found]
        )
    return "\n".join(map(_described, found)) or "No memory has those words."


def _described(stored: Stored) -> str:
    note = stored.note
    about = [note.kind, note.name, note.topic and f"topic {note.topic}", f"fades {stored.fades_at:%Y-%m-%d}"]
    return f"{stored.id}  {', '.join(filter(None, about))}\n{textwrap.indent(note.text, '    ')}"
