import re
from dataclasses import dataclass

from django.db import models


class Severity(models.TextChoices):
    """Worst first."""

    SERIOUS = "serious"
    WARNING = "warning"
    NOTE = "note"


@dataclass(frozen=True)
class Finding:
    severity: Severity
    line: int
    message: str

    @property
    def tone(self) -> str:
        """The class of its badge."""
        return {Severity.SERIOUS: "bad", Severity.WARNING: "warn", Severity.NOTE: ""}[self.severity]


def lines_of(text: str) -> list[str]:
    """As YAML and Python number them. `splitlines` would also swallow characters that must be found."""
    return re.split(r"\r\n?|\n", text)
