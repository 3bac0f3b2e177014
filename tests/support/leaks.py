"""For the tests that plant marked words, and look for them where they must not be."""

import re

from agents_runtime.core.belongings import Belongings
from marketplace.runs import equipping
from tests.support.carrying import carried


def secrets_in(text):
    return set(re.findall(r"SECRET_\w+", text))


class Notebook:
    """Stands in for the buyer's memories, which they can read."""

    def __init__(self):
        self.notes = []

    async def keep(self, note):
        self.notes.append(note)
        return "added"

    async def recall(self, query):
        return []


def equipped(run, memory=None):
    return carried(run, belongings=Belongings(equipping.on_offer(run.version.team), memory))
