import json
import re
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from agents_runtime import teams
from agents_runtime.language.document import InvalidDocument
from agents_runtime.template import load_team, parse_team
from tests.support.teams import THREE_FILES, team

STEP = "- {id: a, role: writer, ask: hi}"


def problem(text):
    with pytest.raises(InvalidDocument) as raised:
        parse_team(text, source="team.yaml")
    return str(raised.value)


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        (
            "- {id: a, role: writr, ask: hi}",
            "7: steps[0].role: 'writr' is not one of the team's roles. Did you mean 'writer'?",
        ),
        (
            "- id: a\n  role: writer\n  ask: hi\n  write: x",
            "10: steps[0].write: is not a known key. Did you mean 'writes'?",
        ),
        ("- {id: a, role: writer, aks: hi}", "'aks' is not a known key. Did you mean 'ask'?"),
        ("- {id: a, ask: hi}", "7: steps[0].role: is missing"),
        (f"{STEP}\n{STEP}", "8: steps[1].id: another step is already called 'a'"),
        ("- {id: goal, role: writer, ask: hi}", "7: steps[0].id: 'goal' has a meaning of its own"),
        ("- {id: my step, role: writer, ask: hi}", "7: steps[0].id: must be up to 40 letters"),
        ('- {id: b, role: writer, ask: "{{ a }}"}\n' + STEP, "7: steps[0].ask: uses 'a', which no step before"),
        (
            "- id: p\n  parallel:\n  " + STEP + '\n  - {id: b, text: "{{ a }}"}',
            "10: steps[0].parallel[1].text: uses 'a'",
        ),
        ("- id: a\n  role: writer\n  ask: {{ goal }}", "9: steps[0].ask: starts with a brace"),
        ('- {id: a, role: writer, ask: "{{ goal"}', "7: steps[0].ask: is not a valid template"),
        ("- id: a\n  role: writer\n  ask: x\n  ask: y", "10: steps[0].ask: was already given on line 9"),
        ("- {id: a, role: writer, ask: hi, writes: ../x}", "7: steps[0].writes: '../x' is outside the project"),
        ("- {id: a, role: writer, ask: hi, returns: {type: objet}}", "7: steps[0].returns: is not a valid JSON Schema"),
        ("- {id: a, role: writer, ask: hi, returns: {$ref: x}}", "uses $ref, which is not supported"),
        (
            "- {id: a, role: writer, ask: hi, check: {run: x, rounds: 99}}",
            "steps[0].check.rounds: must be less than or",
        ),
        ("- {id: a, role: writer, ask: hi, review: {by: nobody}}", "7: steps[0].review.by: 'nobody' is not one"),
        ("- {id: a, role: writer, ask: hi, review: None}", "7: steps[0].review: must be a mapping"),
        ("- {id: a, text: x, repair: [{id: b, text: y}]}", "steps[0].repair: would never run"),
        ("- {id: a, chat: {members: [writer, x], topic: t}}", "steps[0].chat.members[1]: 'x' is not one"),
        ("- {id: a, role: writer, ask: hi, returns: {requird: [a]}}", "Did you mean 'required'?"),
        ("- {id: a, role: writer, ask: hi, returns: {pattern: '(a{1000}){1000}'}}", "repeats more than"),
        ("- {id: a, text: '{{ goal" + "|trim" * 200 + " }}'}", "nested too deeply"),
        ("- {id: a, text: x, when: goal|length < 1e999}", "too large"),
        ("- just words", "7: steps[0]: must be a mapping"),
    ],
)
def test_a_fault_is_named_with_its_file_line_and_field(steps, expected):
    message = problem(team(steps))
    assert message.startswith("team.yaml:")
    assert expected in message
    assert len(message.splitlines()) == 1


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", "1: the file: is empty"),
        (f"```yaml\n{THREE_FILES}```", "Remove the Markdown fence"),
        (THREE_FILES.replace("format: ", "format:\xa0"), "no-break spaces"),
        ("- a list", "1: the file: must be a mapping"),
        (
            THREE_FILES.replace("format: 1", "format: 2"),
            "1: format: is 2, but this version of AgentStore reads format 1",
        ),
        (THREE_FILES.replace("  writer", "\twriter"), "Indent with spaces, not tabs"),
        (THREE_FILES.replace("fast", "huge"), "4: roles.writer.model: must be 'smart' or 'fast'"),
        (THREE_FILES.replace("You write.", "You\x07write."), "4: the file: holds the control character U+0007"),
        (THREE_FILES + "#" * 300_000, "is larger than 256 KiB"),
        ("a: " + "[" * 50 + "]" * 50, "nested more than 40 levels"),
        ("- " * 100_000, "nested more than 40 levels"),
        ("a: &a [*a]", "expands to more than"),
        (
            "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(30)),
            "expands to more than",
        ),
        ("a: &a {<<: *a}", "<< takes at most"),
    ],
    ids=range(14),
)
def test_a_file_that_is_no_team_is_refused_with_the_cause(text, expected):
    assert expected in problem(text)


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: json.dumps(yaml.safe_load(text), indent="\t").encode(),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, saved):
    path = tmp_path / "team.yaml"
    path.write_bytes(saved(THREE_FILES.replace("You write.", "文档撰写员 🙂")))
    assert load_team(path).roles["writer"].instructions == "文档撰写员 🙂"


