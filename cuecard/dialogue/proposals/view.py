"""What has been looked up for this customer, and the reads that code makes before the model is asked."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from cuecard.core.calls import Outcome
from cuecard.core.codec import quoted
from cuecard.core.session import Fetched
from cuecard.core.templates import RenderError
from cuecard.definition.policy import StandingRead
from cuecard.dialogue.dialogue import Dialogue
from cuecard.language.facts import tokens

MOST_KEPT = 60
MOST_OF_ONE_READ = 20
"""Of a longer list, code reads the items that the customer has named, and then the first ones."""
NO_RUN = 0


def viewer(dialogue: Dialogue) -> str:
    return str(dialogue.profile["id"] or "")


def looked_up(dialogue: Dialogue) -> list[Fetched]:
    """Expired results too: they no longer give facts, but still show whose an id is."""
    return [call for call in dialogue.session.fetched if call.viewer in (None, viewer(dialogue))]


def in_view(dialogue: Dialogue) -> list[Fetched]:
    return [call for call in looked_up(dialogue) if not (call.expired or call.lasting)]


def as_called(call: Mapping[str, Any]) -> str:
    return f"{call['tool']}({', '.join(f'{name}={quoted(value)}' for name, value in call['args'].items())})"


def remember(dialogue: Dialogue, tool: str, args: dict[str, Any], data: Any, **about: Any) -> None:
    """Put a result in view, in the place of an earlier one of the same call."""
    session, who = dialogue.session, viewer(dialogue)
    new = Fetched(
        name=tool, tool=tool, run=NO_RUN, args=args, data=data, at=dialogue.now, viewer=who, **about
    )
    flows = [call for call in session.fetched if call.viewer is None]
    kept = [call for call in session.fetched if call.viewer == who and (call.tool, call.args) != (tool, args)]
    session.fetched = [*flows, *kept[1 - MOST_KEPT :], new]
    dialogue.fresh.add((tool, NO_RUN))


def reason_of(dialogue: Dialogue, outcome: Outcome) -> str:
    """Why a call was not made, for the model and the record."""
    texts = []
    for reply in outcome.replies:
        with suppress(RenderError):
            texts.append(reply.text or dialogue.render(reply.response or "", None, **outcome.values).text)
    rule = outcome.values.get("unmet")
    dialogue.grounds += texts
    return (
        outcome.error or " ".join([*texts, *([f"It requires: {rule}"] if rule else [])]) or "It was refused."
    )


def due_reads(dialogue: Dialogue) -> list[dict[str, Any]]:
    """The standing reads that are not in view. Those that need their results come in a later round."""
    sign_in = dialogue.definition.sign_in
    if not (sign_in and sign_in.reads and viewer(dialogue)):
        return []
    live = in_view(dialogue)
    done = {*dialogue.tried, *(as_called(vars(call)) for call in live)}
    calls = (
        {"tool": read.tool, "args": args, "trusted": True}
        for read in sign_in.reads
        for args in _arguments(dialogue, read, live)
    )
    return list({text: call for call in calls if (text := as_called(call)) not in done}.values())


def _arguments(dialogue: Dialogue, read: StandingRead, live: list[Fetched]) -> list[dict[str, Any]]:
    if read.each is None:
        return [{}]
    root, *path = read.each.split(".")
    items = [item for call in live if call.tool == root for item in _items(call.data, path)]
    texts = [said.text for said in dialogue.session.history if said.speaker == "customer"]
    said = {_stem(word) for text in (*texts, dialogue.turn.message or "") for word in tokens(text)}
    if read.if_mentioned:
        items = [i for i in items if isinstance(i, dict) and _is_named(i.get(read.if_mentioned), said)]
    parameters = list(dialogue.resources.tools[read.tool].parameters)
    found = {quoted(args): args for item in items if (args := _for_item(item, parameters))}
    named_first = sorted(found.values(), key=lambda args: not any(_is_named(v, said) for v in args.values()))
    return [args for args in found.values() if args in named_first[:MOST_OF_ONE_READ]]


def _items(data: Any, path: list[str]) -> Iterator[Any]:
    if isinstance(data, list):
        for item in data:
            yield from _items(item, path)
    elif not path:
        yield data
    elif isinstance(data, dict) and path[0] in data:
        yield from _items(data[path[0]], path[1:])


def _for_item(item: Any, parameters: list[str]) -> dict[str, Any]:
    """A single value is the first argument. A record gives arguments by name, or else its `id`."""
    if isinstance(item, dict):
        by_name = {name: item[name] for name in parameters if item.get(name) is not None}
        return by_name or _for_item(item.get("id"), parameters)
    return {} if item is None else {parameters[0]: item}


def _stem(word: str) -> str:
    return word.removesuffix("s").removesuffix("e")


def _is_named(name: Any, said: set[str]) -> bool:
    """Whether its last word was said, as "lamps" for "Desk Lamp". A miss leaves the read to the model."""
    return any(_stem(word) in said for word in tokens(str(name or ""))[-1:])
