"""The small changes that a search can make to a team. None touches its tools, hosts, hires, fees or models."""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import partial, reduce
from operator import getitem

from agents_runtime.core.errors import BadInput
from agents_runtime.core.text import printable
from agents_runtime.evals.improving.rewriting import Value, put
from agents_runtime.language import document
from agents_runtime.sandbox.kit import project
from agents_runtime.steps.ask import Ask
from agents_runtime.steps.base import Step
from agents_runtime.steps.gates import Gate
from agents_runtime.template import Team, parse_team

MAX_WORDS_CHARS = 400
MIN_LINE_CHARS = 25  # a shorter line of a prompt is a label
MAX_ROUNDS = 12
SHORT_REPLY_TOKENS = 512
LONG_REPLY_TOKENS = 8_192

_SYNTAX = re.compile(r"\{(?=[{%#])")
_PLAIN_PATH = re.compile(r"(?:[\w./-]|\{\{[^{}]+\}\})+")


@dataclass(frozen=True)
class Edit:
    name: str  # what the coach picks it by
    does: str
    step: str  # the id of the step, or else empty
    keys: document.Location  # from the step, or else from the top of the file
    value: Value | Callable[[str], str]  # or a function of the coach's words
    asks: str = ""  # for those words


def offered(team: Team, *, steps: Collection[str], lines: Collection[str]) -> list[Edit]:
    """For the `steps` that ran and the `lines` of their prompts that were sent. No other could change a result."""
    asks = [step for step in _asks(team) if step.id in steps]
    edits = [edit for step in asks for edit in (*_of_prompt(step, lines), *_of_structure(step))]
    ran = [step for step in team.walk() if step.id in steps]
    edits += (_of_gate(step, gate) for step in ran for gate in _short(step.gates))
    speakers = dict.fromkeys(name for step in ran for name in step.speakers if team.roles[name].instructions)
    return edits + [_of_role(team, name) for name in speakers]


def applied(team: Team, edit: Edit, words: str = "") -> Team:
    """Raises BadInput, which says why it cannot be made."""
    value = edit.value(_one_line(words)) if callable(edit.value) else edit.value
    changed = parse_team(put(team.text, (*_place_of(team, edit.step), *edit.keys), value), source="draft")
    if changed.text == team.text:
        raise BadInput("It changes nothing.")
    return changed


def plain_lines(team: Team) -> set[str]:
    """The lines of its prompts that can be reworded or removed with no harm to a template."""
    return {line for step in _asks(team) for line in _plain_lines(step)}


def _asks(team: Team) -> list[Ask]:
    return [step for step in team.walk() if isinstance(step, Ask) and not team.roles[step.role].replies]


def _plain_lines(step: Ask) -> list[str]:
    lines = dict.fromkeys(line.strip() for line in step.ask.source.split("\n"))
    return [line for line in lines if MIN_LINE_CHARS <= len(line) <= MAX_WORDS_CHARS and not {"{", "}"} & set(line)]


def _of_prompt(step: Ask, sent: Collection[str]) -> Iterator[Edit]:
    prompt, edit = step.ask.source, partial(Edit, step=step.id, keys=("ask",))
    yield edit(
        f"add_instruction_to_{step.id}",
        f"Add an instruction to the prompt of {_called(step)}",
        value=partial(_followed_by, prompt),
        asks="Write one short instruction that would prevent such mistakes in any task.",
    )
    for number, line in enumerate(_plain_lines(step), 1):
        if line in sent:
            yield edit(
                f"reword_line_{number}_of_{step.id}",
                f'Reword this line of the prompt of {_called(step)}: "{line}"',
                value=partial(_reworded, prompt, line),
                asks=f'The team was told: "{line}"\nWrite a better instruction to replace it, one that suits any task.',
            )
            does = f'Remove this line from the prompt of {_called(step)}: "{line}"'
            yield edit(f"remove_line_{number}_of_{step.id}", does, value=_reworded(prompt, line, ""))