def test_another_encoding_is_named_as_the_cause(tmp_path):
    path = tmp_path / "team.yaml"
    path.write_bytes(THREE_FILES.replace("You write.", "文档").encode("gbk"))
    with pytest.raises(InvalidDocument, match=r"team\.yaml:4: .*Save the file as UTF-8"):
        load_team(path)


@pytest.mark.parametrize("words", ["no", "3.10", "2026-01-02", "Short, plain programs.", "Up to 1,000 words, no more"])
def test_unquoted_text_means_what_it_says(words):
    writer = parse_team(THREE_FILES.replace("You write.", words)).roles["writer"]
    assert (writer.instructions, writer.model) == (words, "fast")


def test_a_schema_keeps_numbers_and_text_apart():
    schema = "{type: array, maxItems: 3, uniqueItems: true, items: {type: string, enum: [no, 3.10]}}"
    (step,) = parse_team(team(f"- {{id: a, role: writer, ask: hi, returns: {schema}, check: null}}")).steps
    items = {"type": "string", "enum": ["no", "3.10"]}
    assert step.returns == {"type": "array", "maxItems": 3, "uniqueItems": True, "items": items}


def test_anchors_and_merges_work():
    steps = parse_team(team("- &a {id: a, role: critic, ask: hi}\n- {<<: *a, id: b}")).steps
    assert [(step.id, step.role) for step in steps] == [("a", "critic"), ("b", "critic")]


@given(st.data())
def test_a_mangled_team_is_read_or_refused_but_never_a_crash(data):
    text = teams.built_in("software-company").text
    start = data.draw(st.integers(0, len(text)))
    junk = data.draw(st.text("{}[]:-&*!|>%#\"' \n\ta1", max_size=4))
    try:
        assert parse_team(text[:start] + junk + text[start + data.draw(st.integers(0, 60)) :]).steps
    except InvalidDocument as refusal:
        assert refusal.problems[0].line >= 1  # noqa: PT017


def test_the_teams_in_the_docs_are_valid():
    page = (Path(__file__).parents[2] / "docs" / "teams.md").read_text(encoding="utf-8")
    examples = re.findall(r"```yaml\n(format: 1\n.*?)```", page, re.DOTALL)
    assert [parse_team(example).name for example in examples] == ["tiny-studio"]


@pytest.mark.parametrize("name", teams.names())
def test_a_built_in_team_is_named_after_its_file(name):
    assert teams.built_in(name).name == name
