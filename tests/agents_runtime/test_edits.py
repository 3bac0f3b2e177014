import pytest

from agents_runtime.language import edits
from agents_runtime.language.interfaces import interface
from agents_runtime.language.replies import Unusable

SHOP = '''\
"""A shop."""

import json

TAX = 0.2


def add(items, item):  # keeps the order
    return [*items, item]


class Till:
    """Takes money."""

    def __init__(self):
        self.cash = 0

    def take(self, amount: int) -> None:
        """Adds to the cash: 元."""
        self.cash -= amount


def total(items):
    return 0


if __name__ == "__main__":
    print(json.dumps(total([1])))
'''
GAME = """\
const SIZE = 4;

function slide(row) {
  return row;
}

const isOver = (board) => {
  return "}" === board;
};

if (typeof module !== "undefined") module.exports = { slide, isOver };
"""
TOTAL = "def total(items):\n    return sum(items)\n"
SUMMED = SHOP.replace("return 0", "return sum(items)")
TAKING = SHOP.replace("-= amount", "+= amount")
TAKE = 'def take(self, amount: int) -> None:\n    """Adds to the cash: 元."""\n    self.cash += amount\n'


def fenced(code):
    return f"Here it is:\n```\n{code}```\n"


def block(old, new, heading=""):
    return f"{heading}\n<<<<<<< SEARCH\n{old}\n=======\n{new}\n>>>>>>> REPLACE\n"


def indented(code):
    return "".join(f"    {line}" for line in code.splitlines(keepends=True))


@pytest.mark.parametrize(
    ("reply", "edited"),
    [
        (fenced(TOTAL), SUMMED),
        (fenced(SUMMED), SUMMED),
        (block("    return 0", "    return sum(items)"), SUMMED),
        (block("return 0", "return sum(items)", heading="**shop.py**\n```python"), SUMMED),
        (block("    return 0", "    return 1") + block("    return 1", "    return sum(items)"), SUMMED),
        (fenced(TAKE), TAKING),
        (fenced(indented(TAKE)), TAKING),
        (fenced(f"class Till:\n{indented(TAKE)}"), TAKING),
        (fenced("TAX = 0.25\n"), SHOP.replace("0.2", "0.25")),
        (
            fenced("import json\nimport math\nLIMIT = 9\ndef root(x):\n    return math.sqrt(x)\n"),
            SHOP.replace("import json\n", "import json\nimport math\n")
            .replace("0.2\n", "0.2\n\nLIMIT = 9\n")
            .replace("return 0\n", "return 0\n\n\ndef root(x):\n    return math.sqrt(x)\n"),
        ),
        (
            fenced("class Till:\n  def empty(self):\n    self.cash = 0\n"),
            SHOP.replace("-= amount\n", "-= amount\n\n    def empty(self):\n      self.cash = 0\n"),
        ),
    ],
    ids=range(11),
)
def test_an_edit_changes_what_it_names_and_nothing_else(reply, edited):
    assert edits.apply(reply, "shop.py", SHOP) == edited
    assert edits.apply(reply, "shop.py", SHOP.replace("\n", "\r\n")) == edited.replace("\n", "\r\n")


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        (fenced(f"# earlier functions stay as they are\n{TOTAL}print(total([]))\n"), "stands in for real code"),
        (fenced(f"{TOTAL}print(total([]))\n"), "would drop add, Till"),
        ("I have made the change.", "would drop"),
        (fenced(""), "held nothing"),
        (block("return 1", "return 2"), "0 times"),
        (block("items", "things"), "Add the lines around them"),
        (block("return 0", "return 1").removesuffix(">>>>>>> REPLACE\n"), "REPLACE at its end"),
        (block("", "x = 1"), "lines to find"),
        (block("return 0", "return 1", heading="/srv/sibling/shop.py"), "only shop.py can be changed"),
        (block("return 0", "return 1", heading="../sibling/b.py"), "only shop.py can be changed"),
    ],
    ids=range(10),
)
def test_an_edit_that_could_lose_code_is_refused(reply, said):
    with pytest.raises(Unusable, match=said):
        edits.apply(reply, "shop.py", SHOP)


