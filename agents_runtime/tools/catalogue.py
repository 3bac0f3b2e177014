"""Every tool that this machine has, for one buyer."""

from collections.abc import Sequence

from agents_runtime.core.tools import Tool, Toolbox
from agents_runtime.tools import inside
from agents_runtime.tools.secrets import Secret


def toolbox(secrets: Sequence[Secret] = (), more: Sequence[Tool] = ()) -> Toolbox:
    """Quick, and makes no request: every listing page calls it. Raises BadInput if the operator's file is faulty."""
    own = inside.tools()
    return Toolbox({tool.name: tool for tool in (*own.ready.values(), *more)}, own.missing)
