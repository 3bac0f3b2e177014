"""Reads tests/marketplace/routes.txt."""

import re
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Row:
    method: str
    route: str
    names: dict
    expected: tuple

    def address(self, things):
        return "/" + re.sub(r"<(\w+)>", lambda found: str(things[self.names.get(found[1], found[1])]), self.route)


def table():
    for line in (Path(__file__).parents[1] / "marketplace/routes.txt").read_text().splitlines():
        if line.startswith("["):
            expected = tuple(line.strip("[]").split())
        elif line and not line.startswith("#"):
            methods, route, *names = line.split()
            for method in methods.split(","):
                yield Row(method, route.lstrip("/"), dict(each.split("=") for each in names), expected)
