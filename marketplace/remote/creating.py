"""`init` and `publish`."""

from argparse import Namespace
from importlib import resources
from pathlib import Path

from agents_runtime.core.errors import BadInput
from agents_runtime.language.document import InvalidDocument, read_text
from agents_runtime.template import parse_team
from marketplace.remote import output
from marketplace.remote.client import Refused, Store

_STATES = {
    "private": "is saved. Only you can run it",
    "in_review": "is waiting for an operator's approval. You can already run it",
    "approved": "already has this text, and is approved",
}


def init(arguments: Namespace) -> int:
    name = arguments.name.removesuffix(".yaml")
    starter = resources.files("marketplace.studio").joinpath("starter.yaml").read_text(encoding="utf-8")
    head = "# A small team that works as it is. `agentstore validate` checks it, and `agentstore run` tries it.\n"
    text = head + starter.partition("\n")[2].replace("my-team", name)
    text = text.replace("My team", name.replace("-", " ").capitalize())
    try:
        is_named = parse_team(text).name == name
    except InvalidDocument:
        is_named = False
    if not is_named:
        raise BadInput(
            f"{name[:80]!r} cannot name a team. Use lower-case letters, digits and hyphens, as in note-writer."
        )
    try:
        with (path := Path(f"{name}.yaml")).open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError as error:
        raise BadInput(f"{name}.yaml is already there. Choose another name.") from error
    return output.result(arguments, {"file": str(path)}, f"Wrote {path}. Edit it, then: agentstore publish {path}")


def publish(arguments: Namespace) -> int:
    text, store = read_text(arguments.file), Store()
    parse_team(text, source=str(arguments.file))  # so that a fault is named by this file's lines
    if arguments.creator:
        about = (store.get("me")["profile"] or {}).get("about", "")
        store.send(
            "PUT", "me/profile", json={"handle": arguments.creator[0], "name": arguments.creator[1], "about": about}
        )
    saved = store.send("POST", "teams", json={"template": text, "notes": arguments.notes})
    it, state = f"Version {saved['version']} of {saved['slug']}", "private"
    if arguments.visibility != "private":
        offer = {name: getattr(arguments, name) for name in ("visibility", "despite_warnings", "despite_scores")}
        try:
            state = store.send("POST", f"teams/{saved['slug']}/versions/{saved['version']}/submit", json=offer)["state"]
        except Refused as refusal:
            field = refusal.field or ""
            flag = f"--{field.replace('_', '-')}" if field.startswith("despite") else ""
            flag = flag or ("" if store.get("me")["profile"] else "--creator HANDLE NAME")
            raise BadInput(
                f"{it} is saved, but not submitted. {refusal}" + (flag and f"\nThe option is {flag}.")
            ) from refusal
    page = f"{store.login.url}/teams/{saved['slug']}"
    told = f"{it} {_STATES.get(state, f'is {state}')}."
    return output.result(arguments, saved | {"state": state, "url": page}, told, page)
