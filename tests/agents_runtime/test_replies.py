import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents_runtime.language.replies import Unusable, read_file, read_json
from agents_runtime.workspace.files import BadFile, clean_path

OBJECT = {"type": "object"}
CODE = "def add(a, b):\n    return a + b\n"


@pytest.mark.parametrize(
    ("reply", "value"),
    [
        ('{"a": ["x",  # one\n "y",], // two\n "b": "#0a8", "c": "p//q"}', {"a": ["x", "y"], "b": "#0a8", "c": "p//q"}),
        ('```json\n{"a": 1}\n```', {"a": 1}),
        ('Here is "the plan":\n{"a": 1}\nAnything else?', {"a": 1}),
        ('<think>Perhaps {"a": 0}</think>{"a": 1}', {"a": 1}),
        ('Perhaps {"a": 0}\n</think>\n{"a": 1}', {"a": 1}),
        (json.dumps('{"a": 1}'), {"a": 1}),
        (json.dumps({"a": "```json\n{}\n```"}), {"a": "```json\n{}\n```"}),
    ],
)
def test_unambiguous_json_is_read_with_no_further_call(reply, value):
    assert read_json(reply, OBJECT) == value


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "No.",
        '{"a": ["x", "unclos',
        '{"a": {"b": 1}, "c": ',
        '{"a": NaN}',
        '{"a": "\\ud800"}',
        '{"a": 1} or {"a": 2}',
        "[" * 9999,
    ],
    ids=range(8),
)
def test_broken_or_ambiguous_json_is_never_completed(reply):
    with pytest.raises(Unusable):
        read_json(reply, OBJECT)


def test_defaults_are_filled_in_and_other_gaps_are_named():
    schema = {"required": ["goals", "stories", "open"], "properties": {"open": {"default": []}}}
    assert read_json('{"goals": ["记录开支"], "stories": []}', schema)["open"] == []
    with pytest.raises(Unusable, match="'stories' is a required property"):
        read_json('{"goals": []}', schema)


def test_a_runaway_pattern_is_a_fault_and_not_a_hang():
    with pytest.raises(Unusable, match="to check against the schema"):
        read_json(json.dumps("a" * 60 + "!"), {"type": "string", "pattern": "^(a|aa)+$"})


@pytest.mark.parametrize(
    ("reply", "content"),
    [
        (CODE, CODE),
        (
            f"Sure:\n```python\n{CODE}```\nRun it:\n```bash\npython a.py --more --words --than --the --code\n```",
            CODE,
        ),
        (f"```python\n{CODE}```\nFor example:\n```python\nadd(1, 2)\n```", CODE),
        (f"**b.py**\n```python\n{CODE}# b\n```\n2. `a.py` (the sums):\n```python\n{CODE}```", CODE),
        ('```python\nHELP = """\n```\nx\n```\n"""\n```\nDone.', 'HELP = """\n```\nx\n```\n"""\n'),
        ('```python\nprint(\'"""\')\n```\nDone.', 'print(\'"""\')\n'),
        (f"```python\n{CODE}", CODE),
        (f"a.py:\n```python\n{CODE}```\ntest_a.py:\n```python\n{CODE * 3}```", CODE),
        (f"Here it is: ```python\n{CODE}```\nThis adds.", CODE),
        (f"```python\n{CODE.rstrip()}```\nThis adds.", CODE),
        ('"""Use:\n```\npython a.py\n```\n"""\n', '"""Use:\n```\npython a.py\n```\n"""\n'),
    ],
)
def test_a_program_is_taken_out_of_its_reply(reply, content):
    assert read_file(reply, "a.py") == content


@pytest.mark.parametrize(
    "wrap", ["{}", "```markdown\n{}```", "Here it is:\n```markdown\n{}```\nEnjoy.", "````\n{}````"]
)
def test_a_document_keeps_its_own_code_blocks(wrap):
    readme = "# Tool\n\n```bash\npython a.py\n```\n\nMore.\n"
    assert read_file(wrap.format(readme), "README.md") == readme


@given(st.text(st.characters(codec="utf-8", exclude_characters="`"), min_size=1).filter(str.strip))
def test_any_text_arrives_byte_for_byte(text):
    assert read_file(f"Here:\n```js\n{text}\n```\n", "a.js") == f"{text}\n"


def test_two_programs_are_not_guessed_between():
    with pytest.raises(Unusable, match="which of 2 code blocks"):
        read_file(f"```python\n{CODE}```\nor\n```python\n{CODE}#\n```", "a.py")


@pytest.mark.parametrize(
    "reply",
    [
        f"```python\nimport sys\n```\nThen:\n```python\n{CODE}```",
        "I cannot, but try:\n```bash\npip install x\n```",
        "<think>First I will",
        f"```python\n{CODE}```\nmore\n```\nand more",
    ],
)
def test_a_reply_that_may_hold_only_part_of_the_file_is_refused(reply):
    with pytest.raises(Unusable):
        read_file(reply, "a.py")


@pytest.mark.parametrize(
    "reply", ['Draft: {"a": 1} Final: {"a": 2,,', '{"a": 1, "a": 2}', '"' + '\\"' * 200_000], ids=range(3)
)
def test_a_draft_or_a_contradiction_is_not_taken_for_the_answer(reply):
    with pytest.raises(Unusable):
        read_json(reply, OBJECT)


def test_an_introduction_is_no_part_of_a_text_file():
    assert read_file("Here is the file:\n```\nrich\n```", "requirements.txt") == "rich\n"


def test_a_placeholder_cannot_gut_a_file_but_an_ellipsis_is_legal():
    with pytest.raises(Unusable, match="stands in for real code"):
        read_file("# earlier functions stay as they are\ndef total(x):\n    return sum(x)\n", "a.py", replacing=CODE)
    assert read_file("def later():\n    ...\n", "a.py", replacing=CODE) == "def later():\n    ...\n"


def test_only_a_marker_file_may_be_empty():
    assert read_file("```python\n```", "pkg/__init__.py") == ""
    with pytest.raises(Unusable):
        read_file("", "a.py")


@pytest.mark.parametrize(
    ("name", "path"), [("`a.py`", "a.py"), ("**[a.py]**", "a.py"), ("./lib/说明.md", "lib/说明.md")]
)
def test_decoration_is_no_part_of_a_file_name(name, path):
    assert clean_path(name) == path


@pytest.mark.parametrize(
    "name",
    ["", ".", "assets/", "/tmp/a", "../a", "a/../../b", "C:\\a", "a\nb", ".git/config", ".AgentStore/x", "a" * 201],
)
def test_a_name_that_is_no_file_in_the_project_is_refused(name):
    with pytest.raises(BadFile):
        clean_path(name)
