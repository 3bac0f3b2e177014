"""Uses tools as a team does: in `use` steps, run by the engine."""

import json

from agents_runtime.core.belongings import Belongings
from agents_runtime.core.outbound import nowhere
from agents_runtime.core.tools import Grants, Toolbox
from agents_runtime.testing.memory import MemoryJournal
from agents_runtime.tools import inside
from agents_runtime.workspace.files import reference


def team(*uses):
    """Each use is a tool's name and its arguments."""
    steps = [
        {"id": f"use_{at}", "use": name, "arguments": _arguments(at, given)} for at, (name, given) in enumerate(uses)
    ]
    needs = {"tools": sorted({name for name, _ in uses}), "hosts": ["*"]}
    roles = {"nobody": {"instructions": "You are never asked."}}
    about = {"format": 1, "name": "hands", "summary": "Uses tools.", "facts": {"given": [given for _, given in uses]}}
    return json.dumps({**about, **needs, "roles": roles, "steps": steps})


def _arguments(at, given):
    """A fact arrives exactly as it is, but only as text. A template's ends are trimmed, and it can be JSON."""
    if all(isinstance(value, str) for value in given.values()):
        return f"given[{at}]"
    return {name: value if isinstance(value, str) else json.dumps(value) for name, value in given.items()}


def equip(bench, outbound=nowhere):
    own = inside.tools()
    bench.belongings = Belongings(Toolbox(own.ready, own.missing, reach=lambda _: outbound))


async def use(bench, *uses, files=None, outbound=nowhere):
    """Returns whether each use succeeded, and its output. Acts need no approval."""
    equip(bench, outbound)
    bench.journal = MemoryJournal()
    bench.journal.blobs.update({reference(content).digest: content for content in (files or {}).values()})
    names = tuple({name for name, _ in uses})
    await bench.run(
        team(*uses),
        files={path: reference(content) for path, content in (files or {}).items()},
        grants=Grants(tools=names, hosts=("*",), unasked=names),
    )
    returned = bench.events("tool.returned")
    assert len(returned) == len(uses), bench.ended.detail
    return [(each.ok, each.output) for each in returned]


def kept(bench):
    return {path: bench.journal.blobs[file.digest] for path, file in bench.ended.files.items()}
