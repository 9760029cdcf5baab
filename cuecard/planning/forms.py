"""The schema of a reading. It is the same in every turn, since a provider compiles it and caches from it.

So it lists all that the assistant ever takes, and the guards refuse what is not legal now.
"""

from collections.abc import Collection
from typing import Any

from cuecard.core.commands import COURTESIES
from cuecard.dialogue.interview.urgent import urgent_conditions
from cuecard.graph.resources import Resources
from cuecard.planning.prompts import SCALARS, TEXT, many, one_of, or_null, record

MOST_NAMES = 50
"""A longer list is left out. The prompt has a shortlist, and a wrong name is asked for again."""

Form = dict[str, Any]


def plan_schema(resources: Resources) -> Form:
    definition = resources.definition
    forms, bare = [*shared_forms(resources)], ["HumanHandoff", "RepeatLastBotMessages"]
    forms.append(record(command=one_of("ChitChat"), courtesy=or_null(one_of(*COURTESIES))))
    if definition.user_flows or definition.guidelines:
        bare += ["CancelFlow", "AskWhatToChange"]
        forms.append(record(command=one_of("SkipQuestion"), slot=or_null(TEXT)))
    if definition.has_cards:
        bare += ["AcceptCard", "UndoCard"]
        forms += [
            record(command=one_of("RegenerateCard", "EditCard"), value=or_null(TEXT), words=or_null(TEXT)),
            record(command=one_of("RestoreCard"), version=or_null({"type": "integer"})),
            record(command=one_of("ReopenCard", "DropCard"), card=TEXT),
        ]
    if len(definition.user_flows) > 1:
        forms.append(record(command=one_of("Clarify"), options=many(_name(definition.user_flows))))
    return record(
        reasoning=TEXT,
        **guidelines_key(resources),
        commands=many({"anyOf": [*forms, record(command=one_of(*bare))]}),
        draft=or_null(TEXT),
        **source_key(resources),
    )


def shared_forms(resources: Resources) -> list[Form]:
    """The commands that can be given in an interview too."""
    definition = resources.definition
    forms = _flow_forms(resources) if definition.user_flows or definition.guidelines else []
    if definition.open_responses:
        forms.append(record(command=one_of("Reply"), response=_name(definition.open_responses)))
    if definition.guidelines and resources.tools:
        # One form serves every tool, whatever its own schema. The tool checks its arguments.
        forms.append(record(command=one_of("CallTool"), tool=_name(resources.tools), args=TEXT))
    if urgent := urgent_conditions(definition):
        forms.append(record(command=one_of("Urgent"), condition=_name(urgent)))
    return [*forms, record(command=one_of("SearchAndReply"), words=or_null(TEXT))]


def guidelines_key(resources: Resources) -> Form:
    guidelines = resources.definition.guidelines
    return {"guidelines": many(_name(guidelines))} if guidelines else {}


def source_key(resources: Resources) -> Form:
    return {"source": many(TEXT)} if resources.documents or resources.retrievers else {}


def _flow_forms(resources: Resources) -> list[Form]:
    definition, has_lists = resources.definition, "list" in resources.slot_types
    # A path into a record cannot be listed.
    is_listed = "record" not in resources.slot_types and len(definition.slots) <= MOST_NAMES
    slot = _name([name for name, s in definition.slots.items() if not s.controlled]) if is_listed else TEXT
    value = or_null(*SCALARS, *([many({"anyOf": SCALARS})] if has_lists else []))
    forms = [
        record(command=one_of("SetSlot"), slot=slot, value=value, words=or_null(TEXT), flow=or_null(TEXT)),
        record(command=one_of("InvalidAnswer"), slot=TEXT, value=TEXT),
    ]
    if definition.user_flows:
        starts = one_of("StartFlow", "ResumeFlow", "StartAnother", "UseLastChoices")
        forms.insert(0, record(command=starts, flow=_name(definition.user_flows)))
    if has_lists:
        edits = one_of("AddItem", "RemoveItem")
        forms.append(record(command=edits, slot=slot, value={"anyOf": SCALARS}, words=or_null(TEXT)))
    return forms


def _name(names: Collection[str]) -> Form:
    return one_of(*names) if 0 < len(names) <= MOST_NAMES else TEXT
