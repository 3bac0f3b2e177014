"""`runs`, `watch`, `answer`, `stop` and `download`."""

import json
import sys
import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

from agents_runtime.cli import EXIT_FAILED
from agents_runtime.cli.progress import say
from agents_runtime.core import local_files, narration
from agents_runtime.core.errors import BadInput, Unavailable
from agents_runtime.core.money import format_usd
from marketplace.remote import downloads, output
from marketplace.remote.client import Refused, Store

STOP_WAIT_S = 10
GOAL_CHARS = 50

Run = dict[str, Any]


def runs(arguments: Namespace) -> int:
    latest = Store().get("runs")["results"]
    rows = (
        (run["id"], run["status"], format_usd(run["spent_micros"]), run["team"], run["goal"][:GOAL_CHARS])
        for run in latest
    )
    return output.result(arguments, latest, *output.table(rows) or ["You have no runs yet. `launch` starts one."])


def watch(arguments: Namespace) -> int:
    store = Store()
    return follow(store, store.get(f"runs/{store.run_named(arguments.run)}"), arguments)


def answer(arguments: Namespace) -> int:
    store = Store()
    run = store.get(f"runs/{store.run_named(arguments.run)}")
    if not (question := _question_in(store, run)):
        raise BadInput(f"This run is {run['status']}, and has no question for you.")
    _reply(store, question, arguments.file or arguments.text)
    return output.result(
        arguments, {"answered": question["id"]}, f"Answered. `agentstore watch {run['id']}` follows the run."
    )


def stop(arguments: Namespace) -> int:
    store = Store()
    run_id, deadline = store.run_named(arguments.run), time.monotonic() + STOP_WAIT_S
    run = store.send("POST", f"runs/{run_id}/stop")
    while not run["stop_reason"] and time.monotonic() < deadline:
        time.sleep(0.25)
        run = store.send("POST", f"runs/{run_id}/stop")  # which a token needs no other scope for
    return output.result(arguments, run, *(_ending(run) if run["stop_reason"] else ["The run is stopping."]))


def download(arguments: Namespace) -> int:
    store = Store()
    saved = downloads.save(store, store.run_named(arguments.run), arguments.out, force=arguments.force)
    return output.result(arguments, {"files": saved}, _where(arguments.out, saved))


def follow(store: Store, run: Run, arguments: Namespace, *, out: Path | None = None) -> int:
    """Until the run ends, or asks something while nobody is at the terminal."""
    prints_events = getattr(arguments, "events", False)
    try:
        question = _attend(store, run, prints_events=prints_events)
    except (KeyboardInterrupt, Unavailable):
        say(f"\n{_whether_it_goes_on(store, run)}")
        raise
    run = store.get(f"runs/{run['id']}")
    if question:
        run |= {"status": "waiting", "question": question}
        told = [f"waiting. {_asked(question)}", f"The run goes on when you answer: agentstore answer {run['id']} TEXT"]
    elif run["withheld"]:
        told = [*_ending(run), f"Its files are withheld until the fee is paid: {store.login.url}/runs/{run['id']}"]
    elif out:
        told = [*_ending(run), _where(out, downloads.save(store, run["id"], out))]
    else:
        told = [*_ending(run), f"Its files: agentstore download {run['id']} --out DIR" if run["files"] else ""]
    if not prints_events:
        output.result(arguments, run, *told)
    return 0 if run["status"] == "succeeded" else EXIT_FAILED


def _attend(store: Store, run: Run, *, prints_events: bool) -> dict[str, Any] | None:
    """Returns the question that nobody here can answer, if that is why it returns."""
    is_hiring = False
    with _display(run, prints_events=prints_events) as (show, set_aside):
        for event in store.events(run["id"]):
            if event:
                show(event)
                is_hiring = is_hiring or event["type"] == "hire.started"
            may_be_asked = event["type"] == "question.asked" if event else is_hiring  # a hire's is not in this feed
            while may_be_asked and (question := _question_in(store, store.get(f"runs/{run['id']}"))):
                with set_aside():
                    if not _ask(store, question):
                        return question
    return None


@contextmanager
def _display(
    run: Run, *, prints_events: bool
) -> Iterator[tuple[Callable[[dict[str, Any]], None], Callable[[], AbstractContextManager[None]]]]:
    """A way to show an event, and a way to clear the terminal for a question."""
    if prints_events:
        yield lambda event: print(json.dumps(event), flush=True), nullcontext
    elif not sys.stderr.isatty():
        yield _as_a_line, nullcontext
    else:
        from marketplace.remote import dashboard

        with dashboard.shown(run["cap_micros"]) as live:
            yield live


def _as_a_line(event: dict[str, Any]) -> None:
    if line := narration.of_stored(event):
        say(line)


def _question_in(store: Store, run: Run) -> dict[str, Any] | None:
    hired = (store.get(f"runs/{each['id']}") for each in run["hires"] if each["status"] == "waiting")
    return run["question"] or next(filter(None, (each["question"] for each in hired)), None)


def _ask(store: Store, question: dict[str, Any]) -> bool:
    from agents_runtime.cli import terminal  # slow to import

    while terminal.is_attended():
        silence = "declines" if question["kind"] == "approve" else "lets the team decide"
        say(f"\n{_asked(question)}\nAn empty answer {silence}. Ctrl-D leaves the run waiting.")
        if not (line := sys.stdin.readline()):
            break
        try:
            typed = line.strip() or None
            _reply(store, question, Path(typed) if typed and question["kind"] == "upload" else typed)
        except BadInput as error:
            say(str(error))
            if not isinstance(error, Refused) or error.field:  # or else it has been settled elsewhere
                continue
        return True
    return False


def _reply(store: Store, question: dict[str, Any], given: str | Path | None) -> None:
    if isinstance(given, Path):
        content = local_files.read(given, question["max_size"] + 1, "The answer")
        store.send("POST", f"inbox/{question['id']}/file", params={"name": given.name}, content=content)
    else:
        store.send("POST", f"inbox/{question['id']}/answer", json={"text": given})


def _asked(question: dict[str, Any]) -> str:
    form = {field["name"]: " or ".join(field["options"]) or "..." for field in question["form"]}
    shape = json.dumps(form, ensure_ascii=False) if form else " or ".join(question["options"])
    shape = "the path of a file" if question["kind"] == "upload" else shape
    draft = question["draft"] and f"\nThe draft:\n{question['draft']}"
    return f"{question['role']} asks: {question['text']}{draft}" + (shape and f"\nAnswer with {shape}")


def _whether_it_goes_on(store: Store, run: Run) -> str:
    with suppress(BadInput, Unavailable):
        if (latest := store.get(f"runs/{run['id']}"))["stop_reason"]:
            return f"The run has already ended: {latest['status']}."
    return (
        f"The run goes on in the store, and can spend up to its cap of {format_usd(run['cap_micros'])}.\n"
        f"  To follow it: agentstore watch {run['id']}\n  To stop it:   agentstore stop {run['id']}"
    )


def _ending(run: Run) -> list[str]:
    return [
        f"{run['status']} ({run['stop_reason']}). {run['detail']}".rstrip(),
        f"Paid {format_usd(run['paid_micros'])} of {format_usd(run['cap_micros'])}. Verdict: {run['verdict']}.",
    ]


def _where(out: Path, saved: list[str]) -> str:
    return f"Saved {out}." if saved == [out.name] and out.is_file() else f"Files in {out}: {', '.join(saved) or 'none'}"
