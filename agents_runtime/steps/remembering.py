"""A team's `memory` key."""

from agents_runtime.language.sections import Section


class Remembering(Section):
    pass
