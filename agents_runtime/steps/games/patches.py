"""How one JSON value differs from the last, so that a state which grows is not stored whole at every turn."""

from typing import Any

Patch = dict[str, Any]  # {"is": the new value}, or {"at": [[a key or an index, its patch], ...]}


def between(old: Any, new: Any) -> Patch | None:
    """None if they are the same, down to types and the order of keys."""
    if type(old) is not type(new) or not isinstance(new, dict | list):
        return None if type(old) is type(new) and old == new else {"is": new}
    before, after = (dict(enumerate(each)) if isinstance(each, list) else each for each in (old, new))
    if list(after)[: len(before)] != list(before):
        return {"is": new}
    inner = ([key, between(before[key], item) if key in before else {"is": item}] for key, item in after.items())
    changed = [pair for pair in inner if pair[1]]
    return {"at": changed} if changed else None


def apply(old: Any, patch: Patch | None) -> Any:
    if patch is None or "is" in patch:
        return patch["is"] if patch else old
    parts = dict(enumerate(old)) if isinstance(old, list) else dict(old)
    for key, inner in patch["at"]:
        parts[key] = apply(parts.get(key), inner)
    return list(parts.values()) if isinstance(old, list) else parts
