"""Does the calibrator put first the fields that a question asks for, and how many others with them?

Each question is sent to a desk, whose tool returns the record with nothing declared. The assistant has its
service's one-line description. `recall` and `kept_share` are of the leading fields: those kept when a result
is over the budget. `shown` is of all that the model reads, which is the whole of a record that fits.
`with_descriptions` declares each field's description from the schema, and so do the baselines.
"""

import json
import statistics
import time
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from pydantic import create_model

from benchmarks.harness import records, run, share
from cuecard import Assistant, Turn, tool
from cuecard.language.embeddings import embedder_for
from cuecard.testing import ScriptedModel, plan
from cuecard.tools.adapter import Adapter, observed
from cuecard.tools.calibrator import Calibrator

NOW = datetime(2019, 3, 1, 9, tzinfo=UTC)
# The calibrator's constants were chosen on these domains. All others are reported as `unseen`.
TUNED_ON = ("Buses", "Events", "Media", "Restaurants", "RideSharing")

Case = dict[str, Any]
Outcome = tuple[bool, float]


def declared(descriptions: dict[str, str]) -> Any:
    fields: dict[str, Any] = {
        f"{name}_" if hasattr(create_model("Empty"), name) else name: (str, observed(text, source=name))
        for name, text in descriptions.items()
    }
    return create_model("Result", **fields)


def reports(cases: list[Case], role: str, observation: Any) -> Iterator[tuple[Case, list[dict[str, Any]]]]:
    """Each case with the calibrator's decisions, from the record of its turn."""
    case: Case = {}

    @tool(read_only=True, observation=observation)
    def look_up() -> Any:
        """Look the record up."""
        return case["record"]

    flow = {"description": "Answer a question.", "steps": [{"action": "look_up"}]}
    with Assistant(description=role, tools=[look_up], flows={"answer": flow}).open(clock=lambda: NOW) as desk:
        for case in cases:
            turn = desk.session().send(case["question"], commands=["StartFlow(answer)"])
            yield case, turn.tool_calls[0].decisions


def outcome(case: dict[str, Any], kept: set[str]) -> Outcome:
    return set(case["requested"]) <= kept, len(kept) / len(case["record"])


def summary(outcomes: list[Outcome]) -> dict[str, Any]:
    return {
        "recall": share(sum(found for found, _ in outcomes), len(outcomes)),
        "kept_share": share(sum(kept for _, kept in outcomes), len(outcomes)),
        "questions": len(outcomes),
    }


def fixed_cut(case: dict[str, Any], role: str) -> list[str]:
    """The baseline: fields in order of 0.7 × question + 0.3 × role similarity."""
    embedder, names = embedder_for("en"), list(case["record"])
    vectors = embedder.embed([case["descriptions"].get(name, name) for name in names])
    scores = vectors @ (0.7 * embedder.query(case["question"]) + 0.3 * embedder.query(role))
    return [names[at] for at in (-scores).argsort()]


def scores(cases: list[Case], roles: dict[str, str], *, described: bool) -> dict[str, Any]:
    alike: dict[tuple[str, ...], list[Case]] = defaultdict(list)
    for case in cases:
        alike[case["service"], *(case["record"] if described else ())].append(case)
    groups: dict[str, list[Outcome]] = {"tuned_on": [], "unseen": [], "shown": []}
    for (service, *names), some in alike.items():
        model = declared({name: some[0]["descriptions"].get(name, "") for name in names}) if names else None
        for case, decisions in reports(some, roles.get(service, service), model):
            kept, shown = ({d["field"].rstrip("_") for d in decisions if d[key]} for key in ("kept", "shown"))
            groups["tuned_on" if service.startswith(TUNED_ON) else "unseen"].append(outcome(case, kept))
            groups["shown"].append(outcome(case, shown))
    return summary(groups["tuned_on"] + groups["unseen"]) | {name: summary(g) for name, g in groups.items()}


def accuracy(data: Path) -> dict[str, Any]:
    roles = {each["service_name"]: each["description"] for each in records(data, "sgd_schemas*.jsonl")}
    cases = records(data, "fields*.jsonl")
    ranked = [(case, fixed_cut(case, roles.get(case["service"], case["service"]))) for case in cases]
    return {
        **scores(cases, roles, described=False),
        "with_descriptions": scores(cases, roles, described=True),
        **{f"top_{n}": summary([outcome(case, set(names[:n])) for case, names in ranked]) for n in (3, 5)},
    }


def parcel(number: int) -> dict[str, Any]:
    """A record of 20 fields."""
    return {
        "parcel_id": f"P{number:07}", "customer_name": "Ines Okafor", "status": "in_transit",
        "created_at": 1551400000 + number, "eta": f"2019-03-04T{number % 24:02}:30:00Z",
        "price": 12.5 + number, "shipping_fee": "4.90", "currency": "EUR", "weight_kg": 1.2,
        "carrier": "Northline", "phone": "020 7946 0018", "zip": "01067", "city": "Dresden",
        "street": "12 Quay Road", "country": "DE", "insured": True, "signature_required": False,
        "attempts": 0, "note": "null", "depot": f"Depot {number % 90}",
    }  # fmt: skip


