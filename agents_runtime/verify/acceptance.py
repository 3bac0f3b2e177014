"""The buyer's own checks. The team never sees them."""

from typing import Annotated

from pydantic import AfterValidator, Field, field_validator

from agents_runtime.language.sections import Section
from agents_runtime.sandbox.kit import project
from agents_runtime.workspace.files import BadFile, Workspace, clean_path


def _storable(text: str) -> str:
    if "\x00" in text:
        raise ValueError("holds a NUL. Remove it.")
    return text


def _filled(text: str) -> str:
    if not text.strip():
        raise ValueError("is blank, so it would pass anything. Fill it in or remove it.")
    return _storable(text)


class Row(Section):
    """Run this, expect that."""

    run: Annotated[str, Field(max_length=2_000), AfterValidator(_filled)]
    expect: Annotated[str, Field(max_length=10_000), AfterValidator(_filled)]
    stdin: Annotated[str, Field(max_length=10_000), AfterValidator(_storable)] = ""
    exact: bool = False  # otherwise the output need only hold it, as whole words


Script = Annotated[str, Field(max_length=10_000), AfterValidator(_filled)]
FileText = Annotated[str, Field(max_length=100_000), AfterValidator(_storable)]


class Acceptance(Section):
    commands: tuple[Script, ...] = Field((), max_length=20)  # each must exit 0
    rows: tuple[Row, ...] = Field((), max_length=50)
    tests: dict[str, FileText] = Field({}, max_length=20)  # by file name; some may be helpers or data for the rest

    @field_validator("tests")
    @classmethod
    def _can_be_run(cls, tests: dict[str, str]) -> dict[str, str]:
        together = Workspace()
        for name, text in tests.items():
            try:
                if (cleaned := clean_path(name)) != name:
                    raise BadFile(f"Write {name!r} as {cleaned!r}.")
                together.write(name, b"")
            except BadFile as error:
                raise ValueError(f"has a name that cannot be used. {error}") from error
            if project.holds_tests(name, text) and not text.strip():
                raise ValueError(f"has an empty file, {name!r}. Put tests in it or remove it.")
        if tests and not any(project.holds_tests(name, text) for name, text in tests.items()):
            raise ValueError("has no file to run. Name one test_NAME.py or NAME.test.js.")
        return tests

    def __bool__(self) -> bool:
        return bool(self.commands or self.rows or self.tests)


NO_CHECKS = Acceptance()