def test_one_function_is_taken_from_a_reply_that_rewrites_others_too():
    reply = fenced(f"def add(a, b):\n    pass\n\n{TOTAL}\nresult = total([1])\nprint(result)\n")
    assert edits.apply(reply, "shop.py", SHOP, function="total") == SUMMED
    whole = fenced(TAKING.replace("cash = 0", "cash = 5"))
    assert edits.apply(whole, "shop.py", SHOP, function="Till.take") == TAKING
    with pytest.raises(Unusable, match="does not define take"):
        edits.apply(reply, "shop.py", SHOP, function="take")


def test_javascript_is_edited_by_function_too():
    reply = fenced("function isOver(board) {\n  return false;\n}\n")
    edited = GAME.replace('const isOver = (board) => {\n  return "}" === board;\n};', reply.split("```")[1].strip())
    assert edits.apply(reply, "game.js", GAME) == edited


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        (
            "a.py",
            "import requests\n\ndef get():\n    return requests.get()\n",
            "import json\n\ndef get():\n    return 1\n",
        ),
        ("a.py", "class Task:\n    size = 1\n", "class Base:\n    size = 1\nclass Task(Base):\n    size = 2\n"),
        ("a.js", "const {a} = require('m');\nconst f = () => a;\n", "const {b} = require('m');\nconst f = () => b;\n"),
    ],
    ids=range(3),
)
def test_a_whole_module_is_taken_as_it_is(path, old, new):
    assert edits.apply(fenced(new), path, old) == new


@pytest.mark.parametrize(
    ("path", "old", "reply", "edited"),
    [
        ("a.py", "import os\ndef f():\n    os.a\n", "def f():\n    os.b\n", "import os\ndef f():\n    os.b\n"),
        (
            "a.js",
            "const {a} = require('m');\ngo(a);\n",
            "const {a, b} = require('m');\n",
            "const {a, b} = require('m');\ngo(a);\n",
        ),
        (
            "a.py",
            "class B: pass\ngo()\n",
            "class A: pass\nclass B(A): pass\n",
            "class A: pass\n\n\nclass B(A): pass\ngo()\n",
        ),
        (
            "a.js",
            "on(() => {\n  function f() { a; }\n});\n",
            "function f() { b; }\n",
            "on(() => {\n  function f() { b; }\n});\n",
        ),
    ],
    ids=["needed import", "wider require", "base class", "in a wrapper"],
)
def test_a_part_goes_where_it_will_work(path, old, reply, edited):
    assert edits.apply(fenced(reply), path, old) == edited


@pytest.mark.parametrize(
    ("path", "old", "reply", "said"),
    [
        ("a.py", "print('one line')\n" * 5, fenced("print('Total')\n"), "far shorter"),
        ("a.js", "on(() => {\n" + "  go();\n" * 9 + "});\n", fenced("stop();\n"), "far shorter"),
        ("a.html", "<p>Hi</p>\n", "```javascript\nalert('hello');\n```", "held only javascript"),
        (
            "shop.py",
            SHOP,
            fenced("class Till:\n    def x(self): pass\n    def x(self, new): pass\n"),
            "the whole class",
        ),
    ],
    ids=range(4),
)
def test_a_snippet_never_takes_the_place_of_more(path, old, reply, said):
    with pytest.raises(Unusable, match=said):
        edits.apply(reply, path, old)


def test_a_fragment_does_not_replace_a_file_that_is_not_code():
    page = "<h1>Shop</h1>\n" + "<p>Text</p>\n" * 9
    assert edits.apply(block("<h1>Shop</h1>", "<h1>Till</h1>"), "a.html", page) == page.replace("Shop", "Till")
    with pytest.raises(Unusable, match="far shorter"):
        edits.apply(fenced("<h1>Till</h1>\n"), "a.html", page)


def test_an_interface_has_signatures_and_no_bodies():
    assert interface(SHOP + "def _hidden():\n" + "    pass\n" * 200, "shop.py").splitlines() == [
        "TAX = 0.2",
        "def add(items, item):  # keeps the order",
        'class Till: """Takes money."""',
        "    def __init__(self):",
        '    def take(self, amount: int) -> None: """Adds to the cash: 元."""',
        "def total(items):",
    ]
    assert interface(GAME + "// padding\n" * 200, "game.js").splitlines() == [
        "const SIZE = 4;",
        "function slide(row)",
        "const isOver = (board) =>",
        GAME.splitlines()[-1],
    ]
