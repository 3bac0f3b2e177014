"""Teams, scripted replies and zips for the tests of a buyer's terms."""

import io
import zipfile

from tests.support.teams import team

CHOOSY = team("""
    - {id: code, role: writer, ask: "{{ goal }} in a {{ tone }} tone", writes: main.py}
""", "choosy") + """\
inputs:
  tone:
    title: Tone
    default: plain
    choices: {plain: Says it and no more., warm: Says it kindly.}
"""  # fmt: skip

CHANGER = team("""
    - id: code
      role: writer
      ask: "{{ goal }} after {{ project.earlier_goals }} with{% for name in files %} {{ name }}={{ files[name] }}{% endfor %}"
      writes: main.py
""", "changer")  # fmt: skip  # noqa: E501

CURIOUS = team("""
    - {id: first, role: writer, ask: think}
    - {id: colour, role: critic, question: "Which <b>colour</b>?"}
    - {id: note, role: writer, ask: "paint it {{ colour or 'as you like' }}", writes: note.txt}
""", "curious")  # fmt: skip

TWO_QUESTIONS = team("""
    - id: both
      parallel:
        - {id: colour, role: critic, question: "Which colour?"}
        - {id: size, role: writer, question: "Which size?"}
    - {id: note, role: writer, ask: "make it {{ colour }} and {{ size }}", writes: note.txt}
""", "inquisitive")  # fmt: skip

BRANCHING = team("""
    - {id: plan, role: writer, ask: plan}
    - id: both
      parallel:
        - {id: left, title: Write the left, role: writer, ask: "left of {{ plan }}", writes: left.txt}
        - {id: right, role: writer, ask: "right of {{ plan }}", writes: right.txt}
    - {id: sum, role: writer, ask: "sum of {{ left }}", writes: sum.txt}
    - {id: aside, role: writer, ask: "aside on {{ right }}"}
""", "branching")  # fmt: skip


def branching_reply(request):
    """Scripted: names its step, and shouts if the word LOUDER reached it."""
    word = request.body["messages"][1]["content"].split()[0]
    return f"{word} LOUDER" if "LOUDER" in request.text else word


def prints(*lines):
    """A scripted reply that is a whole program."""
    return "```python\n" + "".join(f"print({line!r})\n" for line in lines) + "```"


def zipped(members, compression=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", compression) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()
