"""The settings dialog. Each valid change is applied immediately, except for the text model, which needs Enter."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, ClassVar

from textual import events, on
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widget import Widget
from textual.widgets import Checkbox, Input, Label, Static

from ...api.recommender import Recommender
from ...core.errors import InputError
from ...core.messages import format_count, to_sentence
from ...core.options import Option
from ...core.settings import DEFAULT_VOTER_COUNT, Settings
from ..session import Session
from ..styled_text import render_message
from ..widgets.inputs import TextCheckbox, TextInput
from ..worker import LatestWorker
from .dialogs import Dialog

_K_OPTION = Option("how many neighbours are listed, and vote", int, max_value=1_000_000)
_MAX_DIGITS = 18


class SettingsDialog(Dialog):
    """A flag has a checkbox, as does a binary choice (checked for the first). Any other option has a text input."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("down", "app.focus_next"), Binding("up", "app.focus_previous")]

    def __init__(self, session: Session, settings: Settings, on_change: Callable[[Settings, int], None]) -> None:
        super().__init__("Settings", "↑↓ move · esc closes")
        self._initial_recommender = session.recommender
        self._settings = settings
        self._k = session.k
        self._change_callback = on_change
        self._options = {"k": _K_OPTION} | Settings.get_declarations()
        if not session.has_posts:
            del self._options["vocabulary"], self._options["text_model"]
        self._description_label = Static(classes="muted description")
        self._variance_label = Label(classes="muted variance")
        self._worker = LatestWorker(self)

    def compose_body(self) -> Iterable[Widget]:
        values = self._settings.get_explicit_values()
        if self._k != DEFAULT_VOTER_COUNT:
            values["k"] = self._k
        checkboxes = []
        for name, option in self._options.items():
            title = name if name == "k" else name.replace("_", " ").capitalize()
            if option.choices:
                checkboxes.append(TextCheckbox(f"{title}: {option.choices[0]}", self._is_first_choice(name), name))
            elif option.type is bool:
                checkboxes.append(TextCheckbox(title, name in values, name))
            else:
                yield Horizontal(Label(title), TextInput(str(values.get(name, "")), id=name), classes="setting")
        yield from checkboxes
        yield self._variance_label
        yield self._description_label

    def on_mount(self) -> None:
        self.show_explained_variance(self._initial_recommender)
        self._show_defaults()

    def on_unmount(self) -> None:
        self._worker.cancel()

    def show_explained_variance(self, recommender: Recommender) -> None:
        def describe_variance() -> str:
            ratios = recommender.variance_shares()
            verb = "keeps" if len(ratios) == 1 else "keep"
            return f"{format_count(len(ratios), 'component')} {verb} {sum(ratios):.0%} of the variance"

        label = self._variance_label
        self._worker.cancel()
        self._worker.submit(describe_variance, label.update, self._show_error, lambda _: label.update("fitting…"))

    def _is_first_choice(self, name: str) -> bool:
        return bool(self._settings.get_effective(name) == self._options[name].choices[0])

    def _get_default(self, name: str) -> Any:
        if name == "k":
            return DEFAULT_VOTER_COUNT
        return Settings(classic=self._settings.classic).get_effective(name)

    def _show_defaults(self) -> None:
        for text_input in self.query(TextInput):
            text_input.placeholder = str(self._get_default(str(text_input.id)) or "auto")
        with self.prevent(Checkbox.Changed):
            for name, option in self._options.items():
                if option.choices:
                    self.query_one(f"#{name}", TextCheckbox).value = self._is_first_choice(name)

    @on(events.DescendantFocus)
    def _describe_focused_option(self) -> None:
        if self.focused and self.focused.id in self._options:
            self._description_label.set_classes("muted description")
            description = to_sentence(self._options[self.focused.id].help)
            if self.focused.id == "text_model":
                description += " Enter applies it."
            self._description_label.update(render_message(description))

    def _show_error(self, error: InputError) -> None:
        self._description_label.set_classes("error description")
        self._description_label.update(render_message(error.message))

    def on_input_changed(self, event: Input.Changed) -> None:
        text = event.value.strip().replace(",", "")
        name = str(event.input.id)
        if name == "text_model":  # each prefix of a name would start a download
            return
        if text.isdecimal() and len(text) <= _MAX_DIGITS:
            self._set_option(name, int(text))
        else:
            self._set_option(name, text or None)

    def on_checkbox_changed(self, event: Checkbox.Changed) -> None:
        name = str(event.checkbox.id)
        if choices := self._options[name].choices:
            choice = choices[0] if event.value else choices[1]
            self._set_option(name, None if choice == self._get_default(name) else choice)
        else:
            self._set_option(name, event.value)

    def on_input_submitted(self) -> None:
        for text_input in self.query("#text_model").results(TextInput):
            if (text_model := text_input.value.strip() or None) != self._settings.text_model:
                self._set_option("text_model", text_model)
        self.close()

    def _set_option(self, name: str, value: Any) -> None:
        try:
            if name == "k":
                _K_OPTION.check("k", DEFAULT_VOTER_COUNT if value is None else value)
                self._k = value or DEFAULT_VOTER_COUNT
            else:
                self._settings = replace(self._settings, **{name: value})
        except InputError as error:
            self._show_error(error)
            return
        self._describe_focused_option()
        self._show_defaults()
        self._change_callback(self._settings, self._k)
