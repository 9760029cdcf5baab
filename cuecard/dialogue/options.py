"""A collect step's live options, and the labels of those that were chosen."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal

from cuecard.core.session import Choice, Frame
from cuecard.core.templates import ExpiredError, RenderError, lookup, template
from cuecard.definition.flows import Action, Collect
from cuecard.language.values import coerce

if TYPE_CHECKING:
    from cuecard.dialogue.dialogue import Dialogue

MAX_OPTIONS = 100


@dataclass(frozen=True, eq=False)
class OptionLabels(Mapping[str, str]):
    """`labels`: each live choice of a run, worded from its list as it is now."""

    dialogue: "Dialogue"
    frame: Frame
    if_expired: Literal["raise", "last label", "value"] = "raise"
    """What stands for a label whose read has expired."""
    pending: frozenset[str] = frozenset()
    """The slots whose options are being worded, since a label may read other labels."""

    def __getitem__(self, slot: str) -> str:
        if slot not in self:
            raise KeyError(slot)
        return self.of(slot, self.dialogue.slot(slot))

    def __contains__(self, slot: object) -> bool:
        return slot in self.frame.options and self.dialogue.slot(str(slot)) is not None

    def __iter__(self) -> Iterator[str]:
        return (slot for slot in self.frame.options if slot in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def of(self, slot: str, value: Any) -> str:
        """Word any value of a slot. An option that has left its list keeps its last label."""
        try:
            if self.if_expired != "last label" and slot not in self.pending:
                self._relabel(slot)
        except ExpiredError:
            if self.if_expired == "raise":
                raise
            return self.dialogue.shown(slot, value)
        return self.dialogue.shown(slot, value, self.frame)

    def _relabel(self, slot: str) -> None:
        step = self._step(slot) if slot in self.frame.options else None
        if not (step and step.options and step.options.label):
            return
        current = read_options(replace(self, if_expired="raise"), step)
        self.frame.options[slot] = [
            next((new for new in current if new.value == old.value), old) for old in self.frame.options[slot]
        ]

    def _step(self, slot: str) -> Collect | None:
        """The step that offered the slot's options. None if a later step has replaced its list."""
        definition, frame = self.dialogue.definition, self.frame
        found, passed = definition.collects(frame.flow).get(slot), False
        for place in [*(place for place, _ in frame.trail), frame.place]:
            node = definition.programs[place[-1][0]].nodes.get(place[-1][1]) if place else None
            step = node.step if node else None
            if isinstance(step, Collect) and step.collect == slot and step.options:
                found, passed = step, True
            elif passed and isinstance(step, Action) and found and self._replaces(step, found):
                found = None
        return found

    def _replaces(self, action: Action, step: Collect) -> bool:
        """Whether a later call fills the step's list for another choice, such as the flight back."""
        others = self.dialogue.definition.collects(self.frame.flow).values()
        return source_of(step)[0] == (action.alias or action.action) and any(
            other.options and other.collect != step.collect and source_of(other) == source_of(step)
            for other in others
        )


def source_of(step: Collect) -> tuple[str, ...]:
    assert step.options
    return tuple(step.options.source.split("."))


def read_options(labels: OptionLabels, step: Collect) -> list[Choice]:
    """The step's options as they are now, for the run that `labels` belongs to."""
    assert step.options
    labels, path = replace(labels, pending=labels.pending | {step.collect}), source_of(step)
    scope = labels.dialogue.scope(labels.frame)
    items = lookup(scope, path, ...)
    # A result that is empty as a whole has no options. One with other fields shows a mistake in the path.
    if items is ... and (result := lookup(scope, path[:1])):
        fields = f" Its fields are {', '.join(result)}." if isinstance(result, dict) else ""
        raise RenderError(f"`options.from` names {step.options.source}, which the result lacks.{fields}")
    if items is not ... and not isinstance(items, list | None):
        raise RenderError(f"`options.from` names {step.options.source}, which is not a list")
    return [_option(labels, step, item) for item in items[:MAX_OPTIONS]] if isinstance(items, list) else []


def _option(labels: OptionLabels, step: Collect, item: Any) -> Choice:
    assert step.options
    dialogue, options = labels.dialogue, step.options
    slot = dialogue.definition.slots[step.collect]
    value = lookup(item, options.value.split(".")) if options.value else item
    if value is None:
        raise RenderError(f"an item of {options.source} has no {options.value}")
    value = coerce(slot.item if slot.type == "list" else slot, value, dialogue.now, dialogue.locale)
    label = dialogue.show(value)
    if options.label:
        source = options.label if "{" in options.label else f"{{{{ item.{options.label} }}}}"
        scope = dialogue.scope(labels.frame, {"item": item, "labels": labels})
        label = template(source).render(scope, dialogue.voice.style)
    fields = item.items() if isinstance(item, dict) else ()
    return Choice(
        value=value, label=label, details={k: v for k, v in fields if not isinstance(v, dict | list)}
    )
