"""`search`, `install` and `launch`."""

import io
import re
import uuid
import zipfile
from argparse import Namespace
from pathlib import Path
from typing import Any

from agents_runtime.cli import options
from agents_runtime.cli.progress import say
from agents_runtime.core import local_files
from agents_runtime.core.errors import BadInput, Unavailable
from agents_runtime.core.money import format_usd
from agents_runtime.workspace.archive import MAX_ZIP_BYTES
from agents_runtime.workspace.project import read_folder
from marketplace.remote import downloads, following, output
from marketplace.remote.client import Store

SUMMARY_CHARS = 90


def search(arguments: Namespace) -> int:
    teams = Store().get("teams", q=" ".join(arguments.words))["results"]
    rows = ((each["slug"], output.fee(each["price"]), _cut(each["summary"] or each["title"])) for each in teams)
    return output.result(arguments, teams, *output.table(rows) or ["No team matches. Try other words."])


def install(arguments: Namespace) -> int:
    """Installing a team again replaces its settings."""
    store, cap_micros = Store(), options.dollars(arguments.cap, "--cap")
    team = store.get(f"teams/{_slug(arguments.team)}")
    settings = {"cap_micros": cap_micros, "price": team["price"], "inputs": options.pairs(arguments.input)}
    settings |= _grants(arguments)
    if earlier := _installed(store, arguments):
        kept = store.send("PUT", f"installs/{earlier['id']}", json=settings)
    else:
        kept = store.send("POST", "installs", json=settings | _whose(arguments))
    return output.result(
        arguments,
        kept,
        f"Installed version {kept['version']} of {kept['team']}: {output.fee(kept['price'])}, and a cap of "
        f"{format_usd(cap_micros)}.",
        *(f"  It asks to: {each['label']}" for each in team["permissions"]),
    )


def launch(arguments: Namespace) -> int:
    store = Store()
    if arguments.out:
        downloads.require_empty(arguments.out)
    order, key = _order(store, arguments), arguments.key or uuid.uuid4().hex
    if not (key.isascii() and key.isprintable()):
        raise BadInput("--key must be printable ASCII.")
    try:
        run = store.send("POST", "runs", json=order, headers={"Idempotency-Key": key})
    except (KeyboardInterrupt, Unavailable):
        say(f"If the run did start, `agentstore runs` lists it. Adding --key {key} cannot start a second.")
        raise
    terms = f"a cap of {format_usd(run['cap_micros'])} and {output.fee(run['price'])}"
    say(f"Started {store.login.url}/runs/{run['id']}, with {terms}.")
    if arguments.detach:
        return output.result(arguments, run, run["id"])
    return following.follow(store, run, arguments, out=arguments.out)


def _order(store: Store, arguments: Namespace) -> dict[str, Any]:
    order = {**_whose(arguments), "goal": arguments.goal, "ask": arguments.ask, **_grants(arguments)}
    if arguments.cap is not None:
        order["cap_micros"] = options.dollars(arguments.cap, "--cap")
    elif installed := _installed(store, arguments):
        order["cap_micros"] = installed["cap_micros"]
    else:
        raise BadInput("Give --cap, the most that the run may cost; or install the team with a cap.")
    hidden = []
    if arguments.checks:
        from agents_runtime.engine.checks import load_checks  # slow to import

        order["checks"] = load_checks(arguments.checks).model_dump(mode="json", exclude_defaults=True)
        hidden = [arguments.checks.read_bytes()]
    if arguments.input:
        order["inputs"] = _inputs(store, arguments)
    if arguments.start:
        order["upload"] = _uploaded(store, arguments.start, hidden)
    return order


def _inputs(store: Store, arguments: Namespace) -> dict[str, Any]:
    offered, inputs = (
        store.get(f"teams/{_slug(arguments.team)}")["inputs"],
        dict[str, Any](options.pairs(arguments.input)),
    )
    for name, value in inputs.items():
        if value and offered.get(name, {}).get("type") == "file":
            content = local_files.read(Path(value), MAX_ZIP_BYTES + 1, f"--input {name}")
            inputs[name] = {
                "upload": store.send("POST", "uploads", params={"file": Path(value).name}, content=content)["id"]
            }
    return inputs


def _uploaded(store: Store, path: Path, hidden: list[bytes]) -> str:
    """A folder goes without what a run would leave out, such as its keys and the file of hidden checks."""
    if path.is_dir():
        project, packed = read_folder(path).without(hidden), io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            for name, content in project.files.items():
                archive.writestr(zipfile.ZipInfo(f"project/{name}"), content, zipfile.ZIP_DEFLATED)
        content, note = packed.getvalue(), project.note
    else:
        content, note = local_files.read(path, MAX_ZIP_BYTES + 1, "--from"), ""
    upload = store.send("POST", "uploads", content=content)
    if note := note or upload["note"]:
        say(note)
    return str(upload["id"])


def _installed(store: Store, arguments: Namespace) -> dict[str, Any] | None:
    wanted = arguments.team, arguments.organisation
    return next((each for each in store.every("installs") if (each["team"], each["organisation"]) == wanted), None)


def _whose(arguments: Namespace) -> dict[str, Any]:
    return {"team": _slug(arguments.team), "organisation": arguments.organisation}


def _grants(arguments: Namespace) -> dict[str, Any]:
    """Nothing, if none is given, so that a launch has those of its install."""
    grants = {"tools": arguments.grant, "hosts": arguments.host, "unasked": arguments.unasked}
    return {"grants": grants} if any(grants.values()) else {}


def _slug(text: str) -> str:
    if not re.fullmatch(r"[\w-]{1,80}", text, re.ASCII):
        raise BadInput(f"{text[:80]!r} is not a team's slug. `search` lists them, and `publish` gives a file one.")
    return text


def _cut(text: str) -> str:
    return text if len(text) <= SUMMARY_CHARS else f"{text[: SUMMARY_CHARS - 3]}..."
