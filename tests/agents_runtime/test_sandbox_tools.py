"""The tools that work on a run's files, used by a team, in the real sandbox."""

import json
import sqlite3
from contextlib import closing

import pytest

from agents_runtime.core.sandbox import Command, SandboxLimits
from agents_runtime.sandbox.bubblewrap import Bubblewrap
from agents_runtime.tools import read_file, scripts
from tests.support.using import equip, kept, team, use


def write(path, content="text\n"):
    return "write_file", {"path": path, "content": content}


def read(path, **lines):
    return "read_file", {"path": path, **lines}


def python(code):
    return "python", {"code": code}


def shell(command):
    return "shell", {"command": command}


def sql(query, path="data/shop.db"):
    return "sql", {"path": path, "query": query}


async def test_a_file_arrives_byte_for_byte_and_is_listed(bench):
    content = "```js\r\n {{ goal }} 文档\n```\n</think>\n\n"
    results = await use(
        bench,
        ("list_files", {}),
        *(write("doc/a.yml", content), write("b.txt"), read("/workspace/doc/a.yml")),
        *(("list_files", {"folder": folder}) for folder in (".", "doc/", "do")),
    )
    assert kept(bench)["doc/a.yml"] == content.encode()
    assert [output for _, output in results] == [
        "There are no files yet.",
        *("Wrote doc/a.yml (40 bytes).", "Wrote b.txt (5 bytes).", content),
        *("b.txt (5 bytes)\ndoc/a.yml (40 bytes)", "doc/a.yml (40 bytes)"),
        "There is no folder 'do/'. Leave out `folder` to list every file.",
    ]


async def test_decoration_is_no_part_of_a_name(bench):
    await use(bench, write("`server.txt`"), write("**[models.txt]**"))
    assert set(kept(bench)) == {"server.txt", "models.txt"}


async def test_a_name_that_is_no_file_or_is_outside_is_refused_and_the_run_goes_on(bench, tmp_path):
    names = ["", ".", "assets/", "lib", str(tmp_path / "a.py"), "../sibling/b.py", ".git/config", "a\nb"]
    first, *refused, last = await use(bench, write("lib/a.txt"), *map(write, names), write("z.txt"))
    assert (first[0], last[0], [ok for ok, _ in refused]) == (True, True, [False] * len(names))
    causes = [*["does not name a file"] * 3, "clashes", "outside", "outside", "reserved", "control code"]
    assert [cause for cause, (_, output) in zip(causes, refused, strict=True) if cause not in output] == []
    assert (set(kept(bench)), list(tmp_path.iterdir())) == ({"lib/a.txt", "z.txt"}, [])


async def test_a_placeholder_or_nothing_does_not_replace_a_file(bench):
    whole = "def add(): ...\ndef total(items):\n    return 0\n"
    gutted = "# earlier functions stay as they are\ndef total(items):\n    return sum(items)\n"
    writes = write("shop.py", whole), write("shop.py", gutted), write("shop.py", " "), write("__init__.py", "")
    results = await use(bench, *writes)
    assert [ok for ok, _ in results] == [True, False, False, True]
    assert "stands in for real code. Write all of shop.py" in results[1][1]
    assert kept(bench) == {"shop.py": whole.encode(), "__init__.py": b""}


async def test_a_long_file_is_read_a_page_at_a_time(bench, monkeypatch):
    monkeypatch.setattr(read_file, "PAGE_CHARS", 8)
    files = {"a.txt": b"one\ntwo\nsix\nten", "wide.txt": b"x" * 20, "empty.txt": b""}
    ranges = {}, {"first_line": 3}, {"first_line": 2, "last_line": 2}, {"first_line": 5}
    results = await use(bench, *(read("a.txt", **r) for r in ranges), read("wide.txt"), read("empty.txt"), files=files)
    assert results == [
        (True, "one\ntwo\n[Lines 1 to 2 of 4. Go on with first_line 3.]"),
        (True, "six\nten"),
        (True, "two\n"),
        (False, "a.txt has lines 1 to 4, and first_line must be among them and not after last_line."),
        (True, "xxxxxxxx\n[Only the start of line 1 of 1, which is too long to show.]"),
        (True, "[empty.txt is empty.]"),
    ]


async def test_what_is_not_plain_utf_8_is_read_or_named(bench):
    files = {"a.txt": "é".encode("utf-8-sig"), "b.txt": "é".encode("utf-16"), "c.bin": b"\xe9", "d.pdf": b"%PDF-1.7"}
    assert [output for _, output in await use(bench, *map(read, [*files, "a.text"]), files=files)] == [
        *("é", "é", "c.bin is not UTF-8 text. It has 1 bytes, which a program could read."),
        *("d.pdf is a PDF, which read_pdf reads.", "There is no file 'a.text'. Did you mean 'a.txt'?"),
    ]


