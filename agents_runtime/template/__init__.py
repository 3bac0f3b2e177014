"""A team: one YAML file that names its roles and its steps."""

from agents_runtime.template import inner_team  # noqa: F401  # registers its kind of step
from agents_runtime.template.team import Team, load_team, parse_own_team, parse_team, reread_team

__all__ = ["Team", "load_team", "parse_own_team", "parse_team", "reread_team"]
