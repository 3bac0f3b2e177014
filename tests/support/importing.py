"""Teams of other frameworks, as files."""

import json
from pathlib import Path

from agents_runtime.importers import import_team, sources

FOREIGN = Path(__file__).parents[1] / "agents_runtime" / "foreign"


def sample(name):
    return import_team(sources.from_path(FOREIGN / name))


def uploads(name):
    """As a browser sends them, without their folders."""
    return {path.name: path.read_bytes() for path in (FOREIGN / name).rglob("*") if path.is_file()}


def imported(files):
    """A file is bytes, text, or data to be saved as JSON."""
    texts = {name: each if isinstance(each, str | bytes) else json.dumps(each) for name, each in files.items()}
    return import_team(sources.Sources({n: t if isinstance(t, bytes) else t.encode() for n, t in texts.items()}))


def crew(tasks, agents=None):
    return {"agents.yaml": agents or {"writer": {"role": "Writer"}}, "tasks.yaml": tasks}


def component(kind, **config):
    return {"provider": f"autogen_agentchat.{kind}", "component_type": "any", "config": config}


def assistant(name, **config):
    return component("AssistantAgent", **{"name": name, "system_message": f"You are {name}.", **config})


def workflow(nodes, edges=(), **more):
    """A node that is only a name is an agent."""
    listed = [
        {"id": n, "type": "agent", "config": {"role": f"You are {n}."}} if isinstance(n, str) else n for n in nodes
    ]
    return {"flow.yaml": {"graph": {"nodes": listed, "edges": list(edges), **more}}}


def edge(source, target, **keywords):
    return {"from": source, "to": target, "condition": {"type": "keyword", "config": keywords}}
