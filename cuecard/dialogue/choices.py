"""Live choices: a collect step whose options come from a tool's result."""

from typing import Any

from cuecard.core.session import Choice, Frame
from cuecard.core.templates import RenderError, lookup, template
from cuecard.definition.flows import Collect, Options
from cuecard.dialogue.dialogue import Dialogue
from cuecard.language.facts import tokens

MAX_OPTIONS = 100


def load_options(d: Dialogue, frame: Frame, step: Collect) -> list[Choice]:
    """Read the step's options as they are now, and keep them with the frame."""
    assert step.options
    items = lookup(d.scope(frame), step.options.source.split("."))
    if not isinstance(items, list | None):
        raise RenderError(f"{step.options.source} is not a list")
    options = [_option(d, frame, step.collect, step.options, item) for item in (items or ())[:MAX_OPTIONS]]
    frame.options[step.collect] = options
    return options


def _option(d: Dialogue, frame: Frame, slot: str, options: Options, item: Any) -> Choice:
    value = d.typed(slot, lookup(item, options.value.split(".")) if options.value else item)
    if value is None:
        raise RenderError(f"an item of {options.source} has no {options.value}")
    label = d.show(value)
    if options.label:
        source = options.label if "{" in options.label else f"{{{{ item.{options.label} }}}}"
        label = template(source).render(d.scope(frame, {"item": item}), d.voice.style)
    details = (
        {k: v for k, v in item.items() if not isinstance(v, dict | list)} if isinstance(item, dict) else {}
    )
    return Choice(value=value, label=label, details=details)


def chosen(d: Dialogue, options: list[Choice], value: Any) -> Choice | None:
    """The option with this value, or else the only one whose label has all of its words ("Visa")."""
    if exact := next((option for option in options if option.value == value), None):
        return exact
    words = set(tokens(d.show(value)))
    named = [o for o in options if words and words <= set(tokens(f"{o.label} {d.show(o.value)}"))]
    return named[0] if len(named) == 1 else None
