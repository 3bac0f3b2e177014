"""A team that a buyer could take for one of the store's own."""

import re
import unicodedata
from collections.abc import Iterator

from agents_runtime.language.document import Document
from agents_runtime.template import Team
from marketplace.catalog.models import Listing
from marketplace.moderation.findings.finding import Finding, Severity

# Cyrillic and Greek letters, and digits, that pass for Latin letters.
_LOOKALIKES = str.maketrans(
    "\u0430\u0432\u0435\u043a\u043c\u043d\u043e\u0440\u0441\u0442\u0443\u0445\u0455\u0456\u0458\u0501\u051d"
    "\u03b1\u03b2\u03b5\u03b9\u03ba\u03bd\u03bf\u03c1\u03c4\u03c5\u03c701i",
    "abekmhopctyxsljdwabelkvoptuxoll",
)
_CLAIM = re.compile(r"agent ?store|\bbuilt[ -]?in\b|\bofficial\b", re.IGNORECASE)


def find(team: Team, source: Document, *, may_be_built_in: bool) -> Iterator[Finding]:
    built_in = Listing.objects.filter(owner=None)
    if may_be_built_in and built_in.filter(name=team.name, versions__template=team.text).exists():
        return
    line = source.problem(("title" if team.title else "name",), "").line
    for name, title in built_in.values_list("name", "title"):
        if _shape(team.label) in (_shape(name), _shape(title)):
            message = f"Its title looks like that of the built-in team “{title}”. Give it a title of its own."
            yield Finding(Severity.WARNING, line, message)
    if claim := _CLAIM.search(unicodedata.normalize("NFKC", team.label)):
        yield Finding(Severity.WARNING, line, f"“{claim[0]}” in its title suggests that the store itself made it.")


def _shape(title: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", title).casefold())).translate(_LOOKALIKES)
