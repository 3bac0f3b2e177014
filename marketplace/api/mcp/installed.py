"""Each installed team is a tool of its own, with the team's inputs as its schema."""

import hashlib
from typing import Any

from mcp import types

from agents_runtime.core.money import MICROS_PER_USD, format_usd
from agents_runtime.core.text import printable
from agents_runtime.template.inputs import Input
from marketplace.accounts import tokens
from marketplace.accounts.models import Scope
from marketplace.api.agents import Visit
from marketplace.api.mcp import reports
from marketplace.installs import queries
from marketplace.installs.models import Install
from marketplace.refusals import NotFound, Refusal

MAX_OFFERED = 100  # the newest
MAX_NAME_CHARS = 48  # clients add a prefix, and models take 64
_ARGUMENTS = {"goal", "cap_usd", "inputs", "checks", "idempotency_key"}
_UPLOAD = {"type": "object", "required": ["upload"], "properties": {"upload": {"type": "string", "format": "uuid"}}}


class NoSuchTool(NotFound):
    pass


def described(visit: Visit) -> list[types.Tool]:
    if Scope.RUN not in visit.token.allowed:
        return []
    return [_as_tool(name, install) for name, install in _by_name(visit).items()]


def use(visit: Visit, name: str, arguments: dict[str, Any]) -> dict[str, Any]:
    if not (install := _by_name(visit).get(name)):
        raise NoSuchTool(f"There is no tool {printable(name)[:80]!r}.")
    tokens.require_scope(visit.token, Scope.RUN)
    if unknown := sorted(arguments.keys() - _ARGUMENTS):
        raise Refusal(f"This tool takes {', '.join(sorted(_ARGUMENTS))}, and not {printable(unknown[0])[:80]!r}.")
    order = {key: value for key, value in arguments.items() if value is not None}
    order |= {"team": install.listing.slug, "organisation": install.organisation and str(install.organisation.pk)}
    if "cap_usd" not in order:
        order["cap_micros"] = install.cap_micros
    return reports.started(visit, visit.launch(order, key=str(order.pop("idempotency_key", ""))))


def _by_name(visit: Visit) -> dict[str, Install]:
    return {_name(install): install for install in queries.used_by(visit.token.user)[:MAX_OFFERED]}


def _name(install: Install) -> str:
    """It never changes, so a client's approval of a tool cannot come to cover another team or wallet."""
    name = f"run_{install.listing.slug}"
    if install.organisation or len(name) > MAX_NAME_CHARS:
        mark = hashlib.sha256(f"{name}:{install.party_id}".encode()).hexdigest()[:8]
        return f"{name[: MAX_NAME_CHARS - 9]}_{mark}"
    return name


def _as_tool(name: str, install: Install) -> types.Tool:
    team, payer = install.version.team, install.organisation.name if install.organisation else "the user"
    needed = [each for each, offered in team.inputs.items() if offered.is_required and each not in install.inputs]
    inputs = {each: _schema_of(offered, install.inputs.get(each)) for each, offered in team.inputs.items()}
    properties: dict[str, Any] = {
        "goal": {"type": "string", "description": "What to build or do."},
        "cap_usd": {"type": "number", "exclusiveMinimum": 0, "default": install.cap_micros / MICROS_PER_USD},
        "checks": {"type": "object", "description": "As for start_run."},
        "idempotency_key": {"type": "string", "description": "The same key again gives the same run."},
    }
    if inputs:
        properties["inputs"] = {
            "type": "object",
            "properties": inputs,
            "required": needed,
            "additionalProperties": False,
        }
    required = ["goal", *(["inputs"] if needed else []), *(["checks"] if install.price.needs_checks else [])]
    return types.Tool(
        name=name,
        title=team.label,
        description=f"Starts {team.label}, and returns at once. Unless you set another cap, it costs {payer} up to "
        f"{format_usd(install.cap_micros)}, with {install.price.label}. Its creator says: {team.summary}",
        input_schema={"type": "object", "properties": properties, "required": required, "additionalProperties": False},
        annotations=types.ToolAnnotations(read_only_hint=False),
    )


def _schema_of(offered: Input, saved: str | None) -> dict[str, Any]:
    meanings = " ".join(f"{choice}: {meaning}" for choice, meaning in offered.choices.items())
    shapes: dict[str, dict[str, Any]] = {
        "choice": {"type": "string", "enum": list(offered.choices)},
        "text": {"type": "string", "maxLength": offered.max_length},
        "file": _UPLOAD,
    }
    schema = shapes.get(offered.type, {"type": offered.type, "minimum": offered.min, "maximum": offered.max})
    default = offered.default if saved is None else saved
    if default is not None and offered.type != "file":
        schema = schema | {"default": offered.typed(offered.clean(default, called="it"))}
    told = {"title": offered.title, "description": f"{offered.description} {meanings}".strip() or None}
    return {key: value for key, value in (schema | told).items() if value is not None}
