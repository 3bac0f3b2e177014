"""A field for each of a team's inputs. `parts/input_fields.html` draws them from a form's `inputs`."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from django.core.files.uploadedfile import UploadedFile

from agents_runtime.core.errors import BadInput
from agents_runtime.core.events import FileRef
from agents_runtime.core.sandbox import MIB
from agents_runtime.core.text import well_formed
from agents_runtime.template import Team, input_files
from agents_runtime.template.inputs import Input
from marketplace.accounts.models import User
from marketplace.runs import uploads

_YES_OR_NO = (("true", "Yes", ""), ("false", "No", ""))


@dataclass
class InputField:
    name: str
    input: Input
    is_required: bool
    within: str = ""  # the prefix of its form
    value: str = ""  # as it was typed; for a file, the path of the one that is kept
    digest: str = ""  # of that file, unless it is among those that the run starts from anyway
    error: str = ""

    @property
    def key(self) -> str:
        return f"{self.within}input-{self.name}"

    @property
    def label(self) -> str:
        return self.input.title or self.name.replace("_", " ").capitalize()

    @property
    def hint(self) -> str:
        is_bounded = self.input.type == "file" or {"min", "max", "max_length"} & self.input.model_fields_set
        takes = self.input.takes
        return f"{self.input.description} {f'{takes[0].upper()}{takes[1:]}.' if is_bounded else ''}".strip()

    @property
    def widget(self) -> str:
        """A checkbox cannot be left unanswered, so a boolean with no default is a choice."""
        return "choice" if self.input.type == "boolean" and self.input.is_required else self.input.type

    @property
    def options(self) -> list[tuple[str, str, str]]:
        """Value, label and meaning."""
        choices = [(value, value, meaning) for value, meaning in self.input.choices.items()]
        return choices or list(_YES_OR_NO)

    @property
    def bounds(self) -> list[tuple[str, str]]:
        """Attributes of a number's box."""
        given = {"min": self.input.min, "max": self.input.max}
        bounds = [(name, str(bound).removesuffix(".0")) for name, bound in given.items() if bound is not None]
        return [*bounds, ("step", "1" if self.widget == "integer" else "any")]

    @property
    def file_name(self) -> str:
        return PurePosixPath(self.value).name


class InputFields:
    """With `is_preset` they are values to keep for later launches: there are no files, and any may be left blank."""

    def __init__(
        self,
        team: Team,
        data: Mapping[str, Any] | None = None,
        *,
        initial: Mapping[str, str] | None = None,
        initial_files: Mapping[str, FileRef] | None = None,
        is_preset: bool = False,
        within: str = "",
    ) -> None:
        self.values: dict[str, str] = {}  # these two are filled in by `clean`
        self.files: dict[str, FileRef] = {}
        self._data, self._is_preset = data or {}, is_preset
        self._fields = [
            InputField(name, offered, offered.is_required and not is_preset, within)
            for name, offered in team.inputs.items()
            if not (is_preset and offered.type == "file")
        ]
        for field in self._fields:
            if field.key in self._data:
                field.value, field.digest = (well_formed(self._data.get(field.key + end, "")) for end in ("", "-sum"))
            else:
                field.value = _to_start_with(field.input, (initial or {}).get(field.name))
                field.digest = file.digest if (file := (initial_files or {}).get(field.value)) else ""

    def __iter__(self) -> Iterator[InputField]:
        return iter(self._fields)

    def __len__(self) -> int:
        return len(self._fields)

    def clean(self, *, files: Mapping[str, Any] | None = None, user: User | None = None) -> bool:
        """Whether all are good. A good file is kept for `user` even if they are not, so it need not be sent again."""
        for field in self._fields:
            try:
                if field.input.type == "file":
                    self._clean_file(field, (files or {}).get(f"{field.key}-file"), user)
                else:
                    self._clean_value(field)
            except BadInput as error:
                field.error = str(error)
        return not any(field.error for field in self._fields)

    def _clean_value(self, field: InputField) -> None:
        may_be_blank = field.input.type == "text" and not self._is_preset
        if field.key in self._data and (field.value.strip() or may_be_blank):
            self.values[field.name] = field.input.clean(self._data[field.key], called=field.label)
        elif field.is_required:
            raise field.input.missing(field.label)

    def _clean_file(self, field: InputField, sent: "UploadedFile[bytes] | None", user: User | None) -> None:
        if sent is not None and user:
            path = input_files.path_for(field.name, sent.name or "")
            content = sent.read(field.input.max_mib * MIB + 1)
            input_files.require_fit(field.input, called=field.label, path=path, size=len(content))
            [file] = uploads.save_file(user=user, data=content, name=PurePosixPath(path).name).manifest.values()
            field.value, field.digest = path, file.digest
        elif f"{field.key}-remove" in self._data:
            field.value = field.digest = ""
        self.values[field.name] = field.input.clean(field.value, called=field.label)
        is_own_path = field.value == input_files.path_for(field.name, field.file_name)
        if user and is_own_path and (kept := uploads.kept_file(user=user, name=field.file_name, digest=field.digest)):
            self.files[field.value] = kept


def _to_start_with(offered: Input, earlier: str | None) -> str:
    """A value from another version of the team may no longer fit."""
    for value in (earlier, offered.default):
        try:
            if value is not None:
                return offered.clean(value, called="")
        except BadInput:
            continue
    return ""
