"""`validate` and `teams`."""

import json
from argparse import Namespace

from agents_runtime import teams
from agents_runtime.template import load_team


def validate(arguments: Namespace) -> int:
    team = load_team(arguments.file)
    print(f"{team.name} is valid. Roles: {len(team.roles)}. Steps: {len(list(team.walk()))}.")
    return 0


def list_teams(arguments: Namespace) -> int:
    built_in = [teams.built_in(name) for name in teams.names()]
    if arguments.json:
        print(
            json.dumps([{"name": team.name, "summary": team.summary, "roles": list(team.roles)} for team in built_in])
        )
    else:
        print("\n".join(f"{team.name:20}{team.summary}" for team in built_in))
    return 0
