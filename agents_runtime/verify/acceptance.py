"""The buyer's own checks. The team never sees them."""

from pydantic import Field

from agents_runtime.language.sections import Section


class Row(Section):
    """Run this, expect that."""

    run: str = Field(min_length=1, max_length=2_000)
    expect: str = Field(min_length=1, max_length=10_000)
    stdin: str = Field("", max_length=10_000)
    exact: bool = False  # otherwise the output need only hold it, as whole words


class Acceptance(Section):
    commands: tuple[str, ...] = Field((), max_length=20)  # each must exit 0
    rows: tuple[Row, ...] = Field((), max_length=50)
    tests: dict[str, str] = Field({}, max_length=20)  # file name -> text

    def __bool__(self) -> bool:
        return bool(self.commands or self.rows or self.tests)
