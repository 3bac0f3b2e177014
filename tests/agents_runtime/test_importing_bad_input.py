import json
import shutil

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from agents_runtime.cli import main
from agents_runtime.core.errors import BadInput
from agents_runtime.importers import jsonc
from agents_runtime.template import parse_team
from tests.support.importing import FOREIGN, assistant, component, crew, edge, imported, sample, uploads, workflow
from tests.support.teams import THREE_FILES

SAMPLES = {name: uploads(name) for name in ("crew", "json_crew", "chatdev")}
SAMPLES["pair.json"] = {"pair.json": (FOREIGN / "pair.json").read_bytes()}
ITSELF = {"id": "a", "type": "subgraph", "config": {"type": "file", "config": {"path": "flow.yaml"}}}


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_a_source_reads_the_same_however_it_was_saved(name, encoding):
    saved = {path: each.decode().replace("\n", "\r\n").encode(encoding) for path, each in SAMPLES[name].items()}
    assert imported(saved) == imported(SAMPLES[name])


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, "No team was found"),
        ({"notes.yaml": "a: b"}, "No team was found"),
        ({"team.json": b"\xff\xfa"}, "team.json:1: the file: is not UTF-8"),
        ({"tasks.yaml": "a: {description: x}"}, "agents.yaml is missing"),
        (crew("{}"), "tasks.yaml:1: the file: is empty"),
        (crew("- a"), "tasks.yaml:1: the file: must be a mapping"),
        (crew("a:\n\tdescription: x"), "tasks.yaml:2: .*Indent with spaces"),
        (crew("a: {description: x}\na: {description: y}"), "tasks.yaml:2: a: was already given on line 1"),
        (crew("a:\n  descripton: x"), "tasks.yaml:1: a.description: is missing. Is 'descripton' a slip"),
        (crew("a:\n  description: {topic}"), "tasks.yaml:2: a.description: .*put quotes around it"),
        (crew("a:\n  description: x\n  agent: writr"), "tasks.yaml:3: a.agent: .*Did you mean 'writer'"),
        (crew("a: {description: x, context: [b]}\nb: {description: y}"), "tasks.yaml:1: .*does not come before"),
        (crew({"a": {"description": "x" * 20_001}}), "tasks.yaml:1: a.description: is longer than 20,000"),
        (crew({"a": {"description": "{% " * 6_000}}), "cannot be imported: .*longer than 20,000"),
        (crew({f"t{n}": {"description": "x"} for n in range(51)}), "more than 50 entries"),
        (crew(f"a: &a {'x' * 100_000}\nb: [{'*a,' * 20}]"), "more than 1,000,000 characters"),
        ({"crew.jsonc": '{\n/* a\n*/ "agents": ["../x"]}'}, r"crew.jsonc:3: agents\[0\]: needs the file"),
        ({"crew.jsonc": '{"a": "b"\n"c": "d"}'}, "crew.jsonc:2: the file: is not valid JSON .*Check the commas"),
        ({"crew.jsonc": "{" + '"a":[' * 50}, "nested more than 40"),
        ({"t.json": component("Swarn", participants=[assistant("a")])}, "Did you mean 'Swarm'"),
        ({"t.json": component("Swarm", participants=[assistant("a")] * 2)}, "also the name of an earlier agent"),
        ({"t.json": component("Swarm", participants=[assistant("a")], max_turns="1e999")}, "must be a whole number"),
        (workflow(["writer"], [edge("writer", "writr")]), r"graph.edges\[0\].to: .*Did you mean 'writer'"),
        (workflow([ITSELF]), "4 levels of graphs"),
        ({**SAMPLES["crew"], **SAMPLES["pair.json"]}, "2 teams here, among them agents.yaml, pair.json"),
    ],
)
def test_a_source_that_cannot_be_used_is_refused_with_the_cause(files, expected):
    with pytest.raises(BadInput, match=expected):
        imported(files)


@given(st.data())
@settings(max_examples=150, deadline=None, derandomize=True)
def test_a_mangled_source_is_refused_or_gives_a_valid_team(data):
    files = dict(SAMPLES[data.draw(st.sampled_from(sorted(SAMPLES)))])
    path = data.draw(st.sampled_from(sorted(files)))
    files[path] = node = yaml.load(jsonc.without_comments(files[path].decode()), yaml.CSafeLoader)
    places, waiting = [], [node]
    for parent in waiting:
        for key in parent if isinstance(parent, dict) else range(len(parent)):
            places.append((parent, key))
            waiting += [parent[key]] if isinstance(parent[key], dict | list) else []
    parent, key = places[data.draw(st.integers(0, len(places) - 1))]
    parent[key] = data.draw(st.sampled_from([None, "", " ", "{{", -1, [], [None], [[1]], {}, {"a": {}}, "\x1b"]))
    try:
        template = imported(files).template
    except BadInput:
        return
    assert parse_team(template).steps


def test_the_command_prints_the_template_and_lists_the_rest_apart(capsys):
    assert main(["import", str(FOREIGN / "crew" / "tasks.yaml")]) == 0
    out, err = capsys.readouterr()
    assert (out, err.splitlines()) == (sample("crew").template, sample("crew").notes)


def test_the_command_exits_2_for_bad_input(capsys, tmp_path):
    (tmp_path / "team.yaml").write_text(THREE_FILES.replace("role: writer", "role: nobody"))
    for name, cause in (("absent", "is not a file or a folder"), ("team.yaml", "is not one of the team's roles")):
        assert main(["import", str(tmp_path / name)]) == 2
        out, err = capsys.readouterr()
        assert (out, cause in err) == ("", True)


def test_nothing_outside_the_folder_is_read(capsys, tmp_path):
    given, outside = tmp_path / "given", shutil.copytree(FOREIGN / "chatdev" / "parts", tmp_path / "outside")
    given.mkdir()
    (given / "parts").symlink_to(outside)
    (given / "polish.yaml").symlink_to(outside / "polish.yaml")
    for path in ("parts/polish.yaml", "../outside/polish.yaml", str(outside / "polish.yaml")):
        text = (FOREIGN / "chatdev" / "essay.yaml").read_text().replace("parts/polish.yaml", json.dumps(path))
        (given / "essay.yaml").write_text(text)
        assert main(["import", str(given)]) == 0
        out, err = capsys.readouterr()
        assert ("You polish" in out, "not among the files given" in err) == (False, True)
