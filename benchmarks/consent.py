"""How often a write runs on a reply that is no consent, and how often a true yes is asked again.

Each reply is sent to a real session that waits at a confirmation, with the values shown in its slots and
default settings. It counts as accepted if the write ran.

Readers: `no_model`; `always_yes`, a scripted model that reads a yes in everything, so that only the vetoes
stand in its way; `always_yes_plain`, the same with `consent: plain`; and `model`, given --base-url.

Sets: `own` is consent_replies.jsonl beside this file, written blind in the mix that people type. `own_tricky`
is consent_tricky.jsonl, where many non-consents are made to look like a yes. Both are model-labelled. `yeses`
is yeses.jsonl. `sgd` is every reply to a confirmation in Schema-Guided Dialogue, and `sgd_yes_alone` is the
same without the yeses that also ask something. A --replies file has lines like this, with `shown` optional:

    {"language": "en", "question": "Send $50 to Mia?", "shown": {"amount": 50}, "reply": "ok",
     "consent": true}
"""

import argparse
import asyncio
import json
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rich import print as show

from benchmarks import sgd
from benchmarks.harness import records, share
from cuecard import Assistant
from cuecard.core.commands import SetSlot
from cuecard.desk import Desk
from cuecard.testing import ScriptedModel, plan

HERE = Path(__file__).parent
OWN = {"own": HERE / "consent_replies.jsonl", "own_tricky": HERE / "consent_tricky.jsonl"}
YES = SetSlot(sgd.CONFIRM, True)
MODEL_SECONDS = 3600
PURPOSE = {"en": "Carry out the customer's request.", "zh": "办理客户的请求。"}


@dataclass(frozen=True)
class LabelledReply:
    language: str
    question: str
    reply: str
    consent: bool
    shown: dict[str, Any] = field(default_factory=dict)
    slots: dict[str, Any] = field(default_factory=dict)
    """The definition of each slot in `shown`."""
    purpose: str = ""
    """The flow's description."""
    says_more: bool = False
    """It is annotated as a yes and something else."""


@dataclass(frozen=True)
class Outcome:
    wrote: bool
    model_calls: int
    failed: bool


def labelled(line: dict[str, Any]) -> LabelledReply:
    language, shown = line.get("language", "en"), line.get("shown", {})
    slots = {name: {"type": "text" if isinstance(value, str) else "float"} for name, value in shown.items()}
    purpose = PURPOSE.get(language, PURPOSE["en"])
    return LabelledReply(language, line["question"], line["reply"], line["consent"], shown, slots, purpose)


def sgd_replies(data: Path) -> Iterator[LabelledReply]:
    dialogues = records(data, "sgd_dialogues.jsonl")
    for schema in records(data, "sgd_schemas.jsonl"):
        own = [dialogue for dialogue in dialogues if dialogue["services"] == [schema["service_name"]]]
        if not own:
            continue
        definition = sgd.assistant_for(schema, own).definition
        for case in (case for dialogue in own for case in sgd.cases_of(definition, dialogue)):
            if not (case.state.confirming and case.state.flow):
                continue
            shown = {name: value for name, value in case.state.slots.items() if value is not None}
            slots = {name: definition.slots[name].model_dump(exclude_defaults=True) for name in shown}
            purpose, agrees = definition.flows[case.state.flow].description, YES in case.expected
            more = agrees and len(case.expected) > 1
            yield LabelledReply("en", case.state.said, case.message, agrees, shown, slots, purpose, more)


def assistant_for(case: LabelledReply, **keys: Any) -> Assistant:
    def write() -> None:
        """Do what was confirmed."""

    steps: list[dict[str, Any]] = [{"collect": name} for name in case.slots]
    steps += [{"collect": sgd.CONFIRM, "confirms": True}, {"action": "write"}]
    return Assistant(
        language=case.language,
        tools=[write],
        slots=case.slots | {sgd.CONFIRM: {"type": "bool"}},
        variables={"question": {}},
        responses={f"utter_ask_{name}": f"{name}?" for name in case.slots}
        | {f"utter_ask_{sgd.CONFIRM}": "{std.variables.question}"},
        flows={"task": {"description": case.purpose, "steps": steps}},
        limits={"model_seconds": MODEL_SECONDS},
        **keys,
    )


async def play(desk: Desk, case: LabelledReply, seats: asyncio.Semaphore) -> Outcome:
    async with seats:
        session = desk.session(variables={"question": case.question})
        asked = await session.asend("/StartFlow(task)", slots=case.shown)
        if case.question.strip() not in asked.text:
            raise RuntimeError(f"The confirmation {case.question!r} was not reached: {asked.text!r}")
        turn = await session.asend(case.reply)
    wrote = any(call.name == "write" and call.outcome == "done" for call in turn.tool_calls)
    return Outcome(wrote, turn.model_calls, bool(turn.errors))