def speed() -> dict[str, Any]:
    adapter, calibrator = Adapter(), Calibrator(embedder_for("en"), role="A parcel service's assistant")

    def timed(raw: Any, question: str) -> tuple[float, str]:
        start = time.perf_counter()
        text = calibrator.focus(adapter.adapt(raw, now=NOW), question).text
        return (time.perf_counter() - start) * 1000, text

    # Each question is new, so that its embedding is paid for every time.
    small = [timed(parcel(n), f"When will parcel P{n:07} arrive?")[0] for n in range(201)][1:]
    rows = 5_000_000 // len(json.dumps(parcel(0)))
    large = json.dumps({"parcels": [parcel(n) for n in range(rows)]})
    wanted = f"P{rows - 7:07}"
    large_ms, text = timed(large, f"When will parcel {wanted} arrive?")
    return {
        "record_20_fields_ms": round(statistics.median(small), 2),
        "large_result": {
            "megabytes": round(len(large) / 1e6, 1),
            "ms": round(large_ms),
            "characters": len(text),
            "budget": calibrator.budget,
            "has_the_row_asked_for": wanted in text,
        },
    }


def chinese_parcel(number: int) -> dict[str, Any]:
    return {
        "订单号": f"P{number:07}", "姓名": "林女士", "状态": "运输中", "下单时间": 1551400000 + number,
        "送达时间": f"2019-03-04T{number % 24:02}:30:00Z", "金额": 12.5 + number, "运费": "6.00",
        "重量": 1.2, "快递公司": "北线速运", "电话": "010-55550018", "邮编": "310000", "城市": "杭州",
        "街道": "示例路12号", "国家": "中国", "保价": True, "需要签收": False, "派送次数": 0, "备注": "null",
        "仓库": f"{number % 90}号仓", "币种": "CNY",
    }  # fmt: skip


LANGUAGES = {
    "en": (parcel, "When will parcel {} arrive?", "Parcel {} should reach Dresden on March 4."),
    "zh": (chinese_parcel, "订单{}什么时候能到？", "订单{}预计3月4日送到杭州。"),
}
STAGES = ("adapter", "calibrator", "feedback_check")


def asked(language: str, cases: list[tuple[Any, str]]) -> Iterator[tuple[Turn, int]]:
    """A turn for each raw result and parcel number, with the size of its session.

    The model is scripted: it calls the tool and then gives a faithful draft, which the check reads.
    """
    _, question, draft = LANGUAGES[language]
    raw: Any = None

    @tool(read_only=True)
    def find_parcel() -> Any:
        """Look parcels up."""
        return raw

    guidelines = {"parcel": {"condition": "Asks about a parcel", "tools": ["find_parcel"]}}
    assistant = Assistant(language=language, tools=[find_parcel], guidelines=guidelines)
    for raw, wanted in cases:  # noqa: B007
        fetch = plan("CallTool(find_parcel, {})", guidelines=["parcel"])
        model = ScriptedModel([fetch, plan(draft=draft.format(wanted))])
        with assistant.open(model, local_reader=False, clock=lambda: NOW) as desk:
            session = desk.session()
            yield session.send(question.format(wanted)), len(json.dumps(session.state()))


def through_the_graph() -> dict[str, Any]:
    def spent(turn: Turn, *nodes: str) -> float:
        return sum(stage.ms for stage in turn.path if stage.node in nodes)

    figures: dict[str, Any] = {}
    for language, (record, _, _) in LANGUAGES.items():
        turns = [turn for turn, _ in asked(language, [(record(n), f"P{n:07}") for n in range(61)])][1:]
        figures[language] = {
            "three_stages_ms": round(statistics.median(spent(turn, *STAGES) for turn in turns), 2),
            **{f"{node}_ms": round(statistics.median(spent(t, node) for t in turns), 2) for node in STAGES},
            "drafts_sent": share(sum(turn.replies[0].source == "generated" for turn in turns), len(turns)),
        }
    rows = 5_000_000 // len(json.dumps(parcel(0)))
    large = json.dumps({"parcels": [parcel(n) for n in range(rows)]})
    secret = json.dumps({"parcels": [parcel(n) | {"pin": f"{n * 7919 % 10**8:08}"} for n in range(rows)]})
    for name, raw in {"5_mb": large, "5_mb_with_secrets": secret, "25_mb": large * 5}.items():
        started = time.perf_counter()
        [(turn, size)] = asked("en", [(raw, f"P{rows - 7:07}")])
        figures[name] = {
            "ms": round((time.perf_counter() - started) * 1000),
            **{f"{node}_ms": round(spent(turn, node)) for node in STAGES},
            "prompt_characters": turn.prompt_chars,
            "session_bytes": size,
            "reply": turn.replies[0].source,
            "error": turn.tool_calls[0].error,
        }
    return {"graph": figures}


if __name__ == "__main__":
    run(lambda data: accuracy(data) | speed() | through_the_graph(), __doc__)
