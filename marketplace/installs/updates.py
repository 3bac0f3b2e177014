"""What moving an install to another version asks of its owner, and what it keeps."""

from collections.abc import Sequence
from dataclasses import dataclass

from agents_runtime.core.tools import Grants
from agents_runtime.template.inputs import still_valid
from marketplace.catalog import permissions
from marketplace.catalog.models import Version
from marketplace.catalog.permissions import Permission
from marketplace.installs.models import Install


@dataclass(frozen=True)
class Request:
    permission: Permission
    is_needed: bool

    @property
    def key(self) -> str:
        return self.permission.label


def requests(install: Install, version: Version) -> list[Request]:
    """The permissions that are new, and those that were optional, were withheld and are now needed."""
    before, after = install.version.team, version.team
    new = permissions.added(before=before, after=after)
    now_needed = set(after.tools) - set(before.tools) - set(install.grants.tools)
    return [
        Request(each, is_needed=each.tool in after.tools or not (each.tool or each.host))
        for each in permissions.asked_by(after)
        if each in new or each.tool in now_needed
    ]


def grants_after(install: Install, version: Version, agreed: Sequence[Permission]) -> Grants:
    """A grant that the new version has no use for is dropped, so a later one must ask for it again."""
    team, earlier = version.team, install.grants
    tools = [*(name for name in earlier.tools if name in team.all_tools), *(each.tool for each in agreed if each.tool)]
    hosts = [*filter(team.covers, earlier.hosts), *(each.host for each in agreed if each.host)]
    return Grants(
        tools=tuple(dict.fromkeys(tools)),
        hosts=tuple(dict.fromkeys(hosts)),
        unasked=tuple(name for name in earlier.unasked if name in tools),
    )


def lost_inputs(install: Install, version: Version) -> list[str]:
    """The saved values that the new version would not take."""
    return sorted(install.inputs.keys() - still_valid(version.team.inputs, install.inputs).keys())
