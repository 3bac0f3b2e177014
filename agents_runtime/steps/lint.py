"""Finds, before a run, the faults that a schema cannot: unknown roles, repeated ids and names used too early."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace

from agents_runtime.language.document import MAX_PROBLEMS, Location
from agents_runtime.language.rendering import Template
from agents_runtime.language.sections import suggest
from agents_runtime.workspace.files import BadFile, clean_path

_JINJA_WORDS = {"loop", "self", "true", "false", "none", "and", "or", "not", "if", "in", "True", "False", "None"}
BUILT_IN_NAMES = frozenset({"goal", "files"})
YIELDING_NAMES = frozenset({"project"})  # built in, unless the team gives the name to something of its own
RESERVED_NAMES = BUILT_IN_NAMES | {"feedback", "check_output"} | _JINJA_WORDS


@dataclass(frozen=True)
class Lint:
    """A place in a template. Copies made for nested places share `ids` and `faults`."""

    roles: Collection[str]
    tools: Collection[str] = ()
    location: Location = ()
    visible: frozenset[str] = BUILT_IN_NAMES
    ids: set[str] = field(default_factory=set)
    faults: list[tuple[Location, str]] = field(default_factory=list)

    def at(self, *parts: str | int) -> "Lint":
        return replace(self, location=(*self.location, *parts))

    def seeing(self, names: Collection[str]) -> "Lint":
        return replace(self, visible=self.visible | set(names))

    def fault(self, message: str) -> None:
        self.faults.append((self.location, message))

    def role(self, name: str) -> None:
        if name not in self.roles and len(self.faults) < MAX_PROBLEMS:
            self.fault(f"{name!r} is not one of the team's roles. {suggest(name, self.roles)}")

    def tool(self, name: str) -> None:
        if not {name, name.partition(".")[0], "skills"} & set(self.tools) and len(self.faults) < MAX_PROBLEMS:
            self.fault(f"{name!r} is not in the team's `tools` or `optional_tools`. {suggest(name, self.tools)}")

    def uses(self, template: Template | None) -> None:
        for name in sorted(template.names - self.visible - YIELDING_NAMES if template else ()):
            if len(self.faults) < MAX_PROBLEMS:
                self.fault(f"uses {name!r}, which no step before this one provides. {suggest(name, self.visible)}")

    def path(self, template: Template | None) -> None:
        self.uses(template)
        if template and "{" not in template.source:
            try:
                clean_path(template.source)
            except BadFile as error:
                self.fault(str(error))

    def names(self, name: str) -> None:
        if name in RESERVED_NAMES:
            self.fault(f"{name!r} has a meaning of its own in templates. Choose another name.")
        elif name in self.visible:
            self.fault(f"{name!r} is already in use. Choose another name.")

    def declares(self, step_id: str) -> None:
        if step_id in self.ids:
            self.fault(f"another step is already called {step_id!r}. Give each its own id.")
        else:
            self.names(step_id)
        self.ids.add(step_id)
