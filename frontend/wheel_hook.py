"""Has the wheel carry the bundled scripts and styles, which git does not hold."""

import subprocess
import sys
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BundlePages(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        subprocess.run([sys.executable, "-m", "frontend.bundle"], cwd=self.root, check=True)
        build_data["force_include"]["frontend/dist"] = "marketplace/frontend/dist"
