from dataclasses import replace

import pytest

from agents_runtime.core.belongings import Belongings
from agents_runtime.core.journal import JournalLost
from agents_runtime.core.model import ModelSpec
from agents_runtime.core.money import Price
from agents_runtime.core.outcome import Status
from agents_runtime.effects.halt import Halt
from agents_runtime.effects.limits import RunLimits
from agents_runtime.engine import history, questions
from agents_runtime.engine.order import Means, Order
from agents_runtime.engine.run import advance
from agents_runtime.engine.terms import Terms
from agents_runtime.providers.connections import Connections
from agents_runtime.providers.settings import TIERS, Endpoint, Provider
from agents_runtime.sandbox.bubblewrap import Bubblewrap
from agents_runtime.template import parse_team
from agents_runtime.testing.memory import MemoryJournal

# One micro a token in and two out, so the scripted usage of (100, 50) costs 200.
SPEC = ModelSpec("scripted", Price.flat(input=1_000_000, output=2_000_000), 32_000, 2_000, deadline_s=60)


class Crashing(MemoryJournal):
    """Takes `room` entries, not counting live text, and then fails as it would if the process died."""

    def __init__(self, room=None):
        super().__init__()
        self.room, self.appended = room, 0

    async def append(self, entry):
        if entry.event.type != "call.text":
            if self.room is not None and self.appended >= self.room:
                raise JournalLost("the process died")
            self.appended += 1
        await super().append(entry)


class Bench:
    """The engine, on the scripted server through the real SDKs, with the real sandbox."""

    def __init__(self, server):
        self.server = server
        self.connections = Connections()
        self.journal = MemoryJournal()
        self.halt = Halt()
        self.limits = RunLimits(first_backoff_s=0.001)
        self.spec = SPEC
        self.belongings = Belongings()
        self.provider = Provider(url=f"{server.url}/v1")

    def configure(self, **spec):
        self.spec = replace(self.spec, **spec)

    @property
    def models(self):
        return self.connections.models(dict.fromkeys(TIERS, Endpoint(self.spec, self.provider, "the-key")))

    async def run(self, template, *, goal="a goal", cap=1_000_000, accept=None, **terms):
        means = Means(self.models, self.journal, self.journal, Bubblewrap(), self.limits, self.belongings)
        self.ended = await advance(Order(parse_team(template), goal, cap, accept, Terms(**terms)), means, self.halt)
        return self.ended

    def answer(self, text):
        """Answers the question that the run waits for. Run it again to go on."""
        self.journal.entries.append(questions.answer(questions.open_question(self.journal.entries), text))
        self.halt = Halt()

    async def converse(self, template, answering, **terms):
        """Runs to the end. `answering` is given each question, and returns the answer."""
        while (await self.run(template, **terms)).status is Status.WAITING:
            self.answer(answering(questions.open_question(self.journal.entries)))
        return self.ended

    async def survives_every_crash(self, template, *, answering=None, before_each=lambda: None, **terms):
        """Kills the run before each entry in turn. It must end the same and repeat no finished call.

        The model's script must depend only on the request. Returns the ending.
        """
        before_each()
        self.journal, self.halt = Crashing(), Halt()
        whole = await self.converse(template, answering, **terms)
        calls = len(self.events("call.settled"))
        for room in range(self.journal.appended):
            before_each()
            self.journal, self.halt = Crashing(room), Halt()
            with pytest.raises(JournalLost):
                await self.converse(template, answering, **terms)
            self.journal.room, self.halt = None, Halt()
            assert await self.converse(template, answering, **terms) == whole
            assert sum(each.outcome != "lost" for each in self.events("call.settled")) == calls
        return whole

    def link(self):
        """Makes the next run a continuation of the last."""
        blobs = self.journal.blobs
        self.journal, self.halt = MemoryJournal(list(history.carry_over(self.journal.entries))), Halt()
        self.journal.blobs = blobs

    def follow_up(self, *earlier_goals):
        """Starts a new journal, and returns the terms of a change to the last run's files."""
        blobs, self.journal = self.journal.blobs, MemoryJournal()
        self.journal.blobs = blobs
        return {"files": self.ended.files, "earlier_goals": earlier_goals}

    def events(self, kind):
        return [entry.event for entry in self.journal.entries if entry.event.type == kind]

    @property
    def files(self):
        return {path: self.journal.blobs[file.digest].decode() for path, file in self.ended.files.items()}


@pytest.fixture
async def bench(model):
    made = Bench(model)
    yield made
    await made.connections.aclose()