def _of_structure(step: Ask) -> Iterator[Edit]:
    def edit(name: str, does: str, key: str, value: Value) -> Edit:
        return Edit(f"{name}_{step.id}", does, step.id, (key,), value)

    path = target.source if (target := step.writes or step.edits) else ""
    if not step.check and _PLAIN_PATH.fullmatch(path) and path.endswith((*project.CODE, "}}")):
        does = f"Check the code of {_called(step)} for syntax errors and undefined names"
        yield edit("add_check_to", does, "check", {"run": f"inspect-code {path}", "otherwise": "continue"})
    if not step.check and _PLAIN_PATH.fullmatch(path) and path.endswith(".py"):
        does = f"Run the code of {_called(step)} on the examples in the task, and try again if they fail"
        trial: Value = {"run": f"try-examples {path}", "stdin": "{{ goal }}", "keep": "best", "otherwise": "continue"}
        yield edit("run_examples_in", does, "check", trial)
    if not step.review:
        review: Value = {"by": step.role, "rounds": 1, "otherwise": "continue"}
        yield edit("add_review_to", f"Have the work of {_called(step)} reviewed, and sent back once", "review", review)
    if step.gates and not step.repair:
        other = "afresh" if step.retry == "revise" else "revise"
        how = "start again" if other == "afresh" else "revise its last answer"
        yield edit(f"retry_{other}_in", f"When {_called(step)} is sent back, have it {how}", "retry", other)
    if not step.max_tokens:
        does = f"Limit the reply of {_called(step)} to {SHORT_REPLY_TOKENS} tokens"
        yield edit("limit_reply_of", does, "max_tokens", SHORT_REPLY_TOKENS)
    elif (longer := 2 * step.max_tokens) <= LONG_REPLY_TOKENS:
        yield edit("allow_longer_reply_in", f"Allow {_called(step)} a reply of {longer} tokens", "max_tokens", longer)


def _called(step: Step) -> str:
    return f"the step '{step.label}'"


def _short(gates: Collection[Gate]) -> list[Gate]:
    return [gate for gate in gates if gate.rounds + 2 <= MAX_ROUNDS]


def _of_gate(step: Step, gate: Gate) -> Edit:
    does = f"Give {_called(step)} two more tries to pass its {gate.name}"
    return Edit(f"more_tries_at_{gate.name}_of_{step.id}", does, step.id, (gate.name, "rounds"), gate.rounds + 2)


def _of_role(team: Team, name: str) -> Edit:
    return Edit(
        f"rewrite_role_{name}",
        f"Rewrite the standing instructions of {name}",
        "",
        ("roles", name, "instructions"),
        str,
        f'The team was told: "{team.roles[name].instructions.strip()[:1_000]}"\n'
        'Write better instructions to replace those, in one or two sentences that suit any task. Start with "You".',
    )


def _one_line(words: str) -> str:
    if not (line := printable(" ".join(words.split()))) or len(line) > MAX_WORDS_CHARS:
        raise BadInput(f"The coach's words must have 1 to {MAX_WORDS_CHARS} characters.")
    return line


def _as_text(words: str) -> str:
    """So that no template reads them as syntax."""
    return _SYNTAX.sub("{ ", words)


def _followed_by(prompt: str, words: str) -> str:
    if _as_text(words) in prompt:
        raise BadInput("The prompt already says that.")
    body = prompt.rstrip("\n")
    return f"{body}\n{_as_text(words)}{prompt[len(body) :]}"


def _reworded(prompt: str, line: str, words: str) -> str:
    """Or removed, if there are no words."""
    kept = (each for each in prompt.split("\n") if words or each.strip() != line)
    return "\n".join(each.replace(line, _as_text(words)) if each.strip() == line else each for each in kept)


def _place_of(team: Team, step: str) -> document.Location:
    if not step:
        return ()
    parsed = document.parse(team.text, source="team")
    ids = (at for at in parsed.lines if at[:1] == ("steps",) and at[-1] == "id" and isinstance(at[-2], int))
    return next(at[:-1] for at in ids if reduce(getitem, at, parsed.value) == step)
