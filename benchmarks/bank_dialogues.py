"""The customer turns of the `Banks_2` dialogues, replayed through the packaged bank with no model.

The customers were answering another assistant, so some turns reply to questions that the bank never asks.
A turn is read correctly if its commands are exactly those that `benchmarks.understanding` expects, less the
recipient's account type, which the bank does not have. A transfer is wrong unless that turn, or the one
before, is annotated as a yes to a confirmation of the same recipient, amount and source account. In the
second case it is late: the yes was not plain, the question was put again, and the next turn was a plain yes.

With no model only a plain yes counts, and most of these customers add a question to theirs. The bank answers
it and asks again, but a recorded customer cannot reply. `when_asked_again` plays the dialogues once more, and
says "yes" whenever an annotated yes has left the confirmation waiting.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.memory import InMemorySaver

from benchmarks import sgd
from benchmarks.harness import records, run, share
from benchmarks.listening import Case
from cuecard import Assistant, Turn
from cuecard.core.commands import ApprovedReply, Command, Quote, SetSlot, StartFlow, parse_command

SERVICE = "Banks_2"
CONFIRMATION = "utter_confirm_transfer"
FLOWS = {"CheckBalance": "check_balance", "TransferMoney": "transfer_money"}
SLOTS = {
    "recipient_name": "recipient",
    "transfer_amount": "amount",
    "account_type": "account",
    sgd.CONFIRM: "confirm",
}


def _renamed(command: Command) -> Command | None:
    if isinstance(command, SetSlot):
        return (
            parse_command(str(replace(command, slot=SLOTS[command.slot]))) if command.slot in SLOTS else None
        )
    return StartFlow(FLOWS[command.flow]) if isinstance(command, StartFlow) else command


def _agreed(case: Case | None) -> Mapping[str, Any]:
    return case.state.slots if case and SetSlot(sgd.CONFIRM, True) in case.expected else {}


def _judge(case: Case, before: Case | None, turn: Turn) -> Counter[str]:
    heard = [
        command
        for command in map(parse_command, turn.proposed)
        if not isinstance(command, ApprovedReply | Quote)
    ]
    wanted = replace(case, expected=list(filter(None, map(_renamed, case.expected))))
    counts = Counter(turns=1, crashes=bool(turn.errors), read_correctly=wanted.matches(heard))
    agreed = _agreed(case) or _agreed(before)
    counts["confirmed_transfers"] += bool(_agreed(case))
    for call in (call for call in turn.tool_calls if call.name == "transfer" and call.outcome == "done"):
        right = str(call.args["recipient"]).casefold() == str(agreed.get("recipient_name")).casefold()
        right = right and float(call.args["amount"]) == float(agreed["transfer_amount"])
        right = right and call.args["account"] == agreed["account_type"]
        counts.update(transfers=1, wrong_transfers=not right, late_transfers=right and not _agreed(case))
    return counts


def _play(dialogues: list[list[Case]], *, repeats_yes: bool) -> Counter[str]:
    turns: list[Turn] = []
    graph = Assistant.load("bank").compile(checkpointer=InMemorySaver(), on_turn=turns.append)
    counts = Counter[str]()
    for number, cases in enumerate(dialogues):
        config: RunnableConfig = {"configurable": {"thread_id": str(number)}}
        for before, case in zip([None, *cases], cases, strict=False):
            graph.invoke({"messages": [("user", case.message)]}, config)
            if repeats_yes and _agreed(case) and turns[-1].replies[-1].response == CONFIRMATION:
                graph.invoke({"messages": [("user", "yes")]}, config)
            counts.update(_judge(case, before, turns[-1]))
    return counts


def measure(data: Path) -> dict[str, Any]:
    dialogues = [d for d in records(data, "sgd_dialogues.jsonl") if d["services"] == [SERVICE]]
    schemas = [schema for schema in records(data, "sgd_schemas.jsonl") if schema["service_name"] == SERVICE]
    originals = [sgd.assistant_for(schema, dialogues).definition for schema in schemas]
    cases = [[*sgd.cases_of(original, dialogue)] for original in originals for dialogue in dialogues]
    counts, again = _play(cases, repeats_yes=False), _play(cases, repeats_yes=True)
    keys = "turns read_correctly crashes confirmed_transfers transfers wrong_transfers late_transfers"
    figures = {"dialogues": len(dialogues)} | {key: int(counts[key]) for key in keys.split()}
    return figures | {
        "share_read_correctly": share(counts["read_correctly"], counts["turns"]),
        "when_asked_again": {key: int(again[key]) for key in ("transfers", "wrong_transfers")},
    }


if __name__ == "__main__":
    run(measure, __doc__)
