"""What whoever uses the command line keeps between runs, in the data folder."""

from pathlib import Path

from agents_runtime.core.belongings import Belongings
from agents_runtime.memory import local as local_memory
from agents_runtime.skills import local as local_skills
from agents_runtime.template import Team, drafting


def for_team(team: Team) -> Belongings:
    if not (team.all_tools or team.memory):
        return Belongings(skills=local_skills.registry())
    from agents_runtime.tools import catalogue, secrets  # slow to import

    tools = catalogue.toolbox(secrets.on_this_machine(), drafting.local_tools())
    return Belongings(tools, local_memory.of_team(team.name), local_skills.registry())


def clean_room(team: Team, folder: Path) -> Belongings:
    """For a measured run, which neither gains from what the user keeps nor adds to it."""
    from agents_runtime.tools import catalogue  # slow to import

    memory = local_memory.of_team(team.name, folder / "memories.sqlite3") if team.memory else None
    return Belongings(catalogue.toolbox(), memory, local_skills.SkillFolder(folder / "skills"))
