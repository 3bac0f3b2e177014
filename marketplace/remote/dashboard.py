"""A run at a terminal: who is doing what, and a meter against the cap, under the lines of what has happened."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from typing import Any

from rich.console import Console, ConsoleOptions, RenderResult
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.spinner import Spinner
from rich.table import Table
from rich.text import Text

from agents_runtime.core import narration
from agents_runtime.core.money import format_usd
from agents_runtime.core.text import printable

ROLES_SHOWN = 8  # those that are working, and then the latest
TAIL_CHARS = 60
METER_WIDTH = 28


@dataclass
class _Call:
    role: str
    title: str
    reserved_micros: int
    tail: str = ""


class Dashboard:
    def __init__(self, cap_micros: int) -> None:
        self._cap_micros, self._spent_micros = cap_micros, 0
        self._open: dict[str, _Call] = {}
        self._by_role: dict[str, int] = {}
        self._spinner = Spinner("dots", style="cyan")

    def take(self, event: dict[str, Any]) -> None:
        charged_micros = event.get("charged_micros", 0)
        self._spent_micros += charged_micros
        if event["type"] == "call.reserved":
            self._open[event["call"]] = call = _Call(event["role"], event["title"], event["reserved_micros"])
            self._by_role[call.role] = self._by_role.pop(call.role, 0)
        elif event["type"] == "call.text" and (writing := self._open.get(event["call"])):
            writing.tail = (writing.tail + event["text"])[-TAIL_CHARS:]
        elif event["type"] == "call.settled" and (done := self._open.pop(event["call"], None)):
            self._by_role[done.role] += charged_micros

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        calls, costs = list(self._open.values()), dict(self._by_role)  # it is drawn on another thread
        working = {call.role: call for call in calls}
        roles = Table.grid(padding=(0, 2), expand=True)
        for ratio in (None, None, None, 1):
            roles.add_column(no_wrap=True, overflow="ellipsis", ratio=ratio)
        for role in sorted(costs, key=working.__contains__)[-ROLES_SHOWN:]:
            call = working.get(role)
            doing = Text.assemble(_line(call.title), ("  " + _line(call.tail), "dim")) if call else Text()
            mark = self._spinner if call else Text("✓", "green")
            roles.add_row(mark, Text(_line(role), "bold"), format_usd(costs[role]), doing)
        held = f", {format_usd(micros)} set aside" if (micros := sum(call.reserved_micros for call in calls)) else ""
        meter = Table.grid(padding=(0, 2))
        meter.add_row(
            ProgressBar(total=self._cap_micros, completed=self._spent_micros, width=METER_WIDTH, complete_style="cyan"),
            f"{format_usd(self._spent_micros)} of {format_usd(self._cap_micros)}{held}",
        )
        yield from (Text(), roles if costs else Text("Waiting for the team to begin", "dim"), meter)


def _line(text: str) -> str:
    return " ".join(printable(text).split())


@contextmanager
def shown(
    cap_micros: int,
) -> Iterator[tuple[Callable[[dict[str, Any]], None], Callable[[], AbstractContextManager[None]]]]:
    board, console = Dashboard(cap_micros), Console(stderr=True, highlight=False)
    live = Live(
        board, console=console, transient=True, refresh_per_second=8, redirect_stdout=False, redirect_stderr=False
    )

    def show(event: dict[str, Any]) -> None:
        board.take(event)
        if line := narration.of_stored(event):
            console.print(Text(line, "dim" if line.startswith(" ") else ""))

    @contextmanager
    def set_aside() -> Iterator[None]:
        live.stop()
        yield
        live.start()

    with live:
        yield show, set_aside
