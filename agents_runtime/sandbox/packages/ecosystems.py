"""How Python and Node each name, request and install packages."""

import json
import os
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from agents_runtime.core.errors import BadInput

_PYTHON_NAME = r"[A-Za-z0-9](?:[\w.-]*[A-Za-z0-9])?"
_REQUIREMENT = re.compile(rf"({_PYTHON_NAME})\s*(?:$|[\[(<>=!~;@])", re.ASCII)
_ALREADY_THERE = {"pytest", "pyflakes", *sys.stdlib_module_names}
_ARCHIVES = (".whl", ".zip", ".tar", ".tgz", ".gz", ".bz2", ".xz")  # an installer would take such a name for a file


class UnreadableManifest(Exception):
    pass


@dataclass(frozen=True)
class Ecosystem:
    name: str
    setting: str
    example: str
    entry: re.Pattern[str]  # of the setting; the first group is the package's name
    canonical: Callable[[str], str]
    manifest: str
    read: Callable[[bytes], list[str]]  # the names that a manifest asks for, which are only ever compared or shown
    installer: Callable[[Path], list[str | Path]]  # given the sandbox's tools; it fills `folder` in its own directory
    folder: str
    mounted_at: PurePosixPath

    def allowed(self) -> dict[str, str]:
        """Each allowed name, with the operator's own words for the installer."""
        specs: dict[str, str] = {}
        for spec in os.environ.get(self.setting, "").replace(",", " ").split():
            if not (match := self.entry.fullmatch(spec)) or spec.lower().endswith(_ARCHIVES):
                raise BadInput(
                    f"{self.setting}: {spec!r} is not a package's name, with or without an exact version. "
                    f"Write it as in {self.example!r}."
                )
            if specs.setdefault(self.canonical(match[1]), spec) != spec:
                raise BadInput(f"{self.setting} names {match[1]} twice. Keep one.")
        return dict(sorted(specs.items()))


def _python_name(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def _read_requirements(content: bytes) -> list[str]:
    """A line that names no package, such as an option or a URL, comes back whole, and so matches nothing."""
    text = content.decode(json.detect_encoding(content), errors="replace")  # PowerShell saves UTF-16
    lines = (line.partition("#")[0].strip().rstrip("\\") for line in text.splitlines())
    wanted = (line for line in lines if line and not line.startswith("--hash"))
    names = (_python_name(match[1]) if (match := _REQUIREMENT.match(line)) else line for line in wanted)
    return [name for name in dict.fromkeys(names) if name not in _ALREADY_THERE]


def _read_package_json(content: bytes) -> list[str]:
    try:
        package = json.loads(content)
        return list({**(package.get("dependencies") or {}), **(package.get("devDependencies") or {})})
    except (ValueError, RecursionError) as error:
        raise UnreadableManifest(f"is not JSON ({error})") from error
    except (AttributeError, TypeError) as error:
        raise UnreadableManifest("must be an object whose dependencies map names to versions") from error


def _pip(tools: Path) -> list[str | Path]:
    # The sandbox's own Python, since --python-version would still judge a dependency's markers by the store's.
    pip = next(tools.glob("lib/python3.??/ensurepip/_bundled/pip-*.whl")) / "pip"
    quiet = ("--quiet", "--no-input", "--disable-pip-version-check", "--no-cache-dir", "--no-user")
    return [tools / "bin/python3", "-I", pip, "install", *quiet, "--only-binary=:all:", "--target=python", "--"]


def _npm(tools: Path) -> list[str | Path]:
    npm = tools / "lib/node_modules/npm/bin/npm-cli.js"
    quiet = ("--loglevel=error", "--no-audit", "--no-fund", "--no-update-notifier", "--no-save", "--no-package-lock")
    # To prepare a dependency from a git repository, npm runs its scripts in spite of --ignore-scripts.
    no_scripts = ("--ignore-scripts", f"--git={tools / 'bin/false'}")
    return [tools / "bin/node", npm, "install", *quiet, *no_scripts, "--prefix=.", "--cache=tmp/npm", "--"]


PYTHON = Ecosystem(
    name="Python",
    setting="AGENTSTORE_PYTHON_PACKAGES",
    example="flask==3.1.0, rich",
    entry=re.compile(rf"({_PYTHON_NAME})(?:==\d[\w.!+]*)?", re.ASCII),
    canonical=_python_name,
    manifest="requirements.txt",
    read=_read_requirements,
    installer=_pip,
    folder="python",
    mounted_at=PurePosixPath("/opt/packages/python"),
)
NODE = Ecosystem(
    name="Node",
    setting="AGENTSTORE_NODE_PACKAGES",
    example="express@5.1.0, dayjs",
    entry=re.compile(r"((?:@[a-z0-9][\w.-]*/)?[A-Za-z0-9][\w.-]*)(?:@\d+\.\d+\.\d+[\w.+-]*)?", re.ASCII),
    canonical=str,
    manifest="package.json",
    read=_read_package_json,
    installer=_npm,
    folder="node_modules",
    mounted_at=PurePosixPath("/node_modules"),  # above the workspace, where both `require` and `import` look
)
