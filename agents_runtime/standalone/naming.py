"""What a user names on this machine: a team, its inputs, a project to start from, a file to answer with."""

from collections.abc import Mapping
from pathlib import Path

from agents_runtime import teams
from agents_runtime.core import local_files
from agents_runtime.core.errors import BadInput
from agents_runtime.core.events import Asked
from agents_runtime.core.journal import Entry
from agents_runtime.core.sandbox import MIB
from agents_runtime.engine import questions
from agents_runtime.engine.run_folder import RunFolder
from agents_runtime.language.document import read_text
from agents_runtime.language.sections import suggest
from agents_runtime.template import Team, input_files, parse_own_team
from agents_runtime.template.inputs import cleaned
from agents_runtime.workspace.archive import MAX_ZIP_BYTES, read_zip
from agents_runtime.workspace.files import Workspace
from agents_runtime.workspace.project import Project, read_folder


def team_named(name: str) -> Team:
    if name in teams.names():
        return teams.built_in(name)
    if not Path(name).exists():
        raise BadInput(f"{name!r} is neither a file nor a built-in team. {suggest(name, teams.names())}")
    return parse_own_team(read_text(Path(name)), source=name)


def inputs_of(team: Team, given: Mapping[str, str], *, called: str = "The input") -> tuple[dict[str, str], Workspace]:
    """Only those that are given, since a resumed run has the others in its journal. A file is given by its path."""
    values, contents = cleaned(team.inputs, given), {}
    for name in input_files.paths_in(team.inputs, values):
        source, offered = Path(given[name]), team.inputs[name]
        values[name] = path = input_files.path_for(name, source.name)
        content = local_files.read(source, offered.max_mib * MIB + 1, f"{called} {name}")
        input_files.require_fit(offered, called=name, path=path, size=len(content))
        contents[path] = input_files.as_utf8(content, name=source.name)
    return values, Workspace(contents)


def project_at(path: Path, *, except_for: Path | None, called: str) -> Project:
    if path.is_dir():
        return read_folder(path, except_for=except_for)
    if not path.is_file():
        raise BadInput(f"{called}: {path} is not a folder, a zip or a PDF.")
    return read_zip(local_files.read(path, MAX_ZIP_BYTES + 1, called), path.name)


def upload(question: Asked, name: str, folder: RunFolder) -> Entry:
    try:
        if not (path := Path(name).expanduser()).is_file():
            raise BadInput(f"{name} is not a file.")
        with path.open("rb") as file:
            content = file.read(question.max_size + 1)
    except (OSError, RuntimeError) as error:
        raise BadInput(f"{name} cannot be read: {error}.") from error
    entry = questions.uploaded(question, path.name, content)
    folder.keep({path.name: content})
    return entry
