"""CrewAI's JSON layout: crew.jsonc, with a file in agents/ for each agent."""

from pathlib import PurePosixPath

from agents_runtime.importers import crews
from agents_runtime.importers.blueprint import MAX_ROLES, Blueprint
from agents_runtime.importers.sources import Sources
from agents_runtime.importers.values import Value

FRAMEWORK = "CrewAI"


def find(sources: Sources) -> list[str]:
    return sources.named("crew.jsonc") or sources.named("crew.json")


def convert(sources: Sources, path: str) -> Blueprint:
    root = sources.value(path)
    root.ignore("verbose", "cache", "stream", "tracing", "$schema")
    team = Blueprint(root["name"].label or sources.name or "Imported crew")
    if (process := root["process"].text) not in ("", "sequential", "hierarchical"):
        raise root["process"].fault("must be sequential or hierarchical.")
    crew = crews.Crew({}, {}, is_hierarchical=process == "hierarchical")
    for name in root.required("agents").each(most=MAX_ROLES):
        crew.agents[name.text] = _agent(sources, path, name)
    if crew.is_hierarchical and (manager := root["manager_agent"]):
        crew.manager = manager.text
        crew.agents[manager.text] = _agent(sources, path, manager)
    for number, task in enumerate(root.required("tasks").each(most=crews.MAX_TASKS), 1):
        if (title := task["name"].text or f"task {number}") in crew.tasks:
            raise task["name"].fault("is also the name of an earlier task. Give each its own.")
        crew.tasks[title] = task
    crew.defaults = {name: value.text for name, value in root["inputs"].entries().items() if isinstance(value.raw, str)}
    crews.build(team, crew)
    return team


def _agent(sources: Sources, crew_path: str, name: Value) -> Value:
    """Files that were uploaded one by one have lost their folder."""
    folder = str(PurePosixPath(crew_path).parent / "_").removesuffix("_")
    for place in ("agents/", ""):
        for suffix in (".jsonc", ".json"):
            if (path := f"{folder}{place}{name.text}{suffix}") in sources.paths:
                return sources.value(path)
    raise name.fault(f"needs the file agents/{name.label}.jsonc, which was not given.")
