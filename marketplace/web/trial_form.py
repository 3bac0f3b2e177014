"""The try-it box."""

import shlex
from typing import Any

from django import forms

from agents_runtime.workspace.shape import Shape
from marketplace.previews import examples

_AS_TYPED = {"autocapitalize": "off", "autocomplete": "off", "spellcheck": "false"}


class TrialForm(forms.Form):
    arguments = forms.CharField(
        required=False,
        max_length=examples.MAX_ARGUMENTS_CHARS,
        widget=forms.TextInput(_AS_TYPED),
        help_text="Put quotes around an argument with spaces. There is no shell, so | > * and $ are plain text.",
    )
    stdin = forms.CharField(
        label="Standard input",
        required=False,
        strip=False,
        max_length=examples.MAX_STDIN_CHARS,
        widget=forms.Textarea({**_AS_TYPED, "rows": 4}),
        help_text="What you would type while it runs, one answer to a line.",
    )

    def __init__(self, shape: Shape, **keywords: Any) -> None:
        super().__init__(label_suffix="", **keywords)
        self._shape = shape

    def clean_arguments(self) -> list[str]:
        try:
            words = shlex.split(self.cleaned_data["arguments"])
        except ValueError as error:
            raise forms.ValidationError("A quote is not closed, or a backslash has nothing after it.") from error
        from_whole_command = examples.after_program(words, self._shape)
        return words if from_whole_command is None else from_whole_command

    def clean_stdin(self) -> str:
        """As a terminal would pass it on: a browser ends lines with CR LF, and leaves the last one open."""
        text: str = self.cleaned_data["stdin"].replace("\r\n", "\n")
        return text if not text or text.endswith("\n") else f"{text}\n"
