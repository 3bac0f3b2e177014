import json
import re

import pytest

from agents_runtime.language import document, effort
from agents_runtime.language.document import InvalidDocument
from agents_runtime.language.rendering import Template
from agents_runtime.template import load_team, parse_own_team, parse_team, reread_team
from tests.support.teams import THREE_FILES, team

PLAIN = team("- {id: a, text: a}")
FIELDS = ", ".join(f"f{n}: {{}}" for n in range(800))


def returning(*schemas):
    steps = ({"id": f"s{n}", "role": "writer", "ask": "a", "returns": each} for n, each in enumerate(schemas))
    return team("".join(f"- {json.dumps(step)}\n" for step in steps))


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32"])
def test_the_encoding_changes_neither_the_text_nor_the_limit_on_size(tmp_path, encoding):
    text = f"# 团队 {'x' * 200_000}\n{THREE_FILES}"
    (tmp_path / "team.yaml").write_bytes(text.encode(encoding))
    assert load_team(tmp_path / "team.yaml").text == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"{PLAIN}facts: {{a: &a {'x' * 100_000}, b: [{'*a,' * 10}]}}", ":8: facts: expands to more than 1,000,000"),
        (f"{PLAIN}facts: {{a: b{',c' * 40_000}}}", ":8: the file: holds more than 20,000 values"),
        ("[" * 200_000, ":1: the file: is nested more than 40"),
        (
            team("".join(f'- {{id: s{n}, text: "{{{{ [{"1," * 9_000}{n}] }}}}"}}\n' for n in range(3))),
            r":8: steps\[1\].text: .* more than 30,000 symbols",
        ),
        (
            team(
                f"- {{id: a, role: writer, ask: a, returns: {{properties: {{{FIELDS}, {FIELDS.replace('f', 'g')}}}}}}}"
            ),
            r":7: steps\[0\].returns: .* more than 30,000 symbols",
        ),
        (returning(*({"pattern": letter * 19_000} for letter in "ab")), r":8: steps\[1\].returns: .* 30,000 symbols"),
        (returning({"type": ["x", *range(3_000)]}), r":7: steps\[0\].returns: .* 30,000 symbols"),
        (returning({"pattern": " " * 250_000}), r":7: steps\[0\].returns: is longer than 20,000"),
    ],
    ids=["one long alias", "commas", "brackets", "templates", "schemas", "patterns", "a mixed list", "spaces"],
)
def test_a_file_beyond_a_limit_is_refused_at_its_line(text, expected):
    with pytest.raises(InvalidDocument, match=expected):
        parse_team(text)


def test_a_pattern_is_checked_without_the_work_of_compiling_it(monkeypatch):
    with pytest.raises(InvalidDocument, match="is not a 'regex'"):
        parse_team(returning({"pattern": "[a"}))
    with monkeypatch.context() as patch:
        patch.delattr(re._compiler, "_optimize_charset")
        parse_team(returning({"pattern": r"(?i)[\x00-\uffff]"}))


def test_a_team_beyond_the_limits_on_effort_still_opens_from_the_store_and_runs_from_a_file(monkeypatch):
    monkeypatch.setattr(effort, "MAX_SYMBOLS", 1)
    monkeypatch.setattr(document, "MAX_EXPANDED_CHARS", 1)
    with pytest.raises(InvalidDocument):
        parse_team(PLAIN)
    assert reread_team(PLAIN).text == parse_own_team(PLAIN).text == PLAIN


def test_a_loop_binds_its_names_only_inside_itself():
    source = "{% for a, b in c if a %}{{ b }}{{ loop.index }}{{ d }}{% else %}{{ a }}{% endfor %}"
    assert Template(source).names == {"a", "c", "d"}


@pytest.mark.parametrize("source", ["{{ a is odd }}", "{% for loop in a %}{% endfor %}"])
def test_a_template_that_could_not_be_compiled_is_refused_before_a_run(source):
    with pytest.raises(ValueError, match="Choose"):
        Template(source)
