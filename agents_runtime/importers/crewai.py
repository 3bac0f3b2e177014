"""CrewAI's classic layout: agents.yaml beside tasks.yaml."""

from pathlib import PurePosixPath

from agents_runtime.core.errors import BadInput
from agents_runtime.core.text import printable
from agents_runtime.importers import crews
from agents_runtime.importers.blueprint import MAX_ROLES, Blueprint
from agents_runtime.importers.sources import Sources

FRAMEWORK = "CrewAI"

_AGENTS, _TASKS = ("agents.yaml", "agents.yml"), ("tasks.yaml", "tasks.yml")


def find(sources: Sources) -> list[str]:
    return sources.named(*_AGENTS) or (sources.named(*_TASKS) if len(sources.paths) == 1 else [])


def convert(sources: Sources, path: str) -> Blueprint:
    folder = PurePosixPath(path).parent
    agents, tasks = (_beside(sources, folder, names) for names in (_AGENTS, _TASKS))
    names = [name for name in (sources.name, *folder.parts) if name not in ("", "config", "src")]
    team = Blueprint(names[-1].replace("_", " ") if names else "Imported crew")
    crew = crews.Crew(sources.value(agents).entries(most=MAX_ROLES), sources.value(tasks).entries(most=crews.MAX_TASKS))
    for file, found in ((agents, crew.agents), (tasks, crew.tasks)):
        if not found:
            raise sources.value(file).fault("is empty.")
    team.notes.left_out("whatever crew.py sets, such as tools, the process and output files, since code is not read")
    crews.build(team, crew)
    return team


def _beside(sources: Sources, folder: PurePosixPath, names: tuple[str, ...]) -> str:
    for path in sources.named(*names):
        if PurePosixPath(path).parent == folder:
            return path
    raise BadInput(printable(f"{folder / names[0]} is missing. Give both agents.yaml and tasks.yaml."))
