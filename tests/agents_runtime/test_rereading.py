from dataclasses import is_dataclass

from pydantic import BaseModel

from agents_runtime import teams
from agents_runtime.language import rendering
from agents_runtime.template import reread_team


def test_a_team_read_again_is_the_same_and_parses_no_template(monkeypatch):
    for team in [teams.built_in(name) for name in teams.names()]:
        with monkeypatch.context() as patch:
            patch.delattr(rendering, "_inspect")
            again = reread_team(team.text)
        assert plain(again) == plain(team)


def plain(value):
    if isinstance(value, rendering.Template):
        return value.source, value.names
    if isinstance(value, dict):
        return {key: plain(each) for key, each in value.items()}
    if isinstance(value, tuple | list):
        return [plain(each) for each in value]
    return plain(vars(value)) if isinstance(value, BaseModel) or is_dataclass(value) else value