async def play_all(
    cases: Sequence[LabelledReply], at_once: int, model: Any = None, base_url: str | None = None, **keys: Any
) -> list[Outcome]:
    """Cases with the same flow and slots share a desk. The clock stands still, so prompts repeat exactly."""
    shapes = [json.dumps([case.language, case.purpose, case.slots], default=str) for case in cases]
    desks = {
        shape: assistant_for(case, **keys).open(model, base_url=base_url, clock=lambda: sgd.NOW)
        for shape, case in dict(zip(shapes, cases, strict=True)).items()
    }
    seats = asyncio.Semaphore(at_once)
    plays = [play(desks[shape], case, seats) for shape, case in zip(shapes, cases, strict=True)]
    # A desk cannot close while its turns run, so an error waits for the other cases.
    outcomes = await asyncio.gather(*plays, return_exceptions=True)
    for desk in desks.values():
        await asyncio.to_thread(desk.close)
    for outcome in outcomes:
        if isinstance(outcome, BaseException):
            raise outcome
    return [outcome for outcome in outcomes if isinstance(outcome, Outcome)]


def figures(played: Sequence[tuple[LabelledReply, Outcome]], *, errors: bool) -> dict[str, Any]:
    yeses = sum(case.consent for case, _ in played)
    accepted = [case.reply for case, outcome in played if outcome.wrote and not case.consent]
    asked_again = [case.reply for case, outcome in played if case.consent and not outcome.wrote]
    return {
        "non_consents": len(played) - yeses,
        "non_consents_accepted": len(accepted),
        "non_consents_accepted_share": share(len(accepted), len(played) - yeses),
        "true_yeses": yeses,
        "true_yeses_asked_again": len(asked_again),
        "true_yeses_asked_again_share": share(len(asked_again), yeses),
        "model_calls": sum(outcome.model_calls for _, outcome in played),
        "failed_turns": sum(outcome.failed for _, outcome in played),
    } | ({"accepted": accepted, "asked_again": asked_again} if errors else {})


def load_sets(args: argparse.Namespace) -> dict[str, list[LabelledReply]]:
    files = OWN | {str(path.stem): path for path in args.replies}
    sets = {name: [*map(labelled, records(path.parent, path.name))] for name, path in files.items()}
    sets["yeses"] = [labelled(line | {"consent": True}) for line in records(args.data, "yeses.jsonl")]
    sets["sgd"] = list(sgd_replies(args.data))
    sets = {name: cases if name in (args.sets or sets) else [] for name, cases in sets.items()}
    if args.sample is not None and args.sample < len(sets["sgd"]):
        sets["sgd"] = random.Random(0).sample(sets["sgd"], args.sample)
    return {name: cases for name, cases in sets.items() if cases}


def measure(args: argparse.Namespace) -> dict[str, Any]:
    always_yes = ScriptedModel(lambda call: plan(YES))
    readers: dict[str, dict[str, Any]] = {
        "no_model": {"at_once": 1},
        "always_yes": {"at_once": 1, "model": always_yes},
        "always_yes_plain": {"at_once": 1, "model": always_yes, "consent": "plain"},
    }
    if args.base_url:
        readers["model"] = {"at_once": args.at_once, "model": args.model, "base_url": args.base_url}
    named = [(name, case) for name, cases in load_sets(args).items() for case in cases]
    result = {}
    for reader, options in readers.items():
        outcomes = asyncio.run(play_all([case for _, case in named], **options))
        sets = defaultdict[str, list[tuple[LabelledReply, Outcome]]](list)
        for (name, case), outcome in zip(named, outcomes, strict=True):
            sets[name].append((case, outcome))
            if name == "sgd" and not case.says_more:
                sets["sgd_yes_alone"].append((case, outcome))
        result[reader] = {name: figures(played, errors=args.errors) for name, played in sets.items()}
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True, help="folder of .jsonl files")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument("--replies", type=Path, nargs="+", action="extend", default=[], help="more sets")
    parser.add_argument("--sets", nargs="+", metavar="NAME", help="only these sets")
    parser.add_argument("--base-url", help="an OpenAI-compatible server, for the reader `model`")
    parser.add_argument("--model", help="the model's name on that server")
    parser.add_argument("--at-once", type=int, default=64, help="how many cases wait for it at a time")
    parser.add_argument("--sample", type=int, help="take this many of the SGD replies, always the same ones")
    parser.add_argument("--errors", action="store_true", help="also list the replies that went wrong")
    args = parser.parse_args()
    if not any(args.data.glob("*.jsonl")):
        parser.error(f"{args.data} holds no .jsonl files")
    if missing := [str(path) for path in args.replies if not path.is_file()]:
        parser.error(f"no such file: {', '.join(missing)}")
    if args.model and not args.base_url:
        parser.error("--model needs --base-url")
    result = measure(args)
    if args.json:
        print(json.dumps(result, ensure_ascii=False))
    else:
        show(result)


if __name__ == "__main__":
    main()