async def test_scripts_keep_what_they_change_but_no_cache_link_or_bad_name(bench):
    results = await use(
        bench,
        python("import py_compile, six; py_compile.compile('six.py'); open('out.bin', 'wb').write(bytes([six.N]))"),
        shell("rm six.py lib; mkdir lib .git; touch lib/a .git/b 'a:b' $'\\xff'; ln -s /etc/hosts l; mkfifo p; exit 3"),
        files={"six.py": b"N = 255\n", "lib": b"x", "same.txt": b"y"},
    )
    assert results == [
        (True, "1\n[Wrote out.bin.]"),
        (
            False,
            "[Not kept, since a file cannot have such a name: 'a:b', '\\udcff'.]\n"
            "[Exit status 3.]\n[Wrote lib/a.]\n[Removed six.py, lib.]",
        ),
    ]
    assert kept(bench) == {"out.bin": b"\xff", "lib/a": b"", "same.txt": b"y"}


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("touch {1..501}", "at most 500 files"),
        ("head -c 17M /dev/zero > big", "at most 16 MiB"),
        ("truncate -s 60M a b", "more than 67,108,864 bytes"),
        ("mkdir -p $(printf 'a/%.0s' {1..200})", "nested more than 100 deep"),
    ],
)
async def test_changes_past_a_limit_are_all_dropped(bench, command, cause):
    [(ok, output)] = await use(bench, shell(f"rm old.txt; {command}"), files={"old.txt": b"x"})
    assert (ok, cause in output, kept(bench)) == (False, True, {"old.txt": b"x"})


async def test_a_program_that_waits_for_a_key_ends_at_once_and_is_told_so(bench):
    [(ok, output)] = await use(bench, python('name = input("Player name: ")\nprint(name)'))
    assert (ok, "It waited for keyboard input" in output) == (False, True)


async def test_a_program_that_never_ends_is_ended_and_the_team_goes_on(bench, monkeypatch):
    monkeypatch.setattr(scripts, "LIMITS", SandboxLimits(timeout_s=2))
    endless, after = await use(bench, shell("touch half; while :; do echo tick; sleep 0.1; done"), write("next.txt"))
    assert (endless[0], after[0], set(kept(bench))) == (False, True, {"next.txt"})
    assert endless[1].endswith("tick\n[Ended: it passed the limit on time.]")


async def test_only_a_block_in_the_tools_own_language_is_run(bench):
    blocks = '```json\n{"apples": 4}\n```', "```python\nprint(4)", "```python\nprint(4)\n```"
    refusal = "That is not one whole block of python, so it was not run. Give only the script."
    assert await use(bench, *map(python, blocks)) == [(False, refusal), (False, refusal), (True, "4")]


async def test_output_that_is_huge_or_not_text_does_not_fail_the_run(bench):
    rows, junk = await use(bench, shell("seq -f 'row %g' 50000"), shell(r"printf 'a\0\377'"))
    assert (rows[0], len(rows[1]) < 4200, junk[0], junk[1][-1]) == (True, True, True, "\ufffd")
    assert [content.count(b"row") for content in kept(bench).values()] == [50_000]


async def test_bandit_scans_but_generated_code_cannot_import_it():
    script = "python -c 'import bandit' || python -c 'import pypdf' || python -c 'import yaml' || bandit -qf json a.py"
    result = await Bubblewrap().run(Command(("sh", "-c", script)), {"a.py": b"eval(input())\n"})
    assert [each["test_id"] for each in json.loads(result.stdout)["results"]] == ["B307"]


async def test_sql_keeps_its_changes_and_limits_its_rows(bench):
    many = "WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n"
    made, found, endless = await use(
        bench,
        sql("PRAGMA journal_mode = WAL; CREATE TABLE t (a, b); BEGIN; INSERT INTO t VALUES ('茶; a, b', NULL) -- c;"),
        sql("SELECT a, b, x'00ff' AS c FROM t; SELECT a FROM t WHERE 0"),
        sql(many),
    )
    assert made == (True, "journal_mode\nwal\n[Done. Rows changed: 1.]")
    assert found == (True, 'a,b,c\n"茶; a, b",NULL,[2 bytes]\n\na\n[No rows.]')
    assert endless[1].endswith("\n100\n[Only the first 100 rows. Use LIMIT and OFFSET for the others.]")
    assert set(kept(bench)) == {"data/shop.db"}


async def test_sql_that_fails_changes_nothing_and_names_the_cause(bench):
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE TABLE t (a, b)")
        files = {"data/shop.db": database.serialize(), "a.csv": b"a,b\n"}
    files["cut.db"] = files["data/shop.db"][:200]
    results = await use(
        bench,
        sql("INSERT INTO t VALUES (1, 2); SELECT * FROM u"),
        *(sql("SELECT * FROM t", path) for path in ("a.csv", "cut.db", "../a.db")),
        sql("SELECT 1", "new.db"),
        files=files,
    )
    assert results[0] == (False, "Statement 2 failed: no such table: u.\nTables: t(a, b).\n[Nothing was changed.]")
    assert "a.csv is not an SQLite database" in results[1][1]
    assert "malformed" in results[2][1]
    assert "outside the project" in results[3][1]
    assert kept(bench) == files


async def test_a_run_that_is_killed_anywhere_makes_each_change_once(bench):
    equip(bench)
    await bench.survives_every_crash(team(shell("echo a >> log.txt"), shell("echo b >> log.txt")))
    assert kept(bench) == {"log.txt": b"a\nb\n"}


async def test_python_shows_a_last_expression_as_a_notebook_would(bench):
    results = await use(bench, python("x = 2\nx**10"), python("print(1)"), python("1/0"), python("import sql"))
    shown, printed, failed, hidden = (output for _, output in results)
    assert (shown, printed) == ("1024", "1")
    assert ("1/0" in failed, "script.py" in failed, "No module named 'sql'" in hidden) == (True, False, True)
