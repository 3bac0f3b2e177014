"""The command line's skills: one JSON file for each, with all its versions, in the data folder."""

import asyncio
import fcntl
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from agents_runtime.core import folders
from agents_runtime.core.errors import BadInput
from agents_runtime.core.skills import Skill, is_to_be_added


@dataclass(frozen=True)
class SkillFolder:
    path: Path

    async def latest(self) -> list[Skill]:
        return await asyncio.to_thread(self.newest)

    async def add(self, skill: Skill, *, after: Skill | None) -> None:
        await asyncio.to_thread(self._add, skill, after)

    def names(self) -> list[str]:
        return sorted(file.stem for file in self.path.glob("*.json") if file.stem.isidentifier())

    def newest(self) -> list[Skill]:
        return [skill for name in self.names() for skill in self.versions(name)[-1:]]

    def versions(self, name: str) -> list[Skill]:
        """Oldest first."""
        try:
            return [Skill.model_validate(each) for each in json.loads(self._file(name).read_bytes())]
        except FileNotFoundError:
            return []
        except (ValueError, TypeError) as error:
            raise BadInput(f"{self._file(name)} is damaged. Remove it: `agentstore skills delete {name}`.") from error

    def delete(self, name: str) -> None:
        with self._locked():
            self._file(name).unlink(missing_ok=True)

    def _add(self, skill: Skill, after: Skill | None) -> None:
        with self._locked():
            versions = self.versions(skill.name)
            if is_to_be_added(skill, after=after, versions=versions, skills_held=len(self.names())):
                with (partial := self.path / ".partial").open("w", encoding="utf-8") as file:
                    json.dump([each.model_dump(mode="json") for each in (*versions, skill)], file, indent=2)
                    file.flush()
                    os.fsync(file.fileno())
                partial.replace(self._file(skill.name))

    def _file(self, name: str) -> Path:
        return self.path / f"{name}.json"

    @contextmanager
    def _locked(self) -> Iterator[None]:
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        with (self.path / ".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield


def registry() -> SkillFolder:
    """Opens nothing until it is used."""
    return SkillFolder(folders.home() / "skills")
