"""Each parser of ours, with samples to begin from. It may refuse anything, but only with its own kind of error."""

import io
import json
import re
import zipfile
from contextlib import suppress

from agents_runtime import teams
from agents_runtime.core.errors import BadInput
from agents_runtime.engine.checks import parse_checks
from agents_runtime.engine.dry_run import dry_run
from agents_runtime.evals.reading import parse_suite
from agents_runtime.language import document, edits, moves, replies, snippets
from agents_runtime.template import parse_team
from agents_runtime.workspace.archive import read_zip
from agents_runtime.workspace.files import clean_path
from tests.support import importing
from tests.support.teams import ASKS_A_COLOUR, EIGHT_AT_ONCE, TIP_PROGRAM

DRY_RUN_BYTES = 6_000  # a smaller team that is accepted must also run
NEXT_FILE = b"\n=== "
ODD_VALUES = [
    *(
        b"null",
        b"[]",
        b"{}",
        b'""',
        b"true",
        b"-1",
        b"0",
        b"1e999",
        b".nan",
        b"NaN",
        b"9" * 5000,
        b"2001-02-30",
        b"[[]]",
    ),
    *(
        b"[null]",
        b'{"a": {}}',
        b"{1: 2}",
        b"[{}]",
        b'"\\ud800"',
        b'"\\u0000"',
        b"[" * 400,
        b"&a [*a]",
        b"!!binary AA==",
    ),
    *(
        b'"{{"',
        b'"{{ 1/0 }}"',
        b'"{% for a in a %}"',
        b'"{{ goal[::0] }}"',
        b'"../x"',
        b'"("',
        b'"\xc2\xb2"',
        b"```",
        b"\r",
    ),
]
_VALUE = re.compile(rb'(?<=[:\-,\[] )("[^"\n]*"|\[[^\[\]]*\]|\{[^{}]*\}|[^,\n\]}]+)')
_SCHEMA = {"type": "object", "required": ["n"], "properties": {"n": {"type": "integer"}, "a": {"type": "array"}}}
_SOURCES = {
    "a.py": "import os\n\n\ndef f(x):\n    return x\n\n\nclass C:\n    def g(self):\n        pass\n",
    "a.js": "function f(x) {\n  return x;\n}\n",
}


def mutated(data, chance):
    """One change: to a value, a line, or a few bytes."""
    lines, values = data.split(b"\n"), list(_VALUE.finditer(data))
    at, line = chance.randrange(len(data) + 1), chance.randrange(len(lines))
    match chance.randrange(8):
        case 0 | 1 | 2 if values:
            found = chance.choice(values)
            return data[: found.start()] + chance.choice([*ODD_VALUES, chance.choice(values)[0]]) + data[found.end() :]
        case 3:
            return b"\n".join(lines[:line] + lines[line + chance.randint(1, 3) :])
        case 4:
            return b"\n".join([*lines[:line], chance.choice(lines), *lines[line:]])
        case 5:
            return data[:at] + chance.choice(ODD_VALUES) + data[at:]
    return data[:at] + bytes([chance.choice([0, 255, chance.randrange(256)])]) + data[at + chance.randrange(2) :]


def reply(data):
    text = data.decode(errors="replace")
    readers = [
        lambda: replies.read_json(text, _SCHEMA),
        lambda: replies.read_file(text, "README.md"),
        lambda: vars(moves.read(text, {"say": moves.taking_text("say", "Says.", "text", 50)})),
        *(lambda path=path: edits.apply(text, path, _SOURCES[path]) for path in _SOURCES),
        lambda: edits.apply(text, "a.py", _SOURCES["a.py"], function="f"),
        lambda: sorted(snippets.languages_in(text)),
    ]
    for read in readers:
        with suppress(replies.Unusable):
            json.dumps(read(), allow_nan=False, ensure_ascii=False).encode()  # so a journal can hold it


def team(data):
    with suppress(BadInput):
        parsed = parse_team(document.decode(data, source="team"))
        if len(data) < DRY_RUN_BYTES:
            dry_run(parsed, "a goal")


def foreign_team(data):
    named = (each.partition(b"\n") for each in data.split(NEXT_FILE)[1:])
    try:
        imported = importing.imported({name.decode(errors="replace"): content for name, _, content in named})
    except BadInput:
        return
    if imported.notes:  # or it was one of ours, which comes back as it is
        parse_team(imported.template)


def archive(data):
    with suppress(BadInput):
        files = read_zip(data).files
        assert list(map(clean_path, files)) == list(files)


def suite_or_checks(data):
    with suppress(BadInput):
        parse_suite(data, source="suite")
    with suppress(BadInput):
        parse_checks(document.decode(data, source="checks"), source="checks")


def _zipped(method):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as made:
        for name in ("top/a.py", "top/sub/é.txt", "top/.git/config", "top/empty/"):
            made.writestr(zipfile.ZipInfo(name), "" if name.endswith("/") else TIP_PROGRAM, method)
    return packed.getvalue()


def _joined(place):
    paths = sorted(each for each in place.rglob("*") if each.is_file()) or [place]
    return b"".join(NEXT_FILE + bytes(each.relative_to(place.parent)) + b"\n" + each.read_bytes() for each in paths)


SAMPLES = {
    reply: [
        b'<think>Hm.</think>Here:\n```json\n{"n": 1, "a": ["x", {"b": 2.5}],}\n```',
        b'{"tool": "say", "arguments": {"text": "hi"}, "n": "3"}',
        b"<<<<<<< SEARCH\n    return x\n=======\n    return -x\n>>>>>>> REPLACE\n",
        b"```python\nimport sys\n\n@d\ndef f(x):\n    return 2\n\nclass C:\n    def h(self): ...\n```\n```sh\nls\n```",
        b"````js\n// a.js\nexport const g = () => 1;\nfunction f(y) { return y; }\n````",
    ],
    team: [each.encode() for each in (ASKS_A_COLOUR, EIGHT_AT_ONCE, *(teams.built_in(n).text for n in teams.names()))],
    foreign_team: [_joined(place) for place in sorted(importing.FOREIGN.iterdir())],
    archive: [_zipped(zipfile.ZIP_STORED), _zipped(zipfile.ZIP_DEFLATED), b"%PDF-1.4\n"],
    suite_or_checks: [
        b"rows:\n- {run: python main.py 2, expect: '4'}\ncommands: [ls]\ntests: {test_a.py: 'def test(): pass'}\n",
        b'{"task_id": "a/0", "prompt": "def f():\\n    pass\\n", "entry_point": "f", '
        b'"test": "def check(c): assert c() == 1", "canonical_solution": ""}\n',
        b'[{"task_id": 1, "prompt": "Add.", "code": "def f(a): pass", '
        b'"test_imports": [], "test_list": ["assert f(1) == 2", "assert f(2) == 3"]}]',
        b"format: 1\nname: s\ncases:\n- {id: a, goal: Add., checks: {rows: [{run: ls, expect: a}]}}\n",
    ],
}
