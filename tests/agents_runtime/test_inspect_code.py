"""`inspect-code`, in a real sandbox."""

from tests.support.kit import tool

LEGAL_PYTHON = {
    "shop/__init__.py": "",
    "shop/types.py": "import types\nfrom . import store\nKIND = types.SimpleNamespace(store=store)\n",
    "shop/store.py": '''
        from abc import abstractmethod
        from http.server import BaseHTTPRequestHandler
        from os import path
        from typing import Protocol
        try:
            import yaml
        except ImportError:
            yaml = None

        class Saves(Protocol):
            def save(self): ...

        class Full(Exception):
            pass

        class Shape:
            def area(self):
                raise NotImplementedError
            @abstractmethod
            def name(self):
                """Its name."""

        class Square(Shape):
            def area(self):
                return 4

        class Handler(BaseHTTPRequestHandler):
            def log_message(self, *args):
                pass

        def todos():
            # TODO list starts empty
            return []

        def add(todo):
            # todo items are plain text
            return [todo, path.sep]  # TODO: sort these one day
    ''',
    "main.py": "from shop import store\nimport later\nopen('ran', 'w')\nstore.add(later.x)",
    "data.json": '{"todo": []}',
}
LEGAL_WEB = {
    "index.html": """
        <link rel="stylesheet" href="style.css?v=1"><input id="entry" placeholder="Your code here">
        <button onclick="start()">Go</button>
        <script src="logic.js"></script><script src="./ui.js"></script>
        <script type="application/json">{"a": 1}</script><script>start(entry, localStorage)</script>
    """,
    "style.css": "body { margin: 0 }",
    "logic.js": """
        class Piece { draw() {} }
        class King extends Piece { draw() { return 1; } }
        const noop = () => {};
        function slide(row) { return row.filter(Boolean, noop, King); }
        if (typeof module !== "undefined") module.exports = { slide };
    """,
    "ui.js": "function start() { document.title = slide([1]); fetch('x').catch(() => {}); }",
    "logic.test.js": "const { slide } = require('./logic');\nrequire('node:test')('a', () => slide([process.pid]));",
    "tool.mjs": "import fs from 'node:fs';\nimport { two } from './two.mjs';\nawait fs.promises.stat(two);",
    "two.mjs": "export const two = 2;",
}


async def test_legal_code_has_no_faults_and_is_not_run():
    script = "inspect-code --pending '[\"later.py\"]' && ! test -e ran"
    assert await tool(LEGAL_PYTHON, "bash", "-c", script) == (0, "No faults found in 5 files.\n")
    assert await tool(LEGAL_WEB, "inspect-code") == (0, "No faults found in 6 files.\n")


async def faults(files, *arguments):
    status, output = await tool(files, "inspect-code", *arguments)
    assert status == 1
    return output.splitlines()


async def test_python_faults_come_with_their_place_and_remedy():
    files = {
        "store.py": "def add(a):\n    return a\n\ndef load():\n    pass\n",
        "broken.py": "def f(:\n",
        "main.py": """
            import nowhere, store
            from store import remove
            from collections import Sorted
            print(json.dumps(add(store.total)))
        """,
    }
    assert await faults(files) == [
        "broken.py:1: syntax error: invalid syntax in `def f(:`. Correct it.",
        "main.py:1: there is no module 'nowhere' in the project, and it is not installed. Use the standard library.",
        "main.py:2: store.py does not define 'remove'. It defines: add, load.",
        "main.py:3: the standard library has no 'collections.Sorted' here. Correct the import.",
        "main.py:4: store.py does not define 'total'. It defines: add, load.",
        "main.py:4: undefined name 'add'. Add `from store import add`.",
        "main.py:4: undefined name 'json'. Add `import json`.",
        "store.py:4: load() is only a placeholder. Write its real code.",
    ]


async def test_every_kind_of_placeholder_is_found():
    files = {
        "a.py": "def f():\n    print('Not implemented yet')\n",
        "b.py": "class B:\n    def f(self):\n        raise NotImplementedError\n",
        "c.py": "def f():\n    # TODO: work it out\n    return 0\n",
        "d.py": "# earlier functions stay as they are\ndef total(items):\n    return sum(items)\n",
        "e.py": "\n",
        "f.js": "function move() {\n}\n",
        "g.js": "const move = () => { throw new Error('Not implemented'); };\n",
        "h.js": "function move(a) {\n  a.x = 1;\n  // your code here\n}\n",
    }
    places = [line.split(": ")[0] for line in await faults(files)]
    assert places == ["a.py:1", "b.py:2", "c.py:1", "d.py:1", "e.py", "f.js:1", "g.js:1", "h.js:3"]


async def test_faults_in_scripts_and_json():
    files = {
        "store.js": "function add(a) { return a; }\nmodule.exports = { add };",
        "main.js": "const { remove } = require('./store');\nrequire('./gone');\nrequire('left-out');\nfs.x(document);",
        "bad.js": "let a = 1;\nlet a = 2;",
        "data.json": "{'a': 1}",
    }
    assert await faults(files) == [
        "bad.js:2: syntax error: Identifier 'a' has already been declared in `let a = 2;`. Correct it.",
        "data.json:1: it is not JSON: Expecting property name enclosed in double quotes.",
        "main.js:1: store.js does not export 'remove'. It exports: add.",
        "main.js:2: there is no file './gone'. Correct the path.",
        "main.js:3: 'left-out' is not installed. Use a built-in module or './FILE'.",
        "main.js:4: undefined name 'document'. Define it or import it.",
        "main.js:4: undefined name 'fs'. Add `const fs = require('node:fs');`.",
    ]


async def test_faults_in_pages():
    files = {
        "index.html": '<script src="ui.js"></script>\n<a onclick="go()">\n<script>\nstop(); halt();</script>',
        "ui.js": "slide();\nmodule.exports = 1;",
        "logic.js": "function slide() { return document.title; }",
        "other.html": '<script src="https://example.com/a.js"></script>\n<link rel="stylesheet" href="a.css">',
    }
    assert await faults(files) == [
        "index.html:2: undefined name 'go'. Define it in a script of this page.",
        "index.html:4: undefined name 'halt'. Define it.",
        "other.html:1: https://example.com/a.js is remote, and there is no network. Remove it.",
        "other.html:2: a.css does not exist. Scripts and styles: logic.js, ui.js.",
        "ui.js:1: undefined name 'slide'. It is in logic.js: load that in index.html.",
        "ui.js:2: undefined name 'module'. A browser does not have it. "
        "Put that line under `if (typeof module !== 'undefined')`.",
    ]


async def test_a_script_may_lean_on_one_that_is_still_to_be_written():
    files = {"index.html": '<script src="ui.js"></script><script src="logic.js"></script>', "ui.js": "slide();"}
    assert (await tool(files, "inspect-code", "--pending", '["logic.js"]'))[0] == 0
    assert await faults(files, "ui.js", "logic.js") == ["logic.js: the file does not exist. Write it."]
