"""How many customer turns `listen` reads with no model, how often it is right, and what the guards refuse.

Each turn starts from its annotated state and goes through the real `listen` node with a model configured.
`local_share` is the share of all turns that it keeps. `local_precision` is the share of those whose commands
are exactly the expected ones: none missing and none extra. A text must equal the annotated span or its
canonical form, case aside; any other value must equal the canonical one. `beyond_yes_no_thanks` gives both
figures without the turns that are annotated as only small talk or only a yes or no to a confirmation.
`least_model_calls_per_turn` is the share that it passes on, each of which costs at least one call.
The node is called by itself, and the slots' types are inferred from the annotations. `set_aside` gives
the figures for the services that the reader's rules were not drawn from.

Schema-Guided Dialogue. An assistant has a flow for each intent, with the schema's descriptions and no
examples. When the system asks for several slots at once, the first is the one asked.

    INFORM_INTENT, AFFIRM_INTENT       StartFlow
    INFORM, or SELECT with a value     SetSlot ("dontcare" is null)
    AFFIRM of a confirmation           SetSlot(confirm, true)
    NEGATE of one, with no new value   SetSlot(confirm, false)
    REQUEST                            SearchAndReply
    REQUEST_ALTS with no new value     no command says it, so any local reading is wrong
    none of these                      ChitChat

CrossWOZ (`zh`). A change of domain is StartFlow, Inform is SetSlot, a Request for more than a name is
SearchAndReply, Select has no command, and General acts alone are ChitChat.

NLU++ (`nlupp`). The first annotated slot is the one asked, and each slot is a SetSlot. An intent other than
manners names a task that the assistant lacks, so any local reading of that message is wrong. That includes
"change it to $800", so `local_values_precision` also gives the share whose SetSlots alone are all right.

The guards are given the expected commands as if a model had written them. `true_values_refused` is the share
of values that they turn away, `true_values_read_back` that of values which the customer is asked about first,
and `true_consents_refused` that of yeses. `false_consents` counts the other replies to a confirmation that no
veto stops, should a model misread them as SetSlot(confirm, true).
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from benchmarks import corpora, sgd
from benchmarks.harness import records, run, share
from benchmarks.listening import Case, Listener
from cuecard import Assistant
from cuecard.core.commands import ChitChat, SetSlot

YES = SetSlot(sgd.CONFIRM, True)
SET_ASIDE = ("Buses_3", "Hotels_4", "RideSharing_2")


def count(assistant: Assistant, cases: Iterable[Case]) -> Counter[str]:
    listener, counts = Listener(assistant), Counter[str]()
    for case in cases:
        heard = listener.hear(case)
        counts.update(turns=1, local=heard is not None, right=heard is not None and case.matches(heard))
        if not all(c == ChitChat() or getattr(c, "slot", "") == sgd.CONFIRM for c in case.expected):
            counts.update(
                full=1, full_local=heard is not None, full_right=bool(heard and case.matches(heard))
            )
        if heard is not None:
            values = replace(case, expected=[c for c in case.expected if isinstance(c, SetSlot)])
            counts["values_right"] += values.matches([c for c in heard if isinstance(c, SetSlot)])
        given = [c for c in case.expected if isinstance(c, SetSlot) and c.value is not None]
        if slots := {command.slot for command in given} - {sgd.CONFIRM}:
            taken, read_back = listener.screened(case, case.expected)
            counts.update(values=len(slots), values_refused=len(slots - taken - read_back))
            counts.update(values_read_back=len(slots & read_back))
        if case.state.confirming:
            true, granted = YES in case.expected, any(listener.screened(case, [YES]))
            counts.update(consents=true, consents_refused=true and not granted)
            counts.update(other_replies=not true, false_consents=granted and not true)
    return counts


def figures(counts: Counter[str]) -> dict[str, Any]:
    return {
        "turns": counts["turns"],
        "local_share": share(counts["local"], counts["turns"]),
        "local_precision": share(counts["right"], counts["local"]),
        "least_model_calls_per_turn": share(counts["turns"] - counts["local"], counts["turns"]),
        "local_values_precision": share(counts["values_right"], counts["local"]),
        "beyond_yes_no_thanks": {
            "turns": counts["full"],
            "local_share": share(counts["full_local"], counts["full"]),
            "local_precision": share(counts["full_right"], counts["full_local"]),
        },
        "true_values": counts["values"],
        "true_values_refused": share(counts["values_refused"], counts["values"]),
        "true_values_read_back": share(counts["values_read_back"], counts["values"]),
        "true_consents": counts["consents"],
        "true_consents_refused": share(counts["consents_refused"], counts["consents"]),
        "other_replies": counts["other_replies"],
        "false_consents": counts["false_consents"],
    }


def measure(data: Path) -> dict[str, Any]:
    dialogues, services = records(data, "sgd_dialogues.jsonl"), {}
    for schema in records(data, "sgd_schemas.jsonl"):
        if own := [dialogue for dialogue in dialogues if dialogue["services"] == [schema["service_name"]]]:
            assistant = sgd.assistant_for(schema, own)
            cases = [case for dialogue in own for case in sgd.cases_of(assistant.definition, dialogue)]
            services[schema["service_name"]] = count(assistant, cases)
    result = figures(sum(services.values(), Counter()))
    keys = ("turns", "local_share", "local_precision")
    result["services"] = {
        name: {key: figures(counts)[key] for key in keys} for name, counts in services.items()
    }
    aside = figures(sum((services[name] for name in SET_ASIDE if name in services), Counter()))
    result["set_aside"] = {key: aside[key] for key in (*keys, "beyond_yes_no_thanks")}
    if chinese := records(data, "zh_dialogues.jsonl"):
        assistant = corpora.crosswoz_assistant(records(data, "zh_schemas.jsonl"))
        cases = [case for dialogue in chinese for case in corpora.crosswoz_cases(assistant, dialogue)]
        result["zh"] = figures(count(assistant, cases))
    if messages := records(data, "slots_nlupp.jsonl"):
        assistant = corpora.nlupp_assistant(messages)
        result["nlupp"] = figures(count(assistant, [corpora.nlupp_case(assistant, m) for m in messages]))
    return result


if __name__ == "__main__":
    run(measure, __doc__)
